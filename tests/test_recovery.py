"""A killed process, a lost connection and a stopped server, in real Chromium."""

from types import SimpleNamespace

import psutil
import pytest
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

import nnviz
from nnviz import Experiment
from tests.browser import Visitor, needs_chromium, serve

pytestmark = needs_chromium


def test_a_killed_worker_and_a_lost_connection_lose_nothing(visit, server):
    e = Experiment(steps=400_000)
    v = visit("?steps=400000")
    v.page.add_init_script(
        "WebSocket = class extends WebSocket { constructor(...a) { super(...a); window.line = this } }"
    )
    v.open(v.page.url).press("Train")
    v.until("p.message.status.startsWith('Computed')")
    server.worker().kill()
    v.page.evaluate("line.close()")
    v.finish()
    v.shows(nnviz.train(e))


@pytest.mark.parametrize("cut", ["page", "main", "race"])
def test_a_rerun_cut_short_by_a_lost_connection_is_made_good(visit, cut):
    """Streamlit reports such a rerun as finished, and the browser then removes all that it did not get to."""
    v, cutting = visit("?steps=300"), SimpleNamespace(new_reruns=False, this_rerun=False)

    def relay(line):
        def forward(data):
            message = ForwardMsg.FromString(data)
            if message.HasField("new_session"):
                cutting.this_rerun = cutting.new_reruns
            if not (cutting.this_rerun and (message.ref_hash or message.delta.HasField("new_element"))):
                line.send(data)

        line.connect_to_server().on_message(forward)

    v.page.route_web_socket("**/stream", relay)
    v.open(v.page.url).pick("Activation", "Sigmoid")
    v.view("Race")
    v.press("Start the race")
    v.finish("race")
    v.until("p.message.echo === p.sent", "race")
    stage = "race" if cut == "race" else "main"
    v.player("window.oldBar = p.bar", stage)
    cutting.new_reruns = True
    v.press("Reset") if cut == "page" else v.player("p.report()", stage)
    v.until("!oldBar.isConnected", stage)
    cutting.new_reruns = False
    v.until("p.bar.isConnected", stage)
    v.drawn("race-fit")
    v.press("Train")
    v.finish()
    v.shows(nnviz.train(Experiment(steps=300, activation="sigmoid")))


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_stopping_the_server_leaves_no_process(browser, stop):
    with serve() as server:
        v = Visitor(browser).open(server.url + "?steps=1000000")
        v.press("Train")
        v.until("p.position > 1")
        family = server.family()
        getattr(server, stop)()
        alive = psutil.wait_procs(family, timeout=20)[1]
        v.page.close()
        assert len(family) > 1 and [p for p in alive if p.status() != psutil.STATUS_ZOMBIE] == []
