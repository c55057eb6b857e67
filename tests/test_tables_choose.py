"""Proposing columns and selecting rows."""

import numpy as np
import pandas as pd
import pytest

from nnviz.tables import propose_columns, select, spans_decades, usable_columns

COUNT, A, B, SAME = [1.0, 2, 3], [0.5, 0.7, 1.9], [9.0, 4, 6], [7.0, 7, 7]
DATES = pd.date_range("2024-01-01", periods=3)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"a": A, "b": B}, "a b"),
        ({"n": COUNT, "a": A, "b": B}, "a b"),
        ({"id": [11.0, 15, 19], "a": A, "b": B}, "a b"),
        ({"day": COUNT, "a": A, "b": B}, "day a"),
        ({"n": COUNT, "a": A}, "n a"),
        ({"n": COUNT, "k": SAME, "a": A}, "n a"),
        ({"k": SAME, "a": A, "l": SAME, "b": B}, "a b"),
        ({"a": A, "k": SAME}, "a k"),
        ({"n": COUNT, "k": SAME}, "n k"),
        ({"a": A, "n": COUNT}, "n a"),
        ({"n": COUNT, "a": A, "when": DATES}, "when a"),
        ({"y": A, "x": B}, "x y"),
        ({"a": [0, np.inf, np.inf], "b": B}, "a b"),
        ({"year": [2000.0, 2000, 2001], "month": [1.0, 7, 1], "t": [2000, 2000.5, 2001], "b": B}, "t b"),
    ],
)
def test_proposals(columns, expected):
    assert propose_columns(pd.DataFrame(columns)) == tuple(expected.split())


@pytest.mark.parametrize(
    ("columns", "cause"),
    [({"a": A, "t": list("abc")}, 'Only the column "a"'), ({"d": DATES}, "no column of numbers")],
)
def test_nothing_to_propose(columns, cause):
    with pytest.raises(ValueError, match=cause):
        propose_columns(pd.DataFrame(columns))


def test_usable_columns():
    frame = pd.DataFrame({"text": list("abc"), "when": DATES, "empty": np.nan, "a": A})
    assert usable_columns(frame) == (["when", "a"], ["a"])


def test_each_row_is_left_out_for_one_reason():
    frame = pd.DataFrame({"a": [np.nan, 0, 1, 2, 3], "b": [np.nan, 1, np.nan, np.inf, -5]})
    chosen = select(frame, "a", "b", log_x=True)
    assert (chosen.x.tolist(), chosen.y.tolist()) == ([3], [-5])
    assert {reason: rows.tolist() for reason, rows in chosen.left_out.items()} == {
        "x is missing": [1],
        "x is not above 0, as a log axis needs": [2],
        "y is missing": [3],
        "y is infinite": [4],
    }


def test_dates_stay_dates():
    np.testing.assert_array_equal(select(pd.DataFrame({"d": DATES, "a": A}), "d", "a").x, DATES)


@pytest.mark.parametrize(
    ("x", "y", "keywords", "cause"),
    [
        ("other", "a", {}, "no column"),
        ("text", "a", {}, "cannot be x"),
        ("a", "when", {}, "cannot be y"),
        ("when", "a", {"log_x": True}, "log axis"),
        ("when", "a", {"log_y": True}, "No row"),
    ],
)
def test_bad_selections(x, y, keywords, cause):
    frame = pd.DataFrame({"text": list("abc"), "when": DATES, "a": [-1.0, -2, 0]})
    with pytest.raises(ValueError, match=cause):
        select(frame, x, y, **keywords)


def test_spans_decades():
    assert spans_decades(np.geomspace(1e-9, 1e-5, 20))
    assert spans_decades([0, np.nan, 1, 10, 100, 1000, 10_000])
    for values in (np.arange(1, 1001), [-100, -1, 1, 1000], [1, 20], [], DATES):
        assert not spans_decades(values)
