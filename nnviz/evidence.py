"""What can be measured about a run from its own points and weights, knowing neither the truth nor the noise.

Costs here are shares of the variance of y, so 1 is the cost of predicting the mean.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nnviz import inside
from nnviz.activations import ACTIVATIONS
from nnviz.limits import MAX_WIDTH
from nnviz.network import Network
from nnviz.run import Run
from nnviz.start import starting_weights
from nnviz.tuning import choose_l2, choose_rate

GOOD_FIT = 0.012  # a cost this far above the noise is an error of about a tenth of y's spread
_POINTS = 600  # enough to judge the shape of a curve


@dataclass(frozen=True, eq=False)
class Evidence:
    run: Run

    @cached_property
    def points(self) -> tuple[np.ndarray, np.ndarray]:
        """Training points in the model's units, along x."""
        x, y = self.run.samples.probe[0]
        order = np.argsort(x)
        return x[order], y[order]

    @cached_property
    def variance(self) -> float:
        y = self.points[1]
        return float(y.var()) if np.ptp(y) else max(1.0, float(y[0]) ** 2)

    def share(self, cost: float) -> float:
        return cost / self.run.samples.y_axis.spread**2 / self.variance

    def in_units(self, share: float) -> float:
        return share * self.variance * self.run.samples.y_axis.spread**2

    @cached_property
    def prediction(self) -> np.ndarray:
        return self.run.problem.output(self.run.theta, self.points[0])

    @cached_property
    def cost(self) -> float:
        return float(np.mean((self.prediction - self.points[1]) ** 2)) / self.variance

    @cached_property
    def jitter(self) -> np.ndarray:
        """The squared distance of each point from the line through its neighbours, scaled to average σ²."""
        x, y = self.points
        if len(x) < 3:
            return np.zeros(1)
        span = x[2:] - x[:-2]
        part = np.divide(x[2:] - x[1:-1], span, where=span > 0, out=np.full(len(span), 0.5))
        miss = part * y[:-2] + (1 - part) * y[2:] - y[1:-1]
        return np.asarray(miss**2 / (1 + part**2 + (1 - part) ** 2) / self.variance)

    @cached_property
    def noise(self) -> float:
        """The lower of two estimates, since each takes some kinds of curve for noise."""
        return min(self.run.samples.smooth.noise / self.variance, 1.3 * float(self.jitter.mean()))

    @cached_property
    def good_cost(self) -> float:
        """The highest cost of a fit that has found the curve."""
        return GOOD_FIT + self.noise * (1.15 + 10 / len(self.points[0]))

    @property
    def overfitted(self) -> bool:
        """Whether the training cost is well below what a curve that ignores the noise could reach."""
        count, (train, test) = len(self.points[0]), self.run.now.costs
        noise = min(self.noise, 2 * float(np.median(self.jitter)) / 0.455)  # a median ignores jumps
        honest = noise * (1 - self.run.samples.smooth.freedom / count)
        between = self.run.samples.x_axis.to_model(self.run.samples.grid(200))
        smooth = np.interp(
            between, self.points[0], self.run.samples.smooth.fitted[np.argsort(self.run.samples.probe[0].x)]
        )
        stray = np.mean((self.run.problem.output(self.run.theta, between) - smooth) ** 2) / self.variance
        if self.cost < 0.7 * honest and stray > max(GOOD_FIT, noise / 4) and not test < train:
            return True
        x, y = self.run.samples.probe[1]  # or whether most held-out points are missed by far more
        misses = (self.run.problem.output(self.run.theta, x) - y) ** 2 / self.variance
        return len(x) >= 3 and float(np.median(misses)) > max(3 * GOOD_FIT, 20 * self.cost)

    @property
    def flatness(self) -> float:
        """How much the prediction varies, beside y."""
        return float(self.prediction.std() / np.sqrt(self.variance))

    @cached_property
    def bentness(self) -> tuple[float, float]:
        """The cost of the best straight line through the prediction, and through the points."""
        x, y = self.points
        return self._least_squares(x[None], self.prediction), self._least_squares(x[None], y)

    @cached_property
    def layers(self) -> list[inside.LayerHealth]:
        return inside.health(self.run, inside.forward(self.run, self.run.theta, self.run.samples.grid(200))[1])

    @cached_property
    def recent_costs(self) -> np.ndarray:
        """The training costs over the second half of the run."""
        history = self.run.history
        return np.asarray(history.train_cost[history.step >= self.run.step // 2])

    @cached_property
    def usual_rate(self) -> float:
        e = replace(self.run.experiment, optimizer=self.run.optimizer)
        return choose_rate(e, self.run.record.states[0][0], self.run.samples, self.run.l2)

    @cached_property
    def usual_l2(self) -> float:
        return choose_l2(self.run.experiment, self.run.samples)

    @property
    def can_bend(self) -> bool:
        return bool(self.run.network.hidden) and ACTIVATIONS[self.run.network.activation].shape != "line"

    def best_cost(self, width: int) -> float:
        """What one well-spread layer of this width reaches when its output weights are solved for exactly."""
        e = self.run.experiment
        activation = e.activation if ACTIVATIONS[e.activation].shape != "line" else "tanh"
        theta = starting_weights(replace(e, hidden=(width,), activation=activation, init="spread"), self.run.samples)
        x, y = (values[:: -(-len(values) // _POINTS)] for values in self.points)
        return self._least_squares(Network((width,), activation).forward(theta.astype(float), x)[0][-1], y)

    @cached_property
    def width_needed(self) -> int:
        """The width at which a fit is clearly good, not barely."""
        widths = (4, 8, 16, 32, 64, 128)
        return next((w for w in widths if self.best_cost(w) < self.good_cost - 0.95 * GOOD_FIT), MAX_WIDTH)

    def _least_squares(self, features: np.ndarray, y: np.ndarray) -> float:
        features, y = features - features.mean(1, keepdims=True), y - y.mean()
        gram = features @ features.T
        weights = np.linalg.solve(gram + (1e-10 * gram.trace() + 1e-300) * np.eye(len(gram)), features @ y)
        return float(np.mean((weights @ features - y) ** 2)) / self.variance
