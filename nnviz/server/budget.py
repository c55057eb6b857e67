"""What one visitor may ask of a shared server, checked before the time or the memory is spent."""

import gc
import threading
from collections.abc import Iterable
from weakref import WeakKeyDictionary

from nnviz.batches import batch_size
from nnviz.experiment import Experiment
from nnviz.job import step_work
from nnviz.limits import MAX_SNAPSHOT_BYTES, MAX_STEP_CELLS, MAX_WORK, MB, SERVER_BUDGET_BYTES
from nnviz.network import Network
from nnviz.run import Run
from nnviz.samples import Data

_BYTES_PER_POINT = 48  # as given, as split, and as shuffled for batches
_held: WeakKeyDictionary[object, dict[str, int]] = WeakKeyDictionary()
_lock = threading.Lock()


def check_work(experiments: Iterable[Experiment], data: Data | None) -> None:
    total = 0.0
    for e in experiments:
        count = len(data.x) if data else e.samples
        points, network = (
            batch_size(e, max(2, round(count * (1 - e.test_fraction)))),
            Network(e.hidden, e.activation),
        )
        if points * sum(e.hidden) > MAX_STEP_CELLS:
            raise ValueError(
                f"One step on {points:,} points with {sum(e.hidden)} units needs more memory than this page allows. "
                f"Set batch_size to {MAX_STEP_CELLS // sum(e.hidden):,} or less, or use fewer units."
            )
        total += e.steps * step_work(network, points) + step_work(network, count) * 5
    if total > MAX_WORK:
        raise ValueError(
            f"This is {total / MAX_WORK:,.1f} times the work that this page takes on at once. Use fewer steps, "
            "units or samples, or train it with the nnviz library on your own machine."
        )


def run_bytes(run: Run) -> int:
    return snapshot_bytes(run) + _BYTES_PER_POINT * (len(run.samples.train.x) + len(run.samples.test.x))


def snapshot_bytes(run: Run) -> int:
    """What the run will hold once it has finished."""
    state = run.now.state.nbytes
    snapshots = len(run.record.states) + (0 if run.finished else len(run.stretches[-1].snapshot_marks(state)))
    return min(snapshots * state, MAX_SNAPSHOT_BYTES)


def claim(visitor: object, purpose: str, size: int) -> None:
    """Replaces the visitor's claim for this purpose. All its claims end when the visitor is gone."""
    with _lock:
        mine = _held.setdefault(visitor, {})
        before = mine.get(purpose, 0)
        if size - before > _free():
            gc.collect()  # visitors who have left may be waiting to be collected
        if size - before > _free():
            raise ValueError(
                f"The server's memory for tables and runs is full: this needs {size / MB:,.1f} MB, and "
                f"{(_free() + before) / MB:,.1f} MB are free. Try a smaller table or network, "
                "or come back in a few minutes."
            )
        mine[purpose] = size


def _free() -> int:
    return SERVER_BUDGET_BYTES - sum(sum(claims.values()) for claims in _held.values())
