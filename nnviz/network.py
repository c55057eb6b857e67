"""A fully connected network from one number to one number: its forward and backward pass.

All weights live in one flat vector, `theta`. Activations are laid out as (units, samples), which lets
XLA run every sum as a vectorised matrix-vector product.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from nnviz.activations import ACTIVATIONS, NUMPY, Array

Layer = tuple[Array, Array]  # kernel (units, inputs), bias (units,)


@dataclass(frozen=True)
class Network:
    hidden: tuple[int, ...]
    activation: str

    @cached_property
    def shapes(self) -> list[tuple[int, int]]:
        """(units, inputs) of every layer, the output layer last."""
        return [(units, inputs) for inputs, units in pairwise((1, *self.hidden, 1))]

    @cached_property
    def size(self) -> int:
        return sum(units * (inputs + 1) for units, inputs in self.shapes)

    @cached_property
    def kernel_mask(self) -> np.ndarray:
        """1 for each entry of theta that is a kernel weight, 0 for each bias."""
        return self.pack([(np.ones(shape), np.zeros(shape[0])) for shape in self.shapes])

    def unpack(self, theta: Array, xp: Any = NUMPY) -> list[Layer]:
        layers, start = [], 0
        for units, inputs in self.shapes:
            middle = start + units * inputs
            layers.append((xp.reshape(theta[start:middle], (units, inputs)), theta[middle : middle + units]))
            start = middle + units
        return layers

    def pack(self, layers: list[Layer], xp: Any = NUMPY) -> Array:
        return xp.concat([xp.reshape(part, (-1,)) for layer in layers for part in layer], 0)

    def forward(self, theta: Array, x: Array, xp: Any = NUMPY) -> tuple[list[Array], list[Array]]:
        """For x of shape (n,): what goes into every layer, and its weighted sums, each (units, n)."""
        activate = ACTIVATIONS[self.activation].value
        inputs: list[Array] = []
        sums: list[Array] = []
        for kernel, bias in self.unpack(theta, xp):
            inputs.append(activate(xp, sums[-1]) if sums else x[None])
            sums.append(_product(kernel, inputs[-1]) + bias[:, None])
        return inputs, sums

    def predict(self, theta: Array, x: Array, xp: Any = NUMPY) -> Array:
        return self.forward(theta, x, xp)[1][-1][0]

    def gradient(self, theta: Array, x: Array, y: Array, share: Array, xp: Any = NUMPY) -> Array:
        """The gradient of sum(share * (prediction - y)²), by backpropagation."""
        slope = ACTIVATIONS[self.activation].slope
        kernels = [kernel for kernel, _ in self.unpack(theta, xp)]
        inputs, sums = self.forward(theta, x, xp)
        error = 2 * share * (sums[-1][0] - y)
        gradients = [(xp.matvec(inputs[-1], error), xp.sum(error))]
        # `effect` is how much the prediction moves with each weighted sum. Keeping `error` apart from it
        # turns the sums over samples into matrix-vector products.
        through = xp.transpose(kernels[-1])
        for i in reversed(range(len(self.hidden))):
            effect = through * xp.broadcast(slope(xp, sums[i], inputs[i + 1]), sums[i].shape)
            if i == 0:
                gradients.append((xp.matvec(effect, error * x), xp.matvec(effect, error)))
            else:
                gradients.append((effect @ xp.transpose(inputs[i] * error), xp.matvec(effect, error)))
                through = xp.transpose(kernels[i]) @ effect
        return self.pack(gradients[::-1], xp)


def _product(kernel: Array, inputs: Array) -> Array:
    return kernel * inputs if kernel.shape[1] == 1 else kernel @ inputs
