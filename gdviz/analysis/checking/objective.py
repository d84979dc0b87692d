"""What a loop minimises, in the loop's own units. Only this module of the checker looks inside a problem."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from gdviz.checks import Array, Rows
from gdviz.core.parabola import Parabola
from gdviz.core.problem import Problem
from gdviz.fits.absolute_error import AbsoluteError
from gdviz.fits.least_squares import LOSSES, LeastSquares
from gdviz.fits.logistic import Logistic
from gdviz.i18n import N_, _

KINDS: dict[str, Any] = {"squared": LeastSquares, "log": Logistic, "absolute": AbsoluteError}
SCALINGS = {
    "standardise": N_("standardised x"),
    "centre": N_("x minus its mean"),
    "sample": N_("x standardised by its sample standard deviation (n − 1)"),
    "range": N_("x scaled to run from 0 to 1"),
    "mean range": N_("x minus its mean, divided by its range"),
    "max": N_("x divided by its largest value"),
}


@dataclass(frozen=True, eq=False)
class Objective:
    """A loss and its gradient, for a stack of points. A fit has a `kind`, and a row of X for each example."""

    problem: Any
    names: tuple[str, ...]
    kind: str = ""
    X: Array = field(default_factory=lambda: np.zeros((0, 0)))  # With an intercept, its last column is all ones.
    y: Array = field(default_factory=lambda: np.zeros(0))
    intercept: bool = False
    weight: float = 1.0  # The loss as a multiple of the mean over the examples.
    l2: float = 0.0
    scaling: str = "none"  # How the loop scales x, with " with y" after it if it scales y in the same way.
    to_data: Array | None = None  # For scaled x, the matrix that turns a point into parameters for x as given.

    @property
    def size(self) -> int:
        return len(self.names)

    @property
    def rows(self) -> int:
        return len(self.y)

    @property
    def is_quadratic(self) -> bool:
        return self.kind == "squared" or isinstance(self.problem, Parabola)

    @property
    def is_mean(self) -> bool:
        """With two examples, a sum cannot be told from the usual factor of 2."""
        return self.rows > 2 and self.weight <= 1

    @property
    def factors(self) -> list[float]:
        """What a loop's loss may be, as a multiple of this one: ½ is a convention, and so is a mean for a sum."""
        shares = [1.0, 1 / self.rows] if self.weight > 1 else [1.0]
        return [share * factor for share in shares for factor in (1.0, 0.5, 2.0)]

    @property
    def cost(self) -> float:
        """About how many microseconds one more point adds to a call of `gradient`."""
        if self.kind == "squared":
            return 0.01 * self.size + 0.0005 * self.size**2
        return self.rows * (0.015 + 0.001 * self.size) if self.kind else 2.0 * self.size

    def slopes(self, scores: Array, y: Array) -> Array:
        """How fast each example's loss rises with its score, x·w + b."""
        return KINDS[self.kind].loss_function.derivative(scores, y)

    def mean_slope(self, p: Array) -> Array:
        """The gradient of an intercept, whether or not there is one."""
        X, y = self._means if self.kind == "squared" else (self.X, self.y)
        return self.weight * self.slopes(p @ X.T, y).mean(axis=-1, keepdims=True)

    def gradient(self, p: Array, rows: Rows | slice | None = None) -> Array:
        """The gradient from some of the examples, or else from all of them."""
        if not self.kind:
            return self.problem.gradient_at(p)
        if self.kind == "squared" and rows is None:
            return p @ self._normal_equations[0] - self._normal_equations[1]
        X, y = (self.X, self.y) if rows is None else (self.X[rows], self.y[rows])
        return self.slopes(p @ X.T, y) @ X * (self.weight / len(y)) + self._ridge * p

    def loss(self, p: Array) -> Array:
        if not self.kind:
            return self.problem.loss_at(p)
        penalty = (self._ridge * p * p).sum(axis=-1) / 2
        if self.kind == "squared":
            errors = p @ self._qr_factor[:, :-1].T - self._qr_factor[:, -1]
            return self.weight * (errors * errors).sum(axis=-1) / self.rows + penalty
        return KINDS[self.kind].loss_function.value(p @ self.X.T, self.y).mean(axis=-1) + penalty

    @cached_property
    def _means(self) -> tuple[Array, Array]:
        return self.X.mean(axis=0, keepdims=True), self.y.mean(keepdims=True)

    @cached_property
    def _ridge(self) -> Any:
        return 2 * self.l2 * (np.arange(self.size) < self.size - self.intercept)

    @cached_property
    def _normal_equations(self) -> tuple[Array, Array]:
        weighted = 2 * self.weight / self.rows * self.X.T
        return weighted @ self.X + np.diag(self._ridge), weighted @ self.y

    @cached_property
    def _qr_factor(self) -> Any:
        return np.linalg.qr(np.column_stack([self.X, self.y]), mode="r")

    def as_problem(self, factor: float = 1.0) -> tuple[Problem, float]:
        """The problem that the loop sees, and its loss as a multiple of this one: `factor` if a convention allows."""
        given, options = self.problem, {}
        if self.kind == "squared":
            weights = {name: part * (1 if is_mean else self.rows) for name, (part, is_mean, __) in LOSSES.items()}
            name = next((name for name in weights if np.isclose(weights[name], self.weight * factor)), given.convention)
            options["loss"], factor = name, weights[name] / self.weight
        else:
            factor = 1.0
        if not self.kind or (self.scaling == given.scaling == "none" and factor == 1):
            return given, factor
        x, options = given.x, options | {"degree": given.degree, "x_names": given.x_names, "y_name": given.y_name}
        if self.scaling != "none":
            x, scaled = self.X[:, : self.size - self.intercept], _("{name}, scaled")
            options |= {"degree": 1, "x_names": [scaled.format(name=name) for name in given.meanings[: x.shape[1]]]}
            if self.scaling.endswith(" with y"):
                options["y_name"] = scaled.format(name=given.y_name)
        return KINDS[self.kind](x, self.y, intercept=self.intercept, l2=self.l2, **options), factor

    def scaled(self) -> Iterator["Objective"]:
        """This objective as a loop sees it that scales its data in each of the usual ways."""
        weights = self.size - self.intercept
        for name in SCALINGS if self.kind else ():
            shift, scale = _shift_and_scale(name, self.X[:, :weights])
            to_data = np.diag(np.append(1 / scale, np.ones(int(self.intercept))))
            if self.intercept:
                to_data[:weights, -1] = -shift / scale
            scaled = replace(self, X=self.X @ to_data.T, scaling=name, to_data=to_data)
            yield scaled
            if self.kind == "squared" and name != "centre":
                shift, scale = _shift_and_scale(name, self.y)
                yield replace(scaled, y=(self.y - shift * self.intercept) / scale, scaling=f"{name} with y")


def objective_of(problem: Any) -> Objective:
    """The problem on x as given, whatever its own scaling."""
    kind = next((kind for kind, fit in KINDS.items() if isinstance(problem, fit)), "")
    if not kind:
        return Objective(problem, problem.names)
    X = problem.score(np.eye(len(problem.names)), problem.x).T
    return Objective(problem, problem.names, kind, X, problem.y, problem.intercept, problem.sum_factor, problem.l2)


def _shift_and_scale(name: str, values: Array) -> tuple[Array, Array]:
    mean, low, high, spread = values.mean(axis=0), values.min(axis=0), values.max(axis=0), values.std(axis=0)
    shift, scale = {
        "standardise": (mean, spread),
        "centre": (mean, np.ones_like(mean)),
        "sample": (mean, spread * np.sqrt(len(values) / max(len(values) - 1, 1))),
        "range": (low, high - low),
        "mean range": (mean, high - low),
        "max": (0 * high, high),
    }[name]
    return shift, np.where(scale > 0, scale, 1.0)
