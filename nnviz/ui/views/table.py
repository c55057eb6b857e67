"""A visitor's table: its preview, the choice of columns, and what was left out."""

import io
import threading
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from nnviz import tables
from nnviz.experiment import SETTINGS, Experiment
from nnviz.samples import Data
from nnviz.scaling import as_numbers
from nnviz.server import budget
from nnviz.ui.visit import Visit
from nnviz.ui.widgets import bind, button, choose, literal

_PREVIEW_ROWS = 100
_reading = threading.Lock()  # a large file takes several times its size to read, so one at a time


@dataclass(frozen=True, eq=False)
class _Source:
    name: str
    content: bytes
    options: dict[str, Any] = field(default_factory=dict)  # answers to the reader's questions


@dataclass(frozen=True, eq=False)
class _Table:
    source: _Source
    frame: pd.DataFrame
    x: str = ""
    y: str = ""
    data: Data | None = None
    left_out: str = ""
    decades: tuple[bool, bool] = (False, False)


def settings_for_data(visit: Visit) -> Experiment:
    """A first table starts from the defaults, which fit anything, not from settings that suited a formula."""
    if visit.data and not visit.drawing:
        return replace(visit.experiment, log_x=False, log_y=False)
    return Experiment(**{name: getattr(visit.experiment, name) for name in visit.hide if name in SETTINGS})


def bring(visit: Visit, name: str, content: bytes, log_x: bool = False) -> None:
    _read(visit, _Source(name, content), log_x)


def forget(visit: Visit) -> None:
    visit.memory |= {"table": None, "table_bytes": 0, "doubt": None}
    for purpose in ("table", "upload"):
        budget.claim(visit, purpose, 0)


def _read(visit: Visit, source: _Source, log_x: bool = False) -> None:
    visit.memory["doubt"] = None
    budget.claim(visit, "upload", len(source.content))
    try:
        with _reading:
            frame = tables.read_table(io.BytesIO(source.content), **source.options)
        _use(visit, _Table(source, frame), *tables.propose_columns(frame), log_x=log_x, log_y=False)
    except tables.AmbiguousTable as doubt:
        visit.memory["doubt"] = (
            source,
            {"option": doubt.option, "question": doubt.question, "choices": doubt.choices},
        )
    finally:
        budget.claim(visit, "upload", len(source.content) if visit.memory["doubt"] else 0)


def _use(visit: Visit, table: _Table, x: str, y: str, *, log_x: bool, log_y: bool) -> None:
    points = tables.select(table.frame, x, y, log_x=log_x, log_y=log_y)
    numbers, dates = as_numbers(points.x, "x")
    data = Data(numbers, points.y, dates, x, y)
    size, before = (
        len(table.source.content) + int(table.frame.memory_usage().sum()),
        visit.memory.get("table_bytes", 0),
    )
    budget.claim(visit, "table", max(size, before))
    try:
        visit.start(replace(settings_for_data(visit), log_x=log_x, log_y=log_y), data)
        visit.train()
        before = visit.memory["table_bytes"] = size
    finally:
        budget.claim(visit, "table", before)
    left_out = " ".join(
        f"{len(rows):,} left out because {reason} (data row{'s' * (len(rows) > 1)} "
        f"{', '.join(map(str, rows[:5]))}{', …' * (len(rows) > 5)})."
        for reason, rows in points.left_out.items()
    )
    decades = (not dates and tables.spans_decades(numbers), tables.spans_decades(points.y))
    visit.memory["table"] = replace(table, x=x, y=y, data=data, left_out=left_out, decades=decades)


def show(visit: Visit) -> None:
    if doubt := visit.memory.get("doubt"):
        _ask(visit, *doubt)
    table: _Table | None = visit.memory.get("table")
    if not table:
        return
    frame, e = table.frame, visit.experiment
    active = visit.data is table.data
    logs: dict[str, Any] = {"log_x": e.log_x and active, "log_y": e.log_y and active}
    use = partial(_use, visit, table, x=table.x, y=table.y, **logs)

    def change(name: str, value: Any) -> None:
        linear: dict[str, Any] = {f"log_{name}": False} if name in ("x", "y") else {}
        use(**{name: value}, **linear)

    if assumed := frame.attrs.get("assumed"):
        _ask(visit, table.source, assumed)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(sheets := frame.attrs.get("sheets", [])) > 1:
            pick = lambda sheet: _read(visit, replace(table.source, options={"sheet": sheet}))  # noqa: E731
            choose(visit, "sheet", "Sheet", {s: s for s in sheets}, frame.attrs["sheet"], pick)
        for axis, names in zip("xy", tables.usable_columns(frame), strict=True):
            apply = partial(change, axis)
            choose(visit, f"column-{axis}", f"{axis} column", {n: n for n in names}, getattr(table, axis), apply)
        for (name, on), offered in zip(logs.items(), table.decades, strict=True):
            if offered or on:
                key = bind(visit, f"table-{name}", on, partial(change, name))
                st.toggle(SETTINGS[name].label, on, key, SETTINGS[name].help)
        if not active:
            button(visit, "Use this table again", use)
    used = f"Using {len(table.data.x) if table.data else 0:,} of {len(frame):,} rows from {table.source.name}."
    st.caption(literal(" ".join([used, table.left_out, *frame.attrs.get("notes", [])])))
    st.dataframe(frame.head(_PREVIEW_ROWS).iloc[:, :50].rename(lambda row: row + 1), height=220)


def _ask(visit: Visit, source: _Source, doubt: dict[str, Any]) -> None:
    st.warning(literal(doubt["question"]), icon=":material/help:")
    with st.container(horizontal=True):
        for label, value in doubt["choices"].items():
            answered = replace(source, options=source.options | {doubt["option"]: value})
            button(visit, literal(label), partial(_read, visit, answered), key=f"answer-{id(source)}-{value}")
