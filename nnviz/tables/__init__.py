"""Read people's own tables and pick the two columns to fit."""

from .choose import Selection, propose_columns, select, spans_decades, usable_columns
from .read import read_table
from .report import AmbiguousTable

__all__ = [
    "AmbiguousTable",
    "Selection",
    "propose_columns",
    "read_table",
    "select",
    "spans_decades",
    "usable_columns",
]
