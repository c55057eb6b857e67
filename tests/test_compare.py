from dataclasses import replace

import numpy as np
import pytest

import nnviz
from nnviz import compare
from nnviz.optimizers import OPTIMIZERS
from tests.helpers import assert_same_run

SHORT = nnviz.Experiment(steps=200)


@pytest.mark.parametrize("batch_size", [None, 16])
def test_a_raced_run_is_the_run_alone_and_all_start_alike(batch_size):
    e = replace(SHORT, batch_size=batch_size)
    runs = nnviz.race(e)
    assert list(runs) == list(OPTIMIZERS)
    for name, run in runs.items():
        assert_same_run(run, nnviz.train(replace(e, optimizer=name)))
        np.testing.assert_array_equal(run.at(0).theta, runs["adam"].at(0).theta)
    assert compare.coinciding(list(runs.values())) == [("adagrad", "ftrl")]


def test_one_that_diverges_disturbs_no_other():
    runs = nnviz.race(SHORT, rates={"momentum": 1000})
    assert [name for name, run in runs.items() if run.diverged] == ["momentum"]
    assert_same_run(runs["adam"], nnviz.train(SHORT))


def test_a_sweep_is_tidy_and_each_row_is_the_run_alone():
    table = nnviz.sweep(SHORT, optimizer=["adam", "momentum"], learning_rate=np.array([0.01, 100]), noise=[0, 0.3])
    assert list(table.columns) == ["optimizer", "learning_rate", "noise", "train_cost", "test_cost", "diverged"]
    assert len(table) == 8 and table.diverged.any()
    for row in table.itertuples():
        run = nnviz.train(replace(SHORT, optimizer=row.optimizer, learning_rate=row.learning_rate, noise=row.noise))
        assert (row.train_cost, row.test_cost, row.diverged) == (*run.now.costs, run.diverged)
    assert compare.best_rates(table.to_dict("records")) == {"adam": 0.01, "momentum": 0.01}


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"colour": [1]}, "not a setting"),
        ({"seed": 3}, "list"),
        ({"seed": range(10**9)}, "2,000"),
        ({"seed": []}, "1 to"),
    ],
)
def test_a_bad_sweep_is_refused(values, cause):
    with pytest.raises(ValueError, match=cause):
        nnviz.sweep(SHORT, **values)


def test_other_weight_seeds_keep_the_points_and_give_a_band():
    runs = [nnviz.train(replace(SHORT, weight_seed=seed)) for seed in range(3)]
    np.testing.assert_array_equal(runs[0].samples.train, runs[2].samples.train)
    np.testing.assert_allclose(compare.cost_band(runs)[1][:, -1], sorted(run.now.costs[0] for run in runs))
    assert runs[0].now.costs[0] != runs[1].now.costs[0]
