"""Keeps the browser's address and the experiment in step."""

from collections import deque

import streamlit as st

from nnviz import link
from nnviz.lessons import LESSONS
from nnviz.ui.views import inside
from nnviz.ui.visit import Visit


def current_link(visit: Visit) -> link.Link:
    run = visit.run
    chosen = None if visit.data else (run.stretches[0].learning_rate, run.l2)  # nothing of own data goes out
    return link.Link(visit.experiment, visit.hide, visit.lesson, chosen)


def read(visit: Visit) -> None:
    """Follows an address that this page did not write. One that it did may just be arriving late."""
    parameters = st.query_params.to_dict()
    known: deque[dict[str, str]] = visit.memory.setdefault("addresses", deque(maxlen=200))
    if parameters in known:
        return
    visit.follow(*link.decode(parameters))
    known.append(parameters)
    view = LESSONS[visit.lesson].view if visit.lesson else ""
    if view in inside.PARTS:
        visit.view, visit.memory["inside"] = "Inside the network", view
    elif view:
        visit.view = view


def write(visit: Visit) -> None:
    parameters = link.encode(current_link(visit))
    if parameters != st.query_params.to_dict():
        visit.memory["addresses"].append(parameters)
        st.query_params.from_dict(parameters)
