"""The settings of one experiment. Widgets, links, validation and saved files all follow from this table."""

import reprlib
from dataclasses import dataclass, field, fields, replace
from typing import Any

from nnviz import formula
from nnviz.activations import ACTIVATIONS
from nnviz.kinds import Choice, Interval, Kind, Number, Switch, Text, Widths
from nnviz.limits import MAX_MAGNITUDE, MAX_SAMPLES, MAX_STEPS
from nnviz.optimizers import OPTIMIZERS


@dataclass(frozen=True)
class Setting:
    kind: Kind
    label: str
    help: str
    group: str


def _setting(default: Any, kind: Kind, group: str, label: str, help: str) -> Any:
    return field(default=default, metadata={"setting": Setting(kind, label, help, group)})


_SAMPLINGS = Choice({"grid": "Evenly spaced", "random": "At random", "fresh": "Fresh at every step"})
_ACTIVATIONS = Choice({name: row.label for name, row in ACTIVATIONS.items()})
_INITS = Choice(
    {
        "spread": "Spread over the data",
        "glorot": "Glorot (as Keras)",
        "normal": "Normal",
        "unit_slope": "Unit slope",
        "staircase": "Staircase",
    }
)
_OPTIMIZERS = Choice({name: row.label for name, row in OPTIMIZERS.items()})
_SCHEDULES = Choice({"constant": "Constant", "cosine": "Cosine decay"})
_MEMORY = Number(0, 0.999999)
_PENALTY = Number(0, 1e6)
_TINY = Number(1e-30, 1e3)
_MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class Experiment:
    """Everything that decides a run. A bad value raises a ValueError that names the field."""

    # fmt: off
    target: str = _setting("sin(x)", Text(), "Formula", "Target function",
        "The curve that the network has to learn. Pick one, or type your own formula in x, such as x^2 - 3x.")
    x_range: tuple[float, float] = _setting((-5.0, 5.0), Interval(), "Formula", "Range of x",
        "The lowest and the highest x that the points are drawn from, such as -5, 5.")
    samples: int = _setting(300, Number(2, MAX_SAMPLES, whole=True), "Formula", "Samples",
        "How many points are drawn from the target. More points average out more noise.")
    noise: float = _setting(0.1, Number(0, MAX_MAGNITUDE), "Formula", "Noise",
        "How far the points scatter around the curve: the standard deviation σ, in the units of y.")
    sampling: str = _setting("grid", _SAMPLINGS, "Formula", "Sampling",
        "Where along x the points are drawn. With fresh points, the network never sees one twice.")
    test_fraction: float = _setting(0.1, Number(0, 0.9), "Data", "Share held out",
        "The share of points that the network never trains on. They show whether it learned the curve or "
        "only the noise.")
    hidden: tuple[int, ...] = _setting((32,), Widths(), "Network", "Hidden layers",
        "The width of each layer, such as 16, 16. With none, the network is a straight line.")
    activation: str = _setting("tanh", _ACTIVATIONS, "Network", "Activation",
        "The shape of each unit's bend. ReLU makes corners; sigmoid and tanh make smooth steps.")
    init: str = _setting("spread", _INITS, "Network", "Starting weights",
        "Where training starts. Spread puts each unit's bend among the data; staircase starts one sigmoid "
        "layer as the best fit of steps.")
    scale: bool = _setting(True, Switch(), "Network", "Scale x and y",
        "Brings x and y near the range -1 to 1 inside the model, where the units work best.")
    optimizer: str = _setting("adam", _OPTIMIZERS, "Training", "Optimizer",
        "The rule that turns the slope of the cost into a change of the weights at each step.")
    learning_rate: float | None = _setting(None, Number(1e-30, 1e6, auto=True), "Training", "Learning rate",
        "The size of each step. Too low crawls, too high blows up. Leave it empty to have it chosen.")
    schedule: str = _setting("cosine", _SCHEDULES, "Training", "Schedule",
        "Cosine decay lowers the rate to zero by the last step, so that the weights settle.")
    l1: float = _setting(0.0, _PENALTY, "Training", "L1 penalty",
        "Charges for the size of the weights, which switches unneeded units off.")
    l2: float | None = _setting(None, replace(_PENALTY, auto=True), "Training", "L2 penalty",
        "Charges for the square of the weights, which keeps the curve smooth. Leave it empty to have it "
        "chosen from the training points.")
    batch_size: int | None = _setting(None, Number(1, MAX_SAMPLES, whole=True, auto=True), "Training",
        "Batch size", "How many points each step looks at. Empty means all, or a sample of a large set.")
    steps: int = _setting(5000, Number(1, MAX_STEPS, whole=True), "Training", "Steps",
        "How many times the weights are updated.")
    seed: int = _setting(0, Number(0, _MAX_SEED, whole=True), "Training", "Seed",
        "Picks the random points and starting weights. The same seed gives the same run.")
    weight_seed: int | None = _setting(None, Number(0, _MAX_SEED, whole=True, auto=True), "Network",
        "Weight seed", "Picks other starting weights for the same points. Empty follows the seed.")
    log_x: bool = _setting(False, Switch(), "Data", "Logarithmic x",
        "Fits against log₁₀ x, for positive x that spans decades.")
    log_y: bool = _setting(False, Switch(), "Data", "Logarithmic y",
        "Fits log₁₀ y, so that small values count as much as large ones. The costs are then those of log₁₀ y.")
    momentum: float = _setting(0.9, _MEMORY, "Optimizer", "Momentum μ",
        "How much of the last step's speed carries over.")
    initial_accumulator: float = _setting(0.1, _TINY, "Optimizer", "Initial accumulator",
        "Where the sum of squared gradients starts. A higher value makes the first steps smaller.")
    rho: float = _setting(0.95, _MEMORY, "Optimizer", "Memory ρ",
        "How slowly past gradients and steps are forgotten.")
    beta1: float = _setting(0.9, _MEMORY, "Optimizer", "β₁",
        "How slowly the direction of past gradients is forgotten.")
    beta2: float = _setting(0.999, _MEMORY, "Optimizer", "β₂",
        "How slowly the size of past gradients is forgotten.")
    epsilon: float = _setting(1e-8, _TINY, "Optimizer", "ε",
        "A small number that prevents division by zero.")
    decay: float = _setting(0.9, _MEMORY, "Optimizer", "Decay ρ",
        "How slowly the size of past gradients is forgotten.")
    rmsprop_momentum: float = _setting(0.0, _MEMORY, "Optimizer", "RMSProp's momentum μ",
        "How much of the last step carries over.")
    rmsprop_epsilon: float = _setting(1e-10, _TINY, "Optimizer", "RMSProp's ε",
        "A small number that prevents division by zero.")
    ftrl_power: float = _setting(-0.5, Number(-1, 0), "Optimizer", "Rate power",
        "How fast the steps shrink as gradients add up: -0.5 is as Adagrad, 0 is not at all.")
    ftrl_l1: float = _setting(0.0, _PENALTY, "Optimizer", "Ftrl's own λ₁",
        "Holds a weight at exactly zero until its gradients add up to more than this.")
    ftrl_l2: float = _setting(0.0, _PENALTY, "Optimizer", "Ftrl's own λ₂",
        "Makes every step smaller by the same damping.")
    # fmt: on

    def __post_init__(self) -> None:
        for name in SETTINGS:
            object.__setattr__(self, name, clean(name, getattr(self, name)))
        try:
            formula.check_range(formula.parse(self.target), *self.x_range)
        except ValueError as problem:
            raise target_error(self.target, problem) from None
        if self.init == "staircase" and (len(self.hidden) != 1 or self.activation != "sigmoid"):
            raise ValueError("init 'staircase' needs exactly one hidden layer and the activation 'sigmoid'.")

    def differences(self, other: "Experiment") -> dict[str, Any]:
        """This experiment's values, for the fields in which it differs from the other."""
        return {name: getattr(self, name) for name in SETTINGS if getattr(self, name) != getattr(other, name)}


SETTINGS: dict[str, Setting] = {f.name: f.metadata["setting"] for f in fields(Experiment)}


def clean(name: str, value: Any, *, from_text: bool = False) -> Any:
    """One field's value in its canonical form, or a ValueError that says what the field allows."""
    if name not in SETTINGS:
        raise ValueError(f"{reprlib.repr(name)} is not a setting. The settings are {', '.join(SETTINGS)}.")
    kind = SETTINGS[name].kind
    try:
        return kind.clean(kind.read(value) if from_text else value)
    except (ValueError, TypeError):
        raise ValueError(f"{name} must be {kind.allowed}, not {reprlib.repr(value)}.") from None


def target_error(target: str, problem: ValueError) -> ValueError:
    return ValueError(f"target {reprlib.repr(target)} {problem}.")


def describe_change(old: Experiment, new: Experiment) -> str:
    """In a reader's words: "Activation: ReLU → Tanh; Steps: 200 → 5000"."""
    return "; ".join(
        f"{SETTINGS[name].label}: {show(name, getattr(old, name))} → {show(name, value)}"
        for name, value in new.differences(old).items()
    )


def show(name: str, value: Any) -> str:
    kind = SETTINGS[name].kind
    if isinstance(kind, Choice):
        return kind.labels[value]
    if isinstance(kind, Switch):
        return "on" if value else "off"
    return kind.write(value).replace(",", ", ") if isinstance(value, tuple) else kind.write(value)
