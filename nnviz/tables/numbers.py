"""Columns of numbers, with a decimal point or a decimal comma."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cells import (
    CURRENCY,
    UNIT,
    WITH_COMMA,
    WITH_POINT,
    Cells,
    Mask,
    contains,
    first,
    matches,
    raw,
    replace,
    sample,
)
from .report import AmbiguousTable, Report, count, quote

Floats = NDArray[np.float64]

NEGATIVE_MARKS = [-99.9, -99.99, -999, -999.9, -999.99, -999.25, -9999, -9999.9, -9999.99, -99999, -999999]
POSITIVE_MARKS = [999.9, 999.99, 9999, 9999.9, 99999, 999999]


@dataclass
class Numbers:
    """A column of numbers whose decimal mark is yet to be chosen."""

    name: str
    cells: Cells
    fits_point: Mask
    fits_comma: Mask
    two_way: Mask  # cells such as 1,234, whose value depends on the mark
    unit: str

    @property
    def marks(self) -> set[str]:
        """The decimal marks that some cell proves."""
        proofs = {".": self.fits_point & ~self.fits_comma, ",": self.fits_comma & ~self.fits_point}
        return {mark for mark, proof in proofs.items() if proof.any()}


def find_numbers(name: str, cells: Cells) -> Numbers | None:
    """The column as numbers, unless most of its cells are something else."""
    present = cells.drop_null()
    if len(present) > 1000 and find_numbers(name, sample(present)) is None:
        return None
    unit = ""
    point, comma = _fits(cells)
    if (point | comma).sum() < len(present):
        cells, unit = _undress(cells, ~(point | comma))
        point, comma = _fits(cells)
    if 2 * (point | comma).sum() < len(present):
        return None
    both = point & comma
    two_way = both & contains(cells, "[.,]") if both.any() else both
    return Numbers(name, cells, point, comma, two_way, unit)


def _fits(cells: Cells) -> tuple[Mask, Mask]:
    point, comma = (matches(cells, rf"[-+]?(?:{form}|inf|infinity)") for form in (WITH_POINT, WITH_COMMA))
    return point, comma


def _undress(cells: Cells, odd: Mask) -> tuple[Cells, str]:
    """Take off the currency sign or unit that the cells share, and read an accountant's minus."""
    dressed = cells.filter(odd)
    some = sample(cells.filter(contains(cells, r"\d")))
    signs = pc.extract_regex(some, rf"(?i)(?P<sign>{CURRENCY}|[^\d ]*[^\d )]\)?$)")
    found = [sign.rstrip(")") for sign in pc.struct_field(signs, "sign").drop_null().to_pylist()]
    units = pa.array(found, pa.string())
    units = units.filter(matches(units, f"{CURRENCY}|{UNIT}"))
    unit = ""
    # A column that mixes g and kg is not one of numbers, and W, S and M may be west, south and million.
    shared = len(units.unique()) == 1 and (2 * len(units) > len(some) or matches(units, CURRENCY).all())
    if shared and units[0].as_py() not in ("W", "S", "M"):
        unit = units[0].as_py()
        dressed = pc.replace_substring(dressed, unit, "", max_replacements=1)
        dressed = pc.utf8_trim_whitespace(dressed)
    if contains(dressed, r"[-)]$|^[-+] ").any():
        dressed = replace(dressed, r"^\( ?([\d.,' ]*\d) ?\)$|^([\d.,' ]*\d)-$|^- (\d.*)", r"-\1\2\3")
    return pc.replace_with_mask(cells, odd, dressed), unit


def choose_mark(column: Numbers, decimal: str | None, file_marks: set[str], separator: str) -> str:
    """The decimal mark for the column's two-way cells: from the column, the keyword, the file or custom."""
    if not column.two_way.any():
        return "."
    if len(column.marks) == 1:
        return column.marks.pop()
    if decimal:
        return decimal
    if len(file_marks) == 1:
        return next(iter(file_marks))

    example = first(column.cells, column.two_way)
    sign = "," if "," in example else "."
    # 987 next to 1,234 suggests thousands, though it could be a decimal that lost its zeros.
    hundreds = matches(column.cells, r"[-+]?[1-9]\d\d").any()
    if not column.marks:
        if separator == "," and (sign == "." or hundreds):
            return "."
        if not hundreds and not file_marks and sign == ("," if separator == ";" else "."):
            return sign
    whole, decimals = example.replace(sign, ""), example.replace(sign, ".")
    labels = {sign: f"Decimal mark ({decimals})", ",."[sign == ","]: f"Thousands separator ({whole})"}
    question = f"In column {quote(column.name)}, does {example} mean {decimals} or {whole}?"
    raise AmbiguousTable("decimal", question, {label: mark for mark, label in labels.items()})


def to_floats(column: Numbers, mark: str, report: Report) -> Floats:
    comma = column.fits_comma & (~column.fits_point | (column.two_way & (mark == ",")))
    point = column.fits_point & ~comma
    values = np.full(len(column.cells), np.nan)
    for rows, group in ((point, ","), (comma, ".")):
        if rows.any():
            values[rows] = _cast(column.cells.filter(rows), group)
    if comma.any() and contains(column.cells.filter(comma)[:1000], ",").any():
        report.note("Read commas in numbers as decimal commas.")
    if column.two_way.any() and mark not in (example := first(column.cells, column.two_way)):
        whole = f"{values[column.two_way.argmax()]:.0f}"
        report.note(f"In column {quote(column.name)}, read {example} as {whole}.")
    if column.unit:
        report.note(f"In column {quote(column.name)}, dropped the {quote(column.unit)} from the numbers.")
    return _without_sentinels(column.name, values, report)


def _cast(cells: Cells, group: str) -> Floats:
    text = raw(cells)
    for old, new in ((group, ""), (" ", ""), ("'", ""), (",", "."), ("d", "e"), ("D", "e")):
        if old.encode() in text:
            cells = pc.replace_substring(cells, old, new)
    return np.asarray(cells.cast(pa.float64()))


def _without_sentinels(name: str, values: Floats, report: Report) -> Floats:
    """Instruments write -999 and the like for no reading. Such a value counts if it stands far apart."""
    marked = np.isin(values, NEGATIVE_MARKS + POSITIVE_MARKS)
    rest = values[~marked & np.isfinite(values)] if marked.any() else values[:0]
    if len(rest) < 2:
        return values
    low, high = rest.min(), rest.max()
    for mark in np.unique(values[marked]):
        hits = values == mark
        below = mark < 0 and (low >= 0 or low - mark > high - low)
        above = mark > 0 and hits.sum() > 1 and mark - high > 3 * (high - low)
        if below or above:
            values[hits] = np.nan
            report.note(f"In column {quote(name)}, read {mark:g} as missing ({count(int(hits.sum()), 'cell')}).")
    return values
