"""Rows with more or fewer cells than the rest, whose values could land in the wrong column."""

import re

import numpy as np
import pyarrow.compute as pc

from .cells import Cells, Mask, Positions, flags, is_value, sample, spread, strings
from .report import Report, count
from .split import SPACES, WIDE_SPACES, Grid


def straighten(grid: Grid, rows: Positions, named: int, report: Report) -> list[Cells]:
    """The data rows' columns. `named` is the number of columns that the header covers."""
    columns = [column.take(rows) for column in grid.columns]
    widths = np.zeros(len(rows), np.int64)
    for place, column in enumerate(columns):
        widths[flags(pc.not_equal(column, ""))] = place + 1
    usual = int(np.bincount(widths).argmax())
    spaced = grid.separator in (SPACES, WIDE_SPACES)
    width = max(named, usual)

    # A comma or a space inside a number splits it in two and shifts the cells after it.
    if width < widths.max() and (spaced or grid.separator == ",") and named:
        torn = is_value(columns[width]) if _holds_values(columns[width - 1]) else widths > width
        columns = _blank(columns, torn)
        _tell(grid, rows, torn, "more cells than the header, and left empty", report)
    elif not named and (spaced or grid.separator == ","):
        _tell(grid, rows, widths > width, "more cells than most", report)
    short = widths < min(width, widths.max())
    if spaced and short.any():
        lines = grid.lines.take(grid.line_numbers[rows])
        placed = _place_by_position(lines, short, widths == min(width, widths.max()), grid.separator)
        if placed is None:
            _tell(grid, rows, short, "too few cells, taken to lack the last ones", report)
        else:
            for place, cells in enumerate(placed):
                columns[place] = pc.replace_with_mask(columns[place], short, strings(cells))
    return columns


def _holds_values(column: Cells) -> bool:
    return bool(is_value(sample(column)).mean() > 0.5)


def _blank(columns: list[Cells], rows: Mask) -> list[Cells]:
    return [pc.if_else(rows, "", column) for column in columns]


def _tell(grid: Grid, rows: Positions, which: Mask, what: str, report: Report) -> None:
    if which.any():
        line = grid.line_numbers[rows[which.argmax()]] + 1
        report.note(f"Found {count(int(which.sum()), 'row')} with {what} (first on line {line}).")


def _place_by_position(lines: Cells, short: Mask, whole: Mask, separator: str) -> list[list[str]] | None:
    """The short rows' cells, column by column, if they line up with those of the whole rows."""
    token = re.compile(r"\S+" if separator == SPACES else r"\S+(?: \S+)*")
    models = lines.filter(whole).take(spread(int(whole.sum()), 200)).to_pylist()
    spans = [[match.span() for match in token.finditer(line)] for line in models]
    if len({len(row) for row in spans}) != 1:
        return None
    edges = [(min(s for s, _ in cells), max(e for _, e in cells)) for cells in zip(*spans, strict=True)]
    columns = [[""] * int(short.sum()) for _ in edges]
    for row, line in enumerate(lines.filter(short).to_pylist()):
        for match in token.finditer(line):
            under = [i for i, (left, right) in enumerate(edges) if match.start() < right and left < match.end()]
            if len(under) != 1 or columns[under[0]][row]:
                return None
            columns[under[0]][row] = match[0]
    return columns
