"""Each export runs in a fresh process that cannot import nnviz, and is compared with `run.predict`."""

import io
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nnviz
from nnviz import export
from nnviz.activations import ACTIVATIONS
from nnviz.optimizers import OPTIMIZERS

SHORT = nnviz.Experiment(hidden=(5,), samples=45, steps=40)
HOSTILE = '=1+1"""\n\\\nraise SystemExit(3)#</script>'


@pytest.fixture(scope="module")
def runs():
    t = np.linspace(1, 6, 45)
    minutes = pd.Series(pd.date_range("2024-03-01", periods=45, freq="10s"), name=HOSTILE)
    return {
        **{name: nnviz.train(replace(SHORT, activation=name)) for name in ACTIVATIONS},
        **{name: nnviz.train(replace(SHORT, optimizer=name, l1=1e-4)) for name in OPTIMIZERS},
        "line": nnviz.train(replace(SHORT, hidden=(), scale=False, schedule="constant", sampling="random")),
        "gap": nnviz.train(replace(SHORT, target="sin(x)/x")),
        "deep": nnviz.train(replace(SHORT, hidden=(3, 9, 1, 2), activation="sigmoid")),
        "dates": nnviz.train(SHORT, (minutes, pd.Series(1e-9 * np.sin(t), name=HOSTILE))),
        "logs": nnviz.train(replace(SHORT, log_x=True, log_y=True), (10**t, 10 ** np.sin(t))),
    }


def assert_fresh_process_agrees(runs, folder, make, suffix, predict, tolerance):
    for name, run in runs.items():
        content = make(run)
        (folder / f"{name}{suffix}").write_bytes(content if isinstance(content, bytes) else content.encode())
        np.save(folder / f"{name}_x.npy", run.samples.grid(40))
    program = f"""
import runpy, sys, numpy as np
sys.modules["nnviz"] = None
for name in {list(runs)}:
    path, x = name + {suffix!r}, np.load(name + "_x.npy")
    np.save(name + "_y.npy", {predict})
"""
    subprocess.run([sys.executable, "-c", program], cwd=folder, check=True)
    for name, run in runs.items():
        expected = run.predict(run.samples.grid(40))
        got = np.load(folder / f"{name}_y.npy")
        np.testing.assert_allclose(got, expected, rtol=0, atol=tolerance * np.ptp(run.samples.train.y), err_msg=name)


def test_numpy_function(runs, tmp_path):
    assert_fresh_process_agrees(
        runs, tmp_path, export.numpy_function, ".py", "runpy.run_path(path)['predict'](x)", 1e-12
    )


def test_keras_file(runs, tmp_path):
    predict = "__import__('keras').saving.load_model(path).predict_on_batch(x)[:, 0]"
    assert_fresh_process_agrees(runs, tmp_path, export.keras_file, ".keras", predict, 1e-7)


def test_tensorflow_script_repeats_the_training(runs, tmp_path):
    predict = "runpy.run_path(path)['predict'](x)"
    assert_fresh_process_agrees(runs, tmp_path, export.tensorflow_script, ".py", predict, 1e-4)


def test_tensorflow_script_with_batches_of_its_own_comes_close(tmp_path):
    e = replace(SHORT, hidden=(8,), samples=300, noise=0.02, steps=600, batch_size=32)
    runs = {"mini": nnviz.train(e), "fresh": nnviz.train(replace(e, sampling="fresh"))}
    predict = "runpy.run_path(path)['predict'](x)"
    assert_fresh_process_agrees(runs, tmp_path, export.tensorflow_script, ".py", predict, 0.05)


def test_numpy_function_takes_dates_and_states_their_origin(runs):
    run, names = runs["dates"], {}
    exec(source := export.numpy_function(run), names)
    dates = np.array(["2024-03-01T00:01:00", "2024-03-01T00:01:01"], "datetime64[s]")
    np.testing.assert_allclose(names["predict"](dates), run.predict(dates))
    assert "1970-01-01" in source


@pytest.mark.parametrize("name", ["tanh", "logs", "dates"])
def test_csv_files_hold_the_runs_numbers(runs, name):
    run = runs[name]
    table = pd.read_csv(io.StringIO(export.predictions_csv(run)), parse_dates=[0] if name == "dates" else False)
    np.testing.assert_allclose(table.prediction, run.predict(table.iloc[:, 0]), rtol=1e-9)
    np.testing.assert_allclose(np.sort(table[table.held_out].iloc[:, 1]), np.sort(run.samples.test.y))
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(export.history_csv(run))), run.history)


def test_column_names_stay_text(runs):
    assert pd.read_csv(io.StringIO(export.predictions_csv(runs["dates"]))).columns[0] == "'" + HOSTILE
    assert export.replay_html(runs["dates"]).count("</script>") == export.replay_html(runs["tanh"]).count("</script>")
