"""Watch a small network learn a function of one variable. docs/library.md shows how."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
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
_MODULES = ("experiment", "gallery", "run", "stairs", "diagnosis", "compare", "saving", "tables")


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the training process can do without pandas, which takes 100 MB."""
    if name not in __all__:
        raise AttributeError(f"module 'nnviz' has no attribute {name!r}")
    modules = (import_module(f"nnviz.{module}") for module in _MODULES)
    globals()[name] = next(getattr(module, name) for module in modules if hasattr(module, name))
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
