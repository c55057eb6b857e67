"""What stays fixed through a run (network, points, penalties), and how a piece of training is cut from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnviz import yardstick
from nnviz.batches import Batches
from nnviz.experiment import Experiment
from nnviz.job import MAX_JOB_STEPS, Engine, Job, Result, Shape, step_work
from nnviz.network import Network
from nnviz.optimizers import HYPERPARAMETERS, OPTIMIZERS
from nnviz.record import Moment, Stretch
from nnviz.samples import Samples

_JOB_WORK = 1e9  # about 60 ms, so that a run can be stopped, and a server shared, at short notice
_CHUNK_CELLS = 2**17  # NumPy is fastest on arrays that fit in the cache


@dataclass(frozen=True, eq=False)
class Problem:
    experiment: Experiment
    samples: Samples
    l2: float

    @cached_property
    def network(self) -> Network:
        return Network(self.experiment.hidden, self.experiment.activation)

    @cached_property
    def batches(self) -> Batches:
        return Batches(self.experiment, self.samples)

    @cached_property
    def shape(self) -> Shape:
        cost_points = sum(len(stick.x) for stick in self.samples.yardsticks)
        return Shape.of(self.network, self.batches.rows, self.batches.size, cost_points)

    def output(self, theta: np.ndarray, x: np.ndarray) -> np.ndarray:
        """The network's output in float64, in the model's units."""
        theta, size = theta.astype(float), _CHUNK_CELLS // max((1, *self.network.hidden))
        with np.errstate(all="ignore"):
            parts = [self.network.predict(theta, x[i : i + size]) for i in range(0, len(x), size)]
        return np.concatenate([np.zeros(0), *parts])

    def costs(self, theta: np.ndarray, *, exact: bool = False) -> np.ndarray:
        """The training and test cost in y's units: as in the history, or on every point if `exact`."""
        samples = self.samples
        sticks = samples.measured_by(yardstick.exact) if exact else samples.yardsticks
        with np.errstate(all="ignore"):
            costs = [(share * (self.output(theta, x) - y) ** 2).sum() + rest for x, y, share, rest in sticks]
            return np.array(costs) * samples.y_axis.spread**2

    def fresh_state(self, theta: np.ndarray, optimizer: str) -> np.ndarray:
        first = OPTIMIZERS[optimizer].first_slot
        value = getattr(self.experiment, first) if isinstance(first, str) else first
        return np.array([theta, np.full_like(theta, value), np.zeros_like(theta)], np.float32)

    def job_end(self, step: int) -> int:
        """How far one job may go from this step."""
        span = int(np.clip(_JOB_WORK / step_work(self.network, self.batches.size), 1, MAX_JOB_STEPS))
        spans = [span, self.batches.rows] if self.batches.rows > 1 else [span]
        return min((step // span + 1) * span for span in spans)

    def train(self, stretch: Stretch, start: Moment, marks: np.ndarray, engine: Engine) -> Result:
        """The states and costs (in y's units) at the marks, which must lie within one job of the start."""
        e, steps = self.experiment, np.arange(start.step, marks[-1])
        schedule = np.zeros((len(steps), 3), np.float32)
        schedule[:, 0] = np.maximum(stretch.rates(steps, e.schedule), 1e-30)  # Ftrl divides by the rate
        if stretch.optimizer == "adam":
            for column, beta in ((1, e.beta1), (2, e.beta2)):
                exponents = (steps - stretch.optimizer_start + 1) * np.log(max(float(np.float32(beta)), 1e-30))
                schedule[:, column] = np.exp(np.maximum(exponents, -70))
        block, row = divmod(start.step, self.batches.rows)
        job = Job(
            self.network,
            self.shape,
            stretch.optimizer,
            [getattr(e, name) for name in HYPERPARAMETERS],
            e.l1,
            self.l2,
            start.state,
            self.batches.block(block),
            row,
            schedule,
            marks - start.step,
            self.samples.yardsticks,
        )
        states, costs = engine(job)
        return states, (costs.astype(float) + [stick.rest for stick in job.yardsticks]) * self.samples.y_axis.spread**2
