"""The real server on loopback and a real Chromium page, for the journeys and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parent.parent
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
needs_chromium = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not on the PATH")
_FLAGS = "gpu quic background-networking component-update sync".split()
_PATIENCE_MS = int(os.environ.get("NNVIZ_TEST_PATIENCE", 60)) * 1000
_STOPWATCH = """() => {
    let start = (window.stopped = null);
    for (const kind of ["click", "keydown", "change"]) addEventListener(kind, (e) => (start = e.timeStamp), true);
    const look = () => (start && (CONDITION) ? (stopped = performance.now() - start) : requestAnimationFrame(look));
    look();
}"""
expect.set_options(timeout=_PATIENCE_MS)


class Server(psutil.Popen):
    url = ""

    def family(self):
        return [self, *self.children(recursive=True)]

    def worker(self):
        return next(child for child in self.children() if "popen_loky" in " ".join(child.cmdline()))


@contextmanager
def serve(command=(sys.executable, "-m", "streamlit", "run", "app.py"), folder=ROOT, **more):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = ["--server.address=127.0.0.1", f"--server.port={port}", "--server.headless=true"]
    server = Server([*command, *flags], cwd=folder, stdout=subprocess.DEVNULL, **more)
    server.url = f"http://127.0.0.1:{port}/"
    try:
        while server.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        yield server
    finally:
        with suppress(psutil.NoSuchProcess):
            server.terminate()
        for stubborn in psutil.wait_procs([server], timeout=20)[1]:
            stubborn.kill()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{flag}" for flag in _FLAGS)]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


class Visitor:
    """One tab, used as a person would."""

    def __init__(self, browser, size=(1366, 768), **more):
        self.page = browser.new_page(viewport={"width": size[0], "height": size[1]}, **more)
        self.page.set_default_timeout(_PATIENCE_MS)
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))

    def open(self, url):
        self.page.goto(url)
        self.drawn("fit")
        return self

    def drawn(self, chart):
        self.page.locator(f"[data-chart={chart}] .cartesianlayer .xtick").first.wait_for(state="attached")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True).first

    def press(self, name):
        self.button(name).click()

    def pill(self, name):
        return self.page.locator("[data-testid=stButtonGroup] button").filter(has_text=name).first

    def view(self, name):
        self.pill(name).click()
        self.page.wait_for_timeout(1000)  # the page scrolls to the view, which closes any open menu

    def pick(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option).first.click()

    def type(self, label, text):
        field = self.page.locator(f'input[aria-label="{label}"]')
        field.fill(text)
        field.press("Enter")

    def upload(self, name, content):
        self.page.locator("input[type=file]").set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": content}
        )

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def player(self, expression, stage="main"):
        return self.page.evaluate(f"(p => {expression})(nnvizPlayers.get('{stage}'))")

    def until(self, expression, stage="main"):
        self.page.wait_for_function(f"(p => p && ({expression}))(window.nnvizPlayers?.get('{stage}'))")

    def finish(self, stage="main"):
        """Waits for playback to begin, and then plays to the end at top speed."""
        self.until("p.playing", stage)
        self.player("p.speed = 20", stage)
        self.until("!p.playing && p.wholeStep() === p.timeline.end", stage)
        self.player("p.speed = 1", stage)

    def seconds_until(self, action, condition):
        """By the page's own clock: from the last click, key or file to a frame in which the condition holds."""
        self.page.evaluate(_STOPWATCH.replace("CONDITION", condition))
        action()
        return self.page.wait_for_function("window.stopped").json_value() / 1000

    def seconds_to_move(self, action):
        film = self.player("p.playing || p.position ? p.film : 0")
        moving = f"p.film !== {film} && p.playing && p.charts.get('fit').painted > 0"
        return self.seconds_until(action, f"(p => {moving})(nnvizPlayers.get('main'))")

    def trace(self, name, chart="fit"):
        """The x and y that Plotly has for a trace."""
        script = "(chart, name) => (t => t && [[...t.x], [...t.y]])(chart.data.find((t) => t.name === name))"
        return self.page.locator(f"[data-chart={chart}]").evaluate(script, name)

    def shows(self, run):
        """Waits until the chart holds the library's prediction."""
        x = run.samples.grid(len(self.trace("Prediction")[0]))
        self.page.wait_for_function(
            """([y, within]) => {
                const drawn = document.querySelector("[data-chart=fit]").data.at(-1).y;
                return drawn.length === y.length && drawn.every((v, i) => Math.abs(v - y[i]) < within);
            }""",
            arg=[run.predict(x).tolist(), 1e-5 * np.ptp(run.samples.train.y)],
        )

    def download(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).click()
        return Path(download.value.path()).read_bytes()
