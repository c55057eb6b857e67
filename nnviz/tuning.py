"""The learning rate and the L2 penalty, for an experiment that leaves them open."""

import numpy as np

from nnviz.activations import ACTIVATIONS
from nnviz.batches import batch_size
from nnviz.experiment import Experiment
from nnviz.network import Network
from nnviz.optimizers import OPTIMIZERS
from nnviz.samples import Samples

_STRONGEST_L2 = 0.002  # a stronger penalty does not smooth the curve further, but flattens it


def choose_l2(experiment: Experiment, samples: Samples) -> float:
    """More for noisy and few points, less for a wiggly curve.

    The form is that of a Bayesian prior on the weights, noise / points / prior variance. Its constants
    were fitted to the best penalty over a range of targets.
    """
    row, smooth, probe = ACTIVATIONS[experiment.activation], samples.smooth, samples.probe[0]
    fresh = experiment.sampling == "fresh" and not samples.own
    if fresh or not experiment.hidden or row.shape == "line" or not smooth.noise:
        return 0.0  # nothing to overfit, or nothing to overfit with
    l2 = 25 * smooth.noise / probe.y.var() / len(samples.train.x) / (smooth.freedom**2 + 10)
    l2 /= max(1.0, smooth.freedom / 15) ** 2  # many turns need every unit steep
    l2 /= 1 + l2 / _STRONGEST_L2
    l2 /= max(1.0, row.bend_width) ** 2  # a softer unit needs larger weights for the same curve
    l2 *= min(1.0, probe.y.var() * (np.ptp(probe.x) / 2) ** 2)  # so do small unscaled values
    return two_digits(l2)


def choose_rate(experiment: Experiment, theta: np.ndarray, samples: Samples, l2: float) -> float:
    """The optimizer's usual rate, lowered for a network that reacts more strongly to its weights."""
    e, row = experiment, OPTIMIZERS[experiment.optimizer]
    network, (x, y) = Network(e.hidden, e.activation), samples.probe[0]
    if row.rate_follows == "width":
        rate = row.rate / max(1, max(e.hidden, default=0) / 64)
        if len(e.hidden) > 1:
            rate /= len(e.hidden) * max(1, max(e.hidden) / 16)
        return two_digits(rate if e.schedule == "cosine" else rate / 3)  # with no decay, jitter stays
    x = np.quantile(x, np.linspace(0, 1, 64))
    steepest = curvature(network, theta, x) + 2 * l2
    batch = batch_size(e, len(samples.train.x))
    if batch < min(len(samples.train.x), 256):  # a small batch can consist of the most sensitive points
        steepest += 2 * max(curvature(network, theta, x[[i]]) for i in (0, 32, -1)) / batch
    if e.hidden:  # the weights, and the curvature with them, grow with the size of what there is to learn
        growth = max(1.0, float(np.sqrt(np.mean(y**2))) * (1 if e.scale else np.abs(x).max() + 1))
        steepest = max(steepest, 10 * len(e.hidden) * growth) * len(e.hidden)
    if row.rate_follows == "curvature":
        damping = min(1, 10 * (1 - e.momentum)) if e.optimizer == "momentum" else 1
        damping *= 1 if e.schedule == "cosine" else 0.7  # the curvature grows, and this rate does not fall
        return two_digits(max(row.rate * damping / steepest, 1e-30))
    return two_digits(max(row.rate * min(1, np.sqrt(25 / steepest)), 1e-30))


def curvature(network: Network, theta: np.ndarray, x: np.ndarray) -> float:
    """The steepest curvature of the cost in any direction of the weights (Gauss-Newton, by power iteration).

    Gradient descent is stable only at rates below 2 / curvature.
    """
    theta = theta.astype(float)
    output, share = network.predict(theta, x), np.full(len(x), 1 / len(x))
    change = 1.5 + np.sin(np.arange(len(x)) * 2 / len(x) - 1)
    for _ in range(6):
        direction = network.gradient(theta, x, output - change, share)
        direction /= np.linalg.norm(direction)
        change = (network.predict(theta + 1e-6 * direction, x) - output) / 1e-6
    return float(2 * np.mean(change**2))


def two_digits(value: float) -> float:
    return float(f"{value:.2g}")
