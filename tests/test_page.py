"""The page through AppTest, which runs its Python but no JavaScript."""

import json
import time
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest
from streamlit.testing.v1 import AppTest

import nnviz
from nnviz import Experiment, link
from nnviz.lessons import LESSONS
from nnviz.server import budget
from nnviz.ui.page import VIEWS
from nnviz.ui.views.inside import PARTS
from tests.browser import ROOT
from tests.helpers import assert_same_run


class Page:
    def __init__(self, **query):
        self.app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
        self.app.query_params.update(query)
        self.run()

    @property
    def visit(self):
        return self.app.session_state["visit"]

    @property
    def errors(self):
        return " ".join(error.value for error in self.app.error).replace("\\", "")

    @property
    def captions(self):
        return " ".join(caption.value for caption in self.app.caption).replace("\\", "")

    def run(self):
        self.app.run()
        assert not self.app.exception

    def widgets(self):
        kinds = ("selectbox", "slider", "button", "button_group", "text_input", "text_area", "toggle", "multiselect")
        return {widget.label: widget for kind in kinds for widget in self.app.get(kind)}

    def set(self, label, value):
        self.widgets()[label].set_value(value)
        self.run()

    def press(self, label):
        self.set(label, True)

    def wait(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline and not self.errors
            time.sleep(0.02)
        self.run()

    def finish(self):
        """Does the browser's part: plays to the end."""
        self.wait(lambda: self.visit.run.finished)
        self.visit.playback.cue(self.visit.run.step, playing=False)
        self.run()

    def figures(self):
        """The charts last sent, by name, checked by Plotly's own validators."""
        messages = (json.loads(element.proto.json) for element in self.app.get("bidi_component"))
        charts = {name: chart for message in messages for name, chart in message.get("charts", {}).items()}
        figures = {name: json.loads(chart["figure"]) for name, chart in charts.items()}
        return {name: go.Figure(figure["data"], figure["layout"]) for name, figure in figures.items()}


def cells(x, y):
    return "when\tlevel\n" + "".join(f"{a}\t{b}\n" for a, b in zip(x, y, strict=True))


def test_the_first_screen_has_the_main_controls_and_leaves_out_what_does_not_exist():
    page = Page()
    main = {"Preset", "Target function", "Noise", "Hidden size", "Activation", "Optimizer"}
    assert set(page.widgets()) == main | {"Train", "Train further", "Reset", "Further views"}
    assert all(page.widgets()[label].help for label in main)
    names = {trace.name for figure in page.figures().values() for trace in figure.data}
    sine = {trace.name for figure in Page(preset="sine").figures().values() for trace in figure.data}
    assert names - sine == {"Held out", "Test", "Noise floor σ²"}


def test_controls_decide_the_run_and_the_address():
    page = Page()
    page.set("Hidden size", 12)
    page.set("Optimizer", "momentum")
    assert not page.visit.playback.playing
    page.press("Train")
    page.set("Activation", "relu")
    page.finish()
    e = Experiment(hidden=(12,), optimizer="momentum", activation="relu")
    assert_same_run(page.visit.run, nnviz.train(e))
    assert link.decode(page.app.query_params)[0].experiment == e


@pytest.mark.parametrize("target", ["1e-9 sin(x)", "1e12 x", "3", "0"])
def test_the_noise_slider_suits_the_target(target):
    page = Page()
    page.set("Target function", "x^2 - 0.5")
    page.visit.change(target=target, noise=0)
    page.run()
    slider, y = page.widgets()["Noise"], page.visit.run.samples.train.y
    size = y.std() or abs(y[0]) or 1
    assert size * 0.9 <= slider.max <= size * 3
    page.set("Noise", slider.step)
    assert page.visit.experiment.noise == pytest.approx(slider.step)


@pytest.mark.parametrize(
    "query",
    [
        {},
        {"hidden": "none", "test_fraction": "0"},
        {"hidden": "3,40,2", "activation": "relu"},
        {"optimizer": "gradient_descent", "learning_rate": "1000"},
        {"target": "7", "noise": "0", "samples": "2"},
        {"target": "exp(x)", "x_range": "1,100", "log_x": "true", "log_y": "true"},
        {"cells": cells(np.datetime64("2024-01-01") + np.arange(40), np.arange(40) ** 2 * 1e9)},
    ],
    ids=lambda query: ",".join(query),
)
def test_every_view_draws_valid_figures(query):
    page = Page(steps="60", **{name: value for name, value in query.items() if name != "cells"})
    if "cells" in query:
        page.set("Further views", "Your data")
        page.set("Or paste cells from a spreadsheet", query["cells"])
        page.visit.change(steps=60)
    page.press("Train")
    page.finish()
    drawn = set()
    for view in VIEWS:
        page.set("Further views", view)
        for part in PARTS if view == "Inside the network" else ():
            page.set("Part", part)
            drawn |= set(page.figures())
        for button in {"Start the race", "Compute the map"} & set(page.widgets()):
            page.press(button)
            page.wait(lambda: all(batch.complete for batch in page.visit.batches.values()))
        drawn |= set(page.figures())
        assert not page.errors
    assert drawn >= {"fit", "cost", "Network", "Residuals", "Beyond", "stairs", "race-fit", "race-cost", "map"}


def test_the_map_of_sizes_holds_the_test_costs_of_a_sweep():
    page = Page(steps="50")
    page.set("Further views", "Map")
    page.set("Map", "map-sizes")
    page.press("Compute the map")
    batch = page.visit.batches["map-sizes"]
    page.wait(lambda: batch.complete)
    expected = nnviz.sweep(Experiment(steps=50), **batch.grid).test_cost
    np.testing.assert_allclose(np.ravel(page.figures()["map"].data[0].z), np.log10(expected))


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_opens_with_its_question_and_waits(name):
    page = Page(lesson=name)
    assert LESSONS[name].question in page.app.info[0].value and len(page.app.info) == 1
    assert page.visit.experiment == LESSONS[name].experiment and not page.visit.playback.playing


def test_hidden_controls_keep_their_values():
    page = Page(hide="activation,noise,more,views", activation="elu", noise="0.3")
    assert not {"Activation", "Noise", "Further views"} & set(page.widgets())
    page.set("Preset", "Classic parabola")
    assert page.visit.experiment == replace(nnviz.PRESETS["parabola"], activation="elu", noise=0.3)


def test_pins_show_only_the_settings_that_differ():
    page = Page(steps="50")
    page.press("Train")
    page.finish()
    page.set("Further views", "Pin and branch")
    page.press("Pin this run")
    page.set("Optimizer", "adagrad")
    page.finish()
    assert list(page.app.dataframe[0].value.index) == ["Optimizer", "Training cost", "Test cost"]
    assert "Pin 1" in [trace.name for trace in page.figures()["fit"].data]


def test_the_sample_trains_on_a_log_axis_and_puts_formula_settings_away():
    page = Page()
    page.set("Further views", "Your data")
    page.press("Try a real sample")
    page.finish()
    assert "Using 142 of 142 rows" in page.captions and "Noise" not in page.widgets()
    assert page.figures()["fit"].layout.xaxis.type == "log" and not page.app.warning


def test_bad_cells_get_a_message_and_the_run_stays():
    page = Page()
    page.set("Further views", "Your data")
    page.set("Or paste cells from a spreadsheet", cells(range(5), [1, 4, 9, 16, 25]))
    page.finish()
    run = page.visit.run
    page.set("Or paste cells from a spreadsheet", "only\twords\nin\there")
    assert "number" in page.errors and page.visit.run is run


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"hidden": "256,256,256,256", "steps": "1000000"}, "times the work"),
        ({"hidden": "256", "samples": "100000", "batch_size": "100000", "steps": "1"}, "more memory"),
        ({"hidden": "257"}, "hidden must be"),
    ],
)
def test_a_link_past_a_limit_is_refused(query, cause):
    page = Page(**query)
    assert cause in page.errors and page.visit.experiment == Experiment()


def test_a_full_server_refuses_a_table_and_keeps_the_run():
    page, other = Page(), Page()
    page.set("Further views", "Your data")
    budget.claim(other.visit, "table", budget._free() - 1000)
    try:
        page.set("Or paste cells from a spreadsheet", cells(range(10**6), range(10**6)))
        assert "memory for tables and runs is full" in page.errors and page.visit.data is None
    finally:
        budget.claim(other.visit, "table", 0)
