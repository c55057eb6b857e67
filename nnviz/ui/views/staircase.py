"""From steps to a network: a fit with no training at all."""

from dataclasses import replace

import streamlit as st

from nnviz.charts import stairs
from nnviz.stairs import NETWORK_SOFTNESS
from nnviz.ui.stage import Chart, Charts, slot
from nnviz.ui.visit import Visit
from nnviz.ui.widgets import button


def show(visit: Visit) -> Charts:
    st.caption(
        "Why one hidden layer can fit anything. Cut x into pieces and give each the best level: that is a sum of "
        "steps, P(x) = Σ Wᵢ·E(x, Mᵢ) + C, found with no training. Soften each step into a sigmoid, and it is a network."
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        help = "More steps follow the points more closely."
        edges = st.slider("Steps n", 1, stairs.MOST_EDGES, 12, help=help, on_change=visit.touch)
        help = f"Turns each step into a sigmoid. Training starts at {NETWORK_SOFTNESS}."
        softness = st.slider("Softness", 0.0, 1.0, 0.0, 0.05, help=help, on_change=visit.touch)

        def train() -> None:
            visit.watch(replace(visit.experiment, init="staircase", hidden=(edges,), activation="sigmoid"), visit.data)

        button(visit, "Start training from it", train, help="Makes each step one sigmoid unit, and trains them.")
    left, right = st.columns([3, 2])
    with left:
        slot("stairs", "Chart of the staircase on the points", "short")
    with right:
        slot("stairs-error", "Chart of the staircase's error against its number of steps", "short")
    return {
        "stairs": Chart(lambda: stairs.fit(visit.run, edges, softness), lambda: (edges, softness)),
        "stairs-error": Chart(lambda: stairs.errors(visit.run, edges, softness), lambda: (edges, softness)),
    }
