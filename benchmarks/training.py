"""The speed of nnviz.train, the race and the map beside their peers: python -m benchmarks.training"""

from dataclasses import replace
from functools import partial

import numpy as np

import nnviz
from benchmarks import peers
from benchmarks.report import geometric_mean, seconds, side_by_side, table, target
from nnviz.compare import MAP_RATES, combinations
from nnviz.optimizers import OPTIMIZERS

_BASE = replace(nnviz.PRESETS["parabola"], init="glorot", learning_rate=0.01, samples=2000, steps=5000)
SIZES = {
    "parabola: 300 points, 10 ReLU": nnviz.PRESETS["parabola"],
    "2,000 points, 10 sigmoid": replace(_BASE, activation="sigmoid"),
    "2,000 points, 128 tanh": replace(_BASE, activation="tanh", hidden=(128,), steps=2000),
    "300 points, 32-32 tanh": replace(_BASE, activation="tanh", hidden=(32, 32), samples=300),
    "batches of 64, 32 tanh": replace(_BASE, activation="tanh", hidden=(32,), samples=10_000, batch_size=64),
}
UNTUNED = {
    "50 points, 3 tanh": replace(_BASE, activation="tanh", hidden=(3,), samples=50),
    "777 points, 50 ReLU": replace(_BASE, hidden=(50,), samples=777),
    "1,000 points, 100-100-100 ReLU": replace(_BASE, hidden=(100,) * 3, samples=1000, steps=300),
    "batches of 500, 20-20 sigmoid": replace(
        _BASE, activation="sigmoid", hidden=(20, 20), samples=100_000, batch_size=500
    ),
}


def single_runs(title: str, sizes: dict[str, nnviz.Experiment]) -> dict[str, list[float]]:
    rows: dict[str, dict[str, float]] = {}
    for name, e in sizes.items():
        start = nnviz.train(e, until=0)
        loops = {"JAX": peers.jax_loop(start)}
        if len(e.hidden) == 1 and not e.batch_size:
            loops["NumPy"] = peers.numpy_loop(start)
        if e is nnviz.PRESETS["parabola"]:
            loops["Session.run"] = peers.session_loop(start)
        for loop in loops.values() if not e.batch_size else ():  # they must all do the same work
            for theirs, ours in zip(loop(), nnviz.train(e).weights.values(), strict=True):
                np.testing.assert_allclose(theirs, ours, atol=5e-3)
        times = side_by_side({"nnviz": partial(nnviz.train, e)} | loops)
        rows[name] = {who: 1e6 * time / e.steps for who, time in times.items()}
        rows[name] |= {f"× {who}": times[who] / times["nnviz"] for who in loops}
    frame = table(f"Microseconds per step, and how many times faster nnviz is: {title}", rows)
    return {who: list(frame[f"× {who}"].dropna()) for who in ("JAX", "NumPy", "Session.run") if f"× {who}" in frame}


def many_runs() -> None:
    e = nnviz.Experiment(steps=1000)
    grid = {"optimizer": list(OPTIMIZERS), "learning_rate": list(MAP_RATES)}
    times = side_by_side({"race": lambda: nnviz.race(e), "map": lambda: nnviz.sweep(e, **grid)}, 3)
    loops = (peers.session_loop(nnviz.train(cell, until=0)) for cell in combinations(replace(e, scale=False), grid))
    print()
    target("seconds for the race", times["race"], at_most=0.3)
    target("seconds for the 7 × 12 map", times["map"], at_most=2)
    target("the map, × Session.run", sum(map(seconds, loops)) / times["map"], at_least=10)
    gaps = [abs(run.theta - nnviz.train(run.experiment).theta).max() for run in nnviz.race(e).values()]
    for cell in nnviz.sweep(e, **grid).itertuples():
        alone = nnviz.train(replace(e, optimizer=cell.optimizer, learning_rate=cell.learning_rate))
        gaps.append(abs(cell.train_cost - alone.now.costs[0]))
    target("largest difference to the same run alone, at its last step", max(gaps), at_most=1e-5)


if __name__ == "__main__":
    ratios = single_runs("the sizes that the loop was tuned on", SIZES)
    target("× Session.run", ratios["Session.run"][0], at_least=20)
    target("× NumPy, at the least", min(ratios["NumPy"]), at_least=2)
    target("× JAX, geometric mean", geometric_mean(ratios["JAX"]), at_least=2)
    target("× JAX, at the least", min(ratios["JAX"]), at_least=1)
    target("× JAX, geometric mean", geometric_mean(single_runs("other sizes", UNTUNED)["JAX"]), at_least=2)
    many_runs()
