"""Timing, and printing figures beside their targets."""

import time
from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pandas as pd


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def side_by_side(actions: Mapping[str, Callable[[], object]], rounds: int = 9) -> dict[str, float]:
    """Each action's median seconds. They take turns, so that a busy moment hits them all.

    In its turn an action runs twice, and the second, warm time counts.
    """
    times = [[[seconds(action), seconds(action)][1] for action in actions.values()] for _ in range(rounds)]
    return dict(zip(actions, np.median(times, axis=0), strict=True))


def geometric_mean(values: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(values)))))


def table(title: str, rows: Mapping[str, Mapping[str, object]]) -> pd.DataFrame:
    frame = pd.DataFrame.from_dict(dict(rows), orient="index")
    text = frame.to_string(float_format=lambda value: f"{value:,.0f}" if value >= 100 else f"{value:.3g}", na_rep="")
    print(f"\n{title}\n{text}", flush=True)
    return frame


def target(what: str, value: float, *, at_most: float = np.inf, at_least: float = -np.inf) -> None:
    bound = f"at most {at_most:g}" if at_most < np.inf else f"at least {at_least:g}"
    print(f"{'met   ' if at_least <= value <= at_most else 'MISSED'} {what}: {value:.4g} ({bound})", flush=True)
