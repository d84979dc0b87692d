"""A neural network fitted to data: its checked arguments, its initial weights, and faster ways to the same numbers."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gdviz.checks import Array, InputError, Rows, one_of, whole
from gdviz.core.fit import Fit
from gdviz.core.losses import CrossEntropy, Log, Loss, Squared
from gdviz.core.network import ACTIVATIONS, Perceptron, backward, forward
from gdviz.i18n import N_, _
from gdviz.loss_properties import Surface
from gdviz.numerics import at_each
from gdviz.numerics.examples import Examples, new_examples, new_inputs, own_names

MAX_LAYERS, MAX_UNITS, MAX_CLASSES = 4, 32, 10
INITS = {"auto": 1.0, "zeros": 0.0, "small": 0.01, "large": 10.0}  # Times the usual size of the initial weights.
ACTIVATION_TITLES = {"tanh": N_("tanh"), "relu": N_("ReLU"), "sigmoid": N_("Sigmoid")}
INIT_TITLES = {
    "auto": N_("Random"),
    "zeros": N_("All zeros"),
    "small": N_("Random, small"),
    "large": N_("Random, large"),
}
_BLOCK = 32_768  # Outputs of one layer that are computed at a time, so that they stay in the processor's cache.
_ROWS = _BLOCK // MAX_UNITS


class Rescaled(Loss):
    """ℓ = (shift + scale · z − y)², so that an output near 1 in size can predict a y in any units."""

    title = Squared.title

    def __init__(self, shift: float, scale: float) -> None:
        self.shift, self.scale = shift, scale

    def prediction(self, z: Array) -> Array:
        return self.shift + self.scale * z

    def value(self, z: Array, y: Array) -> Array:
        return (self.prediction(z) - y) ** 2

    def derivative(self, z: Array, y: Array) -> Array:
        return 2 * self.scale * (self.prediction(z) - y)


class Network(Fit):
    """A neural network with `hidden` units in each hidden layer. With none, it is logistic or softmax regression.

    `predict` gives P(y = 1) for two classes, a column for each of the sorted `classes` for more, and y for "regress".
    `scaling` applies to x and to a numeric y. The params are those for the scaled data, and the loss is in y's units.
    """

    model: Perceptron
    classes: np.ndarray

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        hidden: Sequence[int] = (4, 2),
        activation: str = "tanh",
        task: str = "classify",
        scaling: str = "standardise",
        l2: float = 0,
        init: str = "auto",
        seed: int = 0,
        x_names: Sequence[str] | None = None,
        y_name: str | None = None,
    ) -> None:
        self.hidden, self.activation = _checked_sizes(hidden), one_of("activation", activation, ACTIVATIONS)
        self.task, self.init = one_of("task", task, ("classify", "regress")), one_of("init", init, INITS)
        self.seed = whole("seed", seed, 0, 2**32 - 1)
        self.classes = _classes_in(y) if task == "classify" else np.zeros(0)
        examples = Examples(x, self._numbered(y), x_names, y_name or next(iter(own_names(y)), None))
        self.y_scale = float(examples.y.std()) if scaling == "standardise" and np.ptp(examples.y) else 1.0
        self.y_shift = 0.0 if scaling == "none" else float(examples.y.mean())
        loss: Loss = CrossEntropy() if len(self.classes) > 2 else Log()
        if task == "regress":
            loss = Rescaled(self.y_shift, self.y_scale)
        sizes = (len(examples.x_names), *self.hidden, len(self.classes) if len(self.classes) > 2 else 1)
        super().__init__(Perceptron(sizes, ACTIVATIONS[activation]), loss, examples, scaling, l2)

    def _numbered(self, y: ArrayLike) -> ArrayLike:
        """Each class as its position in `classes`."""
        if self.task == "regress":
            return y
        if not np.isin(y, self.classes).all():
            raise InputError(_("y has a class that the network was not trained on."))
        return np.searchsorted(self.classes, y)

    def changed(self, **changes: Any) -> "Network":
        """A new network with some other arguments. With `rows`, it is this one on a part of its examples."""
        if "rows" in changes:
            return super().changed(**changes)
        names = ("x", "hidden", "activation", "task", "scaling", "l2", "init", "seed", "x_names", "y_name")
        y = self.y if self.task == "regress" else self.classes[self.y.astype(int)]
        arguments: dict[str, Any] = {"y": y, **{name: getattr(self, name) for name in names}}
        return Network(**arguments | changes)

    @cached_property
    def start(self) -> Array:
        """Random weights of variance 1 / inputs (LeCun), or twice that for ReLU (He), and biases of zero."""
        rng, params = np.random.default_rng(self.seed), np.zeros(len(self.names))
        gain = 2 if self.activation == "relu" else 1
        for W, __ in self.model.layers(params):
            W += rng.normal(0, INITS[self.init] * np.sqrt(gain / W.shape[1]), W.shape)
        return params

    @property
    def surface(self) -> Surface:
        return _Surface(self)

    def data_gradient(self, point: Array, X: Array, y: Array) -> Array:
        """The gradient of `data_loss`, with one forward pass in place of two."""
        if point.ndim > 1:
            return at_each(lambda p: self.data_gradient(p, X, y), point)
        if len(y) > _ROWS:
            return _mean_over_blocks(self.data_gradient, point, X, y)
        layers, activation = self.model.layers(point), self.model.activation
        outputs = forward(layers, activation, X)
        z, derivative = outputs[-1], self.loss_function.derivative
        dz = derivative(z[0], y)[None] if len(z) == 1 else derivative(z.T, y).T
        return backward(layers, activation, outputs, dz) / len(y)

    def data_loss(self, point: Array, X: Array, y: Array) -> Array:
        if len(y) > _ROWS:
            return _mean_over_blocks(self.data_loss, point, X, y)
        return self._in_blocks(lambda z: self.loss_function.value(z, y).mean(axis=-1), point, X)

    def score(self, params: Array, x: ArrayLike) -> Array:
        X = self.inputs_for(np.atleast_2d(new_inputs(x, len(self.x_names))))
        return self._in_blocks(lambda z: z, np.asarray(params, float), X)

    def loss_on(self, params: ArrayLike, x: ArrayLike, y: ArrayLike) -> Array:
        return super().loss_on(params, *new_examples(x, self._numbered(y), len(self.x_names)))

    def layer_gradients(self, point: Array, rows: Rows) -> Array:
        """The root mean square length of an example's error signal ∂ℓ/∂z at each layer, from the first to the output.

        The mean gradient of a layer's weights would hide how it shrinks, since the examples can cancel at any layer.
        """
        model, X = self.model, self.inputs[rows]
        dz = [np.atleast_2d(self.loss_function.derivative(model.predict(point, X), self.y[rows]).T)]
        for (W, __), inputs in zip(model.layers(point)[:0:-1], model.outputs(point, X)[-2:0:-1], strict=True):
            dz.insert(0, W.T @ dz[0] * model.activation.derivative(inputs))
        return np.array([*map(np.linalg.norm, dz)]) / np.sqrt(len(rows))

    def _in_blocks(self, function: Callable[[Array], Array], points: Array, X: Array) -> Array:
        """A function of the outputs z at each point. Many points share each NumPy call."""
        flat, size = points.reshape(-1, points.shape[-1]), 1 + _BLOCK // (len(X) * max(self.model.sizes) + 1)
        if points.ndim == 1 or not len(flat):
            return at_each(lambda p: function(self.model.predict(p, X)), points)
        cuts = range(size, len(flat), size)
        values = np.concatenate([function(self.model.predict(some, X)) for some in np.split(flat, cuts)])
        return values.reshape(*points.shape[:-1], *values.shape[1:])


class _Surface(Surface):
    """It is not declared smooth, because the curvature at one point says nothing about a network's learning rate."""

    problem: Network

    def __init__(self, fit: Network) -> None:
        super().__init__(fit, smooth=False, degenerate=True, anonymous=True, l2=fit.l2, reads_rows=True, distance=0.5)
        self.effort = 6 * len(fit.model.sizes) + fit.rows * (len(fit.names) / 8000 + sum(fit.model.sizes) / 300)

    def details(self) -> list[str]:
        sizes, activation = "–".join(map(str, self.problem.model.sizes)), _(ACTIVATION_TITLES[self.problem.activation])
        return [_("layer sizes {sizes}").format(sizes=sizes), _("activation {name}").format(name=activation)]

    def describe_start(self, start: Array, digits: int) -> str:
        fit = self.problem
        if (start != fit.start).any():
            return _("given initial weights")
        return _("initial weights “{init}” with seed {seed}").format(init=_(INIT_TITLES[fit.init]), seed=fit.seed)

    def safe_rate(self, origin: Array) -> float:
        """A learning rate that suits standardised data. The curvature of squared error grows with the units."""
        fit = self.problem
        inputs = max(float(np.mean(fit.inputs**2)), 1)
        if fit.task == "regress":
            return 0.5 / fit.y_scale**2 / max(*fit.model.sizes, 4) / inputs
        return (0.3 if fit.activation == "relu" or len(fit.hidden) > 1 else 1) / inputs

    @property
    def baseline_loss(self) -> float:
        fit = self.problem
        if fit.task == "regress":
            return float(fit.y.var()) or 1.0
        shares = np.unique(fit.y, return_counts=True)[1] / fit.rows
        return float(-shares @ np.log(shares))


def _mean_over_blocks(mean: Callable[[Array, Array, Array], Array], point: Array, X: Array, y: Array) -> Array:
    """A mean over many examples, without holding every layer's outputs for all of them."""
    blocks = [slice(i, i + _ROWS) for i in range(0, len(y), _ROWS)]
    return np.add.reduce([len(y[rows]) * mean(point, X[rows], y[rows]) for rows in blocks]) / len(y)


def _checked_sizes(hidden: Sequence[int]) -> tuple[int, ...]:
    sizes = tuple(hidden) if isinstance(hidden, list | tuple | np.ndarray) else (hidden,)
    if len(sizes) > MAX_LAYERS:
        message = _("A network can have at most {most} hidden layers, not {count}.")
        raise InputError(message.format(most=MAX_LAYERS, count=len(sizes)))
    return tuple(whole("hidden", size, 1, MAX_UNITS) for size in sizes)


def _classes_in(y: ArrayLike) -> np.ndarray:
    try:
        classes = np.unique(y)
    except (TypeError, ValueError):  # Text with gaps in it.
        classes = np.array([np.nan])
    if classes.dtype.kind == "f" and not np.isfinite(classes).all():
        raise InputError(_("y must be one column of numbers or of text, with no missing values."))
    if not 2 <= len(classes) <= MAX_CLASSES:
        message = _("A network takes 2 to {most} classes, and y has {count:,}.")
        if classes.dtype.kind == "f" and (classes % 1).any():
            message += " " + _("For a number, use the task “regress”.")
        raise InputError(message.format(most=MAX_CLASSES, count=len(classes)))
    return classes
