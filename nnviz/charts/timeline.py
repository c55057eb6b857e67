"""The snapshots of one or more runs, paced for a person to watch."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nnviz.run import Run

_SECONDS_PER_ROW = 0.01
_SECONDS_FOR_CHANGE = 2.0
_LONGEST_SECONDS = 0.5


@dataclass(frozen=True, eq=False)
class Timeline:
    runs: list[Run]

    @cached_property
    def _lead(self) -> Run:
        return max(self.runs, key=lambda run: run.step)

    @cached_property
    def _kept(self) -> list[list[int]]:
        return [list(run.record.states) for run in self.runs]

    @cached_property
    def steps(self) -> list[int]:
        return list(self._lead.record.states)

    def weights(self, step: int) -> list[np.ndarray]:
        """Each run's weights at this step, or at its last if it diverged before."""
        latest = (kept[bisect_right(kept, step) - 1] for kept in self._kept)
        return [run.record.states[at][0] for run, at in zip(self.runs, latest, strict=True)]

    def seconds(self) -> np.ndarray:
        """How long the way to each snapshot takes: longest where the curve changes most.

        Change counts for less the more of it there has been, so that a run that never settles ends too. It
        depends only on the past, so that a run can be paced while it streams in.
        """
        rows = self._lead.record.steps
        change = np.zeros(len(rows))
        for run in self.runs:
            error = np.sqrt(np.interp(rows, run.record.steps, run.record.costs[:, 0]) / (run.samples.variance or 1))
            change = np.maximum(change, abs(np.diff(np.minimum(error, 3), prepend=min(error[0], 3))))
        clock = _SECONDS_PER_ROW * np.arange(len(rows)) + _SECONDS_FOR_CHANGE * np.log1p(3 * change.cumsum())
        return np.minimum(np.diff(clock[np.searchsorted(rows, self.steps)], prepend=0), _LONGEST_SECONDS)

    def readout(self, step: int, costs: np.ndarray) -> list[list[str]]:
        """Labels and numbers for above the charts."""
        numbers = [["Step", f"{step:,}"]]
        if len(self.runs) == 1:
            names = ("Training cost", "Test cost")
            numbers += [
                [name, f"{cost:,.0f}" if 99.95 <= cost < 1e6 else f"{cost:#.3g}"]
                for name, cost in zip(names, costs, strict=True)
                if cost == cost
            ]
        return numbers

    def describe(self, first: int) -> dict[str, Any]:
        """What the player needs, from the snapshot with index `first` on."""
        lead, steps = self._lead, self.steps[first:]
        ahead = (
            0 if lead.finished else int((lead.stretches[-1].snapshot_marks(lead.now.state.nbytes) > lead.step).sum())
        )
        return {
            "first": first,
            "steps": steps,
            "seconds": self.seconds()[first:].round(4).tolist(),
            "readouts": [self.readout(step, lead.record.moment(step).costs) for step in steps],
            "total": len(self.steps) + ahead,
            "end": lead.step if lead.finished else lead.stretches[-1].end,
        }
