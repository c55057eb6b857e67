"""Columns of dates, times of day or both."""

import contextlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cells import MOMENT, Cells, flags, matches, replace, sample
from .dates import NO_DATE, Moments, read_dates
from .report import Report, quote

Floats = NDArray[np.float64]

EPOCH = np.datetime64("1970-01-01", "us")
DAY = 86_400
ZONES = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2}
ZONES |= {"eet": 2, "eest": 3, "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6}
ZONES |= {"pst": -8, "pdt": -7, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13}
AFTER_HOUR = (
    r"^(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d|60))?(?:[.,](?P<fraction>\d+)|:(?P<milli>\d{3}))?"
    r" ?(?P<half>[ap]\.?m\.?)? ?(?P<zone>[a-z]{0,4} ?(?:[-+]\d\d?:?(?:\d\d)?)?)$"
)

# Rarer ways to write a moment, and how to rearrange each into a common one.
REWRITES = {
    r"(\d{8})[t_ -](\d\d)(\d\d)(\d\d(?:\.\d+)?z?)": r"\1 \2:\3:\4",
    r"(\d+[-/.]\d+[-/.]\d+)[t_ -](\d\d?)[-.](\d\d)[-.](\d\d)": r"\1 \2:\3:\4",
    r"(\d+[-/.]\w+[-/.]\d+)(?:[-:]| - )(\d\d:.*)": r"\1 \2",
    r"(\d\d?:[\d:.]+(?: ?[ap]m)?),? (\d+[-/.]\d+[-/.]\d+)": r"\2 \1",
    r"([a-z ]+\d\d?) (\d\d:[\d:]+(?: [a-z]+)?) (\d{4})": r"\1 \3 \2",
    r"(0[1-9]|1[0-2])\.((?:19|20)\d\d)": r"\1/\2",
}


def in_common_form(cells: Cells) -> Cells:
    some = sample(cells.drop_null())
    if not len(some) or not matches(some, "|".join(REWRITES)).all():
        return cells
    for pattern, replacement in REWRITES.items():
        if matches(some, pattern).all():
            return replace(cells, f"^{pattern}$", replacement)
    return cells


def split_years(cells: Cells) -> bool:
    """Whether the cells are seasons or financial years such as 2009-10, which is not October 2009."""
    some = sample(cells.drop_null())
    if len(pc.unique(some)) < 2 or not matches(some, r"\d{4}[-/](?:\d\d){1,2}").all():
        return False
    return all((int(text[:4]) + 1) % 100 == int(text[-2:]) for text in some.to_pylist())


def looks_like_moments(cells: Cells) -> bool:
    some = sample(cells.drop_null())
    return bool(len(some) and (matches(some, MOMENT) & ~matches(some, r"\d+")).mean() >= 0.5)


def read_moments(name: str, cells: Cells, dayfirst: bool | None, report: Report) -> Moments:
    if matches(sample(cells.drop_null()), r"\d{4}-[-\d t:.]+").all():
        with contextlib.suppress(pa.ArrowInvalid):
            return np.array(cells.cast(pa.timestamp("us")))

    # Dates and minutes each repeat far more than whole cells do, so each distinct one is read only once.
    halves = pc.split_pattern(cells.fill_null(""), ":", max_splits=1)
    offsets = np.asarray(halves.offsets)
    timed = np.diff(offsets) == 2
    heads = halves.values.take(offsets[:-1])
    day_texts = pc.if_else(timed, pc.ascii_rtrim(pc.ascii_rtrim(heads, "0123456789"), " Tt_,"), heads)
    days = day_texts.dictionary_encode()
    dates: Moments = read_dates(name, days.dictionary, dayfirst, report)[np.asarray(days.indices)]
    if not timed.any():
        return dates

    alone = bool(np.isnat(dates).all())
    # Without a date, the hours may count a duration and so have more than two digits.
    hour_texts = heads if alone else pc.ascii_ltrim(pc.utf8_slice_codeunits(heads, -2), " Tt_,")
    if not alone:
        hour_texts = pc.if_else(matches(hour_texts, r"2[5-9]|[3-9]\d"), "", hour_texts)
    seconds = np.zeros(len(cells))
    seconds[timed] = _seconds(name, hour_texts.filter(timed), halves.values.take(offsets[1:][timed] - 1), report)
    if alone:
        seconds[~timed] = np.nan
        dates[:] = EPOCH
        seconds = _past_midnight(name, seconds, report)
    return np.where(np.isnan(seconds), NO_DATE, dates + np.round(np.nan_to_num(seconds) * 1e6).astype("m8[us]"))


def _floats(texts: Cells) -> Floats:
    return np.asarray(pc.if_else(matches(texts, r"\d{1,4}|0\.\d*"), texts, None).cast(pa.float64()))


def _seconds(name: str, hour_texts: Cells, tails: Cells, report: Report) -> Floats:
    """Seconds since midnight, from the text before and after a time's first colon."""
    distinct = tails.dictionary_encode()
    index = np.asarray(distinct.indices)
    found = pc.extract_regex(pc.ascii_lower(distinct.dictionary), AFTER_HOUR)
    part = {field.name: pc.struct_field(found, field.name).fill_null("") for field in found.type}
    hours, minutes, seconds = _floats(hour_texts), _floats(part["minute"]), _floats(part["second"])
    fractions = _floats(pc.binary_join_element_wise("0.", part["fraction"], part["milli"], ""))

    if np.isnan(seconds).all() and not matches(part["fraction"], "").all():
        report.note(f"In column {quote(name)}, read times as minutes and seconds.")
        return np.asarray(hours * 60 + (minutes + fractions)[index])
    if np.isnan(seconds).all() and (hours > 24).any():
        report.note(f"In column {quote(name)}, read times as hours and minutes.")
    morning, afternoon = (flags(pc.starts_with(part["half"], letter))[index] for letter in "ap")
    hours = np.where((morning | afternoon) & (hours <= 12), hours % 12 + 12 * afternoon, hours)
    rest = minutes * 60 + np.nan_to_num(seconds) + fractions - _zone_shifts(name, part["zone"], report)
    total: Floats = hours * 3600 + rest[index]
    return total


def _zone_shifts(name: str, zones: Cells, report: Report) -> Floats:
    """One zone leaves times as written. Several, as around a change to summer time, turn them into UTC."""
    distinct = zones.dictionary_encode()
    names = distinct.dictionary.to_pylist()
    written = [zone for zone in names if zone]
    if len(written) > 1:
        report.note(f"In column {quote(name)}, converted times in several zones to UTC.")
        return np.asarray(pa.array([_offset(zone) for zone in names], pa.float64()).take(distinct.indices))
    if written:
        report.note(f"In column {quote(name)}, kept times as written, in the zone {written[0].upper()}.")
    return np.zeros(len(zones))


def _offset(zone: str) -> float:
    if not (sign := next((sign for sign in "+-" if sign in zone), None)):
        return ZONES.get(zone.strip(), np.nan) * 3600 if zone else 0
    digits = zone.partition(sign)[2].replace(":", "")
    hours, minutes = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
    return int(f"{sign}1") * (hours * 3600 + minutes * 60)


def _past_midnight(name: str, seconds: Floats, report: Report) -> Floats:
    """Let a log's clock run on into the next day. Times in no order are left alone."""
    present = ~np.isnan(seconds)
    steps = np.diff(seconds[present])
    if not len(steps) or seconds[present].max() > DAY:
        return seconds
    for direction in (1, -1):
        wraps = direction * steps <= -DAY / 2
        backward = (direction * steps < 0) & ~wraps
        forward = direction * steps > 0
        if backward.sum() <= 0.02 * len(steps) and forward.sum() >= wraps.sum():
            days = direction * np.cumsum([0, *wraps]) if wraps.any() else np.zeros(1)
            seconds[present] += (days - days.min()) * DAY
            if wraps.any():
                report.note(f"In column {quote(name)}, times run on past midnight into the next day.")
            break
    return seconds


def with_dates(times: Moments, dates: Moments) -> Moments:
    """Times of day on the dates of a neighbouring column."""
    return dates + (times - EPOCH) % np.timedelta64(1, "D")


def is_clock(cells: Cells) -> bool:
    some = sample(cells.drop_null())
    return bool(len(some) and matches(some, r"(?:[01]?\d|2[0-3]):\d\d(?::.*| ?[ap].*)?").all())
