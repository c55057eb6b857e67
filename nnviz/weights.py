"""The weights in the user's own units, with the model's scaling folded in."""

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
