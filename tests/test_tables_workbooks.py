"""Workbooks: their cells, their sheets and their limits."""

import io
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pandas as pd
import pytest

from nnviz.limits import MAX_BYTES
from nnviz.tables import read_table


def xlsx(cells=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for address, value in (cells or {}).items():
            sheet[address] = value
    file = io.BytesIO()
    book.save(file)
    return file


def archive(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return file


def ods(*rows):
    """Each row is how often it repeats, and its numbers."""
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'
    row = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'
    body = "".join(row.format(repeats, "".join(map(cell.format, cells))) for repeats, cells in rows)
    content = f'<office:document-content><table:table table:name="S">{body}</table:table></office:document-content>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return archive({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def test_cells_keep_their_values():
    rows = [
        ["A title"],
        [],
        [None, "day", "number", "clock", "typed", "stamp", "lap"],
        [None, date(2024, 1, 2), 987, time(10), "1,5", datetime(2024, 1, 2, 3, 4), timedelta(hours=23)],
        [None, date(2024, 1, 3), 1.234, time(11), 2.125, datetime(2024, 1, 2, 5), timedelta(hours=25)],
        [None, "Total", 988.234],
    ]
    frame = read_table(xlsx(Data=rows))
    assert list(frame) == rows[2][1:]
    assert frame.iloc[-1].tolist() == [
        pd.Timestamp("2024-01-03"),
        1.234,
        pd.Timestamp("1970-01-01 11:00"),
        2.125,
        pd.Timestamp("2024-01-02 05:00"),
        pd.Timestamp("1970-01-02 01:00"),
    ]
    assert frame["typed"][0] == 1.5


def test_sheets():
    file = xlsx(Cover=[["Published", 2024]], Empty=[], A=[["x", "y"], [1, 2], [3, 4]], B=[["u", "v"], [5, 6]])
    frame = read_table(file)
    assert (frame.attrs["sheet"], frame.attrs["sheets"]) == ("A", ["Cover", "Empty", "A", "B"])
    assert list(read_table(file, sheet="B")) == ["u", "v"]
    with pytest.raises(ValueError, match='no sheet "C"'):
        read_table(file, sheet="C")
    with pytest.raises(ValueError, match="empty"):
        read_table(file, sheet="Empty")


def test_ods():
    assert read_table(ods((1, [1, 2.5]), (2, [3, 4]))).to_numpy().tolist() == [[1, 2.5], [3, 4], [3, 4]]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: xlsx({"B1048576": 1}, A=[[1, 2]]), "more rows"),
        (lambda: xlsx({"XFD2": 1}, A=[[1, 2]]), "more columns"),
        (lambda: xlsx({"CA900000": 1}, A=[[1, 2]]), "more cells"),
        (lambda: ods((2_000_000, [1, 2])), "more rows"),
        (lambda: archive({"xl/workbook.xml": " " * (MAX_BYTES + 1)}), "unpacked workbook"),
        (lambda: archive({"table.csv": "1,2"}), "ZIP archive"),
        (lambda: io.BytesIO(xlsx(A=[[1, 2]]).getvalue()[:500]), "damaged"),
        (lambda: io.BytesIO(b"\xd0\xcf\x11\xe0" + bytes(600)), "damaged"),
    ],
)
def test_bad_workbooks_name_the_cause(make, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(make())
