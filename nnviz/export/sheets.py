"""Predictions and history as CSV."""

import io

import numpy as np
import pyarrow as pa
from pyarrow import csv

from nnviz.run import Run
from nnviz.scaling import as_dates


def predictions_csv(run: Run) -> str:
    """Every point along x: x, y, the prediction, and whether it was held out."""
    samples = run.samples
    x, y = np.concatenate([samples.train, samples.test], axis=1)
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]
    dates = as_dates(x).astype("datetime64[us]" if (x % 1).any() else "datetime64[s]") if samples.dates else None
    columns = [x if dates is None else dates, y, run.predict(x), order >= len(samples.train.x)]
    text = io.BytesIO()
    csv.write_csv(pa.table(columns, names=[*map(_inert, samples.names), "prediction", "held_out"]), text)
    return text.getvalue().decode()


def history_csv(run: Run) -> str:
    return run.history.to_csv(index=False)


def _inert(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return "'" + name if name.lstrip()[:1] in tuple("=+-@") or name[:1] in tuple("\t\r") else name
