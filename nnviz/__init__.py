"""Watch a small network learn a function of one variable. docs/library.md shows how."""

from nnviz.compare import race, sweep
from nnviz.diagnosis import Finding, diagnose
from nnviz.experiment import Experiment
from nnviz.gallery import PRESETS, TARGETS
from nnviz.run import Run, train
from nnviz.saving import load
from nnviz.stairs import Staircase, staircase
from nnviz.tables import AmbiguousTable, read_table

__all__ = [
    "PRESETS",
    "TARGETS",
    "AmbiguousTable",
    "Experiment",
    "Finding",
    "Run",
    "Staircase",
    "diagnose",
    "load",
    "race",
    "read_table",
    "staircase",
    "sweep",
    "train",
]
