"""Painted frames a second in Chromium, beside st.plotly_chart: python -m benchmarks.smoothness"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import nnviz
from benchmarks.report import table, target
from tests.browser import Visitor, chromium, serve

_PEER = (sys.executable, "-m", "streamlit", "run", "benchmarks/plotly_chart_app.py")
_PEER_PACES = (4, 6, 9, 13, 20, 30)  # sending faster than the browser paints makes it slower, so the best counts

# At each of the screen's frames: whether the chart's lines have moved, are missing, or are in a new element.
_WATCH = """(selector) => new Promise((done) => {
    const seen = { frames: 0, blank: 0, rebuilt: 0 };
    const start = performance.now();
    let [svg, lines] = [];
    const look = () => {
        const now = document.querySelector(selector)?.querySelector(".main-svg");
        const paths = [...(now?.querySelectorAll(".scatterlayer .js-line") ?? [])];
        const drawn = paths.map((path) => path.getAttribute("d")).join("");
        seen.blank += !drawn;
        seen.rebuilt += Boolean(svg && now && now !== svg);
        seen.frames += Boolean(lines && drawn && drawn !== lines);
        [svg, lines] = [now ?? svg, drawn || lines];
        const seconds = (performance.now() - start) / 1000;
        seconds < 3 ? requestAnimationFrame(look) : done({ ...seen, frames: seen.frames / seconds });
    };
    look();
})"""


def ours(v: Visitor, url: str, chart: str = "fit", view: str = "") -> dict[str, float]:
    v.open(url)
    if view:
        v.view(view)
    v.press("Start the race" if view == "Race" else "Train")
    v.until("p.position > 0", "race" if view == "Race" else "main")
    v.drawn(chart)
    return v.page.evaluate(_WATCH, f"[data-chart={chart}]")


def theirs(v: Visitor, url: str, samples: int) -> dict[str, float]:
    def at(pace: int) -> Any:
        v.page.goto(f"{url}?run={path}&pace={pace}")
        v.page.locator(".scatterlayer .js-line").first.wait_for(state="attached")
        v.page.wait_for_timeout(1000)
        return v.page.evaluate(_WATCH, "[data-testid=stColumn]")

    with tempfile.TemporaryDirectory() as folder:
        nnviz.train(nnviz.Experiment(samples=samples)).save(path := Path(folder, "run.nnviz"))
        return max(map(at, _PEER_PACES), key=lambda seen: seen["frames"])


def main() -> None:
    with chromium() as browser:
        v = Visitor(browser)
        with serve() as server:
            rows = {f"{n:,} points": ours(v, f"{server.url}?samples={n}") for n in (300, 2000)}
            rows["100,000 points, 64-64 units"] = ours(v, server.url + "?samples=100000&hidden=64,64&steps=20000")
            rows["units"] = ours(v, server.url, "Units", "Inside the network")
            rows["race"] = ours(v, server.url, "race-fit", "Race")
        with serve(_PEER) as server:
            peers = {n: theirs(v, server.url, n) for n in (300, 2000)}
    table("Frames a second", rows | {f"st.plotly_chart, {n:,} points": seen for n, seen in peers.items()})
    target("frames a second, at the least", min(seen["frames"] for seen in rows.values()), at_least=30)
    target("blank or rebuilt charts", sum(seen["blank"] + seen["rebuilt"] for seen in rows.values()), at_most=0)
    for n, seen in peers.items():
        target(f"× st.plotly_chart, {n:,} points", rows[f"{n:,} points"]["frames"] / seen["frames"], at_least=3)


if __name__ == "__main__":
    main()
