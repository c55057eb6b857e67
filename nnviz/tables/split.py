"""From text to a grid of cells: find the separator and split the lines at it."""

import csv
import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nnviz.limits import MAX_ROWS

from .cells import Cells, Mask, Positions, contains, is_value, matches, raw, replace, spread, strings
from .limits import SPARE_ROWS, check_cells, check_shape
from .report import Report

SPACES, WIDE_SPACES = r"\s+", r"\s\s+"
SEPARATORS = ["\t", ";", "|", ",", SPACES, WIDE_SPACES, " "]  # earlier ones win ties
COMMENT = r"\s*(?:#+|%|//|!)"
# A spreadsheet's error, a label such as #12, or a colour.
NO_COMMENT = r"#(?:n/a|nv|[a-z/0]+[!?]|#+[,;\t]|(?:\d+|[\da-f]{6})[,;\t])"


@dataclass
class Grid:
    """Every row of the file but its blank lines and comments, with "" where a row is short."""

    columns: list[Cells]
    line_numbers: Positions  # of each row, from 0
    lines: Cells
    is_comment: Mask  # for each line
    separator: str

    def row(self, index: int) -> list[str]:
        return [column[index].as_py() for column in self.columns]


def split_text(text: str, report: Report, separator: str | None = None) -> Grid:
    if re.match(r"\s*(<[!?a-z][^>]*>\s*<|\{\s*\"|\[\s*[\[{])", text, re.IGNORECASE):
        raise ValueError("The file holds HTML, XML or JSON, not a table. Save it as CSV or as a workbook.")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?=\n)', text, re.IGNORECASE):
        separator, text = separator or declared[1], text[declared.end() :]
    if text.count("\n") > 2 * (MAX_ROWS + SPARE_ROWS):  # some exports leave every other line blank
        check_shape(rows=text.count("\n"))

    lines = pc.split_pattern(strings([text]), "\n").flatten()
    filled = contains(lines, r'[^\s,;|"]')
    if not filled.any():
        raise ValueError("The table is empty.")
    is_comment = contains(lines, f"^{COMMENT}")
    is_comment[is_comment] = ~contains(lines.filter(is_comment), f"^{NO_COMMENT}")
    # A line that holds only a quote may close a cell.
    quotes = ~filled
    quotes[quotes] = contains(lines.filter(quotes), '"')
    kept = np.flatnonzero((filled | quotes) & ~is_comment)
    check_shape(rows=int((filled & ~is_comment).sum()))
    if not len(kept):
        raise ValueError("The table has no data rows, only comments.")

    body = lines.take(kept) if len(kept) < len(lines) else lines
    separator = separator or _find_separator(body)
    rows, starts = _split(body, separator, kept)
    if len(rows) < len(body):
        line = kept[starts[np.diff(starts, append=len(body)).argmax()]] + 1
        report.note(f"A quoted cell that starts on line {line} runs over several lines.")
    return Grid(_columns(rows), kept[starts], lines, is_comment, separator)


def split_line(line: str, separator: str) -> list[str]:
    try:
        rows, _ = _split(strings([line]), separator, np.zeros(1, np.int64))
    except ValueError:
        return [line]
    return [cell.strip() for cell in rows[0].as_py()]


def _find_separator(lines: Cells) -> str:
    longest = pc.max(pc.binary_length(lines)).as_py()
    lines = lines.take(spread(len(lines), min(300, max(20, 100_000 // longest))))
    # Only the shape of a line matters here, so a quoted cell shrinks to a stand-in without separators.
    lines = pc.utf8_slice_codeunits(lines, 0, 20_000)
    lines = replace(replace(lines, r'"[^"a-z,;\s]*\d[^"]*"', "0"), r'"[^"]*"', "a")
    return max(SEPARATORS, key=lambda separator: _score(lines, separator))


def _score(lines: Cells, separator: str) -> float:
    """How many lines this separator turns into rows of one width with whole values in them."""
    rows = _split_unquoted(lines, separator)
    cells, row_of = pc.utf8_trim_whitespace(rows.flatten()), np.asarray(pc.list_parent_indices(rows))
    value = is_value(cells)
    torn = ~value & contains(cells, r"\d") & (contains(cells, r"[\t;|,]") | ~contains(cells, "[a-z]"))
    has_value, has_torn = (np.bincount(row_of, mask, len(rows)) > 0 for mask in (value, torn))

    widths = np.asarray(pc.list_value_length(rows))
    filled_widths = np.zeros_like(widths)
    place = np.arange(len(cells)) - np.asarray(rows.offsets)[row_of] + 1
    np.maximum.at(filled_widths, row_of, place * ~matches(cells, ""))
    weights = has_value * (widths > 1) * np.where(filled_widths > 1, 1.0, 0.1)
    scores = [0.0]
    for width_of in (widths, filled_widths):
        for width in np.unique(width_of[weights > 0]):
            alike = width_of == width
            has_header = bool((alike & ~has_value).any())
            # Under a header of the right width, an odd cell is more likely a code than a torn value.
            torn_weight = 1.0 if has_header and separator in "\t;|," else 0.4
            scores.append((weights * np.where(has_torn, torn_weight, 1.0))[alike].sum() + 0.5 * has_header)
    return max(scores)


def _split_unquoted(lines: Cells, separator: str) -> Cells:
    if separator == SPACES:
        return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    if separator == WIDE_SPACES:
        return pc.split_pattern_regex(pc.ascii_trim_whitespace(lines), r"\s\s+|\t")
    return pc.split_pattern(lines, separator)


def _split(lines: Cells, separator: str, line_numbers: Positions) -> tuple[Cells, Positions]:
    """A list of cells for each row, and the line on which each row starts."""
    spaced = separator in (SPACES, WIDE_SPACES)
    text = raw(lines)
    if not spaced:
        check_cells(text.count(separator.encode()))
    if b'"' in text:
        gap = r"\s" if spaced else f"\\x{{{ord(separator):x}}}"
        cell = f'(?:"[^"{gap}]{"+" if spaced else "*"}"|[^"{gap}]*)'
        if not matches(lines, f"{cell}(?:{gap}{cell})*").all():
            if spaced:
                lines, separator = pc.ascii_trim_whitespace(pc.replace_substring(lines, "\t", " ")), " "
            return _split_quoted(lines, separator, line_numbers)
        # These quotes protect nothing, and Arrow splits far faster than the csv module.
        lines = pc.replace_substring(lines, '"', "")
    return _split_unquoted(lines, separator), np.arange(len(lines))


def _split_quoted(lines: Cells, separator: str, line_numbers: Positions) -> tuple[Cells, Positions]:
    texts = [line + "\n" for line in lines.to_pylist()]
    reader = csv.reader([*texts, "end"], delimiter=separator, skipinitialspace=True)
    cells: list[str] = []
    offsets, starts = [0], [0]
    try:
        for row in reader:
            cells += row
            offsets.append(len(cells))
            starts.append(reader.line_num)
    except csv.Error as error:
        line = line_numbers[starts[-1]] + 1
        raise ValueError(f"A cell on line {line} is too long, or its quote is never closed.") from error
    if starts[-2] != len(texts):  # the extra last line was swallowed
        raise ValueError(f"The quote that opens on line {line_numbers[starts[-2]] + 1} is never closed.")
    return pa.ListArray.from_arrays(offsets[:-1], strings(cells)), np.array(starts[:-2])


def _columns(rows: Cells) -> list[Cells]:
    offsets = np.asarray(rows.offsets)
    widths = np.diff(offsets)
    check_shape(len(rows), int(widths.max()))
    cells = pc.utf8_trim_whitespace(rows.values)
    return [
        cells.take(pa.array(offsets[:-1] + place, mask=widths <= place)).fill_null("") for place in range(widths.max())
    ]
