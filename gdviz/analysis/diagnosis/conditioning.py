"""Sentences about an ill-conditioned problem, and whether scaling, correlation or a high degree causes it."""

from dataclasses import replace

import numpy as np

from gdviz.analysis import critical_points, line_scan, rates
from gdviz.analysis.record import WINDOW
from gdviz.analysis.run import Run
from gdviz.checks import Array
from gdviz.core.problem import Problem
from gdviz.i18n import _
from gdviz.number_format import fill, format_apart

NARROW = 50  # At this condition number even the best plain rate needs some 200 steps.
IMPROVEMENT = 3  # Scaling is to blame if standardising would make things this many times better.
SLOW_RATE = 0.2  # Below this rate × curvature, a tenth of the limit, it is the rate that is slow and not the valley.
SAFE_STEPS = 10  # A valley that ends within so many steps at a safe rate does not slow a run.
OVERESTIMATE = 1000  # A curvature that overestimates the distance to the minimum this much is misleading.


def condition_number(problem: Problem, at: Array) -> float | None:
    """The condition number of the Hessian at a point, or None unless the loss is smooth and locally convex there."""
    values = problem.curvature(at)[0]
    if values[-1] < 0 or values[0] == 0 or not problem.surface.smooth or problem.surface.degenerate:
        return None
    return float(values[0] / values[-1]) if values[-1] else np.inf


def low_limit(run: Run) -> list[str]:
    """Say that the features are unscaled, if that is why the stability limit is so low."""
    if (scaled := run.problem.surface.standardised) is None:
        return []
    # The limits are compared on all rows, since measuring the scaled problem's noise would take a pass over them.
    now, if_scaled = (rates.curvatures(plan, plan.origin)[0] for plan in (run.plan, replace(run.plan, problem=scaled)))
    text = _(
        "The limit is this low because the features are not scaled, which makes the curvature {times:2} times as large."
    )
    return [fill(text, times=float(now / if_scaled))] if now > IMPROVEMENT * if_scaled else []


def narrow_valley(run: Run) -> list[str]:
    """Say that the problem is ill-conditioned, and why, if that is what slows the run."""
    problem, end = run.problem, run.points[-1]
    values, directions = problem.surface.smoothed_curvature(end)
    if not curvature_ratio(values) >= NARROW or run.plan.optimiser.reads == "curvature":  # Newton is unaffected.
        return []
    gradient, moves = problem.gradient_at(end), np.diff(run.points[-WINDOW:], axis=0)
    rate_curvature = values[0] * np.linalg.norm(moves, axis=1).max(initial=0) / np.linalg.norm(gradient)
    hopeless = problem.surface.convex and curvature_ratio(values) >= NARROW**2  # No rate would do.
    to_go = abs(directions @ gradient / values)[values != 0]
    if not hopeless and not (rate_curvature >= SLOW_RATE and (run.plan.batch_size or to_go.argmax())):
        return []
    if not problem.surface.convex and not _is_long_valley(problem, end):
        return []
    return _why_narrow(run, float(np.round(curvature_ratio(values))))


def _why_narrow(run: Run, condition: float) -> list[str]:
    """Say whether unscaled features, correlated features or a high degree cause this condition number."""
    problem, scaled, powers = run.problem, run.problem.surface.standardised, high_degree(run)
    if_scaled = _condition_at(scaled, run.params) if scaled else condition
    text = _(
        "The loss surface is a narrow valley (condition number {condition:5}) because the features are not scaled."
    )
    unscaled = [fill(text, condition=condition)] if condition > IMPROVEMENT * if_scaled else []
    if if_scaled >= NARROW and powers:
        also = _("Even with scaling, a high degree is ill-conditioned, because the powers of x are very similar.")
        return [*unscaled, also] if unscaled else powers
    features, names = problem.surface.features, problem.surface.meanings
    first, second, correlation = features.most_correlated if features and features.intercept else (0, 0, 0.0)
    if features and correlation and NARROW <= if_scaled <= IMPROVEMENT * features.condition:
        if unscaled:
            text = _("They are also correlated, especially “{first}” and “{second}” (r = {r}).")
        else:
            text = _(
                "The loss surface is a narrow valley (condition number {condition:5}) because the features are "
                "correlated, especially “{first}” and “{second}” (r = {r}). Scaling cannot fix that."
            )
        r = format_apart(correlation, np.sign(correlation), 3)[0]
        return [*unscaled, fill(text, condition=condition, first=names[first], second=names[second], r=r)]
    text = _(
        "The loss surface is a narrow valley (condition number {condition:3}): a learning rate that is stable in the "
        "steep direction is slow in the flat direction."
    )
    return (unscaled or [fill(text, condition=condition)]) + powers


def _is_long_valley(problem: Problem, point: Array) -> bool:
    """Whether a high condition number at a point means a long valley. On a cone, a kink or a network it does not."""
    if problem.surface.degenerate:
        return False
    values, way = problem.curvature(point)[0], line_scan.flattest_direction(problem, point)
    if (len(point) > 2 and values[-1] <= 0) or critical_points.is_kink(problem, point):
        return False
    if not (scan := line_scan.scan_downhill(problem, point, way)):
        return False
    length, slope = np.linalg.norm(scan.place - point), -way @ problem.gradient_at(point)
    return bool(SAFE_STEPS * slope / values[0] < length > slope / abs(values).min() / OVERESTIMATE)


def high_degree(run: Run) -> list[str]:
    """Say that a polynomial's degree is to blame, if the fit is ill-conditioned even after standardising."""
    problem, features = run.problem, run.problem.surface.features
    if problem.surface.degree == 1 or not features or features.condition < NARROW:
        return []
    params = run.params if problem.optimum is None else problem.optimum
    condition = _condition_at(problem.surface.standardised or problem, params)
    text = _(
        "Degree {degree} is ill-conditioned (condition number {condition:3}): the powers of x are so similar that the "
        "loss surface is a narrow valley even with scaling. A lower degree or more L2 regularisation makes it wider."
    )
    return [fill(text, degree=problem.surface.degree, condition=condition)] if condition >= NARROW else []


def singular_hessian(run: Run) -> list[str]:
    """Say that the Hessian is singular, if it is and the optimiser inverts it."""
    if run.plan.optimiser.reads != "curvature" or (values := run.problem.curvature(run.points[-1])[0]).all():
        return []
    if values.any():
        text = _(
            "The Hessian is singular: in some direction the curvature is too small to measure, and {optimiser} takes "
            "no step in that direction."
        )
    else:
        text = _(
            "The Hessian is singular: the curvature here is too small to measure, so {optimiser} cannot divide by it."
        )
    return [fill(text, optimiser=_(run.plan.optimiser.title))]


def _condition_at(problem: Problem, params: Array) -> float:
    return curvature_ratio(problem.surface.smoothed_curvature(problem.to_point(params))[0])


def curvature_ratio(values: Array) -> float:
    """The largest curvature divided by the smallest that is not zero."""
    return float(values[0] / abs(values[values != 0]).min()) if values[0] > 0 else 1.0
