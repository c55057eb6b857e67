"""Charts of how the network makes its prediction."""

from typing import Any

import numpy as np

from nnviz import inside
from nnviz.charts.learning import CURVE_POINTS, backdrop, prediction
from nnviz.charts.scene import (
    FAINT,
    HELD_OUT,
    NEGATIVE,
    POINTS,
    POSITIVE,
    Scene,
    along,
    axis,
    dots,
    layout,
    line,
    x_axis,
    y_axis,
)
from nnviz.optimizers import INK, OPTIMIZERS
from nnviz.run import Run

_UNIT_POINTS = 130
_MOST_NODES = 16  # per layer of the diagram
_EDGE_WIDTHS = (0.6, 1.6, 3.2)  # for weights above 5%, 33% and 67% of their layer's largest


def units(run: Run) -> Scene:
    """Every last-layer unit's weighted curve. All share two traces, since Plotly pays for each trace it moves."""
    samples, width = run.samples, run.network.hidden[-1]
    x = samples.grid(_UNIT_POINTS)
    drawn_x, many_x = along(samples, x), along(samples, np.tile(np.append(x, x[-1]), width))

    def frame(weights: list[np.ndarray]) -> list[Any]:
        inputs, sums = inside.forward(run, weights[0], x)
        curves, bias = inside.contributions(run, weights[0], inputs)
        idle, bends = inside.health(run, sums), inside.bends(run, weights[0])
        strokes = np.column_stack([curves, np.full(width, np.nan)])
        marks = [bends[np.isfinite(bends) & (idle[0].idle == state)] for state in (False, True)]
        return [
            strokes[idle[-1].idle].ravel(),
            strokes[~idle[-1].idle].ravel(),
            np.full(2, bias),
            curves.sum(0) + bias,
            *(along(samples, places) for places in marks),
        ]

    def rug(name: str, colour: str) -> dict[str, Any]:
        marks = dots(name, [], np.zeros(run.network.hidden[0]), colour, 9, symbol="triangle-up")
        return marks | {"yaxis": "y2", "hoverinfo": "x"}

    traces = [
        line("Dead or saturated", many_x, [], FAINT, 1.2),
        line("One unit × its weight", many_x, [], POSITIVE, 1.2, opacity=0.75),
        line("Output bias", along(samples, x[[0, -1]]), [], INK, 1.2, "dot"),
        line("Their sum: the prediction", drawn_x, [], OPTIMIZERS[run.optimizer].colour, 3),
        rug("Where a first-layer unit bends", POSITIVE),
        rug("Bend of an idle unit", FAINT) | {"showlegend": False},
    ]
    shown = run.record.states[0][0] if run.diverged else run.theta
    y = np.concatenate([*frame([shown])[:4], samples.y_axis.linear(samples.train.y[:5000]), [0]])
    title = "log₁₀ of " * samples.y_axis.log + samples.names[1]
    axes = layout(
        x_axis(samples, x) | {"anchor": "y2"},
        axis(title, np.nanmin(y), np.nanmax(y)) | {"domain": [0.07, 1]},
        yaxis2={"domain": [0, 0.06], "range": [-1, 1], "visible": False, "fixedrange": True},
    )
    return Scene(traces, axes, [(0, "y"), (1, "y"), (2, "y"), (3, "y"), (4, "x"), (5, "x")], frame, 1 + width // 24)


def diagram(run: Run) -> Scene:
    """Nodes and edges. Of a wide layer it shows the units with the largest outgoing weights."""
    network, x = run.network, run.samples.grid(_UNIT_POINTS)
    kernels = [kernel for kernel, _ in network.unpack(run.theta)]
    strongest = [np.sort(np.argsort(-abs(kernel).sum(0))[:_MOST_NODES]) for kernel in kernels]
    shown = [*strongest, np.array([0])]
    heights = [(np.arange(len(nodes)) - (len(nodes) - 1) / 2) / max(len(nodes), 6) for nodes in shown]
    strokes = np.concatenate(  # for every edge: (x or y, its two ends and a gap)
        [
            [[[i, i + 1, np.nan], [start, end, np.nan]] for end in heights[i + 1] for start in heights[i]]
            for i in range(len(kernels))
        ]
    )
    nodes = np.array([[i, height] for i, column in enumerate(heights) for height in column])

    def frame(weights: list[np.ndarray]) -> list[Any]:
        layers = [k[np.ix_(shown[i + 1], shown[i])] for i, (k, _) in enumerate(network.unpack(weights[0]))]
        size = np.concatenate([k.ravel() / (abs(k).max() or 1) for k in layers])
        level = np.sign(size) * np.searchsorted([0.05, 0.33, 0.67], abs(size))
        health = inside.health(run, inside.forward(run, weights[0], x)[1])
        idle = np.concatenate([[False], *(h.idle[n] for h, n in zip(health, shown[1:], strict=False)), [False]])
        groups = [strokes[level == sign * step] for sign in (1, -1) for step in (1, 2, 3)]
        return [group[:, part].ravel() for group in (*groups, nodes[idle], nodes[~idle]) for part in (0, 1)]

    traces = [
        line(
            name,
            [None],
            [None],
            colour,
            width,
            legendgroup=name,
            showlegend=width == _EDGE_WIDTHS[1],
            opacity=0.75,
        )
        for name, colour in (("Positive weight", POSITIVE), ("Negative weight", NEGATIVE))
        for width in _EDGE_WIDTHS
    ]
    traces += [
        dots("Dead or saturated", [], [], "#A0A0A0", 12, symbol="circle-x-open"),
        dots("Unit", [], [], INK, 12),
    ]
    labels = [f"{w} units" if w <= _MOST_NODES else f"strongest {_MOST_NODES}<br>of {w}" for w in network.hidden]
    columns = {
        "tickvals": list(range(len(shown))),
        "ticktext": ["x", *labels, "prediction"],
        "showgrid": False,
    }
    axes = layout(
        axis("", 0, len(kernels)) | columns,
        axis("", -0.5, 0.5, pad=0.01) | {"visible": False},
        hovermode=False,
        meta="no_tween",
    )
    return Scene(
        traces,
        axes,
        [(i, part) for i in range(len(traces)) for part in "xy"],
        frame,
        2 * len(kernels) - 2 or 1,
    )


def residuals(run: Run) -> Scene:
    samples = run.samples
    sets = [samples.train.first(300), samples.test.first(100)]

    def frame(weights: list[np.ndarray]) -> list[np.ndarray]:
        scaled = map(samples.to_model, sets)
        return [(y - run.problem.output(weights[0], x)) * samples.y_axis.spread for x, y in scaled]

    x = np.array(samples.x_range)
    reach = 1.3 * float(abs(np.concatenate(frame([run.record.states[0][0] if run.diverged else run.theta]))).max())
    traces = [
        dots("Training points", along(samples, sets[0].x), [], POINTS, 5),
        dots("Held out", along(samples, sets[1].x), [], HELD_OUT, 6.5, symbol="diamond")
        | {"showlegend": bool(len(sets[1].x))},
        line("", along(samples, x), [0, 0], INK, 1, showlegend=False, hoverinfo="skip"),
    ]
    title = "log₁₀ (y / prediction)" if samples.y_axis.log else "y − prediction"
    return Scene(traces, layout(x_axis(samples, x), axis(title, -reach, reach)), [(0, "y"), (1, "y")], frame)


def beyond(run: Run) -> Scene:
    samples = run.samples
    x = samples.grid(2 * CURVE_POINTS, beyond=1)
    traces, axes = backdrop(run, x, most=600)
    low, high = samples.y_axis.to_model(np.array([samples.train.y.min(), samples.train.y.max()]))
    room = samples.y_axis.to_user(np.array([low - 3 * (high - low), high + 3 * (high - low)]))
    curves = [c for c in (run.truth(x), None if run.diverged else run.predict(x)) if c is not None]
    axes["yaxis"] |= y_axis(samples, *(np.clip(curve, *room) for curve in curves))
    first, last = along(samples, np.array(samples.x_range))
    axes["shapes"] = [
        {"type": "rect", "x0": first, "x1": last, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
        | {"fillcolor": "rgba(128, 128, 128, 0.12)", "line": {"width": 0}}
        | {"label": {"text": "training range", "textposition": "top center"}}
    ]
    return Scene([*traces, prediction(run, x)], axes, [(len(traces), "y")], lambda w: [run.predict_with(w[0], x)])
