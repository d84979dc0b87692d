"""Carrying out a plan, and the `Run` that results."""

from dataclasses import fields
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np

from gdviz import checks
from gdviz.analysis.endings import ENDINGS, Verdict
from gdviz.analysis.line_scan import left_domain
from gdviz.analysis.plan import Plan, usable
from gdviz.analysis.record import Record
from gdviz.analysis.status import arrival, divergence, judge
from gdviz.core.problem import Problem
from gdviz.formula.function import Mismatch
from gdviz.i18n import _, ngettext
from gdviz.jobs import Job
from gdviz.number_format import fill

MOST_LISTED = 16  # More parameters than this are too many to read in a sentence.
FIRST_STRETCH = 128  # Most runs that overflow do so at once, so the first look comes early.


class Run(Record):
    """The record of a run, with its status and the reason for it."""

    @classmethod
    def copy_of(cls, run: Record) -> Self:
        """The same record as an instance of this class. It shares the arrays."""
        return cls(*(getattr(run, field.name) for field in fields(run)))

    @cached_property
    def verdict(self) -> Verdict:
        """How the run ended, and at which minimum if it converged."""
        return judge(self)

    @property
    def status(self) -> str:
        """One of converged, hovering, stalled, unfinished and diverged. It is a key, so it is not translated."""
        return ENDINGS[self.verdict.kind].status

    @property
    def diverged(self) -> bool:
        """Whether the status is diverged. This is quicker to find than the status."""
        return divergence(self) is not None

    @property
    def outcome(self) -> str:
        """The status for display, with detail where that helps, as in "stalled (saddle)"."""
        return _(ENDINGS[self.verdict.kind].outcome or self.status)

    @cached_property
    def decided_at(self) -> int:
        """The step at which the run converged, or the last step if it did not."""
        minimum = self.verdict.minimum
        return self.steps if minimum is None else arrival(self, minimum)

    @property
    def reason(self) -> str:
        """Why it has that status, in words."""
        if len(self.params) > MOST_LISTED:
            return self.verdict.reason
        ended = ngettext("It ended at {at} after {steps} step.", "It ended at {at} after {steps} steps.", self.steps)
        return f"{self.verdict.reason} {fill(ended, at=self.params, steps=self.steps)}"

    def __repr__(self) -> str:
        end = f"loss {self.loss[-1]:.4g}" if len(self.params) > MOST_LISTED else self.params
        return f"<Run {self.status} after {self.steps} steps at {end}>"


def describe_mismatch(mismatch: Mismatch) -> str:
    """Say where the user's gradient disagrees with central differences."""
    text = _(
        "The gradient you gave does not match the function. At {point} it gives {given} for the derivative with "
        "respect to {name}, but central differences give {measured}."
    )
    return fill(text, **mismatch._asdict())


def recording(plan: Plan, lr: float, steps: int, tol: float | None = None, lazily: bool = False) -> Job[Run]:
    """Run a plan and record every step. The loss is computed for many steps at once, which is far quicker.

    With `lazily`, a loss that reads every row is computed only when asked for, since it costs more than the steps do.
    """
    lr, steps = checks.positive("lr", lr), plan.check_steps(steps)
    tol = None if tol is None else checks.number("tol", tol, low=0)
    yield from plan.preparing()
    iterates = plan.iterates(np.full(len(plan.start), lr), steps)
    points, loss = np.empty((steps + 1, len(plan.start))), np.empty(steps + 1)
    gradients = np.empty_like(points) if plan.is_stochastic else None
    done, ending, keeps_all = 0, "steps", gradients is not None or tol is not None
    lazily = lazily and plan.problem.surface.far_curvature is not None and tol is None
    while done <= steps and ending == "steps":
        if done:
            yield done / (steps + 1)
        new = slice(done, min(done + (plan.stretch if done else min(plan.stretch, FIRST_STRETCH)), steps + 1))
        # Holding on to every gradient and state slows NumPy down, so it is done only when they may be needed.
        reached = [point for point, __, __ in islice(iterates, 0 if keeps_all else new.stop - done - 1)]
        rest, measured, states = zip(*islice(iterates, new.stop - done - len(reached)), strict=True)
        np.concatenate([*reached, *rest], out=points[new].reshape(-1))
        if gradients is not None:
            np.concatenate(measured, out=gradients[new].reshape(-1))
        cannot_overflow = lazily and abs(points[new]).max() < checks.LARGEST  # Such a loss cannot overflow there.
        loss[new] = 0 if cannot_overflow else plan.problem.loss_at(points[new])
        done, ending = _find_ending(plan.problem, points, loss, new, tol)
    state = states[done - 1 - new.start if ending == "tol" else -1]
    beyond = float(loss[done]) if ending == "overflow" else None
    if done <= steps:  # Let go of the room that was not used.
        points, loss = points[:done].copy(), loss[:done].copy()
        gradients = None if gradients is None else gradients[:done].copy()
    return Run(plan, lr, steps, tol, ending, points, None if lazily else loss, gradients, state, beyond)


def _find_ending(
    problem: Problem, points: checks.Array, loss: checks.Array, new: slice, tol: float | None
) -> tuple[int, str]:
    """Check the `new` steps for overflow, the domain and `tol`. Returns how many points to keep, and the ending."""
    done, ending = new.stop, "steps"
    if not (fine := usable(points[new], loss[new])).all():
        done = new.start + int(fine.argmin())
        ending = "domain" if left_domain(problem, points[done], points[done - 1]) else "overflow"
    since = max(new.start - 1, 0)
    if tol is not None and (small := np.flatnonzero(abs(np.diff(loss[since:done])) < tol)).size:
        return since + int(small[0]) + 2, "tol"
    return done, ending
