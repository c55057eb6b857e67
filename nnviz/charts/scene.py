"""A figure with moving parts, and the style that all figures share.

Figures are plain dictionaries: Plotly's classes take longer to validate one than the network takes to train.
"""

import html
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnviz.optimizers import INK
from nnviz.samples import Samples
from nnviz.scaling import as_dates

Trace = dict[str, Any]

POINTS = "#7D8CA3"
HELD_OUT = "#8467F0"
FAINT = "rgba(128, 128, 128, 0.45)"
POSITIVE, NEGATIVE = "#2F86D6", "#E08214"
_GRID = "rgba(128, 128, 128, 0.16)"


@dataclass(frozen=True)
class Scene:
    traces: list[Trace]
    layout: dict[str, Any]
    # What moves, as (trace, "x" or "y"), and its values given each run's weights.
    tracks: Sequence[tuple[int, str]] = ()
    frame: Callable[[list[np.ndarray]], Sequence[Any]] | None = None
    stride: int = 1  # a heavy scene has a frame for only every so many snapshots


def layout(x: dict[str, Any], y: dict[str, Any], **more: Any) -> dict[str, Any]:
    shared = {"gridcolor": _GRID, "zeroline": False, "tickfont": {"size": 12}, "exponentformat": "e", "minexponent": 4}
    return {
        "xaxis": shared | x,
        "yaxis": shared | y,
        "paper_bgcolor": "rgba(0, 0, 0, 0)",
        "plot_bgcolor": "rgba(0, 0, 0, 0)",
        "font": {"color": INK, "size": 13},
        "margin": {"l": 58, "r": 14, "t": 30, "b": 42},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "traceorder": "normal"},
        "showlegend": True,
        "hovermode": "closest",
        "uirevision": repr((x.get("range"), y.get("title"))),  # zoom lasts while the x axis stays the same
    } | more


def axis(title: str, low: float, high: float, *, log: bool = False, pad: float = 0.06) -> dict[str, Any]:
    """An axis that stays put while the curves move."""
    if log:
        low, high = np.log10(max(low, 1e-300)), np.log10(max(high, 1e-300))
    margin = pad * (high - low) if high > low else 0.1 * (abs(high) or 1)
    return {
        "title": {"text": plain(title), "standoff": 6, "font": {"size": 13}},
        "type": "log" if log else "linear",
        "range": [float(low - margin), float(high + margin)],
        "hoverformat": ".5~g",
        "minorloglabels": "complete",
    } | (_decades(low - margin, high + margin) if log and high - low >= 2 else {})


def _decades(low: float, high: float) -> dict[str, Any]:
    """Ticks at powers of ten, written out where they are short."""
    powers = range(int(np.ceil(low)), int(np.floor(min(high, 308))) + 1, int(np.ceil((high - low) / 8)))
    short = all(-4 <= power <= 5 for power in powers)
    labels = [f"{10.0**power:,g}" if short else f"10<sup>{power}</sup>".replace("-", "−") for power in powers]
    return {"tickvals": [10.0**power for power in powers], "ticktext": labels}


def x_axis(samples: Samples, x: np.ndarray) -> dict[str, Any]:
    settings = axis(samples.names[0], x.min(), x.max(), log=samples.x_axis.log and not samples.dates, pad=0.02)
    if not samples.dates:
        return settings
    settings |= {"type": "date", "range": along(samples, np.array(settings["range"])), "hoverformat": ""}
    time_of_day = samples.x_range[0] >= 0 and samples.x_range[0] < 86_400 and samples.x_range[1] < 7 * 86_400
    if time_of_day:
        settings |= {"tickformat": "%H:%M" if np.ptp(x) > 600 else "%H:%M:%S", "hoverformat": "%H:%M:%S"}
    return settings


def y_axis(samples: Samples, *curves: np.ndarray | None) -> dict[str, Any]:
    y = np.concatenate([samples.train.y, samples.test.y, *(c for c in curves if c is not None)])
    y = y[np.isfinite(y) & ((y > 0) | (not samples.y_axis.log))]
    return axis(samples.names[1], y.min(), y.max(), log=samples.y_axis.log)


def along(samples: Samples, x: np.ndarray) -> Any:
    """Values for the x axis. Dates go as text, which no browser shifts into its own time zone."""
    return np.datetime_as_string(as_dates(x)).tolist() if samples.dates else x


def line(name: str, x: Any, y: Any, colour: str, width: float = 2, dash: str = "solid", **more: Any) -> Trace:
    style = {"color": colour, "width": width, "dash": dash}
    return {"type": "scatter", "mode": "lines", "name": plain(name), "x": x, "y": y, "line": style} | more


def dots(name: str, x: Any, y: Any, colour: str, size: float, **marker: Any) -> Trace:
    style = {"color": colour, "size": size} | marker
    return {"type": "scatter", "mode": "markers", "name": name, "x": x, "y": y, "marker": style}


def points(samples: Samples, most: int = 2000) -> list[Trace]:
    """The training and the held-out points, thinned to `most` in all."""
    share = min(1.0, most / (len(samples.train.x) + len(samples.test.x)))
    train, test = (p.first(round(share * len(p.x))) for p in (samples.train, samples.test))
    size = 8 if len(train.x) < 60 else 5 if len(train.x) < 800 else 3
    traces = [dots("Training points", along(samples, train.x), train.y, POINTS, size, opacity=0.65)]
    if len(test.x):
        traces.append(dots("Held out", along(samples, test.x), test.y, HELD_OUT, size + 1.5, symbol="diamond"))
    return traces


def plain(text: str) -> str:
    """Plotly reads some HTML in its labels."""
    return html.escape(text, quote=False)
