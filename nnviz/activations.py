"""The activation functions, one row each.

The maths is written against `xp`, a namespace of array functions, so that the same lines run on NumPy
arrays (to draw a curve) and on TensorFlow tensors (to train).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Literal

import numpy as np
import scipy  # loads scipy.special only when it is first used

Array = Any  # a NumPy array or a TensorFlow tensor

NUMPY = SimpleNamespace(
    tanh=np.tanh,
    sigmoid=lambda z: scipy.special.expit(z),
    exp=np.exp,
    log1p=np.log1p,
    sin=np.sin,
    cos=np.cos,
    erf=lambda z: scipy.special.erf(z),
    maximum=np.maximum,
    minimum=np.minimum,
    where=np.where,
    sum=np.sum,
    matvec=np.dot,
    transpose=np.transpose,
    reshape=np.reshape,
    concat=np.concatenate,
    broadcast=np.broadcast_to,
)

LEAK = 0.2  # as in tf.nn.leaky_relu


@dataclass(frozen=True)
class Activation:
    label: str
    shape: Literal["step", "hinge", "wave", "line"]
    value: Callable[[Any, Array], Array]  # (xp, z) -> a
    slope: Callable[[Any, Array, Array], Array]  # (xp, z, a) -> da/dz
    bend_width: float  # how far z must move to get round the bend, with tanh as 1
    latex: str
    numpy_source: str
    tensorflow_source: str


def _normal_cdf(xp: Any, z: Array) -> Array:
    return 0.5 + 0.5 * xp.erf(z / math.sqrt(2))


ACTIVATIONS = {
    "relu": Activation(
        "ReLU",
        "hinge",
        lambda xp, z: xp.maximum(z, 0.0),
        lambda xp, z, a: xp.where(z > 0, 1.0, 0.0),
        0.0,
        r"\max(0, z)",
        "np.maximum(z, 0)",
        "tf.nn.relu",
    ),
    "sigmoid": Activation(
        "Sigmoid",
        "step",
        lambda xp, z: xp.sigmoid(z),
        lambda xp, z, a: a * (1 - a),
        2.0,
        r"\frac{1}{1 + e^{-z}}",
        "0.5 + 0.5 * np.tanh(z / 2)",
        "tf.sigmoid",
    ),
    "tanh": Activation(
        "Tanh",
        "step",
        lambda xp, z: xp.tanh(z),
        lambda xp, z, a: 1 - a * a,
        1.0,
        r"\tanh z",
        "np.tanh(z)",
        "tf.tanh",
    ),
    "linear": Activation("Linear", "line", lambda xp, z: z, lambda xp, z, a: 1.0, 0.0, "z", "z", "tf.identity"),
    "leaky_relu": Activation(
        "Leaky ReLU",
        "hinge",
        lambda xp, z: xp.maximum(z, LEAK * z),
        lambda xp, z, a: xp.where(z > 0, 1.0, LEAK),
        0.0,
        rf"\max({LEAK}z, z)",
        f"np.maximum(z, {LEAK} * z)",
        "tf.nn.leaky_relu",
    ),
    "elu": Activation(
        "ELU",
        "hinge",
        lambda xp, z: xp.where(z > 0, z, xp.exp(xp.minimum(z, 0.0)) - 1),
        lambda xp, z, a: xp.minimum(a + 1, 1.0),
        1.0,
        r"\max(0, z) + \min(0, e^z - 1)",
        "np.maximum(z, 0) + np.expm1(np.minimum(z, 0))",
        "tf.nn.elu",
    ),
    "softplus": Activation(
        "Softplus",
        "hinge",
        lambda xp, z: xp.maximum(z, 0.0) + xp.log1p(xp.exp(-abs(z))),
        lambda xp, z, a: xp.sigmoid(z),
        2.0,
        r"\ln(1 + e^z)",
        "np.logaddexp(z, 0)",
        "tf.nn.softplus",
    ),
    "gelu": Activation(
        "GELU",
        "hinge",
        lambda xp, z: z * _normal_cdf(xp, z),
        lambda xp, z, a: _normal_cdf(xp, z) + z * xp.exp(-0.5 * z * z) / math.sqrt(2 * math.pi),
        1.0,
        r"z\,\Phi(z)",
        "z * (1 + np.vectorize(math.erf)(z / math.sqrt(2))) / 2",
        "tf.nn.gelu",
    ),
    "swish": Activation(
        "Swish",
        "hinge",
        lambda xp, z: z * xp.sigmoid(z),
        lambda xp, z, a: a + xp.sigmoid(z) * (1 - a),
        1.5,
        r"\frac{z}{1 + e^{-z}}",
        "z * (0.5 + 0.5 * np.tanh(z / 2))",
        "tf.nn.silu",
    ),
    "sine": Activation(
        "Sine",
        "wave",
        lambda xp, z: xp.sin(z),
        lambda xp, z, a: xp.cos(z),
        1.0,
        r"\sin z",
        "np.sin(z)",
        "tf.sin",
    ),
}
