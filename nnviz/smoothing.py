"""How noisy and how wiggly a set of points is, judged from the points alone.

The curve is modelled as a line plus waves of random size (a Gaussian process). Among several guesses at how
those sizes fall with frequency, and at the noise, the one of highest marginal likelihood wins.
"""

from dataclasses import dataclass

import numpy as np

_FREQUENCIES = np.repeat(np.arange(1.0, 49), 2)  # half-periods across the range: a sine and a cosine each
_SPECTRA = [
    _FREQUENCIES**-2,  # a cubic smoothing spline, for kinks and jumps
    *(np.exp(-((_FREQUENCIES[: int(7 * reach)] / reach) ** 2) / 2) for reach in (1, 2, 4, 8, 16, 32)),
]
_SMOOTHINGS = np.logspace(-11, 2, 66)[:, None]


@dataclass(frozen=True)
class Smooth:
    noise: float  # the variance of y around the smooth curve
    freedom: float  # how many numbers it takes to describe that curve: 2 for a line
    fitted: np.ndarray  # the curve at the points


def smooth(x: np.ndarray, y: np.ndarray) -> Smooth:
    count, u = len(x), (x - x.min()) / np.ptp(x)
    line = np.linalg.qr(np.stack([np.ones(count), u], 1))[0]
    rest = y - line @ (line.T @ y)
    total = rest @ rest
    if count < 4 or not total > 1e-24 * (y @ y):
        return Smooth(0.0, 2.0, y)
    waves = np.exp(1j * np.pi * u)[:, None].repeat(len(_FREQUENCIES) // 2, 1).cumprod(1).view(float)
    waves -= line @ (line.T @ waves)
    gram, overlap, penalties = waves.T @ waves, waves.T @ rest, count * _SMOOTHINGS

    def fit(sizes: np.ndarray) -> tuple[float, Smooth]:
        k = len(sizes)
        power, directions = np.linalg.eigh(gram[:k, :k] * np.outer(sizes, sizes))
        power, loads = np.maximum(power, 0), directions.T @ (sizes * overlap[:k])
        unexplained = np.maximum(total - (loads**2 / (power + penalties)).sum(1), 1e-12 * total)
        surprise = (count - 2) * np.log(unexplained) + np.log1p(power / penalties).sum(1)
        freedom = 2 + (power / (power + penalties)).sum(1)
        # Of so many guesses, a wiggly one would often win by chance, above all on few points.
        surprise += 2 * np.log(freedom) + 0.3 * freedom**2 / count
        best = surprise.argmin()
        shrunk = power + penalties[best]
        fitted = y - rest + waves[:, :k] @ (sizes * (directions @ (loads / shrunk)))
        return surprise[best], Smooth(unexplained[best] / (count - 2), freedom[best], fitted)

    return min(map(fit, _SPECTRA), key=lambda scored: scored[0])[1]
