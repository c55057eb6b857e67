"""A run as one file: a zip of run.json and raw little-endian arrays. docs/files.md gives the format."""

import json
import zipfile
import zlib
from dataclasses import asdict
from os import PathLike
from typing import IO, Any, get_args

import numpy as np

from nnviz.experiment import Experiment, clean
from nnviz.limits import (
    MAX_HISTORY_ROWS,
    MAX_MAGNITUDE,
    MAX_ROWS,
    MAX_SAVED_BYTES,
    MAX_STEPS,
    MAX_STRETCHES,
    MB,
)
from nnviz.problem import Problem
from nnviz.record import Moment, Record, Stretch, StretchKind
from nnviz.run import Run
from nnviz.samples import Data, Points, Samples
from nnviz.scaling import Axis

VERSION = 1
File = str | PathLike[str] | IO[bytes]
_TYPES = {
    "train": "<f8",
    "test": "<f8",
    "steps": "<i8",
    "costs": "<f8",
    "snapshot_steps": "<i8",
    "states": "<f4",
}


def save(run: Run, file: File) -> None:
    samples, record = run.samples, run.record
    header = {
        "format": "nnviz run",
        "version": VERSION,
        "experiment": asdict(run.experiment),
        "l2": run.l2,
        "data": {"dates": samples.dates, "names": samples.names} if samples.own else None,
        "x_range": samples.x_range,
        "axes": [[axis.centre, axis.spread] for axis in (samples.x_axis, samples.y_axis)],
        "stretches": [asdict(stretch) for stretch in run.stretches],
        "diverged": run.diverged,
    }
    arrays = {  # the last entry of steps, costs and states is the present
        "train": samples.train,
        "test": samples.test,
        "steps": [*record.steps, run.step],
        "costs": [*record.costs, run.now.costs],
        "snapshot_steps": list(record.states),
        "states": [*record.states.values(), run.now.state],
    }
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("run.json", json.dumps(header, indent=1))
        for name, values in arrays.items():
            archive.writestr(name, np.asarray(values, _TYPES[name]).tobytes())


class _Refused(ValueError):
    """Its message is ready for the user."""


def load(file: File) -> Run:
    """Opens what `Run.save` wrote. A damaged, foreign or newer file raises a ValueError."""
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_SAVED_BYTES:
                raise _Refused(f"This file unpacks to more than {MAX_SAVED_BYTES // MB} MB, which no saved run does.")
            header = json.loads(_read(archive, "run.json", MB))
            if header["version"] > VERSION:
                raise _Refused(
                    f"This run was saved by a newer nnviz (file version {header['version']:g}; this one reads "
                    f"up to {VERSION}). Update nnviz to open it."
                )
            arrays = {name: np.frombuffer(_read(archive, name, MAX_SAVED_BYTES), t) for name, t in _TYPES.items()}
        return _assemble(header, arrays)
    except _Refused:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as problem:
        raise ValueError(f"The file cannot be opened: {problem.strerror}.") from None
    except (
        ValueError, TypeError, LookupError, ArithmeticError, RuntimeError, OSError, EOFError, zipfile.BadZipFile,
        zlib.error,
    ) as problem:  # fmt: skip
        raise ValueError(f"This is not a saved nnviz run, or it is damaged ({str(problem)[:200]}).") from None


def _read(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    entry = archive.getinfo(name)
    _check(entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) and entry.file_size <= limit, name)
    with archive.open(entry) as member:
        return member.read(entry.file_size + 1)  # bounded, whatever the packed bytes would unfold to


def _check(condition: object, part: str) -> None:
    if not condition:
        raise ValueError(f"bad {part}")


def _assemble(header: Any, arrays: dict[str, np.ndarray]) -> Run:
    experiment = Experiment(**header["experiment"])
    problem = Problem(experiment, _samples(experiment, header, arrays), float(clean("l2", header["l2"])))
    steps, costs = arrays["steps"].astype(int), arrays["costs"].reshape(-1, 2)
    kept, states = arrays["snapshot_steps"], arrays["states"].reshape(-1, 3, problem.network.size)
    _check(2 <= len(steps) == len(costs) <= MAX_HISTORY_ROWS + 1 and np.isfinite(costs[:, 0]).all(), "history")
    _check(steps[0] == 0 and (np.diff(steps[:-1]) > 0).all() and steps[-1] >= steps[-2], "steps")
    _check(not (costs < 0).any() and not np.isinf(costs).any(), "costs")
    _check(kept[0] == 0 and (np.diff(kept) > 0).all() and np.isin(kept, steps[:-1]).all(), "snapshots")
    _check(np.isfinite(states).all(), "weights")
    record = Record(steps[:-1], costs[:-1], dict(zip(kept.tolist(), states[:-1], strict=True)))

    _check(1 <= len(header["stretches"]) <= MAX_STRETCHES, "stretches")
    stretches = tuple(_stretch(Stretch(**entry)) for entry in header["stretches"])
    starts = [stretch.start for stretch in stretches]
    _check(
        starts[0] == 0 and starts == sorted(starts) and starts[-1] <= steps[-1] <= stretches[-1].end,
        "stretches",
    )
    return Run(problem, stretches, record, Moment(int(steps[-1]), states[-1], costs[-1]), bool(header["diverged"]))


def _samples(experiment: Experiment, header: Any, arrays: dict[str, np.ndarray]) -> Samples:
    train, test = (Points(*arrays[name].reshape(2, -1)) for name in ("train", "test"))
    _check(2 <= len(train.x) <= MAX_ROWS - len(test.x) and np.ptp(train.x) > 0, "points")
    x, y = np.concatenate([train, test], axis=1)
    own = header["data"]
    data = Data(x, y, bool(own["dates"]), *(str(name)[:200] for name in own["names"][:2])) if own else None
    logs = (experiment.log_x, experiment.log_y)
    x_axis, y_axis = (Axis(float(c), float(s), log) for (c, s), log in zip(header["axes"], logs, strict=True))
    low, high = map(float, header["x_range"])
    samples = Samples(train, test, x_axis, y_axis, (low, high), data)
    _check(-MAX_MAGNITUDE <= low <= x.min() and x.max() <= high <= MAX_MAGNITUDE, "range")
    with np.errstate(all="ignore"):
        scaled = np.concatenate([*samples.to_model(Points(x, y)), x_axis.to_model(np.array([low, high]))])
    _check(all(0 < axis.spread <= MAX_MAGNITUDE for axis in (x_axis, y_axis)), "scaling")
    _check((abs(scaled) < 1e30).all() and np.ptp(samples.probe[0].x) > 0, "scaling")
    return samples


def _stretch(s: Stretch) -> Stretch:
    counts = (s.start, s.end, s.schedule_start, s.optimizer_start)
    _check(s.kind in get_args(StretchKind) and all(type(count) is int for count in counts), "stretch")
    _check(0 <= s.optimizer_start <= s.start <= s.end <= MAX_STEPS * MAX_STRETCHES, "stretch")
    _check(0 <= s.schedule_start <= s.start and 0 < s.end - s.schedule_start <= MAX_STEPS, "stretch")
    _check(clean("optimizer", s.optimizer) == s.optimizer and clean("learning_rate", s.learning_rate), "stretch")
    return s
