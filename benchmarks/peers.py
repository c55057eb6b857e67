"""The same training as its users would write it in NumPy, JAX and TensorFlow 1. None of these keeps a history."""

from collections.abc import Callable
from typing import Any

import numpy as np

import nnviz

Trainer = Callable[[], Any]  # gives the weights in the order of `run.weights`


def _start(run: nnviz.Run) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    x, y = (values[:, None].astype(np.float32) for values in run.samples.train)
    return [values.astype(np.float32) for values in run.weights.values()], x, y


def _forward(weights: Any, x: Any, activation: Callable[[Any], Any]) -> Any:
    for kernel, bias in zip(weights[:-2:2], weights[1:-2:2], strict=True):
        x = activation(x @ kernel + bias)
    return x @ weights[-2] + weights[-1]


def numpy_loop(run: nnviz.Run) -> Trainer:
    """Gradients by hand, for one hidden layer and the whole set."""
    e, (start, x, y) = run.experiment, _start(run)
    value, slope = {
        "relu": (lambda z: np.maximum(z, 0), lambda a: a > 0),
        "sigmoid": (lambda z: 1 / (1 + np.exp(-z)), lambda a: a * (1 - a)),
        "tanh": (np.tanh, lambda a: 1 - a * a),
    }[e.activation]

    def train() -> Any:
        weights = k, b, w, c = [values.copy() for values in start]
        for _ in range(e.steps):
            a = value(x * k + b)
            error = (a @ w + c - y) * (2 / len(x))
            back = error * w.T * slope(a)
            for values, gradient in zip(weights, (x.T @ back, back.sum(0), a.T @ error, error.sum(0)), strict=True):
                values -= run.learning_rate * gradient
        return weights

    return train


def jax_loop(run: nnviz.Run) -> Trainer:
    import jax
    import jax.numpy as jnp

    e, activation = run.experiment, getattr(jax.nn, run.experiment.activation)
    start, x, y = jax.device_put(_start(run))

    def cost(weights: Any, x: Any, y: Any) -> Any:
        return jnp.mean((_forward(weights, x, activation) - y) ** 2)

    @jax.jit
    def train(weights: Any, x: Any, y: Any, key: Any) -> Any:
        # All rows are drawn before the loop, which is several times faster than drawing them inside it.
        rows = jax.random.randint(key, (e.steps, e.batch_size), 0, len(x)) if e.batch_size else None

        def step(i: Any, weights: Any) -> Any:
            batch = (x, y) if rows is None else (x[rows[i]], y[rows[i]])
            return jax.tree.map(lambda w, g: w - run.learning_rate * g, weights, jax.grad(cost)(weights, *batch))

        return jax.lax.fori_loop(0, e.steps, step, weights)

    return lambda: jax.block_until_ready(train(start, x, y, jax.random.key(0)))


def session_loop(run: nnviz.Run) -> Trainer:
    """One `Session.run` for each step, with the run's optimizer. Building the graph is not timed."""
    import tensorflow as tf

    from nnviz.optimizers import OPTIMIZERS

    e, (start, x, y), v1 = run.experiment, _start(run), tf.compat.v1
    with tf.Graph().as_default():
        weights = [v1.Variable(values) for values in start]
        inputs, targets = v1.placeholder(tf.float32, (None, 1)), v1.placeholder(tf.float32, (None, 1))
        cost = tf.reduce_mean((_forward(weights, inputs, getattr(tf.nn, e.activation)) - targets) ** 2)
        row = OPTIMIZERS[e.optimizer]
        settings = {keyword: getattr(e, name) for name, keyword in row.arguments.items()}
        step = getattr(v1.train, row.v1_class)(run.learning_rate, **settings).minimize(cost)
        reset, session = v1.global_variables_initializer(), v1.Session()

    def train() -> Any:
        session.run(reset)
        for _ in range(e.steps):
            session.run(step, {inputs: x, targets: y})
        return session.run(weights)

    return train
