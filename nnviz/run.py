"""A run: an experiment and all that training has made of it so far.

A Run never changes. Training, extending, editing or branching it gives a new one.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import IO, Any

import numpy as np
import pandas as pd

from nnviz import formula, weights
from nnviz.experiment import Experiment, clean
from nnviz.job import Engine, local_engine
from nnviz.limits import MAX_STRETCHES
from nnviz.network import Network
from nnviz.problem import Problem
from nnviz.record import Moment, Record, Stretch
from nnviz.samples import Data, Samples, make_samples
from nnviz.scaling import as_numbers
from nnviz.start import starting_weights
from nnviz.tuning import choose_l2, choose_rate

_BLOW_UP = 1e12  # a run has diverged once its cost is this many times its first, or the variance of y


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    problem: Problem
    stretches: tuple[Stretch, ...]
    record: Record
    now: Moment
    diverged: bool = False

    @property
    def experiment(self) -> Experiment:
        return self.problem.experiment

    @property
    def samples(self) -> Samples:
        return self.problem.samples

    @property
    def network(self) -> Network:
        return self.problem.network

    @property
    def step(self) -> int:
        return self.now.step

    @property
    def theta(self) -> np.ndarray:
        return np.asarray(self.now.state[0])

    @property
    def optimizer(self) -> str:
        return self.stretches[-1].optimizer

    @property
    def learning_rate(self) -> float:
        return self.stretches[-1].learning_rate

    @property
    def l2(self) -> float:
        return self.problem.l2

    @property
    def finished(self) -> bool:
        return self.diverged or self.step == self.stretches[-1].end

    @property
    def history(self) -> pd.DataFrame:
        steps, costs = self.record.steps, self.record.costs
        if steps[-1] < self.step:
            steps, costs = np.append(steps, self.step), np.vstack([costs, self.now.costs])
        return pd.DataFrame({"step": steps, "train_cost": costs[:, 0], "test_cost": costs[:, 1]})

    @property
    def weights(self) -> weights.Weights:
        return weights.to_user(self.network, self.samples, self.theta)

    def predict(self, x: Any) -> np.ndarray:
        """The prediction at the last step, in the user's units."""
        return self.predict_with(self.theta, as_numbers(x, "x")[0])

    def predict_with(self, theta: np.ndarray, x: np.ndarray) -> np.ndarray:
        return self.samples.y_axis.to_user(self.problem.output(theta, self.samples.x_axis.to_model(x)))

    def truth(self, x: np.ndarray) -> np.ndarray | None:
        return None if self.samples.own else formula.parse(self.experiment.target)(x)

    def summary(self) -> "Run":
        """This run without the snapshots on its way: enough to draw its result and its costs."""
        return replace(self, record=replace(self.record, states={0: self.record.states[0].copy()}))

    def __repr__(self) -> str:
        status = "diverged" if self.diverged else "finished" if self.finished else "unfinished"
        return f"<Run, {status} at step {self.step:,}, training cost {self.now.costs[0]:.3g}>"

    def save(self, path: str | PathLike[str] | IO[bytes]) -> None:
        from nnviz.saving import save  # which imports this module

        save(self, path)

    def resume(self, until: int | None = None, engine: Engine = local_engine) -> "Run":
        """Trains to the end of the current stretch, or to the step `until`."""
        run = self
        while not run.finished and (until is None or run.step < until):
            run = run.advance(engine, until)
        return run

    def advance(self, engine: Engine, until: int | None = None) -> "Run":
        """One job's worth of training."""
        stretch, history_marks = self.stretches[-1], self.stretches[-1].marks()
        end = min(self.problem.job_end(self.step), stretch.end, until or stretch.end)
        marks = np.append(history_marks[(history_marks > self.step) & (history_marks < end)], end)
        marks = marks[: self.problem.shape.max_marks]
        states, costs = self.problem.train(stretch, self.now, marks, engine)
        sound = self._count_sound(states, costs)
        if marks[-1] == stretch.end and self.samples.large:
            costs[-1] = self.problem.costs(states[-1, 0], exact=True)
        rows = _among(marks[:sound], history_marks)
        kept = _among(marks[:sound], stretch.snapshot_marks(self.now.state.nbytes))
        record = self.record.plus(marks[rows], costs[rows], dict(zip(marks[kept].tolist(), states[kept], strict=True)))
        now = Moment(int(marks[sound - 1]), states[sound - 1].copy(), costs[sound - 1]) if sound else self.now
        if sound == len(marks):
            return replace(self, record=record, now=now)
        now = self._last_sound(now, int(marks[sound]), engine)
        return replace(self, record=record.ending_with(now), now=now, diverged=True)

    def _count_sound(self, states: np.ndarray, costs: np.ndarray) -> int:
        """How many marks come before the first at which the run has blown up."""
        ceiling = _BLOW_UP * max(self.record.costs[0, 0], self.samples.variance, 1e-30)
        sound = (np.fmax(costs[:, 0], costs[:, 1]) <= ceiling) & np.isfinite(states).all(axis=(1, 2))
        sound &= np.isfinite(costs[:, 0])
        return len(sound) if sound.all() else int(sound.argmin())

    def _last_sound(self, sound: Moment, blown: int, engine: Engine) -> Moment:
        while blown - sound.step > 1:
            between = np.linspace(sound.step, blown, self.problem.shape.max_marks + 2).round().astype(int)
            marks = np.unique(between)[1:-1]
            states, costs = self.problem.train(self.stretches[-1], sound, marks, engine)
            if count := self._count_sound(states, costs):
                sound = Moment(int(marks[count - 1]), states[count - 1].copy(), costs[count - 1])
            if count < len(marks):
                blown = int(marks[count])
        return sound

    def at(self, step: int, engine: Engine = local_engine) -> "Run":
        """This run as it was at an earlier step."""
        if step == self.step:
            return self
        if step not in range(self.step):
            raise ValueError(f"step must be a whole number from 0 to {self.step:,}, not {step!r}.")
        stretches = tuple(stretch for stretch in self.stretches if stretch.start <= step)
        nearest = max(kept for kept in self.record.states if kept <= step)
        if nearest < stretches[-1].start:
            raise ValueError(f"step {step:,} is no longer kept; step {nearest:,} is the nearest before it.")
        now = self.record.moment(nearest)
        return Run(self.problem, stretches, self.record.ending_with(now), now).resume(step, engine)

    def extend(self, steps: int | None = None, *, train: bool = True) -> "Run":
        """Trains further, in a new stretch with its own schedule."""
        end = self.step + clean("steps", self.experiment.steps if steps is None else steps)
        stretch = replace(self.stretches[-1], kind="extension", start=self.step, schedule_start=self.step, end=end)
        return self._turn(stretch, self.now, train)

    def edit(self, changes: Mapping[str, Any] | None = None, **more: Any) -> "Run":
        """Replaces arrays of `weights`. Training goes on from them with `resume` or `extend`."""
        theta = weights.to_model(self.network, self.samples, self.theta, {**(changes or {}), **more})
        costs = self.problem.costs(theta)
        if not np.isfinite(costs[0]):
            raise ValueError("These weights are so large that the prediction overflows.")
        now = Moment(self.step, np.vstack([theta, self.now.state[1:]]), costs)
        return self._turn(replace(self.stretches[-1], kind="edit", start=self.step), now, False)

    def branch(self, *, optimizer: str | None = None, learning_rate: float | None = None, train: bool = True) -> "Run":
        """Goes on from here with another optimizer (from fresh state) or rate, to the same last step."""
        old, now = self.stretches[-1], self.now
        end = old.end if self.step < old.end else self.step + self.experiment.steps
        stretch = replace(old, kind="branch", start=self.step, schedule_start=self.step, end=end)
        if (optimizer := clean("optimizer", optimizer or old.optimizer)) != old.optimizer:
            now = now._replace(state=self.problem.fresh_state(self.theta, optimizer))
            rate = choose_rate(replace(self.experiment, optimizer=optimizer), self.theta, self.samples, self.l2)
            stretch = replace(stretch, optimizer=optimizer, optimizer_start=self.step, learning_rate=rate)
        if learning_rate is not None:
            stretch = replace(stretch, learning_rate=clean("learning_rate", learning_rate))
        return self._turn(stretch, now, train)

    def _turn(self, stretch: Stretch, now: Moment, train: bool) -> "Run":
        past = self.stretches
        if stretch.kind == past[-1].kind and stretch.start == past[-1].start:
            past = past[:-1]  # several edits at one step are one edit
        if len(past) >= MAX_STRETCHES:
            raise ValueError(f"A run can be extended, edited or branched up to {MAX_STRETCHES - 1} times.")
        stretches = (*past, stretch)
        run = Run(self.problem, stretches, self.record.ending_with(now).thinned(s.start for s in stretches), now)
        return run.resume() if train else run


def _among(steps: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """The positions of the steps that are marks. No step lies beyond the last mark."""
    return np.flatnonzero(marks[np.searchsorted(marks, steps)] == steps)


def begin(
    experiment: Experiment,
    data: Any = None,
    reuse: Samples | None = None,
    chosen: tuple[float, float] | None = None,
) -> Run:
    """The run at step 0. Needs no TensorFlow. `chosen` stands in for the automatic rate and L2 penalty."""
    if not isinstance(e := experiment, Experiment):
        raise ValueError(f"experiment must be an nnviz.Experiment, not a {type(experiment).__name__}.")
    samples = make_samples(e, None if data is None else Data.of(data), reuse)
    theta = starting_weights(e, samples)
    l2 = e.l2 if e.l2 is not None else chosen[1] if chosen else choose_l2(e, samples)
    rate = e.learning_rate or (chosen[0] if chosen else choose_rate(e, theta, samples, l2))
    problem = Problem(e, samples, l2)
    now = Moment(0, problem.fresh_state(theta, e.optimizer), problem.costs(theta))
    return Run(
        problem,
        (Stretch("start", 0, e.steps, e.optimizer, rate, 0, 0),),
        Record.empty().ending_with(now),
        now,
    )


def train(experiment: Experiment | None = None, data: Any = None, *, until: int | None = None) -> Run:
    """Trains on the experiment's target, or on `data=(x, y)`. With `until`, stops early at that step."""
    return begin(Experiment() if experiment is None else experiment, data).resume(until)
