"""What a Run promises: the same result at any pace, honest costs, and a way on from any step."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nnviz
from nnviz import Experiment, engine
from nnviz.limits import MAX_HISTORY_ROWS, MAX_SNAPSHOT_BYTES, MAX_STEPS
from nnviz.optimizers import OPTIMIZERS
from tests.helpers import assert_same_run, true_error

SHORT = Experiment(steps=300)


def test_importing_the_library_loads_neither_tensorflow_nor_streamlit():
    code = "import sys; from nnviz import *; Experiment(); print({'tensorflow', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_costs_are_mean_squared_errors_in_the_units_of_y_without_the_penalty():
    run = nnviz.train(replace(SHORT, target="500sin(x)", noise=20, l1=1e-3, l2=1e-3))
    assert list(run.history.columns) == ["step", "train_cost", "test_cost"]
    assert (len(run.samples.train.x), len(run.samples.test.x)) == (270, 30)
    costs = [np.mean((run.predict(x) - y) ** 2) for x, y in (run.samples.train, run.samples.test)]
    np.testing.assert_allclose(run.history.iloc[-1], [300, *costs], rtol=1e-4)


def test_with_nothing_held_out_the_test_cost_is_nan():
    assert nnviz.train(replace(SHORT, test_fraction=0)).history.test_cost.isna().all()


@pytest.mark.parametrize(
    "settings",
    [{"optimizer": name} for name in OPTIMIZERS] + [{"batch_size": 16, "steps": 2500}, {"sampling": "fresh"}],
    ids=str,
)
def test_the_pace_does_not_change_the_run(settings):
    e = replace(SHORT, **settings)
    paced = nnviz.train(e, until=1)
    for step in (2, 3, 57, 58, 211, 299):
        paced = paced.resume(step)
    assert_same_run(paced.resume(), nnviz.train(e))


def test_an_earlier_step_is_what_stopping_there_gives():
    assert_same_run(nnviz.train(SHORT).at(211), nnviz.train(SHORT, until=211))


def test_another_seed_gives_another_run():
    assert not np.allclose(nnviz.train(SHORT).theta, nnviz.train(replace(SHORT, seed=1)).theta)


def test_only_a_new_shape_compiles():
    nnviz.train(SHORT)
    before = engine._compile.cache_info().misses
    nnviz.train(replace(SHORT, optimizer="ftrl", learning_rate=0.3, seed=9, steps=77, l1=0.1, hidden=(31,)))
    assert engine._compile.cache_info().misses == before


def test_training_further_adds_a_stretch_with_its_own_schedule():
    run = nnviz.train(SHORT)
    longer = run.extend(500)
    assert (run.step, longer.step) == (300, 800)
    assert [stretch.kind for stretch in longer.stretches] == ["start", "extension"]
    pd.testing.assert_frame_equal(longer.history.query("step <= 300"), run.history)
    assert not np.allclose(longer.theta, run.theta, atol=1e-3)
    rates = longer.stretches[-1].rates(np.array([300, 550]), "cosine")
    np.testing.assert_allclose(rates, [run.learning_rate, run.learning_rate / 2])


def test_an_edit_moves_the_curve_and_training_goes_on_from_it():
    run, x = nnviz.train(SHORT, until=100), np.linspace(-5, 5, 9)
    edited = run.edit(output_bias=run.weights["output_bias"] + 2)
    np.testing.assert_allclose(edited.predict(x), run.predict(x) + 2, atol=1e-5)
    done = edited.resume()
    assert done.step == 300 and done.stretches[-1].kind == "edit"
    assert done.history.set_index("step").train_cost[100] > 3 > 0.1 > done.now.costs[0]


@pytest.mark.parametrize(
    "changes", [{"bias": 1}, {"output_bias": [1, 2]}, {"output_bias": np.nan}, {"output_bias": "a"}]
)
def test_a_bad_edit_is_refused(changes):
    with pytest.raises(ValueError, match=r"bias|finite"):
        nnviz.train(SHORT, until=0).edit(changes)


def test_a_branch_with_another_optimizer_starts_it_fresh():
    fork = nnviz.train(replace(SHORT, optimizer="momentum", schedule="constant")).at(100)
    branch = fork.branch(optimizer="adam", learning_rate=0.01)
    alone = nnviz.train(replace(fork.experiment, optimizer="adam", learning_rate=0.01, steps=200), until=0)
    assert branch.step == 300
    np.testing.assert_allclose(branch.theta, alone.edit(fork.weights).resume().theta, atol=1e-3)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_an_absurd_rate_raises_nothing_and_leaves_finite_numbers(optimizer):
    run = nnviz.train(replace(SHORT, optimizer=optimizer, learning_rate=1e6, activation="relu", schedule="constant"))
    assert np.isfinite(run.history.to_numpy()).all() and np.isfinite(run.predict([0, 1])).all()
    assert run.finished and run.history.step.iloc[-1] == run.step
    assert nnviz.diagnose(run)[0].fix.learning_rate is None


def test_a_diverging_run_stops_at_the_same_step_at_any_pace():
    e = replace(SHORT, optimizer="gradient_descent", learning_rate=1.05, hidden=(), schedule="constant")
    run = nnviz.train(e)
    assert run.diverged and 50 < run.step < 300
    assert_same_run(nnviz.train(e, until=run.step - 3).resume(), run)


def test_history_and_snapshots_stay_bounded():
    run = nnviz.train(Experiment(hidden=(), samples=10, steps=MAX_STEPS))
    assert run.step == MAX_STEPS and len(run.history) <= 500
    run = nnviz.train(Experiment(hidden=(128, 128), samples=10, steps=300))
    for _ in range(15):
        run = run.extend()
    assert len(run.history) <= MAX_HISTORY_ROWS
    assert sum(state.nbytes for state in run.record.states.values()) <= MAX_SNAPSHOT_BYTES


@pytest.mark.parametrize(("x0", "x_unit", "y_unit"), [(1.7e9, 60, 1), (0, 1e-9, 1e9), (-1e6, 1e3, 1e-9)])
def test_own_data_is_fitted_at_any_scale(x0, x_unit, y_unit):
    t = np.linspace(0, 6, 300)
    y = np.sin(t) + np.random.default_rng(0).normal(0, 0.05, 300)
    run = nnviz.train(data=(x0 + x_unit * t, y_unit * y))
    assert np.std(run.predict(x0 + x_unit * t) / y_unit - np.sin(t)) < 0.02


def test_the_order_of_rows_does_not_matter():
    x, order = np.arange(300.0), np.random.default_rng(0).permutation(300)
    assert_same_run(nnviz.train(SHORT, (x[order], np.sqrt(x[order]))), nnviz.train(SHORT, (x, np.sqrt(x))))


@pytest.mark.parametrize("y", [[7.5] * 5, [0] * 5, [1, 3, 5, 7, 9]])
def test_five_rows_are_enough(y):
    np.testing.assert_allclose(nnviz.train(data=(range(5), y)).predict(range(5)), y, atol=0.05)


def test_dates_and_logarithmic_axes():
    days, y = pd.date_range("2024-01-01", periods=300), np.geomspace(1e-3, 1e6, 300)
    run = nnviz.train(Experiment(log_y=True), (days, y))
    np.testing.assert_allclose(run.predict(days), y, rtol=0.1)


def test_a_large_table_trains_on_mini_batches_and_ends_with_exact_costs():
    rng = np.random.default_rng(0)
    x = rng.uniform(-5, 5, 50_000)
    run = nnviz.train(data=(x, np.sin(x) + rng.normal(0, 0.3, len(x))))
    assert run.problem.batches.size < 5000
    assert np.std(run.predict(x) - np.sin(x)) < 0.02
    train = run.samples.train
    assert run.history.train_cost.iloc[-1] == pytest.approx(np.mean((run.predict(train.x) - train.y) ** 2))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (([1, 2], [1]), "2 values of x but 1 of y"),
        (([1, 2, np.nan], [1, 2, 3]), "x is missing"),
        (([1, 1], [1, 2]), "same x"),
        ((["a", "b"], [1, 2]), "numbers or dates"),
        (([1], [1]), "2 to 1,000,000 points"),
        ([1, 2, 3], "a pair"),
    ],
)
def test_bad_data_is_refused_with_its_cause(data, cause):
    with pytest.raises(ValueError, match=cause):
        nnviz.train(data=data)


def test_the_parabola_preset_is_in_the_references_better_half():
    run = nnviz.train(nnviz.PRESETS["parabola"])
    assert run.step == 1000 and 0.0022 <= run.history.train_cost.iloc[-1] <= 0.0033
    start = run.at(0).weights
    np.testing.assert_allclose([*start["hidden_bias"], *start["output_bias"]], 0.1)


def test_the_sine_preset_is_like_the_published_run():
    run = nnviz.train(nnviz.PRESETS["sine"])
    cost, start = run.history.set_index("step").train_cost, run.at(0).weights
    assert 0.12 < cost[1000] < 0.25 and cost[10_000] < 0.02 and 0.0022 < cost[20_000] < 0.0048
    assert (start["hidden_kernel"] == 1).all() and (abs(start["hidden_bias"] + 15) <= 5).all()


@pytest.mark.parametrize("name", [name for name in nnviz.TARGETS if name not in ("Jump", "Stairs")])
def test_the_defaults_fit_the_gallery_to_well_within_the_noise(name):
    target, x_range = nnviz.TARGETS[name]
    e = Experiment(target=target, x_range=x_range)
    noise = 0.05 * nnviz.train(e, until=0).truth(np.linspace(*x_range, 999)).std()
    assert true_error(nnviz.train(replace(e, noise=noise))) < 0.5 * noise


@pytest.mark.parametrize("activation", ["relu", "sigmoid", "tanh"])
@pytest.mark.parametrize(("target", "x_range", "spread"), [("x^2", (0, 30), 268), ("sin(x)", (10, 20), 0.7)])
def test_every_optimizer_works_at_its_default_rate(target, x_range, spread, activation):
    e = Experiment(target=target, x_range=x_range, noise=0.05 * spread, activation=activation)
    errors = {name: true_error(run) / spread for name, run in nnviz.race(e).items()}
    assert max(errors.values()) < 0.1, errors


@pytest.mark.parametrize("x_from", ["uniform", "lognormal", "poisson"])
def test_the_history_of_a_large_set_is_close_to_exact_and_misses_no_outlier(x_from):
    rng = np.random.default_rng(0)
    x = getattr(rng, x_from)(size=30_000).astype(float)
    y = np.sin(8 * x / x.max()) + rng.normal(0, 0.01, len(x))
    y[:3] += 5
    run = nnviz.train(Experiment(steps=500), (x, y))
    for step, *costs in run.history.iloc[::20].itertuples(index=False):
        exact = [np.mean((run.at(step).predict(x) - y) ** 2) for x, y in (run.samples.train, run.samples.test)]
        assert costs == pytest.approx(exact, rel=0.01)
