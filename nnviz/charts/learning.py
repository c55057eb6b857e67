"""The two main charts: data against prediction, and the cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnviz.charts.scene import (
    FAINT,
    HELD_OUT,
    Scene,
    Trace,
    along,
    axis,
    layout,
    line,
    points,
    x_axis,
    y_axis,
)
from nnviz.optimizers import INK, OPTIMIZERS
from nnviz.run import Run

CURVE_POINTS = 360
STEP_ZERO = 0.4  # where step 0 sits on a logarithmic axis
REVEALED = "revealed"  # such a trace is drawn only as far as the step on show
_TURN_LABEL = {"textposition": "end", "textangle": -90, "xanchor": "right", "yanchor": "top", "font": {"size": 11}}


@dataclass(frozen=True, eq=False)
class Overlay:
    """Another run's result, drawn behind the present one."""

    name: str
    run: Run
    dash: str | None = None  # None is the faint line of the previous run

    def line(self, x: Any, y: np.ndarray, **more: Any) -> Trace:
        if self.dash is None:
            return line(self.name, x, y, FAINT, 1.5, **more)
        return line(self.name, x, y, OPTIMIZERS[self.run.optimizer].colour, 1.5, self.dash, opacity=0.8, **more)


def backdrop(run: Run, x: np.ndarray, most: int = 2000) -> tuple[list[Trace], dict[str, Any]]:
    """The points and the true function, with axes to fit."""
    samples, truth = run.samples, run.truth(x)
    traces = points(samples, most)
    if truth is not None:
        traces.append(line("True function", x, truth, INK, 1.3, "dash", opacity=0.7))
    return traces, layout(x_axis(samples, x), y_axis(samples, truth))


def prediction(run: Run, x: np.ndarray) -> Trace:
    return line("Prediction", along(run.samples, x), [], OPTIMIZERS[run.optimizer].colour, 3)


def fit(run: Run, overlays: Sequence[Overlay] = (), canvas: tuple[float, float] | None = None) -> Scene:
    """With `canvas`, both axes span that range, to click points into."""
    x = run.samples.grid(max(CURVE_POINTS, 4 * max(run.network.hidden, default=0)))
    traces, axes = backdrop(run, x)
    for overlay in overlays:
        own_x = overlay.run.samples.grid(CURVE_POINTS)
        traces.append(overlay.line(along(run.samples, own_x), overlay.run.predict(own_x)))
    if canvas:
        axes = layout(axis("x", *canvas, pad=0.02), axis("y", *canvas, pad=0.02), dragmode=False, meta="clickable")
    return Scene([*traces, prediction(run, x)], axes, [(len(traces), "y")], lambda w: [run.predict_with(w[0], x)])


def cost(run: Run, overlays: Sequence[Overlay] = ()) -> Scene:
    log = run.experiment.init == "spread"  # from there most of the fall is over in the first hundredth of a run
    first = STEP_ZERO * log
    drawn = [run, *(overlay.run for overlay in overlays if overlay.dash)]
    end = max(r.step if r.diverged else r.stretches[-1].end for r in drawn)
    steps, costs = np.maximum(run.record.steps, first), run.record.costs
    traces = [
        o.line(np.maximum(o.run.record.steps, first), o.run.record.costs[:, 0], showlegend=False) for o in overlays
    ]
    if len(run.samples.test.x):
        traces.append(line("Test", steps, costs[:, 1], HELD_OUT, 2, meta=REVEALED, legendrank=2))
    traces.append(
        line("Training", steps, costs[:, 0], OPTIMIZERS[run.optimizer].colour, 2.5, meta=REVEALED, legendrank=1)
    )
    turns = [
        {"type": "line", "x0": max(s.start, first), "x1": max(s.start, first), "yref": "paper", "y0": 0, "y1": 1}
        | {"line": {"color": FAINT, "width": 1}, "label": {"text": s.kind} | _TURN_LABEL}
        for s in run.stretches[1:][-8:]
    ]
    return Scene([*traces, *noise_floor(run, first, end)], layout(step_axis(end, log), cost_axis(drawn), shapes=turns))


def noise_floor(run: Run, first: float, last: int) -> list[Trace]:
    floor = _floor(run)
    return [line("Noise floor σ²", [first, last], [floor, floor], INK, 1.3, "dot", opacity=0.7)] if floor else []


def step_axis(end: int, log: bool) -> dict[str, Any]:
    settings = axis("Step" + " (log scale)" * log, STEP_ZERO * log, max(end, 1), log=log, pad=0.015)
    ticks = [10**power for power in range(len(str(end)))]
    labels = {"tickvals": [STEP_ZERO, *ticks], "ticktext": [f"{tick:,}" for tick in (0, *ticks)]}
    return settings | {"hoverformat": ",d"} | (labels if log else {"tickformat": ",d"})


def cost_axis(runs: Sequence[Run]) -> dict[str, Any]:
    """In half decades, and with room to spare, so that it seldom has to move while a run streams in."""
    run = runs[0]
    costs = np.concatenate([r.record.costs.ravel() for r in runs])
    costs = costs[costs > 0]
    first = max(run.record.costs[0, 0], run.samples.variance) or 1.0
    high = max(2 * first, min(costs.max(initial=first), first * (1e6 if all(r.diverged for r in runs) else 10)))
    expected = _floor(run) / 2 or first * (0.1 if run.samples.own else 1e-3)
    low = max(min(costs.min(initial=first), expected), 1e-16 * first)
    title = "Cost (mean squared error" + " of log₁₀ y" * run.experiment.log_y + ")"
    low, high = 10 ** (np.floor(2 * np.log10(low)) / 2), 10 ** (np.ceil(2 * np.log10(high)) / 2)
    return axis(title, low, high, log=True, pad=0.01)


def _floor(run: Run) -> float:
    return 0.0 if run.samples.own or run.experiment.log_y else run.experiment.noise**2
