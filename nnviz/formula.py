"""Reads a formula in x as people type it. Formulas arrive in links, so nothing here runs them as code."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from nnviz.limits import MAX_FORMULA_DEPTH, MAX_FORMULA_LENGTH, MAX_MAGNITUDE

# What people type -> the NumPy function that computes it.
FUNCTIONS = {
    **{name: name for name in "sin cos tan sinh cosh tanh arcsin arccos arctan exp log log2 log10".split()},
    **{name: name for name in "sqrt cbrt abs sign floor ceil round sinc square maximum minimum mod".split()},
    **{"asin": "arcsin", "acos": "arccos", "atan": "arctan", "ln": "log", "lg": "log10", "sgn": "sign"},
    **{"fabs": "abs", "max": "maximum", "min": "minimum", "pow": "power", "power": "power"},
}
_TWO_ARGUMENTS = {"maximum", "minimum", "mod", "power"}
_OPERATORS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "mod", "**": "power"}
_CONSTANTS = {"pi": np.pi, "e": np.e}
_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|"}

_SYMBOLS = str.maketrans(
    {"π": " pi ", "√": " sqrt ", "^": "**", "−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/"}
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ˣ", "0123456789-x")
_NAME = "|".join(sorted([*FUNCTIONS, *_CONSTANTS, "x"], key=len, reverse=True))
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?"


@dataclass(frozen=True)
class Formula:
    """A tree: x, a number, or an operator or NumPy function applied to smaller formulas."""

    head: str | float
    arguments: tuple["Formula", ...] = ()

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """The values at x. A gap of a single point, as in sin(x)/x at 0, is closed."""
        with np.errstate(all="ignore"):
            y = np.array(np.broadcast_to(self.raw(x), x.shape), dtype=np.result_type(x, np.float32))
            gaps = np.isnan(y)
            if gaps.any():
                nudge = 1e-9 * np.maximum(abs(x[gaps]), np.ptp(x), dtype=float)
                left, right = (self.raw(x[gaps] + side * nudge) for side in (-1, 1))
                y[gaps] = np.fmin(left, right) / 2 + np.fmax(left, right) / 2
        return y

    def raw(self, x: np.ndarray) -> np.ndarray | float:
        if not isinstance(self.head, str):
            return self.head
        if self.head == "x":
            return x
        function = getattr(np, _OPERATORS.get(self.head, self.head))
        result: np.ndarray = function(*(argument.raw(x) for argument in self.arguments))
        return result

    def source(self, nested: bool = False) -> str:
        """The same formula as Python code that needs only NumPy."""
        if not self.arguments:
            return "np.pi" if self.head == np.pi else str(self.head)
        if self.head in _OPERATORS or self.head == "negative":
            parts = [argument.source(nested=True) for argument in self.arguments]
            code = f"-{parts[0]}" if self.head == "negative" else f" {self.head} ".join(parts)
            return f"({code})" if nested else code
        return f"np.{self.head}({', '.join(argument.source() for argument in self.arguments)})"


@lru_cache(maxsize=256)
def parse(text: str) -> Formula:
    """Raises a ValueError that says what could not be read."""
    if len(text) > MAX_FORMULA_LENGTH:
        raise ValueError(f"is longer than {MAX_FORMULA_LENGTH} characters")
    parser = _Parser(_tokens(text))
    formula = parser.sum()
    if parser.next:
        raise ValueError(f"has an unexpected '{parser.next}'")
    return formula


def check_defined(formula: Formula, x: np.ndarray) -> np.ndarray:
    """The values at x, or a ValueError that says where there are none."""
    y = formula(x)
    bad = ~(abs(y) <= min(MAX_MAGNITUDE, float(np.finfo(y.dtype).max)))
    if not bad.any():
        return y
    order = np.argsort(x, axis=None)
    x, y, bad = x.ravel()[order], y.ravel()[order], bad.ravel()[order]
    ends = np.flatnonzero(np.diff(bad, prepend=False, append=False)).reshape(-1, 2)
    places = [f"at x = {x[a]:.4g}" if b - a == 1 else f"from x = {x[a]:.4g} to {x[b - 1]:.4g}" for a, b in ends]
    undefined = np.isnan(y).any() or (ends[:, 1] - ends[:, 0]).max() == 1
    problem = "is undefined" if undefined else f"is infinite or too large (beyond {MAX_MAGNITUDE:g})"
    raise ValueError(f"{problem} {' and '.join(places[:3])}{' and elsewhere' * (len(places) > 3)}")


def check_range(formula: Formula, low: float, high: float) -> None:
    """Like `check_defined`, and also finds a pole that falls between the points, as tan(x) has."""
    x = np.linspace(low, high, 1001)
    size = abs(check_defined(formula, x))
    if size.max() <= 5 * np.median(size):
        return
    peaks = []
    for _ in range(5):  # zoom in on the peak: at a pole it never stops growing
        i = int(size.argmax())
        x = np.linspace(x[max(i - 1, 0)], x[min(i + 1, len(x) - 1)], 129)
        size = abs(check_defined(formula, x))
        peaks.append(size.max())
    if peaks[-1] > 100 * peaks[1]:
        raise ValueError(f"is undefined at x = {x[64]:.4g}, where it goes to infinity")


def _tokens(text: str) -> list[str]:
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻ˣ]+", lambda m: f"^({m[0].translate(_SUPERSCRIPTS)})", text.lower())
    text = re.sub(r"^\s*[a-z]\s*(\(\s*x\s*\))?\s*=", "", text.translate(_SYMBOLS))
    text = re.sub(r"(?<![a-z])(np|numpy|math|tf)\.", "", text)
    tokens = []
    for match in re.finditer(rf"({_NUMBER}|{_NAME}|\*\*|[-+*/%,|()\[\]{{}}])|\S", text):
        if match[1]:
            tokens.append(match[1])
        elif word := next((w for w in re.finditer("[a-z_]+", text) if w.start() <= match.start() < w.end()), None):
            known = ", ".join(sorted(set(FUNCTIONS.values())))
            raise ValueError(f"has the unknown name '{word[0]}'; it may use x, pi, e, {known}")
        else:
            raise ValueError(f"has the unexpected character {match[0]!r}")
    if not tokens:
        raise ValueError("is empty; try sin(x)")
    return tokens


class _Parser:
    """Recursive descent, one method per level of precedence, loosest first."""

    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens[::-1]
        self.closers: list[str] = []
        self.depth = 0

    @property
    def next(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def take(self, *wanted: str) -> str:
        return self.tokens.pop() if self.next in wanted else ""

    def sum(self) -> Formula:
        left = self.product()
        while operator := self.take("+", "-"):
            left = Formula(operator, (left, self.product()))
        return left

    def product(self) -> Formula:
        left = self.signed()
        while operator := self.take("*", "/", "%") or "*" * self.at_factor():
            left = Formula(operator, (left, self.signed()))
        return left

    def at_factor(self) -> bool:
        """Whether what follows multiplies without a sign, as in 2x, 3sin(x) and x(x + 1)."""
        if self.next == "|":
            return self.closers[-1:] != ["|"]
        return self.next in _CLOSERS or self.next[:1].isalnum() or self.next[:1] == "."

    def signed(self) -> Formula:
        if sign := self.take("+", "-"):
            inner = self.deeper(self.signed)
            return Formula("negative", (inner,)) if sign == "-" else inner
        base = self.atom()
        return Formula("**", (base, self.deeper(self.signed))) if self.take("**") else base

    def atom(self) -> Formula:
        if not self.next:
            raise ValueError("ends too early")
        if self.next == "|":
            return Formula("abs", self.bracket(1))
        if self.next in _CLOSERS:
            return self.bracket(1)[0]
        token = self.tokens.pop()
        if token in FUNCTIONS:
            return self.deeper(lambda: self.call(token))
        if token == "x" or token in _CONSTANTS:
            if re.fullmatch(_NUMBER, self.next):
                raise ValueError(f"needs * or ^ between '{token}' and '{self.next}'")
            return Formula(_CONSTANTS.get(token, token))
        if not re.fullmatch(_NUMBER, token):
            raise ValueError(f"has an unexpected '{token}'")
        if re.fullmatch(_NUMBER, self.next):
            raise ValueError(f"needs an operator between '{token}' and '{self.next}'")
        return Formula(float(token))

    def call(self, name: str) -> Formula:
        function = FUNCTIONS[name]
        if self.take("**"):  # sin²(x)
            exponent = self.atom()
            if exponent.head == "negative":
                raise ValueError(f"has a negative power on '{name}'; write 1/{name}(x) or the inverse's name")
            return Formula("**", (self.call(name), exponent))
        if self.next in ("(", "[", "{"):
            return Formula(function, self.bracket(2 if function in _TWO_ARGUMENTS else 1))
        if function in _TWO_ARGUMENTS:
            raise ValueError(f"needs two values in brackets after '{name}'")
        argument = self.signed()  # sin 2x is sin(2x), and sin x cos x is sin(x)·cos(x)
        while self.next == "x" or self.next in _CONSTANTS:
            argument = Formula("*", (argument, self.signed()))
        return Formula(function, (argument,))

    def bracket(self, count: int) -> tuple[Formula, ...]:
        self.closers.append(_CLOSERS[self.tokens.pop()])
        values = [self.deeper(self.sum)]
        while self.take(","):
            values.append(self.deeper(self.sum))
        if not self.take(closer := self.closers.pop()):
            raise ValueError(f"lacks a closing '{closer}'")
        if len(values) != count:
            raise ValueError(f"needs {count} value(s) in a bracket that has {len(values)}; decimals take a point")
        return tuple(values)

    def deeper(self, rule: Callable[[], Formula]) -> Formula:
        self.depth += 1
        if self.depth > MAX_FORMULA_DEPTH:
            raise ValueError(f"is nested more than {MAX_FORMULA_DEPTH} deep")
        result = rule()
        self.depth -= 1
        return result
