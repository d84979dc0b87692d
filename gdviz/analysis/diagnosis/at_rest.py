"""Explanations of a run that has stopped moving: at a minimum, at another critical point, or on a slope."""

import numpy as np

from gdviz.analysis import critical_points, line_scan, oscillation
from gdviz.analysis.diagnosis import causes
from gdviz.analysis.run import Run
from gdviz.checks import Array
from gdviz.core.problem import Problem
from gdviz.i18n import N_, _, ngettext
from gdviz.number_format import fill, format_point
from gdviz.numerics import CLOSE, tolerance

_STUCK = {
    "plateau": N_(
        "Stuck on a plateau (a flat region) at {where}. The gradient has vanished here, but this is not a minimum."
    ),
    "saddle": N_("Stuck on a saddle point at {where}. The gradient has vanished here, but this is not a minimum."),
    "maximum": N_("Stuck on a maximum at {where}. The gradient has vanished here, but this is not a minimum."),
}


def converged(run: Run, limit: float | None, best: float | None) -> causes.Explanation:
    """Say where a run converged, and how soon."""
    kind, where, steps = run.verdict.kind, _displayed_params(run), run.decided_at
    if kind == "tie":
        found = fill(_("This run found one of the best answers: {where}."), where=where)
        return "no unique answer", [found, _why_tied(run.problem)]
    if (lower := run.verdict.lower) is not None:
        return kind, [_local_minimum(run, lower), *causes.valley_jump(run)]
    if kind == "minimum":
        settled = fill(_("Converged to a minimum at {where}, where f = {loss}."), **_point_and_loss(run))
        reach = critical_points.search_area(run.points[-1])[1]
        searched = fill(_("A search up to about {reach} away in each direction found no lower point."), reach=reach)
        return kind, [settled] if run.problem.surface.convex else [settled, searched]
    if not steps:
        return "converged", [fill(_("It started at the minimum, to within 0.1%, and ended at {where}."), where=where)]
    # The best rate zigzags too, so only a larger one is faulted.
    if limit and best and run.rate_at(steps - 1) > 1.02 * best and oscillation.zigzags(run):
        text = ngettext(
            "It converged in {steps} step, on a zigzag path.", "It converged in {steps} steps, on a zigzag path.", steps
        )
        return "zigzagging", [fill(text, steps=steps), causes.too_fast(run, limit)]
    text = ngettext(
        "It came within 0.1% of the exact answer after {steps} step, and ended at {where}.",
        "It came within 0.1% of the exact answer after {steps} steps, and ended at {where}.",
        steps,
    )
    if causes.quotes_scaled(run.problem):  # The point would need its names, which leave no room.
        text = ngettext(
            "It came within 0.1% of the exact answer after {steps} step.",
            "It came within 0.1% of the exact answer after {steps} steps.",
            steps,
        )
    return "converged", [fill(text, steps=steps, where=where)]


def _local_minimum(run: Run, lower: Array) -> str:
    if (pole := line_scan.pole_beside(run.problem, lower, run.points[-1])) is None:
        text = _("Converged to a local minimum at {where}, where f = {loss}. The function is lower near {lower:3}.")
    else:
        text = _("Converged to a local minimum at {where}, where f = {loss}. At a pole near {lower:3}, f falls to −∞.")
    return fill(text, **_point_and_loss(run), lower=lower if pole is None else pole)


def _why_tied(problem: Problem) -> str:
    """Say why the minimum is not unique."""
    surface = problem.surface
    if not problem.rows:
        return _("The function is constant, so there is no unique answer.")
    if surface.l2 or not surface.features or surface.features.rank == len(problem.names):
        return _(
            "The loss is flat at its minimum, where as many points are above the fit as below it, so there is no "
            "unique answer."
        )
    if surface.degree == 1:
        return _("A feature is constant or is a combination of the others, so there is no unique answer.")
    text = _(
        "At degree {degree}, some terms are combinations of the others on this data, exactly or to within rounding, so "
        "no unique answer can be found."
    )
    return fill(text, degree=surface.degree)


def at_critical_point(run: Run) -> list[str]:
    """Explain a run that stopped on a plateau, a saddle point or a maximum."""
    optimiser, stuck = run.plan.optimiser, fill(_(_STUCK[run.verdict.kind]), where=_displayed_params(run))
    if run.verdict.kind == "plateau":
        return [stuck, *causes.uphill_step(run)]
    if optimiser.reads != "curvature" or (run.points[-1] == run.points[0]).all():
        return [stuck]
    why = _("{optimiser} moves towards a nearby point with zero gradient, whether it is a minimum or not.")
    return [stuck, fill(why, optimiser=_(optimiser.title))]


def stopped_on_slope(run: Run) -> list[str]:
    """Explain why Newton's method or a line search stopped where the gradient is not zero."""
    stopped = fill(_("Stopped at {where}, before reaching a minimum."), where=causes.quoted(run, -1))
    if run.verdict.kind == "singular":
        went_uphill = run.loss[-1] > run.loss[0] and not run.problem.surface.quadratic
        return [stopped, causes.newton_overshoot(run)] if went_uphill else [stopped]
    if run.problem.surface.smooth:
        why = _(
            "The line search found no step that lowers the loss: the loss has a sharp corner here, or the decrease is "
            "smaller than the rounding error."
        )
    else:
        why = _("The loss has a sharp corner here, so no step against the gradient lowers it by a measurable amount.")
    return [stopped, why]


def _displayed_params(run: Run) -> Array:
    """The final parameters, with 0 for any that are within tolerance of 0, unless the known optimum is elsewhere."""
    optimum = run.problem.optimum
    vanished = abs(run.params) <= tolerance(0 * run.params, run.problem.to_params(run.departure))
    return np.where(vanished & (optimum is None or optimum == 0), 0.0, run.params)


def _point_and_loss(run: Run) -> dict[str, str | float]:
    """The final point and loss for display. The point gets enough digits to give that loss when substituted."""
    end = run.loss[-1]
    for where, digits in ((_displayed_params(run), 4), *((run.params, digits) for digits in range(4, 16))):
        loss = float(run.problem.loss_at(run.problem.to_point(np.array([float(f"{x:.{digits}g}") for x in where]))))
        if loss <= end + CLOSE / 10 * (run.loss[0] - end or abs(end)):
            break
    return {"where": format_point(where, digits), "loss": min(end, loss)}


def at_domain_edge(run: Run) -> list[str]:
    """Say whether the function or its gradient had no value."""
    if np.isfinite(run.gradients(run.steps)).all():
        text = _("Stopped at {where}: the next step leaves the domain, so f has no value there.")
    else:
        text = _("Stopped at {where}, at the edge of the domain: the gradient has no value there.")
    return [fill(text, where=run.params)]
