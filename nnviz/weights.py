"""The weights in the user's own units, with the model's scaling folded in."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from nnviz.network import Network
from nnviz.samples import Samples

Weights = dict[str, np.ndarray]


def layer_names(network: Network) -> list[str]:
    return [*(f"hidden{i + 1 if i else ''}" for i in range(len(network.hidden))), "output"]


def to_user(network: Network, samples: Samples, theta: np.ndarray) -> Weights:
    """hidden_kernel, hidden_bias, hidden2_kernel, …, output_kernel, output_bias.

    As in Keras, a kernel has the shape (inputs, units).
    """
    layers, x, y = network.unpack(theta.astype(float)), samples.x_axis, samples.y_axis
    kernel, bias = layers[0]
    layers[0] = kernel / x.spread, bias - kernel[:, 0] * x.centre / x.spread
    kernel, bias = layers[-1]
    layers[-1] = kernel * y.spread, bias * y.spread + y.centre
    return {
        f"{name}_{part}": values
        for name, (kernel, bias) in zip(layer_names(network), layers, strict=True)
        for part, values in (("kernel", kernel.T), ("bias", bias))
    }


def digits_needed(samples: Samples) -> int:
    """Far from zero, as timestamps are, terms cancel, and the weights need more digits to give the curve."""
    offset = max(1.0, *(abs(axis.centre) / axis.spread for axis in (samples.x_axis, samples.y_axis)))
    return min(17, 6 + int(np.ceil(np.log10(offset))))


def latex(network: Network, samples: Samples, theta: np.ndarray) -> str:
    """The formula of a network with at most one hidden layer, with its numbers."""
    w, digits = to_user(network, samples, theta), digits_needed(samples)

    def signed(value: float) -> str:
        return re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", f"{value:+.{digits}g}")

    x = r"\log_{10} x" if samples.x_axis.log else "x"
    terms = [rf"{signed(w['output_kernel'][0, 0])}\,{x}"]
    if network.hidden:
        units = zip(w["output_kernel"][:, 0], w["hidden_kernel"][0], w["hidden_bias"], strict=True)
        terms = [rf"{signed(out)}\,S({signed(k).lstrip('+')}\,{x} {signed(b)})" for out, k, b in units]
    lines = r" \\ & ".join([*terms, signed(w["output_bias"][0])]).lstrip("+")
    left = r"\log_{10} P(x)" if samples.y_axis.log else "P(x)"
    return rf"\begin{{aligned}} {left} = {{}} & {lines} \end{{aligned}}"


def to_model(network: Network, samples: Samples, theta: np.ndarray, changes: Mapping[str, Any]) -> np.ndarray:
    """Theta with the named arrays replaced by values in the user's units."""
    weights, x, y = to_user(network, samples, theta), samples.x_axis, samples.y_axis
    for name, values in changes.items():
        if name not in weights:
            raise ValueError(f"{name!r} is not among this network's weights: {', '.join(weights)}.")
        try:
            weights[name] = np.asarray(values, float).reshape(weights[name].shape)
        except (ValueError, TypeError):
            raise ValueError(f"{name} must be numbers in the shape {weights[name].shape}.") from None
    layers = [(weights[f"{name}_kernel"].T, weights[f"{name}_bias"]) for name in layer_names(network)]
    with np.errstate(all="ignore"):
        kernel, bias = layers[-1]
        layers[-1] = kernel / y.spread, (bias - y.centre) / y.spread
        kernel, bias = layers[0]
        layers[0] = kernel * x.spread, bias + kernel[:, 0] * x.centre
        theta = network.pack(layers).astype(np.float32)
    if not np.isfinite(theta).all():
        raise ValueError("Every weight must be a finite number, and not too large for float32.")
    return theta
