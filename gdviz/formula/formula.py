"""A function typed by the user."""

from functools import cached_property
from typing import Any

import numpy as np

from gdviz import numerics
from gdviz.checks import LARGEST, Array, InputError, Rows
from gdviz.core.problem import Problem, Solution
from gdviz.formula import grammar, names
from gdviz.i18n import _
from gdviz.loss_properties import Surface

_STARTS = np.array([
    (2, 1.5), (-2, 1.5), (0.5, 0.5), (-0.5, -0.5), (5, 2), (2, 5), (2, -1.5), (-2, -1.5), (1.2, 0.3), (0.05, 0.02),
    (20, 15), (-20, -15), (200, 150), (-200, -150), (2e3, 1.5e3), (2e6, 1.5e6),
])  # fmt: skip
_OPERATIONS_A_STEP = 25  # About so many operations in a gradient take as long as a step on a parabola.


class Formula(Problem):
    """A function of one or two variables, written as people write: `x^2 - 4x - 5`, `(w-3)^2`, `f(a,b) = sin(a) + b²`.

    `variables=2` supplies a second variable if the text has only one, and `variables=1` refuses two.
    """

    def __init__(self, text: str, variables: int | None = None) -> None:
        tree, self.names = grammar.parse(text, variables)
        from gdviz.formula import symbolic  # SymPy takes a while to load, so only a formula pays for it.

        self.text, self.loss_name = text, f"f({', '.join(self.names)})"
        self._expression = symbolic.build(tree, text)
        if not _degree(tree):
            raise InputError(_("The formula needs an x in it, or another variable."))
        inner = grammar.NAMES[: len(self.names)]
        self._derivatives = [self._expression.diff(symbolic.SYMBOLS[name]) for name in inner]
        self._value = symbolic.compiled(self._expression, inner)
        self._gradient = symbolic.compiled(self._derivatives, inner)
        self._effort = 1 + sum(int(part.count_ops()) for part in self._derivatives) / _OPERATIONS_A_STEP
        self._curvature = None
        if _degree(tree) <= 2:  # For a quadratic, differences of the gradient are exact at any distance.
            self._curvature = numerics.curvature(self.gradient_at, self.start, reach=1.0)
            self.solution = self._solve(*self._curvature)

    @np.errstate(all="ignore")
    def _solve(self, values: Array, directions: Array) -> Solution | None:
        """A quadratic that curves up in every direction has one minimum, a single Newton step from anywhere."""
        optimum = 0.0 - (directions @ self.gradient_at(self.start) / values) @ directions
        if values[-1] > 0 and abs(optimum).max() < LARGEST and np.isfinite(self.loss_at(optimum)):
            return Solution(optimum, float(self.loss_at(optimum)))
        return None

    @property
    def surface(self) -> Surface:
        starts = _STARTS[:, : len(self.names)].copy()
        return Surface(self, quadratic=self._curvature is not None, starts=starts, effort=self._effort, stacks=True)

    @cached_property
    def latex(self) -> list[str]:
        """The function and then each partial derivative, as LaTeX."""
        from gdviz.formula import symbolic

        variables = [*map(names.latex, self.names)]
        return [symbolic.typeset(part, variables) for part in (self._expression, *self._derivatives)]

    @cached_property
    def code(self) -> list[str]:
        """The function and its partial derivatives as NumPy expressions, in which the variables are called x and y."""
        from gdviz.formula import symbolic

        return [symbolic.as_code(part) for part in (self._expression, *self._derivatives)]

    def loss_at(self, point: Array) -> Array:
        return np.zeros(point.shape[:-1]) + np.transpose(self._value(*point.T))

    def gradient_at(self, point: Array, rows: Rows | None = None) -> Array:
        if point.ndim == 1:
            return np.array(self._gradient(*point), dtype=np.float64)
        gradient = np.empty(point.shape)
        for i, slopes in enumerate(self._gradient(*np.array(point.T, float, order="C").view(_LikeScalars))):
            gradient.T[i] = slopes
        return gradient

    def curvature(self, point: Array) -> tuple[Array, Array]:
        return self._curvature or super().curvature(point)


class _LikeScalars(np.ndarray):
    """An array whose powers round as a single number's do. NumPy's own can differ in the last digit."""

    def __pow__(self, exponent: Any, modulus: None = None, /) -> Any:
        return np.float_power(self, exponent)


def _degree(node: grammar.Node) -> float:
    """The degree of a polynomial as written, and infinity for anything else."""
    degrees = [_degree(part) for part in node.parts]
    if not any(degrees):
        return 1 if node.word in ("x", "y") else 0
    if node.word in ("+", "-"):
        return max(degrees)
    if node.word == "*" or (node.word == "/" and not degrees[1]):
        return sum(degrees)
    if node.word == "^" and node.parts[1].word in ("1", "2"):
        return degrees[0] * int(node.parts[1].word)
    return np.inf
