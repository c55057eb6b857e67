"""The points of a run: drawn from a formula or brought by the user, split, and scaled."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from nnviz import formula
from nnviz.experiment import Experiment, target_error
from nnviz.limits import MAX_MAGNITUDE, MAX_ROWS
from nnviz.scaling import Axis, as_numbers, fit_axis
from nnviz.smoothing import Smooth, smooth
from nnviz.yardstick import SAMPLE_POINTS, Yardstick, condensed, exact

_MAX_UNSCALED = 1e15  # its square must fit in float32


class Stream(IntEnum):
    """Each use of chance has its own generator, so that changing one setting leaves the others' draws."""

    POINTS = 0
    SPLIT = 1
    WEIGHTS = 2
    BATCHES = 3


def generator(seed: int, stream: Stream, block: int = 0) -> np.random.Generator:
    return np.random.default_rng([seed, stream, block])


class Points(NamedTuple):
    x: np.ndarray
    y: np.ndarray

    def first(self, count: int) -> "Points":
        return Points(self.x[:count], self.y[:count])


@dataclass(frozen=True, eq=False)
class Data:
    """A user's own measurements. Dates are seconds since 1970."""

    x: np.ndarray
    y: np.ndarray
    dates: bool = False
    x_name: str = "x"
    y_name: str = "y"

    @staticmethod
    def of(pair: Any) -> "Data":
        if isinstance(pair, Data):
            return pair
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise ValueError("data must be a pair (x, y) of arrays.")
        (x, dates), (y, y_dates) = as_numbers(pair[0], "data's x"), as_numbers(pair[1], "data's y")
        if y_dates:
            raise ValueError("data's y must be numbers, not dates.")
        names = [getattr(column, "name", None) for column in pair]
        return Data(x, y, dates, str(names[0] or "x"), str(names[1] or "y"))

    def __post_init__(self) -> None:
        if len(self.x) != len(self.y):
            raise ValueError(f"data has {len(self.x):,} values of x but {len(self.y):,} of y.")
        if not 2 <= len(self.x) <= MAX_ROWS:
            raise ValueError(f"data must have 2 to {MAX_ROWS:,} points, not {len(self.x):,}.")
        for name, values in (("x", self.x), ("y", self.y)):
            if len(bad := np.flatnonzero(~(abs(values) <= MAX_MAGNITUDE))):
                raise ValueError(
                    f"data's {name} is missing (NaN), infinite or beyond ±{MAX_MAGNITUDE:g} in {len(bad):,} "
                    f"place(s), first at index {bad[0]}. Leave those rows out."
                )
        if np.ptp(self.x) == 0:
            raise ValueError("data has the same x in every row, so there is no curve to fit.")


@dataclass(frozen=True, eq=False)
class Samples:
    """Training and held-out points in the user's units.

    They are in random order, so the first few stand for all.
    """

    train: Points
    test: Points
    x_axis: Axis
    y_axis: Axis
    x_range: tuple[float, float]
    data: Data | None  # None for points drawn from a formula
    recipe: tuple[object, ...] = ()  # the settings that they were made with

    @property
    def own(self) -> bool:
        return self.data is not None

    @property
    def dates(self) -> bool:
        return self.data is not None and self.data.dates

    @property
    def names(self) -> tuple[str, str]:
        return (self.data.x_name, self.data.y_name) if self.data else ("x", "y")

    def to_model(self, points: Points) -> Points:
        return Points(self.x_axis.to_model(points.x), self.y_axis.to_model(points.y))

    @cached_property
    def probe(self) -> tuple[Points, Points]:
        """The training and test points that defaults and diagnosis go by, in the model's units."""
        return self.to_model(self.train.first(SAMPLE_POINTS)), self.to_model(self.test.first(SAMPLE_POINTS))

    @property
    def large(self) -> bool:
        return max(len(self.train.x), len(self.test.x)) > SAMPLE_POINTS

    @cached_property
    def yardsticks(self) -> list[Yardstick]:
        return self.measured_by(condensed if self.large else exact)

    def measured_by(self, method: Callable[[np.ndarray, np.ndarray], Yardstick]) -> list[Yardstick]:
        """For the training and the test points, in the model's units."""
        return [method(*self.to_model(points)) for points in (self.train, self.test)]

    @cached_property
    def variance(self) -> float:
        """Of the training y: the cost of predicting its mean."""
        return float(self.probe[0].y.var()) * self.y_axis.spread**2

    @cached_property
    def smooth(self) -> Smooth:
        """Of the training probe, in the model's units."""
        return smooth(*self.probe[0])

    def grid(self, count: int, beyond: float = 0.0) -> np.ndarray:
        """Even steps along the x axis, reaching `beyond` times the range past each end."""
        low, high = self.x_axis.to_model(np.array(self.x_range))
        return self.x_axis.to_user(np.linspace(low - beyond * (high - low), high + beyond * (high - low), count))


def draw(experiment: Experiment, x: np.ndarray, rng: np.random.Generator) -> Points:
    """The target at x, with noise."""
    try:
        y = formula.check_defined(formula.parse(experiment.target), x)
    except ValueError as problem:
        raise target_error(experiment.target, problem) from None
    return Points(x, y + experiment.noise * rng.standard_normal(x.shape, x.dtype) if experiment.noise else y)


def make_samples(experiment: Experiment, data: Data | None = None, reuse: Samples | None = None) -> Samples:
    """Returns `reuse` if that is what would come out."""
    e = experiment
    recipe = (
        e.target,
        e.x_range,
        e.samples,
        e.noise,
        e.sampling,
        e.test_fraction,
        e.scale,
        e.log_x,
        e.log_y,
        e.seed,
    )
    if reuse and reuse.recipe == recipe and reuse.data is data:
        return reuse
    if data is None:
        rng = generator(e.seed, Stream.POINTS)
        x = np.linspace(*e.x_range, e.samples) if e.sampling == "grid" else rng.uniform(*e.x_range, e.samples)
        x, y = draw(e, x, rng)
        x_range = e.x_range
    else:
        x, y = data.x, data.y
        x_range = (float(x.min()), float(x.max()))
    for name, log, values in (("x", e.log_x, np.array(x_range)), ("y", e.log_y, y)):
        if log and values.min() <= 0:
            raise ValueError(f"log_{name} needs every {name} to be above 0, but one is {values.min():g}.")
        if not (e.scale or log) and abs(values).max() > _MAX_UNSCALED:
            raise ValueError(f"scale must be on where {name} goes beyond ±{_MAX_UNSCALED:g}.")
    train, test = (Points(x[rows], y[rows]) for rows in _split(x, y, e))
    x_axis = fit_axis(np.array(x_range), log=e.log_x, scale=e.scale, by_range=True)
    y_axis = fit_axis(train.y, log=e.log_y, scale=e.scale, by_range=False)
    return Samples(train, test, x_axis, y_axis, x_range, data, recipe)


def _split(x: np.ndarray, y: np.ndarray, experiment: Experiment) -> tuple[np.ndarray, np.ndarray]:
    """Rows to train on and to hold out, whatever order the rows came in.

    One point is held out of each stretch of x, so that no wide gap opens, and never the first or the last,
    where the network would have to extrapolate.
    """
    rng = generator(experiment.seed, Stream.SPLIT)
    order = np.argsort(x + 1j * y, kind="stable")  # by x, then y
    inner = len(x) - 2
    edges = np.linspace(0, inner, min(round(experiment.test_fraction * len(x)), inner) + 1).astype(int)
    held = np.zeros(len(x), bool)
    held[1 + rng.integers(edges[:-1], edges[1:])] = True
    return rng.permutation(order[~held]), rng.permutation(order[held])
