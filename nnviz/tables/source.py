"""From a path or a file object to bytes, and from bytes to text."""

import os
from typing import IO

import charset_normalizer

from nnviz.limits import MAX_BYTES

from .limits import check_bytes

Source = str | os.PathLike[str] | IO[bytes] | IO[str]

# A table holds too few words to tell many code pages apart, so the list is short and earlier ones win ties.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1250", "cp1251"]


def read_bytes(source: Source) -> bytes:
    try:
        if isinstance(source, str | os.PathLike):
            with open(source, "rb") as file:
                return read_bytes(file)
        if not hasattr(source, "read"):
            raise ValueError(f"A table is read from a path or a file object, not {type(source).__name__}.")
        # The same upload is read again once its user has answered a question.
        if hasattr(source, "seekable") and source.seekable():
            source.seek(0)
        content = source.read(MAX_BYTES + 1)
    except OSError as error:
        name = f" {str(error.filename)[:200]!r}" if error.filename else ""
        raise ValueError(f"Cannot read the file{name}: {error.strerror or error}.") from error
    data = content.encode("utf-8-sig", "replace") if isinstance(content, str) else content
    check_bytes(len(data))
    return data


def decode(data: bytes) -> str:
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
    )
    text = str(min(matches, key=_rank, default="\0"))
    # Loggers pad their files with NUL, and DOS ends them with Ctrl-Z.
    stripped = text.rstrip("\0\x1a").lstrip("\ufeff")
    if text == "\0" or "\0" in stripped or stripped.startswith("%PDF"):
        raise ValueError("The file is neither text in a known encoding nor a workbook. Save it as CSV UTF-8.")
    return stripped


def _rank(match: charset_normalizer.CharsetMatch) -> tuple[bool, bool, float, int]:
    return not match.bom, match.encoding != "utf_8", match.chaos, ENCODINGS.index(match.encoding)
