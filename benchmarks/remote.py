"""A visitor with no browser: it speaks Streamlit's websocket protocol, and polls as player.js does."""

import asyncio
import base64
import json
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from nnviz import Experiment, link

_POLL_SECONDS = 0.15
_PATIENCE_SECONDS = 180


def query(experiment: Experiment) -> str:
    return urlencode(link.encode(link.Link(experiment)))


class Remote:
    def __init__(self) -> None:
        self.errors: list[str] = []
        self.widgets: dict[str, str] = {}  # ids by label
        self.message: dict[str, Any] = {}  # the last one to the main stage
        self.film = self.cue = None
        self.steps: list[int] = []
        self.charts: dict[str, list[Any]] = {}
        self.frame: Any = None  # the latest of the prediction
        self.step, self.playing, self.seconds, self.reruns = 0, False, 0.0, 0
        self._states: dict[str, dict[str, Any]] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._news = asyncio.Event()

    async def open(self, url: str, experiment: Experiment) -> "Remote":
        address = url.replace("http", "ws") + "_stcore/stream"
        self._socket = await connect(address, subprotocols=["streamlit"], max_size=None, proxy=None, compression=None)
        self._reader = asyncio.create_task(self._read())
        await self.follow(experiment)
        return self

    async def close(self) -> None:
        self._later(None)
        self._reader.cancel()
        await self._socket.close()

    async def follow(self, experiment: Experiment) -> None:
        film, self._query = self.film, query(experiment)
        await self._rerun()
        await self.until(lambda: self.film != film)

    async def press(self, label: str) -> None:
        await self._rerun(trigger=self.widgets[label])

    async def view(self, name: str) -> None:
        reruns = self.reruns
        self._states[self.widgets["Further views"]] = {"string_array_value": {"data": [name]}}
        await self._rerun()
        await self.until(lambda: self.reruns > reruns)

    async def train(self) -> float:
        """The seconds from pressing Train to the first frame that moves."""
        start = time.perf_counter()
        await self.press("Train")
        await self.until(lambda: self.playing and self.charts["fit"][2] > 1)
        return time.perf_counter() - start

    async def finish(self, *, watch: bool = True) -> np.ndarray:
        """The last prediction. With `watch`, stays for as long as the run plays, and then reports the end."""
        start = time.perf_counter()
        await self.until(lambda: self.charts["fit"][2] == self.message["timeline"]["total"])
        if watch:
            await asyncio.sleep(max(0.0, self.seconds - (time.perf_counter() - start)))
            reruns, self.step, self.playing = self.reruns, self.steps[-1], False
            self._later(0)
            await self.until(lambda: self.reruns > reruns)
        return np.frombuffer(base64.b64decode(self.frame["bytes"]), "<f8" if self.frame["wide"] else "<f4")

    async def until(self, condition: Callable[[], bool]) -> None:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            while not condition():
                self._news.clear()
                await self._news.wait()

    async def _rerun(self, fragment: str = "", trigger: str = "") -> None:
        message = BackMsg()
        message.rerun_script.query_string, message.rerun_script.fragment_id = self._query, fragment
        for name, state in (self._states | ({trigger: {"trigger_value": True}} if trigger else {})).items():
            message.rerun_script.widget_states.widgets.add(id=name, **state)
        await self._socket.send(message.SerializeToString())

    async def _read(self) -> None:
        async for raw in self._socket:
            message = ForwardMsg.FromString(raw)
            element = message.delta.new_element
            kind = element.WhichOneof("type")
            if message.HasField("page_info_changed"):
                self._query = message.page_info_changed.query_string
            elif message.HasField("script_finished"):
                self.reruns += message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY
            elif kind in ("button", "button_group"):
                self.widgets[getattr(element, kind).label] = getattr(element, kind).id
            elif kind == "exception" or (kind == "alert" and element.alert.format == element.alert.ERROR):
                self.errors.append(element.exception.message or element.alert.body)
            elif kind == "bidi_component" and element.bidi_component.id.endswith("stage-main"):
                self._stage = element.bidi_component.id, message.delta.fragment_id
                self._receive(json.loads(element.bidi_component.json))
            self._news.set()

    def _receive(self, message: dict[str, Any]) -> None:
        self.message, timeline = message, message["timeline"]
        if message["film"] != self.film:
            self.film, self.steps, self.seconds = message["film"], [], 0.0
            self.charts = {name: [*chart[:2], 0] for name, chart in self.charts.items()}
        if timeline["first"] == len(self.steps):
            self.steps += timeline["steps"]
            self.seconds += sum(timeline["seconds"])
        for name, entry in message["charts"].items():
            chart = self.charts.setdefault(name, [None, entry["film"], 0])
            chart[0] = entry["version"] if "figure" in entry else chart[0]
            if "batch" in entry and entry["batch"]["first"] == chart[2]:
                chart[2] = entry["batch"]["next"]
                self.frame = entry["batch"]["frames"][-1]["values"][0] if name == "fit" else self.frame
        if message["cue"]["number"] != self.cue:
            self.cue, self.step, self.playing = message["cue"].values()
        news = timeline["steps"] or any("figure" in chart or "batch" in chart for chart in message["charts"].values())
        if min(len(self.steps), self.charts["fit"][2]) < message["count"]:
            self._later(0)
        elif message["busy"] or news:
            self._later(_POLL_SECONDS / (3 if message["count"] == 1 and self.playing else 1))

    def _later(self, seconds: float | None) -> None:
        if self._timer:
            self._timer.cancel()
        if seconds is not None:
            self._timer = asyncio.get_running_loop().call_later(seconds, self._report)

    def _report(self) -> None:
        head = {"cue": self.cue, "step": self.step, "playing": self.playing}
        report = {"sent": time.time(), "film": self.film, "count": len(self.steps), "charts": self.charts}
        self._states[self._stage[0]] = {"json_value": json.dumps({"report": report | {"head": head, "clicks": []}})}
        self._sending = asyncio.create_task(self._rerun(fragment=self._stage[1]))
