"""Python source: the trained model for NumPy, and the experiment for TensorFlow.

Nothing that a user typed is copied into it: formulas are written anew from their tree, and names as literals.
"""

import textwrap

import numpy as np

from nnviz import formula
from nnviz.activations import ACTIVATIONS
from nnviz.optimizers import OPTIMIZERS
from nnviz.run import Run
from nnviz.samples import Stream
from nnviz.scaling import Axis


def numpy_function(run: Run) -> str:
    samples, activation = run.samples, ACTIVATIONS[run.network.activation].numpy_source
    to_numbers = "x = np.asarray(x, dtype=np.float64)"
    if samples.dates:
        to_numbers = (
            "x = np.asarray(x)\n"
            '    if x.dtype.kind not in "iuf":  # dates become seconds since 1970-01-01 00:00 UTC\n'
            '        x = (x.astype("datetime64[us]") - np.datetime64("1970-01-01")) / np.timedelta64(1, "s")\n'
            f"    {to_numbers}"
        )
    return f"""\
{"import math" + chr(10) * 2 if "math." in activation else ""}import numpy as np


def predict(x):
    # From {samples.names[0]!a} to {samples.names[1]!a}, in their own units.
    {to_numbers}
    z = {_to_model("x.reshape(-1, 1)", samples.x_axis)}
    for kernel, bias in LAYERS[:-1]:
        z = z @ np.array(kernel) + bias
        z = {activation}
    kernel, bias = LAYERS[-1]
    y = (z @ np.array(kernel) + bias).reshape(x.shape)
    return {_to_user("y", samples.y_axis)}


{_layers(run, run.theta)}
"""


def tensorflow_script(run: Run) -> str:
    """The experiment from its first step, without later extensions, edits or branches."""
    e, samples, first, batches = run.experiment, run.samples, run.stretches[0], run.problem.batches
    row = OPTIMIZERS[first.optimizer]
    arguments = "".join(f", {keyword}={getattr(e, name)!r}" for name, keyword in row.arguments.items())
    rate = repr(first.learning_rate)
    if e.schedule == "cosine":
        rate += " * np.cos(np.pi / 2 * step / STEPS) ** 2"
    penalty = "".join(
        f" + {strength!r} * sum(tf.reduce_sum(tf.{size}(kernel)) for kernel, _ in layers)"
        for strength, size in ((e.l1, "abs"), (run.l2, "square"))
        if strength
    )
    batch = ""
    if batches.fresh:
        batch = f"\n    inputs, targets = to_model(*noisy(rng.uniform(*{e.x_range}, {batches.size})))"
    elif batches.rows > 1:
        batch = (
            f"\n    rows = rng.integers(len(x), size={batches.size})\n    inputs, targets = to_model(x[rows], y[rows])"
        )
    if batch:
        batch = (
            "\n    # These batches are as random as nnviz's, but not the same, so the result differs a little." + batch
        )
    return f'''\
"""Trains a small network with TensorFlow, as nnviz did. Run it with python, and change what you like."""

import numpy as np
import tensorflow as tf

STEPS = {first.end}
rng = np.random.default_rng([{e.seed}, {int(Stream.POINTS)}, 0])

{_points(run)}

# The starting weights.
{_layers(run, run.record.states[0][0])}
layers = [(tf.Variable(kernel), tf.Variable(bias)) for kernel, bias in LAYERS]
weights = [variable for layer in layers for variable in layer]


def to_model(x, y):
    """Scales in float64, and only then rounds to float32."""
    return np.float32({_to_model("x", samples.x_axis)}), np.float32({_to_model("y", samples.y_axis)})


def network(x):
    z = x[:, None]
    for kernel, bias in layers[:-1]:
        z = {ACTIVATIONS[e.activation].tensorflow_source}(z @ kernel + bias)
    kernel, bias = layers[-1]
    return (z @ kernel + bias)[:, 0]


def predict(x):
    y = np.float64(network(tf.constant(to_model(np.asarray(x, np.float64), 1.0)[0])))
    return {_to_user("y", samples.y_axis)}


rate = tf.Variable(0.0)
optimizer = tf.compat.v1.train.{row.v1_class}(rate{arguments})
{_ftrl_priming(run)[0]}

@tf.function
def train_step(inputs, targets, step_rate):
    rate.assign(step_rate){_ftrl_priming(run)[1]}
    with tf.GradientTape() as tape:
        cost = tf.reduce_mean((network(inputs) - targets) ** 2)
        loss = cost{penalty}
    optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights))
    return cost


inputs, targets = to_model(x, y)
for step in range(STEPS):{batch}
    cost = train_step(inputs, targets, np.float32({rate}))
    if step % {max(1, first.end // 10)} == 0:
        print(f"step {{step}}: cost {{float(cost) * {samples.y_axis.spread**2!r}:.4g}}")
print(f"mean squared error on the training points: {{np.mean((predict(x) - y) ** 2):.4g}}")
'''


def _points(run: Run) -> str:
    e, samples = run.experiment, run.samples
    with np.errstate(all="ignore"):  # a formula with a gap, as sin(x)/x has, is given by its points too
        gap = not samples.own and np.isnan(formula.parse(e.target).raw(samples.train.x)).any()
    if samples.own or (gap and e.sampling == "grid"):
        units = " Dates are seconds since 1970-01-01 00:00 UTC." * samples.dates
        x, y = (_wrapped(" ".join(map(repr, values.tolist())), "") for values in samples.train)
        return (
            f"# The training points: {samples.names[1]!a} against {samples.names[0]!a}.{units}\n"
            f'x = np.array("""\n{x}\n""".split(), float)\ny = np.array("""\n{y}\n""".split(), float)'
        )
    spacing = "np.linspace" if e.sampling == "grid" else "rng.uniform"
    target = formula.parse(e.target).source()
    source = f"""
def noisy(x):
    y = {target}
    return x, y + {e.noise!r} * rng.standard_normal(len(x))


x, y = noisy({spacing}({e.x_range[0]!r}, {e.x_range[1]!r}, {e.samples}))"""
    if len(samples.test.x):
        held = np.searchsorted(np.sort(np.append(samples.train.x, samples.test.x)), np.sort(samples.test.x))
        source += f"\nheld_out = np.argsort(x)[{_wrapped(repr(held.tolist()), '    ', 16).lstrip()}]"
        source += "\nx, y = np.delete(x, held_out), np.delete(y, held_out)"
    return source


def _ftrl_priming(run: Run) -> tuple[str, str]:
    """Lines for before the loop, and for each step."""
    if run.stretches[0].optimizer != "ftrl":
        return "", ""
    e = run.experiment
    return (
        "rate.assign(1.0)  # one step, undone at once, makes the optimizer create its slots\n"
        "start = [variable.numpy() for variable in weights]\n"
        "optimizer.apply_gradients((tf.zeros_like(variable), variable) for variable in weights)\n"
        "for variable, value in zip(weights, start):\n"
        "    variable.assign(value)\n",
        "\n    for w in weights:  # Ftrl computes the weights from this slot, so it must agree with them"
        '\n        linear, accumulator = optimizer.get_slot(w, "linear"), optimizer.get_slot(w, "accum")'
        f"\n        derived = -w * (accumulator**{-e.ftrl_power!r} / rate + {2 * e.ftrl_l2!r})"
        f" - tf.sign(w) * {e.ftrl_l1!r}"
        "\n        linear.assign(tf.where(w == 0, linear, derived))",
    )


def _layers(run: Run, theta: np.ndarray) -> str:
    layers = "".join(
        f"    (\n{_wrapped(repr(kernel.T.tolist()))},\n{_wrapped(repr(bias.tolist()))},\n    ),\n"
        for kernel, bias in run.network.unpack(theta)
    )
    return f"LAYERS = [  # kernel and bias of each layer\n{layers}]"


def _wrapped(text: str, indent: str = " " * 8, per_line: int = 4) -> str:
    """Many times quicker than textwrap on a million numbers."""
    words = text.split(" ")
    return textwrap.indent("\n".join(" ".join(words[i : i + per_line]) for i in range(0, len(words), per_line)), indent)


def _to_model(value: str, axis: Axis) -> str:
    value = f"np.log10({value})" if axis.log else value
    return value if (axis.centre, axis.spread) == (0, 1) else f"({value} - {axis.centre!r}) / {axis.spread!r}"


def _to_user(value: str, axis: Axis) -> str:
    value = value if (axis.centre, axis.spread) == (0, 1) else f"{value} * {axis.spread!r} + {axis.centre!r}"
    return f"10.0 ** ({value})" if axis.log else value
