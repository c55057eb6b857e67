"""An experiment as the parameters of a URL, and back. A link is a stranger's input."""

import reprlib
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from nnviz.experiment import SETTINGS, Experiment, clean
from nnviz.gallery import PRESETS
from nnviz.lessons import LESSONS
from nnviz.optimizers import HYPERPARAMETERS, OPTIMIZERS

HIDEABLE = ("preset", "target", "noise", "hidden", "activation", "optimizer", "more", "views")
_NOT_OURS = ("embed", "utm_", "fbclid", "gclid")  # added by Streamlit, mail programs and course pages
_MOST_PROBLEMS = 5


@dataclass(frozen=True)
class Link:
    experiment: Experiment
    hide: tuple[str, ...] = ()
    lesson: str | None = None
    # The rate and L2 penalty that were chosen automatically, so that they outlast a change in how they are.
    chosen: tuple[float, float] | None = None


def encode(link: Link) -> dict[str, str]:
    parameters = _fields(link.experiment)
    if link.chosen and None in (link.experiment.learning_rate, link.experiment.l2):
        parameters["chosen"] = f"{link.chosen[0]!r},{link.chosen[1]!r},{_checksum(link.experiment)}"
    if link.hide:
        parameters["hide"] = ",".join(link.hide)
    return ({"lesson": link.lesson} if link.lesson else {}) | parameters


def decode(parameters: Mapping[str, str]) -> tuple[Link, list[str]]:
    """As much of the link as is usable, and a message for each part that is not."""
    left, problems = dict(parameters), list[str]()

    def known(what: str, name: str, options: Mapping[str, object] | tuple[str, ...]) -> bool:
        if name and name not in options:
            problems.append(f"{what} must be one of {', '.join(options)}, not {reprlib.repr(name)}.")
        return name in options

    base, preset, lesson = Experiment(), left.pop("preset", ""), left.pop("lesson", "")
    if known("preset", preset, PRESETS):
        base = PRESETS[preset]
    if known("lesson", lesson, LESSONS):
        base = LESSONS[lesson].experiment
    hidden = dict.fromkeys(name.strip() for name in left.pop("hide", "")[:2000].split(","))
    hide = tuple(name for name in hidden if name in SETTINGS or known("hide", name, HIDEABLE))
    chosen = left.pop("chosen", "")

    values = {}
    for name, text in left.items():
        try:
            if not name.startswith(_NOT_OURS):
                values[name] = clean(name, text[:2000], from_text=True)
        except ValueError as problem:
            problems.append(str(problem))
    # Where values do not go together, give up the fewest that can be the cause.
    for given_up in ((), ("init",), ("target", "x_range"), tuple(values)):
        try:
            experiment = replace(base, **{name: value for name, value in values.items() if name not in given_up})
            break
        except ValueError as problem:
            problems.append(str(problem))
    link = Link(experiment, hide, lesson if lesson in LESSONS else None, _chosen(chosen, experiment))
    return link, list(dict.fromkeys(problems))[:_MOST_PROBLEMS]


def _fields(experiment: Experiment) -> dict[str, str]:
    """Every field, except other optimizers' hyperparameters that stand at TensorFlow's defaults."""
    unused = set(HYPERPARAMETERS) - set(OPTIMIZERS[experiment.optimizer].arguments)
    unused -= set(experiment.differences(Experiment()))
    return {n: s.kind.write(getattr(experiment, n)) for n, s in SETTINGS.items() if n not in unused}


def _checksum(experiment: Experiment) -> str:
    return f"{zlib.crc32(repr(sorted(_fields(experiment).items())).encode()):08x}"


def _chosen(text: str, experiment: Experiment) -> tuple[float, float] | None:
    """They hold only for the experiment they were chosen for, not for a link edited by hand."""
    with suppress(ValueError):
        rate, l2, checksum = text.split(",")
        if checksum == _checksum(experiment):
            return clean("learning_rate", float(rate)), clean("l2", float(l2))
    return None
