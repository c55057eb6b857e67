import numpy as np


def true_error(run):
    """The root mean square distance to the true function, on a dense grid inside the range."""
    x = np.linspace(*run.experiment.x_range, 2001)
    return np.sqrt(np.mean((run.predict(x) - run.truth(x)) ** 2))


def assert_same_run(a, b):
    assert (a.step, a.diverged, a.stretches) == (b.step, b.diverged, b.stretches)
    np.testing.assert_array_equal(a.now.state, b.now.state)
    np.testing.assert_array_equal(a.history.to_numpy(), b.history.to_numpy())
