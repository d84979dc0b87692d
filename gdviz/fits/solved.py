"""The exact solution of a convex fit that has no formula for it."""

from abc import ABC, abstractmethod

import numpy as np

from gdviz.checks import Array, Truths
from gdviz.core.problem import Solution
from gdviz.fits.linear import LinearSurface
from gdviz.jobs import Job, finish
from gdviz.memo import memoised_job
from gdviz.numerics import CLOSE, features
from gdviz.numerics.solvers import Answer

UNRESOLVED = 1e-12  # A solver cannot tell this share of a value's usual size from zero.


class SolvedSurface(LinearSurface, ABC):
    """A subclass names its method from `numerics/solvers.py` in `solve`."""

    @abstractmethod
    def solve(self, X: Array, ridge: Array) -> Job[Answer]:
        """The best point for inputs whose columns are uncorrelated. The last column is the intercept's."""

    @memoised_job
    def _answering(self) -> Job[Answer]:
        fit, inputs = self.problem, (yield from self.scaling_rows())
        basis = fit.summary.basis(fit.shift, fit.scale, fit.ridge)
        X = yield from features.scaling_rows(inputs, lambda rows: rows @ basis, "F")
        point, unique = yield from self.solve(X, basis.T * fit.ridge @ basis)
        return Answer(None if point is None else basis @ point, unique)

    @memoised_job
    def solving(self) -> Job[Solution | None]:
        fit, (point, unique) = self.problem, (yield from self._answering())
        if point is None:
            return None
        params, loss = fit.to_params(point), float(fit.loss_at(point))
        return Solution(
            np.where(abs(params) < UNRESOLVED * fit.summary.parameter_scales(self.output_scale), 0.0, params),
            loss if loss > UNRESOLVED * self.output_scale else 0.0,
            unique and (fit.l2 > 0 or fit.summary.rank == len(fit.names)),
        )

    @property
    def endless(self) -> bool:
        return self.problem.solution is None

    def is_near(self, point: Array, minimum: Array, origin: Array) -> Truths:
        near = super().is_near(point, minimum, origin)
        if finish(self._answering()).unique or near.all():
            return near
        # A whole region has the best loss. Outside it, the loss rises at least about as fast as one row's error does.
        return near | (self.excess(point) <= CLOSE * self.output_scale / self.problem.rows)
