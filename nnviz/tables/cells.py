"""What a cell's text looks like. Whole columns are matched at once, by Arrow's regular expressions."""

from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Cells: TypeAlias = pa.Array
Mask: TypeAlias = NDArray[np.bool_]
Positions: TypeAlias = NDArray[np.int64]

NOTHING = "|#?n/?a|nan|null"  # missing even among text, where a dash or "none" may mean something
MISSING = (
    r"[-–—−_.*?/:… ]*|[-+]?nan|n\.?[/ ]?[ad]\.?|nat|null|\\n|none|nil|missing|no ?data|k\.a\.|<na>|\(na\)"
    r"|#(?:n/a|nv|[a-z/0]+[!?]|#*)"
)

_EXPONENT = r"(?:[ed][-+]?\d+)?"
CURRENCY = r"(?:(?:us|[acr])?\$|[€£¥₹₩₽]|usd|eur|gbp|chf|kr\.?|zł)"
UNIT = (
    r"(?:[%‰]|[°º] ?[cfk]?|deg ?[cf]?|[kcmµμun]?(?:m[23²³]?|g|s|l|v|a|w|wh|j|pa|hz|bar|mol|ohm)"
    r"(?:/[a-z23²³]+)?|k|h|hpa|min|sec|ppm|ppb|db|rpm|psi|ft|lbs?|mph)"
)


def _number(mark: str, group: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:(?:{group}\d\d)*(?:{group}\d{{3}})+|(?:[ ']\d{{3}})+)"
    return rf"(?:(?:\d+|{grouped})(?:{mark}\d*)?|{mark}\d+){_EXPONENT}"


WITH_POINT = _number(r"\.", ",")
WITH_COMMA = _number(",", r"\.")
_NUMBER = (
    rf"\(?[-+]?(?:{CURRENCY} ?)?[-+]?(?:{WITH_POINT}|{WITH_COMMA}|inf|infinity)"
    rf"(?: ?{CURRENCY}| ?[%°]| ?°[cf]| {UNIT})?[-)]?"
)

# English, German, French, Spanish, Italian and Dutch.
MONTHS = [
    "jan|january|januar|jänner|janv|janvier|ene|enero|gen|gennaio|januari",
    "feb|february|februar|févr?|février|febrero|febbraio|februari",
    "mar|march|mär|mrz|märz|mars|marzo|mrt|maart",
    "apr|april|avr|avril|abr|abril|aprile",
    "may|mai|mayo|mag|maggio|mei",
    "jun|june|juni|juin|junio|giu|giugno",
    "jul|july|juli|juil|juillet|julio|lug|luglio",
    "aug|august|août|ago|agosto|augustus",
    "sept?|september|septembre|septiembre|set|settembre",
    "oct|october|okt|oktober|octobre|octubre|ott|ottobre",
    "nov|november|novembre|noviembre",
    "dec|december|dez|dezember|déc|décembre|dic|diciembre|dicembre",
]
WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
_MONTH = f"(?:{'|'.join(MONTHS)})"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    rf"(?:{WEEKDAY},? )?(?:\d{{1,4}}[-/.] ?\d\d?[-/.] ?\d{{1,4}}\.?|\d{{8}}"
    r"|\d{4}[-/m]\d\d?|\d\d?[-/]\d{4}"
    rf"|\d{{4}}[- ]?q[1-4]|q[1-4][- ]?\d{{4}}|\d{{4}}年\d\d?月(?:\d\d?日)?"
    rf"|(?:(?:{_DAY}|\d{{4}})[-/. ]*)?{_MONTH}[-/., ]*(?:{_DAY}[-/., ]+)?\d{{1,4}}|\d{{4}}[-/ ]{_MONTH})"
)
_TIME = r"\d{1,4}:\d\d(?::\d\d)?(?:[.,:]\d+)? ?(?:[ap]\.?m\.?)? ?[a-z]{0,4} ?(?:[-+]\d\d?:?(?:\d\d)?)?"
MOMENT = rf"{_DATE}(?:[ t_,:]+{_TIME})?|{_TIME}"
VALUE = f"{_NUMBER}|{MOMENT}"

_LOOKALIKES = {"-": "−–‐‑－", " ": "\u00a0\u202f\u2009", "'": "’", ".": "．"} | {
    str(digit): chr(ord("０") + digit) for digit in range(10)
}


def flags(booleans: Cells) -> Mask:
    return np.asarray(booleans.fill_null(False))


def contains(cells: Cells, pattern: str) -> Mask:
    return flags(pc.match_substring_regex(cells, f"(?i){pattern}"))


def matches(cells: Cells, pattern: str) -> Mask:
    return contains(cells, f"^(?:{pattern})$")


def replace(cells: Cells, pattern: str, replacement: str = "") -> Cells:
    return pc.replace_substring_regex(cells, f"(?i){pattern}", replacement)


def strings(texts: list[Any]) -> Cells:
    return pa.array(texts, pa.string())


def raw(cells: Cells) -> bytes:
    """All the cells' text in one piece, the quickest place to rule a character out."""
    return bytes(cells.buffers()[2] or b"")


def plain(cells: Cells) -> Cells:
    """Typographic signs, spaces and digits as ASCII. Unicode's normal form would also turn 10² into 102."""
    text = raw(cells)
    if text.isascii():
        return cells
    for ascii_sign, signs in _LOOKALIKES.items():
        for sign in signs:
            if sign.encode() in text:
                cells = pc.replace_substring(cells, sign, ascii_sign)
    return cells


def is_value(cells: Cells) -> Mask:
    """Whether each cell looks like a number, a date or a time."""
    return matches(plain(cells), VALUE)


def spread(length: int, most: int) -> Positions:
    """Up to `most` evenly spaced positions."""
    return np.linspace(0, length - 1, min(length, most)).astype(np.int64)


def sample(cells: Cells, most: int = 200) -> Cells:
    return cells.take(spread(len(cells), most))


def first(cells: Cells, where: Mask) -> str:
    return str(cells[int(where.argmax())].as_py())
