"""The peer for smoothness: the same two figures through st.plotly_chart, in a loop with placeholders.

That is its fastest way, more so with no TensorFlow in the process. The address gives the saved run and the pace.
"""

import itertools
import time

import plotly.graph_objects as go
import streamlit as st

import nnviz
from nnviz.charts import learning

st.set_page_config(layout="wide")
run = nnviz.load(st.query_params["run"])
scene = learning.fit(run)
fit, cost = (go.Figure(part.traces, part.layout) for part in (scene, learning.cost(run)))
curves = [scene.frame([state[0]])[0] for state in run.record.states.values()]
left, right = (column.empty() for column in st.columns([3, 2]))
for number in itertools.count():
    due, row = time.monotonic() + 1 / float(st.query_params["pace"]), number % len(curves)
    fit.data[-1].y = curves[row]
    cost.data[-1].update(x=run.record.steps[: row + 1], y=run.record.costs[: row + 1, 0])
    left.plotly_chart(fit, key=f"fit-{number}")
    right.plotly_chart(cost, key=f"cost-{number}")
    time.sleep(max(0.0, due - time.monotonic()))
