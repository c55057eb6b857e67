"""Short lessons, one row each: a question, an experiment, and what it shows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from nnviz.diagnosis import diagnose
from nnviz.experiment import Experiment
from nnviz.gallery import PRESETS, TEXTBOOK
from nnviz.run import Run, train


@dataclass(frozen=True)
class Lesson:
    title: str
    question: str
    experiment: Experiment
    explanation: str
    holds: Callable[[Run], bool]  # whether the run does what the explanation says; the tests ask it
    view: str = ""  # the further view that opens with the lesson


def _finds(run: Run, kind: str) -> bool:
    return [finding.kind for finding in diagnose(run)][:1] == [kind]


def _error(run: Run, low: float, high: float) -> float:
    x = np.linspace(low, high, 200)
    return float(np.sqrt(np.mean((run.predict(x) - run.truth(x)) ** 2)))


def _late_jump(run: Run) -> float:
    late = run.history.query("step > 10000").train_cost
    return float((late / late.cummin()).max())


_RAW = replace(TEXTBOOK, init="glorot", noise=0)

# fmt: off
LESSONS = {
    "corners": Lesson(
        "A curve from corners",
        "A ReLU unit is a straight line with one corner. Can ten of them draw a parabola, and can the cost "
        "reach zero?",
        PRESETS["parabola"],
        "Each unit adds one corner, and a few short straight pieces pass for a curve. The cost stops a little "
        "above the noise floor, 0.05² = 0.0025: what is left is mostly scatter that no curve can predict.",
        lambda run: 0.002 < run.now.costs[0] < 0.004, "Units",
    ),
    "staircase": Lesson(
        "From steps to a network",
        "These twelve sigmoid units start as the best staircase for the points. Is there anything left for "
        "training to do?",
        Experiment(hidden=(12,), activation="sigmoid", init="staircase", noise=0.02),
        "Steps alone can come as close as you like to any curve, which is why one hidden layer is enough. "
        "Training then widens and shifts them, and cuts the cost more than tenfold with the same twelve units.",
        lambda run: run.record.costs[0, 0] > 10 * run.now.costs[0], "Staircase",
    ),
    "late-jump": Lesson(
        "The cost that jumps back",
        "Gradient descent always steps downhill, and its rate never changes here. Can the cost rise late in "
        "the run?",
        replace(PRESETS["sine"], seed=8),
        "It can: after step 10,000 it jumps to several times its lowest value. As the output weights grow, the "
        "valley gets narrower, until the same step overshoots it. The published run of this example "
        "(habr.com/post/428281) jumped from 0.0038 to 0.0186. Cosine decay, under More settings, prevents it.",
        lambda run: _late_jump(run) > 3 and _late_jump(train(replace(run.experiment, schedule="cosine"))) < 1.5,
    ),
    "rate": Lesson(
        "A hair too fast",
        "This is a straight line fitted to a straight line, and it works at a learning rate of 0.0015. What "
        "happens at 0.0016?",
        replace(_RAW, target="0.4x", x_range=(5, 40), samples=8, hidden=(), learning_rate=0.0016, steps=1000),
        "It blows up. Above 2 divided by the cost's curvature, here 0.001567, each step lands further from the "
        "bottom than it started. Large x makes the curvature large, which is why inputs are scaled.",
        lambda run: run.diverged and train(replace(run.experiment, learning_rate=0.0015)).now.costs[0] < 0.01,
    ),
    "saturation": Lesson(
        "Raw x, flat line",
        "Ten sigmoid units meet sin x with x running up to 99, unscaled. How many of its waves will they learn?",
        replace(_RAW, x_range=(0, 99), samples=100, hidden=(10,), activation="sigmoid", learning_rate=0.01),
        "None: the cost stays near 0.5, the cost of predicting zero. Large x pushes the units onto their flat "
        "ends, where no gradient flows. Ten units are also too few for sixteen waves.",
        lambda run: run.now.costs[0] > 0.45 and _finds(run, "saturated_units"), "Units",
    ),
    "dead-units": Lesson(
        "Dead on arrival",
        "Six ReLU units in two layers have to learn 2x − 1. Could so easy a task fail?",
        replace(_RAW, target="2x - 1", x_range=(-1, 5), samples=7, hidden=(4, 2), activation="relu",
                optimizer="adam", learning_rate=0.001),
        "With this seed it does. The second layer's units are off for every x, so no gradient passes through "
        "them and the prediction stays flat. In so narrow a network, luck decides: try other seeds.",
        lambda run: _finds(run, "dead_units") and np.ptp(run.predict(run.samples.train.x)) == 0, "Network",
    ),
    "overfitting": Lesson(
        "Too good to be true",
        "128 units train on 20 noisy points, with no penalty. The training cost will fall to almost nothing. "
        "Is that a good fit?",
        Experiment(x_range=(0, 6), samples=25, noise=0.4, test_fraction=0.2, hidden=(128,), learning_rate=0.02,
                   l2=0, steps=20_000, seed=4),
        "No. A training cost far below the noise floor means that the curve has learned the noise, and the "
        "held-out points show it. A penalty on the weights raises the training cost and lowers the true error.",
        lambda run: run.now.costs[0] < 0.016 < run.now.costs[1]
        and _error(train(replace(run.experiment, l2=None)), 0, 6) < 0.67 * _error(run, 0, 6),
    ),
    "beyond": Lesson(
        "Beyond the data",
        "Eight ReLU units learn x² between −500 and 500. What will they predict at x = 1,000?",
        Experiment(target="x^2", x_range=(-500, 500), noise=0, hidden=(8,), activation="relu"),
        "Far less than 1,000,000. Past its last corner the network is a straight line. It has learned the "
        "points, not the formula behind them.",
        lambda run: _error(run, -500, 500) < 5000 and run.predict([1000])[0] < 750_000
        and abs(np.diff(run.predict([1000, 2000, 3000]), 2)[0]) < 1, "Beyond",
    ),
}
# fmt: on
