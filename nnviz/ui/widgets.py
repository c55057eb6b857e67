"""Widgets that show the Visit's values, and text that stays text."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from nnviz.server.playback import serials
from nnviz.ui.visit import Visit


@dataclass
class _Binding:
    key: str
    value: Any
    apply: Callable[[Any], None]


def bind(visit: Visit, name: str, value: Any, apply: Callable[[Any], None]) -> str:
    """The key for a widget that shows `value` and hands the person's changes to `apply`.

    When the value has changed from elsewhere, the key changes. The browser's polls carry every widget's
    state, so one that was already on its way would otherwise undo the change.
    """
    bindings: dict[str, _Binding] = visit.memory.setdefault("bindings", {})
    if name not in bindings or bindings[name].value != value:
        bindings[name] = _Binding(f"{name}-{next(serials)}", value, apply)
    bindings[name].apply = apply
    return bindings[name].key


def apply_changes(visit: Visit) -> None:
    """Unlike a callback, this is not lost when a newer rerun interrupts the one that it belongs to."""
    visit.touched = False
    for binding, value in _changes(visit):
        binding.value = value
        with visit.attempt():
            binding.apply(value)


def outdated(visit: Visit) -> bool:
    """Whether a widget has been used since the page was drawn.

    Streamlit reruns only the stage's fragment for a click that falls on the same moment as one of its polls.
    So every widget is either bound or calls `visit.touch`.
    """
    return visit.touched or bool(_changes(visit))


def _changes(visit: Visit) -> list[tuple[_Binding, Any]]:
    values = ((b, st.session_state.get(b.key, b.value)) for b in visit.memory.get("bindings", {}).values())
    return [(binding, value) for binding, value in values if value != binding.value]


def choose(
    visit: Visit,
    name: str,
    label: str,
    options: Mapping[Any, str],
    value: Any,
    apply: Callable[[Any], None],
    **more: Any,
) -> None:
    index = list(options).index(value) if value in options else None
    key = bind(visit, name, None if index is None else value, apply)
    st.selectbox(label, list(options), index, lambda option: options.get(option, option), key, **more)


def button(visit: Visit, label: str, action: Callable[[], object], **more: Any) -> None:
    def press() -> None:
        with visit.lock, visit.attempt():
            visit.touch()
            action()

    st.button(label, on_click=press, **more)


def literal(text: str) -> str:
    """Markdown that shows exactly this text: no emphasis, formula, image, emoji or automatic link."""
    text = re.sub(r"[\\`*\[\]<>$~|#&!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"(?i)(:|@|www)(?=\S)", "\\1\u2060", text)  # an invisible joiner breaks the pattern
