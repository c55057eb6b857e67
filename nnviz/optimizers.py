"""TensorFlow's seven classic optimizers, one row each.

Each update is the raw operation that the `tf.compat.v1.train` class applies. TensorFlow is handed in, so
that the page can read this table without importing it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

INK = "#010101"  # stands for the text colour, which the browser fills in for the light or dark theme


@dataclass(frozen=True)
class Optimizer:
    label: str
    colour: str  # from the Okabe-Ito palette, which colour-blind readers can tell apart
    # (tf, s): s has the variables w, a and b (weights and two slots), the gradient g, the rate, and the
    # hyperparameters under their field names.
    update: Callable[[Any, Any], object]
    v1_class: str
    arguments: dict[str, str]  # Experiment field -> that class's keyword
    first_slot: float | str  # where slot a starts: a number or an Experiment field
    rate: float  # the usual rate, which `tuning.choose_rate` lowers by …
    rate_follows: Literal["curvature", "root_curvature", "width"]
    rule: str
    good_at: str


def _ftrl(tf: Any, s: Any) -> object:
    # Ftrl computes the weights from its linear accumulator, scaled by the rate. Deriving that accumulator
    # from the weights first lets it go on from them after the start, an edit or a change of rate.
    stiffness = s.a**-s.ftrl_power / s.rate + 2 * s.ftrl_l2
    derived = -s.w * stiffness - tf.sign(s.w) * s.ftrl_l1
    s.b.assign(tf.where(s.w == 0, tf.clip_by_value(s.b, -s.ftrl_l1, s.ftrl_l1), derived))
    return tf.raw_ops.ResourceApplyFtrl(
        var=s.w.handle, accum=s.a.handle, linear=s.b.handle, grad=s.g, lr=s.rate,
        l1=s.ftrl_l1, l2=s.ftrl_l2, lr_power=s.ftrl_power,
    )  # fmt: skip


# fmt: off
OPTIMIZERS = {
    "gradient_descent": Optimizer(
        "Gradient descent", INK,
        lambda tf, s: tf.raw_ops.ResourceApplyGradientDescent(var=s.w.handle, alpha=s.rate, delta=s.g),
        "GradientDescentOptimizer", {}, 0.0, 1.4, "curvature",
        r"w \leftarrow w - \eta\, g",
        "The plain downhill step: easy to reason about, but slow along flat valleys.",
    ),
    "momentum": Optimizer(
        "Momentum", "#E69F00",
        lambda tf, s: tf.raw_ops.ResourceApplyMomentum(
            var=s.w.handle, accum=s.a.handle, lr=s.rate, grad=s.g, momentum=s.momentum),
        "MomentumOptimizer", {"momentum": "momentum"}, 0.0, 0.5, "curvature",
        r"v \leftarrow \mu v + g, \quad w \leftarrow w - \eta\, v",
        "Gathers speed where the gradient keeps its direction, so it crosses flat valleys quickly.",
    ),
    "adagrad": Optimizer(
        "Adagrad", "#56B4E9",
        lambda tf, s: tf.raw_ops.ResourceApplyAdagrad(var=s.w.handle, accum=s.a.handle, lr=s.rate, grad=s.g),
        "AdagradOptimizer", {"initial_accumulator": "initial_accumulator_value"}, "initial_accumulator",
        0.2, "root_curvature",
        r"s \leftarrow s + g^2, \quad w \leftarrow w - \eta\, g / \sqrt{s}",
        "Slows each weight by all the gradient it has met, so it forgives a rate that is too high.",
    ),
    "adadelta": Optimizer(
        "Adadelta", "#009E73",
        lambda tf, s: tf.raw_ops.ResourceApplyAdadelta(
            var=s.w.handle, accum=s.a.handle, accum_update=s.b.handle, lr=s.rate, rho=s.rho,
            epsilon=s.epsilon, grad=s.g),
        "AdadeltaOptimizer", {"rho": "rho", "epsilon": "epsilon"}, 0.0, 4.0, "root_curvature",
        r"\begin{aligned} s &\leftarrow \rho s + (1-\rho) g^2, &"
        r"d &= g \sqrt{(u + \epsilon) / (s + \epsilon)} \\"
        r"u &\leftarrow \rho u + (1-\rho) d^2, & w &\leftarrow w - \eta\, d \end{aligned}",
        "Sizes each step by the steps before it, so it needs little tuning, but it starts slowly.",
    ),
    "adam": Optimizer(
        "Adam", "#D55E00",
        lambda tf, s: tf.raw_ops.ResourceApplyAdam(
            var=s.w.handle, m=s.a.handle, v=s.b.handle, beta1_power=s.beta1_power, beta2_power=s.beta2_power,
            lr=s.rate, beta1=s.beta1, beta2=s.beta2, epsilon=s.epsilon, grad=s.g),
        "AdamOptimizer", {"beta1": "beta1", "beta2": "beta2", "epsilon": "epsilon"}, 0.0, 0.03, "width",
        r"\begin{aligned} m &\leftarrow \beta_1 m + (1-\beta_1) g, \quad "
        r"s \leftarrow \beta_2 s + (1-\beta_2) g^2 \\"
        r"w &\leftarrow w - \eta\, \tfrac{\sqrt{1-\beta_2^t}}{1-\beta_1^t}\, m / (\sqrt{s} + \epsilon)"
        r"\end{aligned}",
        "Momentum with a step size for each weight: the usual first choice.",
    ),
    "rmsprop": Optimizer(
        "RMSProp", "#CC79A7",
        lambda tf, s: tf.raw_ops.ResourceApplyRMSProp(
            var=s.w.handle, ms=s.a.handle, mom=s.b.handle, lr=s.rate, rho=s.decay,
            momentum=s.rmsprop_momentum, epsilon=s.rmsprop_epsilon, grad=s.g),
        "RMSPropOptimizer", {"decay": "decay", "rmsprop_momentum": "momentum", "rmsprop_epsilon": "epsilon"},
        1.0, 0.01, "width",
        r"s \leftarrow \rho s + (1-\rho) g^2, \quad v \leftarrow \mu v + \eta\, g / \sqrt{s + \epsilon},"
        r"\quad w \leftarrow w - v",
        "Divides by the recent gradient, so it moves on plateaus, but jitters until the rate falls.",
    ),
    "ftrl": Optimizer(
        "Ftrl", "#0072B2", _ftrl, "FtrlOptimizer",
        {"initial_accumulator": "initial_accumulator_value", "ftrl_power": "learning_rate_power",
         "ftrl_l1": "l1_regularization_strength", "ftrl_l2": "l2_regularization_strength"},
        "initial_accumulator", 0.2, "root_curvature",
        r"\begin{aligned} z &\leftarrow z + g - w\, (\sqrt{s + g^2} - \sqrt{s}) / \eta, \quad "
        r"s \leftarrow s + g^2 \\"
        r"w &\leftarrow -\operatorname{sign}(z) \max(0, |z| - \lambda_1) / (\sqrt{s} / \eta + 2\lambda_2)"
        r"\end{aligned}",
        "Adagrad that can set small weights to exactly zero, which suits large sparse models.",
    ),
}
# fmt: on

HYPERPARAMETERS = tuple(dict.fromkeys(name for row in OPTIMIZERS.values() for name in row.arguments))
