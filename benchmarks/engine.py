"""The Python interface against PyTorch, a textbook loop and scikit-learn."""

from functools import partial
from importlib.util import find_spec

import numpy as np
from sklearn.linear_model import SGDRegressor
from sklearn.preprocessing import scale

import gdviz
from benchmarks.report import heading, milliseconds, row
from gdviz.analysis.plan import make_plan
from gdviz.analysis.sweeps import sweeping
from gdviz.jobs import finish

STEPS = 1000
LONG_STEPS = 200  # For losses that read a million rows at every step.
CASES = {
    "batch": (None, None, "SGD", {}),
    "stochastic": (1, None, "SGD", {}),
    "mini-batch": (16, None, "SGD", {}),
    "momentum": (None, gdviz.Momentum(), "SGD", {"momentum": 0.9}),
    "Nesterov": (None, gdviz.Nesterov(), "SGD", {"momentum": 0.9, "nesterov": True}),
    "AdaGrad": (None, gdviz.AdaGrad(), "Adagrad", {"eps": 1e-8}),
    "RMSProp": (None, gdviz.RMSProp(), "RMSprop", {"alpha": 0.9}),
    "Adam": (None, gdviz.Adam(), "Adam", {}),
}


def ours(x, y, scaling="none", kind=gdviz.LeastSquares, record=True, **given):
    run = gdviz.descend(kind(x, y, scaling=scaling), **given)
    return run.path, run.status, run.loss if record else None


def torch_loop(x, y, size, name, options, loss="mse_loss"):
    import torch

    inputs, targets = torch.tensor(np.c_[x, np.ones(len(x))]), torch.tensor(y)
    params = torch.zeros(2, dtype=torch.float64, requires_grad=True)
    optimiser, path = getattr(torch.optim, name)([params], lr=0.01, **options), []
    while len(path) < STEPS:
        for rows in torch.randperm(len(y)).split(size) if size else [slice(None)]:
            optimiser.zero_grad()
            getattr(torch.nn.functional, loss)(inputs[rows] @ params, targets[rows]).backward()
            optimiser.step()
            path.append(params.detach().clone())


def textbook_loop(x, y):
    w = b = 0.0
    for _ in range(STEPS):
        errors = w * x + b - y
        w, b = w - 0.02 * np.mean(errors * x), b - 0.02 * np.mean(errors)


def logistic_loop(x, y, record):
    X, p, losses = np.c_[x, np.ones(len(x))], np.zeros(2), []
    for _ in range(LONG_STEPS):
        chance = 1 / (1 + np.exp(-X.dot(p)))
        if record:
            losses.append(-np.mean(y * np.log(chance) + (1 - y) * np.log(1 - chance)))
        p = p - 0.1 * (chance - y).dot(X) / len(y)


def absolute_loop(x, y, record):
    X, p, losses = np.c_[x, np.ones(len(x))], np.zeros(2), []
    for _ in range(LONG_STEPS):
        errors = X.dot(p) - y
        if record:
            losses.append(np.mean(abs(errors)))
        p = p - 0.1 * np.sign(errors).dot(X) / len(y)


def other_losses(x, y) -> None:
    """gdviz's times include the exact answer and the verdict, which the peers do without."""
    classes = 1.0 * (y + np.random.default_rng(3).logistic(0, 3, len(y)) > 0)
    if find_spec("torch"):
        few = x[:100], classes[:100]
        mine = milliseconds(partial(ours, *few, kind=gdviz.Logistic, lr=0.01), 9)
        peer = milliseconds(partial(torch_loop, *few, None, "SGD", {}, "binary_cross_entropy_with_logits"))
        row("`descend`, logistic, 100 rows, against `torch.optim`", mine, peer, "ms", 10)
    for kind, loop, targets in ((gdviz.Logistic, logistic_loop, classes), (gdviz.AbsoluteError, absolute_loop, y)):
        for record, which in ((True, "with"), (False, "without")):
            mine = milliseconds(partial(ours, x, targets, kind=kind, record=record, lr=0.1, steps=LONG_STEPS), 3)
            title = f"`{kind.__name__}`, 1,000,000 rows, {LONG_STEPS} steps, against a NumPy loop, both {which} losses"
            row(title, mine, milliseconds(partial(loop, x, targets, record), 3), "ms", 1 / 1.2)


def main() -> None:
    heading("Python")
    rng = np.random.default_rng(17)
    x = rng.normal(1, 2, 1_000_000)
    y = 3 * x - 2 + rng.normal(size=len(x))
    for title, (size, optimiser, name, options) in CASES.items() if find_spec("torch") else ():
        mine = milliseconds(partial(ours, x[:100], y[:100], lr=0.01, batch_size=size, optimiser=optimiser), 9)
        peer = milliseconds(partial(torch_loop, x[:100], y[:100], size, name, options))
        row(f"`descend`, {title}, 100 rows, against `torch.optim`", mine, peer, "ms", 10)
    if not find_spec("torch"):
        print("| `torch.optim` is not installed, so its rows are left out | | | | |")
    mine, peer = milliseconds(lambda: ours(x, y, lr=0.01)), milliseconds(lambda: textbook_loop(x, y), 3)
    row("`descend`, 1,000,000 rows, 1,000 steps, against the NumPy loop", mine, peer, "ms", 50)
    assert ours(x, y, "standardise")[1] == "converged"
    mine = milliseconds(lambda: ours(x, y, "standardise"))
    peer = milliseconds(lambda: SGDRegressor().fit(scale(x)[:, None], y), 3)
    row("A converged line, 1,000,000 rows, against `SGDRegressor`", mine, peer, "ms", 5)
    plan, rates = make_plan(gdviz.LeastSquares(x[:100], y[:100])), np.geomspace(1e-4, 0.5, 60)
    mine = milliseconds(lambda: finish(sweeping(plan, rates, STEPS)))
    peer = milliseconds(lambda: [gdviz.descend(plan.problem, lr=rate, steps=STEPS).status for rate in rates])
    row("A sweep of 60 rates, against 60 runs", mine, peer, "ms", 3)
    other_losses(x, y)
