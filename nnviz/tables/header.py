"""The column names: find them above the data and fit them to the columns."""

import re
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from .cells import CURRENCY, MISSING, MOMENT, UNIT, Cells, contains, flags, is_value, matches, sample, strings
from .layout import Layout
from .report import Report, count, quote, quote_row
from .split import COMMENT, SPACES, WIDE_SPACES, Grid, split_line

# Units in brackets or bare, the column formats of USGS files, and the date patterns that loggers print.
UNIT_CELL = re.compile(
    rf"[\[(].*[\])]|(1/)?{UNIT}|{CURRENCY}|\d+[nsd]|[-1]|[ymdhs]{{2,4}}([-/.: ]+[ymdhs]{{2,4}})+"
    r"|units?|ts|rn|smp|avg|tot|utc|volts?|seconds?|met(er|re)s?|days?|years?|counts|a\.u\.",
    re.IGNORECASE,
)


def find_header(grid: Grid, layout: Layout, report: Report) -> list[str]:
    """The names as written, or none for a table without a header."""
    start = int(layout.rows[0])
    typical = [grid.row(row) for row in layout.rows[:5]]
    width = max((place + 1 for row in typical for place, cell in enumerate(row) if cell), default=1)
    candidates = _lines_above(grid, start, width)
    wanted = np.flatnonzero(layout.value_columns)

    def coverage(cells: list[str]) -> int:
        return len({cells[place] for place in wanted if place < len(cells)} - {""})

    def rank(line: int) -> tuple[bool, bool, bool, int]:
        cells = candidates[line]
        # One name may be absent: that of a column of row labels.
        covers = coverage(cells) >= max(len(wanted) - 1, min(2, len(wanted)))
        return covers, not _is_units(cells), not grid.is_comment[line], line

    def plausible(cells: list[str]) -> bool:
        lone_title = cells[0] and not any(cells[1:]) and width > 1
        setting = re.search(r"[:=]$", cells[0]) or (len(cells) > 1 and _is_setting(cells))
        return any(cells) and not lone_title and not setting

    best = max((line for line, cells in candidates.items() if plausible(cells)), key=rank, default=None)
    top = grid.line_numbers[start] if best is None else best
    if titles := int(contains(grid.lines[:top], r'[^\s,;|"]').sum()):
        report.note(f"Skipped {count(titles, 'line')} of titles or comments above the table.")
    if inside := int(grid.is_comment[grid.line_numbers[start] :].sum()):
        report.note(f"Skipped {count(inside, 'comment line')} among or below the rows.")
    if best is None:
        report.note("The table has no header, so its columns are numbered.")
        return []
    for line in sorted(line for line in candidates if line > best):
        what = "the units row" if _is_units(candidates[line]) else "a row under the header"
        report.note(f"Skipped {what}: {quote_row(candidates[line])}.")
    names = candidates[best]
    return names[: max(place for place, name in enumerate(names) if name) + 1]


def _lines_above(grid: Grid, start: int, width: int) -> dict[int, list[str]]:
    """The cells of the last few rows and comments above the data, by line."""
    found = {int(grid.line_numbers[row]): grid.row(row) for row in range(max(0, start - 4), start)}
    spaced = grid.separator in (SPACES, WIDE_SPACES)
    for line, cells in found.items():
        if spaced and sum(map(bool, cells)) > width:
            found[line] = _split_names(grid.lines[line].as_py(), grid.separator, width) or [" ".join(cells)]
    first_line = grid.line_numbers[start]
    for line in np.flatnonzero(grid.is_comment[:first_line])[-3:].tolist():
        text = grid.lines[line].as_py()
        bare = re.sub(rf"^{COMMENT} *((columns|fields) *:)?", "", text, flags=re.IGNORECASE)
        bare = text if re.match(r"%\w|# of ", text) else bare
        names = _split_names(bare, grid.separator, width) or _split_names(text, grid.separator, width)
        if names and not is_value(strings(names)).any():
            found[line] = [names[0] or text.strip()[0], *names[1:]]
    return {line: cells for line, cells in found.items() if re.search(r"[^-=_:+*`\s]", "".join(cells))}


def _split_names(text: str, separator: str, width: int) -> list[str] | None:
    """One name for each column, where names may hold the spaces that separate the data."""
    ways = [split_line(text, separator)]
    if separator in (SPACES, WIDE_SPACES):
        ways += [split_line(text, WIDE_SPACES), re.findall(r"\S+(?:\s+[\[(][^\])]*[\])])?", text)]
        ways += [split_line(text, ","), text.partition(":")[2].split()]
    return next((names for names in ways if len(names) >= width and names[width - 1] and not any(names[width:])), None)


def _is_units(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return 2 * sum(bool(UNIT_CELL.fullmatch(cell)) for cell in filled) > len(filled)


def _is_setting(cells: list[str]) -> bool:
    """A line of a preamble, such as "Points, 100"."""
    return bool(cells[0] and re.fullmatch(r"[-+\d.,:/ ]*\d", cells[1]) and not any(cells[2:]))


def name_columns(names: list[str], columns: list[Cells], grid: Grid, report: Report) -> dict[str, Cells]:
    """Give each column a unique name, and drop the empty ones without a name at either side."""
    used = [place for place, column in enumerate(columns) if flags(pc.not_equal(column, "")).any()]
    columns = columns[: max(len(names), max(used, default=0) + 1)]
    if names and len(names) < len(columns):
        names, columns = _fit_short_header(names, columns, grid, report)
    names = [" ".join(name.splitlines()) for name in names] + [""] * (len(columns) - len(names))
    left = min(used[:1] + [place for place, name in enumerate(names) if name], default=0)

    named: dict[str, Cells] = {}
    for number, (name, column) in enumerate(zip(names[left:], columns[left:], strict=True), start=1):
        unique = base = name[:200] or f"Column {number}"
        copy = 1
        while unique in named or (unique != name and unique in names):
            copy += 1
            unique = f"{base} ({copy})"
        named[unique] = column
    return named


def _fit_short_header(
    names: list[str], columns: list[Cells], grid: Grid, report: Report
) -> tuple[list[str], list[Cells]]:
    samples = [sample(column) for column in columns]
    if grid.separator in (SPACES, " "):
        for place in reversed(range(1, len(columns))):
            joined = pc.binary_join_element_wise(samples[place - 1], samples[place], " ")
            if len(columns) > len(names) and matches(joined, MOMENT).mean() > 0.5:
                whole = pc.binary_join_element_wise(columns[place - 1], columns[place], " ")
                columns = [*columns[: place - 1], pc.utf8_trim_whitespace(whole), *columns[place + 1 :]]
                samples[place - 1] = joined
        if len(columns) == len(names):
            return names, columns

    if len(columns) == len(names) + 1 and _has_row_labels(columns, grid):
        report.note("The header has no name for the first column, which holds row labels.")
        return ["", *names], columns
    if grid.separator == "," and not any(contains(cells, r"^-?\d*\.\d+$").any() for cells in samples):
        digits = [matches(cells, rf"-?\d+|{MISSING}").all() for cells in samples]
        if digits[-1] and any(left and right for left, right in pairwise(digits)):
            raise ValueError(
                f"The header has {count(len(names), 'name')} but rows have {len(columns)} cells, "
                "as if commas stood both between and inside numbers. "
                "Save the table with semicolons, or name every column."
            )
    report.note(f"The header ends at {quote(names[-1])}, so the columns after it are numbered.")
    return names, columns


def _has_row_labels(columns: list[Cells], grid: Grid) -> bool:
    """R and pandas write a first column of labels or row numbers, and leave it out of the header."""
    labels = columns[0][:20]
    if not contains(labels, r"^[-+.]?\d").any():
        return bool(contains(columns[-1][:20], r"^[-+.]?\d").any())
    counts = any(labels.to_pylist() == [str(n + base) for n in range(len(labels))] for base in (0, 1))
    return counts and grid.lines[grid.line_numbers[0]].as_py().startswith(('"', " "))
