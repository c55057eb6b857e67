"""Pin runs to overlay them, and branch a run part of the way."""

import pandas as pd
import streamlit as st

from nnviz.experiment import SETTINGS, clean
from nnviz.experiment import show as show_value
from nnviz.limits import MAX_PINS
from nnviz.optimizers import OPTIMIZERS
from nnviz.run import Run
from nnviz.ui.visit import Visit
from nnviz.ui.widgets import button


def show(visit: Visit) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        _pins(visit)
    with right:
        _branch(visit)


def _pins(visit: Visit) -> None:
    st.markdown("**Pin**")
    st.caption("A pinned run stays on the charts while you try other settings.")
    with st.container(horizontal=True):
        button(visit, "Pin this run", visit.pin, disabled=not visit.run.step or len(visit.pins) >= MAX_PINS)
        button(visit, "Clear the pins", visit.unpin, disabled=not visit.pins)
    if visit.pins:
        st.dataframe(_differences({pin.name: pin.run for pin in visit.pins} | {"This run": visit.run}))


def _differences(runs: dict[str, Run]) -> pd.DataFrame:
    settings = [run.experiment for run in runs.values()]
    names = [name for name in SETTINGS if len({getattr(e, name) for e in settings}) > 1]
    turned = any(len(run.stretches) > 1 for run in runs.values())
    columns = {}
    for title, run in runs.items():
        column = {SETTINGS[name].label: show_value(name, getattr(run.experiment, name)) for name in names}
        if turned:
            column["Then"] = ", ".join(f"{s.kind} at step {s.start:,}" for s in run.stretches[1:])
        costs = zip(("Training cost", "Test cost"), run.now.costs, strict=True)
        columns[title] = column | {label: f"{cost:.3g}" for label, cost in costs if cost == cost}
    return pd.DataFrame(columns)


def _branch(visit: Visit) -> None:
    playback = visit.playback
    st.markdown("**Branch**")
    st.caption("Pause or drag the timeline to a step, and go on from there another way. Both futures are drawn.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = list(OPTIMIZERS)
        optimizer = st.selectbox(
            "Go on with",
            names,
            names.index(visit.run.optimizer),
            lambda name: OPTIMIZERS[name].label,
            on_change=visit.touch,
            help="Another optimizer starts from fresh state; the same one keeps what it has gathered.",
        )
        rate = st.text_input(
            "At the rate",
            placeholder="automatic",
            on_change=visit.touch,
            help="Empty keeps the rate, or takes the new optimizer's default.",
        )
        button(
            visit,
            "Continue from this step",
            lambda: visit.branch(optimizer, clean("learning_rate", rate, from_text=True)),
            disabled=playback.playing or not visit.run.step,
        )
    for stretch in visit.run.stretches[1:]:
        label = OPTIMIZERS[stretch.optimizer].label
        st.caption(f"Step {stretch.start:,}: {stretch.kind}, then {label} at {stretch.learning_rate:g}")
    st.caption("A link does not carry extensions, edits or branches. To keep them, save the run under Export.")
