"""Many runs side by side. Each goes through the same compiled loop as a single run, and so equals it."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from nnviz.evidence import Evidence
from nnviz.experiment import Experiment, clean
from nnviz.limits import MAX_SWEEP_RUNS
from nnviz.optimizers import OPTIMIZERS
from nnviz.run import Run, begin
from nnviz.samples import Data, Samples

MAP_RATES = (1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)


def begin_all(experiments: Iterable[Experiment], data: Any = None, reuse: Samples | None = None) -> Iterator[Run]:
    """The runs at step 0. Neighbours that have the same points share them."""
    data = None if data is None else Data.of(data)
    for experiment in experiments:
        run = begin(experiment, data, reuse)
        reuse = run.samples
        yield run


def entrants(experiment: Experiment, rates: Mapping[str, float | None] | None = None) -> list[Experiment]:
    rates = {clean("optimizer", name): rate for name, rate in (rates or {}).items()}
    return [
        replace(experiment, optimizer=name, learning_rate=rates.get(name, experiment.learning_rate))
        for name in OPTIMIZERS
    ]


def race(
    experiment: Experiment, data: Any = None, *, rates: Mapping[str, float | None] | None = None
) -> dict[str, Run]:
    """All seven optimizers from identical weights, points and batches.

    Each runs at its entry in `rates`, or else at the experiment's rate, or else at its own default.
    """
    return {run.optimizer: run.resume() for run in begin_all(entrants(experiment, rates), data)}


def combinations(experiment: Experiment, values: Mapping[str, Any]) -> list[Experiment]:
    columns = {}
    for name, options in values.items():
        if isinstance(options, str) or not isinstance(options, Iterable):
            raise ValueError(f"{name} must be a list of values to try, not {options!r}.")
        columns[name] = [clean(name, value) for value in itertools.islice(options, MAX_SWEEP_RUNS + 1)]
    if not 1 <= math.prod(map(len, columns.values())) <= MAX_SWEEP_RUNS:
        raise ValueError(f"A sweep must have 1 to {MAX_SWEEP_RUNS:,} combinations of values.")
    return [replace(experiment, **dict(zip(columns, row, strict=True))) for row in itertools.product(*columns.values())]


def sweep(experiment: Experiment, data: Any = None, **values: Any) -> pd.DataFrame:
    """One row for each combination of the fields' values, with its final costs and whether it diverged."""
    rows = [outcome(run.resume(), values) for run in begin_all(combinations(experiment, values), data)]
    return pd.DataFrame(rows)


def outcome(run: Run, fields: Iterable[str]) -> dict[str, Any]:
    train, test = run.now.costs
    settings = {name: getattr(run.experiment, name) for name in fields}
    return settings | {"train_cost": train, "test_cost": test, "diverged": run.diverged}


def best_rates(outcomes: Iterable[Mapping[str, Any]]) -> dict[str, float]:
    """From a sweep over optimizer and learning_rate: each optimizer's rate of lowest training cost."""
    sound = sorted((row for row in outcomes if not row["diverged"]), key=lambda row: -row["train_cost"])
    return {row["optimizer"]: row["learning_rate"] for row in sound}


def common_cost(runs: Iterable[Run]) -> float:
    """A finishing line that at least half of the sound runs cross: a little above their median final cost."""
    return 1.2 * float(np.median([run.now.costs[0] for run in runs if not run.diverged] or [np.nan]))


def steps_to(run: Run, cost: float) -> int | None:
    """The first recorded step at which the training cost is this low."""
    reached = run.record.steps[run.record.costs[:, 0] <= cost]
    return int(reached[0]) if len(reached) else None


def failed(run: Run) -> bool:
    """Whether the run diverged, or ended without having found the curve."""
    evidence = Evidence(run)
    return run.diverged or evidence.cost > evidence.good_cost


def cost_band(runs: Sequence[Run]) -> tuple[np.ndarray, np.ndarray]:
    """For repeats of one experiment: the steps, and the lowest, median and highest training cost at each.

    Runs that diverged are left out, unless all did.
    """
    sound = [run for run in runs if not run.diverged] or runs[:1]
    return sound[0].record.steps, np.quantile([run.record.costs[:, 0] for run in sound], [0, 0.5, 1], axis=0)


def coinciding(runs: Sequence[Run]) -> list[tuple[str, str]]:
    """The pairs of optimizers whose cost curves lie on top of each other for most of the way."""
    return [
        (a.optimizer, b.optimizer)
        for a, b in itertools.combinations(runs, 2)
        if len(a.record.steps) == len(b.record.steps) > 10
        and np.isclose(a.record.costs[:, 0], b.record.costs[:, 0], rtol=1e-3, atol=0).mean() > 0.7
    ]
