"""The training as one HTML file that needs no server and no network, for slides."""

import json

from plotly.offline import get_plotlyjs

from nnviz.charts import feed, learning
from nnviz.charts.timeline import Timeline
from nnviz.run import Run

_STYLE = """
:root { --st-text-color: #1d2130; --st-background-color: #fff; --st-primary-color: #6246d8; --st-border-color: #8886; }
@media (prefers-color-scheme: dark) { :root { --st-text-color: #e8eaf2; --st-background-color: #14161f; } }
body { margin: 16px; font-family: system-ui, sans-serif; }
body { color: var(--st-text-color); background: var(--st-background-color); }
main { display: flex; flex-wrap: wrap; }
[data-chart] { flex: 2 1 320px; min-width: 0; height: max(300px, 100vh - 100px); }
[data-chart="fit"] { flex-grow: 3; }
"""


def replay_html(run: Run) -> str:
    timeline = Timeline([run])
    charts = {
        name: {
            "version": 1,
            "figure": feed.figure_json(scene),
            "batch": feed.frames(scene, timeline, 0, float("inf")),
        }
        for name, scene in (("fit", learning.fit(run)), ("cost", learning.cost(run)))
    }
    message = {
        "film": 1,
        "timeline": timeline.describe(0) | {"total": len(timeline.steps), "end": timeline.steps[-1]},
        "count": len(timeline.steps),
        "charts": charts,
        "cue": {"number": 1, "step": 0, "playing": True},
        "status": "",
    }
    data = json.dumps(message).replace("<", "\\u003c")  # no column name can close the script
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>nnviz replay</title>
<style>{_STYLE}{feed.web_file("player.css")}</style>
{feed.web_file("player.html")}
<main><div data-chart="fit"></div><div data-chart="cost"></div></main>
<script>{get_plotlyjs()}</script>
<script type="module">
{feed.player_script()}
const player = new Player();
player.attach(document.querySelector(".nnviz-player"));
player.receive({data});
</script>
</html>
"""
