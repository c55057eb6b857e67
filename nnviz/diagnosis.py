"""Why a run failed, and the least that has to change."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nnviz.activations import ACTIVATIONS
from nnviz.evidence import Evidence
from nnviz.experiment import Experiment
from nnviz.limits import MAX_WIDTH
from nnviz.run import Run
from nnviz.tuning import two_digits

TITLES = {
    "diverged": "The run diverged",
    "overfitting": "It learned the noise",
    "over_penalised": "The penalty is too strong",
    "dead_units": "Dead units",
    "saturated_units": "Saturated units",
    "unstable": "The steps overshoot",
    "straight_line": "Still a straight line",
    "constant": "One value for every x",
    "too_few_units": "Too few units",
    "too_slow": "Too slow, or stopped early",
}
_MOST_CHANGES = 3
_ENOUGH_STEPS = Experiment().steps
_MOST_STEPS = 100_000  # beyond this, more steps are no answer
_AGAINST_UNDERFIT = ("bend", "steps", "scale", "spread", "higher_rate", "lower_rate", "wider", "adam")

Changes = dict[str, Any]
Symptom = tuple[str, str, tuple[str, ...]]  # kind, message, and the remedies that bear on it, the surest first


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    fix: Experiment

    @property
    def title(self) -> str:
        return TITLES[self.kind]


def diagnose(run: Run) -> list[Finding]:
    """The findings, the weightiest first. A good fit has none."""
    evidence = Evidence(run)
    current = run.experiment
    if any(stretch.kind == "branch" for stretch in run.stretches):
        current = replace(current, optimizer=run.optimizer, learning_rate=run.learning_rate)
    with np.errstate(all="ignore"):
        symptoms = list(_symptoms(evidence))
        remedies = _remedies(evidence, current) if symptoms else {}
    findings = []
    for kind, message, names in symptoms:
        changes: Changes = {}
        for name in names:
            if len(changes | remedies.get(name, {})) <= _MOST_CHANGES:
                changes = remedies.get(name, {}) | changes
        if changes := changes or _last_resort(kind, evidence, current):
            findings.append(Finding(kind, message, replace(current, **changes)))
    return findings


def _symptoms(evidence: Evidence) -> Iterator[Symptom]:
    run = evidence.run
    first, last = run.record.costs[0, 0], run.now.costs[0]
    edited = any(stretch.kind == "edit" for stretch in run.stretches)
    if run.diverged or (last > 100 * max(first, evidence.in_units(1)) and not edited):
        yield (
            "diverged",
            f"The cost grew from {first:.3g} to {last:.3g} by step {run.step:,}. At a learning rate of "
            f"{run.learning_rate:g}, each step overshoots by more than the last.",
            ("lower_rate", "scale"),
        )
    elif evidence.cost > evidence.good_cost:
        yield from _unit_symptoms(evidence)
        yield from _underfit_symptoms(evidence)
    elif evidence.overfitted:
        beside = f"their noise alone should cost about {evidence.in_units(evidence.noise):.2g}"
        if len(run.samples.test.x):
            beside = f"{run.now.costs[1]:.2g} on the held-out ones"
        yield (
            "overfitting",
            f"The cost is {last:.2g} on the training points, but {beside}. The curve bends to pass through the "
            "noise, and so strays from the trend.",
            ("more_penalty", "narrower"),
        )


def _unit_symptoms(evidence: Evidence) -> Iterator[Symptom]:
    """Faults of the units themselves. They come first, since nothing else helps while they last."""
    run, layers = evidence.run, evidence.layers
    if run.experiment.l1 > 1e-3 * evidence.variance or run.l2 > max(1e-4, 30 * evidence.usual_l2):
        weights = run.theta * run.network.kernel_mask
        yield (
            "over_penalised",
            f"With L1 at {run.experiment.l1:g} and L2 at {run.l2:g}, the largest weight is held at "
            f"{abs(weights).max():.2g}. Bending to the points would cost more in penalty than it saves in error.",
            ("less_penalty",),
        )
    if not layers:
        return
    number, layer = max(enumerate(layers, 1), key=lambda item: item[1].idle.mean() + item[1].silent)
    units = f"{layer.idle.sum()} of {len(layer.idle)} units" + f" in layer {number}" * (len(layers) > 1)
    if layer.saturated.mean() >= 0.5:
        yield (
            "saturated_units",
            f"{units} sit on a flat end of their curve for most x. There they pass on almost no gradient, so "
            "they cannot learn to bend where the data does.",
            ("scale", "lower_rate", "spread", "wider"),
        )
    elif layer.silent > 0.05 or (layer.dead.mean() >= 0.5 and (~layer.dead).sum() < 3) or layer.dead.mean() > 0.8:
        state = (
            f"{units} are off for every x"
            if layer.dead.any()
            else f"Every unit of layer {number} is off for {layer.silent:.0%} of the range"
        )
        yield (
            "dead_units",
            f"{state}. A unit that is off passes on no gradient, so training cannot switch it back on.",
            ("lower_rate", "spread", "scale", "higher_rate", "wider"),
        )


def _underfit_symptoms(evidence: Evidence) -> Iterator[Symptom]:
    run, recent = evidence.run, evidence.recent_costs
    if "lower_rate" in _rate_remedies(evidence) and (np.diff(recent) > 0.01 * recent[1:]).mean() > 0.2:
        yield (
            "unstable",
            f"In the second half of the run the cost still jumps between {recent.min():.3g} and "
            f"{recent.max():.3g}. A rate of {run.learning_rate:g} steps across the valley instead of down it.",
            ("lower_rate", "decay"),
        )
    shape, pace = list(_shape_symptoms(evidence)), list(_pace_symptoms(evidence))
    # Units that start well placed have only been given no time to bend; others may not get there at all.
    untrained = evidence.can_bend and run.experiment.init == "spread" and _hurried(evidence)
    yield from pace + shape if untrained else shape + pace


def _shape_symptoms(evidence: Evidence) -> Iterator[Symptom]:
    curve, data = evidence.bentness
    flat = evidence.flatness
    if data > evidence.good_cost and curve < 0.1 * data and (flat > 0.01 or not evidence.can_bend):
        reason = "The units' bends have not reached the places where the data turns"
        if not evidence.can_bend:
            reason = "Without a hidden layer that bends, it can be nothing else"
        yield (
            "straight_line",
            f"The prediction is all but straight, and the best straight line leaves {data:.0%} of the variation "
            f"in y unexplained. {reason}.",
            _AGAINST_UNDERFIT,
        )
    if flat < 0.2:
        yield (
            "constant",
            f"The prediction varies only {flat:.0%} as much as y does. Almost nothing about x reaches the output.",
            _AGAINST_UNDERFIT,
        )


def _pace_symptoms(evidence: Evidence) -> Iterator[Symptom]:
    """Whether it is time or units that the run lacks."""
    run, recent = evidence.run, evidence.recent_costs
    cost, reachable = run.now.costs[0], evidence.in_units(evidence.good_cost)
    could_fit = evidence.can_bend or evidence.bentness[1] <= evidence.good_cost
    fall = 1 - recent[-1] / recent[0]
    width = sum(run.network.hidden)
    best = evidence.best_cost(min(width + 1, MAX_WIDTH)) if evidence.can_bend else 0.0
    slow: Symptom = (
        "too_slow",
        f"After {run.step:,} steps the cost is {cost:.3g}, where a good fit would be below {reachable:.2g}. "
        + (f"It fell by {fall:.0%} in the second half of the run, so training has not arrived yet." if fall > 0.02
           else "It hardly falls any more, so these steps are too small for so flat a stretch."),
        _AGAINST_UNDERFIT,
    )  # fmt: skip
    slow_first = _hurried(evidence) and evidence.cost > 2 * best
    if slow_first and could_fit:
        yield slow
    if best > evidence.good_cost:
        yield (
            "too_few_units",
            f"The cost ends at {cost:.3g}, and a network of {width} unit{'s' * (width > 1)} cannot bend often "
            f"enough to bring it below {reachable:.2g}. These points call for about {evidence.width_needed}.",
            ("wider", "scale", "spread", "higher_rate"),
        )
    elif not slow_first and could_fit:
        yield slow


def _hurried(evidence: Evidence) -> bool:
    return evidence.run.step < _ENOUGH_STEPS / 5 or "higher_rate" in _rate_remedies(evidence)


def _rate_remedies(evidence: Evidence) -> dict[str, Changes]:
    ratio = evidence.run.learning_rate / evidence.usual_rate
    if ratio > 3 or (evidence.run.diverged and ratio > 1):
        return {"lower_rate": {"learning_rate": None}}
    return {"higher_rate": {"learning_rate": None}} if ratio < 0.3 else {}


def _remedies(evidence: Evidence, e: Experiment) -> dict[str, Changes]:
    """Every change that this run's evidence speaks for."""
    x, y = evidence.points
    remedies = _rate_remedies(evidence)
    unscaled = max(abs(x).max(), abs(y).max()) > 8 or min(np.ptp(x), np.ptp(y)) < 0.1
    if not e.scale and unscaled:
        remedies["scale"] = {"scale": True}
    if evidence.run.diverged:
        return remedies
    if e.hidden and e.init not in ("spread", "staircase"):
        remedies["spread"] = {"init": "spread"}
    if not evidence.can_bend and evidence.bentness[1] > evidence.good_cost:
        remedies["bend"] = {"activation": "tanh"} if ACTIVATIONS[e.activation].shape == "line" else {}
        remedies["bend"] |= {} if e.hidden else {"hidden": (evidence.width_needed,), "init": "spread"}
    if e.hidden and e.hidden[0] < evidence.width_needed:
        least = min(evidence.width_needed, 8)
        remedies["wider"] = {"hidden": (evidence.width_needed, *(max(w, least) for w in e.hidden[1:]))}
    if sum(e.hidden) > 2 * len(x) and max(e.hidden) > (enough := evidence.width_needed):
        remedies["narrower"] = {"hidden": tuple(min(width, enough) for width in e.hidden)}
    if e.steps < _ENOUGH_STEPS / 5:
        remedies["steps"] = {"steps": _ENOUGH_STEPS}
    if e.optimizer != "adam" and not (e.init == "spread" and _hurried(evidence)):
        remedies["adam"] = {"optimizer": "adam"} | ({"learning_rate": None} if e.learning_rate else {})
    if e.schedule == "constant":
        remedies["decay"] = {"schedule": "cosine"}
    if evidence.usual_l2 > 3 * evidence.run.l2:
        # Above the automatic one, which has to suit runs that do not overfit, too.
        remedies["more_penalty"] = {"l2": two_digits(3 * evidence.usual_l2)}
    remedies["less_penalty"] = ({"l1": 0} if e.l1 else {}) | (
        {"l2": None} if evidence.run.l2 > evidence.usual_l2 else {}
    )
    return remedies


def _last_resort(kind: str, evidence: Evidence, e: Experiment) -> Changes:
    """For a run whose settings are all reasonable already."""
    if kind in ("diverged", "unstable"):
        return {"learning_rate": max(two_digits(evidence.run.learning_rate / 10), 1e-30)}
    if kind == "overfitting":
        return {"l2": two_digits(min(max(10 * evidence.run.l2, 1e-5), 1))}
    if kind == "dead_units" and e.activation != "leaky_relu":
        return {"activation": "leaky_relu"}
    if e.optimizer != "adam":
        return {"optimizer": "adam", "learning_rate": None}
    if kind == "too_few_units" and e.hidden[0] < MAX_WIDTH:
        return {"hidden": (min(2 * e.hidden[0], MAX_WIDTH), *e.hidden[1:])}
    return {"steps": 4 * e.steps} if 4 * e.steps <= _MOST_STEPS and kind != "too_few_units" else {}
