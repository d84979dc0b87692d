"""The points, losses and gradients of a run, without any judgement of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, repeat
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gdviz.analysis.critical_points import is_kink
from gdviz.analysis.plan import SLICE, Plan
from gdviz.checks import Array, Rows
from gdviz.core.fit import as_fit
from gdviz.core.problem import Problem
from gdviz.core.schedules import CONSTANT
from gdviz.formula.function import Function, Mismatch

MAX_LOOKAHEAD = 4 * SLICE  # The most work spent on further steps, since a verdict cannot be interrupted.
WINDOW = 32  # The number of steps examined at a time, whether the most recent ones or further ones.


@dataclass(frozen=True, eq=False, repr=False)
class Record:
    """Row k of every array is the state after k updates; row 0 is the start."""

    plan: Plan
    lr: float
    planned_steps: int
    tol: float | None
    ending: str  # What ended it: "steps", "tol", "overflow" or "domain".
    points: Array  # The path in the descent's own coordinates.
    recorded_loss: Array | None  # None if it was left until it is asked for.
    batch_gradients: Array | None  # Kept only for batches or noise, which would have to be drawn all over again.
    state: Any  # What the optimiser remembered at the end, if the run could go on.
    beyond: float | None  # The loss after the step that overflowed.

    @property
    def problem(self) -> Problem:
        """What was minimised."""
        return self.plan.problem

    @cached_property
    def loss(self) -> Array:
        """The loss after each update, always over all rows."""
        return self.problem.loss_at(self.points) if self.recorded_loss is None else self.recorded_loss

    @cached_property
    def departure(self) -> Array:
        """The point from which the way to a minimum is measured, to set the tolerance. It is usually the start.

        Steps leave a kink even if it is the minimum. Such a run is measured from the furthest point that it reached.
        """
        origin = self.plan.origin
        if self.plan.needs_search and self.loss.argmin() == 0 and is_kink(self.problem, origin):
            return self.points[abs(self.points - origin).max(axis=1).argmax()]
        return origin

    @cached_property
    def path(self) -> Array:
        """The parameters after each update, in the data's own units."""
        path = self.problem.to_params(self.points)
        path[0] = self.plan.start
        return path

    def params_at(self, steps: Rows) -> Array:
        """The parameters at some steps. The start is as it was given, with no rounding from scaling it."""
        params = self.problem.to_params(self.points[steps])
        params[steps == 0] = self.plan.start
        return params

    @property
    def params(self) -> Array:
        """Where the run ended."""
        return self.problem.to_params(self.points[-1]) if self.steps else self.plan.start

    @property
    def steps(self) -> int:
        """The number of updates made."""
        return len(self.points) - 1

    @cached_property
    def rates(self) -> Array:
        """The rate used for the step out of each row."""
        return self.rate_at(np.arange(self.steps + 1))

    def rate_at(self, steps: ArrayLike) -> Array:
        """The rate used for the step out of these rows."""
        return self.lr * self.plan.schedule.share(np.asarray(steps, dtype=float), self.planned_steps)

    @cached_property
    def last_rate(self) -> float:
        """The rate that further steps would use. For a schedule that cycles, that is its lowest recent rate."""
        return float(self.rates[self.steps // 2 :].min() if self.cycles else self.rate_at(self.steps))

    @cached_property
    def peak_rate(self) -> float:
        """The largest rate used. It is `lr` unless a warm-up is unfinished, or the schedule is the user's own."""
        return self.lr if self.plan.schedule == CONSTANT else float(self.rates[: self.steps or 1].max())

    @cached_property
    def cycles(self) -> bool:
        """Whether the schedule raises the rate again after lowering it."""
        if self.plan.schedule == CONSTANT:
            return False
        changes = np.diff(self.rates)
        return bool((np.logical_or.accumulate(changes < 0) & (changes > 0)).any())

    @property
    def has_decayed(self) -> bool:
        """Whether a schedule has taken away half the rate or more."""
        return self.last_rate <= self.peak_rate / 2 and not self.cycles

    @np.errstate(all="ignore")
    def gradients(self, steps: ArrayLike) -> Array:
        """The gradient used at these step numbers, in the descent's coordinates."""
        at = np.asarray(steps, dtype=int)
        if self.batch_gradients is not None:
            return self.batch_gradients[at]
        parts = np.array_split(at.ravel(), 1 + at.size // self.plan.stretch)
        gradients = np.concatenate([self.problem.gradient_at(self.points[part]) for part in parts])
        return gradients.reshape(*at.shape, len(self.plan.start))

    @cached_property
    def mismatch(self) -> Mismatch | None:
        """Where the problem's gradient disagrees with its loss: at the start, a step later, half-way or the end."""
        if not isinstance(self.problem, Function):
            return None
        return self.problem.mismatch(self.points[sorted({0, min(self.steps, 1), self.steps // 2, self.steps})])

    @property
    def nbytes(self) -> int:
        """The memory that the record takes."""
        return self.points.nbytes * (1 if self.batch_gradients is None else 2) + self.points[:, 0].nbytes

    def further_points(self, steps: int) -> Iterator[Array]:
        """Yield, in chunks, the points that more steps at the last rate would reach, up to a limit on the work."""
        plan = replace(self.plan, seed=self.plan.seed + 1)
        rates = repeat(np.full(len(plan.start), self.last_rate), 1 + min(steps, int(MAX_LOOKAHEAD / plan.effort)))
        iterates = islice(plan.updates_from(self.points[-1], self.state, rates), 1, None)
        while points := [point for point, _, _ in islice(iterates, WINDOW)]:
            yield np.array(points)

    def predict(self, x: ArrayLike) -> Array:
        """What the final fit gives for new inputs."""
        return as_fit(self.problem).predict(self.params, x)
