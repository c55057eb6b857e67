"""All that one visitor has: the experiment, its data and run, and the runs kept for comparison."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from nnviz.charts.learning import Overlay
from nnviz.experiment import SETTINGS, Experiment
from nnviz.link import Link
from nnviz.run import Run, begin
from nnviz.samples import Data
from nnviz.server import budget
from nnviz.server.playback import Batch, Playback, serials

_PIN_DASHES = ("dash", "dot", "dashdot", "12px,3px,3px,3px,3px,3px")


class Visit:
    def __init__(self, present: Callable[[], bool]) -> None:
        self.lock = threading.RLock()  # two runs of one visitor's script can overlap
        self.present = present
        self.playback = Playback(begin(Experiment()), present)
        self.started = False  # once Train has been pressed, a change of setting trains by itself
        self.touched = False  # whether a widget has been used since the page was drawn
        self.pending: dict[str, Any] = {}  # settings that were refused, until other changes make them fit
        self.problems: list[str] = []
        self.notice = ""
        self.hide: tuple[str, ...] = ()
        self.lesson: str | None = None
        self.lesson_seen = False
        self.view: str | None = None
        self.stages: tuple[str, ...] = ()  # those drawn so far; the main one comes last, and so knows them all
        self.scroll: tuple[int, str] | None = None  # a serial number, and what the page should bring into sight
        self.drawing = False
        self.previous: Overlay | None = None
        self.pins: list[Overlay] = []
        self.batches: dict[str, Batch] = {}  # the race and the maps
        self.memory: dict[str, Any] = {}  # what widgets, stages and views keep between reruns

    @property
    def run(self) -> Run:
        return self.playback.run

    @property
    def experiment(self) -> Experiment:
        return self.run.experiment

    @property
    def data(self) -> Data | None:
        return self.run.samples.data

    @property
    def overlays(self) -> list[Overlay]:
        return [*self.pins, *filter(None, [self.previous])]

    def value(self, name: str) -> Any:
        return self.pending.get(name, getattr(self.experiment, name))

    def touch(self) -> None:
        self.touched = True

    def scroll_to(self, selector: str) -> None:
        self.scroll = next(serials), selector

    def open(self, view: str | None) -> None:
        self.view = view
        self.scroll_to("[class*=st-key-view-]")

    def watch(self, experiment: Experiment, data: Data | None) -> None:
        """Starts a run from one of the views, and brings the main charts into sight."""
        self.start(experiment, data)
        self.train()
        self.scroll_to("[data-chart=fit]")

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Turns a refusal into a message. Whatever was on the page stays."""
        self.problems, self.notice = [], ""
        try:
            yield
        except ValueError as problem:
            self.problems = [str(problem)]
            self.scroll_to("[data-testid=stAlert]")

    def follow(self, link: Link, problems: list[str]) -> None:
        self.hide, self.started = (), False
        with self.attempt():
            self.start(link.experiment, None, link.chosen)
        self.hide, self.lesson, self.lesson_seen = link.hide, link.lesson, False
        self.problems = [f"This link could not be used in full: {text}" for text in problems + self.problems]

    def change(self, **changes: Any) -> None:
        self.pending |= {name: value for name, value in changes.items() if name not in self.hide}
        if self.experiment.init == "staircase" and (
            self.value("activation") != "sigmoid" or len(self.value("hidden")) != 1
        ):
            self.pending.setdefault("init", "spread")
        self.start(replace(self.experiment, **self.pending), self.data)

    def start(self, experiment: Experiment, data: Data | None, chosen: tuple[float, float] | None = None) -> None:
        """Replaces the run by a new one at step 0."""
        if fixed := [SETTINGS[name].label for name in experiment.differences(self.experiment) if name in self.hide]:
            raise ValueError(f"This link keeps a setting fixed that would have to change: {', '.join(fixed)}.")
        budget.check_work([experiment], data)
        self.replace_run(begin(experiment, data, self.run.samples, chosen), playing=self.started)

    def replace_run(self, run: Run, *, playing: bool) -> None:
        old = self.run
        self._load(run, playing=playing)
        self.pending = {}
        if run.samples.data is old.samples.data:
            self.previous = Overlay("Previous run", old.summary()) if old.step else self.previous
        else:  # what was made of other points says nothing about these
            self.previous, self.drawing, self.lesson = None, False, None
            self.unpin()
            for name in list(self.batches):
                self.set_batch(name, None)

    def train(self) -> None:
        playback, self.started = self.playback, True
        if not playback.at_end:
            playback.cue(playback.step, playing=True)
        elif self.run.stretches[-1].start == self.run.step and not self.run.diverged:  # edited at the last step
            self.train_further()
        else:
            playback.cue(0, playing=True)

    def train_further(self) -> None:
        self.started = True
        self._load(self.run.extend(train=False), playing=True)

    def reset(self) -> None:
        first, self.started, self.previous = self.run.stretches[0], False, None
        self.pending = {}
        self._load(
            begin(self.experiment, self.data, self.run.samples, (first.learning_rate, self.run.l2)),
            playing=False,
        )

    def edit(self, weights: dict[str, Any]) -> None:
        self._load(self.playback.still.edit(weights), playing=False)

    def branch(self, optimizer: str, learning_rate: float | None) -> None:
        old, self.started = self.run, True
        self._load(
            self.playback.still.branch(optimizer=optimizer, learning_rate=learning_rate, train=False),
            playing=True,
        )
        self.previous = Overlay("Without the branch", old.summary(), "6px,3px")

    def pin(self) -> None:
        free = [(f"Pin {i}", dash) for i, dash in enumerate(_PIN_DASHES, 1) if dash not in [p.dash for p in self.pins]]
        pin = Overlay(free[0][0], self.run.summary(), free[0][1])
        budget.claim(self, "pins", sum(budget.run_bytes(kept.run) for kept in [*self.pins, pin]))
        self.pins.append(pin)

    def unpin(self) -> None:
        self.pins = []
        budget.claim(self, "pins", 0)

    def set_batch(self, name: str, make: Callable[[], Batch] | None, size: int = 0) -> None:
        budget.claim(self, name, size)
        if old := self.batches.pop(name, None):
            old.stop()
        if make:
            self.batches[name] = make()

    def _load(self, run: Run, *, playing: bool) -> None:
        budget.claim(self, "run", budget.run_bytes(run))
        self.playback.load(run, playing=playing)
