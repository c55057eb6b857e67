from dataclasses import FrozenInstanceError

import numpy as np
import pytest

from nnviz import Experiment


@pytest.mark.parametrize(
    ("field", "value", "allowed"),
    [
        ("hidden", (257,), "1 to 256"),
        ("hidden", (1,) * 5, "0 to 4"),
        ("hidden", "8", "widths"),
        ("samples", 100_001, "100,000"),
        ("steps", 1_000_001, "1,000,000"),
        ("steps", 2.5, "whole"),
        ("steps", True, "whole"),
        ("noise", -1, "from 0"),
        ("noise", float("nan"), "number"),
        ("x_range", (1, 1), "below"),
        ("x_range", 3, "two numbers"),
        ("activation", "softmax", "relu"),
        ("optimizer", None, "adam"),
        ("learning_rate", 0, "None"),
        ("test_fraction", 1, "0.9"),
        ("scale", "yes", "true or false"),
        ("target", 3, "formula"),
        ("target", "log(x)", "undefined from x = -5 to 0"),
        ("init", "staircase", "sigmoid"),
    ],
)
def test_a_bad_value_names_the_field_and_what_is_allowed(field, value, allowed):
    with pytest.raises(ValueError, match=f"^{field} .*{allowed}"):
        Experiment(**{field: value})


def test_equal_settings_are_one_experiment_however_they_are_spelled():
    loose = Experiment(hidden=[np.int64(8)], x_range=np.array([0, 1]), steps=1e3, optimizer="Gradient descent")
    assert {loose} == {Experiment(hidden=(8,), x_range=(0.0, 1.0), steps=1000, optimizer="gradient_descent")}


def test_an_experiment_is_frozen():
    with pytest.raises(FrozenInstanceError):
        Experiment().noise = 1
