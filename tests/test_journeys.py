"""Whole journeys in real Chromium, against the real server."""

import io
import re
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

import nnviz
from nnviz import Experiment, link
from tests.browser import needs_chromium
from tests.helpers import assert_same_run

pytestmark = needs_chromium


def in_address(visitor):
    return link.decode(dict(parse_qsl(urlsplit(visitor.page.url).query)))[0].experiment


@pytest.mark.parametrize("size", [(1366, 768), (390, 844)])
def test_the_first_screen_fits(visit, size):
    v = visit(size=size)
    last = v.page.locator("[data-chart=cost]" if size[0] > 1000 else "[data-chart=fit]").bounding_box()
    assert last["y"] + last["height"] <= size[1]
    assert v.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    assert len(v.trace("Training points")[0]) == 270 and v.player("p.wholeStep()") == 0


def test_train_pause_step_scrub_and_go_further(visit):
    v, run = visit(), nnviz.train()
    chart = v.page.locator("[data-chart=fit] .main-svg").first.element_handle()
    v.press("Single step")
    v.press("Single step")
    v.shows(run.at(2))
    v.press("Train")
    v.until("p.wholeStep() > 100")
    v.press("Pause")
    step = v.player("p.wholeStep()")
    v.press("Single step")
    v.shows(run.at(step + 1))
    v.press("Play")
    v.finish()
    v.shows(run)
    v.sees(f"{run.now.costs[1]:#.3g}")
    v.page.get_by_label("Timeline").fill("7")
    v.shows(run.at(7))
    v.page.get_by_label("Timeline").press("End")
    v.press("Train further")
    v.finish()
    v.shows(run.extend())
    v.press("Reset")
    v.shows(run.at(0))
    assert chart.evaluate("svg => svg.isConnected")


def test_zoom_legend_and_hover_work_while_it_plays(visit):
    v = visit()
    v.page.get_by_label("Speed").select_option("0.25")
    v.press("Train")
    v.until("p.position > 1")
    fit = v.page.locator("[data-chart=fit]")
    fit.locator(".legendtoggle").nth(1).click()
    expect(fit.locator(".legend .traces").nth(1)).to_have_css("opacity", "0.5")  # a drag before that would cancel it
    box = fit.bounding_box()
    v.page.mouse.move(box["x"] + 200, box["y"] + 100)
    v.page.mouse.down()
    v.page.mouse.move(box["x"] + 500, box["y"] + 350, steps=5)
    v.page.mouse.up()
    v.until(f"p.position > {v.player('p.position')} + 2")
    assert np.ptp(fit.evaluate("chart => chart._fullLayout.xaxis.range")) < 5
    assert fit.evaluate("chart => chart.data[1].visible") == "legendonly"
    for y in range(100, 350, 10):
        v.page.mouse.move(box["x"] + 400, box["y"] + y)
        v.page.wait_for_timeout(60)
        if fit.locator(".hovertext").count():
            break
    expect(fit.locator(".hovertext")).to_be_visible()
    assert v.player("p.playing")


def test_a_typed_formula_trains_by_itself_and_survives_a_reload(visit):
    v = visit("?preset=parabola")
    v.button("Train").press("Enter")
    v.finish()
    v.shows(nnviz.train(nnviz.PRESETS["parabola"]))
    v.type("Target function", "log(x)")
    v.sees("undefined from x = -1 to 0")
    v.type("Target function", "x^3")
    v.finish()
    e = in_address(v)
    assert (e.target, e.activation) == ("x^3", "relu") and v.trace("Previous run")
    v.shows(nnviz.train(e))
    v.open(v.page.url).press("Train")
    v.finish()
    v.shows(nnviz.train(e))


def test_fifty_fast_changes_end_with_the_last(visit):
    v = visit()
    v.press("Train")
    v.until("p.playing")
    v.player("(old => { p.receive = m => { (window.films ??= []).push(m.film); old(m) } })(p.receive.bind(p))")
    for _ in range(50):
        v.page.get_by_role("slider", name="Noise").press("ArrowRight")
        v.page.wait_for_timeout(int(np.random.default_rng(_).choice([20, 80, 260])))
    v.page.wait_for_url(re.compile(r"noise=0\.6&"))
    v.player("p.speed = 20")
    v.shows(nnviz.train(Experiment(noise=0.6)))
    films = v.page.evaluate("films")
    assert films == sorted(films) and len(set(films)) > 5


def test_a_click_at_the_very_moment_of_a_poll_is_not_lost(visit):
    v = visit()
    v.until("!p.message.busy")
    click = "button => { nnvizPlayers.get('main').report(); button.click() }"
    v.pill("Map").evaluate(click)
    v.page.get_by_role("radio", name="Noise × hidden size").evaluate(click)
    v.sees("final test cost")
    v.button("Compute the map").evaluate(click)
    v.drawn("map")


def test_two_players_that_poll_at_the_same_moment_are_both_answered(visit):
    v = visit("?steps=300")
    v.view("Race")
    v.press("Start the race")
    v.finish("race")
    v.until("p.message.echo === p.sent", "race")
    v.page.evaluate("""() => nnvizPlayers.forEach((p) => {
        const send = p.send;
        Object.defineProperty(p, "send", { get: () => (r) => (p.asked.push(r.sent), send(r)), set() {} });
        p.asked = [];
        p.report();
    })""")
    for stage in ("main", "race"):
        v.until("p.asked.includes(p.message.echo)", stage)
        assert v.player("p.message.echo === p.asked[0]", stage)  # and not only a second try


def test_a_lesson_waits_explains_and_its_fix_applies(visit):
    v = visit("?lesson=rate")
    v.sees("Make your guess")
    expect(v.page.get_by_text("What happened")).to_have_count(0)
    v.press("Train")
    v.finish()
    v.sees("What happened")
    v.sees("The run diverged")
    v.press("Apply the fix")
    v.sees("Changed ")
    v.finish()
    np.testing.assert_allclose(v.trace("Prediction")[1], 0.4 * np.array(v.trace("Prediction")[0]), atol=0.05)


def test_a_teachers_link_works_embedded_with_controls_hidden(visit, server):
    v = visit("?activation=relu")
    v.view("Share")
    v.pick("Controls to hide", "Activation")
    frame = v.page.locator("code").filter(has_text=re.compile("<iframe.*hide=activation"))
    course = frame.inner_text()
    v.page.route(server.url + "course", lambda route: route.fulfill(body=course, content_type="text/html"))
    v.page.goto(server.url + "course")
    inside = v.page.frame_locator("iframe")
    inside.get_by_role("button", name="Train", exact=True).click()
    expect(inside.get_by_text("5,000", exact=True)).to_be_visible()
    expect(inside.get_by_text(f"{nnviz.train(Experiment(activation='relu')).now.costs[0]:#.3g}").first).to_be_visible()
    expect(inside.get_by_role("combobox", name="Activation")).to_have_count(0)


def test_a_bad_link_stays_text_and_leaves_a_working_page(visit):
    v = visit("?hidden=<img src=x>&![a](b)=1&noise=0.3")
    v.sees("hidden must be")
    v.sees("'![a](b)' is not a setting")
    expect(v.page.get_by_test_id("stAlert").locator("img, a")).to_have_count(0)
    v.press("Train")
    v.finish()
    v.shows(nnviz.train(Experiment(noise=0.3)))


def test_the_inside_follows_the_run_and_a_weight_can_be_edited(visit):
    v, run = visit("?hidden=4&steps=300"), nnviz.train(Experiment(hidden=(4,), steps=300))
    v.view("Inside the network")
    v.drawn("Units")
    v.press("Train")
    v.finish()
    v.shows(run)
    x, y = v.trace("Their sum: the prediction", "Units")
    np.testing.assert_allclose(y, run.predict(x), atol=1e-5)
    for part in ("Network", "Residuals", "Beyond"):
        v.page.get_by_role("radio", name=part, exact=True).click()
        v.drawn(part)
    v.page.get_by_role("radio", name="Weights").click()
    v.sees("The weights at step 300")
    cell = v.page.get_by_test_id("stDataFrame").nth(1)
    cell.click(position={"x": 60, "y": 50})
    v.page.wait_for_timeout(300)
    v.page.keyboard.press("Enter")
    v.page.locator(".gdg-input").fill("2.5")
    v.page.keyboard.press("Enter")
    v.shows(run.edit(output_bias=2.5))
    v.press("Train")
    v.finish()
    v.shows(run.edit(output_bias=2.5).extend())


def test_map_cell_race_and_branch(visit):
    v, e = visit("?steps=300"), Experiment(steps=300)
    v.view("Map")
    v.press("Compute the map")
    v.drawn("map")
    v.until("!p.message.busy", "map")
    area = v.page.locator("[data-chart=map] .nsewdrag")
    box = area.bounding_box()
    area.click(position={"x": box["width"] * 3.5 / 12, "y": box["height"] * 1.5 / 7}, force=True)
    v.finish()
    run = nnviz.train(replace(e, optimizer="momentum", learning_rate=0.003))
    v.shows(run)
    assert v.page.locator("[data-chart=map]").evaluate("c => c.data[0].z[1][3]") == np.log10(run.now.costs[0])

    v.view("Race")
    v.pick("Learning rates", "best from the map")
    v.page.get_by_role("slider", name="Seeds").press("ArrowRight")
    v.page.wait_for_timeout(600)
    v.press("Start the race")
    v.finish("race")
    v.sees("each band runs from the best seed to the worst")
    assert len(v.trace("RMSProp", "race-fit")[1]) > 100

    v.view("Pin and branch")
    v.page.get_by_label("Timeline").first.fill("20")
    v.pick("Go on with", "RMSProp")
    v.page.wait_for_timeout(600)
    v.press("Continue from this step")
    v.finish()
    v.shows(run.at(20).branch(optimizer="rmsprop"))
    assert v.trace("Without the branch")


def test_a_race_plays_on_when_its_view_is_opened_again(visit):
    v = visit("?steps=300")
    v.view("Race")
    v.press("Start the race")
    v.until("p.playing", "race")
    v.player("p.speed = 0", "race")  # so that it cannot end before the view has closed
    v.view("Share")
    v.until("!p.bar.isConnected", "race")
    v.view("Race")
    v.finish("race")
    assert v.trace("Adam", "race-cost")[0][-1] == v.player("p.timeline.end", "race") == 300


def test_a_table_goes_in_and_the_run_comes_out_and_back(visit, tmp_path):
    rows = "".join(f"{day:02}/03/2024;{day**2},5\n" for day in range(1, 13))
    content = f"Messung\n\nTag;<b>Höhe</b> *m*\n{rows}12/03/2024;n/a\n".encode("cp1252")
    v = visit()
    v.view("Your data")
    v.upload("heights.csv", content)
    v.page.get_by_role("button", name=re.compile("day first", re.I)).click()
    v.sees("Using 12 of 13 rows")
    v.finish()
    table = nnviz.read_table(io.BytesIO(content), dayfirst=True).dropna()
    run = nnviz.train(data=(table.iloc[:, 0], table.iloc[:, 1]))
    v.shows(run)
    expect(v.page.locator("[data-chart=fit] .ytitle")).to_have_text("<b>Höhe</b> *m*")
    expect(v.page.locator("[data-chart=fit] .xtick").first).to_contain_text("Mar")
    assert "Tag" not in v.page.url

    v.upload("picture.png", b"\x89PNG\r\n\x1a\n" + bytes(100))
    expect(v.page.get_by_test_id("stAlertContentError")).to_be_visible()
    v.shows(run)

    v.view("Export")
    saved, replay = v.download("The whole run"), v.download("Replay")
    assert_same_run(nnviz.load(io.BytesIO(saved)), run)
    assert v.download("Keras model").startswith(b"PK")
    other = visit()
    assert len(other.trace("Training points")[0]) == 270
    other.view("Your data")
    other.upload("mine.nnviz", saved)
    other.shows(run)

    (tmp_path / "replay.html").write_bytes(replay)
    other.page.context.set_offline(True)
    other.open((tmp_path / "replay.html").as_uri())
    other.page.get_by_label("Speed").select_option("20")
    other.shows(run)


def test_points_can_be_clicked_onto_the_chart(visit):
    v = visit()
    v.view("Your data")
    v.press("Click points onto the chart")
    v.sees("Click in the chart")
    v.finish()
    area = v.page.locator("[data-chart=fit] .nsewdrag")
    box = area.bounding_box()
    area.click(position={"x": box["width"] / 2, "y": box["height"] / 10}, force=True)
    v.finish()
    assert sorted(v.trace("Training points")[0]) == pytest.approx([0, 5, 10], abs=0.05)
    assert max(v.trace("Prediction")[1]) > 8
