"""A piece of training, as plain arrays that can be sent to another process and sent again."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnviz.network import Network
from nnviz.yardstick import Yardstick

MAX_JOB_STEPS = 8192
COMPILE_THREADS = 2
_TILE_CELLS = 8192  # units × points, in float32 about the size of a first-level cache


def step_work(network: Network, points: int) -> int:
    """The effort of one step. An activation takes about as long as 15 weights, and few points save nothing."""
    return max(points, 32) * (network.size + 15 * sum(network.hidden))


def round_up(count: int, grain: int, digits: int) -> int:
    """Up to a multiple of `grain` that has at most this many significant binary digits."""
    grain = max(grain, 1 << max(count.bit_length() - digits, 0))
    return -(-count // grain) * grain


@dataclass(frozen=True)
class Shape:
    """All that one compiled loop is specific to. Sizes are rounded up, so that near ones share a loop."""

    network: Network
    batch_rows: int
    batch_points: int
    cost_points: int

    @staticmethod
    def of(network: Network, batch_rows: int, batch_points: int, cost_points: int) -> "Shape":
        digits = 3 if len(network.hidden) == 1 else 4  # between two layers, padding costs twice
        hidden = tuple(round_up(max(width, 8), 2, digits) for width in network.hidden)
        points = [round_up(count, 32 if batch_rows == 1 else 8, 4) for count in (batch_points, cost_points)]
        return Shape(Network(hidden, network.activation), batch_rows, *points)

    def tiles(self, points: int) -> int:
        """In how many parts so many points go through the network. Deeper layers' products are fastest whole."""
        hidden = self.network.hidden
        if len(hidden) != 1 or hidden[0] * points <= 2 * _TILE_CELLS:
            return 1
        return points // math.gcd(points, 1 << (_TILE_CELLS // hidden[0]).bit_length() - 1)

    @cached_property
    def max_marks(self) -> int:
        return int(np.clip(200_000 // self.network.size, 2, 256))


@dataclass(frozen=True, eq=False)
class Job:
    network: Network
    shape: Shape
    optimizer: str
    hyperparameters: list[float]  # in the order of optimizers.HYPERPARAMETERS
    l1: float
    l2: float
    state: np.ndarray  # (3, weights): the weights and the optimizer's two slots
    batches: np.ndarray  # (rows, 2, points): x and y
    first_row: int
    schedule: np.ndarray  # (steps, 3): each step's rate and Adam's two powers
    marks: np.ndarray  # after how many steps to report, ascending
    yardsticks: list[Yardstick]  # for the training and the test cost


# For each mark: the state (marks, 3, weights), and each yardstick's sum (marks, 2), without its rest.
Result = tuple[np.ndarray, np.ndarray]
Engine = Callable[[Job], Result]


def local_engine(job: Job) -> Result:
    from nnviz import engine  # here, so that TensorFlow is loaded only by a process that trains

    return engine.execute(job)
