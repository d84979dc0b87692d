"""Deciding whether a run converged, is hovering, stalled, is unfinished or diverged, whatever stopped it."""

from dataclasses import replace

import numpy as np

from gdviz.analysis import critical_points, line_scan, noise, rates
from gdviz.analysis.critical_points import is_parabolic
from gdviz.analysis.endings import Verdict
from gdviz.analysis.plan import SLICE, Plan, usable
from gdviz.analysis.record import WINDOW, Record
from gdviz.analysis.training import training_of
from gdviz.checks import Array, Rows
from gdviz.memo import memoised
from gdviz.numerics import OF_THE_WAY, ROUNDING, tolerance

HORIZON = 2000  # A converged run must stay near the minimum for this many more steps, or its own length if longer.
BLOWN_UP = 1000  # An error this many times what the run began with is divergence, not an overshoot.


@np.errstate(all="ignore")
def judge(record: Record) -> Verdict:
    """Decide how a finished run ended. The first test that applies is used."""
    plan, problem, end = record.plan, record.problem, record.points[-1]
    if training := training_of(record):
        return Verdict(training.kind)
    if kind := divergence(record):
        return Verdict(kind)
    if problem.surface.endless:
        return Verdict("tol" if record.ending == "tol" else "separable")
    found = _verdict_at(_with_true_gradient(record), end, record.departure)
    if record.ending == "domain":
        at_tip = found and found.minimum is not None and critical_points.is_cone_tip(problem, end)
        return found if found and at_tip else Verdict("domain")
    if found and found.minimum is not None and _stays(record, found.minimum):
        return found
    if found and found.minimum is None and _settles_near(record, end):
        return found
    if plan.noise and noise.hovered_minimum(record) is not None:
        return Verdict("gradient noise")
    if noise.is_hovering(record):
        return Verdict("noise floor")
    if not found and (kind := _stopped_on_slope(record)):
        return Verdict(kind)
    if not found or found.minimum is None or record.ending != "steps" or plan.is_stochastic:
        return Verdict(record.ending)
    is_flat_ahead = not any(problem.gradient_at(points).any() for points in record.further_points(HORIZON))
    return Verdict("coasting" if is_flat_ahead and not plan.optimiser.weight_decay else "passing")


def _with_true_gradient(record: Record) -> Plan:
    """The run's plan, with numerical gradients in place of the user's if those disagree with the loss."""
    return replace(record.plan, problem=record.mismatch.mended) if record.mismatch else record.plan


def _stopped_on_slope(record: Record) -> str | None:
    """The kind of ending if a line search or Newton's method stopped where the gradient is not zero."""
    plan, problem, end = record.plan, record.problem, record.points[-1]
    if not plan.optimiser.reads or plan.is_stochastic or not record.steps or record.has_decayed:
        return None
    gradient = problem.gradient_at(end)
    direction = plan.optimiser.steer(gradient, problem, end, np.full(len(end), record.last_rate))
    if plan.optimiser.reads == "loss":
        return "no step" if gradient.any() and not direction.any() else None
    at_rest = (abs(direction) <= OF_THE_WAY * tolerance(end, plan.origin)).all()
    return "singular" if at_rest and gradient.any() and not problem.curvature(end)[0].all() else None


def _verdict_at(plan: Plan, end: Array, origin: Array) -> Verdict | None:
    """The verdict if a run were to stay at this point, or None if it is not near a critical point."""
    problem = plan.problem
    if plan.bottom is not None and problem.surface.is_near(end, plan.bottom, origin):
        return Verdict("optimum" if problem.surface.unique else "tie", plan.bottom)
    if plan.bottom is not None and problem.surface.convex:
        return None
    box = critical_points.search_box(problem, end, origin)
    minimum = critical_points.nearby_minimum(problem, end, box)
    if minimum is None:
        place = critical_points.classify_critical_point(problem, end, box)
        return Verdict(place) if place and place != "minimum" else None
    # A classifier's loss may fall for ever as the weights grow, along a valley whose slope is too slight to measure.
    is_convex_fit = problem.surface.convex and problem.rows
    falls_outwards = is_convex_fit and 0 <= 2 * problem.loss_at(2 * minimum) < problem.loss_at(minimum)
    if falls_outwards or (abs(end - minimum) > box).any():
        return None
    if not problem.surface.is_near(end, minimum, origin):  # It never moved, so it is held to rounding.
        minimum = end
    lower = None if problem.surface.convex else critical_points.lower_point(problem, minimum, origin)
    return Verdict("minimum" if lower is None else "local minimum", minimum, lower)


@np.errstate(all="ignore")
def arrival(record: Record, place: Array) -> int:
    """The first step from which the run stayed within tolerance of a point."""
    stretch = 8 * record.plan.stretch
    for stop in range(record.steps + 1, 0, -stretch):
        points = record.points[max(stop - stretch, 0) : stop]
        if (away := np.flatnonzero(~record.problem.surface.is_near(points, place, record.departure))).size:
            return stop - len(points) + int(away[-1]) + 1
    return 0


# Staying.


def _stays(record: Record, minimum: Array) -> bool:
    """Whether further steps at the same rate would stay near a minimum. Where theory cannot promise it, take them."""
    horizon = max(HORIZON, record.steps)
    if _is_stable(record, minimum, horizon):
        return _settles_near(record, minimum)
    return _continues_near(record, minimum, horizon)


def settling_steps(momentum: Array | float, steps: int) -> Rows:
    """For how many steps a run of this length must stay near a point to be at rest there."""
    return np.maximum(3 / (1 - momentum), max(WINDOW, min(steps / 8, SLICE))).astype(int)


def _settles_near(record: Record, place: Array) -> bool:
    """Whether the run has been near a point, or will be, for long enough that its momentum has died away."""
    long_enough = int(settling_steps(record.plan.optimiser.momentum, record.steps))
    recent = record.problem.surface.is_near(record.points[-long_enough:], place, record.departure)
    return (len(recent) == long_enough and bool(recent.all())) or _continues_near(record, place, long_enough)


def _continues_near(record: Record, place: Array, steps: int) -> bool:
    """Take more steps, and return whether all of them stay near a point."""
    problem, end = record.problem, record.points[-1]
    for points in record.further_points(steps if record.last_rate else 0):
        if not problem.surface.is_near(points, place, record.departure).all():
            return False
        if not record.plan.is_stochastic and (points == points[0]).all() and not problem.gradient_at(points[0]).any():
            break  # With no slope and no speed, nothing can move it.
    return bool(problem.surface.is_near(end, place, record.departure))


def _is_stable(record: Record, minimum: Array, horizon: int) -> bool:
    """Whether theory says that a small error stays small for so many steps."""
    plan, problem, rate = record.plan, record.problem, record.last_rate
    if plan.noise:
        return False
    if plan.optimiser.reads and not plan.batch_size:  # A line search never climbs. Newton leaves 1 − rate of the error.
        return plan.optimiser.reads == "loss" or (rate < 2 and is_parabolic(problem, minimum, plan.origin))
    if not problem.surface.smooth or record.mismatch:
        return False
    values, directions = problem.curvature(minimum)
    if (gain := plan.optimiser.gain(record.state, horizon)) is not None:
        scaled = directions * np.sqrt(rate * gain)
        rate_curvature = np.linalg.norm(np.nan_to_num(scaled.T * values @ scaled), 2)
        is_damped = bool(rate_curvature < 2) and not plan.batch_size
        return is_damped and is_parabolic(problem, minimum, plan.origin)
    if not plan.optimiser.is_linear or rate > (rates.stability_limit(plan, minimum) or np.inf):
        return False
    offsets = noise.noise_radius(plan, rate, minimum)[:, None] * directions
    return not plan.batch_size or bool(problem.surface.is_near(minimum + offsets, minimum, plan.origin).all())


# Diverging.


def could_diverge(plan: Plan, lr: float, before: Array, end: Array) -> bool:
    """A quick test on the last two points. If False, a run that has not overflowed has certainly not diverged."""
    return _is_unbounded_below(plan, before, end) or _could_explode(plan, lr, end)


@memoised
@np.errstate(all="ignore")
def divergence(record: Record) -> str | None:
    """The kind of divergence ("exploded", "blew up" or "no minimum"), or None."""
    plan, end = record.plan, record.points[-1]
    if training := training_of(record):
        return "exploded" if training.has_diverged else None
    if (beyond := record.beyond) is not None:
        still_falling = beyond < record.loss[-1] or (np.isnan(beyond) and record.steps > 0)
        falling = record.loss[-1] <= record.loss[0] and still_falling
        return "no minimum" if falling and _could_be_unbounded(plan) else "exploded"
    if record.ending == "domain" or not record.steps:
        return None
    if _could_explode(plan, record.peak_rate, end) and (kind := _explosion(record)):
        return kind
    return "no minimum" if _is_unbounded_below(_with_true_gradient(record), record.points[-2], end) else None


def _could_be_unbounded(plan: Plan) -> bool:
    """Whether the loss may be unbounded below and the optimiser would follow it. Newton's method would not."""
    return plan.bottom is None and not plan.problem.surface.endless and plan.optimiser.reads != "curvature"


def _is_unbounded_below(plan: Plan, before: Array, end: Array) -> bool:
    if not _could_be_unbounded(plan) or plan.problem.loss_at(end) > plan.problem.loss_at(before):
        return False
    return line_scan.is_unbounded_below(plan.problem, end)


def _could_explode(plan: Plan, lr: float, end: Array) -> bool:
    problem = plan.problem
    if plan.optimiser.stride:  # Such a step is never much longer than its rate, unless weight decay overshoots.
        return lr * plan.optimiser.weight_decay > 2
    if problem.surface.far_curvature is not None and plan.optimiser.is_linear:
        return lr > rates.far_limit(plan)
    if limit := rates.exact_limit(plan):
        return lr > limit * (1 + ROUNDING)
    return bool(problem.loss_at(end) > problem.loss_at(plan.origin))


def _explosion(record: Record) -> str | None:
    """ "exploded" if the error keeps growing, "blew up" if it grew until the rate decayed, and otherwise None."""
    plan, problem, points = record.plan, record.problem, record.points
    limit = None if plan.batch_size else rates.exact_limit(plan)
    if limit and record.last_rate > limit:  # Any error at all along a direction that is too steep will grow.
        values, directions = problem.curvature(points[-1])
        too_steep = directions[record.last_rate * values > limit * values[0]]
        return "exploded" if (too_steep @ (points[-1] - points[-2])).any() else None
    if record.last_rate > rates.far_limit(plan):
        return "exploded" if (points[-1] != points[-2]).any() else None

    # Heights are measured from the lowest known, against what the run began with or, for batches, their noise.
    floor = record.loss.min() if problem.best_loss is None else problem.best_loss
    began = record.loss[0] - floor
    if problem.best_loss is None:
        began = max(began, abs(problem.gradient_at(plan.origin)) @ np.maximum(abs(plan.origin), 1))
    began = max(began, record.peak_rate * plan.noise**2 / (1 - plan.optimiser.momentum))
    threshold = floor + BLOWN_UP * max(began, abs(floor) if plan.batch_size else ROUNDING * abs(floor))
    if record.has_decayed and record.loss[-1] > threshold:
        return "blew up"
    losses = [record.loss[-SLICE:]]
    for ahead in record.further_points(SLICE // 2):
        losses.append(problem.loss_at(ahead))
        if not (fine := usable(ahead, losses[-1])).all():
            path = np.vstack([points[-1], ahead])[int(fine.argmin()) :]
            overflows = not line_scan.left_domain(problem, path[1], path[0])
            return "exploded" if overflows and losses[-2][-1] > floor else None
    loss = np.concatenate(losses)
    recent = np.median(loss[-max(len(loss) // 8, 1) :])
    return "exploded" if recent > max(threshold, loss[: len(loss) // 2].max()) else None
