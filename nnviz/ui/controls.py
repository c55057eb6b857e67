"""The header, the five main controls, and the settings that are folded away."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from nnviz.experiment import SETTINGS, Experiment, clean, show
from nnviz.gallery import PRESETS, TARGETS, target_spread
from nnviz.kinds import Choice, Switch
from nnviz.lessons import LESSONS
from nnviz.optimizers import OPTIMIZERS
from nnviz.tuning import two_digits
from nnviz.ui.visit import Visit
from nnviz.ui.widgets import bind, choose

_EXAMPLES = {"Default": Experiment()} | {f"Classic {name}": preset for name, preset in PRESETS.items()}
_OWN_DATA = "Your own data…"
_MAIN = ("noise", "activation", "optimizer")  # these have no second control among the folded settings
_SLIDER_WIDTH = 128
_GROUPS = ("Training", "Network", "Formula", "Data", "Optimizer")


def header(visit: Visit) -> None:
    with st.container(key="header", horizontal=True, vertical_alignment="center"):
        st.title("nnviz", anchor=False, width="content")
        with st.container(key="tagline"):
            st.caption("Pick a curve, press **Train**, and watch a small neural network learn it.")
        if "views" not in visit.hide:
            with st.popover("Lessons"):
                st.markdown("\n".join(f"1. [{row.title}](?lesson={name})" for name, row in LESSONS.items()))
        if "more" not in visit.hide:
            more = st.popover("More settings", key="more-open", on_change=visit.touch)
            if more.open:
                with more, st.container(key="more"):
                    _folded(visit)


def main(visit: Visit) -> None:
    shown: dict[str, Callable[[Visit], None]] = {
        "preset": _preset,
        "target": _target,
        "noise": _noise,
        "hidden": _width,
        "activation": partial(setting, name="activation"),
        "optimizer": partial(setting, name="optimizer"),
    }
    names = [name for name in shown if name not in visit.hide and not (name == "noise" and visit.data)]
    with st.container(key="controls" if names else None):
        for name in names:
            shown[name](visit)


def summary(visit: Visit) -> str:
    """What was chosen automatically, and whichever folded settings are not at their defaults."""
    run, e = visit.run, visit.experiment
    branched = any(stretch.kind == "branch" for stretch in run.stretches)
    parts = [
        f"{OPTIMIZERS[run.optimizer].label} at learning rate {run.learning_rate:g}"
        + " (automatic)" * (e.learning_rate is None and not branched),
        f"L2 penalty {run.l2:g}" + " (automatic)" * (e.l2 is None),
    ]
    told = {*_MAIN, *visit.hide, "target", "x_range", "learning_rate", "l2"} | (
        {"hidden"} if len(e.hidden) == 1 else set()
    )
    parts += [
        f"{SETTINGS[name].label}: {show(name, value)}"
        for name, value in e.differences(Experiment()).items()
        if name not in told and _applies(visit, name)
    ]
    return " · ".join(parts)


def setting(visit: Visit, name: str, placeholder: str = "automatic") -> None:
    """The control for any field, from its row in the table of settings."""
    row, value = SETTINGS[name], visit.value(name)
    if isinstance(row.kind, Choice):
        choose(visit, name, row.label, row.kind.labels, value, lambda v: visit.change(**{name: v}), help=row.help)
    elif isinstance(row.kind, Switch):
        st.toggle(row.label, value, bind(visit, name, value, lambda v: visit.change(**{name: v})), row.help)
    else:
        text = "" if value is None else show(name, value)
        key = bind(visit, f"{name}-text", text, lambda t: visit.change(**{name: clean(name, t, from_text=True)}))
        st.text_input(row.label, text, key=key, help=row.help, placeholder=placeholder)


def _applies(visit: Visit, name: str) -> bool:
    group = SETTINGS[name].group
    if group == "Optimizer":
        return name in OPTIMIZERS[visit.experiment.optimizer].arguments
    return not (group == "Formula" and visit.data)


def _folded(visit: Visit) -> None:
    run = visit.run
    automatic = {
        "learning_rate": run.stretches[0].learning_rate,
        "l2": run.l2,
        "batch_size": run.problem.batches.size,
        "weight_seed": run.experiment.seed,
    }
    for group in _GROUPS:
        names = [n for n, row in SETTINGS.items() if row.group == group and n not in (*_MAIN, *visit.hide)]
        if names := [name for name in names if _applies(visit, name)]:
            st.markdown(f"**{OPTIMIZERS[run.experiment.optimizer].label if group == 'Optimizer' else group}**")
            with st.container(key=f"grid-{group}"):
                for name in sorted(names, key=lambda name: isinstance(SETTINGS[name].kind, Switch)):
                    setting(visit, name, f"automatic: {automatic[name]:g}" if name in automatic else "")


def _preset(visit: Visit) -> None:
    def apply(name: str | None) -> None:
        if name is None:
            return
        fixed = {field: getattr(visit.experiment, field) for field in visit.hide if field in SETTINGS}
        visit.start(replace(_EXAMPLES[name], **fixed), None)
        visit.lesson = None

    current = next((name for name, e in _EXAMPLES.items() if e == visit.experiment and not visit.data), None)
    help = "Sets everything at once. The two classics are well-known tutorial examples, exactly as published."
    options = {name: name for name in _EXAMPLES}
    choose(visit, "preset", "Preset", options, current, apply, help=help, placeholder="Custom")


def _target(visit: Visit) -> None:
    ranges = dict(TARGETS.values())

    def apply(target: str | None) -> None:
        if target == _OWN_DATA:
            visit.open("Your data")
        elif target:
            old = visit.experiment
            visit.pending["target"] = target
            if target in ranges and "x_range" not in visit.hide:
                visit.pending["x_range"] = ranges[target]
            new = replace(old, **visit.pending)
            if "noise" not in visit.hide:  # the same share of the new target's spread
                new = replace(new, noise=two_digits(old.noise / target_spread(old) * target_spread(new)))
            visit.start(replace(new, log_x=False, log_y=False) if visit.data else new, None)
            visit.lesson = None

    current = _OWN_DATA if visit.data and "target" not in visit.pending else visit.value("target")
    options = {text: f"{name}: {text}" for name, (text, _) in TARGETS.items()}
    options |= {} if "views" in visit.hide else {_OWN_DATA: "Your data" if visit.data else _OWN_DATA}
    options.setdefault(current, current)
    row = SETTINGS["target"]
    choose(
        visit,
        "target",
        row.label,
        options,
        current,
        apply,
        help=row.help,
        accept_new_options=True,
        filter_mode="prefix",
    )


def _noise(visit: Visit) -> None:
    noise, row = visit.value("noise"), SETTINGS["noise"]
    reach = max(target_spread(visit.experiment), noise)
    power = 10.0 ** math.floor(math.log10(reach))
    top = next(two_digits(power * digit) for digit in (1, 2, 5, 10) if power * digit >= reach * (1 - 1e-9))
    key = bind(visit, "noise", noise, lambda value: visit.change(noise=float(f"{value:.6g}")))
    st.slider(row.label, 0.0, top, min(noise, top), top / 100, "%g", key, row.help)


def _width(visit: Visit) -> None:
    hidden = visit.value("hidden")
    width = max(hidden, default=0)

    def apply(value: Any) -> None:
        visit.change(hidden=(value,) * max(len(hidden), 1) if value else ())

    help = "How many units the hidden layer has. Each adds one bend; add layers under More settings."
    label = "Hidden size" + f" ({len(hidden)} layers)" * (len(hidden) > 1)
    top = _SLIDER_WIDTH if width <= _SLIDER_WIDTH else 2 * _SLIDER_WIDTH
    st.slider(label, min(width, 1), top, width, key=bind(visit, "width", width, apply), help=help)
