"""A link to the experiment, for a class or a course page."""

import html
from dataclasses import replace
from urllib.parse import urlencode

import streamlit as st

from nnviz import link
from nnviz.experiment import SETTINGS
from nnviz.ui import address
from nnviz.ui.visit import Visit

_LABELS = {name: row.label for name, row in SETTINGS.items()} | {
    "preset": "Preset",
    "hidden": "Hidden size",
    "more": "More settings",
    "views": "Lessons and further views",
}


def show(visit: Visit) -> None:
    st.caption(
        "The link holds every setting, so it gives the same run to whoever opens it. It does not carry your own "
        "data, or extensions, edits and branches: for those, save the run under Export."
    )
    hide = st.multiselect(
        "Controls to hide",
        list(dict.fromkeys([*link.HIDEABLE, *SETTINGS])),
        visit.hide,
        _LABELS.__getitem__,
        on_change=visit.touch,
        help="Hidden controls keep their values, so that a class changes only what the lesson is about.",
    )
    parameters = link.encode(replace(address.current_link(visit), hide=tuple(hide)))
    url = f"{st.context.url or ''}?{urlencode(parameters, safe=',')}"
    st.code(url, language=None, wrap_lines=True)
    st.caption("To embed it in a course page:")
    frame = f'<iframe src="{html.escape(url + "&embed=true")}" title="nnviz" width="100%" height="780"></iframe>'
    st.code(frame, language="html")
