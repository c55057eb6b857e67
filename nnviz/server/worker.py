"""The one process that has TensorFlow, shared by all visitors.

With TensorFlow imported beside it, Streamlit would clear Keras's session, and collect garbage, on every
rerun. The worker holds no state, so it can be replaced at any time: after a crash, or to give back the
memory that compiling never returns.
"""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import psutil
from loky import BrokenProcessPool, ProcessPoolExecutor

from nnviz.job import COMPILE_THREADS, Job, Result, Shape, local_engine
from nnviz.limits import MAX_WORKER_GROWTH
from nnviz.server.turns import Turns

T = TypeVar("T")
_POLL_SECONDS = 0.015
_ATTEMPTS = 4
_NEARLY_FULL = 0.75
_QUIET_SECONDS = 5.0
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # or loky would replace the process unannounced, with all that is compiled
}


class Worker:
    def __init__(self) -> None:
        self.ready = False  # whether TensorFlow has loaded
        self.compiled: set[Shape] = set()
        self._pool: ProcessPoolExecutor | None = None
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
        pools = set[object]()
        while shape not in self.compiled and len(pools) < _ATTEMPTS:  # past that, the job finds out what kills it
            time.sleep(_POLL_SECONDS * bool(pools))
            with self._calls.take(lambda: -1):
                if self._call(_is_compiled, shape):
                    self.compiled.add(shape)
                pools.add(self._pool)

    def _call(self, function: Callable[..., T], *arguments: Any) -> T:
        self._last_use = time.monotonic()
        for _ in range(_ATTEMPTS):
            try:
                if self._pool is None:
                    # Unlike multiprocessing's spawn, loky does not import __main__, which is the app, again.
                    self._pool = ProcessPoolExecutor(1, initializer=_start, initargs=(os.getpid(),), env=_ENVIRONMENT)
                    self._process = psutil.Process(self._pool.submit(os.getpid).result())
                    self._first_size, self.ready = self._process.memory_info().rss, True
                return self._pool.submit(function, *arguments).result()
            except (BrokenProcessPool, psutil.NoSuchProcess):
                self._discard()
        raise ValueError("The training process keeps stopping, most likely for lack of memory on this server.")

    def _renew_if_large(self) -> None:
        """A new process keeps everyone waiting for seconds, so a nearly full one goes at the next quiet moment."""
        with suppress(psutil.Error):  # it has just died, which the next call finds out
            full = (self._process.memory_info().rss - self._first_size) / MAX_WORKER_GROWTH
            if full > 1:
                self._discard()
            if full > _NEARLY_FULL and not self._renewing:
                self._renewing = True
                threading.Thread(target=self._renew, args=(self._pool,), daemon=True).start()

    def _renew(self, old: ProcessPoolExecutor | None) -> None:
        while old and self._pool is old and time.monotonic() < self._last_use + _QUIET_SECONDS:
            time.sleep(0.1)
        with self._calls.take():
            self._renewing = False
            if self._pool is old:
                self._discard()
            self._call(os.getpid)

    def _discard(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
        self._pool, self.ready, self.compiled = None, False, set()


def _is_compiled(shape: Shape) -> bool:
    from nnviz import engine

    return engine.compile_ahead(shape).done()


def _start(server_pid: int) -> None:
    threading.Thread(target=_leave_with, args=(psutil.Process(server_pid),), daemon=True).start()
    # TensorFlow imports these if it can. Training needs none of them, and they would add a third to its memory.
    sys.modules.update(dict.fromkeys(("keras", "h5py", "jax", "pandas", "scipy.sparse")))  # type: ignore[arg-type]
    import nnviz.engine  # noqa: F401

    del sys.modules["keras"], sys.modules["h5py"]  # for the Keras export


def _leave_with(server: psutil.Process) -> None:
    """A server that is killed cannot stop its worker, so the worker watches."""
    try:
        while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        os._exit(0)


WORKER = Worker()
