"""The model as a .keras file that plain Keras loads, in float64 throughout.

This stands outside `export` so that the training process can import it without pandas and Plotly.
"""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nnviz.network import Network
from nnviz.scaling import Axis

if TYPE_CHECKING:
    from nnviz.run import Run


@dataclass(frozen=True, eq=False)
class KerasModel:
    """All that the file holds, small enough to hand to the process that has TensorFlow."""

    network: Network
    theta: np.ndarray
    x_axis: Axis
    y_axis: Axis
    dates: bool

    @staticmethod
    def of(run: "Run") -> "KerasModel":
        return KerasModel(run.network, run.theta, run.samples.x_axis, run.samples.y_axis, run.samples.dates)

    def to_bytes(self) -> bytes:
        import keras

        def dense(flow: Any, kernel: Any, bias: Any, name: str) -> Any:
            layer = keras.layers.Dense(len(bias), dtype="float64", name=name)
            flow = layer(flow)
            layer.set_weights([np.transpose(kernel), np.asarray(bias)])
            return flow

        x_axis, y_axis, activation = self.x_axis, self.y_axis, self.network.activation
        flow = x = keras.Input((1,), dtype="float64", name="seconds_since_1970_utc" if self.dates else "x")
        if x_axis.log:
            flow = dense(keras.ops.log(flow), [[1 / np.log(10)]], [0.0], "log10_x")
        flow = dense(flow, [[1.0]], [-x_axis.centre], "centre_x")
        flow = dense(flow, [[1 / x_axis.spread]], [0.0], "scale_x")
        *hidden, output = self.network.unpack(self.theta.astype(float))
        for number, (kernel, bias) in enumerate(hidden, 1):
            flow = dense(flow, kernel, bias, f"hidden_{number}")
            flow = (
                keras.ops.sin(flow)
                if activation == "sine"
                else keras.layers.Activation(activation, dtype="float64")(flow)
            )
        flow = dense(dense(flow, *output, "output"), [[y_axis.spread]], [y_axis.centre], "unscale_y")
        if y_axis.log:
            flow = keras.ops.exp(dense(flow, [[np.log(10)]], [0.0], "ten_to_the_y"))
        with tempfile.TemporaryDirectory() as folder:  # Keras writes only to a path
            path = Path(folder, "model.keras")
            keras.Model(x, flow, name="nnviz").save(path)
            return path.read_bytes()


def keras_file(run: "Run") -> bytes:
    return KerasModel.of(run).to_bytes()
