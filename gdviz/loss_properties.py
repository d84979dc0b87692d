"""What the analysis and the plots may assume about a problem, without measuring it."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

import numpy as np

from gdviz import numerics
from gdviz.checks import Array, Truths
from gdviz.i18n import _
from gdviz.jobs import Job
from gdviz.memo import memo_of
from gdviz.number_format import format_point
from gdviz.numerics.features import Summary

if TYPE_CHECKING:
    from gdviz.core.problem import Problem, Solution


WATCHABLE = 0.18  # Closing this share of the gap at each step takes 35 steps to reach 0.1%.


@dataclass(eq=False)
class Surface:
    """The defaults assume nothing, so they suit any problem. Those in `gdviz/fits/` know more.

    `problem.surface` makes a new one each time, and its memoised values are kept on the problem. A problem that
    kept its surface would be in a reference cycle, and its data would stay in memory until a full collection.
    """

    problem: "Problem"
    _: KW_ONLY
    quadratic: bool = False  # The curvature is the same everywhere.
    convex: bool = False  # Every local minimum is a global minimum. This holds for any quadratic.
    smooth: bool = True  # False if the minimum is known to be a kink.
    degenerate: bool = False  # The Hessian may be singular at a good fit, so its condition number says nothing.
    anonymous: bool = False  # One parameter means nothing alone, as in a network, so none is listed.
    far_curvature: float | None = None  # The largest curvature far from the minimum, if that is known.
    l2: float = 0.0  # The λ of any L2 regularisation in the loss.
    meanings: tuple[str, ...] = ()  # What each parameter multiplies, if that can be said.
    features: Summary | None = None  # For a linear model: the rank of its features, and their correlation.
    degree: int = 1  # The highest power of a feature.
    starts: Array | None = None  # Starts that a page may choose from, as rows, if the problem's own may not suit.
    distance: float = 2.0  # About how far a parameter has to move, where the minimum is not known.
    effort: float = 1.0  # The time that a step takes, as a multiple of the time of a step on a parabola.
    reads_rows: bool = False  # The loss takes longer to compute on more rows.
    stacks: bool = False  # A stack of points gets exactly the gradients that each point would get alone.

    def __post_init__(self) -> None:
        self.convex |= self.quadratic
        self._memo = memo_of(self.problem)

    # The minimum.

    def solving(self) -> Job["Solution | None"]:
        """Find the problem's exact solution in slices, if it has one and that takes long."""
        yield from ()
        return None

    @property
    def unique(self) -> bool:
        """False if many parameter values are known to have the best loss."""
        return self.problem.solution is None or self.problem.solution.unique

    @property
    def endless(self) -> bool:
        """Whether the loss is known never to attain its infimum, as with log loss on separable classes."""
        return False

    def excess(self, point: Array) -> Array:
        """The loss minus the best loss, or the loss itself if the best is not known."""
        problem = self.problem
        if problem.optimum is None or not self.quadratic:
            return problem.loss_at(point) - (problem.best_loss or 0.0)
        minimum = problem.to_point(problem.optimum)  # Subtracting two losses would lose the last digits.
        values, directions = problem.curvature(minimum)
        return ((point - minimum) @ directions.T) ** 2 @ values / 2

    def is_near(self, point: Array, minimum: Array, origin: Array) -> Truths:
        """Whether a run that started at `origin` is close enough to a minimum to count as converged."""
        if not self.unique:
            return np.asarray(self.excess(point) <= numerics.CLOSE**2 * self.excess(origin))
        return np.asarray((abs(point - minimum) <= numerics.tolerance(minimum, origin)).all(axis=-1))

    # Curvature and learning rates.

    def smoothed_curvature(self, point: Array) -> tuple[Array, Array]:
        """The problem's `curvature`, with any kinks smoothed over."""
        return self.problem.curvature(point)

    def steepness(self, point: Array) -> Array:
        """A matrix S such that a small move m from a minimum raises the loss in proportion to |Sm|²."""
        values, directions = self.problem.curvature(point)
        return np.sqrt(abs(values))[:, None] * directions

    def safe_rate(self, origin: Array) -> float | None:
        """A learning rate for plain descent from this start, if one is known without trying."""
        if not self.quadratic:
            return None
        values = abs(self.problem.curvature(origin)[0])
        return min(WATCHABLE / values[values > 0].min(), 1 / values.max()) if values.any() else 0.1

    # Batches.

    def batch_share(self, size: float) -> float:
        """The loss of a batch of this size as a share of the whole loss: 1 for a mean, and less for a sum."""
        return 1.0

    def measuring_noise(self) -> Job[tuple[float, Array]]:
        """The extra curvature that one row can have, and the variance of its gradient along each direction."""
        yield from ()
        return 0.0, np.zeros(len(self.problem.names))

    # A fit's data and model.

    def details(self) -> list[str]:
        """What a caption should say of the model, beyond what every fit has."""
        return []

    def describe_start(self, start: Array, digits: int) -> str:
        return _("from {start}").format(start=format_point(start, digits))

    @property
    def baseline_loss(self) -> float | None:
        """The loss of the best fit that ignores x, if that is known."""
        return None

    @property
    def standardised(self) -> "Problem | None":
        """The same problem on standardised features, if that is possible and is a change."""
        return None
