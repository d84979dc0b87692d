"""A problem as the NumPy source that a student would write: its data, gradient, loss and Hessian."""

from typing import NamedTuple

import numpy as np

from gdviz.checks import Array, InputError
from gdviz.core.parabola import Parabola
from gdviz.core.problem import Problem
from gdviz.fits.absolute_error import AbsoluteError
from gdviz.fits.least_squares import LeastSquares
from gdviz.fits.linear import LinearFit
from gdviz.fits.logistic import Logistic
from gdviz.fits.network import Network
from gdviz.formula.formula import Formula
from gdviz.i18n import _
from gdviz.page_parts.benchmark_functions import Bowl

_BY_DIFFERENCES = """def hessian(p):
    h = 1e-7 * max(abs(p).max(), 0.1)
    H = np.array([gradient(p + nudge) - gradient(p - nudge) for nudge in h * np.eye(len(p))]) / (2 * h)
    return (H + H.T) / 2"""
_SIGMOID = """def sigmoid(z):
    return (1 + np.tanh(z / 2)) / 2  # {note}"""

_ACTIVATIONS = {  # Each function of z, and its derivative in terms of its output a.
    "tanh": ("np.tanh(z)", "(1 - a**2)"),
    "relu": ("np.maximum(z, 0)", "(a > 0)"),
    "sigmoid": ("(1 + np.tanh(z / 2)) / 2", "a * (1 - a)"),
}
_NETWORK_PENALTY = "l2 * sum((W**2).sum() for W, b in layers(p))"
_FORWARD = """def layers(p):
    for inputs, units in zip(sizes, sizes[1:]):
        W, b, p = np.split(p, [units * inputs, units * inputs + units])
        yield W.reshape(units, inputs), b


def forward(p, X):
    outputs = [X]
    for W, b in layers(p):
        z = outputs[-1] @ W.T + b
        outputs.append({activate})
    return outputs[:-1] + [z]"""
_BACKWARD = """def gradient({arguments}):
    *outputs, z = forward(p, X)
    dz, parts = ({dz}) / len(y), []
    for (W, b), a in reversed(list(zip(layers(p), outputs))):
        parts = [(dz.T @ a + 2 * l2 * W).ravel(), dz.sum(axis=0)] + parts
        dz = dz @ W * {slope}
    return np.concatenate(parts)"""


class Source(NamedTuple):
    """Top-level blocks of code. Those in `setup` read the `arrays`, and define `to_params` if x is scaled."""

    gradient: str
    loss: str
    hessian: str = _BY_DIFFERENCES
    setup: tuple[str, ...] = ()
    arrays: tuple[tuple[str, Array], ...] = ()


def source_of(problem: Problem, batched: bool) -> Source:
    """If it is `batched`, `gradient` takes the batch's X and y after the parameters."""
    match problem:
        case LeastSquares(factor=factor, is_mean=is_mean):
            twice = f"{2 * factor:g} / len(y)" if is_mean else f"{2 * factor:g}"
            loss = f"np.{'mean' if is_mean else 'sum'}((X @ p - y) ** 2){'' if factor == 1 else ' / 2'}"
            # A batch's sum takes its share of the penalty.
            share = f"len(y) / {problem.rows} * " if batched and not is_mean else ""
            return _fit(problem, batched, loss, f"{twice} * X.T @ (X @ p - y)", f"{twice} * X.T @ X", share)
        case Logistic():
            loss, gradient = "np.mean(np.logaddexp(0, X @ p) - y * (X @ p))", "X.T @ (sigmoid(X @ p) - y) / len(y)"
            source = _fit(problem, batched, loss, gradient, "X.T * (sigmoid(X @ p) * sigmoid(-X @ p)) @ X / len(y)")
            sigmoid = _SIGMOID.format(note=_("The same as 1 / (1 + exp(-z)), and it cannot overflow."))
            return source._replace(setup=(*source.setup, sigmoid))
        case AbsoluteError():
            loss, gradient = "np.mean(abs(X @ p - y))", "X.T @ np.sign(X @ p - y) / len(y)"
            return _fit(problem, batched, loss, gradient, "np.zeros((len(p), len(p)))")
        case Network():
            return _network(problem, batched)
        case Formula():
            unpack, (value, *slopes) = "x, y = p" if len(problem.names) == 2 else "x = p[0]", problem.code
            gradient = f"np.array([{', '.join(slopes)}], dtype=float)"
            return Source(_function("gradient(p)", unpack, gradient), _function("loss(p)", unpack, value))
        case Parabola(a=a, b=b, c=c):
            return Source(
                _function("gradient(p)", "2 * a * p + b"),
                _function("loss(p)", "a * p[0] ** 2 + b * p[0] + c"),
                _function("hessian(p)", "np.array([[2 * a]])"),
                (f"a, b, c = {a}, {b}, {c}",),
            )
        case Bowl(narrowness=k):
            return Source(
                _function("gradient(p)", f"np.array([2 * p[0], {2 * k} * p[1]])"),
                _function("loss(p)", f"p[0] ** 2 + {k} * p[1] ** 2"),
                _function("hessian(p)", f"np.diag([2, {2 * k}])"),
            )
    raise InputError(_("This problem cannot be written as a script."))


def _function(signature: str, *lines: str) -> str:
    """Source code for a function with these lines as its body. The last line is the returned expression."""
    return "\n    ".join([f"def {signature}:", *lines[:-1], f"return {lines[-1]}"])


def _fit(fit: LinearFit, batched: bool, loss: str, gradient: str, hessian: str, share: str = "") -> Source:
    """The three expressions are without the penalty."""
    if fit.l2:
        loss += " + penalty @ p**2"
        gradient += f" + 2 * {share}penalty * p"
        hessian += " + np.diag(2 * penalty)"
    return Source(
        _function("gradient(p, X, y)" if batched else "gradient(p)", gradient),
        _function("loss(p)", loss),
        _function("hessian(p)", hessian),
        tuple(_features(fit)),
        (("x", fit.x[:, 0] if len(fit.x_names) == 1 else fit.x), ("y", fit.y)),
    )


def _network(network: Network, batched: bool) -> Source:
    activate, slope = _ACTIVATIONS[network.activation]
    if network.task == "regress":
        error = f"({network.y_shift} + {network.y_scale} * z[:, 0] - y)"
        loss, dz = f"{error} ** 2", f"{2 * network.y_scale} * {error}[:, None]"
    elif len(network.classes) == 2:
        loss, dz = "np.logaddexp(0, z[:, 0]) - y * z[:, 0]", "(1 + np.tanh(z / 2)) / 2 - y[:, None]"
    else:
        loss = "np.logaddexp.reduce(z, axis=1) - z[np.arange(len(y)), y.astype(int)]"
        dz = "np.exp(z - np.logaddexp.reduce(z, axis=1)[:, None]) - np.eye(sizes[-1])[y.astype(int)]"
    inputs = f"X = (x - np.array({network.shift.tolist()})) / np.array({network.scale.tolist()})"
    return Source(
        _BACKWARD.format(arguments="p, X, y" if batched else "p", dz=dz, slope=slope),
        _function("loss(p)", "z = forward(p, X)[-1]", f"np.mean({loss}) + {_NETWORK_PENALTY}"),
        setup=(f"{inputs}\nsizes, l2 = {network.model.sizes}, {network.l2}", _FORWARD.format(activate=activate)),
        arrays=(("x", network.x), ("y", network.y)),
    )


def _features(fit: LinearFit) -> list[str]:
    """Blocks that make X from x, with the penalty on each parameter and the way back to the data's own units."""
    weights, lines, functions = len(fit.names) - fit.intercept, _powers(fit), []
    if fit.scaling != "none":
        shift, scale = _shift_and_scale(fit)
        lines += [f"shift, scale = {shift}, {scale}", "X = (X - shift) / scale"]
        back = ["w = p[:-1] / scale", "np.append(w, p[-1] - w @ shift)"] if fit.intercept else ["p / scale"]
        functions.append(_function("to_params(p)", *back))
    if fit.intercept:
        lines.append("X = np.column_stack([X, np.ones(len(y))])  # " + _("The last parameter is the intercept."))
    if fit.l2:
        spared = " + [0]" if fit.intercept else ""
        note = _("L2 regularisation of the weights.")
        lines.append(f"penalty = np.array([{fit.l2}] * {weights}{spared})  # {note}")
    return ["\n".join(lines), *functions]


def _shift_and_scale(fit: LinearFit) -> tuple[str, str]:
    """The mean and standard deviation, unless the fit uses something else, as it does for a constant column."""
    shift = "X.mean(axis=0)" if fit.intercept else "0"
    if fit.scaling == "centre":
        return shift, "1"
    is_usual = np.allclose(fit.scale, fit.columns.std(axis=0), rtol=1e-9, atol=0)
    return shift, "X.std(axis=0)" if is_usual else f"np.array({fit.scale.tolist()})"


def _powers(fit: LinearFit) -> list[str]:
    """Lines that make a column of X for each weight."""
    count, centre, unit = len(fit.x_names), fit.powers.centre, fit.powers.unit
    lines = ["X = x[:, None]" if count == 1 else "X = x"]
    if fit.degree == 1:
        return lines
    if not fit.powers.is_plain:
        lines += [f"centre, unit = np.array({centre.tolist()}), np.array({unit.tolist()})", "X = (X - centre) / unit"]
    uncentred = centre.any() and not fit.intercept  # With no intercept, each term must be zero where x is.
    if count == 1:
        powers = f"X ** np.arange(1, {fit.degree + 1})"
        return [*lines, f"X = x[:, None] / unit * X ** np.arange({fit.degree})" if uncentred else f"X = {powers}"]
    product = "x[:, t[0]] / unit[t[0]] * X[:, t[1:]].prod(axis=1)" if uncentred else "X[:, t].prod(axis=1)"
    return [
        *lines,
        f"degrees = range(1, {fit.degree + 1})",
        f"terms = [t for n in degrees for t in itertools.combinations_with_replacement(range({count}), n)]",
        f"X = np.column_stack([{product} for t in terms])",
    ]
