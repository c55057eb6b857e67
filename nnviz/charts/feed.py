"""What goes to the browser. It says what it has, and gets only the rest, so a lost message does no harm."""

import base64
import json
import time
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import numpy as np

from nnviz.charts.scene import Scene
from nnviz.charts.timeline import Timeline
from nnviz.optimizers import INK

_BYTES_PER_SECOND = 10_000_000  # of the time allowed


def web_file(*names: str) -> str:
    return "\n".join(files("nnviz.charts").joinpath("web", name).read_text("utf-8") for name in names)


def player_script() -> str:
    return f"const INK = {json.dumps(INK)};\n" + web_file("chart.js", "player.js")


def figure_json(scene: Scene) -> str:
    figure = {"data": scene.traces, "layout": scene.layout, "tracks": scene.tracks}
    return json.dumps(figure, default=lambda values: np.where(np.isfinite(values), values, np.array(None)).tolist())


def frame(scene: Scene, step: int, weights: list[np.ndarray]) -> dict[str, Any]:
    with np.errstate(all="ignore"):
        return {
            "step": step,
            "values": [_packed(values) for values in scene.frame(weights)] if scene.frame else [],
        }


def frames(scene: Scene, timeline: Timeline, first: int, seconds: float) -> dict[str, Any]:
    """The frames from the snapshot with index `first` on, as many as there is time and room for."""
    batch: list[dict[str, Any]] = []
    size, index, deadline = 0, first, time.monotonic() + seconds
    count, finished = len(timeline.steps), all(run.finished for run in timeline.runs)
    while index < count and (not batch or (size < _BYTES_PER_SECOND * seconds and time.monotonic() < deadline)):
        step = timeline.steps[index]
        if index % scene.stride == 0 or (finished and index == count - 1):
            batch.append(frame(scene, step, timeline.weights(step)))
            size += sum(len(v["bytes"]) if isinstance(v, Mapping) else 30 * len(v) for v in batch[-1]["values"])
        index += 1
    return {"first": first, "next": index, "frames": batch}


def _packed(values: Any) -> Any:
    """Numbers as base64, in float32 unless that would show."""
    if not isinstance(values, np.ndarray):
        return values
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    size = max(abs(low), abs(high))
    narrow = 1e-30 < size < 1e30 and size < 1e3 * (high - low)
    return {"wide": not narrow, "bytes": base64.b64encode(values.astype("<f4" if narrow else "<f8").tobytes()).decode()}
