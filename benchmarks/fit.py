"""How good the default fit is: python -m benchmarks.fit [folder of NIST data sets]

The folder holds one NAME.csv with the columns x and y for each set, and certified.csv with the columns name
and certified_residual_sd.
"""

import itertools
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.interpolate import make_smoothing_spline

import nnviz
from benchmarks.report import geometric_mean, table, target
from nnviz.gallery import target_spread
from tests.helpers import true_error

TARGETS = {
    **dict(nnviz.TARGETS.values()),
    "1e6 sin(x/1000)": (1e6, 1.045e6),
    "1e-9 sqrt(x)": (0, 1e-3),
    "tanh(4x) + 0.3x": (-3, 3),
    "exp(-x^2) + 0.5exp(-20(x-2)^2)": (-3, 4),
    "log(x)": (0.1, 50),
    "cos(x) + 0.4cos(3x)": (0, 12),
    "abs(sin(x))": (0, 9),
}


def spline_error(run: nnviz.Run) -> float:
    """That of a cubic smoothing spline whose smoothing is tuned knowing the truth."""
    low, high = run.experiment.x_range
    order, grid = np.argsort(run.samples.train.x), np.linspace(0, 1, 2001)
    x, y = (run.samples.train.x[order] - low) / (high - low), run.samples.train.y[order]
    truth = run.truth(low + grid * (high - low))
    splines = (make_smoothing_spline(x, y, lam=lam) for lam in np.logspace(-9, 1, 41))
    return min(np.sqrt(np.mean((spline(grid) - truth) ** 2)) for spline in splines)


def against_the_spline() -> None:
    def ratio(formula: str, samples: int, share: float, seed: int) -> float:
        e = nnviz.Experiment(target=formula, x_range=TARGETS[formula], samples=samples, test_fraction=0, seed=seed)
        run = nnviz.train(replace(e, noise=share * target_spread(e)))
        return true_error(run) / spline_error(run)

    cases = {"300 points, 5% noise": (300, 0.05, 1.0), "50 points, 40% noise": (50, 0.4, 1.15)}
    rows = {
        formula: {
            name: geometric_mean(ratio(formula, samples, share, seed) for seed in (101, 102, 103))
            for name, (samples, share, _) in cases.items()
        }
        for formula in TARGETS
    }
    frame = table("Error to the true function, over that of the best smoothing spline (three seeds)", rows)
    for name, (*_, bound) in cases.items():
        target(name, geometric_mean(frame[name]), at_most=bound)


def default_rates() -> None:
    shapes = {"x^2 - 0.5": (-1, 1), "3x^2 - 40x": (0, 30), "sin(x)": (10, 20), "100cos(x)": (-5, 5)}
    experiments = [nnviz.Experiment(target=formula, x_range=x_range) for formula, x_range in shapes.items()]
    experiments = [replace(e, noise=0.05 * target_spread(e)) for e in experiments]
    activations = ("relu", "sigmoid", "tanh")
    rows = {
        activation: pd.DataFrame(
            {
                name: true_error(run) / target_spread(e)
                for name, run in nnviz.race(replace(e, activation=activation)).items()
            }
            for e in experiments
        ).max()
        for activation in activations
    }
    frame = table("Worst error at the default rate, as a share of the target's spread", rows)
    target("worst of all", frame.max().max(), at_most=0.1)
    sizes = [(), (1,), (2,), (256,), (1, 1, 1, 1), (8, 8), (256, 2), (2, 256), (64, 64, 64), (256,) * 4]
    diverged = [
        (hidden, activation, name)
        for hidden, activation in itertools.product(sizes, activations)
        for e in experiments[1:3]
        for name, run in nnviz.race(
            replace(e, hidden=hidden, activation=activation, steps=300 if sum(hidden) > 300 else 5000)
        ).items()
        if run.diverged or run.now.costs[0] > 1.1 * run.history.train_cost[0]
    ]
    target(f"runs that diverged or got worse, of {len(sizes) * 3 * 2 * 7} {diverged or ''}", len(diverged), at_most=0)


def nist(folder: Path) -> None:
    rows = {}
    for row in pd.read_csv(folder / "certified.csv").itertuples():
        x, y = pd.read_csv(folder / f"{row.name}.csv").to_numpy().T
        ratios = []
        for seed in range(5):
            folds = np.random.default_rng(seed).permutation(len(x)) % 5
            misses = [
                nnviz.train(data=(x[folds != k], y[folds != k])).predict(x[folds == k]) - y[folds == k]
                for k in range(5)
            ]
            ratios.append(np.sqrt(np.mean(np.concatenate(misses) ** 2)) / row.certified_residual_sd)
        rows[row.name] = {"ratio": np.mean(ratios)}
    frame = table("Five-fold held-out error, over NIST's certified residual deviation (mean of five splits)", rows)
    target("median", frame.ratio.median(), at_most=1.05)


if __name__ == "__main__":
    against_the_spline()
    for path in sys.argv[1:]:
        nist(Path(path))
    default_rates()
