"""The kinds of value that a setting can have: how each is checked, and how it is written in a link."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from nnviz.limits import MAX_LAYERS, MAX_MAGNITUDE, MAX_WIDTH


class Kind(ABC):
    @property
    @abstractmethod
    def allowed(self) -> str:
        """Completes the sentence "It must be …"."""

    @abstractmethod
    def clean(self, value: Any) -> Any:
        """The value in its one canonical form. Raises ValueError or TypeError if it is not allowed."""

    def read(self, text: str) -> Any:
        return text

    def write(self, value: Any) -> str:
        return str(value)


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


@dataclass(frozen=True)
class Text(Kind):
    allowed = "a formula in x, as text"

    def clean(self, value: Any) -> str:
        _require(isinstance(value, str))
        return str(value)


@dataclass(frozen=True)
class Choice(Kind):
    labels: Mapping[str, str]

    @property
    def allowed(self) -> str:
        return "one of " + ", ".join(self.labels)

    def clean(self, value: Any) -> str:
        name = re.sub("[ -]", "_", Text().clean(value).lower())
        _require(name in self.labels)
        return name


@dataclass(frozen=True)
class Switch(Kind):
    allowed = "true or false"

    def clean(self, value: Any) -> bool:
        _require(isinstance(value, bool | np.bool_))
        return bool(value)

    def read(self, text: str) -> Any:
        return {"true": True, "1": True, "false": False, "0": False}.get(text.lower(), text)

    def write(self, value: Any) -> str:
        return str(value).lower()


@dataclass(frozen=True)
class Number(Kind):
    low: float
    high: float
    whole: bool = False
    auto: bool = False  # whether None may leave the choice to nnviz

    @property
    def allowed(self) -> str:
        span = f"whole number from {self.low:,} to {self.high:,}" if self.whole else None
        return f"a {span or f'number from {self.low:g} to {self.high:g}'}{', or None (auto)' * self.auto}"

    def clean(self, value: Any) -> float | None:
        if value is None and self.auto:
            return None
        _require(isinstance(value, Real) and not isinstance(value, bool))
        _require(self.low <= value <= self.high and (not self.whole or value == math.floor(value)))
        return int(value) if self.whole else float(value)

    def read(self, text: str) -> float | None:
        return None if text.strip().lower() in ("", "auto", "none") else float(text.replace("−", "-"))

    def write(self, value: Any) -> str:
        return "auto" if value is None else repr(value).removesuffix(".0")


class _Numbers(Kind):
    item: Number

    def read(self, text: str) -> tuple[float | None, ...]:
        return tuple(self.item.read(part) for part in re.findall(r"[^\s,;()\[\]]+", text))

    def write(self, value: Any) -> str:
        return ",".join(map(self.item.write, value))


@dataclass(frozen=True)
class Interval(_Numbers):
    allowed = f"two numbers within ±{MAX_MAGNITUDE:g}, the first clearly below the second"
    item = Number(-MAX_MAGNITUDE, MAX_MAGNITUDE)

    def clean(self, value: Any) -> tuple[Any, ...]:
        low, high = value
        ends: tuple[Any, ...] = (self.item.clean(low), self.item.clean(high))
        _require(ends[1] - ends[0] > max(1e-12 * max(map(abs, ends)), 1 / MAX_MAGNITUDE))
        return ends


@dataclass(frozen=True)
class Widths(_Numbers):
    allowed = f"0 to {MAX_LAYERS} layer widths, each a whole number from 1 to {MAX_WIDTH}"
    item = Number(1, MAX_WIDTH, whole=True)

    def clean(self, value: Any) -> tuple[Any, ...]:
        widths = (value,) if isinstance(value, Real) else value
        _require(not isinstance(widths, str | bytes | Mapping) and len(widths) <= MAX_LAYERS)
        return tuple(map(self.item.clean, widths))

    def read(self, text: str) -> tuple[float | None, ...]:
        return () if text.strip().lower() == "none" else super().read(re.sub(r"(?<=\d)-", ",", text))

    def write(self, value: Any) -> str:
        return super().write(value) or "none"
