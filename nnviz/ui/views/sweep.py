"""Maps: the final cost over two settings."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from nnviz import compare
from nnviz.charts.compare import heat_map
from nnviz.experiment import SETTINGS, Experiment
from nnviz.experiment import show as show_value
from nnviz.gallery import target_spread
from nnviz.optimizers import OPTIMIZERS
from nnviz.server import budget
from nnviz.server.playback import Batch
from nnviz.tuning import two_digits
from nnviz.ui.stage import Chart, slot, stage
from nnviz.ui.visit import Visit
from nnviz.ui.widgets import button, literal

_RATES, _SIZES = "map-rates", "map-sizes"


class _Map(Batch):
    grid: dict[str, list[Any]]  # the field of the rows, and that of the columns


def show(visit: Visit) -> None:
    titles = {
        _RATES: "Optimizer × learning rate",
        _SIZES: f"{'L2 penalty' if visit.data else 'Noise'} × hidden size",
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        name = st.segmented_control(
            "Map",
            list(titles),
            default=_RATES,
            required=True,
            on_change=visit.touch,
            format_func=titles.__getitem__,
            label_visibility="collapsed",
        )
        batch = visit.batches.get(name)
        button(visit, "Compute the map", partial(_start, visit, name), type="primary")
        if batch and batch.status:
            button(visit, "Stop", batch.stop)
        bar = st.container()
    cost = "train_cost" if name == _RATES else "test_cost"
    caption = f"Each cell is one whole run, coloured by its final {'training' if name == _RATES else 'test'} cost."
    if not isinstance(batch, _Map):
        st.caption(caption)
        return
    milestone = batch.milestone
    earlier = "" if _is_current(visit, name, batch) else " This map was computed with earlier settings."
    st.caption(f"{caption} Click a cell to play that run in the charts above.{earlier}")
    slot("map", "Heat map of final costs")
    if batch.problem:
        st.error(literal(batch.problem))
    rows, columns = batch.grid
    labels = [[show_value(field, value) for value in values] for field, values in batch.grid.items()]

    def play(x: float, y: float) -> None:
        if 0 <= (index := round(y) * len(labels[1]) + round(x)) < len(batch.results):
            visit.watch(batch.experiments[index], visit.data)

    def build() -> Any:
        return heat_map((SETTINGS[rows].label, SETTINGS[columns].label), (labels[0], labels[1]), batch.results, cost)

    with bar:
        stage(visit, "map", batch, {"map": Chart(build, lambda: len(batch.results), on_click=play)}, milestone)


def best_rates(visit: Visit) -> dict[str, float]:
    batch = visit.batches.get(_RATES)
    if not (batch and batch.complete and _is_current(visit, _RATES, batch)):
        raise ValueError("First compute the map of optimizer × learning rate for these settings, in the Map view.")
    return compare.best_rates(batch.results)


def _plan(visit: Visit, name: str) -> tuple[Experiment, dict[str, list[Any]]]:
    e = visit.experiment
    if name == _RATES:
        return e, {"optimizer": list(OPTIMIZERS), "learning_rate": list(compare.MAP_RATES)}
    widths = [(width,) * max(1, len(e.hidden)) for width in (1, 2, 4, 8, 16, 32, 64)]
    rows: dict[str, list[Any]] = {"l2": [0, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3]}
    if not visit.data:
        rows = {"noise": [two_digits(share * target_spread(e)) for share in (0, 0.05, 0.1, 0.2, 0.4, 0.8)]}
    return replace(e, test_fraction=e.test_fraction or 0.2), rows | {"hidden": widths}


def _is_current(visit: Visit, name: str, batch: Batch) -> bool:
    base, grid = _plan(visit, name)
    return replace(base, **{field: values[0] for field, values in grid.items()}) == batch.experiments[0]


def _start(visit: Visit, name: str) -> None:
    base, grid = _plan(visit, name)
    experiments = compare.combinations(base, grid)
    budget.check_work(experiments, visit.data)

    def make() -> Batch:
        batch = _Map(experiments, visit.run.samples, partial(compare.outcome, fields=grid), visit.present)
        batch.grid = grid
        return batch

    visit.set_batch(name, make)
    visit.scroll_to("[data-chart=map]")
