"""The best fit of n steps, with no training: why one hidden layer can fit anything."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nnviz.activations import ACTIVATIONS, NUMPY
from nnviz.kinds import Number
from nnviz.limits import MAX_STAIRS
from nnviz.samples import Data
from nnviz.scaling import as_numbers

NETWORK_SOFTNESS = 0.3  # how wide the steps are, in gaps between edges, when a network starts from them


@dataclass(frozen=True, eq=False)
class Staircase:
    """P(x) = Σ weights[i]·E(x, edges[i]) + bias, where E is 0 left of an edge, ½ on it and 1 right of it."""

    edges: np.ndarray
    weights: np.ndarray
    bias: float
    gap: float  # between edges

    def predict(self, x: Any, softness: float = 0.0) -> np.ndarray:
        """With softness above 0, each step is a sigmoid that many gaps wide."""
        x = as_numbers(x, "x")[0]
        if softness:
            steps = ACTIVATIONS["sigmoid"].value(NUMPY, (x[:, None] - self.edges) / (softness * self.gap))
            return np.asarray(steps @ self.weights + self.bias)
        levels = self.bias + np.concatenate([[0], np.cumsum(self.weights)])
        left, right = _levels_beside(self.edges, x)
        return np.asarray((levels[left] + levels[right]) / 2)


def staircase(x: Any, y: Any, n: int) -> Staircase:
    """The least-squares staircase with n edges, evenly spaced inside the range of x."""
    data, kind = Data.of((x, y)), Number(0, MAX_STAIRS, whole=True)
    try:
        kind.clean(n)
    except ValueError:
        raise ValueError(f"n must be {kind.allowed}, not {n!r}.") from None
    ends, gap = np.linspace(data.x.min(), data.x.max(), int(n) + 2, retstep=True)
    edges, mean = ends[1:-1], data.y.mean()
    levels = _levels(*_levels_beside(edges, data.x), data.y - mean, len(edges) + 1)
    return Staircase(edges, np.diff(levels), float(levels[0] + mean), float(gap))


def _levels_beside(edges: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which level lies left and which right of each x. They differ only on an edge."""
    return np.searchsorted(edges, x, "left"), np.searchsorted(edges, x, "right")


def _levels(left: np.ndarray, right: np.ndarray, y: np.ndarray, count: int) -> np.ndarray:
    """Solves the normal equations, which are tridiagonal: a point on an edge couples its two levels.

    The sweep along x carries, for each level, how firmly the points so far hold it (`hold`) and where to
    (`pull` / `hold`). Then each level follows from the one after it.
    """
    on_edge = left != right
    hold = np.bincount(left[~on_edge], minlength=count).astype(float)
    pull = np.bincount(left[~on_edge], y[~on_edge], count).astype(float)
    couple = np.bincount(left[on_edge], minlength=count) / 4
    shared = np.bincount(left[on_edge], y[on_edge], count) / 2
    for i in np.flatnonzero(couple).tolist():
        if i and not hold[i] and not couple[i - 1] and _only_edges_hold(hold, couple, i):
            # One level too many for these points: this one keeps the level before it.
            hold[i], pull[i] = _FIRM, _FIRM * _settled(hold, pull, couple, shared, i)[-1]
        part = couple[i] / (hold[i] + couple[i])
        hold[i + 1] += part * hold[i]
        pull[i + 1] += shared[i] - part * (pull[i] + shared[i])
    return _settled(hold, pull, couple, shared, count)


_FIRM = 1e15


def _only_edges_hold(hold: np.ndarray, couple: np.ndarray, first: int) -> bool:
    """Whether the chain of coupled levels that starts here has no point between its edges."""
    last = first + int(np.argmin(couple[first:] > 0))
    return not hold[first : last + 1].any()


def _settled(hold: np.ndarray, pull: np.ndarray, couple: np.ndarray, shared: np.ndarray, count: int) -> np.ndarray:
    """The first `count` levels, once the sweep has passed them. An empty one keeps the level before it."""
    known = (hold + couple)[:count] > 0
    levels = np.divide((pull + shared)[:count], (hold + couple)[:count], where=known, out=np.zeros(count))
    for i in np.flatnonzero(couple[:count])[::-1]:
        levels[i] -= couple[i] * levels[i + 1] / (hold[i] + couple[i])
    return levels[np.maximum.accumulate(np.arange(count) * known)]
