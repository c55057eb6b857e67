"""A process with TensorFlow loaded, which answers one call at a time.

Each end of its pipe has one owner, so either side learns at once that the other has died. An executor
keeps both ends open, and waits for ever if its process dies halfway through an answer.
"""

import os
import sys
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

import psutil
from loky.backend import get_context

T = TypeVar("T")
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PYTHONFAULTHANDLER": "1"}


class Died(Exception):
    """The process has gone, and the call may be sent to another."""


class Process:
    def __init__(self) -> None:
        context = get_context("loky")  # unlike multiprocessing's spawn, it does not run __main__, the app, again
        self._line, far_end = context.Pipe()
        with far_end:
            self._child = context.Process(target=_serve, args=(far_end,), env=_ENVIRONMENT, daemon=True)
            self._child.start()

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        try:
            self._line.send((function, arguments))
            result, problem = self._line.recv()
        except (EOFError, OSError) as broken:
            raise Died from broken
        if problem is not None:
            raise problem
        return cast(T, result)

    def size(self) -> int:
        """Its memory in bytes. A process that has just died has none."""
        try:
            return psutil.Process(self._child.pid).memory_info().rss
        except psutil.NoSuchProcess:
            return 0

    def stop(self) -> None:
        self._line.close()
        self._child.terminate()
        self._child.join()


def _serve(line: Connection) -> None:
    # TensorFlow imports these if it can. Training needs none of them, and they would add a third to its memory.
    sys.modules.update(dict.fromkeys(("keras", "h5py", "jax", "pandas", "scipy.sparse")))  # type: ignore[arg-type]
    import nnviz.engine  # noqa: F401

    del sys.modules["keras"], sys.modules["h5py"]  # for the Keras export
    try:
        while True:
            line.send(_answer(*line.recv()))
    except (EOFError, OSError, KeyboardInterrupt):  # the server has stopped, so there is no waiting for compiles
        os._exit(0)


def _answer(function: Callable[..., T], arguments: tuple[Any, ...]) -> tuple[T | None, Exception | None]:
    try:
        return function(*arguments), None
    except Exception as problem:
        problem.add_note(traceback.format_exc())
        return None, problem
