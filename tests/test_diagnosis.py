import itertools
from dataclasses import replace

import numpy as np
import pytest

import nnviz
from nnviz import Experiment
from nnviz.gallery import target_spread
from nnviz.lessons import LESSONS
from nnviz.optimizers import OPTIMIZERS
from tests.failures import FAILURES, OVERFITTING, follow_fixes
from tests.helpers import true_error


@pytest.mark.parametrize(("kind", "experiment"), FAILURES)
def test_a_failure_gets_its_cause_and_the_fixes_cut_the_error_tenfold(kind, experiment):
    run = nnviz.train(experiment)
    assert nnviz.diagnose(run)[0].kind == kind
    assert true_error(follow_fixes(run)) < true_error(run) / 10


def test_a_flat_prediction_is_named_beside_its_cause():
    assert "constant" in [finding.kind for finding in nnviz.diagnose(nnviz.train(FAILURES[3][1]))]


def test_a_fix_changes_only_what_is_wrong():
    e = Experiment(optimizer="momentum", learning_rate=1e-6)
    assert nnviz.diagnose(nnviz.train(e))[0].fix.differences(e) == {"learning_rate": None}


def test_overfitting_is_found_and_the_fix_cuts_the_error_by_a_third():
    run = nnviz.train(OVERFITTING)
    assert nnviz.diagnose(run)[0].kind == "overfitting"
    assert true_error(follow_fixes(run)) < true_error(run) * 2 / 3


def test_it_needs_neither_the_truth_nor_the_noise():
    x = np.linspace(0, 100, 300)
    data = x, 40 * np.cos(x / 4) + np.random.default_rng(0).normal(size=300)
    run = nnviz.train(Experiment(hidden=(2,), target="0", noise=0), data)
    assert nnviz.diagnose(run)[0].kind == "too_few_units"
    assert np.std(follow_fixes(run, data).predict(x) - 40 * np.cos(x / 4)) < 1


def test_healthy_runs_get_no_finding():
    alarms = []
    for (target, x_range), share, optimizer in itertools.product(nnviz.TARGETS.values(), (0, 0.05, 0.3), OPTIMIZERS):
        e = Experiment(target=target, x_range=x_range, optimizer=optimizer, steps=2000)
        run = nnviz.train(replace(e, noise=share * target_spread(e)))
        if true_error(run) < 0.1 * target_spread(e):
            alarms.append(bool(nnviz.diagnose(run)))
    assert len(alarms) > 100 and np.mean(alarms) <= 0.02


def test_dead_units_in_a_good_fit_are_no_finding():
    start = nnviz.train(Experiment(target="abs(x)", activation="relu"), until=0)
    biases = start.weights["hidden_bias"]
    biases[np.arange(32) % 4 > 0] = -1000
    assert nnviz.diagnose(start.edit(hidden_bias=biases).resume()) == []


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_shows_what_it_claims(name):
    assert LESSONS[name].holds(nnviz.train(LESSONS[name].experiment))
