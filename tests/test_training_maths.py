"""The compiled loop against TensorFlow's own automatic gradients, activations and optimizer classes."""

from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf

import nnviz
from nnviz.activations import ACTIVATIONS
from nnviz.network import Network
from nnviz.optimizers import OPTIMIZERS

v1 = tf.compat.v1.train
REFERENCE_ACTIVATIONS = {
    "relu": tf.nn.relu,
    "sigmoid": tf.sigmoid,
    "tanh": tf.tanh,
    "linear": tf.identity,
    "leaky_relu": tf.nn.leaky_relu,
    "elu": tf.nn.elu,
    "softplus": tf.nn.softplus,
    "gelu": tf.nn.gelu,
    "swish": tf.nn.silu,
    "sine": tf.sin,
}
# Each optimizer with TensorFlow's defaults, and with every hyperparameter changed.
REFERENCE_OPTIMIZERS = [
    ("gradient_descent", {}, lambda rate: v1.GradientDescentOptimizer(rate)),
    ("momentum", {}, lambda rate: v1.MomentumOptimizer(rate, 0.9)),
    ("momentum", {"momentum": 0.5}, lambda rate: v1.MomentumOptimizer(rate, 0.5)),
    ("adagrad", {}, lambda rate: v1.AdagradOptimizer(rate)),
    ("adagrad", {"initial_accumulator": 2}, lambda rate: v1.AdagradOptimizer(rate, 2.0)),
    ("adadelta", {}, lambda rate: v1.AdadeltaOptimizer(rate)),
    ("adadelta", {"rho": 0.8, "epsilon": 1e-3}, lambda rate: v1.AdadeltaOptimizer(rate, 0.8, 1e-3)),
    ("adam", {}, lambda rate: v1.AdamOptimizer(rate)),
    ("adam", {"beta1": 0.5, "beta2": 0.9, "epsilon": 0.1}, lambda rate: v1.AdamOptimizer(rate, 0.5, 0.9, 0.1)),
    ("rmsprop", {}, lambda rate: v1.RMSPropOptimizer(rate)),
    (
        "rmsprop",
        {"decay": 0.95, "rmsprop_momentum": 0.3, "rmsprop_epsilon": 1e-3},
        lambda rate: v1.RMSPropOptimizer(rate, 0.95, 0.3, 1e-3),
    ),
    ("ftrl", {}, lambda rate: v1.FtrlOptimizer(rate)),
    (
        "ftrl",
        {"ftrl_power": -0.7, "initial_accumulator": 0.5, "ftrl_l1": 0.05, "ftrl_l2": 0.3},
        lambda rate: v1.FtrlOptimizer(rate, -0.7, 0.5, 0.05, 0.3),
    ),
]
# Odd sizes, so that the loop has to pad both the units and the points.
SMALL = nnviz.Experiment(
    x_range=(-2, 2), samples=45, hidden=(5,), init="normal", scale=False, learning_rate=0.02, l2=0, steps=40
)


def reference_loss(variables, x, y, activation, l1=0.0, l2=0.0):
    kernels, biases, flow = variables[::2], variables[1::2], x[:, None]
    for kernel, bias in zip(kernels[:-1], biases, strict=False):
        flow = REFERENCE_ACTIVATIONS[activation](flow @ kernel + bias)
    cost = tf.reduce_mean(((flow @ kernels[-1] + biases[-1])[:, 0] - y) ** 2)
    return cost, cost + sum(l1 * tf.reduce_sum(abs(k)) + l2 * tf.reduce_sum(k**2) for k in kernels)


def prime_ftrl(optimizer, variables, e, rate):
    for w in variables:
        linear, accumulator = optimizer.get_slot(w, "linear"), optimizer.get_slot(w, "accum")
        derived = -w * (accumulator**-e.ftrl_power / rate + 2 * e.ftrl_l2) - tf.sign(w) * e.ftrl_l1
        linear.assign(tf.where(w == 0, linear, derived))


def assert_follows_reference(e, make_optimizer):
    run = nnviz.train(e)
    variables = [tf.Variable(values, dtype=tf.float32) for values in run.at(0).weights.values()]
    x, y = (tf.constant(values, tf.float32) for values in run.samples.train)
    rate = tf.Variable(0.0)
    optimizer = make_optimizer(rate)
    if e.optimizer == "ftrl":
        optimizer._create_slots(variables)
    for step in range(e.steps):
        rate.assign(e.learning_rate * (1 if e.schedule == "constant" else (1 + np.cos(np.pi * step / e.steps)) / 2))
        if e.optimizer == "ftrl" and (step == 0 or e.schedule == "cosine"):
            prime_ftrl(optimizer, variables, e, rate)
        with tf.GradientTape() as tape:
            cost, loss = reference_loss(variables, x, y, e.activation, e.l1, e.l2)
        optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))
        assert run.history.train_cost[step] == pytest.approx(float(cost), rel=2e-4)
        for ours, theirs in zip(run.at(step + 1).weights.values(), variables, strict=True):
            np.testing.assert_allclose(ours, theirs.numpy(), atol=2e-5)
    assert np.abs(run.theta - run.at(0).theta).max() > 1e-4


def test_every_row_has_a_reference():
    assert set(REFERENCE_ACTIVATIONS) == set(ACTIVATIONS)
    assert {name for name, *_ in REFERENCE_OPTIMIZERS} == set(OPTIMIZERS)


@pytest.mark.parametrize("hidden", [(), (3,), (4, 1, 3, 2)])
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_backpropagation_matches_automatic_gradients(activation, hidden):
    rng, network = np.random.default_rng(0), Network(hidden, activation)
    theta, x, y = rng.normal(size=network.size), rng.normal(size=20), rng.normal(size=20)
    variables = [tf.Variable(part.T) for layer in network.unpack(theta) for part in layer]
    with tf.GradientTape() as tape:
        loss = reference_loss(variables, tf.constant(x), tf.constant(y), activation)[1]
    expected = np.concatenate([g.numpy().T.ravel() for g in tape.gradient(loss, variables)])
    np.testing.assert_allclose(network.gradient(theta, x, y, np.full(20, 1 / 20)), expected, rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize("schedule", ["constant", "cosine"])
@pytest.mark.parametrize(("name", "settings", "make_optimizer"), REFERENCE_OPTIMIZERS)
def test_optimizer_matches_its_tensorflow_class_step_by_step(name, settings, make_optimizer, schedule):
    penalties = {"l1": 1e-3, "l2": 1e-2} if settings or name == "gradient_descent" else {}
    rate = 1.0 if name == "adadelta" else 0.02
    e = replace(SMALL, optimizer=name, schedule=schedule, learning_rate=rate, **settings, **penalties)
    assert_follows_reference(e, make_optimizer)


@pytest.mark.parametrize(
    ("activation", "hidden"), [*((name, (5,)) for name in ACTIVATIONS), ("tanh", ()), ("sigmoid", (3, 9, 1, 2))]
)
def test_compiled_network_matches_tensorflow(activation, hidden):
    e = replace(SMALL, optimizer="momentum", activation=activation, hidden=hidden, learning_rate=0.005, steps=8)
    assert_follows_reference(e, lambda rate: v1.MomentumOptimizer(rate, 0.9))


def test_a_batch_that_goes_through_in_tiles_matches_tensorflow():
    e = replace(SMALL, optimizer="momentum", hidden=(50,), samples=777, learning_rate=0.001, steps=8)
    shape = nnviz.train(e, until=0).problem.shape
    assert shape.tiles(shape.batch_points) > 1
    assert_follows_reference(e, lambda rate: v1.MomentumOptimizer(rate, 0.9))


def test_ftrl_goes_on_from_the_weights_on_show():
    run = nnviz.train(replace(SMALL, optimizer="ftrl"), until=20)
    edited = run.edit(output_bias=[3.0])
    for start in (
        edited,
        run.branch(learning_rate=1e-4, train=False),
        nnviz.train(SMALL).branch(optimizer="ftrl", train=False),
    ):
        assert 0 < np.abs(start.resume(start.step + 1).theta - start.theta).max() <= 1.01 * start.learning_rate


def test_the_published_sine_network_has_its_published_error():
    run = nnviz.train(replace(nnviz.PRESETS["sine"], scale=True), until=0).edit(
        hidden_kernel=[1.1523403, 1.181032, 1.1671464, 0.9644377, 0.8377886, 1.0919508, 0.87283015, 1.0875995,
                       0.9677301, 0.6194152],
        hidden_bias=[-14.812331, -12.219926, -12.067375, -14.872566, -10.633507, -14.014006, -13.379829, -20.508204,
                     -14.923473, -19.354435],
        output_kernel=[2.0069902, -1.0321712, -0.8878887, -2.0531905, 1.4293027, 2.1250408, -1.578137, 4.141281,
                       -2.1264815, -0.60681605],
        output_bias=-0.2812019,
    )  # fmt: skip
    x = np.linspace(10, 20, 10_001)
    assert np.mean((run.predict(x) - np.sin(x)) ** 2) == pytest.approx(0.0051, abs=5e-5)


def test_weights_evaluated_by_hand_give_the_prediction():
    run = nnviz.train(nnviz.Experiment(target="1000 + 50sin(x/10)", x_range=(200, 300), noise=1, steps=200))
    w, x = run.weights, np.linspace(200, 300, 50)
    by_hand = np.tanh(x[:, None] @ w["hidden_kernel"] + w["hidden_bias"]) @ w["output_kernel"] + w["output_bias"]
    np.testing.assert_allclose(by_hand[:, 0], run.predict(x), rtol=1e-10)
