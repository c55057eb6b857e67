"""What the single units of a network do."""

from dataclasses import dataclass

import numpy as np

from nnviz.activations import ACTIVATIONS, NUMPY
from nnviz.run import Run


@dataclass(frozen=True)
class LayerHealth:
    dead: np.ndarray  # per unit: off for every x
    saturated: np.ndarray  # per unit: stuck on a flat end of its curve
    silent: float  # the share of x for which every unit of the layer is off

    @property
    def idle(self) -> np.ndarray:
        return np.asarray(self.dead | self.saturated)


def health(run: Run, sums: list[np.ndarray]) -> list[LayerHealth]:
    """For each hidden layer, from the weighted sums that `Network.forward` gave across the range."""
    row, layers = ACTIVATIONS[run.network.activation], []
    for z in sums[:-1]:
        none = np.zeros(len(z), bool)
        if row.shape == "step":
            z = z / row.bend_width * np.sign(z.mean(1, keepdims=True))
            # A steep unit at the end of the range also leans to one side. That is a fault only if most do.
            leaning = ((z > 1.5).mean(1) >= 0.6) & (z.min(1) > -1)
            layers.append(LayerHealth(none, leaning if leaning.mean() >= 0.5 else z.min(1) > 2, 0.0))
        elif row.shape == "hinge":
            off = (z <= 0) & (abs(row.slope(NUMPY, z, row.value(NUMPY, z))) < 0.01) & (z <= -2 * row.bend_width)
            layers.append(LayerHealth(off.all(1), none, float(off.all(0).mean())))
        else:
            layers.append(LayerHealth(none, none, 0.0))
    return layers


def forward(run: Run, theta: np.ndarray, x: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """`Network.forward`, for x in the user's units."""
    return run.network.forward(theta.astype(float), run.samples.x_axis.to_model(x))


def contributions(run: Run, theta: np.ndarray, inputs: list[np.ndarray]) -> tuple[np.ndarray, float]:
    """Each last-layer unit's weighted curve (units, x), and the output bias. Together they are the prediction.

    On a logarithmic y axis they add up to its log₁₀.
    """
    kernel, bias = run.network.unpack(theta.astype(float))[-1]
    y = run.samples.y_axis
    return kernel.T * inputs[-1] * y.spread, float(bias[0] * y.spread + y.centre)


def bends(run: Run, theta: np.ndarray) -> np.ndarray:
    """The x at which each first-layer unit's sum is 0, or NaN where that is outside the range."""
    kernel, bias = run.network.unpack(theta.astype(float))[0]
    with np.errstate(all="ignore"):
        x = run.samples.x_axis.to_user(-bias / kernel[:, 0])
    low, high = run.samples.x_range
    margin = 1e-6 * (high - low)
    return np.where((x >= low - margin) & (x <= high + margin), x, np.nan)
