"""The one process that has TensorFlow, shared by all visitors.

With TensorFlow imported beside it, Streamlit would clear Keras's session, and collect garbage, on every
rerun. The worker holds no state, so it can be replaced at any time: after a crash, or to give back the
memory that compiling never returns.
"""

import os
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from nnviz.job import COMPILE_THREADS, Job, Result, Shape, local_engine
from nnviz.limits import MAX_WORKER_GROWTH
from nnviz.server.process import Died, Process
from nnviz.server.turns import Turns

T = TypeVar("T")
_POLL_SECONDS = 0.015
_ATTEMPTS = 4
_NEARLY_FULL = 0.75
_QUIET_SECONDS = 5.0


class Worker:
    def __init__(self) -> None:
        self.ready = False  # whether TensorFlow has loaded
        self.compiled: set[Shape] = set()
        self._process: Process | None = None
        self._last_use, self._renewing = 0.0, False
        self._calls, self._compiles = Turns(), Turns(COMPILE_THREADS)

    def train(self, job: Job, served: float = 0.0, wanted: Callable[[], bool] = lambda: True) -> Result:
        """Whoever has been `served` the fewest seconds goes first, so a long run never holds up a new one."""
        if job.shape not in self.compiled:
            with self._compiles.take(lambda: -1 if job.shape in self.compiled else served, wanted):
                self._await_compile(job.shape)
        with self._calls.take(lambda: served, wanted):
            result = self._call(local_engine, job)
            self.compiled.add(job.shape)
            self._renew_if_large()
        return result

    def call(self, function: Callable[[], T]) -> T:
        """Anything else that needs TensorFlow."""
        with self._calls.take():
            result = self._call(function)
            self._renew_if_large()
        return result

    def _await_compile(self, shape: Shape) -> None:
        """The process compiles in other threads, so that it goes on with other visitors' jobs meanwhile."""
        tried = set[object]()
        while shape not in self.compiled and len(tried) < _ATTEMPTS:  # past that, the job finds out what kills it
            time.sleep(_POLL_SECONDS * bool(tried))
            with self._calls.take(lambda: -1):
                if self._call(_is_compiled, shape):
                    self.compiled.add(shape)
                tried.add(self._process)

    def _call(self, function: Callable[..., T], *arguments: Any) -> T:
        self._last_use = time.monotonic()
        for _ in range(_ATTEMPTS):
            try:
                if self._process is None:
                    self._process = Process()
                    self._process.call(os.getpid)
                    self._first_size, self.ready = self._process.size(), True
                return self._process.call(function, *arguments)
            except Died:
                self._discard()
        raise ValueError("The training process keeps stopping, most likely for lack of memory on this server.")

    def _renew_if_large(self) -> None:
        """A new process keeps everyone waiting for seconds, so a nearly full one goes at the next quiet moment."""
        full = (self._process.size() - self._first_size) / MAX_WORKER_GROWTH if self._process else 0
        if full > 1:
            self._discard()
        if full > _NEARLY_FULL and not self._renewing:
            self._renewing = True
            threading.Thread(target=self._renew, args=(self._process,), daemon=True).start()

    def _renew(self, old: Process | None) -> None:
        while old and self._process is old and time.monotonic() < self._last_use + _QUIET_SECONDS:
            time.sleep(0.1)
        with self._calls.take():
            self._renewing = False
            if self._process is old:
                self._discard()
            self._call(os.getpid)

    def _discard(self) -> None:
        if self._process:
            self._process.stop()
        self._process, self.ready, self.compiled = None, False, set()


def _is_compiled(shape: Shape) -> bool:
    from nnviz import engine

    return engine.compile_ahead(shape).done()


WORKER = Worker()
