"""Calendar dates: which format a column is in, and whether its day or its month comes first."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cells import MONTHS, WEEKDAY, Cells, contains, first, matches, replace
from .report import AmbiguousTable, Report, quote

Moments = NDArray[np.datetime64]
NO_DATE = np.datetime64("NaT", "us")

# Dates are first reduced to their parts, with a month's name as its number after an "m".
FORMATS = {
    r"\d{4} \d\d? \d\d?": "%Y %m %d",
    r"\d{8}": "%Y%m%d",
    r"\d{4} \d\d?": "%Y %m",
    r"\d\d? \d{4}": "%m %Y",
    r"\d{4} m\d+ \d\d?": "%Y m%m %d",
    r"\d\d? m\d+ \d{4}": "%d m%m %Y",
    r"m\d+ \d\d? \d{4}": "m%m %d %Y",
    r"m\d+ \d{4}": "m%m %Y",
    r"\d{4} m\d+": "%Y m%m",
}
DAY_AND_MONTH = r"\d\d? \d\d? \d{4}"
LAST_SHORT_YEAR = 2049


def read_dates(name: str, texts: Cells, dayfirst: bool | None, report: Report) -> Moments:
    parts = _full_years(name, _reduce(texts), bool(contains(texts, "-").any()), report)
    dates = np.full(len(parts), NO_DATE)
    for pattern, form in FORMATS.items():
        if (rows := matches(parts, pattern)).any():
            dates[rows] = _parse(parts.filter(rows), form)
    if (rows := matches(parts, DAY_AND_MONTH)).any():
        dates[rows] = _day_and_month(name, texts.filter(rows), parts.filter(rows), dayfirst, report)
    return dates


def _parse(texts: Cells, form: str) -> Moments:
    parsed = pd.to_datetime(texts.to_pandas(), format=form, errors="coerce")
    return np.asarray(parsed, dtype="datetime64[us]")


def _reduce(texts: Cells) -> Cells:
    if contains(texts, r"\pL").any():
        texts = replace(texts, rf"^{WEEKDAY}\b")
        texts = replace(texts, r"(\d)(?:st|nd|rd|th)\b|[年月日]", r"\1 ")
        texts = replace(texts, r"^(\d{4})m(\d)", r"\1 \2")
        for month, names in enumerate(MONTHS, start=1):
            quarter = f"|q{month // 3 + 1}" if month % 3 == 1 else ""
            texts = replace(texts, rf"(^|\PL)(?:{names}{quarter})($|\PL)", rf"\1 m{month} \2")
    return pc.utf8_trim_whitespace(replace(texts, "[-/., ]+", " "))


def _full_years(name: str, parts: Cells, dashed: bool, report: Report) -> Cells:
    short = matches(parts, r"(?:m?\d\d? m?\d\d?|m\d+) \d\d")
    if not short.any():
        return parts
    texts = parts.filter(short)
    distinct = [len(pc.unique(replace(texts, pattern))) for pattern in (" .*", ".* ")]
    if matches(texts, r"m\d+ (?:[012]\d|3[01])").all() and distinct[0] < distinct[1] > len(texts) / 12:
        return parts  # Jan 11, Jan 12, ... are days without a year
    leading = _parse(texts, "%y %m %d")
    # In 24-01-31, 24-02-01, ... the year leads: read from the right, they would leap from year to year.
    year_first = (
        not np.isnat(leading).any()
        # Dates that all start alike may as well be one day in each of several years.
        and (len(pc.unique(replace(texts, r" \d+$"))) > 1 or (dashed and not contains(texts, "^01 01").all()))
        and 2 * distinct[0] < distinct[1] > len(texts) / distinct[0] / 15
        and np.median(np.abs(np.diff(leading))) < np.timedelta64(8, "D")
    )
    if year_first:
        texts = replace(texts, r"^(\d+) (\d+ \d+)$", r"\2 \1")
    years = np.asarray(pc.utf8_slice_codeunits(texts, -2).cast("int64")) + 2000
    years[years > LAST_SHORT_YEAR] -= 100
    rest, full = pc.utf8_slice_codeunits(texts, 0, -3), pc.cast(years, "string")
    texts = pc.binary_join_element_wise(*((full, rest) if year_first else (rest, full)), " ")
    which = "first" if year_first else "last"
    span = f"{years.min()} to {years.max()}"
    report.note(f"In column {quote(name)}, read the {which} two digits of each date as a year, {span}.")
    return pc.replace_with_mask(parts, short, texts)


def _day_and_month(name: str, texts: Cells, parts: Cells, dayfirst: bool | None, report: Report) -> Moments:
    readings = {True: _parse(parts, "%d %m %Y"), False: _parse(parts, "%m %d %Y")}
    valid = {order: ~np.isnat(dates) for order, dates in readings.items()}
    proven = [order for order in readings if (valid[order] & ~valid[not order]).any()]
    differ = (readings[True] != readings[False]) & (valid[True] | valid[False])
    if not differ.any():
        return readings[True]

    if len(proven) == 1:
        dayfirst = proven[0]
    elif dayfirst is None:
        doubt = _question(name, first(texts, differ), mixed=bool(proven))
        if proven or not contains(texts, r"\d\. ?\d+\.").all():
            raise doubt
        report.assumed = report.assumed or doubt
        report.note(f"In column {quote(name)}, read dotted dates day first by custom: no date confirms it.")
        return readings[True]
    report.note(f"In column {quote(name)}, read dates {'day' if dayfirst else 'month'} first.")
    return readings[dayfirst]


def _question(name: str, example: str, mixed: bool) -> AmbiguousTable:
    question = f"In column {quote(name)}, is {example} day first or month first?"
    if mixed:
        question += " The column holds dates of both kinds, and those that do not fit will be left empty."
    return AmbiguousTable("dayfirst", question, {"Day first": True, "Month first": False})


def packed_dates(name: str, values: NDArray[np.float64], report: Report) -> Moments | None:
    """Whole numbers such as 19580329 as dates, if every one is a date and chance is unlikely."""
    present = np.isfinite(values)
    numbers = values[present]
    called_date = re.search(r"date|datum|day|time|zeit|when|month|period|fecha|yyyymm", name, re.IGNORECASE)
    if called_date and len(numbers) and 20_000 < numbers.min() <= numbers.max() < 55_000:
        report.note(f"Column {quote(name)} stays a number, though it may hold a spreadsheet's day numbers.")
    if not len(numbers) or not 1e5 <= numbers.min() <= numbers.max() < 1e14 or (numbers % 1).any():
        return None
    digits = len(str(int(numbers.max())))
    # Ten digits may be seconds since 1970, and six are often an amount.
    enough = {6: 24, 8: 4, 10: 48, 12: 4, 14: 4}.get(digits)
    if enough is None or not (called_date or len(np.unique(numbers[:10_000])) >= enough):
        return None

    stamps = numbers.astype(np.int64) * 10 ** (14 - digits) + (10**6 if digits == 6 else 0)
    year, clock = stamps // 10**10, stamps % 10**6
    hours, minutes, seconds = clock // 10_000, clock // 100 % 100, clock % 100
    if year.min() < 1700 or year.max() > 2200 or hours.max() > 24 or max(minutes.max(), seconds.max()) > 59:
        return None
    days = pc.cast(stamps // 10**6, "string").dictionary_encode()
    found = _parse(days.dictionary, "%Y%m%d")
    if np.isnat(found).any():
        return None
    dates = np.full(len(values), NO_DATE)
    dates[present] = found[np.asarray(days.indices)] + (hours * 3600 + minutes * 60 + seconds).astype("m8[s]")
    report.note(f"In column {quote(name)}, read numbers as dates ({'YYYYMMDDhhmmss'[:digits]}).")
    return dates
