"""Inside the network: its units, its diagram, its residuals, its reach and its weights."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from nnviz import weights
from nnviz.activations import ACTIVATIONS
from nnviz.charts import inside
from nnviz.run import Run
from nnviz.ui.stage import Chart, Charts, slot
from nnviz.ui.visit import Visit
from nnviz.ui.widgets import bind

_CHARTS = {
    "Units": (
        inside.units,
        "Each thin line is one unit of the last layer, times its weight. With the output bias they add up to the "
        "prediction. Grey units are dead or saturated: they have stopped learning, which in a good fit is harmless.",
    ),
    "Network": (
        inside.diagram,
        "x enters on the left and flows to the right. The thicker a line, the larger its weight within its layer.",
    ),
    "Residuals": (
        inside.residuals,
        "What the prediction misses at each point. After a good fit this is plain scatter, with no pattern left.",
    ),
    "Beyond": (
        inside.beyond,
        "Outside the training range the network has seen nothing, so it carries on as its outermost units do.",
    ),
}
PARTS = (*_CHARTS, "Weights")
_MOST_FORMULA_UNITS = 16


def shows_numbers(visit: Visit) -> bool:
    return visit.view == "Inside the network" and visit.memory.get("inside") == "Weights"


def show(visit: Visit) -> Charts | None:
    part = visit.memory.setdefault("inside", PARTS[0])
    key = bind(visit, "inside", part, lambda name: visit.memory.update(inside=name))
    st.segmented_control("Part", PARTS, default=part, required=True, key=key, label_visibility="collapsed")
    if part == "Weights":
        _weights(visit)
        return None
    build, caption = _CHARTS[part]
    if part == "Units" and not visit.experiment.hidden:
        st.caption("This network has no hidden units: it is one straight line.")
        return None
    st.caption(caption)
    slot(part, caption)
    # Axes and the choice of units follow the weights computed so far, and settle when the run has finished.
    return {part: Chart(lambda: build(visit.run), lambda: visit.run.finished, restless=part == "Network")}


def _weights(visit: Visit) -> None:
    run, playing = visit.playback.still, visit.playback.playing
    samples, hidden = run.samples, run.network.hidden
    units = " Here x counts seconds since 1970-01-01 00:00 UTC." * samples.dates
    units += "".join(
        f" They work on log₁₀ {n}." for n, a in zip("xy", (samples.x_axis, samples.y_axis), strict=True) if a.log
    )
    advice = "Pause to edit them." if playing else "Edit a number and the curve moves; Train goes on from there."
    st.caption(f"The weights at step {run.step:,}, in the units of your x and y.{units} {advice}")
    left, right = st.columns(2)
    with left:
        for name, (table, parts) in _tables(run).items():
            number = st.column_config.NumberColumn(format=f"%.{weights.digits_needed(samples)}g", required=True)
            edited = st.data_editor(
                table,
                key=f"weights-{name}" + ("" if playing else f"-{visit.playback.film}-{run.step}-{len(visit.problems)}"),
                disabled=playing,
                on_change=visit.touch,
                hide_index=len(table) == 1,
                column_config=dict.fromkeys(table.columns, number),
            )
            if not edited.equals(table):
                with visit.attempt():
                    visit.edit({part: edited[columns].to_numpy().T for part, columns in parts.items()})
                st.rerun()
    with right:
        if len(hidden) == 1:
            st.latex(
                rf"P(x) = \sum_i W_i\, S(K_i x + B_i) + C, \qquad S(z) = {ACTIVATIONS[run.network.activation].latex}"
            )
        if len(hidden) <= 1 and sum(hidden) <= _MOST_FORMULA_UNITS:
            st.latex(weights.latex(run.network, samples, run.theta))
        else:
            st.caption(f"With one layer of up to {_MOST_FORMULA_UNITS} units, the formula shows here with its numbers.")


def _tables(run: Run) -> dict[str, tuple[pd.DataFrame, dict[str, list[str]]]]:
    """Tables with a row for each unit, and which of their columns make up each array of `run.weights`."""
    values, depth = run.weights, len(run.network.hidden)
    layouts: dict[str, dict[str, list[str]]] = {}
    for number, name in enumerate(weights.layer_names(run.network)[:-1], 1):
        inputs = len(values[f"{name}_kernel"])
        kernel = ["Kernel K"] if number == 1 else [f"From unit {i + 1}" for i in range(inputs)]
        layouts[f"Layer {number} unit" if depth > 1 else "Unit"] = {
            f"{name}_kernel": kernel,
            f"{name}_bias": ["Bias B"],
        }
    layouts["Output"] = {"output_bias": ["Output bias C"]}
    list(layouts.values())[-2 if depth else -1]["output_kernel"] = ["Output kernel W"]
    tables = {}
    for title, parts in layouts.items():
        columns: dict[str, Any] = {}
        for part, names in parts.items():
            columns |= dict(zip(names, np.reshape(values[part], (len(names), -1)), strict=True))
        table = pd.DataFrame(columns)
        tables[title] = table.set_axis(pd.RangeIndex(1, len(table) + 1, name=title)), parts
    return tables
