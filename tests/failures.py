"""Set-ups that fail, each with its cause. The first five are adapted from learners' public questions."""

from dataclasses import replace

import nnviz
from nnviz import Experiment
from nnviz.gallery import TEXTBOOK
from nnviz.lessons import LESSONS

OVERFITTING = replace(LESSONS["overfitting"].experiment, seed=0)
RAW = replace(TEXTBOOK, init="glorot", noise=0)
# fmt: off
FAILURES = [
    ("saturated_units", replace(RAW, x_range=(0, 99), samples=100, hidden=(10,), activation="sigmoid",
                                learning_rate=0.01)),
    ("straight_line", replace(RAW, target="(x-0.5)^2", x_range=(0, 0.99), samples=100, hidden=(16, 16),
                              activation="relu", learning_rate=0.001, steps=2000)),
    ("diverged", replace(RAW, target="0.4x", x_range=(5, 40), samples=8, hidden=(), learning_rate=0.01, steps=1000)),
    ("saturated_units", replace(RAW, target="x^2", x_range=(0, 999), samples=1000, hidden=(64, 64),
                                activation="sigmoid", optimizer="adam", learning_rate=10, steps=1000)),
    ("dead_units", LESSONS["dead-units"].experiment),
    ("too_few_units", Experiment(target="sin(3x)", hidden=(2,), noise=0.02)),
    ("too_slow", Experiment(steps=5, noise=0.02)),
    ("too_slow", Experiment(optimizer="momentum", learning_rate=1e-6, noise=0.02)),
    ("too_slow", Experiment(target="x^3 - x", x_range=(-2, 2), optimizer="gradient_descent", learning_rate=1e-5,
                            activation="relu", noise=0.02)),
    ("too_slow", Experiment(target="x sin(x)", optimizer="adadelta", learning_rate=0.001, steps=500, noise=0.02)),
    ("straight_line", Experiment(activation="linear", noise=0.02)),
    ("straight_line", Experiment(hidden=(), target="exp(x)", noise=0.02)),
    ("over_penalised", Experiment(l2=1, noise=0.02)),
    ("diverged", Experiment(optimizer="momentum", learning_rate=5, activation="relu", noise=0.02)),
]
# fmt: on


def follow_fixes(run, data=None):
    for _ in range(3):
        if findings := nnviz.diagnose(run):
            assert (findings[0].fix.target, findings[0].fix.noise) == (run.experiment.target, run.experiment.noise)
            assert 1 <= len(findings[0].fix.differences(run.experiment)) <= 3
            run = nnviz.train(findings[0].fix, data)
    return run
