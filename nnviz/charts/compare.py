"""Charts of many runs: the race and the map."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nnviz.charts.learning import CURVE_POINTS, REVEALED, STEP_ZERO, backdrop, cost_axis, noise_floor, step_axis
from nnviz.charts.scene import Scene, along, axis, dots, layout, line
from nnviz.compare import cost_band
from nnviz.optimizers import INK, OPTIMIZERS
from nnviz.run import Run

Field = Mapping[str, Sequence[Run]]  # by optimizer, one run for each seed


def _style(run: Run) -> dict[str, Any]:
    """Ftrl is dashed and drawn last, so that Adagrad shows through where the two coincide."""
    row = OPTIMIZERS[run.optimizer]
    dash = "dash" if run.optimizer == "ftrl" else "solid"
    return {"name": row.label + " (diverged)" * run.diverged, "colour": row.colour, "dash": dash}


def race_fit(field: Field) -> Scene:
    runs = [repeats[0] for repeats in field.values()]
    x = runs[0].samples.grid(CURVE_POINTS * 2 // 3)
    traces, axes = backdrop(runs[0], x, most=600)
    traces = [trace | {"showlegend": False} for trace in traces]
    curves = [line(x=along(run.samples, x), y=[], **_style(run)) for run in runs]
    return Scene(
        traces + curves,
        axes,
        [(len(traces) + i, "y") for i in range(len(runs))],
        lambda weights: [run.predict_with(theta, x) for run, theta in zip(runs, weights, strict=True)],
    )


def race_cost(field: Field) -> Scene:
    bands, medians = [], []
    for repeats in field.values():
        steps, (low, median, high) = cost_band(repeats)
        style, steps = _style(repeats[0]), np.maximum(steps, STEP_ZERO)
        style.update(meta=REVEALED, showlegend=False)
        medians.append(line(x=steps, y=median, **style))
        if len(repeats) > 1:
            style.update(width=0, hoverinfo="skip")
            fill: dict[str, Any] = {
                "fill": "tonexty",
                "fillcolor": "#80808026" if style["colour"] == INK else style["colour"] + "26",
            }
            bands += [line(x=steps, y=low, **style), line(x=steps, y=high, **style | fill)]
    runs = [run for repeats in field.values() for run in repeats]
    last = runs[0].experiment.steps
    return Scene(
        [*bands, *medians, *noise_floor(runs[0], STEP_ZERO, last)], layout(step_axis(last, log=True), cost_axis(runs))
    )


def heat_map(
    titles: tuple[str, str],
    labels: tuple[list[str], list[str]],
    outcomes: Sequence[Mapping[str, Any]],
    cost: str,
) -> Scene:
    """Rows and columns of runs, as far as their outcomes have come in. A click reports a column and a row."""
    rows, columns = map(len, labels)
    values, diverged = np.full(rows * columns, np.nan), np.zeros(rows * columns, bool)
    values[: len(outcomes)] = [outcome[cost] for outcome in outcomes]
    diverged[: len(outcomes)] = [outcome["diverged"] for outcome in outcomes]
    values[diverged] = np.nan
    z = np.log10(np.maximum(values, 1e-300))
    known = z[np.isfinite(z)] if np.isfinite(z).any() else np.zeros(1)
    low, high = (
        float(known.min()),
        float(max(np.quantile(known, 0.9), known.min() + 0.3)),
    )  # outliers take no range
    ticks = np.linspace(low, high, 4)
    cells = {
        "type": "heatmap",
        "z": z.reshape(rows, columns),
        "text": np.array(["" if np.isnan(v) else f"{v:.2g}" for v in values]).reshape(rows, columns).tolist(),
        "texttemplate": "%{text}",
        "hovertemplate": "%{text}<extra>Click to play</extra>",
        "hoverongaps": False,
        "colorscale": "Viridis",
        "reversescale": True,
        "zmin": low,
        "zmax": high,
        "xgap": 2,
        "ygap": 2,
        "colorbar": {
            "thickness": 12,
            "outlinewidth": 0,
            "tickvals": ticks,
            "ticktext": [f"{10**t:.2g}" for t in ticks],
        },
    }
    row, column = np.divmod(np.flatnonzero(diverged), columns)
    crosses = dots("Diverged", column, row, "#E5484D", 13, symbol="x") | {
        "hoverinfo": "name",
        "showlegend": True,
    }

    def side(title: str, names: list[str]) -> dict[str, Any]:
        ticks = {"tickvals": list(range(len(names))), "ticktext": names, "automargin": True}
        return axis(title, -0.5, len(names) - 0.5, pad=0) | ticks | {"showgrid": False, "fixedrange": True}

    down = side(titles[0], labels[0]) | {"range": [rows - 0.5, -0.5]}
    return Scene([cells, crosses], layout(side(titles[1], labels[1]), down, meta="clickable"))
