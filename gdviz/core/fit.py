"""Fitting a model to data."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gdviz.checks import Array, InputError, Rows, number, one_of, whole
from gdviz.core.losses import Loss
from gdviz.core.models import Model
from gdviz.core.problem import Problem
from gdviz.i18n import _
from gdviz.loss_properties import Surface
from gdviz.memo import copy_with
from gdviz.numerics import at_each, rowwise
from gdviz.numerics.examples import Examples, new_examples, new_inputs
from gdviz.numerics.features import sample

SCALINGS = ("none", "centre", "standardise")
_AMERICAN = {"center": "centre", "standardize": "standardise"}


class Fit(Problem):
    """loss = mean of ℓ(z, y) + λ·|w|², where z is the model's output for an example and λ is `l2`.

    By the chain rule, gradient = mean of ∂ℓ/∂z · ∂z/∂params + 2λw. The model sees (x − shift) / scale.
    """

    degree: int | None = None  # The degree of z as a polynomial in x, if it is one.
    intercept = False  # The last parameter is added to z.
    classes: ArrayLike = ()  # The values of y that 0, 1 and so on stand for, if they are others.
    meanings: tuple[str, ...] = ()  # What each parameter multiplies, if that can be said.

    def __init__(self, model: Model, loss: Loss, examples: Examples, scaling: str = "none", l2: float = 0) -> None:
        loss.check(examples.y)
        self.model, self.names, self.loss_function, self.loss_name = model, model.names, loss, loss.name
        self.loss_title = loss.title or loss.name
        self.x, self.y, self.x_names, self.y_name = examples.x, examples.y, examples.x_names, examples.y_name
        scaling = _AMERICAN.get(str(scaling), scaling)
        self.rows, self.scaling, self.l2 = len(self.y), one_of("scaling", scaling, SCALINGS), number("l2", l2, low=0)
        self.mean, self.spread = self.mean_and_spread()

    def loss_at(self, point: Array) -> Array:
        return self.data_loss(point, self.inputs, self.y) + self.penalty(point)

    def gradient_at(self, point: Array, rows: Rows | None = None) -> Array:
        X, y = (self.inputs, self.y) if rows is None else (self.inputs[rows], self.y[rows])
        gradient = self.data_gradient(point, X, y)
        return gradient + self.ridge * point if self.l2 else gradient

    def data_loss(self, point: Array, X: Array, y: Array) -> Array:
        """The loss on some examples, without the penalty."""
        return at_each(lambda p: self.loss_function.value(self.model.predict(p, X), y).mean(), point)

    def data_gradient(self, point: Array, X: Array, y: Array) -> Array:
        """The gradient of `data_loss`."""
        if point.ndim > 1:
            return at_each(lambda p: self.data_gradient(p, X, y), point)
        dz = self.loss_function.derivative(self.model.predict(point, X), y)
        return self.model.backward(point, X, dz) / len(y)

    def penalty(self, point: Array) -> Array | float:
        """λ·|w|². Its gradient is `ridge` × the point."""
        return np.vecdot(point, self.ridge * point) / 2 if self.l2 else 0.0

    @cached_property
    def ridge(self) -> Array:
        """The penalty's second derivative for each parameter: 2λ for a weight, and 0 for a bias."""
        return 2 * self.l2 * self.model.is_weight()

    @cached_property
    def start(self) -> Array:
        return self.model.start()

    @property
    def surface(self) -> Surface:
        size = len(self.names)  # With two parameters the analysis can search the plane, and so needs no assumption.
        effort = 10 + 2 * rowwise.effort(self.rows, size)  # Any model takes more NumPy calls than a linear one.
        return Surface(self, degenerate=size > 2, l2=self.l2, reads_rows=True, effort=effort)

    # Feature scaling.

    def mean_and_spread(self) -> tuple[Array, Array]:
        """Each feature's mean and standard deviation. A constant feature has a spread of 1."""
        return self.x.mean(axis=0), np.where(np.ptp(self.x, axis=0) > 0, self.x.std(axis=0), 1.0)

    @cached_property
    def shift(self) -> Array:
        return self.mean * (self.scaling != "none")

    @cached_property
    def scale(self) -> Array:
        return self.spread if self.scaling == "standardise" else np.ones_like(self.spread)

    def inputs_for(self, x: Array) -> Array:
        """Rows of features, as the model sees them."""
        return (x - self.shift) / self.scale

    @cached_property
    def inputs(self) -> Array:
        """X: all the training rows, as the model sees them."""
        return self.inputs_for(self.x)

    # Using a fit. A stack of params gives a result for each.

    def score(self, params: Array, x: ArrayLike) -> Array:
        """The model's output z for rows of the original features."""
        X = self.inputs_for(np.atleast_2d(new_inputs(x, len(self.x_names))))
        return at_each(lambda p: self.model.predict(p, X), self.to_point(np.asarray(params, float)))

    def predict(self, params: Array, x: ArrayLike) -> Array:
        """The prediction for rows of the original features. For two classes, it is the probability that y is 1."""
        return self.loss_function.prediction(self.score(params, x))

    def loss_on(self, params: ArrayLike, x: ArrayLike, y: ArrayLike) -> Array:
        """The loss without the penalty on other examples, such as a validation set."""
        features, targets = new_examples(x, y, len(self.x_names))
        return self.data_loss(self.to_point(np.asarray(params, float)), self.inputs_for(features), targets)

    def scores(self, params: Array) -> dict[str, float | None]:
        """The usual measures of one fit on the training examples, without the penalty."""
        return self.loss_function.scores(self.model.predict(self.to_point(params), self.inputs), self.y)

    def row_gradients(self, points: Array, rows: Rows) -> Array:
        """Each row's own gradient, as (points, rows, parameters). Over all rows, their mean is the gradient."""
        return np.stack([self.gradient_at(points, row) for row in rows[:, None]], axis=-2)

    # Copies.

    def changed(self, **changes: Any) -> Self:
        """The same fit with another `scaling` or `l2`. It shares the data."""
        return copy_with(self, **changes)

    def sampled(self, rows: int) -> Self:
        """The same fit in the same coordinates, on a fixed sample of at most so many rows if that is quicker."""
        if (rows := whole("rows", rows, 2, 10**9)) >= self.rows or not self.surface.reads_rows:
            return self
        kept = sample(self.rows, rows)
        return self.changed(x=self.x[kept], y=self.y[kept], rows=rows)


def fit_in(problem: Problem) -> Fit | None:
    """The problem, if it is a fit to data."""
    return problem if isinstance(problem, Fit) else None


def as_fit(problem: Problem) -> Fit:
    """The problem, which must be a fit to data."""
    if not (fit := fit_in(problem)):
        raise InputError(_("Only a fit to data can make predictions."))
    return fit
