"""A lock that goes to the waiting thread of lowest rank."""

import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Cancelled(Exception):
    """The caller no longer wants what it was waiting for."""


class Turns:
    def __init__(self) -> None:
        self.waiting: dict[int, Callable[[], float]] = {}
        self._change = threading.Condition()
        self._tickets = itertools.count()
        self._busy = False

    @contextmanager
    def take(self, rank: Callable[[], float] = lambda: 0, wanted: Callable[[], bool] = lambda: True) -> Iterator[None]:
        with self._change:
            ticket = next(self._tickets)
            self.waiting[ticket] = rank
            try:
                while wanted() and (self._busy or min(self.waiting, key=lambda t: self.waiting[t]()) != ticket):
                    self._change.wait()
            finally:
                del self.waiting[ticket]
            if not wanted():
                self._change.notify_all()
                raise Cancelled
            self._busy = True
        try:
            yield
        finally:
            with self._change:
                self._busy = False
                self._change.notify_all()
