"""Take the run away: as a file to open again, a model, code, tables or a replay."""

import io
from collections.abc import Callable
from functools import partial

import streamlit as st

from nnviz import export
from nnviz.keras_model import KerasModel
from nnviz.run import Run
from nnviz.server.worker import WORKER
from nnviz.ui.visit import Visit

_MOST_WEIGHTS_ON_SHOW = 1500


def _saved(run: Run) -> bytes:
    file = io.BytesIO()
    run.save(file)
    return file.getvalue()


def _keras(run: Run) -> bytes:
    return WORKER.call(KerasModel.of(run).to_bytes)


_FILES: list[tuple[str, str, Callable[[Run], str | bytes], str]] = [
    ("The whole run", "run.nnviz", _saved, "Settings, points, history and weights. Open it under Your data."),
    ("Keras model", "model.keras", _keras, "For plain Keras. Call model(x): model.predict rounds x to float32."),
    (
        "NumPy function",
        "model.py",
        export.numpy_function,
        "The trained network as predict(x), to paste anywhere.",
    ),
    (
        "TensorFlow script",
        "train.py",
        export.tensorflow_script,
        "Repeats the experiment, without edits or branches.",
    ),
    ("Predictions", "predictions.csv", export.predictions_csv, "Every point with its prediction, as CSV."),
    ("Cost history", "history.csv", export.history_csv, "The training and test cost along the run, as CSV."),
    ("Replay", "replay.html", export.replay_html, "One page that plays the training offline, for slides."),
]


def show(visit: Visit) -> None:
    playback = visit.playback
    run = visit.run if playback.playing else playback.still
    dates = " In the models, x counts seconds since 1970-01-01 00:00 UTC." * run.samples.dates
    st.caption(
        f"The files hold the run up to step {run.step:,}. The models take x and give y in your own units.{dates}"
    )
    left, right = st.columns(2, gap="large")
    for label, name, make, caption in _FILES:
        with left.container(horizontal=True, vertical_alignment="center"):
            st.download_button(
                label,
                partial(make, run),
                f"nnviz_{name}",
                on_click="ignore",
                icon=":material/download:",
                width=190,
            )
            st.caption(caption)
    if run.network.size <= _MOST_WEIGHTS_ON_SHOW:
        right.code(export.numpy_function(run), height=370)
