"""The server's side of a player: which runs are on show, where the browser stands in them, and their training."""

import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from nnviz.compare import begin_all
from nnviz.experiment import Experiment
from nnviz.job import Engine
from nnviz.run import Run
from nnviz.samples import Samples
from nnviz.server.task import Task
from nnviz.server.worker import WORKER

serials = itertools.count(time.time_ns() // 1000)  # an open page outlives a restart of the server
_LOADING = "Loading TensorFlow…"
_STEPS_AHEAD = 100  # how far single steps may run ahead of the server
_BACK_OF_THE_QUEUE = 5.0
_LINGER_SECONDS = 0.4


class Show:
    """What a stage draws from."""

    steppable = False

    def __init__(self) -> None:
        self.film = next(serials)  # changes whenever frames that the browser holds no longer apply
        self.cue(0, playing=False)

    def cue(self, step: int, *, playing: bool) -> None:
        """Tells the browser where to stand. Its reports count again once it has taken this cue."""
        self.cue_number, self.step, self.playing = next(serials), step, playing

    def hear(self, cue: Any, step: int, playing: bool) -> None:
        if cue == self.cue_number:
            self.step, self.playing = max(step, 0), playing

    def sync(self) -> None:
        """Starts or stops background work to match what the browser is doing."""

    def linger(self) -> None:
        """Holds an answer back briefly for the first result, which costs far less than being asked again."""

    @property
    def runs(self) -> list[Run]:
        return []

    @property
    def still(self) -> Run | None:
        """The run at the very step on show, which may lie between two snapshots."""
        return None

    @property
    def status(self) -> str:
        """What the server is busy with, if anything. The browser polls for as long as there is a status."""
        return ""

    @property
    def problem(self) -> str | None:
        return None

    @property
    def milestone(self) -> object:
        """Changes when background work has done something that the page around the stage must show."""
        return self.problem


class Playback(Show):
    """One run, which trains only while it plays."""

    steppable = True

    def __init__(self, run: Run, present: Callable[[], bool]) -> None:
        super().__init__()
        self._run, self._present = run, present
        self._task: Task[Run] | None = None
        self._warm_up: Task[Run] | None = None
        self._still: Run | None = None

    def load(self, run: Run, *, playing: bool, step: int | None = None) -> None:
        self._stop()
        if self._warm_up:
            self._warm_up.cancel()
        self._run, self._still, self._warm_up, self.film = run, None, None, next(serials)
        self.cue(run.step if step is None else step, playing=playing)

    @property
    def run(self) -> Run:
        """As far as it has been computed."""
        return self._task.latest if self._task else self._run

    @property
    def runs(self) -> list[Run]:
        return [self.run]

    @property
    def at_end(self) -> bool:
        return self.run.finished and self.step >= self.run.step and not self.playing

    @property
    def still(self) -> Run:
        if self.step > self.run.step and not self.playing:
            self._stop()
            self._run = self._run.resume(min(self.step, self._run.step + _STEPS_AHEAD), WORKER.train)
        run = self.run
        step = min(self.step, run.step)
        if self._still is None or self._still.step != step:
            try:
                self._still = run.at(step, WORKER.train)
            except ValueError:  # a long past has been thinned there
                self._still = run.at(max(kept for kept in run.record.states if kept <= step))
        if self._still.step != self.step:
            self.cue(self._still.step, playing=self.playing)
        return self._still

    def sync(self) -> None:
        run = self.run
        if not self.playing or run.finished:
            self._stop()
            if not run.finished and not self._warm_up:
                self._warm_up = warm_up(run, self._present)
        elif not (self._task and (self._task.running or self._task.problem)):
            self._task = Task(run, lambda engine: _advances(run, engine), self._present)
            if run.problem.shape in WORKER.compiled:
                self.linger()

    def linger(self) -> None:
        if self._task:
            self._task.wait(_LINGER_SECONDS)

    @property
    def status(self) -> str:
        run, training = self.run, bool(self._task and self._task.running)
        if not WORKER.ready and (training or (self._warm_up and self._warm_up.running)):
            return _LOADING
        if not training or run.finished:
            return ""
        if run.problem.shape not in WORKER.compiled:
            return "Compiling this network…"
        return f"Computed {run.step:,} of {run.stretches[-1].end:,} steps"

    @property
    def problem(self) -> str | None:
        return self._task.problem if self._task else None

    def _stop(self) -> None:
        if self._task:
            self._task.cancel()
            self._run, self._task = self._task.latest, None


class Batch(Show):
    """Many experiments on the same points, trained one after another. `keep` says what to hold of each run."""

    def __init__(
        self,
        experiments: Sequence[Experiment],
        samples: Samples,
        keep: Callable[[Run], Any],
        present: Callable[[], bool],
    ) -> None:
        super().__init__()
        self.experiments, self.samples, self.stopped = experiments, samples, False
        self._keep, self._present = keep, present
        self._task = self._start(())

    @property
    def results(self) -> tuple[Any, ...]:
        return self._task.latest

    @property
    def complete(self) -> bool:
        return len(self.results) == len(self.experiments)

    def stop(self) -> None:
        self.stopped = True
        self._task.cancel()

    def sync(self) -> None:
        if not (self.complete or self.stopped or self._task.running or self._task.problem):
            self._task = self._start(self.results)

    @property
    def status(self) -> str:
        if self.complete or not self._task.running:
            return ""
        return f"{len(self.results)} of {len(self.experiments)} runs trained" if WORKER.ready else _LOADING

    @property
    def problem(self) -> str | None:
        return self._task.problem

    @property
    def milestone(self) -> object:
        return self.problem, self.complete

    def _start(self, done: tuple[Any, ...]) -> Task[tuple[Any, ...]]:
        def work(engine: Engine) -> Iterator[tuple[Any, ...]]:
            results = done
            for run in begin_all(self.experiments[len(done) :], self.samples.data, self.samples):
                results += (self._keep(run.resume(engine=engine)),)
                yield results

        return Task(done, work, self._present)


def warm_up(run: Run, present: Callable[[], bool]) -> Task[Run] | None:
    """Compiles the run's shape while the person is still reading, so that it starts at once."""
    if run.problem.shape in WORKER.compiled:
        return None
    return Task(run, lambda engine: iter([run.advance(engine, run.step + 1)]), present, _BACK_OF_THE_QUEUE)


def _advances(run: Run, engine: Engine) -> Iterator[Run]:
    while not run.finished:
        run = run.advance(engine)
        yield run
