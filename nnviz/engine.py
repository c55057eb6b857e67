"""The training loop, compiled by XLA. Every run, on the page and in the library, goes through it.

The loop is a pure function of a Job, and only a new Shape compiles: the optimizer, the rate, the seed and
the number of steps are all inputs.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, lru_cache, partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from nnviz.job import COMPILE_THREADS, MAX_JOB_STEPS, Job, Result, Shape
from nnviz.network import Network
from nnviz.optimizers import HYPERPARAMETERS, OPTIMIZERS

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # XLA does not use them, and they print a notice
import tensorflow as tf

TENSORFLOW = SimpleNamespace(
    tanh=tf.tanh,
    sigmoid=tf.sigmoid,
    exp=tf.exp,
    log1p=tf.math.log1p,
    sin=tf.sin,
    cos=tf.cos,
    erf=tf.math.erf,
    maximum=tf.maximum,
    minimum=tf.minimum,
    where=tf.where,
    sum=tf.reduce_sum,
    matvec=tf.linalg.matvec,
    transpose=tf.transpose,
    reshape=tf.reshape,
    concat=tf.concat,
    broadcast=tf.broadcast_to,
)

_XLA_OPTIONS = (
    "xla_cpu_small_while_loop_byte_threshold=300000",  # a small loop becomes one kernel: up to twice as fast
    "xla_cpu_disable_loop_unrolling=1",  # this and the next two cut the time to compile, at no cost in speed
    "xla_cpu_disable_slp_vectorizer=1",
    "xla_cpu_disable_new_fusion_emitters=1",
)


def _configure_xla() -> None:
    """XLA reads its flags once, from the environment, at its first compile."""
    theirs = os.environ.get("XLA_FLAGS", "")
    vectors = "--xla_cpu_prefer_vector_width=512"  # where the processor has them
    os.environ["XLA_FLAGS"] = f"{vectors} --xla_backend_extra_options={','.join(_XLA_OPTIONS)} {theirs}"
    tf.function(tf.negative, jit_compile=True, autograph=False)(tf.zeros(1))
    os.environ["XLA_FLAGS"] = theirs


_configure_xla()
_tracing = threading.Lock()
_compiler = ThreadPoolExecutor(COMPILE_THREADS)


def execute(job: Job) -> Result:
    """Pads the job to its shape, runs it, and takes the padding off."""
    shape = job.shape
    size, real = shape.network.size, _positions(job.network, shape.network)
    weights = np.zeros((6, size), np.float32)
    weights[1] = bool(OPTIMIZERS[job.optimizer].first_slot)  # padding stays at 0, and never divides by 0
    weights[:3, real] = job.state
    weights[3, real] = 1
    weights[4:, real] = np.outer([job.l1, 2 * job.l2], job.network.kernel_mask)

    points = job.batches.shape[2]
    share = np.zeros(shape.batch_points, np.float32)
    share[:points] = 1 / points
    batches = job.batches
    if points < shape.batch_points:
        batches = np.concatenate([batches, batches[:, :, :1].repeat(shape.batch_points - points, 2)], 2)

    sticks = np.zeros((4, shape.cost_points), np.float32)
    sticks[0] = job.yardsticks[0].x[0]
    start = 0
    for row, stick in enumerate(job.yardsticks, 2):
        part = slice(start, start := start + len(stick.x))
        sticks[0, part], sticks[1, part], sticks[row, part] = stick.x, stick.y, stick.share

    numbers = np.zeros((MAX_JOB_STEPS * 3 + len(HYPERPARAMETERS)), np.float32)
    numbers[: job.schedule.size] = job.schedule.ravel()
    numbers[-len(HYPERPARAMETERS) :] = job.hyperparameters
    counts = np.zeros(3 + shape.max_marks, np.int32)
    counts[:3] = list(OPTIMIZERS).index(job.optimizer), job.first_row, len(job.marks)
    counts[3 : 3 + len(job.marks)] = job.marks

    with _tracing:
        loop = _compile(shape)
    reports = loop(*map(tf.constant, (weights, batches, share, sticks, numbers, counts))).numpy()[: len(job.marks)]
    return np.take(reports[:, :-2].reshape(-1, 3, size), real, axis=2), reports[:, -2:]


@cache
def compile_ahead(shape: Shape) -> Future[None]:
    """Compiles in a thread of its own, by running a job of no steps."""

    def run_nothing() -> None:
        with _tracing:
            loop = _compile(shape)
        loop(*(tf.zeros(spec.shape, spec.dtype) for spec in loop.structured_input_signature[0]))

    return _compiler.submit(run_nothing)


@lru_cache(maxsize=16)
def _positions(network: Network, padded: Network) -> np.ndarray:
    """Where each of the network's weights sits among those of the padded one."""
    layers = zip(padded.unpack(np.arange(padded.size)), network.shapes, strict=True)
    positions: np.ndarray = network.pack([(k[:units, :inputs], b[:units]) for (k, b), (units, inputs) in layers])
    return positions


@lru_cache(maxsize=128)
def _compile(shape: Shape) -> Any:
    network = shape.network
    # TensorFlow's update rules work on variables. These are scratch space: every call first overwrites them,
    # and holds their lock until it returns.
    w, a, b = (tf.Variable(np.zeros(network.size, np.float32)) for _ in range(3))

    def squared_errors(theta: Any, x: Any, y: Any, *shares: Any) -> Any:
        return tf.linalg.matvec(tf.stack(shares), tf.square(network.predict(theta, x, TENSORFLOW) - y))

    def loop(weights: Any, batches: Any, share: Any, sticks: Any, numbers: Any, counts: Any) -> Any:
        *state, real, l1, l2 = tf.unstack(weights)
        for variable, value in zip((w, a, b), state, strict=True):
            variable.assign(value)
        schedule = tf.reshape(numbers[: MAX_JOB_STEPS * 3], (-1, 3))
        hyper = dict(zip(HYPERPARAMETERS, tf.unstack(numbers[MAX_JOB_STEPS * 3 :]), strict=True))
        optimizer, first_row, mark_count = tf.unstack(counts[:3])

        def inputs(i: Any) -> tuple[Any, Any, Any]:
            # Fetched a step ahead and carried by the loop. Otherwise XLA fuses the look-up into the
            # activation's kernel, which then is not vectorised and runs five times slower.
            return (
                i,
                tf.gather(batches, (first_row + i) % shape.batch_rows),
                tf.gather(schedule, i % MAX_JOB_STEPS),
            )

        def step(i: Any, batch: Any, timing: Any) -> tuple[Any, Any, Any]:
            theta = w.read_value()
            rows = [*tf.unstack(batch if shape.batch_rows > 1 else batches[0]), share]
            g = _sum_over_tiles(partial(network.gradient, theta, xp=TENSORFLOW), rows, network.size, shape) * real
            g += l1 * tf.sign(theta) + l2 * theta
            rate, power1, power2 = tf.unstack(timing)
            s = SimpleNamespace(w=w, a=a, b=b, g=g, rate=rate, beta1_power=power1, beta2_power=power2, **hyper)
            tf.switch_case(optimizer, [_branch(row.update, s) for row in OPTIMIZERS.values()])
            return inputs(i + 1)

        def train_to_mark(mark: Any, i: Any, reports: Any) -> tuple[Any, Any, Any]:
            end = tf.gather(counts, 3 + mark)
            i = tf.while_loop(lambda i, *_: i < end, step, inputs(i))[0]
            costs = _sum_over_tiles(partial(squared_errors, w.read_value()), tf.unstack(sticks), 2, shape)
            return mark + 1, i, reports.write(mark, tf.concat([w, a, b, costs], 0))

        reports = tf.TensorArray(tf.float32, shape.max_marks, element_shape=[3 * network.size + 2])
        return tf.while_loop(lambda mark, *_: mark < mark_count, train_to_mark, (0, 0, reports))[2].stack()

    return tf.function(loop, jit_compile=True, autograph=False).get_concrete_function(
        tf.TensorSpec((6, network.size)),
        tf.TensorSpec((shape.batch_rows, 2, shape.batch_points)),
        tf.TensorSpec((shape.batch_points,)),
        tf.TensorSpec((4, shape.cost_points)),
        tf.TensorSpec((MAX_JOB_STEPS * 3 + len(HYPERPARAMETERS),)),
        tf.TensorSpec((3 + shape.max_marks,), tf.int32),
    )


def _sum_over_tiles(function: Callable[..., Any], rows: list[Any], size: int, shape: Shape) -> Any:
    """Cuts the rows into tiles, each small enough for its activations to stay in the fastest cache."""
    count = shape.tiles(rows[0].shape[0])
    if count == 1:
        return function(*rows)
    tiles = tf.stack([tf.reshape(row, (count, -1)) for row in rows], 1)

    def add_tile(i: Any, tile: Any, total: Any) -> tuple[Any, Any, Any]:
        return i + 1, tf.gather(tiles, (i + 1) % count), total + function(*tf.unstack(tile))

    return tf.while_loop(lambda i, *_: i < count, add_tile, (0, tiles[0], tf.zeros(size)))[2]


def _branch(update: Callable[[Any, Any], object], inputs: SimpleNamespace) -> Callable[[], int]:
    def apply() -> int:
        update(tf, inputs)
        return 0  # a branch must return something

    return apply
