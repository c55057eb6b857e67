"""The page, top to bottom."""

from importlib.resources import files

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from nnviz.charts import learning
from nnviz.ui import address, coach, controls
from nnviz.ui.stage import Chart, Charts, slot, stage
from nnviz.ui.views import compare, export, inside, own_data, race, share, staircase, sweep
from nnviz.ui.visit import Visit
from nnviz.ui.widgets import apply_changes, bind, button, literal

VIEWS = {
    "Your data": own_data.show,
    "Inside the network": inside.show,
    "Staircase": staircase.show,
    "Race": race.show,
    "Map": sweep.show,
    "Pin and branch": compare.show,
    "Export": export.show,
    "Share": share.show,
}
_STYLE = f"<style>{files('nnviz.ui').joinpath('page.css').read_text('utf-8')}</style>"


def show() -> None:
    st.set_page_config("nnviz: watch a network learn", "📈", layout="wide")
    st.html(_STYLE)
    visit = _visit()
    with visit.lock:
        visit.stages = ()
        address.read(visit)
        apply_changes(visit)
        playback = visit.playback
        visit.started |= playback.playing
        playback.sync()
        milestone = playback.milestone
        address.write(visit)

        controls.header(visit)
        controls.main(visit)
        with st.container():  # always there, so that what follows keeps its place and is never rebuilt
            for problem in [*visit.problems, *filter(None, [playback.problem])]:
                st.error(literal(problem), icon=":material/error:")
            coach.question(visit)
        bar = _transport(visit)
        charts = _main_charts(visit)
        with st.container(key="verdict"):
            st.caption(controls.summary(visit))
            coach.verdict(visit)
        try:
            charts |= _view(visit)
        except ValueError as problem:
            st.error(literal(str(problem)), icon=":material/error:")
        with bar:
            stage(visit, "main", playback, charts, milestone, follow=inside.shows_numbers(visit))


def _visit() -> Visit:
    if "visit" not in st.session_state:
        context = get_script_run_ctx()
        session = context.session_id if context else ""
        st.session_state.visit = Visit(
            lambda: not runtime.exists() or runtime.get_instance().is_active_session(session)
        )
    visit: Visit = st.session_state.visit
    return visit


def _transport(visit: Visit) -> st.delta_generator.DeltaGenerator:
    playback = visit.playback
    with st.container(key="transport", horizontal=True, vertical_alignment="center"):
        button(visit, "Train", visit.train, key="train", type="primary")
        button(
            visit,
            "Train further",
            visit.train_further,
            disabled=not playback.at_end or visit.run.diverged,
            help=f"Adds another {visit.experiment.steps:,} steps to a finished run.",
        )
        button(visit, "Reset", visit.reset, help="Goes back to the starting weights, and waits for Train.")
        return st.container()


def _main_charts(visit: Visit) -> Charts:
    left, right = st.columns([3, 2])
    with left:
        slot("fit", "Chart of the points and the network's prediction", "main")
    with right:
        slot("cost", "Chart of the cost at each step", "main")
    overlays, canvas = tuple(visit.overlays), own_data.CANVAS if visit.drawing else None
    return {
        "fit": Chart(
            lambda: learning.fit(visit.run, overlays, canvas),
            lambda: (overlays, canvas),
            on_click=lambda x, y: own_data.add_point(visit, x, y),
        ),
        "cost": Chart(lambda: learning.cost(visit.run, overlays), lambda: (overlays, len(visit.run.record.steps))),
    }


def _view(visit: Visit) -> Charts:
    if "views" in visit.hide:
        names = [visit.view] if visit.view else []
    else:
        names = list(VIEWS)
        key = bind(visit, "views", visit.view, visit.open)
        st.pills("Further views", names, default=visit.view, key=key, label_visibility="collapsed")
    if visit.view not in names:
        return {}
    with st.container(key=f"view-{list(VIEWS).index(visit.view)}", border=True):
        return VIEWS[visit.view](visit) or {}
