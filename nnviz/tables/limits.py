"""Refuses a table that is too large."""

from nnviz.limits import MAX_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, MB

# Titles, headers and footers are not data rows, so the checks that run before they are found allow for them.
SPARE_ROWS = 5_000


def check_bytes(size: int, what: str = "The file") -> None:
    if size > MAX_BYTES:
        raise ValueError(f"{what} is larger than the limit of {MAX_BYTES // MB} MB.")


def check_shape(rows: int = 0, columns: int = 0, *, spare: int = SPARE_ROWS, what: str = "The table") -> None:
    if rows > MAX_ROWS + spare:
        raise ValueError(f"{what} has more rows than the limit of {MAX_ROWS:,}.")
    if columns > MAX_COLUMNS:
        raise ValueError(f"{what} has more columns than the limit of {MAX_COLUMNS:,}.")
    check_cells(rows * columns, what)


def check_cells(cells: int, what: str = "The table") -> None:
    if cells > MAX_CELLS:
        raise ValueError(f"{what} has more cells than the limit of {MAX_CELLS:,}.")
