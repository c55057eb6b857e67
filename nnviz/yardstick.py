"""What the history's costs are measured on: the points themselves, or a few that stand for very many."""

from typing import NamedTuple

import numpy as np

SAMPLE_POINTS = 4096  # points are in random order, so the first so many are a fair sample
_BINS = 256
_LEAST_SCATTER = 1e-3  # as a share of the variance of y


class Yardstick(NamedTuple):
    """The mean squared error of a curve f is Σ share·(f(x) − y)² + rest. With no points, it is NaN."""

    x: np.ndarray
    y: np.ndarray
    share: np.ndarray
    rest: float


def exact(x: np.ndarray, y: np.ndarray) -> Yardstick:
    return Yardstick(x, y, np.full(len(x), 1 / max(len(x), 1)), 0.0 if len(x) else np.nan)


def condensed(x: np.ndarray, y: np.ndarray) -> Yardstick:
    """Replaces each narrow bin of x by two points on its least-squares line, and their scatter by `rest`.

    That is exact for any curve that is straight within each bin. Unlike a sample, it misses no outlier.
    With next to no scatter the bend within a bin would show, and a sample does better.
    """
    if len(x) <= 2 * _BINS:
        return exact(x, y)
    crowd = np.sort(x[:SAMPLE_POINTS])  # half of the edges follow the points, and half are evenly spaced
    even = np.linspace(x.min(), x.max(), _BINS // 2, endpoint=False)[1:]
    bins = np.searchsorted(np.sort([*even, *crowd[np.arange(_BINS // 2) * len(crowd) // (_BINS // 2)]]), x)
    counts = np.bincount(bins, minlength=_BINS)

    def means(values: np.ndarray) -> np.ndarray:
        return np.bincount(bins, values, _BINS) / np.maximum(counts, 1)

    middle, level = means(x), means(y)
    dx, dy = x - middle[bins], y - level[bins]
    variance = means(dx * dx)
    slope = means(dx * dy) / np.where(variance > 0, variance, 1)
    reach = np.outer([-1, 1], np.sqrt(variance))
    rest = float(np.mean((dy - slope[bins] * dx) ** 2))
    if rest < _LEAST_SCATTER * y.var():
        return exact(x[:SAMPLE_POINTS], y[:SAMPLE_POINTS])
    middle[counts == 0] = x[0]  # of no share, but the curve must be a number there
    return Yardstick((middle + reach).ravel(), (level + slope * reach).ravel(), np.tile(counts / len(x) / 2, 2), rest)
