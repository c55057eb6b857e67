"""What each step trains on. The batch of a step depends on the step's number alone, never on the pace."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnviz.experiment import Experiment
from nnviz.formula import parse
from nnviz.samples import Points, Samples, Stream, draw, generator

WHOLE_SET_POINTS = 4096  # a larger set trains on mini-batches
MINI_BATCH_POINTS = 1024
_BLOCK_POINTS = 2**18  # batches are made in NumPy, this many points at a time


def batch_size(experiment: Experiment, training_points: int) -> int:
    automatic = training_points if training_points <= WHOLE_SET_POINTS else MINI_BATCH_POINTS
    return min(experiment.batch_size or automatic, training_points)


@dataclass(frozen=True, eq=False)
class Batches:
    experiment: Experiment
    samples: Samples

    @cached_property
    def size(self) -> int:
        return batch_size(self.experiment, len(self.samples.train.x))

    @property
    def fresh(self) -> bool:
        return self.experiment.sampling == "fresh" and not self.samples.own

    @property
    def rows(self) -> int:
        """Batches in a block. With 1, that one batch is the whole set and serves every step."""
        whole = not self.fresh and self.size == len(self.samples.train.x)
        return 1 if whole else int(np.clip(2 ** int(np.log2(_BLOCK_POINTS / self.size)), 2, 4096))

    def block(self, number: int) -> np.ndarray:
        """Float32 of shape (rows, 2, size), in the model's units: x and y from step number × rows on."""
        if self.rows == 1:
            return self._whole[None]
        e = self.experiment
        rng = generator(e.seed, Stream.BATCHES, number + 1)
        if self.fresh:
            low, high = e.x_range
            points = draw(e, low + (high - low) * rng.random((self.rows, self.size), self._precision), rng)
            return np.stack(self.samples.to_model(points), 1, dtype=np.float32)
        windows = sliding_window_view(self._ring, self.size, axis=1).swapaxes(0, 1)
        block: np.ndarray = windows[rng.integers(len(windows), size=self.rows)]
        return block

    @cached_property
    def _precision(self) -> Any:
        """Float32 where it gives the same fresh points: NumPy takes its sine ten times as fast."""
        target, x = parse(self.experiment.target), np.linspace(*self.experiment.x_range, 997)
        with np.errstate(all="ignore"):
            fine, coarse = (np.array(self.samples.to_model(Points(v, target(v)))) for v in (x, x.astype(np.float32)))
            return np.float32 if (abs(fine - coarse).max(1) <= 1e-5 * np.ptp(fine, axis=1)).all() else np.float64

    @cached_property
    def _whole(self) -> np.ndarray:
        return np.array(self.samples.to_model(self.samples.train), np.float32)

    @cached_property
    def _ring(self) -> np.ndarray:
        """The set, shuffled a few times over and closed to a ring: any window of it is a fair batch.

        Copying windows is many times cheaper than picking single points.
        """
        rng = generator(self.experiment.seed, Stream.BATCHES)
        count = len(self.samples.train.x)
        order = np.concatenate([rng.permutation(count) for _ in range(max(1, 16_384 // count))])
        points = np.array(self.samples.to_model(self.samples.train), np.float32)
        return np.take(points, np.concatenate([order, order[: self.size - 1]]), axis=1)
