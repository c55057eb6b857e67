"""Named targets, and the two classic examples."""

from dataclasses import replace

import numpy as np

from nnviz import formula
from nnviz.experiment import Experiment

TARGETS: dict[str, tuple[str, tuple[float, float]]] = {
    "Sine": ("sin(x)", (-5, 5)),
    "Parabola": ("x^2 - 0.5", (-1, 1)),
    "Cubic": ("x^3 - x", (-1.5, 1.5)),
    "Exponential": ("exp(x)", (0, 4)),
    "Bump": ("1/(1 + 25x^2)", (-1, 1)),
    "Kink": ("abs(x)", (-1, 1)),
    "Jump": ("sign(x)", (-1, 1)),
    "Stairs": ("floor(x)", (0, 4.99)),
    "Growing wave": ("x sin(x)", (-10, 10)),
    "Fading wave": ("exp(-x) cos(8x)", (0, 4)),
    "Chirp": ("sin(x^2)", (0, 6)),
}

TEXTBOOK = Experiment(scale=False, schedule="constant", l2=0, test_fraction=0, optimizer="gradient_descent")

PRESETS = {
    "parabola": replace(
        TEXTBOOK,
        target="x^2 - 0.5",
        x_range=(-1, 1),
        samples=300,
        noise=0.05,
        hidden=(10,),
        activation="relu",
        init="normal",
        learning_rate=0.1,
        steps=1000,
        seed=0,
    ),
    "sine": replace(
        TEXTBOOK,
        target="sin(x)",
        x_range=(10, 20),
        samples=2000,
        sampling="fresh",
        noise=0,
        hidden=(10,),
        activation="sigmoid",
        init="unit_slope",
        learning_rate=0.01,
        steps=20_000,
        seed=4,
    ),
}


def target_spread(experiment: Experiment) -> float:
    """The standard deviation of the target over its range: the yardstick for noise."""
    y = formula.parse(experiment.target)(np.linspace(*experiment.x_range, 1001))
    return float(y.std() if np.ptp(y) else abs(y[0]) or 1)
