"""The staircase on the points, and its error against the number of steps."""

import numpy as np

from nnviz.charts.learning import backdrop
from nnviz.charts.scene import POSITIVE, Scene, along, axis, dots, layout, line
from nnviz.run import Run
from nnviz.samples import Points
from nnviz.stairs import staircase

MOST_EDGES = 64


def fit(run: Run, edges: int, softness: float) -> Scene:
    samples = run.samples
    x = samples.grid(1500)
    y = staircase(*samples.probe[0], edges).predict(samples.x_axis.to_model(x), softness)
    traces, axes = backdrop(run, x, most=600)
    name = "Sigmoids" if softness else "Staircase"
    return Scene([*traces, line(name, along(samples, x), samples.y_axis.to_user(y), POSITIVE, 2.5)], axes)


def errors(run: Run, edges: int, softness: float) -> Scene:
    train, unit = run.samples.probe[0], run.samples.y_axis.spread**2
    counts = np.arange(1, MOST_EDGES + 1)
    costs = unit * np.array([_cost(train, int(count), 0) for count in counts])
    chosen = unit * _cost(train, edges, softness)
    traces = [line("Sharp steps", counts, costs, POSITIVE), dots("Your choice", [edges], [chosen], POSITIVE, 12)]
    top = max(costs.max(), chosen) or 1.0
    low = max(min(costs.min(), chosen), 1e-6 * top)
    return Scene(traces, layout(axis("Steps n", 0, MOST_EDGES), axis("Mean squared error", low, top, log=True)))


def _cost(points: Points, edges: int, softness: float) -> float:
    return float(np.mean((staircase(*points, edges).predict(points.x, softness) - points.y) ** 2))
