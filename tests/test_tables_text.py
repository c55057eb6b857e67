"""Text tables: encodings, separators, and what surrounds the data."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnviz.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS
from nnviz.tables import read_table

ROWS = [[1.5, 10.25], [2.5, -20.5], [3.5, 30.75]]
BODY = "1.5,10.25\n2.5,-20.5\n3.5,30.75\n"
PLAIN = "x,y\n" + BODY


def read(text, **keywords):
    return read_table(io.StringIO(text), **keywords)


def notes(frame):
    return " ".join(frame.attrs["notes"])


SAME_TABLE = {
    "semicolons": PLAIN.replace(",", ";").replace(".", ","),
    "tabs": PLAIN.replace(",", "\t").replace(".", ","),
    "spaces": PLAIN.replace(",", "   "),
    "spaces and decimal commas": PLAIN.replace(",", " ").replace(".", ","),
    "tabs to align": "x\t\ty\n1.5\t\t10.25\n2.5\t-20.5\n3.5\t\t\t30.75\n",
    "padded commas": PLAIN.replace(",", " , "),
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "trailing separators": PLAIN.replace("\n", ",\r\n"),
    "empty leading columns": "".join(f",,{line}\n" for line in PLAIN.split()),
    "quoted": '"x","y"\n"1,5","10,25"\n"2,5","-20,5"\n"3,5","30,75"\n',
    "sep line": "sep=:\n" + PLAIN.replace(",", ":"),
    "Markdown": "```\n| x | y |\n|---|--:|\n| 1.5 | 10.25 |\n| 2.5 | -20.5 |\n| 3.5 | 30.75 |\n```\n",
    "title": "Run 12 of 2024, second try\n\n" + PLAIN,
    "long preamble": "".join(f"Setting {n},{n}\n" for n in range(40)) + PLAIN,
    "numbers in the preamble": "Calibration\n0.5,0.7\n\n" + PLAIN,
    "commented header": "# made by a logger\n# x y\n" + BODY.replace(",", " "),
    "comments": '# an "open quote\nx,y\n1.5,10.25\n# 9,9\n2.5,-20.5\n3.5,30.75\n',
    "first row commented out": "x,y\n# 9,9\n# wrong, again\n" + BODY,
    "labelled header": "Data:  x  y\n" + BODY.replace(",", " "),
    "units with a currency": "x,y\n$,%\n" + BODY,
    "units": "x,y\ns,mV\n" + BODY,
    "units in brackets": "x,y\n[furlong],(ell)\n" + BODY,
    "group names": "Input,Output\n" + PLAIN,
    "blank rows": "x,y\n\n1.5,10.25\n,\n  \n2.5,-20.5\n3.5,30.75\n,\n",
    "header again": "x,y\n1.5,10.25\n2.5,-20.5\n\nx,y\n3.5,30.75\n",
    "total and footnote": PLAIN + "Total,20.5\n\nSource: a survey of 2020\n1) provisional\n",
    "second table": PLAIN + "\nu,v\n7,8\n9,10\n",
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_layouts_give_the_same_table(text):
    frame = read(text)
    assert list(frame) == ["x", "y"]
    assert frame.to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *[("Höhe °C", encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")],
        *[(name, "cp1252") for name in ("Durée à", "Größe m³", "µm €", "año", "Måling")],
        ("Температура", "cp1251"),
        ("−€", "utf-8"),
        ("温度", "utf-8"),
    ],
)
@pytest.mark.parametrize("copies", [1, 300])
def test_encodings(name, encoding, copies):
    frame = read_table(io.BytesIO(f"x,{name}\n{BODY * copies}".encode(encoding)))
    assert list(frame) == ["x", name]


def test_paths_and_a_file_read_twice(tmp_path):
    path = tmp_path / "table.xlsx"
    path.write_text(PLAIN)
    upload = io.BytesIO(PLAIN.encode())
    for source in (path, str(path), upload, upload):
        assert read_table(source).to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    ("text", "names", "last_row"),
    [
        (BODY, ["Column 1", "Column 2"], ROWS[-1]),
        ("A title\n" + BODY, ["Column 1", "Column 2"], ROWS[-1]),
        ("3\n" + BODY, ["Column 1", "Column 2"], ROWS[-1]),
        ("a,a,,a (2)\n1,2,3,4\n", ["a", "a (3)", "Column 3", "a (2)"], [1, 2, 3, 4]),
        ("#,y\n1,2.5\n2,3.5\n", ["#", "y"], [2, 3.5]),
        ("x,y\n1.5,2,3\n2.5,4,5\n", ["x", "y", "Column 3"], [2.5, 4, 5]),
        ('"x" "y"\n"1" 5 6\n"2" 7 8\n', ["Column 1", "x", "y"], [2, 7, 8]),
        ("Time (s) Force (N)\n1 2\n3 4\n", ["Time (s)", "Force (N)"], [3, 4]),
        ("Wall time  Peak force\n1 2\n3 4\n", ["Wall time", "Peak force"], [3, 4]),
        ('"Wall\ntime",y\n1,2\n3,4\n', ["Wall time", "y"], [3, 4]),
        ("Land,2019,2020\nA,1.5,2.5\nB,3,4\n", ["Land", "2019", "2020"], ["B", 3, 4]),
        ("nm,10,20\n400,1.5,2.5\n410,3,4\n", ["nm", "10", "20"], [410, 3, 4]),
        ("site\tx\nPit 1\t3\nPit 2\t4\n", ["site", "x"], ["Pit 2", 4]),
        ('site,x\n"Hill, top",3\n"5"" pipe",4\n', ["site", "x"], ['5" pipe', 4]),
        ("site      x\nNew York  3\nRome      4\n", ["site", "x"], ["Rome", 4]),
        ("sex,n\nMen,1\nTotal,3\nMen,2\nTotal,5\n", ["sex", "n"], ["Total", 5]),
        ("site,n\nA,1\nB,3\nTotal,4\n", ["site", "n"], ["B", 3]),
        ("a\tb\tflag\n16N\t16N\t1S\n1\t2\t*\n3\t4\t*\n", ["a", "b", "flag"], [3, 4, "*"]),
        ("t v\n2024-01-05 10:00 1\n2024-01-05 11:00 2\n", ["t", "v"], [pd.Timestamp("2024-01-05 11:00"), 2]),
    ],
)
def test_names(text, names, last_row):
    frame = read(text)
    assert list(frame) == names
    assert frame.iloc[-1].tolist() == last_row


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c\n1,2,3\n4,,6\n7,8\n9,10,11\n",
        "a   b   c\n1   2   3\n4       6\n7   8\n9  10  11\n",
        "a b c\n1 2 3\n4  6\n7 8 \n9 10 11\n",
        "a\tb\tc\n1\t2\t3\n4\t\t6\n7\t8\t\n9\t10\t11\n",
    ],
)
def test_gaps_stay_in_their_columns(text):
    np.testing.assert_array_equal(read(text), [[1, 2, 3], [4, np.nan, 6], [7, 8, np.nan], [9, 10, 11]])


def test_a_row_torn_by_a_comma_is_left_empty():
    frame = read("x,y\n1,900\n2,1,200\n3,950\n")
    np.testing.assert_array_equal(frame["y"], [900, np.nan, 950])
    assert "line 3" in notes(frame)


@pytest.mark.parametrize(("first_row", "expected"), [("1,about 5", [1, np.nan]), ("about 1,5", [np.nan, 5])])
def test_a_bad_first_row_is_not_taken_for_the_header(first_row, expected):
    frame = read(f"x,y\n{first_row}\n{BODY}")
    assert list(frame) == ["x", "y"]
    np.testing.assert_array_equal(frame.iloc[0], expected)


def test_notes_say_what_was_skipped():
    said = notes(read("A title\nx,y\ns,mV\n" + BODY + "Total,20.5\n"))
    assert all(words in said for words in ("1 line of titles", '"s, mV"', "Total"))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \n,,\n", "empty"),
        (b"x,y\n", "no data rows"),
        (b"# nothing\n", "only comments"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "neither text"),
        (b"<html><body>1,2</body></html>", "HTML"),
        (b'x,y\n1,2\n3,"4\n5,6\n', "line 3 is never closed"),
        (b"x,y\n1,5,2,25\n2,5,3,75\n", "between and inside numbers"),
    ],
)
def test_bad_files_name_the_cause(data, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(io.BytesIO(data))


def test_bad_arguments_name_the_cause(tmp_path):
    with pytest.raises(ValueError, match=r"absent\.csv"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(ValueError, match="path or a file object"):
        read_table(3)
    for keyword in ("decimal", "dayfirst", "sheet"):
        with pytest.raises(ValueError, match=keyword):
            read(PLAIN, **{keyword: "other"})


@pytest.mark.parametrize(
    ("piece", "copies", "cause"),
    [
        (b"1", MAX_BYTES + 1, "50 MB"),
        (b"1,2\n", MAX_ROWS + 1, "more rows"),
        (b"1,2\n", 3 * MAX_ROWS, "more rows"),
        (b"1,", MAX_COLUMNS + 1, "more columns"),
    ],
)
def test_limits(piece, copies, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(io.BytesIO(piece * copies))


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.sampled_from([*'\n\n,;\t "#-:.a', "1", "2.5", "1/2/2020", "10:30", "Jan"]), max_size=30))
def test_any_text_gives_a_table_or_a_value_error(pieces):
    try:
        frame = read("".join(pieces), dayfirst=True)
    except ValueError as error:
        assert type(error).__module__ in ("builtins", "nnviz.tables.report")
    else:
        assert len(frame) and frame.columns.is_unique
