"""Which two columns to fit, and which of their rows."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .report import quote

_LABEL = re.compile(r"#|(row|rec(ord)?|index|idx|id|no|nr|num(ber)?|obs|unnamed)\b.*|.*[ _](id|no|nr)\.?")
_AXIS = re.compile(r"(x|t|time|zeit|seconds?|minutes?|hours?|days?|weeks?|months?|years?|age|epoch|step)\b.*")
_CALENDAR = {"year", "yr", "yyyy", "month", "mo", "mon", "mm", "day", "dd", "hour", "minute", "jahr", "monat"}


@dataclass(frozen=True)
class Selection:
    """The points to fit. `left_out` maps a reason to the numbers, from 1, of the rows left out for it."""

    x: NDArray[Any]
    y: NDArray[np.float64]
    left_out: dict[str, NDArray[np.int64]]


def usable_columns(frame: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The candidates for x (numbers and dates) and for y (numbers)."""
    xs = [name for name in frame if frame[name].dtype.kind in "fiuM" and frame[name].notna().any()]
    return [str(name) for name in xs], [str(name) for name in xs if frame[name].dtype.kind != "M"]


def propose_columns(frame: pd.DataFrame) -> tuple[str, str]:
    """A likely x and y."""
    xs, ys = usable_columns(frame)
    if not ys:
        raise ValueError("The table has no column of numbers to use as y.")
    if len(xs) < 2:
        raise ValueError(f"Only the column {quote(xs[0])} holds numbers. A fit needs a second one, or dates.")

    flaws = {name: _flaw(name, frame[name]) for name in xs}
    word = {name: name.strip().lower() for name in xs}
    good = [name for name in xs if not flaws[name]]
    dates = [name for name in good if name not in ys]

    if dates:
        x = max(dates[:2], key=lambda name: frame[name].iloc[:10_000].nunique())
    elif len(good) > 1:
        x = next((name for name in good if word[name] == "x"), good[0])
        if word[x] in _CALENDAR and not frame[x].is_unique:
            # Year and month columns are often followed by the two as one decimal year.
            x = next((name for name in good[1:] if (frame[name] - frame[x]).between(0, 1).all()), x)
        elif word[x] == "y":
            x = good[1]
    else:
        # The only good column is the measurement, unless it is called x or has only constants beside it.
        others = [name for name in xs if flaws[name] == 1 or name not in ys]
        x = min(others, key=flaws.__getitem__) if others and "x" not in map(word.get, good) else (good or xs)[0]
    if ys == [x]:
        x = next(name for name in xs if name != x)

    def rank(name: str) -> tuple[bool, int, bool, bool]:
        return word[name] != "y", flaws[name], word[name] in _CALENDAR, xs.index(name) < xs.index(x)

    return x, min((name for name in ys if name != x), key=rank)


def _flaw(name: str, column: pd.Series) -> int:
    """2 for a constant, 1 for row numbers or other labels, and 0 for a column worth fitting."""
    values = column.dropna().to_numpy()
    if (values == values[0]).all():
        return 2
    word = name.strip().lower()
    if values.dtype.kind == "M" or _AXIS.fullmatch(word) or (values != np.round(values)).any():
        return 0
    counts = values[0] in (0, 1) and (values == values[0] + np.arange(len(values))).all()
    return int(counts or bool(_LABEL.fullmatch(word)))


def select(frame: pd.DataFrame, x: str, y: str, *, log_x: bool = False, log_y: bool = False) -> Selection:
    """The rows that can be fitted, in the table's order. Values are not transformed."""
    keep = np.ones(len(frame), bool)
    left_out, arrays = {}, []
    for axis, name, log in (("x", x, log_x), ("y", y, log_y)):
        values = _values(frame, axis, name)
        faults = {f"{axis} is missing": pd.isna(values)}
        if values.dtype.kind == "f":
            faults[f"{axis} is infinite"] = np.isinf(values)
            faults[f"{axis} is not above 0, as a log axis needs"] = (values <= 0) & log
        elif log:
            raise ValueError(f"The column {quote(name)} holds dates, which cannot go on a log axis.")
        for reason, fault in faults.items():
            if (keep & fault).any():
                left_out[reason] = np.flatnonzero(keep & fault) + 1
                keep &= ~fault
        arrays.append(values)
    if not keep.any():
        reasons = "; ".join(left_out) or "the table is empty"
        raise ValueError(f"No row has a usable {quote(x)} and {quote(y)}: {reasons}.")
    return Selection(arrays[0][keep], arrays[1][keep], left_out)


def _values(frame: pd.DataFrame, axis: str, name: str) -> NDArray[Any]:
    if name not in frame.columns:
        raise ValueError(f"The table has no column {quote(name)}.")
    column = frame[name]
    if column.dtype.kind in "fiu":
        return column.to_numpy(np.float64, na_value=np.nan)
    if column.dtype.kind == "M" and axis == "x":
        return np.asarray(column.dt.tz_localize(None))
    needs = "numbers or dates" if axis == "x" else "numbers"
    raise ValueError(f"The column {quote(name)} cannot be {axis}, which needs {needs}.")


def spans_decades(values: ArrayLike) -> bool:
    """Whether a log axis would suit: nearly all values are above 0, and a plain axis would crowd them."""
    array = np.asarray(values)
    if array.dtype.kind not in "fiu":
        return False
    finite = array[np.isfinite(array)]
    positive = finite[finite > 0]
    if len(positive) < max(2, 0.8 * len(finite)):
        return False
    # Evenly spaced values from 1 to 1000 span three decades too, but their median lies in the middle.
    return bool(positive.max() / 100 >= positive.min() and np.median(positive) < positive.max() / 4)
