"""How often the diagnosis helps, and how often it cries wolf: python -m benchmarks.diagnosis"""

import itertools
from collections import Counter
from dataclasses import replace

import numpy as np

import nnviz
from benchmarks.fit import TARGETS
from benchmarks.report import table, target
from nnviz.gallery import target_spread
from nnviz.optimizers import OPTIMIZERS
from tests.failures import FAILURES, OVERFITTING, follow_fixes
from tests.helpers import true_error


def failures() -> None:
    """Each known failure again with other seeds, as far as it fails with them."""
    rows = {}
    for number, (kind, experiment) in enumerate([*FAILURES, ("overfitting", OVERFITTING)], 1):
        runs = (nnviz.train(replace(experiment, seed=seed)) for seed in range(1, 21))
        runs = [run for run in runs if true_error(run) > 0.15 * target_spread(experiment)]
        named = Counter(finding.kind for run in runs for finding in nnviz.diagnose(run)[:1])
        cuts = np.array([true_error(run) / true_error(follow_fixes(run)) for run in runs])
        rows[f"{number}. {kind}"] = {
            "failed": len(runs),
            "named first": named.pop(kind, 0),
            "cut enough": int((cuts >= (1.5 if kind == "overfitting" else 10)).sum()),
            "median cut": np.median(cuts),
            "named instead": ", ".join(named),
        }
    frame = table("Twenty seeds of each failure; the error is to fall tenfold, or by a third for overfitting", rows)
    print(frame[["failed", "named first", "cut enough"]].sum().to_string())


def false_alarms() -> None:
    healthy, alarms = 0, Counter[str]()
    cases = itertools.product(TARGETS.items(), (0, 0.05, 0.2, 0.4), OPTIMIZERS, ("relu", "tanh"))
    for seed, ((formula, x_range), share, optimizer, activation) in enumerate(cases):
        e = nnviz.Experiment(target=formula, x_range=x_range, optimizer=optimizer, activation=activation, seed=seed)
        run = nnviz.train(replace(e, noise=share * target_spread(e)))
        if true_error(run) < 0.1 * target_spread(e):
            healthy += 1
            alarms.update(finding.kind for finding in nnviz.diagnose(run)[:1])
    target(f"share of {healthy} good fits with a finding {dict(alarms)}", alarms.total() / healthy, at_most=0.02)


if __name__ == "__main__":
    failures()
    false_alarms()
