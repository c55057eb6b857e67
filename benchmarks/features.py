"""Seconds for every feature, at its usual size and at ten times that: python -m benchmarks.features"""

import io
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

import nnviz
from benchmarks.classroom import Gauge
from benchmarks.remote import query
from benchmarks.report import seconds, side_by_side, table, target
from nnviz import Experiment, export
from nnviz.compare import MAP_RATES
from nnviz.optimizers import OPTIMIZERS
from nnviz.ui.page import VIEWS
from nnviz.ui.views.inside import PARTS
from tests.browser import Server, Visitor, chromium, serve

SIZES = {"usual": (Experiment(steps=1000), 10_000), "ten times": (Experiment(steps=1000, samples=3000), 100_000)}
_DOWNLOADS = ("The whole run", "Keras model", "NumPy function", "TensorFlow script", "Predictions", "Replay")
_CELLS = "document.querySelector('[data-chart=map]')?.data?.[0].z.flat().some(Number.isFinite)"


def measurements(rows: int) -> bytes:
    x = np.random.default_rng(rows).uniform(0, 50, rows)
    text = io.BytesIO()
    np.savetxt(text, np.c_[x, np.sin(x / 4) + np.sin(1e4 * x) / 5], "%.5f", ",", header="depth,level", comments="")
    return text.getvalue()


def in_the_library(e: Experiment, rows: int) -> dict[str, float]:
    run, content, saved = nnviz.train(e), measurements(rows), io.BytesIO()
    run.save(saved)
    actions: dict[str, Callable[[], object]] = {
        "train": partial(nnviz.train, e),
        "an earlier step": partial(run.at, 777),
        "diagnose": partial(nnviz.diagnose, run),
        "staircase": partial(nnviz.staircase, *run.samples.train, 100),
        "race": partial(nnviz.race, e),
        "map": partial(nnviz.sweep, e, optimizer=list(OPTIMIZERS), learning_rate=MAP_RATES),
        "read a table": lambda: nnviz.read_table(io.BytesIO(content)),
        "save": lambda: run.save(io.BytesIO()),
        "load": partial(nnviz.load, saved),
    }
    return side_by_side(actions | {name: partial(getattr(export, name), run) for name in export.__all__}, 3)


def _drawn(chart: str) -> str:
    return f"document.querySelector('[data-chart={chart}] .main-svg')"


def _opened(view: str) -> str:
    chart = {"Inside the network": "Units", "Staircase": "stairs-error"}.get(view)
    last = {"Your data": "textarea", "Race": ".katex", "Export": "pre", "Share": "pre"}.get(view, "button")
    return _drawn(chart) if chart else f"document.querySelector('.st-key-view-{list(VIEWS).index(view)} {last}')"


def upload(v: Visitor, rows: int) -> float:
    return v.seconds_to_move(partial(v.upload, "levels.csv", measurements(rows)))


def on_the_page(v: Visitor, url: str, e: Experiment, rows: int) -> dict[str, float]:
    times = {"open the page": seconds(lambda: v.open(f"{url}?{query(e)}"))}
    v.page.wait_for_timeout(2000)
    times["Train"] = v.seconds_to_move(lambda: v.press("Train"))
    v.finish()
    times["change a setting"] = v.seconds_to_move(lambda: v.pick("Optimizer", "RMSProp"))
    v.finish()
    times["change to a new shape"] = v.seconds_to_move(lambda: v.pick("Activation", "Sigmoid"))
    v.finish()
    scrub = partial(v.page.get_by_label("Timeline").press, "Home")
    times["scrub"] = v.seconds_until(scrub, "nnvizPlayers.get('main').charts.get('fit').painted === 0")
    for view in reversed(VIEWS):
        v.page.wait_for_timeout(500)
        times[f"view: {view}"] = v.seconds_until(partial(v.view, view), _opened(view))
        if view == "Export":
            times |= {f"download: {name}": seconds(partial(v.download, name)) for name in _DOWNLOADS}
        elif view == "Map":
            start = time.perf_counter()
            times["map: first cells"] = v.seconds_until(partial(v.press, "Compute the map"), _CELLS)
            v.until("!p.message.busy", "map")
            times["map: all"] = time.perf_counter() - start
        elif view == "Race":
            moving = "nnvizPlayers.get('race')?.charts.get('race-fit')?.painted > 0"
            times["race"] = v.seconds_until(partial(v.press, "Start the race"), moving)
            v.finish("race")
        elif view == "Inside the network":
            for part in PARTS[1:]:
                shown = "document.querySelector('[data-testid=stDataFrame] canvas')" if part == "Weights" else ""
                pick = v.page.get_by_role("radio", name=part, exact=True).click
                times[f"view: {part}"] = v.seconds_until(pick, shown or _drawn(part))
    return times | {"upload a table": upload(v, rows)}


def cold_map(v: Visitor, server: Server) -> float:
    """From when the page stops saying that a new process is loading TensorFlow to the map's first cells."""
    v.open(server.url).view("Map")
    server.worker().kill()  # it may have finished loading already
    v.press("Compute the map")
    v.until("p.message.status.startsWith('Loading')", "map")
    v.until("!p.message.status.startsWith('Loading')", "map")
    return seconds(lambda: v.page.wait_for_function(_CELLS))


def _by_size(title: str, times: dict[str, dict[str, float]]) -> pd.DataFrame:
    return table(title, {name: {size: times[size].get(name) for size in SIZES} for name in times["usual"]})


def main() -> None:
    with chromium() as browser:
        start = time.perf_counter()
        with serve() as server:
            v = Visitor(browser).open(server.url + "?hidden=10")
            cold = {"start the server, to the points": time.perf_counter() - start}
            v.seconds_to_move(lambda: v.press("Train"))
            cold["start the server, to a moving frame"] = time.perf_counter() - start
            times = {size: on_the_page(v, server.url, *inputs) for size, inputs in SIZES.items()}
            v.finish()
            gauge = Gauge(server)
            million = upload(v, 1_000_000)
        with serve() as server:
            cold["map: first cells, from a cold engine"] = cold_map(v, server)
    times["usual"] |= cold
    page = _by_size("On the page, until it shows or moves", times)
    for what, bound in {"Train": 0.3, "change to a new shape": 1, "map: first cells": 1, "upload a table": 1}.items():
        target(what, page.usual[what], at_most=bound)
    target("map: first cells, from a cold engine", page.usual["map: first cells, from a cold engine"], at_most=1)
    target("the slowest view", page.usual.filter(like="view").max(), at_most=0.3)
    target("upload 1,000,000 rows", million, at_most=5)
    target("MB meanwhile, at the peak", gauge.peak(), at_most=1300)

    times = {size: in_the_library(*inputs) for size, inputs in SIZES.items()}
    first = [sys.executable, "-c", "import nnviz; nnviz.train()"]
    times["usual"]["a new process's first run"] = seconds(partial(subprocess.run, first, check=True))
    _by_size("In the library, warm", times)


if __name__ == "__main__":
    main()
