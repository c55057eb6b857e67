"""Which rows of a grid are the table's data, as opposed to titles, headers, totals and footnotes."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .cells import MISSING, Cells, Mask, Positions, flags, is_value, matches, spread
from .limits import SPARE_ROWS
from .report import Report, count, quote_row
from .split import Grid

SUMMARY = re.compile(
    r"((grand|sub)[- ]?)?(totals?|totale|totaal|sum|summe|suma|somme|gesamt|insgesamt|mean|average|avg"
    r"|mittelwert|median|min(imum)?|max(imum)?|count|std|st\.? ?dev|sd)\b",
    re.IGNORECASE,
)


@dataclass
class Layout:
    rows: Positions  # the data rows of the grid
    value_columns: Mask  # the columns of numbers or dates


def find_data(grid: Grid, report: Report) -> Layout:
    value_columns = _value_columns(grid)
    columns = [column for column, wanted in zip(grid.columns, value_columns, strict=True) if wanted]
    start = _first_row(grid, columns)
    return Layout(_body_rows(grid, columns, start, report), value_columns)


def _classify(columns: list[Cells], rows: Positions) -> tuple[Mask, Mask]:
    """Which cells are values, and which are words: neither a value nor a mark for a missing one."""
    cells = pa.concat_arrays([column.take(rows) for column in columns])
    value = is_value(cells)
    word = ~value & ~matches(cells, MISSING)
    return value.reshape(len(columns), -1).T, word.reshape(len(columns), -1).T


def _value_columns(grid: Grid) -> Mask:
    value, word = _classify(grid.columns, spread(len(grid.line_numbers), 300))
    if not value.any():
        raise ValueError(f"The table has no data rows with numbers or dates. It starts with {quote_row(grid.row(0))}.")
    # A long preamble of "name, value" lines can outnumber the data rows, but has fewer values to a line.
    run_of = np.cumsum(~value.any(axis=1) & (word.sum(axis=1) > 1))
    runs = [Counter(map(tuple, value[(run_of == run) & value.any(axis=1)])) for run in np.unique(run_of)]
    commonest = [max(run.items(), key=lambda item: _weight(*item)) for run in runs if run]
    typical = np.array(max(commonest, key=lambda item: _weight(item[0], min(item[1], 5 + item[1] / 20)))[0])
    alike = value[:, typical].any(axis=1) & ~word[:, typical].any(axis=1)
    columns: Mask = value[alike].sum(axis=0) > word[alike].sum(axis=0)
    return columns


def _weight(pattern: tuple[bool, ...], rows: float) -> float:
    return (rows - 0.9) * int(sum(pattern)) ** 2


def _first_row(grid: Grid, columns: list[Cells]) -> int:
    head = np.arange(min(len(grid.line_numbers), SPARE_ROWS, 200_000 // len(columns)))
    value, word = _classify(columns, head)
    values, words = value.sum(axis=1), word.sum(axis=1)
    data = (values > 0) & ((words == 0) | (value[:, 0] & (values >= words)))
    if not data.any():
        raise ValueError(f"No data rows were found in the first {count(len(head), 'line')}.")

    # A preamble can hold a date or a few numbers of its own: the table is the first sizeable run of values.
    run_of = np.cumsum((values == 0) & (words >= min(2, len(columns))))
    sizes = np.bincount(run_of, values * data)
    run = np.argmax(sizes >= min(sizes.max() / 2, 10 * len(columns)))
    if len(columns) == 1 and sizes[np.argmax(sizes > 0)] > 1:
        run = np.argmax(sizes > 0)
    start = int(np.argmax(data & (run_of == run)))

    if start + 1 < len(head) and _is_header_of_years(columns, start):
        return start + 1
    # A bare count or date above the rows is no row, but the first row under a header may be short.
    if start + 2 < len(head) and not run and values[start] == 1 < values[start + 1 :].min():
        start += grid.separator not in grid.lines[grid.line_numbers[start]].as_py()
    # Rows with stray words are data too, if they come between a whole header and the first clean row.
    above = start
    while above and values[above - 1] and values[above - 1] + words[above - 1] == len(columns):
        above -= 1
    under_header = above > 0 and not values[above - 1] and words[above - 1] == len(columns)
    labels = [grid.row(row)[0] for row in range(above, min(start, above + 5))]
    if (under_header or not above) and all(re.search(r"\d", label) for label in labels):
        return above
    return start


def _is_header_of_years(columns: list[Cells], row: int) -> bool:
    def years(index: int) -> list[int]:
        cells = (column[index].as_py() for column in columns)
        return [int(cell) for cell in cells if re.fullmatch(r"(18|19|20)\d\d", cell)]

    found = years(row)
    return len(found) == len(columns) > 1 and found == sorted(set(found)) and not years(row + 1)


def _body_rows(grid: Grid, columns: list[Cells], start: int, report: Report) -> Positions:
    keep = np.arange(len(grid.line_numbers)) >= start
    suspects = np.flatnonzero(keep & ~is_value(columns[0]))
    value, word = _classify(columns, suspects)
    no_values = ~value.any(axis=1)
    blank = np.all([flags(pc.equal(column.take(suspects), "")) for column in grid.columns], axis=0)
    # With one column of values, a word in it is a bad cell and not a line of prose.
    prose = no_values & word.any(axis=1) & (len(columns) > 1)
    rule = no_values & matches(grid.lines.take(grid.line_numbers[suspects]), r"[\s|:+]*[-=_]{3}[-=_\s|:+]*")
    keep[suspects[blank | prose | rule]] = False

    end = _second_table(grid, suspects[prose & (word.sum(axis=1) > 1)], start, keep)
    if end is not None:
        keep[end:] = False
        report.note(f"Read the first table only: another starts on line {grid.line_numbers[end] + 1}.")
    skipped = suspects[prose & (suspects < (end or len(keep)))]
    if len(skipped):
        report.note(f"Skipped {count(len(skipped), 'line')} of text, such as {_describe(grid, skipped[0])}.")

    rows = np.flatnonzero(keep)
    labelled = set(suspects[word[:, 0] | no_values][-100:])
    for _ in range(100):
        if len(rows) < 2 or not _is_footer(grid, rows, rows[-1] in labelled):
            break
        report.note(f"Skipped a total or footnote: {_describe(grid, rows[-1])}.")
        rows = rows[:-1]
    return rows


def _second_table(grid: Grid, wordy_rows: Positions, start: int, keep: Mask) -> int | None:
    """The first header after a gap that is not the table's own header again, and has rows below it."""
    head = [grid.row(row) for row in range(max(0, start - 5), start)]
    for row in wordy_rows[:100]:
        cells = grid.row(row)
        after_gap = grid.line_numbers[row] - grid.line_numbers[row - 1] > 1 or not keep[row - 1]
        distinct = len(set(cells) - {""}) > 1
        if after_gap and distinct and cells not in head and keep[row + 1 : row + 3].any():
            return int(row)
    return None


def _is_footer(grid: Grid, rows: Positions, starts_with_word: bool) -> bool:
    cells = grid.row(rows[-1])
    label = next((cell for cell in cells if cell), "")
    if SUMMARY.match(label):
        # "Total" may be a category like any other, or the start of every row's name.
        others = grid.columns[cells.index(label)].take(rows[:-1])
        categories = matches(others, SUMMARY.pattern + ".*").mean() > 0.5
        return starts_with_word or not (categories or flags(pc.equal(others, label)).any())
    return starts_with_word and sum(map(bool, cells)) == 1 < sum(map(bool, grid.row(rows[0])))


def _describe(grid: Grid, row: int) -> str:
    return f"{quote_row(grid.row(row))} on line {grid.line_numbers[row] + 1}"
