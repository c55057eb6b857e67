import math
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnviz import Experiment
from nnviz.formula import FUNCTIONS, parse

X = np.array([0.3, 1.7, 2.2])


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("x^2", lambda x: x**2),
        ("2x", lambda x: 2 * x),
        ("3sin(x)", lambda x: 3 * math.sin(x)),
        ("y = X² − 1", lambda x: x * x - 1),
        ("f(x) = np.sin(x) + math.cos(x)", lambda x: math.sin(x) + math.cos(x)),
        ("ln(x) + log10(x)", lambda x: math.log(x) + math.log10(x)),
        ("e^x", math.exp),
        ("e^-x^2", lambda x: math.exp(-(x**2))),
        ("2πx + pi", lambda x: 2 * math.pi * x + math.pi),
        ("abs(x-1) + sign(x-1) + floor(x)", lambda x: abs(x - 1) + math.copysign(1, x - 1) + math.floor(x)),
        ("-x^2", lambda x: -(x**2)),
        ("2^x^2", lambda x: 2 ** (x**2)),
        ("(x+1)(x-1)", lambda x: x * x - 1),
        ("x sin x cos 2x", lambda x: x * math.sin(x) * math.cos(2 * x)),
        ("sin²(x)", lambda x: math.sin(x) ** 2),
        ("2|x - |x-2||", lambda x: 2 * abs(x - abs(x - 2))),
        ("1e-3x + √x", lambda x: x / 1000 + math.sqrt(x)),
        ("max(0, x-1) - x/2/4", lambda x: max(0, x - 1) - x / 8),
        ("7", lambda x: 7),
    ],
)
def test_formulas_are_read_as_people_type_them(text, meaning):
    np.testing.assert_allclose(parse(text)(X), [meaning(x) for x in X], rtol=1e-12)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("sin(x", "closing"),
        ("x +", "ends too early"),
        ("x2", r"needs \* or \^"),
        ("t^2", "unknown name 't'"),
        ("sin(0,5x)", "decimals take a point"),
        ("__import__('os')", "unknown name"),
        ("x.__class__", "unexpected character"),
        ("9^9^9^9", "too large"),
        ("1/x", "undefined at x = 0"),
        ("tan(2x)", "undefined at x = -?0.785"),
        ("log(x)", "undefined from x = -1 to 0"),
        ("(" * 40 + "x" + ")" * 40, "nested"),
        ("-" * 200 + "x", "nested"),
        ("x+" * 200 + "x", "longer than 300"),
    ],
)
def test_a_bad_formula_gets_its_cause(text, cause):
    with pytest.raises(ValueError, match=f"^target .*{cause}"):
        Experiment(target=text, x_range=(-1, 1))


def test_a_gap_of_one_point_is_closed():
    assert parse("sin(x)/x")(np.array([-1.0, 0, 1]))[1] == pytest.approx(1)


python_formulas = st.recursive(
    st.sampled_from(["x", "2.0", "0.5", "np.pi"]),
    lambda inner: (
        st.builds("{} {} {}".format, inner, st.sampled_from(["+", "-", "*", "/", "**"]), inner)
        | st.builds("{}({})".format, st.sampled_from(["", "-", "np.sin", "np.exp", "np.abs"]), inner)
    ),
    max_leaves=8,
)


@given(python_formulas)
def test_precedence_is_pythons_and_the_source_means_the_same(text):
    numbers = text.replace("2.0", "np.float64(2)").replace("0.5", "np.float64(.5)").replace("np.pi", "pi")
    with np.errstate(all="ignore"):
        expected = eval(numbers, {"np": np, "x": X, "pi": np.float64(np.pi)})
        np.testing.assert_allclose(parse(text).raw(X), expected, rtol=1e-12)
    assert parse(parse(text).source()) == parse(text)


@settings(max_examples=600)
@given(
    st.text(max_size=20) | st.lists(st.sampled_from([*FUNCTIONS, *"xxxe()()||,.^*/+-% ²⁻π√=019", "1e999"])).map("".join)
)
def test_any_text_is_a_finite_function_or_a_value_error(text):
    with suppress(ValueError):
        Experiment(target=text, x_range=(1, 2))
        assert np.isfinite(parse(text)(np.linspace(1, 2, 1001))).all()
