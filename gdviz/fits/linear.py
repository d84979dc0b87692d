"""A linear model with any loss."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from gdviz.checks import Array, Rows, Truths
from gdviz.core.fit import Fit
from gdviz.core.losses import Loss, Squared
from gdviz.core.models import Linear
from gdviz.core.problem import Solution
from gdviz.i18n import _
from gdviz.jobs import Job, finish
from gdviz.loss_properties import Surface
from gdviz.memo import memoised, memoised_job
from gdviz.numerics import features, polynomial, principal, rowwise
from gdviz.numerics.examples import Examples, new_inputs, numbered


class LinearFit(Fit):
    """z = x·w + b. The params are the weights and then the intercept, in the data's units whatever the `scaling`.

    A subclass chooses the `loss_function`. It needs no exact solution.
    `degree` adds products of the features as more columns, and `l2` adds a penalty on the weights.
    If the powers of x would lose their digits, x is centred and scaled first: see `powers` and `meanings`.
    """

    degree: int
    loss_function: Loss = Squared()
    sum_factor = 1.0  # The loss as a multiple of the mean of the rows' losses.

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        intercept: bool = True,
        scaling: str = "none",
        degree: int = 1,
        l2: float = 0,
        *,
        x_names: Sequence[str] | None = None,
        y_name: str | None = None,
    ) -> None:
        examples, self.intercept = Examples(x, y, x_names, y_name), bool(intercept)
        self.powers = polynomial.powers_of(examples.x, degree, self.intercept)
        self.degree, self.terms = self.powers.degree, self.powers.terms
        self.columns = self.powers.expand(examples.x)  # One for each weight.
        self.summary = features.Summary(self.columns, examples.y, self.intercept, self.degree > 1)
        model = Linear(numbered("w", len(self.terms)), self.intercept)
        super().__init__(model, self.loss_function, examples, scaling, l2)
        self.meanings = self.powers.meanings(self.x_names) + ((_("intercept"),) if self.intercept else ())

    @cached_property
    def solution(self) -> Solution | None:
        return finish(self.surface.solving())

    @property
    def surface(self) -> "LinearSurface":
        return LinearSurface(self)

    @memoised
    def curvature(self, point: Array) -> tuple[Array, Array]:
        """The Hessian is the mean of ∂²ℓ/∂z² · xxᵀ, plus that of the penalty."""
        weights = self.loss_function.second_derivative(self.inputs @ point, self.y) / self.rows
        if not self.loss_function.convex:
            return principal(rowwise.outer(weights, self.inputs) + np.diag(self.ridge))
        return rowwise.hessian(weights, self.inputs, self.ridge)

    # The same numbers as for any fit, computed faster.

    def data_loss(self, point: Array, X: Array, y: Array) -> Array:
        return rowwise.total(self.loss_function.value, point, X, y) / len(y)

    def data_gradient(self, point: Array, X: Array, y: Array) -> Array:
        return rowwise.weighted(self.loss_function.derivative, point, X, y) / len(y)

    def row_gradients(self, points: Array, rows: Rows) -> Array:
        X = self.scaled(self.columns[rows])
        dz = self.loss_function.derivative(points @ X.T, self.y[rows]) * self.sum_factor
        return dz[..., None] * X + (self.ridge * points)[..., None, :]

    def score(self, params: Array, x: ArrayLike) -> Array:
        return self.model.predict(params, self._with_ones(self.powers.expand(new_inputs(x, len(self.x_names)))))

    # Scaled coordinates.

    def mean_and_spread(self) -> tuple[Array, Array]:
        return self.summary.mean_x, self.summary.spread_x

    def inputs_for(self, x: Array) -> Array:
        return self.scaled(self.powers.expand(x))

    def scaled(self, columns: Array) -> Array:
        """Rows of `columns`, as the model sees them."""
        return self._with_ones((columns - self.shift) / self.scale)

    def _with_ones(self, columns: Array) -> Array:
        return np.concatenate([columns, np.ones((*columns.shape[:-1], int(self.intercept)))], axis=-1)

    @cached_property
    def inputs(self) -> Array:
        return finish(self.surface.scaling_rows())

    @cached_property
    def qr_factor(self) -> tuple[Array, Array]:
        """A few rows X, y that have the same sum of squared errors as all the scaled rows."""
        return self.summary.qr_factor(self.shift, self.scale)

    def to_point(self, params: Array) -> Array:
        w, b = params[..., : len(self.scale)], params[..., len(self.scale) :]
        return np.concatenate([w * self.scale, b + (w * self.shift).sum(axis=-1, keepdims=True)], axis=-1)

    def to_params(self, point: Array) -> Array:
        if self.scaling == "none":
            return point
        w, b = point[..., : len(self.scale)] / self.scale, point[..., len(self.scale) :]
        return np.concatenate([w, b - (w * self.shift).sum(axis=-1, keepdims=True)], axis=-1)

    @property
    def point_names(self) -> tuple[str, ...]:
        return self.names if self.scaling == "none" else tuple(f"{name}′" for name in self.names)

    def changed(self, **changes: Any) -> Self:
        if "x" in changes:
            changes["columns"] = self.powers.expand(changes["x"])
        return super().changed(**changes)


class LinearSurface(Surface):
    """What is known because the model is linear, and from what its loss declares."""

    problem: LinearFit

    def __init__(self, fit: LinearFit) -> None:
        loss, effort = fit.loss_function, rowwise.effort(fit.rows, len(fit.names))
        super().__init__(fit, convex=loss.convex, smooth=loss.smooth, degree=fit.degree, effort=effort)
        self.stacks = self.reads_rows = True
        self.l2, self.meanings, self.features = fit.l2, fit.meanings, fit.summary
        self.far_curvature = 2 * fit.l2 if loss.bounded_derivative else None

    @property
    def output_scale(self) -> float:
        """The size that a difference in z is compared with."""
        return self.problem.summary.y_scale

    def is_near(self, point: Array, minimum: Array, origin: Array) -> Truths:
        """The outputs must be within 0.1% of their scale and, if the solution is unique, each parameter must be too."""
        fit = self.problem
        if fit.solution is None:
            return super().is_near(point, minimum, origin)
        gaps, move = (point - minimum) @ fit.qr_factor[0].T, fit.to_params(point - minimum)
        return fit.summary.is_close(gaps, move, fit.optimum if self.unique else None, self.output_scale)

    def details(self) -> list[str]:
        return [] if self.problem.intercept else [_("no intercept")]

    def steepness(self, point: Array) -> Array:
        """Where the loss has no curvature, that of the squared error is used. It has much the same shape."""
        is_curved = self.smooth and self.problem.curvature(point)[0][-1] > 0
        return super().steepness(point) if is_curved else self.problem.qr_factor[0]

    @memoised_job
    def scaling_rows(self) -> Job[Array]:
        """Make the fit's `inputs`."""
        order: Literal["C", "F"] = "F" if self.reads_rows else "C"
        return features.scaling_rows(self.problem.columns, self.problem.scaled, order)

    @memoised_job
    def measuring_noise(self) -> Job[tuple[float, Array]]:
        fit, inputs, solution = self.problem, (yield from self.scaling_rows()), (yield from self.solving())
        if solution is None and not self.endless:  # The noise far from an unknown minimum says little.
            return (yield from super().measuring_noise())
        at = fit.to_point(solution.optimum) if solution else np.zeros(len(fit.names))
        curvature = self.smoothed_curvature(at)
        return (yield from features.measuring_noise(inputs, curvature, lambda rows: fit.row_gradients(at, rows)))

    @property
    @memoised
    def standardised(self) -> LinearFit | None:
        return None if self.problem.scaling == "standardise" else self.problem.changed(scaling="standardise")
