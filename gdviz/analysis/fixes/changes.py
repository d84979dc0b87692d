"""A `Fix`, which is some changes to a run's settings, and ways to try a list of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gdviz.analysis.plan import Plan
from gdviz.analysis.run import Run, recording
from gdviz.core.fit import Fit, as_fit
from gdviz.core.schedules import CONSTANT, CosineDecay
from gdviz.i18n import _, ngettext
from gdviz.jobs import Job, finish, part_of
from gdviz.memo import memoised
from gdviz.number_format import fill

PENALTIES = (0.01, 0.1, 1e-3, 1e-4, 1e-5, 1e-6, 1e-8)  # The usual one, one that widens any valley, then gentler ones.


@dataclass(frozen=True, eq=False)
class Fix:
    """A label for a button, and the arguments of `descend` (or of the fit, such as `l2`) that it changes."""

    label: str
    changes: dict[str, Any]

    def apply(self, run: Run) -> Run:
        """Run again with the changes made."""
        return run.copy_of(finish(rerunning(run, self.changes)))

    def __add__(self, other: "Fix") -> "Fix":
        return Fix(" · ".join(filter(None, [self.label, other.label])), self.changes | other.changes)

    def with_steps(self, run: Run, steps: float) -> "Fix":
        """The same fix for `steps` steps. It turns `tol` off, since that can stop a run too early."""
        whole = self
        if steps != run.planned_steps:
            whole += change(ngettext("Run {steps} step", "Run {steps} steps", steps), steps=int(steps))
        if run.tol is not None:
            whole += change(_("Turn tol off"), tol=None)
        return whole


NO_CHANGE = Fix("", {})


def change(label: str, **changes: Any) -> Fix:
    """A fix whose label has its `{names}` filled in from the changes."""
    return Fix(fill(label, **changes), changes)


def use_rate(lr: float) -> Fix:
    return change(_("Use learning rate {lr}"), lr=lr)


def use_decay(plan: Plan) -> Fix:
    label = _("Use learning rate decay") if plan.schedule == CONSTANT else _("Switch to cosine decay")
    return change(label, schedule=CosineDecay())


def changed_plan(plan: Plan, changes: dict[str, Any]) -> Plan:
    """The plan with a fix's changes applied."""
    kept = {name: changes[name] for name in ("start", "schedule", "batch_size", "optimiser") if name in changes}
    if plan.problem.surface.anonymous:  # One network's weights mean nothing in another, so it starts anew.
        own = {name: changes[name] for name in ("hidden", "activation", "init", "scaling", "l2") if name in changes}
        fit = as_fit(plan.problem).changed(**own)
        return replace(plan, problem=fit, start=fit.start if own.keys() - {"l2"} else plan.start, **kept)
    problem = _penalised(as_fit(plan.problem), changes["l2"]) if "l2" in changes else plan.problem
    problem = (problem.surface.standardised if "scaling" in changes else None) or problem
    return replace(plan, problem=problem, **kept)


@memoised
def _penalised(fit: Fit, l2: float) -> Fit:
    return fit.changed(l2=l2)


def rerunning(run: Run, changes: dict[str, Any]) -> Job[Run]:
    """The run again, with a fix's changes."""
    given: dict[str, Any] = {"lr": run.lr, "steps": run.planned_steps, "tol": run.tol} | changes
    return recording(changed_plan(run.plan, changes), given["lr"], given["steps"], given["tol"])


def first_that(works: Callable[[Run], bool], run: Run, fixes: Sequence[Fix]) -> Job[Fix | None]:
    """Try the fixes in turn, and return the first whose run `works`."""
    return lowest(lambda trial: 0 if works(trial) else np.inf, run, fixes, np.inf, enough=1)


def lowest(
    loss_of: Callable[[Run], float], run: Run, fixes: Sequence[Fix], to_beat: float, enough: float = 0
) -> Job[Fix | None]:
    """The fix whose run has the lowest loss, if that is below `to_beat`. One that is below `enough` ends the search."""
    best = None
    for i, fix in enumerate(fixes):
        if fix.changes.get("steps", run.planned_steps) > changed_plan(run.plan, fix.changes).max_steps:
            continue
        trial = yield from part_of(rerunning(run, fix.changes), i, len(fixes))
        loss = loss_of(trial)
        if loss < to_beat:
            best, to_beat = fix, loss
            if loss < enough:
                break
    return best
