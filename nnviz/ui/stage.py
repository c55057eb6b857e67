"""Puts scenes on the page and keeps the browser's player supplied.

A stage is one component, the player bar, in a fragment of its own. It paints into slots anywhere on the page.
"""

import math
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component

from nnviz.charts import feed
from nnviz.charts.scene import Scene
from nnviz.charts.timeline import Timeline
from nnviz.server.playback import Show, serials
from nnviz.server.turns import Turns
from nnviz.ui.visit import Visit
from nnviz.ui.widgets import outdated

_FRAME_SECONDS = 0.04  # spent on frames per answer, so that the first ones go out at once
_drawing = Turns()


@dataclass(frozen=True)
class Chart:
    build: Callable[[], Scene]
    look: Callable[[], Hashable]  # the figure is built and sent again when this changes
    restless: bool = False  # whether its frames must be made again then, too
    on_click: Callable[[float, float], None] | None = None


Charts = dict[str, Chart]


@dataclass
class _Built:
    look: Hashable
    scene: Scene
    version: int = field(default_factory=lambda: next(serials))


@dataclass
class _Memory:
    built: dict[str, _Built] = field(default_factory=dict)
    heard: float = 0  # the time of the last report, and of the last click, that were acted on
    clicked: float = 0
    told: Hashable = None  # the milestone that the page was last drawn for


def slot(name: str, label: str, size: str = "wide") -> None:
    """A place for a chart. `size` is a class in page.css."""
    mount = st.components.v2.component(
        "nnviz_slot",
        html='<div data-chart role="img"></div>\n<!-- a slot -->',
        js=_source("slot"),
        isolate_styles=False,
    )
    mount(key=f"slot-{name}", data={"name": name, "label": label, "size": size})


def stage(visit: Visit, name: str, show: Show, charts: Charts, milestone: Hashable, *, follow: bool = False) -> None:
    """`milestone` is the show's, as it was when the page around the stage was drawn.

    With `follow`, the whole page reruns now and then during playback, for tables that show the step.
    """
    memory: _Memory = visit.memory.setdefault(f"stage-{name}", _Memory())
    memory.told = milestone
    visit.stages += (name,)
    _player(visit, name, show, charts, memory, follow, visit.stages)


@st.fragment
def _player(
    visit: Visit, name: str, show: Show, charts: Charts, memory: _Memory, follow: bool, stages: tuple[str, ...]
) -> None:
    with visit.lock:
        report = (st.session_state.get(f"stage-{name}") or {}).get("report") or {}
        polled = report.get("sent", memory.heard) != memory.heard
        if polled and _hear(visit, report, memory, show, charts, follow):
            st.rerun()
        show.sync()
        if polled and report.get("film") == show.film:
            show.linger()
        message = _message(report, memory, show, charts)
        message |= {"name": name, "follow": follow, "stages": stages, "scroll": visit.scroll, "plotly": _plotly_path()}
    mount = st.components.v2.component(
        "nnviz_stage", html=_source("html"), css=_source("css"), js=_source("stage"), isolate_styles=False
    )
    mount(key=f"stage-{name}", data=message, on_report_change=lambda: None)


def _hear(visit: Visit, report: Any, memory: _Memory, show: Show, charts: Charts, follow: bool) -> bool:
    """Acts on a new report from the browser. Says whether the rest of the page is now out of date."""
    memory.heard, before = report["sent"], (show.step, show.playing)
    show.hear(report["head"].get("cue"), int(report["head"]["step"]), bool(report["head"]["playing"]))
    clicks = [click for click in report["clicks"] if click["time"] > memory.clicked]
    for click in clicks:
        memory.clicked = click["time"]
        chart = charts.get(click["chart"])
        if chart and chart.on_click and math.isfinite(click["x"] + click["y"]):
            with visit.attempt():
                chart.on_click(click["x"], click["y"])
    moved = (show.step, show.playing) != before and (follow or not (show.playing and before[1]))
    return bool(clicks or moved or outdated(visit) or memory.told != show.milestone)


def _message(report: Any, memory: _Memory, show: Show, charts: Charts) -> dict[str, Any]:
    status, still = show.status, None  # the status first: if it is empty, what is read after it is complete
    with suppress(ValueError):  # the page reports a training process that will not start
        still = show.still
    timeline = Timeline(show.runs) if show.runs else None
    same_film = report.get("film") == show.film
    message: dict[str, Any] = {
        "film": show.film,
        "echo": report.get("sent"),
        "status": status,
        "busy": bool(status or memory.told != show.milestone),
        "steppable": show.steppable,
        "cue": {"number": show.cue_number, "step": show.step, "playing": show.playing},
        "count": len(timeline.steps) if timeline else 0,
        "charts": {},
    }
    if timeline:
        message["timeline"] = timeline.describe(min(report["count"], message["count"]) if same_film else 0)
        message["readout"] = timeline.readout(still.step, still.now.costs) if still else None
    memory.built = {name: built for name, built in memory.built.items() if name in charts}
    for name, chart in charts.items():
        look = (show.film, chart.look())
        if name not in memory.built or memory.built[name].look != look:
            memory.built[name] = _Built(look, chart.build())
        built = memory.built[name]
        version, own_film, index = report.get("charts", {}).get(name, (None, None, 0))
        entry: dict[str, Any] = {"version": built.version, "film": built.version * chart.restless}
        message["charts"][name] = entry
        if version != built.version:
            entry["figure"] = feed.figure_json(built.scene)
        if timeline and built.scene.frame:
            index = index if same_film and own_film == entry["film"] else 0
            if index < len(timeline.steps):
                entry["batch"] = _frames(built.scene, timeline, index)
            if still:
                entry["still"] = feed.frame(built.scene, still.step, [still.theta])
    return message


def _frames(scene: Scene, timeline: Timeline, first: int) -> dict[str, Any]:
    """One visitor at a time, and whoever has the fewest frames first: threads would only fight for the interpreter."""
    with _drawing.take(lambda: first):
        return feed.frames(scene, timeline, first, _FRAME_SECONDS / (8 if first <= 1 else 1))


@cache
def _source(part: str) -> str:
    glue = feed.web_file(f"{part}.js") if part in ("slot", "stage") else feed.web_file(f"player.{part}")
    return feed.player_script() + glue if part == "stage" else glue


@st.cache_resource(show_spinner=False)
def _plotly_path() -> str:
    """Serves the plotly package's own script over HTTP, where the browser caches it. No CDN is involved."""
    folder = declare_component("plotly", path=str(files("plotly").joinpath("package_data")))
    return f"component/{folder.name}/plotly.min.js"
