"""Excel and OpenDocument workbooks. A sheet is turned into tab-separated text and read like any other."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import timedelta
from xml.parsers import expat

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from .limits import check_bytes, check_cells, check_shape
from .report import quote

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
EXTENT = "A sheet, from its first cell to its farthest,"
FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)?r\s*=\s*["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, OLD_EXCEL))


class Workbook:
    def __init__(self, data: bytes) -> None:
        try:
            if data.startswith(ZIP):
                _check_archive(data)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        except PasswordError as error:
            raise ValueError("The workbook is protected by a password. Save a copy without one.") from error
        except (
            CalamineError,
            zipfile.BadZipFile,
            zlib.error,
            expat.ExpatError,
            RuntimeError,
            EOFError,
        ) as error:
            raise ValueError(f"The workbook is damaged or of an unknown kind: {error}") from error
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
        self.sheets = [sheet.name for sheet in sheets]

    def text(self, name: str) -> str:
        if name not in self.sheets:
            raise ValueError(f"There is no sheet {quote(name)}. Choose from {', '.join(map(quote, self.sheets))}.")
        try:
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
        except CalamineError as error:
            raise ValueError(f"The sheet {quote(name)} cannot be read: {error}") from error
        if sheet.end is None:
            return ""
        check_shape(sheet.end[0] + 1, sheet.end[1] + 1, what=EXTENT)
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        for row in sheet.iter_rows():
            writer.writerow(map(_cell_text, row))
            # Many cells can point at one long string, which the archive holds only once.
            check_bytes(text.tell(), "The unpacked workbook")
        return text.getvalue()


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal keeps a true 1.234 from being mistaken for a thousand and more.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    if isinstance(cell, timedelta) and cell >= timedelta(0):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return str(cell).replace("\n", " ").replace("\r", "")


def _check_archive(data: bytes) -> None:
    """Calamine fills the whole rectangle around a sheet's cells, so its size is checked beforehand."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()), "The unpacked workbook")
        names = archive.namelist()
        if "content.xml" in names:
            _check_ods(archive.read("content.xml"))
        elif any(name.endswith("workbook.xml") for name in names):
            for name in names:
                _check_xlsx(archive.read(name))
        else:
            raise ValueError("The file is a ZIP archive but no xlsx or ods workbook. Unpack it or save it as one.")


def _check_xlsx(xml: bytes) -> None:
    rows, letters = 0, {b""}
    for found in _in_pieces(xml):
        rows = max(rows, max((int(row) for _, row in found), default=0))
        letters.update(column.upper() for column, _ in found)
    last = max(letters, key=lambda name: (len(name), name))
    columns = sum((letter - ord("@")) * 26**power for power, letter in enumerate(last[::-1][:4]))
    check_shape(rows, columns, what=EXTENT)


def _in_pieces(xml: bytes) -> Iterator[list[tuple[bytes, bytes]]]:
    """The cell addresses, a megabyte of XML at a time to save memory. Pieces overlap so as to miss none."""
    for start in range(0, len(xml), 2**20):
        yield FILLED_CELL.findall(xml, start, start + 2**20 + 1000)


def _check_ods(xml: bytes) -> None:
    """Rows and cells of an ods file have no address, but a count of how often they repeat."""
    row = column = rows = columns = earlier_sheets = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, rows, columns, earlier_sheets
        if tag == "table:table":
            earlier_sheets += rows * columns
            row = rows = columns = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                rows, columns = row, max(columns, column)
                check_shape(rows, columns, what=EXTENT)
                check_cells(earlier_sheets + rows * columns, "The workbook")

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.Parse(xml, True)
