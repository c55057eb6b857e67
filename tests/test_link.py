from dataclasses import replace
from urllib.parse import parse_qsl, urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnviz import PRESETS, Experiment
from nnviz.experiment import SETTINGS
from nnviz.lessons import LESSONS
from nnviz.link import Link, decode, encode
from nnviz.run import begin

experiments = st.builds(
    Experiment,
    target=st.sampled_from(["x + 1", "x² % 3", "2πx"]),
    x_range=st.tuples(st.floats(-1e9, -1e-9), st.floats(0, 1e9)),
    noise=st.floats(0, 1e9),
    hidden=st.lists(st.integers(1, 256), max_size=4),
    scale=st.booleans(),
    learning_rate=st.none() | st.floats(1e-9, 10),
    batch_size=st.none() | st.integers(1, 1000),
    momentum=st.floats(0, 0.99),
    seed=st.integers(0, 2**32 - 1),
)


@given(experiments)
def test_a_link_gives_back_exactly_its_experiment(experiment):
    link = Link(experiment, ("noise", "more"), "rate")
    assert decode(dict(parse_qsl(urlencode(encode(replace(link, lesson=None))))))[0] == replace(link, lesson=None)
    assert decode(encode(link)) == (link, [])


def test_a_link_spells_out_the_defaults_and_the_automatic_values():
    parameters = encode(Link(Experiment(), chosen=(0.07, 1e-5)))
    assert (parameters["hidden"], parameters["steps"], parameters["learning_rate"]) == ("32", "5000", "auto")
    link = decode(parameters)[0]
    run = begin(link.experiment, chosen=link.chosen)
    assert (run.learning_rate, run.l2) == (0.07, 1e-5)
    assert decode(parameters | {"optimizer": "adadelta"})[0].chosen is None


def test_fields_beside_a_preset_or_lesson_override_it():
    assert decode({"preset": "sine", "hidden": "4,4"}) == (Link(replace(PRESETS["sine"], hidden=(4, 4))), [])
    assert decode({"lesson": "rate", "seed": "2"})[0].experiment == replace(LESSONS["rate"].experiment, seed=2)


@pytest.mark.parametrize(
    ("name", "text"),
    [("hidden", "999"), ("steps", "1e9"), ("noise", "nan"), ("target", "log(x)"), ("preset", "x"), ("colour", "red"),
     ("hide", "x"), ("init", "staircase"), ("x_range", "1"), ("samples", "9" * 9999)],
    ids=lambda text: text[:12],
)  # fmt: skip
def test_a_bad_part_is_named_and_the_rest_is_used(name, text):
    link, problems = decode({name: text, "activation": "relu", "utm_source": "mail"})
    assert link.experiment == Experiment(activation="relu")
    assert len(problems) == 1 and name in problems[0] and len(problems[0]) < 600


values = st.text(max_size=12) | st.sampled_from(
    ["", "0", "1", "2", "-1", "0.9", "1e-30", "1e99", "inf", "auto", "true", "false", "1,2", "0,1e99", "-1e-99,0",
     "sine", "relu", "staircase", "fresh", "random", "x", "e^x", "0.1,nan,0", "unit_slope", "ftrl", "none"]
)  # fmt: skip


@settings(max_examples=500)
@given(st.dictionaries(st.sampled_from([*SETTINGS, "preset", "lesson", "hide", "chosen"]), values, max_size=12))
def test_any_link_gives_an_experiment_that_starts_or_says_why_not(parameters):
    link, problems = decode(parameters)
    assert len(problems) <= 5
    try:
        run = begin(link.experiment)
    except ValueError as problem:
        assert str(problem).startswith(tuple(SETTINGS))
    else:
        assert 0 <= run.now.costs[0] < float("inf") and run.learning_rate > 0
