"""Bring your own points: a file, pasted cells, clicks on the chart, or a sample."""

import io
from dataclasses import replace
from functools import cache, partial

import numpy as np
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from nnviz.experiment import Experiment
from nnviz.limits import MAX_BYTES, MB
from nnviz.run import Run, begin
from nnviz.samples import Data
from nnviz.saving import load
from nnviz.server import budget
from nnviz.server.playback import serials, warm_up
from nnviz.ui.views import table
from nnviz.ui.visit import Visit
from nnviz.ui.widgets import bind, button

CANVAS = (0.0, 10.0)


def show(visit: Visit) -> None:
    if not visit.memory.get("warmed"):
        visit.memory["warmed"] = True
        warm_up(_like_a_large_table(), visit.present)
    st.caption(
        "Your data stays in this visit's memory. Nobody else sees it, it is not stored, and a link does not carry it."
    )
    left, right = st.columns(2, gap="large")
    with left:
        st.file_uploader(
            "A table (CSV, TSV, text or Excel), or a saved run",
            key=bind(visit, f"upload-{visit.memory.setdefault('uploads', 0)}", None, partial(_receive, visit)),
            max_upload_size=MAX_BYTES // MB,
        )
        with st.container(horizontal=True):
            button(
                visit,
                "Try a real sample",
                partial(_sample, visit),
                help="Life expectancy against income, from Gapminder.",
            )
            if visit.drawing and visit.data:
                button(visit, "Undo the last point", partial(_undo, visit), disabled=len(visit.data.x) <= 2)
            button(
                visit,
                "Clear the points" if visit.drawing else "Click points onto the chart",
                partial(_draw, visit, [0, 10], [5, 5]),
            )
    with right:
        pasted = visit.memory.get("pasted", "")
        st.text_area(
            "Or paste cells from a spreadsheet",
            pasted,
            key=bind(visit, "paste", pasted, partial(_paste, visit)),
            height=124,
            placeholder="x\ty\n1\t2.3\n2\t3.1",
        )
    with st.container():
        if visit.drawing:
            st.info("Click in the chart of points above to add one. The network trains again after each click.")
    table.show(visit)


@cache
def _like_a_large_table() -> Run:
    """Nearly all of them share this run's shape."""
    return begin(Experiment(samples=10_000))


def add_point(visit: Visit, x: float, y: float) -> None:
    if visit.drawing and visit.data:
        _draw(visit, [*visit.data.x, x], [*visit.data.y, y])


def _undo(visit: Visit) -> None:
    if visit.data:
        _draw(visit, list(visit.data.x[:-1]), list(visit.data.y[:-1]))


def _draw(visit: Visit, x: list[float], y: list[float]) -> None:
    experiment = visit.experiment if visit.drawing else replace(table.settings_for_data(visit), test_fraction=0)
    visit.watch(experiment, Data(np.array(x, float), np.array(y, float)))
    visit.drawing = True
    table.forget(visit)


def _receive(visit: Visit, file: UploadedFile | None) -> None:
    """Takes the upload out of Streamlit's hands, which would keep every file until the visit ends."""
    if file is None:
        return
    content = file.getvalue()
    del visit.memory["bindings"][f"upload-{visit.memory['uploads']}"]
    visit.memory["uploads"] = next(serials)
    if (context := get_script_run_ctx()) and hasattr(context.uploaded_file_mgr, "remove_file"):
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
    if file.name.endswith(".nnviz") or content[30:38] == b"run.json":
        run = load(io.BytesIO(content))
        longest = max(stretch.end - stretch.schedule_start for stretch in run.stretches)
        budget.check_work([replace(run.experiment, steps=max(longest, run.experiment.steps))], run.samples.data)
        visit.replace_run(run, playing=False)
        table.forget(visit)
    else:
        table.bring(visit, file.name, content)


def _paste(visit: Visit, text: str) -> None:
    visit.memory["pasted"] = text
    if text.strip():
        table.bring(visit, "the pasted cells", text.encode("utf-8-sig", "replace"))


def _sample(visit: Visit) -> None:
    from plotly import data

    countries = data.gapminder(year=2007)[["gdpPercap", "lifeExp", "country"]]
    countries.columns = ["Income per person ($)", "Life expectancy (years)", "Country"]
    source = "Gapminder's countries in 2007 (gapminder.org, CC BY 4.0, as shipped with Plotly)"
    table.bring(visit, source, countries.to_csv(index=False).encode(), log_x=True)
