"""A run in forms that need no nnviz. Every function gives the content of one file."""

from nnviz.export.replay import replay_html
from nnviz.export.sheets import history_csv, predictions_csv
from nnviz.export.source import numpy_function, tensorflow_script
from nnviz.keras_model import keras_file

__all__ = [
    "history_csv",
    "keras_file",
    "numpy_function",
    "predictions_csv",
    "replay_html",
    "tensorflow_script",
]
