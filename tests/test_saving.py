import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nnviz
from nnviz.limits import MAX_SAVED_BYTES
from nnviz.optimizers import OPTIMIZERS
from tests.helpers import assert_same_run

SHORT = nnviz.Experiment(steps=200)
VERSION_1 = Path(__file__).parent / "fixtures" / "version_1.nnviz"


def reopened(run):
    file = io.BytesIO()
    run.save(file)
    return nnviz.load(io.BytesIO(file.getvalue()))


def rewritten(change):
    """The fixture, after `change` has had its header and its other members."""
    with zipfile.ZipFile(VERSION_1) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(members.pop("run.json"))
    change(header, members)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (members | {"run.json": json.dumps(header)}).items():
            archive.writestr(name, content)
    return file


@pytest.mark.parametrize(
    "settings", [*({"optimizer": name} for name in OPTIMIZERS), {"batch_size": 16}, {"sampling": "fresh"}], ids=str
)
def test_resuming_from_a_file_equals_never_having_stopped(settings, tmp_path):
    e = replace(SHORT, **settings)
    nnviz.train(e, until=77).save(tmp_path / "run.nnviz")
    assert_same_run(nnviz.load(tmp_path / "run.nnviz").resume(), nnviz.train(e))


def test_own_data_and_every_turn_are_kept():
    days = pd.Series(pd.date_range("2024-01-01", periods=300), name="Día")
    run = nnviz.train(SHORT, (days, pd.Series(np.arange(300.0) ** 0.5, name="<b>")))
    run = run.extend(50).edit(output_bias=1).branch(optimizer="rmsprop", train=False).resume(260)
    back = reopened(run)
    assert (back.experiment, back.samples.names, back.samples.dates) == (SHORT, ("Día", "<b>"), True)
    assert [stretch.kind for stretch in back.stretches] == ["start", "extension", "edit", "branch"]
    np.testing.assert_array_equal(back.predict(days), run.predict(days))
    assert_same_run(back.at(120), run.at(120))
    assert_same_run(back.resume(), run.resume())


@pytest.mark.parametrize("until", [0, None])
def test_an_untrained_and_a_diverged_run_are_kept(until):
    run = nnviz.train(replace(SHORT, optimizer="momentum", learning_rate=100), until=until)
    assert_same_run(reopened(run), run)


def test_version_1_opens_whole_for_good():
    run = nnviz.load(VERSION_1)
    expected = json.loads(VERSION_1.with_suffix(".json").read_text())
    assert (run.step, run.experiment.hidden, run.samples.names) == (45, (3, 2), ("Day", "Height"))
    assert [(s.kind, s.start) for s in run.stretches] == [("start", 0), ("extension", 20), ("edit", 30), ("branch", 40)]
    np.testing.assert_allclose(run.predict(expected["x"]), expected["prediction"], rtol=1e-10)
    np.testing.assert_array_equal(run.history.train_cost, expected["train_cost"])
    np.testing.assert_allclose(run.resume().predict(expected["x"]), expected["resumed"], rtol=1e-4)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda header, _: header.update(version=2), "newer nnviz"),
        (lambda header, _: header["experiment"].update(hidden=[9999]), "hidden must be"),
        (lambda header, _: header["stretches"][-1].update(end=10**9), "damaged"),
        (lambda _, members: members.pop("states"), "damaged"),
        (lambda _, members: members.update(states=bytes(MAX_SAVED_BYTES)), "more than 50 MB"),
    ],
)
def test_a_bad_file_gets_its_cause(change, cause):
    with pytest.raises(ValueError, match=cause):
        nnviz.load(rewritten(change))


def test_a_missing_or_foreign_file_is_a_value_error(tmp_path):
    for file in (tmp_path / "none", tmp_path, __file__):
        with pytest.raises(ValueError, match=r"cannot be opened|not a saved nnviz run"):
            nnviz.load(file)


def usable_or_refused(file):
    try:
        run = nnviz.load(file)
    except ValueError:
        return None
    assert np.isfinite(run.predict(run.samples.train.x)).all() and np.isfinite(run.history.train_cost).all()
    assert run.at(0).step == 0 and isinstance(nnviz.diagnose(run), list)
    return run


@settings(max_examples=300)
@given(st.integers(0, 10**6), st.integers(0, 255))
def test_a_changed_or_cut_byte_never_gives_another_run(place, value):
    content = bytearray(VERSION_1.read_bytes())
    place %= len(content)
    content[place] = value
    for damaged in (content, content[:place]):
        if run := usable_or_refused(io.BytesIO(damaged)):
            assert_same_run(run, nnviz.load(VERSION_1))


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@settings(max_examples=500)
@given(
    st.integers(0, 999),
    st.sampled_from([None, True, -1, 0, 1, 2, 1e-300, 1e300, 10**400, np.nan, "", "x", [], [1], {}]),
)
def test_any_header_is_usable_or_refused(place, value):
    def change(header, _):
        options = list(places(header))
        parent, key = options[place % len(options)]
        parent[key] = value

    usable_or_refused(rewritten(change))
