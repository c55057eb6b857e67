"""What a run remembers: its stretches of training, its costs, and snapshots of its state."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from nnviz.limits import MAX_HISTORY_ROWS, MAX_SNAPSHOT_BYTES

StretchKind = Literal["start", "extension", "edit", "branch"]
_MOST_MARKS = 600  # that `_marks` gives for one stretch


@dataclass(frozen=True)
class Stretch:
    """Training from step `start` towards step `end`, or until the next stretch starts."""

    kind: StretchKind
    start: int
    end: int
    optimizer: str
    learning_rate: float
    schedule_start: int  # before `start` if an edit interrupted the schedule
    optimizer_start: int  # the step at which the optimizer's state was fresh

    def rates(self, steps: np.ndarray, schedule: str) -> np.ndarray:
        if schedule == "constant":
            return np.full(len(steps), self.learning_rate)
        done = (steps - self.schedule_start) / (self.end - self.schedule_start)
        return np.asarray(self.learning_rate * np.cos(np.pi / 2 * done) ** 2)

    def marks(self) -> np.ndarray:
        """The steps whose costs go into the history."""
        return self.schedule_start + _marks(self.end - self.schedule_start)

    def snapshot_marks(self, state_bytes: int) -> np.ndarray:
        """The marks whose state is kept too: all of them, unless the network is large."""
        return _evenly(self.marks(), _snapshot_count(state_bytes))


@lru_cache(maxsize=64)
def _marks(length: int) -> np.ndarray:
    """Every one of the first 50 steps, then round numbers ever further apart."""
    strides = [digit * 10**power for power in range(6) for digit in (1, 2, 5)]
    marks = [0]
    while marks[-1] < length:
        stride = max(s for s in strides if s <= max(1, min(marks[-1] / 25, length / 100)))
        marks.append(min(length, (marks[-1] // stride + 1) * stride))
    return np.array(marks)


def _snapshot_count(state_bytes: int) -> int:
    return MAX_SNAPSHOT_BYTES // 2 // state_bytes  # half for the stretch in training, half for its past


def _evenly(items: np.ndarray, count: int) -> np.ndarray:
    """At most `count` of the items, the first and the last among them."""
    return items if len(items) <= count else items[np.linspace(0, len(items) - 1, count).round().astype(int)]


class Moment(NamedTuple):
    step: int
    state: np.ndarray  # float32 (3, weights): the weights and the optimizer's two slots
    costs: np.ndarray  # training and test


@dataclass(frozen=True, eq=False)
class Record:
    steps: np.ndarray
    costs: np.ndarray  # (steps, 2)
    states: dict[int, np.ndarray]  # by step, ascending

    @staticmethod
    def empty() -> "Record":
        return Record(np.zeros(0, int), np.zeros((0, 2)), {})

    def plus(self, steps: np.ndarray, costs: np.ndarray, states: dict[int, np.ndarray]) -> "Record":
        return Record(np.append(self.steps, steps), np.vstack([self.costs, costs]), self.states | states)

    def ending_with(self, moment: Moment) -> "Record":
        """All that came before the moment, and then the moment."""
        earlier = self.steps < moment.step
        past = Record(
            self.steps[earlier],
            self.costs[earlier],
            {s: v for s, v in self.states.items() if s < moment.step},
        )
        return past.plus(np.array([moment.step]), moment.costs, {moment.step: moment.state})

    def moment(self, step: int) -> Moment:
        return Moment(step, self.states[step], self.costs[np.searchsorted(self.steps, step)])

    def thinned(self, boundaries: Iterable[int]) -> "Record":
        """Room for one more stretch. The steps at which stretches start are the last to go."""
        room = _snapshot_count(self.states[0].nbytes)
        if len(self.steps) <= MAX_HISTORY_ROWS - _MOST_MARKS and len(self.states) <= room:
            return self
        firm = np.unique(list(boundaries))
        steps = np.union1d(_evenly(self.steps, MAX_HISTORY_ROWS // 2), firm)
        held = np.intersect1d(steps, list(self.states))
        firm = _evenly(np.intersect1d(firm, held), room)
        kept = np.union1d(firm, _evenly(np.setdiff1d(held, firm), room - len(firm)))
        return Record(steps, self.costs[np.isin(self.steps, steps)], {s: self.states[s] for s in kept.tolist()})
