"""Sentences that several explanations share. One that may not apply is returned in a list, which is then empty."""

import numpy as np

from gdviz.analysis import critical_points, line_scan, rates
from gdviz.analysis.diagnosis.conditioning import curvature_ratio
from gdviz.analysis.run import Run
from gdviz.checks import Array
from gdviz.core.problem import Problem
from gdviz.core.schedules import CONSTANT
from gdviz.i18n import _, ngettext
from gdviz.number_format import fill, format_apart, format_point
from gdviz.numerics import ROUNDING

Explanation = tuple[str, list[str]]  # A case and its sentences.


def quotes_scaled(problem: Problem) -> bool:
    """Whether the readout has only the scaled parameters, so that a sentence beside it should quote those."""
    return len(problem.names) > 2 and problem.point_names != problem.names


def quoted(run: Run, step: int) -> str:
    """The parameters at a step, as the readout has them. Scaled values are marked by their names."""
    if quotes_scaled(run.problem):
        return f"({run.problem.point_names[0]}, …) = {format_point(run.points[step])}"
    return format_point(run.problem.to_params(run.points[step]))


def remaining_error(run: Run) -> str:
    """Say how far the run is from converging: by its worst parameter, or else its loss, or else its gradient."""
    problem = run.problem
    if problem.optimum is None:
        gradient = problem.gradient_at(run.points[-1])
        if not np.isfinite(gradient).all():
            return _("The gradient has no value here.")
        return fill(_("The gradient is still {gradient:2}."), gradient=gradient)
    if not problem.surface.unique:
        loss, best = format_apart(run.loss[-1], problem.best_loss or 0.0)
        text = _("The loss is {loss}, and the lowest possible is {best}, which many answers share.")
        return fill(text, loss=loss, best=best)
    names, now, optimum = problem.names, run.params, problem.optimum
    size = np.maximum(abs(optimum), abs(now)) + 1e-300
    if quotes_scaled(problem):  # Scaled parameters can be compared as they are.
        names, now, optimum, size = problem.point_names, run.points[-1], problem.to_point(optimum), np.ones(())
        optimum = np.where(abs(optimum) < ROUNDING * abs(optimum).max(), 0.0, optimum)
    i = int((abs(now - optimum) / size).argmax())
    value, best = format_apart(now[i], optimum[i])
    return fill(_("So far {name} is {value} and should be {best}."), name=names[i], value=value, best=best)


def steps_left(run: Run) -> list[str]:
    """Say about how many more steps are needed, where there is a formula for that."""
    if run.plan.schedule != CONSTANT or run.plan.batch_size or not rates.has_formula(run.plan):
        return []
    left = rates.steps_needed(run.plan, run.peak_rate, run.points[-1], next(run.further_points(1), [None])[0])
    if not (left and left < np.inf):
        return []
    steps = int(float(f"{left:.2g}"))
    text = ngettext("It needs about {steps} more step.", "It needs about {steps} more steps.", steps)
    return [fill(text, steps=steps if steps < 1e12 else float(steps))]


def too_fast(run: Run, limit: float) -> str:
    """Say how the learning rate compares with the stability limit."""
    if run.peak_rate <= limit:
        text = _("The learning rate {rate} is {percent}% of the stability limit ({limit}), so steps overshoot.")
        return fill(text, rate=run.peak_rate, percent=int(100 * run.peak_rate / limit + 1e-9), limit=limit)
    if size := run.plan.batch_size:
        text = ngettext(
            "The learning rate {rate} is above {limit}, the stability limit for batches of {size} example.",
            "The learning rate {rate} is above {limit}, the stability limit for batches of {size} examples.",
            size,
        )
    elif run.plan.optimiser.momentum:
        text = _("The learning rate {rate} is above the stability limit of {limit} for {optimiser}.")
    else:
        text = _("The learning rate {rate} is above the stability limit of {limit}.")
    rate, most = format_apart(run.peak_rate, limit)
    return fill(text, rate=rate, limit=most, size=size, optimiser=_(run.plan.optimiser.title))


def newton_overshoot(run: Run) -> str:
    """Say why Newton's method increased the loss. On a quadratic at a safe rate, only rounding error can do that."""
    if run.peak_rate > 2 and not run.plan.batch_size:
        text = _(
            "The learning rate {rate} is above 2, so even on a quadratic loss each Newton step would overshoot more "
            "than the last."
        )
        return fill(text, rate=run.peak_rate)
    if run.problem.surface.quadratic and not run.plan.batch_size:
        text = _(
            "The Hessian is so ill-conditioned (condition number {condition:2}) that rounding errors make each step "
            "wrong."
        )
        return fill(text, condition=curvature_ratio(run.problem.curvature(run.points[-1])[0]))
    if run.problem.curvature(run.plan.origin)[0][-1] < 0:
        text = _("{optimiser} went uphill: where the curvature is negative, dividing by it reverses the step.")
        return fill(text, optimiser=_(run.plan.optimiser.title))
    return _("Newton's method assumes that the curvature stays the same, and here that makes its steps too long.")


def uphill_step(run: Run) -> list[str]:
    """Name the step that raised the loss most, if the run is still above its start or has a far smaller gradient."""
    plan = run.plan
    if plan.problem.surface.quadratic or plan.batch_size or plan.optimiser.reads or run.loss[-1] <= run.loss.min():
        return []
    step = int(np.diff(run.loss).argmax())
    before, now = abs(run.gradients([step, run.steps])).max(axis=1)
    flatter = bool(now < critical_points.NEARLY_FLAT * before and run.loss[-1] > run.loss[step])
    if not flatter and run.loss[-1] <= run.loss[0]:
        return []
    text = _(
        "Step {step} overshot and went uphill, from {here} to {there}, because the learning rate {rate} was too large."
    )
    overshot = fill(text, rate=run.peak_rate, step=step + 1, here=quoted(run, step), there=quoted(run, step + 1))
    if flatter:
        return [overshot, _("The gradient is much smaller there, so the run now moves very slowly.")]
    return [overshot]


def valley_jump(run: Run) -> list[str]:
    """Name the step that jumped over a valley, if that valley is lower than every point of the run."""
    if run.problem.surface.convex or not (jumped := line_scan.jumped_valley(run.problem, run.points, run.loss)):
        return []
    step, place = jumped
    where, loss = run.problem.to_params(place), float(run.problem.loss_at(place))
    text = _(
        "With learning rate {rate}, step {step} jumped over a valley near {where:3}, where f = {loss:3}. That is lower "
        "than any point that the run reached."
    )
    return [fill(text, step=step + 1, rate=run.peak_rate, where=where, loss=loss)]


def flat_minimum(run: Run, at: Array) -> list[str]:
    """Say that the minimum has zero curvature, if it does and the steps are proportional to the gradient."""
    plan = run.plan
    slowed = plan.optimiser.is_linear and not plan.problem.surface.convex
    text = _(
        "The minimum is very flat: the gradient shrinks faster than the distance to it, so the steps become very "
        "small near it."
    )
    return [text] if slowed and critical_points.has_flat_minimum(plan.problem, at, plan.origin) else []
