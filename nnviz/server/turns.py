"""A semaphore whose places go to the waiting threads of lowest rank."""

import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Cancelled(Exception):
    """The caller no longer wants what it was waiting for."""


class Turns:
    def __init__(self, places: int = 1) -> None:
        self.waiting: dict[int, Callable[[], float]] = {}
        self._change = threading.Condition()
        self._tickets = itertools.count()
        self._free = places

    @contextmanager
    def take(self, rank: Callable[[], float] = lambda: 0, wanted: Callable[[], bool] = lambda: True) -> Iterator[None]:
        with self._change:
            ticket = next(self._tickets)
            self.waiting[ticket] = rank
            try:
                while not (cancelled := not wanted()) and not self._is_next(ticket):
                    self._change.wait()
            finally:
                del self.waiting[ticket]
            self._free -= not cancelled
            if self._free:
                self._change.notify_all()
        if cancelled:
            raise Cancelled
        try:
            yield
        finally:
            with self._change:
                self._free += 1
                self._change.notify_all()

    def _is_next(self, ticket: int) -> bool:
        return self._free > 0 and min(self.waiting, key=lambda t: self.waiting[t]()) == ticket
