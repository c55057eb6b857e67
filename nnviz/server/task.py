"""Work that goes on in the background while the page stays responsive."""

import logging
import threading
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from nnviz.job import Engine, Job, Result, step_work
from nnviz.server.turns import Cancelled
from nnviz.server.worker import WORKER

T = TypeVar("T")
_SECONDS_PER_WORK = 6e-11


class Task(Generic[T]):
    """Runs a generator in a thread, and keeps the last value that it gave.

    The task stops at its next job once it is cancelled or its visitor is no longer `present`.
    """

    def __init__(
        self,
        first: T,
        work: Callable[[Engine], Iterator[T]],
        present: Callable[[], bool],
        served: float = 0.0,
    ) -> None:
        self.latest = first
        self.problem: str | None = None
        self._work, self._present = work, present
        self._served, self._cancelled = served, False
        self._news = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive() and not self._cancelled

    def cancel(self) -> None:
        self._cancelled = True

    def wait(self, seconds: float) -> None:
        """Until the first value, or for so many seconds at the most."""
        self._news.wait(seconds)

    def _engine(self, job: Job) -> Result:
        result = WORKER.train(job, self._served, lambda: not self._cancelled and self._present())
        self._served += _SECONDS_PER_WORK * len(job.schedule) * step_work(job.network, job.batches.shape[2])
        return result

    def _run(self) -> None:
        try:
            for value in self._work(self._engine):
                if self._cancelled:
                    break
                self.latest = value
                self._news.set()
        except Cancelled:
            pass
        except ValueError as problem:
            self.problem = str(problem)
        except Exception as problem:
            logging.getLogger(__name__).exception("A background task failed")
            self.problem = f"Training stopped on an internal error ({type(problem).__name__})."
        finally:
            self._news.set()
