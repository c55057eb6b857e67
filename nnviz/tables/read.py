"""`read_table`: from a file to a DataFrame, step by step."""

import warnings
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from .cells import MISSING, NOTHING, Cells, Mask, first, flags, matches, plain
from .dates import packed_dates
from .header import find_header, name_columns
from .layout import find_data
from .limits import check_shape
from .numbers import choose_mark, find_numbers, to_floats
from .ragged import straighten
from .report import AmbiguousTable, Report, count, quote
from .source import Source, decode, read_bytes
from .split import split_text
from .times import in_common_form, is_clock, looks_like_moments, read_moments, split_years, with_dates
from .workbook import Workbook, is_workbook


def read_table(
    path_or_file: Source,
    *,
    dayfirst: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read CSV, TSV, text or a workbook: numbers as floats, dates and times as datetimes, the rest as text.

    `dayfirst` and `decimal` ("." or ",") settle what a column's own cells leave open. Without them such a
    column raises `AmbiguousTable`. `frame.attrs["notes"]` lists what was decided or skipped.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    if dayfirst not in (None, True, False):
        raise ValueError(f"dayfirst must be True or False, not {dayfirst!r}.")
    data = read_bytes(path_or_file)
    if is_workbook(data):
        frame = _read_workbook(Workbook(data), sheet, dayfirst, decimal)
    elif sheet is not None:
        raise ValueError(f"The file is not a workbook, so it has no sheet {quote(sheet)}.")
    else:
        frame = _read_text(decode(data), None, dayfirst, decimal)
    if assumed := frame.attrs.get("assumed"):
        message = f"{assumed['question']} Assumed day first; pass dayfirst=True or dayfirst=False to choose."
        warnings.warn(message, UserWarning, stacklevel=2)
    return frame


def _read_workbook(book: Workbook, sheet: str | None, dayfirst: bool | None, decimal: str | None) -> pd.DataFrame:
    """The sheet asked for, or else the first with something to fit: many workbooks open with a cover."""
    frames, errors = {}, []
    for name in book.sheets if sheet is None else [sheet]:
        text = book.text(name)
        try:
            frames[name] = frame = _read_text(text, "\t", dayfirst, decimal)
        except AmbiguousTable:
            raise
        except ValueError as error:
            errors.append(f"Sheet {quote(name)}: {error}")
            continue
        if len(frame) > 1 and frame.select_dtypes(["number", "datetime"]).shape[1] > 1:
            frames = {name: frame}
            break
    if not frames:
        raise ValueError(errors[0] if errors else "The workbook has no sheets of cells.")
    name, frame = next(iter(frames.items()))
    frame.attrs |= {"sheet": name, "sheets": book.sheets}
    if len(book.sheets) > 1:
        frame.attrs["notes"].insert(0, f"Read the sheet {quote(name)}, one of {len(book.sheets)}.")
    return frame


def _read_text(text: str, separator: str | None, dayfirst: bool | None, decimal: str | None) -> pd.DataFrame:
    report = Report()
    grid = split_text(text, report, separator)
    layout = find_data(grid, report)
    check_shape(rows=len(layout.rows), spare=0)
    names = find_header(grid, layout, report)
    columns = name_columns(names, straighten(grid, layout.rows, len(names), report), grid, report)
    separator = grid.separator
    del grid

    frame = pd.DataFrame(_convert(columns, separator, dayfirst, decimal, report), copy=False)
    frame.attrs["notes"] = report.summary()
    if doubt := report.assumed:
        frame.attrs["assumed"] = {
            "option": doubt.option,
            "question": doubt.question,
            "choices": doubt.choices,
        }
    return frame


def _convert(
    written: dict[str, Cells], separator: str, dayfirst: bool | None, decimal: str | None, report: Report
) -> dict[str, Any]:
    columns = {name: _with_nulls(cells, MISSING) for name, cells in written.items()}
    values: dict[str, Any] = {}
    numeric = []
    for name, cells in columns.items():
        cells = in_common_form(plain(cells))
        if split_years(cells):
            report.note(f"In column {quote(name)}, read each pair of years as the first of them.")
            cells = pc.utf8_slice_codeunits(cells, 0, 4)
        if cells.null_count == len(cells) and not matches(written[name], NOTHING).all():
            continue  # a column of flags such as *
        if looks_like_moments(cells):
            moments = read_moments(name, cells, dayfirst, report)
            if 2 * (~np.isnat(moments)).sum() >= len(cells) - cells.null_count:
                values[name] = moments
        elif numbers := find_numbers(name, cells):
            numeric.append(numbers)

    file_marks = {mark for numbers in numeric for mark in numbers.marks}
    for numbers in numeric:
        floats = to_floats(numbers, choose_mark(numbers, decimal, file_marks, separator), report)
        dates = packed_dates(numbers.name, floats, report)
        values[numbers.name] = floats if dates is None else dates
        unread = ~(numbers.fits_point | numbers.fits_comma)
        _note_unread(numbers.name, columns[numbers.name], unread, "number", report)
    for name in [name for name in values if values[name].dtype.kind == "M"]:
        _note_unread(name, columns[name], np.isnat(values[name]), "date or time", report)
    _date_the_times(columns, values, report)
    return {
        name: values[name] if name in values else _with_nulls(cells, NOTHING).to_pandas()
        for name, cells in written.items()
    }


def _with_nulls(cells: Cells, marks: str) -> Cells:
    missing = matches(cells, marks)
    return pc.if_else(missing, None, cells) if missing.any() else cells


def _note_unread(name: str, cells: Cells, empty: Mask, kind: str, report: Report) -> None:
    unread = empty & flags(cells.is_valid())
    if unread.any():
        report.note(
            f"In column {quote(name)}, left {count(int(unread.sum()), 'cell')} empty that held no {kind}, "
            f"such as {quote(first(cells, unread))} in row {unread.argmax() + 1}."
        )


def _date_the_times(columns: dict[str, Cells], values: dict[str, Any], report: Report) -> None:
    """Loggers often write the date and the time of day in two columns side by side."""
    moments = {name for name in values if values[name].dtype.kind == "M"}
    for pair in pairwise(columns):
        clocks = [name for name in pair if moments.issuperset(pair) and is_clock(columns[name])]
        if len(clocks) == 1:
            time, date = clocks[0], pair[pair[0] == clocks[0]]
            days = values[date]
            if ((days == days.astype("datetime64[D]")) | (np.isnat(days) & np.isnat(values[time]))).all():
                values[time] = with_dates(values[time], days)
                moments -= set(pair)
                report.note(f"The times in column {quote(time)} are on the dates in column {quote(date)}.")
