import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nnviz


def design(x, edges):
    return np.column_stack([np.heaviside(np.subtract.outer(x, edges), 0.5), np.ones(len(x))])


# Few whole numbers from 0 to 24, so that many intervals are empty and many points lie exactly on an edge.
@settings(max_examples=400)
@given(st.lists(st.integers(0, 24), max_size=14), st.sampled_from([0, 1, 2, 3, 5, 7, 11, 23, 30]), st.integers(0, 99))
def test_it_fits_as_a_general_least_squares_solve(inner, n, seed):
    x = np.array([0, *inner, 24], float)
    y = np.random.default_rng(seed).normal(size=len(x))
    stairs = nnviz.staircase(x, y, n)
    np.testing.assert_allclose(stairs.edges, np.arange(1, n + 1) * 24 / (n + 1))
    steps = design(x, stairs.edges)
    np.testing.assert_allclose(stairs.predict(x), steps @ np.linalg.lstsq(steps, y)[0], atol=1e-8)
    np.testing.assert_allclose(stairs.predict(x), steps @ [*stairs.weights, stairs.bias], atol=1e-8)


def test_an_empty_interval_keeps_the_level_before_it():
    stairs = nnviz.staircase([0, 0.5, 3.5, 4], [1, 3, 7, 9], 3)
    np.testing.assert_allclose([stairs.bias, *stairs.weights], [2, 0, 0, 6])


def test_a_point_on_an_edge_counts_half_to_each_side():
    stairs = nnviz.staircase([0, 1, 2], [0, 3, 0], 1)
    np.testing.assert_allclose(stairs.predict([0, 1, 2]), [1, 1, 1])


def test_a_network_can_start_as_the_softened_staircase():
    run = nnviz.train(nnviz.Experiment(hidden=(11,), activation="sigmoid", init="staircase"), until=0)
    x = np.linspace(-5, 5, 99)
    np.testing.assert_allclose(run.predict(x), nnviz.staircase(*run.samples.train, 11).predict(x, 0.3), atol=1e-5)


@pytest.mark.parametrize("n", [-1, 2.5, 10**9, "3"])
def test_a_bad_count_is_refused(n):
    with pytest.raises(ValueError, match=r"^n must be"):
        nnviz.staircase([0, 1], [0, 1], n)
