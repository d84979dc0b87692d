"""The linear algebra behind a fit: reducing its rows to a QR factor, and solving least squares exactly."""

from collections.abc import Callable
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from gdviz.checks import LARGEST, Array, InputError, Rows, Truths
from gdviz.i18n import _
from gdviz.jobs import Job
from gdviz.numerics import CLOSE

BLOCK = 8192  # Rows handled at a time, few enough to stay in the processor's cache.
DEPENDENT = 1e-11  # A column that differs from a combination of the others by less than this share adds nothing.
NEGLIGIBLE = 1e-14  # A result this small beside the numbers it came from is rounding, and not a value.
NEAR_ZERO = 0.01  # A parameter near zero is judged against this share of the size that the data would give it.


def sample(rows: int, size: int) -> Rows:
    """A sample of at most `size` row numbers, which is the same every time."""
    return np.arange(rows) if rows <= size else np.sort(np.random.default_rng(0).choice(rows, size, replace=False))


class Summary:
    """What one pass over the rows gives: means, spreads, and the QR factor of the centred [x y].

    Without an intercept nothing is centred, so a spread is a root mean square.
    """

    def __init__(self, x: Array, y: Array, intercept: bool, powers: bool) -> None:
        self.rows, self.intercept = len(y), intercept
        self.mean_x = np.array([_mean(column) if intercept else 0.0 for column in x.T])
        self.mean_y = _mean(y) if intercept else 0.0
        factor = _triangular_factor(x, y, np.append(self.mean_x, self.mean_y))
        self.of_x, self.of_y = factor[:, :-1], factor[:, -1]
        self.spread_x, self.spread_y = np.linalg.norm(self.of_x, axis=0), float(np.linalg.norm(self.of_y))
        if ((self.of_x != 0).any(axis=0) & (self.spread_x < 1 / LARGEST)).any():
            raise InputError(_("x varies by less than {smallest:g}. Use smaller units.").format(smallest=1 / LARGEST))
        self.spread_x[self.spread_x == 0] = 1.0  # A constant column has nothing to divide by.
        # Powers are meant to be nearly alike, so they are told apart as finely as the rounding of their means allows.
        rounding = NEGLIGIBLE * max(10.0, float((abs(self.mean_x) / self.spread_x).max()))
        self.dependent = min(rounding, DEPENDENT) if powers else DEPENDENT
        self.size_y = float(np.hypot(self.spread_y, self.mean_y)) or 1.0
        deviation = self.spread_y if intercept else float(y.std())
        self.y_scale = deviation if deviation > NEGLIGIBLE / CLOSE * self.size_y else self.size_y

    def qr_factor(self, shift: Array, scale: Array) -> tuple[Array, Array]:
        """A few rows X, y whose sum of squared errors is that of all the scaled rows, whatever the parameters."""
        inputs, targets = self.of_x / scale, self.of_y
        if self.intercept:
            inputs = np.block([[inputs, np.zeros((len(inputs), 1))], [(self.mean_x - shift) / scale, 1.0]])
            targets = np.append(targets, self.mean_y)
        return np.ascontiguousarray(np.sqrt(self.rows) * inputs), np.sqrt(self.rows) * targets

    @cached_property
    def rank(self) -> int:
        """How many of the columns, with the intercept's, are linearly independent."""
        return int(np.linalg.matrix_rank(self.of_x / self.spread_x, rtol=self.dependent)) + self.intercept

    @cached_property
    def condition(self) -> float:
        """The condition number that the columns' correlation gives a least-squares fit, whatever their scales."""
        singular = np.linalg.svd(self.of_x / self.spread_x, compute_uv=False)
        return float(singular[0] / singular[singular > self.dependent * singular[0]].min(initial=np.inf)) ** 2

    def basis(self, shift: Array, scale: Array, ridge: Array) -> Array:
        """Columns B such that the scaled rows times B are uncorrelated and of size 1, with the intercept's last.

        A penalty counts as more rows. Directions that change nothing are left out.
        """
        rows = np.vstack([self.of_x, np.diag(np.sqrt(ridge[: len(scale)] * self.y_scale) * scale)])
        sizes = np.linalg.norm(rows, axis=0)
        sizes[sizes == 0] = 1.0
        __, singular, directions = np.linalg.svd(rows / sizes, full_matrices=False)
        kept = singular > self.dependent * singular[0]
        w = directions[kept].T / singular[kept] / sizes[:, None]
        if not self.intercept:
            return w * scale[:, None] if kept.any() else np.eye(len(scale), 1)
        return np.block([[w * scale[:, None], np.zeros((len(w), 1))], [(shift - self.mean_x) @ w, 1.0]])

    def parameter_scales(self, output_scale: float) -> Array:
        """The size of each parameter that would change the outputs by `output_scale`."""
        return output_scale / np.append(self.spread_x, [1.0] * self.intercept)

    def is_close(self, gaps: Array, moves: Array, optimum: Array | None, output_scale: float) -> Truths:
        """Whether `gaps` in the QR factor's outputs are within 0.1%, and `moves` from any unique optimum are too."""
        close = np.asarray(np.vecdot(gaps, gaps) <= self.rows * (CLOSE * output_scale) ** 2)
        if optimum is None or not close.any():
            return close
        sizes = np.maximum(abs(optimum), NEAR_ZERO * self.parameter_scales(output_scale))
        return close & (abs(moves) <= CLOSE * sizes).all(-1)

    @cached_property
    def most_correlated(self) -> tuple[int, int, float]:
        """The two columns that are most correlated without being copies, and their correlation."""
        columns = self.of_x / self.spread_x
        correlations = np.triu(columns.T @ columns, 1)
        correlations[abs(correlations) > 1 - NEGLIGIBLE] = 0.0  # A copy adds a flat direction, which slows nothing.
        first, second = divmod(int(abs(correlations).argmax()), len(correlations))
        return first, second, float(correlations[first, second])


class LeastSquaresAnswer(NamedTuple):
    params: Array
    squared_errors: float
    rank: int


def least_squares(data: Summary, damping: Array) -> LeastSquaresAnswer:
    """Solve by linear algebra. A penalty is one more row for each weight, which holds that weight's `damping`."""
    X, y, sizes = data.of_x, data.of_y, np.hypot(data.spread_x, damping)
    if damping.any():
        X, y = np.vstack([X, np.diag(damping)]), np.append(y, 0 * damping)
    scaled, __, rank, __ = np.linalg.lstsq(X / sizes, y, rcond=data.dependent)
    w = scaled / sizes
    params = np.append(w, data.mean_y - data.mean_x @ w) if data.intercept else w
    error = float(np.linalg.norm(X @ w - y))
    params[abs(params) < NEGLIGIBLE * data.parameter_scales(data.y_scale)] = 0.0
    squared_errors = data.rows * error**2 if error > NEGLIGIBLE * data.size_y else 0.0
    return LeastSquaresAnswer(params, squared_errors, int(rank) + data.intercept)


def curvature(inputs: Array, diagonal: Array, rank: int) -> tuple[Array, Array]:
    """The eigenvalues and directions of XᵀX plus a diagonal, without forming XᵀX, which would lose the smallest."""
    if diagonal.any():
        inputs = np.vstack([inputs, np.diag(np.sqrt(diagonal))])
    __, singular, directions = np.linalg.svd(inputs)
    if rank == len(singular):  # The smallest value is lost in rounding; the inverse's largest is not.
        singular[-1] = 1 / np.linalg.norm(np.linalg.inv(np.linalg.qr(inputs, mode="r")), 2)
    singular[rank:] = 0.0
    return singular**2, directions


def scaling_rows(x: Array, scaled: Callable[[Array], Array], order: Literal["C", "F"] = "C") -> Job[Array]:
    """Scale a table, a block at a time. Order "F" keeps each column together, which suits passes over all the rows."""
    inputs = np.empty((len(x), scaled(x[:1]).shape[1]), order=order)
    for i in range(0, len(x), BLOCK):
        inputs[i : i + BLOCK] = scaled(x[i : i + BLOCK])
        yield 0.0
    return inputs


def measuring_noise(
    inputs: Array, curvature: tuple[Array, Array], gradients: Callable[[Rows], Array]
) -> Job[tuple[float, Array]]:
    """How single rows differ from the whole, where a row's Hessian H is a multiple of xxᵀ.

    Returns the largest curvature that a row effectively has (that of E[H²] against E[H]), and the
    mean square of the rows' `gradients` along each direction of `curvature`.
    """
    values, directions = curvature
    fourth, variance, length = np.zeros((len(values), len(values))), np.zeros(len(values)), 0.0
    for i in range(0, len(inputs), BLOCK):
        block = inputs[i : i + BLOCK]
        lengths = np.einsum("ij,ij->i", block, block)
        weighted = block @ directions.T * np.sqrt(lengths)[:, None]
        fourth += weighted.T @ weighted / len(inputs)
        length += lengths.sum() / len(inputs)
        variance += ((gradients(np.arange(i, i + len(block))) @ directions.T) ** 2).sum(axis=0) / len(inputs)
        yield 0.0
    resolved = values > DEPENDENT**2 * values[0]  # Flatter directions are lost in rounding.
    whiten = values.sum() / (length or 1.0) / np.sqrt(values[resolved])
    largest = np.linalg.eigvalsh(fourth[np.ix_(resolved, resolved)] * whiten * whiten[:, None]).max(initial=0.0)
    return float(largest), variance


def _mean(column: Array) -> float:
    """The mean, exact for a constant column so that centring leaves true zeros."""
    return float(column[0] if (column == column[0]).all() else column.mean())


def _triangular_factor(x: Array, y: Array, mean: Array) -> Array:
    """R of the QR factorisation of the centred [x y], scaled so that RᵀR is its covariance."""
    factors = [np.zeros((len(mean), len(mean)))]
    for i in range(0, len(y), BLOCK):
        block = np.vstack([x[i : i + BLOCK].T, y[i : i + BLOCK]]) - mean[:, None]
        factors.append(np.asarray(np.linalg.qr(block.T, mode="r")))
    return np.linalg.qr(np.vstack(factors[::-1]), mode="r") / np.sqrt(len(y))
