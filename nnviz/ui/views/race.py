"""The seven optimizers from identical weights, points and batches."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from nnviz import compare
from nnviz.charts.compare import Field, race_cost, race_fit
from nnviz.experiment import Experiment, clean
from nnviz.limits import MAX_RACE_SEEDS
from nnviz.optimizers import OPTIMIZERS
from nnviz.run import Run
from nnviz.server import budget
from nnviz.server.playback import Batch
from nnviz.ui.stage import Chart, slot, stage
from nnviz.ui.views import sweep
from nnviz.ui.visit import Visit
from nnviz.ui.widgets import button, literal

_DEFAULT, _COMMON, _BEST = "Each one's default", "One common rate", "Each one's best from the map"


class _Race(Batch):
    """Plays once every run has been trained. The first seed's runs are the ones whose curves are drawn."""

    base: Experiment

    @property
    def field(self) -> Field:
        return {name: [run for run in self.results if run.optimizer == name] for name in OPTIMIZERS}

    @property
    def runs(self) -> list[Run]:
        return list(self.results[: len(OPTIMIZERS)]) if self.complete else []


def show(visit: Visit) -> None:
    st.caption("All seven optimizers start from the same weights and see the same points in the same order.")
    race = visit.batches.get("race")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        choice = st.selectbox(
            "Learning rates",
            (_DEFAULT, _COMMON, _BEST),
            width=250,
            on_change=visit.touch,
            help="A rate that suits one optimizer can ruin another.",
        )
        rate = st.text_input("Common rate", "0.01", width=120, on_change=visit.touch) if choice == _COMMON else ""
        seeds = st.slider(
            "Seeds",
            1,
            MAX_RACE_SEEDS,
            1,
            width=180,
            on_change=visit.touch,
            help="Repeats the race from other starting weights, to tell merit from luck.",
        )
        button(visit, "Start the race", lambda: _start(visit, choice, rate, seeds), type="primary")
        if race and race.status:
            button(visit, "Stop", lambda: visit.set_batch("race", None))
    if isinstance(race, _Race):
        _results(visit, race)
    with st.expander("The seven update rules", expanded=True, type="compact"):
        st.caption("w is a weight, g its gradient, η the learning rate and t the step.")
        for row in OPTIMIZERS.values():
            words, rule = st.columns(2, vertical_alignment="center")
            words.markdown(f"**{row.label}.** {row.good_at}")
            rule.latex(row.rule, width="content")


def _start(visit: Visit, choice: str, rate: str, seeds: int) -> None:
    base, common = visit.experiment, clean("learning_rate", rate, from_text=True)
    rates = dict.fromkeys(OPTIMIZERS, common) | (sweep.best_rates(visit) if choice == _BEST else {})
    first = base.seed if base.weight_seed is None else base.weight_seed
    starts = [base, *(replace(base, weight_seed=(first + i) % 2**32) for i in range(1, seeds))]
    experiments = [entrant for start in starts for entrant in compare.entrants(start, rates)]
    budget.check_work(experiments, visit.data)

    def make() -> Batch:
        keep = lambda run: run if run.experiment.weight_seed == base.weight_seed else run.summary()  # noqa: E731
        race = _Race(experiments, visit.run.samples, keep, visit.present)
        race.base = base
        race.cue(0, playing=True)
        return race

    visit.set_batch("race", make, len(OPTIMIZERS) * budget.snapshot_bytes(visit.run))


def _results(visit: Visit, race: _Race) -> None:
    milestone, complete = race.milestone, race.complete
    with st.container():
        if race.problem:
            st.error(literal(race.problem))
        if race.base != visit.experiment:
            st.caption("This race was run with earlier settings.")
    bar, charts = st.container(), {}
    if complete:
        left, right = st.columns([3, 2])
        with left:
            slot("race-fit", "Chart of the seven predictions")
        with right:
            slot("race-cost", "Chart of the seven training costs")
        charts = {
            "race-fit": Chart(lambda: race_fit(race.field), lambda: None),
            "race-cost": Chart(lambda: race_cost(race.field), lambda: None),
        }
        if visit.memory.get("race-table", (None,))[0] != race.film:
            visit.memory["race-table"] = race.film, _table(race.field)
        st.dataframe(visit.memory["race-table"][1], hide_index=True)
        if len(race.results) > len(OPTIMIZERS):
            st.caption(
                "Costs are medians, and each band runs from the best seed to the worst. The predictions are the first "
                "seed's. A run has failed if it diverged or ended without finding the curve."
            )
        for pair in compare.coinciding(race.runs):
            reason = "at these settings their steps are nearly the same"
            if pair == ("adagrad", "ftrl"):
                reason = "with no λ₁ or λ₂ of its own, Ftrl's rule works out to exactly Adagrad's. Ftrl is drawn dashed"
            st.caption(f"{' and '.join(OPTIMIZERS[name].label for name in pair)} coincide: {reason}.")
    with bar:
        stage(visit, "race", race, charts, milestone if complete else None)


def _table(field: Field) -> pd.DataFrame:
    line = compare.common_cost(run for repeats in field.values() for run in repeats)
    rows = []
    for name, repeats in field.items():
        sound = [run for run in repeats if not run.diverged]
        train, test = np.median([run.now.costs for run in sound] or [np.full(2, np.nan)], axis=0)
        steps = np.median([np.inf if (n := compare.steps_to(run, line)) is None else n for run in repeats])
        row: dict[str, Any] = {"Optimizer": OPTIMIZERS[name].label, "Rate": f"{repeats[0].learning_rate:g}"}
        row["Training cost"] = f"{train:.3g}" if sound else "diverged"
        if len(repeats[0].samples.test.x):
            row["Test cost"] = f"{test:.3g}" if sound else "diverged"
        row[f"Steps to a cost of {line:.3g}" if line == line else "Steps"] = (
            f"{steps:,.0f}" if steps < np.inf else "not reached"
        )
        if len(repeats) > 1:
            row["Failures"] = f"{sum(map(compare.failed, repeats))} of {len(repeats)}"
        rows.append(row)
    return pd.DataFrame(rows)
