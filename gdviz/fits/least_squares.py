"""Fitting a line, or a plane in any number of features, by least squares."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gdviz.checks import Array, Rows, one_of
from gdviz.core.problem import Solution
from gdviz.fits.linear import LinearFit, LinearSurface
from gdviz.i18n import N_
from gdviz.jobs import Job
from gdviz.numerics import features, rowwise

LOSSES = {  # Each convention's factor, whether it divides by the number of rows, and its name.
    "mse": (1.0, True, N_("mean squared error")),
    "half_mse": (0.5, True, N_("half the mean squared error")),
    "sse": (1.0, False, N_("sum of squared errors")),
    "half_sse": (0.5, False, N_("half the sum of squared errors")),
}
MANY = 500  # With more numbers than this in x, a step on all rows is quicker on their QR factor.


class LeastSquares(LinearFit):
    """The squared error of y ≈ x·w + b: loss = 1/n · |Xp − y|², and gradient = 2/n · Xᵀ(Xp − y).

    The QR factor of [X y] is a few rows with the same loss and gradient as all of them. Using it
    makes a step cost the same for a million rows as for ten.
    """

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        intercept: bool = True,
        loss: str = "mse",
        scaling: str = "none",
        degree: int = 1,
        l2: float = 0,
        *,
        x_names: Sequence[str] | None = None,
        y_name: str | None = None,
    ) -> None:
        super().__init__(x, y, intercept, scaling, degree, l2, x_names=x_names, y_name=y_name)
        self.convention = one_of("loss", loss, LOSSES)
        self.factor, self.is_mean, self.loss_title = LOSSES[loss]
        self.sum_factor = self.factor * (1 if self.is_mean else self.rows)

    def weight(self, rows: float) -> float:
        """What the sum of so many squared errors is multiplied by: 1/n for the mean."""
        return self.factor / rows if self.is_mean else self.factor

    def data_loss(self, point: Array, X: Array, y: Array) -> Array:
        return self.weight(len(y)) * rowwise.total(self.loss_function.value, point, X, y)

    def loss_at(self, point: Array) -> Array:
        X, y = self.qr_factor
        errors = point @ X.T - y
        return self.weight(self.rows) * np.vecdot(errors, errors) + self.penalty(point)

    def gradient_at(self, point: Array, rows: Rows | None = None) -> Array:
        X, y, weighted_X = self._all_rows if rows is None else self._batch(rows)
        if point.ndim > 1:  # The same sums in the same order, for each point of a stack.
            gradient = (((X @ point[..., None]).mT - y) @ weighted_X)[..., 0, :]
        else:
            gradient = (X.dot(point) - y).dot(weighted_X)
        if not self.l2:
            return gradient
        return gradient + (self.ridge if rows is None or self.is_mean else len(rows) / self.rows * self.ridge) * point

    @cached_property
    def _all_rows(self) -> tuple[Array, Array, Array]:
        """X, y and 2/n · X."""
        X, y = self.qr_factor if self.columns.size > MANY else (self.inputs, self.y)
        return X, y, 2 * self.weight(self.rows) * X

    def _batch(self, rows: Rows) -> tuple[Array, Array, Array]:
        X = self.inputs.take(rows, axis=0)
        return X, self.y[rows], 2 * self.weight(len(rows)) * X

    def scores(self, params: Array) -> dict[str, float | None]:
        """R² is the share of y's variation that is explained: about its mean, or about zero without an intercept."""
        point, baseline_loss = self.to_point(params), self.surface.baseline_loss
        return {"R²": 1 - float(self.loss_at(point) - self.penalty(point)) / baseline_loss if baseline_loss else None}

    @cached_property
    def _answer(self) -> features.LeastSquaresAnswer:
        return features.least_squares(self.summary, np.sqrt(self.l2 / self.weight(self.rows) / self.rows) * self.scale)

    @cached_property
    def solution(self) -> Solution:
        params, squared_errors, rank = self._answer
        return Solution(params, self.weight(self.rows) * squared_errors, unique=rank == len(self.names))

    def curvature(self, point: Array) -> tuple[Array, Array]:
        return self._curvature

    @cached_property
    def _curvature(self) -> tuple[Array, Array]:
        twice = 2 * self.weight(self.rows)
        values, directions = features.curvature(self.qr_factor[0], self.ridge / twice, self._answer.rank)
        return twice * values, directions

    @property
    def surface(self) -> LinearSurface:
        return _Surface(self)


class _Surface(LinearSurface):
    problem: LeastSquares

    def __init__(self, fit: LeastSquares) -> None:
        super().__init__(fit)
        self.quadratic, self.reads_rows, self.effort = True, False, 1.0

    def solving(self) -> Job[Solution]:
        yield from ()
        return self.problem.solution

    def batch_share(self, size: float) -> float:
        return 1.0 if self.problem.is_mean else size / self.problem.rows

    @property
    def baseline_loss(self) -> float:
        return self.problem.sum_factor * self.problem.summary.spread_y**2
