"""Starting weights, in the model's units."""

import numpy as np

from nnviz.activations import ACTIVATIONS
from nnviz.experiment import Experiment
from nnviz.network import Layer, Network
from nnviz.samples import Samples, Stream, generator
from nnviz.stairs import NETWORK_SOFTNESS, staircase


def starting_weights(experiment: Experiment, samples: Samples) -> np.ndarray:
    e, network = experiment, Network(experiment.hidden, experiment.activation)
    rng = generator(e.seed if e.weight_seed is None else e.weight_seed, Stream.WEIGHTS)
    layers: list[Layer] = [_glorot(shape, rng) for shape in network.shapes]
    units = network.shapes[0][0]
    if e.init == "normal":
        layers = [(rng.normal(size=shape), np.full(shape[0], 0.1)) for shape in network.shapes]
    elif e.init == "unit_slope" and e.hidden:
        low, high = samples.x_axis.to_model(np.array(samples.x_range))
        layers[0] = (np.ones(units), rng.uniform(-high, -low, units))
    elif e.init == "staircase":
        stairs = staircase(*samples.to_model(samples.train), units)
        slope = 1 / (NETWORK_SOFTNESS * stairs.gap)
        layers = [(np.full(units, slope), -slope * stairs.edges), (stairs.weights, np.array([stairs.bias]))]
    elif e.init == "spread":
        if e.hidden:
            layers[0] = _spread(e.activation, units, samples, rng)
        x = np.quantile(samples.probe[0].x, np.linspace(0, 1, 65))
        for i in range(1, len(e.hidden)):
            layers[i] = _centred(e.activation, layers[i][0], network.forward(network.pack(layers), x)[1][i])
        layers[-1] = (0.01 * layers[-1][0], np.array([samples.probe[0].y.mean()]))
    return np.asarray(network.pack(layers), np.float32)


def _glorot(shape: tuple[int, int], rng: np.random.Generator) -> Layer:
    limit = np.sqrt(6 / sum(shape))
    return rng.uniform(-limit, limit, shape), np.zeros(shape[0])


def _spread(activation: str, units: int, samples: Samples, rng: np.random.Generator) -> Layer:
    """Gives each unit a stretch of x, and puts its bend there."""
    row, borders = ACTIVATIONS[activation], _borders(samples, units)
    gaps, span, middle = np.diff(borders), borders[-1] - borders[0], borders[[0, -1]].mean()
    bends = borders[:-1] + gaps * rng.uniform(0.4, 0.6, units)
    signs = rng.choice([-1, 1], units)
    if row.shape == "step":
        slopes = 0.8 * row.bend_width / gaps
    elif row.shape == "wave":  # a wave is everywhere, so what is spread is its frequency
        slopes = rng.permutation(np.linspace(1, 1 + 2 * samples.smooth.freedom, units)) / span
    elif row.shape == "hinge":
        # Facing outwards, each unit is on for at most half of the points. They then overlap far less, and
        # plain gradient descent converges many times faster.
        signs = np.where(bends > middle, 1, -1)
        slopes = np.full(units, (samples.smooth.freedom + row.bend_width * np.sqrt(units)) * 2 / span)
        if units > 3:  # two that are on everywhere, so that the middle has a slope too
            bends[[0, -1]], signs[[0, -1]] = borders[[0, -1]], (1, -1)
    else:
        slopes = np.full(units, 2 / span)
    return signs * slopes, -signs * slopes * bends


def _centred(activation: str, kernel: np.ndarray, sums: np.ndarray) -> Layer:
    """Scales and shifts a deeper layer so that each unit bends among the sums that reach it."""
    gain = max(1.0, ACTIVATIONS[activation].bend_width) / max(float(sums.std(1).mean()), 1e-6)
    below = 0.25 if ACTIVATIONS[activation].shape == "hinge" else 0.5
    return gain * kernel, -gain * np.quantile(sums, below, axis=1)


def _borders(samples: Samples, units: int) -> np.ndarray:
    """Stretches of x that are shorter where there are more points, and where the curve is steep or bent."""
    x = samples.probe[0].x
    order, grid = np.argsort(x), np.linspace(x.min(), x.max(), 257)
    rise = np.diff(np.interp(grid, x[order], samples.smooth.fitted[order]))
    crowd = np.diff(np.interp(grid, x[order], np.linspace(0, 1, len(x))))
    floor = 1e-9 * abs(rise).max() + 1e-100  # a straight or flat curve asks for no place in particular
    needs = (
        (0.3, np.ones(256)),
        (0.3, crowd + 1e-9),
        (0.2, rise**2 + floor**2),
        (0.2, abs(np.gradient(rise)) + floor),
    )
    need = np.append(0, np.sum([share * values / values.sum() for share, values in needs], axis=0).cumsum())
    return np.asarray(np.interp(np.linspace(0, 1, units + 1), need, grid))
