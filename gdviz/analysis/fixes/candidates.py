"""The changes that are worth trying on a run that has not converged. Their number of steps is chosen later."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from gdviz.analysis import rates
from gdviz.analysis.fixes.changes import NO_CHANGE, PENALTIES, Fix, change, use_decay, use_rate
from gdviz.analysis.plan import Plan, can_start
from gdviz.analysis.run import Run
from gdviz.core.optimisers import Newton, Optimiser, Plain
from gdviz.core.schedules import CONSTANT, CosineDecay
from gdviz.i18n import _
from gdviz.memo import copy_with
from gdviz.number_format import fill

SAME = 0.2  # Rates within this share of each other are not worth telling apart.
NUDGE = 0.1  # As a share of the start's size.


def method_changes(run: Run, case: str, switchable: bool) -> Iterator[Fix]:
    """Changes of optimiser, start or penalty, each to be combined with all the `rate_changes`. No change is first."""
    plan, problem, surface = run.plan, run.problem, run.problem.surface
    if case == "weight decay":
        yield change(_("Turn weight decay off"), optimiser=copy_with(plan.optimiser, weight_decay=0.0))
        return
    penalties = [change(_("Add L2 regularisation, λ = {l2}"), l2=l2) for l2 in PENALTIES]
    if surface.endless:
        yield from penalties
        if switchable and not plan.batch_size and plan.optimiser != Newton():
            yield from (_use_optimiser(Newton()) + penalty for penalty in penalties)
        return
    yield NO_CHANGE
    if run.status == "converged":
        return
    if not surface.smooth and (plan.start != (start := rates.usual_start(problem))).any():
        # From far away, steps that never shrink are either too short or too long.
        yield change(_("Start from a constant prediction"), start=start)
    if switchable and plan.optimiser.reads:
        yield _use_optimiser(Plain())
    elif switchable and surface.smooth and not plan.batch_size and (surface.reads_rows or surface.degree > 1):
        yield _use_optimiser(Newton())
    if surface.degree > 1 and not surface.l2:
        yield from penalties


def rate_changes(run: Run, plan: Plan, case: str, scalable: bool) -> Iterator[Fix]:
    """Changes of learning rate, schedule and scaling, and small moves of the start. The smallest change is first."""
    problem, safe = plan.problem, rates.automatic_rate(plan)
    if plan.optimiser != run.plan.optimiser or plan.start is not run.plan.start:
        yield use_rate(safe)
    elif case in ("saddle", "maximum", "plateau"):
        for side in (NUDGE, -NUDGE):
            start = plan.start + side * np.maximum(abs(plan.start), 1) * np.linspace(1, 2, len(plan.start))
            if can_start(problem, start):
                yield change(_("Move the start a little"), start=start)
    elif run.status != "converged":
        yield NO_CHANGE
    if best := rates.has_formula(plan) and rates.best_rate(plan, plan.origin):
        tries = [safe, min(best, (rates.exact_limit(plan) or 0) / 2), 0.9 * best]
    else:
        tries = [safe * times for times in (1, 2, 4, 10, 1 / 4, 1 / 20)] + [run.lr * 10, run.lr / 4]
    if bold := rates.bold_rate(plan):
        tries.append(bold)
    for rate in dict.fromkeys(map(rates.rounded, tries)):
        if abs(rate - run.lr) > SAME * run.lr:
            yield use_rate(rate)
    if plan.schedule != CONSTANT:
        yield change(_("Use constant learning rate {lr}"), schedule=CONSTANT, lr=bold or safe)
    # Noise, kinks and steps of a fixed size never settle at a constant rate.
    if needs_decay := bool(plan.is_stochastic or plan.optimiser.stride or not problem.surface.quadratic):
        if plan.schedule != CosineDecay():
            yield use_decay(plan)
        for rate in dict.fromkeys((3 * safe, 30 * max(safe, run.lr) if plan.optimiser.stride else 3 * safe)):
            yield change(_("Decay the learning rate from {lr}"), schedule=CosineDecay(), lr=rates.rounded(rate))
    if scalable and problem.surface.standardised:
        scaled = replace(plan, problem=problem.surface.standardised)
        usual, standardise = rates.automatic_rate(scaled), partial(change, scaling="standardise")
        yield standardise(_("Standardise and use learning rate {lr}"), lr=usual)
        if (bold := rates.bold_rate(scaled)) and plan.schedule == CONSTANT:
            yield standardise(_("Standardise and use learning rate {lr}"), lr=bold)
        elif bold:
            yield standardise(_("Standardise and use constant learning rate {lr}"), lr=bold, schedule=CONSTANT)
        if needs_decay:
            yield standardise(_("Standardise and decay the learning rate from {lr}"), lr=usual, schedule=CosineDecay())
    if case in ("plateau", "flat ground") and can_start(problem, start := rates.usual_start(problem)):
        rate = rates.automatic_rate(replace(plan, start=start))
        yield change(_("Start from {start} with learning rate {lr}"), start=start, lr=rate)


def _use_optimiser(optimiser: Optimiser) -> Fix:
    return Fix(fill(_("Switch to {optimiser}"), optimiser=_(optimiser.title)), {"optimiser": optimiser})
