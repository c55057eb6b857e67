"""Numbers, dates and times, and the cases that can be read in two ways."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnviz.tables import AmbiguousTable, read_table

NAN = np.nan


def table(cells, separator="\t", name="v", **keywords):
    """A table with these cells, written with " | " between them, in its second column."""
    quoted = [f'"{cell}"' if separator in cell else cell for cell in cells.split(" | ")]
    lines = [f"n{separator}{name}", *(f"{row}{separator}{cell}" for row, cell in enumerate(quoted))]
    return read_table(io.StringIO("\n".join(lines)), **keywords)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("-.18 | +2. | 1E3 | 1.5D-02", [-0.18, 2, 1000, 0.015]),
        ("−1,5 | ２ | 1,5e2", [-1.5, 2, 150]),
        ("1,234.5 | 2,000 | 12,34,567", [1234.5, 2000, 1234567]),
        ("1.234,5 | 2.000", [1234.5, 2000]),
        ("1 234,5 | 2\u202f000 | 3\xa0000", [1234.5, 2000, 3000]),
        ("1'234.5 | 2’000", [1234.5, 2000]),
        ("0,125 | 1,234", [0.125, 1.234]),
        ("1.125 | 2.250", [1.125, 2.25]),
        ("1.5 | 2,5", [1.5, 2.5]),
        ("12% | 7.5 %", [12, 7.5]),
        ("$1,200.50 | -$3 | ($4.00)", [1200.5, -3, -4]),
        ("1,50 € | 2,00- €", [1.5, -2]),
        ("20.5 °C | 21°C", [20.5, 21]),
        ("1 | NA | *** | - | #DIV/0! |  | n/a | 2", [1, NAN, NAN, NAN, NAN, NAN, NAN, 2]),
        ("1 | -inf | 2", [1, -np.inf, 2]),
        ("1 | <0.5 | 10² | 2 | 3", [1, NAN, NAN, 2, 3]),
        ("315.7 | -99.99 | 317.5", [315.7, NAN, 317.5]),
        ("-1200 | -999 | 300", [-1200, -999, 300]),
        ("1 | 3k | MM | 2 | 4", [1, NAN, NAN, 2, 4]),
        ("2009-10 | 2010-11", [2009, 2010]),
        ("1990 | 1991 | 1992", [1990, 1991, 1992]),
        ("1700000000 | 1700000060", [1700000000, 1700000060]),
        ("20240101 | 20240199 | 20240102 | 20240103", [20240101, 20240199, 20240102, 20240103]),
    ],
)
def test_numbers(cells, expected):
    column = table(cells)["v"]
    assert column.dtype == np.float64
    np.testing.assert_array_equal(column, expected)


@pytest.mark.parametrize(
    "cells", ["1 kg | 500 g", "52.5 N | 13.5 S", "A1 | B2 | 3", "Jan 11 | Jan 12", "1.2.3.4 | 1.2.3.5"]
)
def test_text_stays_text(cells):
    assert table(cells)["v"].tolist() == cells.split(" | ")


def test_a_note_names_a_cell_that_is_no_number():
    assert '"about 2" in row 2' in table("1 | about 2 | 3").attrs["notes"][-1]


@pytest.mark.parametrize(
    ("cells", "separator", "as_point", "as_comma"),
    [
        ("1,234 | 2,500", "\t", [1234, 2500], [1.234, 2.5]),
        ("1,234 | 2,500", ",", [1234, 2500], [1.234, 2.5]),
        ("1.234 | 2.500", ";", [1.234, 2.5], [1234, 2500]),
        ("987 | 1.234", "\t", [987, 1.234], [987, 1234]),
    ],
)
def test_an_unclear_decimal_mark_is_asked_about(cells, separator, as_point, as_comma):
    with pytest.raises(AmbiguousTable, match="decimal=") as caught:
        table(cells, separator)
    assert caught.value.option == "decimal"
    assert '"v"' in caught.value.question and "234" in caught.value.question
    found = {mark: table(cells, separator, decimal=mark)["v"].tolist() for mark in caught.value.choices.values()}
    assert found == {".": as_point, ",": as_comma}


def test_the_file_can_settle_the_decimal_mark():
    assert table("1,234 | 2,500", ";")["v"].tolist() == [1.234, 2.5]
    assert table("987 | 1,234", ",")["v"].tolist() == [987, 1234]
    assert read_table(io.StringIO("a;b\n0,5;1.234\n1,5;2.500"))["b"].tolist() == [1234, 2500]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("2024-01-31 |  | 2024-02-01T10:30", "2024-01-31 NaT 2024-02-01T10:30"),
        ("2024/1/31 | 2024/2/30 | 2024/3/1", "2024-01-31 NaT 2024-03-01"),
        ("01/02/2024 | 13/02/2024", "2024-02-01 2024-02-13"),
        ("1/2/24 | 1/13/24", "2024-01-02 2024-01-13"),
        ("01/01/1999 | 01/01/2000", "1999-01-01 2000-01-01"),
        ("01.02.65 | 13.02.65", "1965-02-01 1965-02-13"),
        ("24-01-11 | 24-01-12 | 24-01-13", "2024-01-11 2024-01-12 2024-01-13"),
        ("31 Jan 2024 | 1-Feb-24 | 02MAR2024", "2024-01-31 2024-02-01 2024-03-02"),
        ("Monday, January 1st, 2024 | Sept. 3, 2024", "2024-01-01 2024-09-03"),
        ("3. März 2024 | 1 déc. 2024", "2024-03-03 2024-12-01"),
        ("01/01/20 | 01/01/21 | 01/01/22", "2020-01-01 2021-01-01 2022-01-01"),
        ("09.2024 | 10.2024", "2024-09 2024-10"),
        ("20240131T101500 | 20240131T101600", "2024-01-31T10:15 2024-01-31T10:16"),
        ("31.01.2024 10.15.00 | 31.01.2024 10.16.00", "2024-01-31T10:15 2024-01-31T10:16"),
        ("10:15 31/01/2024 | 10:16 31/01/2024", "2024-01-31T10:15 2024-01-31T10:16"),
        ("Mon Jan  8 10:15:00 2024 | Wed Jan 31 10:16:00 2024", "2024-01-08T10:15 2024-01-31T10:16"),
        ("2024-01-31 99:00 | 2024-01-31 10:00", "NaT 2024-01-31T10"),
        ("2024-01 | 2024-02", "2024-01 2024-02"),
        ("2024M11 | 12/2024 | Jan 2025", "2024-11 2024-12 2025-01"),
        ("Jan-99 | Feb-99", "1999-01 1999-02"),
        ("2024 Q1 | 2024Q4", "2024-01 2024-10"),
        ("19580329 | 19580405 | 19580412 | 19580419", "1958-03-29 1958-04-05 1958-04-12 1958-04-19"),
        ("1/31/2024 12:05 AM | 1/31/2024 1:05:30 pm", "2024-01-31T00:05 2024-01-31T13:05:30"),
        ("31.01.2024 10:00:00,25 | 31.01.2024 24:00:00", "2024-01-31T10:00:00.25 2024-02-01"),
        ("2024-01-31T10:00+01:00 | 2024-01-31T11:00+01:00", "2024-01-31T10:00 2024-01-31T11:00"),
        ("2024-10-27 02:30+02:00 | 2024-10-27 02:30+01:00", "2024-10-27T00:30 2024-10-27T01:30"),
        ("2024-11-03 01:30 EDT | 2024-11-03 01:30 EST", "2024-11-03T05:30 2024-11-03T06:30"),
        ("23:58 | 23:59 | 00:01", "1970-01-01T23:58 1970-01-01T23:59 1970-01-02T00:01"),
        ("00:01 | 23:59 | 23:58", "1970-01-02T00:01 1970-01-01T23:59 1970-01-01T23:58"),
        ("22:00 | 3:00 | 9:00 | 5:00", "1970-01-01T22 1970-01-01T03 1970-01-01T09 1970-01-01T05"),
        ("23:00:00 | 25:00:00", "1970-01-01T23 1970-01-02T01"),
        ("01:02.5 | 59:00.0", "1970-01-01T00:01:02.5 1970-01-01T00:59"),
    ],
)
def test_dates_and_times(cells, expected):
    np.testing.assert_array_equal(table(cells)["v"].to_numpy(), np.array(expected.split(), "datetime64[us]"))


def test_a_name_makes_a_few_packed_dates_clear():
    assert table("202401 | 202402", name="month")["month"].dt.month.tolist() == [1, 2]
    assert table("202401 | 202402", name="sales")["sales"].tolist() == [202401, 202402]


@pytest.mark.parametrize("cells", ["01/02/2024 | 01/03/2024", "01/02/2024 | 13/01/2024 | 01/14/2024"])
def test_unclear_dates_are_asked_about(cells):
    with pytest.raises(AmbiguousTable, match="dayfirst=") as caught:
        table(cells)
    error = caught.value
    assert error.option == "dayfirst" and '"v"' in error.question and "01/02/2024" in error.question
    months = {label: table(cells, dayfirst=value)["v"][0].month for label, value in error.choices.items()}
    assert months == {"Day first": 2, "Month first": 1}


def test_dotted_dates_are_day_first_with_a_warning():
    cells = "09.01.2014 | 10.01.2014"
    with pytest.warns(UserWarning, match="dayfirst"):
        frame = table(cells)
    assert frame["v"][0] == pd.Timestamp("2014-01-09")
    assert frame.attrs["assumed"]["option"] == "dayfirst"
    other = table(cells, dayfirst=False)
    assert other["v"][0] == pd.Timestamp("2014-09-01") and "assumed" not in other.attrs


def test_times_take_the_date_beside_them():
    frame = read_table(io.StringIO("Date,Time,v\n2024-01-05,10:00,1\n2024-01-08,09:00,2\n"))
    assert frame["Time"].tolist() == [pd.Timestamp("2024-01-05 10:00"), pd.Timestamp("2024-01-08 09:00")]


FLOATS = st.floats(-90, 900, allow_subnormal=False) | st.floats(1e7, 1e300)


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(
    st.lists(st.tuples(FLOATS, FLOATS), min_size=1, max_size=8),
    st.sampled_from([(",", "."), (";", ","), ("\t", ","), (" ", "."), (" ", ",")]),
)
def test_what_pandas_writes_comes_back_exactly(rows, dialect):
    separator, decimal = dialect
    frame = pd.DataFrame(rows, columns=["a", "b"])
    text = frame.to_csv(sep=separator, decimal=decimal, index=False)
    pd.testing.assert_frame_equal(read_table(io.StringIO(text), decimal=decimal), frame, check_exact=True)
