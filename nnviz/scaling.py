"""Between the user's units and the model's. All of it is float64: timestamps need every digit."""

from dataclasses import dataclass
from typing import Any

import numpy as np

EPOCH = np.datetime64("1970-01-01T00:00:00", "us")


@dataclass(frozen=True)
class Axis:
    """model = (value - centre) / spread, where value is log₁₀ of the user's on a log axis."""

    centre: float = 0.0
    spread: float = 1.0
    log: bool = False

    def linear(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.log10(values) if self.log else values

    def to_model(self, values: np.ndarray) -> np.ndarray:
        return (self.linear(values) - self.centre) / self.spread

    def to_user(self, values: np.ndarray) -> np.ndarray:
        values = values * self.spread + self.centre
        return 10.0 ** np.clip(values, -300, 300) if self.log else values


def fit_axis(values: np.ndarray, *, log: bool, scale: bool, by_range: bool) -> Axis:
    """Maps the values onto [-1, 1] (`by_range`), or to mean 0 and standard deviation 1."""
    if not scale:
        return Axis(log=log)
    values = Axis(log=log).linear(values)
    low, span = float(values.min()), float(np.ptp(values))
    if span == 0:  # a small spread, so that what the network leaves unlearned is small beside the constant
        return Axis(low, 1e-6 * (abs(low) or 1.0), log)
    if by_range:
        return Axis(low + span / 2, span / 2, log)
    return Axis(float(values.mean()), span * float(np.std((values - low) / span)), log)


def as_numbers(values: Any, name: str) -> tuple[np.ndarray, bool]:
    """A flat float64 array, and whether it was dates, which become seconds since 1970 (UTC)."""
    import pandas as pd  # here, since the training process does without

    try:
        array = np.atleast_1d(np.asarray(values))
        if array.ndim == 2 and array.shape[1] == 1:
            array = array[:, 0]
        if array.ndim != 1 or array.dtype.kind in "cm":
            raise ValueError
        if pd.api.types.infer_dtype(array) in ("datetime64", "datetime", "date"):
            dates = pd.to_datetime(array, utc=True).tz_localize(None).to_numpy()
            return (dates - EPOCH) / np.timedelta64(1, "s"), True
        return array.astype(float), False
    except (ValueError, TypeError):
        raise ValueError(f"{name} must be a one-dimensional array of numbers or dates.") from None


def as_dates(seconds: np.ndarray) -> np.ndarray:
    dates: np.ndarray = EPOCH + np.round(seconds * 1e6).astype("timedelta64[us]")
    return dates
