"""A class on one server, on loopback: python -m benchmarks.classroom [--churn]

With --churn it also makes 1,000 changes of setting over 300 shapes, which takes some minutes.
"""

import asyncio
import itertools
import sys
import threading
import time
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import psutil

import nnviz
from benchmarks.remote import Remote, query
from benchmarks.report import table, target
from nnviz import Experiment
from nnviz.activations import ACTIVATIONS
from nnviz.limits import MB
from nnviz.optimizers import OPTIMIZERS
from nnviz.run import begin
from tests.browser import Server, Visitor, chromium, serve

_CLASS = 30
_LARGEST = Experiment(hidden=(256,) * 4, samples=2700, steps=950)  # just inside both of the page's limits
_LARGEST_MAP = Experiment(hidden=(128,), steps=9000)
_LOOP = asyncio.new_event_loop()  # in its own thread, since Playwright has this one's


def wait(*work: Coroutine[Any, Any, Any]) -> list[Any]:
    return [future.result() for future in [asyncio.run_coroutine_threadsafe(part, _LOOP) for part in work]]


class Gauge(threading.Thread):
    """Watches the resident memory and the processor time of all the server's processes together."""

    def __init__(self, server: Server) -> None:
        super().__init__(daemon=True)
        self._server, self._peak = server, 0
        self.start()

    def run(self) -> None:
        while self._server.poll() is None:
            with suppress(psutil.Error):
                self._peak = max(self._peak, sum(process.memory_info().rss for process in self._server.family()))
            time.sleep(0.2)

    def peak(self) -> float:
        return self._peak / MB

    def load(self, seconds: float) -> float:
        """In per cent of one core."""
        family = self._server.family()
        before = sum(sum(process.cpu_times()[:2]) for process in family)
        time.sleep(seconds)
        return 100 * (sum(sum(process.cpu_times()[:2]) for process in family) - before) / seconds

    def seconds_until_quiet(self) -> float:
        start = time.perf_counter()
        while self.load(0.2) > 15 and time.perf_counter() - start < 30:
            pass
        return time.perf_counter() - start


def experiments(networks: Sequence[tuple[int, str]], first_seed: int) -> list[Experiment]:
    rows = zip(networks, itertools.cycle(nnviz.TARGETS.values()), itertools.cycle(OPTIMIZERS))
    return [
        Experiment(target=text, x_range=span, hidden=(width,), activation=activation, optimizer=optimizer, seed=seed)
        for seed, ((width, activation), (text, span), optimizer) in enumerate(rows, first_seed)
    ]


def lesson(server: Server, page: Visitor, settings: list[Experiment]) -> dict[str, float]:
    """All open their links, and press Train together as soon as the last page stands. The first is in Chromium."""
    page.open(f"{server.url}?{query(settings[0])}")
    remotes = wait(*(Remote().open(server.url, e) for e in settings[1:]))

    async def watch(remote: Remote) -> tuple[float, np.ndarray]:
        return await remote.train(), await remote.finish()

    futures = [asyncio.run_coroutine_threadsafe(watch(remote), _LOOP) for remote in remotes]
    waits = [page.seconds_to_move(lambda: page.press("Train"))]
    page.until("!p.playing && p.wholeStep() === p.timeline.end")
    curves = [np.array(page.trace("Prediction")[1]), *(future.result()[1] for future in futures)]
    waits += [future.result()[0] for future in futures]
    wait(*(remote.close() for remote in remotes))
    runs = [nnviz.train(e) for e in settings]
    same = [
        np.allclose(curve, run.predict(run.samples.grid(len(curve))), rtol=1e-6, atol=1e-7)
        for curve, run in zip(curves, runs, strict=True)
    ]
    return {
        "compiled shapes": len({run.problem.shape for run in runs}),
        "median s": np.median(waits),
        "95th percentile s": np.percentile(waits, 95),
        "Chromium s": waits[0],
        "errors": len(page.errors) + sum(len(remote.errors) for remote in remotes),
        "equal to alone": sum(same),
    }


async def first_frame(url: str, seed: int) -> float:
    remote = await Remote().open(url, Experiment(seed=seed))
    seconds = await remote.train()
    await remote.close()
    return seconds


def neighbours(server: Server, gauge: Gauge) -> None:
    def waits() -> list[float]:
        return [wait(first_frame(server.url, seed))[0] for seed in range(12)]

    alone = np.median(waits())
    (large,) = wait(Remote().open(server.url, _LARGEST))
    wait(large.press("Train"))
    target("seconds of delay by the largest run, at worst", max(waits()) - alone, at_most=1)
    assert large.message["status"] and not large.errors
    wait(large.follow(Experiment()))
    target("seconds until a replaced run stops", gauge.seconds_until_quiet(), at_most=2)
    wait(large.follow(_LARGEST_MAP))
    wait(large.view("Map"))
    wait(large.press("Compute the map"))
    target("seconds of delay by the largest map, at worst", max(waits()) - alone, at_most=1)
    assert gauge.load(0.5) > 50 and not large.errors
    wait(large.close())
    target("seconds until a closed tab's work stops", gauge.seconds_until_quiet(), at_most=2)
    target("MB with the largest run and map, at the peak", gauge.peak(), at_most=1300)
    server.worker().kill()
    print(f"Seconds to a first frame while the training process is replaced: {waits()[0]:.2g}")


async def churn(url: str) -> int:
    """Gives the number of different shapes that were compiled."""
    remote, shapes = await Remote().open(url, Experiment()), set()
    sizes = list(itertools.product((8, 12, 16, 24, 32, 48, 64, 80, 96, 128), ACTIVATIONS, (100, 200, 400)))
    for change in range(1000):
        width, activation, samples = sizes[change * len(sizes) // 1000]
        e = Experiment(hidden=(width,), activation=activation, samples=samples, seed=change, steps=1000)
        shapes.add(begin(e).problem.shape)
        await remote.follow(e)
        await remote.train()
    await remote.close()
    assert not remote.errors
    return len(shapes)


def main() -> None:
    threading.Thread(target=_LOOP.run_forever, daemon=True).start()
    with serve() as server, chromium() as browser:
        gauge, page = Gauge(server), Visitor(browser).open(server.url)
        page.press("Train")
        page.finish()
        target("MB for one visitor", gauge.peak(), at_most=900)
        page.open(f"{server.url}?steps=1000000").press("Train")
        page.until("p.position > 20")
        page.press("Pause")
        gauge.seconds_until_quiet()
        target("per cent of a core for a paused page", gauge.load(5), at_most=2)

        rng = np.random.default_rng(0)
        usual = list(zip(rng.integers(4, 49, _CLASS).tolist(), itertools.cycle(("tanh", "relu", "sigmoid"))))
        unusual = list(itertools.product((56, 64, 80), ACTIVATIONS))
        rows = {"30 networks of 4 to 48 units, not compiled": lesson(server, page, experiments(usual, 0))}
        rows["the same, compiled"] = lesson(server, page, experiments(usual, 100))
        rows["30 new shapes"] = lesson(server, page, experiments(unusual, 200))
        table("From Train to the first moving frame, for 30 visitors at once", rows)
        target("seconds on compiled shapes", rows["the same, compiled"]["95th percentile s"], at_most=3)
        target("MB for the class, at the peak", gauge.peak(), at_most=1300)
        page.page.close()
        if "--churn" in sys.argv:
            target("shapes among 1,000 changes", wait(churn(server.url))[0], at_least=300)
            target("MB through those changes, at the peak", gauge.peak(), at_most=1300)
    with serve() as server:
        neighbours(server, Gauge(server))


if __name__ == "__main__":
    main()
