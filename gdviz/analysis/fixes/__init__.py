"""Finding a change of settings that makes a run converge. Each is tested first, and the cheapest is offered."""

from dataclasses import replace

from gdviz.analysis import noise, rates
from gdviz.analysis.fixes.candidates import method_changes, rate_changes
from gdviz.analysis.fixes.changes import (
    NO_CHANGE,
    Fix,
    change,
    changed_plan,
    first_that,
    rerunning,
    use_decay,
    use_rate,
)
from gdviz.analysis.fixes.fit_quality import dropping_bad_fits
from gdviz.analysis.fixes.trials import ROUNDS, by_formula, confirming, is_affordable, is_fixed, trying_in_rounds
from gdviz.analysis.noise import jitter
from gdviz.analysis.run import Run
from gdviz.core.schedules import CosineDecay
from gdviz.i18n import _, ngettext
from gdviz.jobs import Job

NOISE_REDUCTION = 2  # A fix for hovering must divide the jitter by this.
TOO_FAST = ("bouncing", "thrown", "diverged", "overshooting")  # The cases that blame the rate for being large.


def find_fix(run: Run, case: str, scalable: bool, switchable: bool) -> Job[Fix | None]:
    """The cheapest change that fixes a run when it is tested."""
    problem = run.problem
    if case == "hovering":
        return (yield from _reducing_noise(run))
    healthy = run.status == "converged" and case != "zigzagging"
    if healthy or case in ("not started", "wrong gradient") or (case == "no minimum" and problem.surface.convex):
        return None
    steps_never_shrink = run.plan.optimiser.stride or not problem.surface.smooth
    if case == "bouncing" and steps_never_shrink and (fix := (yield from _trying_decay(run))):
        return fix
    is_too_fast = case in TOO_FAST and not problem.surface.convex and not run.plan.optimiser.stride
    is_too_fast |= case == "noisy" and not run.has_decayed and noise.added_noise_dominates(run)
    for base in method_changes(run, case, switchable):
        plan = changed_plan(run.plan, base.changes)
        yield from plan.preparing()
        if scalable and (scaled_problem := plan.problem.surface.standardised):
            yield from replace(plan, problem=scaled_problem).preparing()
        candidates = [base + one for one in rate_changes(run, plan, case, scalable)]
        candidates = yield from dropping_bad_fits(run, candidates)
        if is_too_fast and not base.changes:
            candidates = [one for one in candidates if one.changes.get("lr", 0) <= run.lr or "start" in one.changes]
        if fix := (yield from trying_in_rounds(run, candidates)) or by_formula(run, candidates):
            return fix
    return (yield from _stopping_divergence(run)) if case == "diverged" else None


def _trying_decay(run: Run) -> Job[Fix | None]:
    """Try only adding a decay schedule, which is usually enough when steps do not shrink with the gradient."""
    fix = use_decay(run.plan).with_steps(run, run.planned_steps)
    worth_trying = is_affordable(run, run.plan, run.planned_steps)
    return fix if worth_trying and (yield from confirming((yield from rerunning(run, fix.changes)), run)) else None


def _stopping_divergence(run: Run) -> Job[Fix | None]:
    """Find a learning rate that only stops the divergence, for when no candidate reaches a minimum."""
    steps = run.planned_steps if is_affordable(run, run.plan, run.planned_steps) else ROUNDS[0][0]
    safe, text = rates.automatic_rate(run.plan), _("Only stop the divergence: use learning rate {lr}")
    fixes = [change(text, lr=rates.rounded(rate)).with_steps(run, steps) for rate in (safe, safe / 10)]
    return first_that(lambda trial: trial.status != "diverged", run, fixes)


def _reducing_noise(run: Run) -> Job[Fix | None]:
    """Find the cheapest change that halves a hovering run's excess loss and ends near the best loss."""
    plan, steps = run.plan, run.planned_steps if run.ending == "steps" else min(run.planned_steps, 4 * run.steps)
    decay = use_decay(plan)
    tries = [(decay, steps), (decay, 4 * steps)] if plan.schedule != CosineDecay() else []
    tries.append((use_rate(rates.rounded(run.lr / 4)), 4 * steps))
    if (size := 8 * (plan.batch_size or 1)) < run.problem.rows:
        text = ngettext("Use batches of {batch_size} example", "Use batches of {batch_size} examples", size)
        tries.append((change(text, batch_size=size), steps))
    tries += [(decay if plan.schedule != CosineDecay() else NO_CHANGE, n * steps) for n in (10, 40)]
    fixes = [one.with_steps(run, n) for one, n in tries if is_affordable(run, changed_plan(plan, one.changes), n)]
    return first_that(lambda trial: is_fixed(trial, run) and NOISE_REDUCTION * jitter(trial) < jitter(run), run, fixes)
