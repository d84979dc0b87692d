"""What the curvature says about learning rates and the length of a run.

On a quadratic, a plain step multiplies the error along a direction of curvature λ by 1 − rate × λ.
Nearly everything here follows from that one fact.
"""

from itertools import repeat

import numpy as np

from gdviz.analysis.critical_points import classify_critical_point, is_kink, is_parabolic
from gdviz.analysis.line_scan import minimum_below, steeper_point
from gdviz.analysis.plan import Plan
from gdviz.checks import LARGEST, Array
from gdviz.core.descent import updates
from gdviz.core.optimisers import Plain
from gdviz.core.problem import Problem
from gdviz.core.schedules import CONSTANT
from gdviz.jobs import finish
from gdviz.memo import memoised
from gdviz.numerics import CLOSE, ROUNDING, curvature

LONGEST_AUTOMATIC = 20_000  # A run that needs more steps than this is better seen failing in a thousand.
NEXT_TO = 0.2  # A start this near a critical point gives too short a run to watch.
WITHIN_REACH = 1000  # A direction that curves this many times less than the steepest takes thousands of steps.
SLIGHT_RISE = 0.1  # A rise within this share of the whole fall does not spoil a trial of a rate.
PATIENCE = 8  # A rate this many times smaller than one that nearly worked is too slow to be worth it.
NEARBY = 0.1  # Where no rate lowers the loss, steps may stray this share of the start's size.
BOLD_TRIAL = 40  # A rate that is too large for the way to the optimum raises the loss within so many steps.
STEADY_BATCH = 100  # A batch of so many rows can use the same rate as all of them.
_LENGTHS = np.unique(np.concatenate([[0], np.geomspace(1, 1e7, 330), np.geomspace(1e7, 1e60, 110)]).round())


def curvatures(plan: Plan, point: Array) -> Array:
    """The Hessian's eigenvalues for an average batch, largest first. A summed loss has less curvature on fewer rows."""
    return plan.problem.surface.smoothed_curvature(point)[0] * plan.batch_share


def batch_noise(plan: Plan) -> tuple[float, Array]:
    """The effect of sampling a batch: extra effective curvature, and the gradient's variance in each direction."""
    rows, size = plan.problem.rows, plan.batch_size
    if not size:
        return 0.0, np.zeros(len(plan.start))
    share = 1 / size
    if plan.sampling != "random":  # Averaged over an epoch, since a short last batch is noisier than the others.
        full, rest = divmod(rows, size)
        share = (full * (rows / size - 1) + (rest and rows / rest - 1)) / (rows - 1) / (full + (rest > 0))
    curvature, variance = finish(plan.problem.surface.measuring_noise())
    return share * plan.batch_share * curvature, share * plan.batch_share**2 * variance


def _noise_free_limit(plan: Plan, point: Array) -> float | None:
    """The learning rate above which steps diverge even without noise: 2/λ for plain gradient descent."""
    has_limit = plan.problem.surface.smooth and plan.optimiser.is_linear
    return _limit_for(plan, curvatures(plan, point)[0]) if has_limit else None


def far_limit(plan: Plan) -> float:
    """The stability limit far from the minimum, where only L2 regularisation curves the loss. Infinite if unknown."""
    return _limit_for(plan, plan.problem.surface.far_curvature or 0) or np.inf


def _limit_for(plan: Plan, steepest: float) -> float | None:
    """The learning rate above which noise-free steps diverge, if the largest curvature is `steepest`."""
    terms = plan.optimiser.on_a_bowl(np.array([0.0, 1.0]))
    if terms is None or not steepest > 0:
        return None
    at_zero, at_one = 1 + terms[0] + terms[1]  # This is linear in rate × curvature, and zero at the limit.
    return float(at_zero / (at_zero - at_one) / steepest)


def stability_limit(plan: Plan, point: Array) -> float | None:
    """The largest safe rate: exact for steps on all rows of a quadratic, and cautious for smaller batches."""
    limit = _noise_free_limit(plan, point)
    if limit is None or not (noise := batch_noise(plan)[0]):
        return limit
    return 1 / (1 / limit + noise / (2 * (1 - plan.optimiser.momentum)))


def has_formula(plan: Plan) -> bool:
    """Whether a formula gives the whole run: the curvature is constant, and the optimiser's rule is linear."""
    return plan.problem.surface.quadratic and plan.optimiser.is_linear


def exact_limit(plan: Plan) -> float | None:
    """The stability limit, if it is the same at every point."""
    return stability_limit(plan, plan.origin) if has_formula(plan) else None


def slider_limit(plan: Plan) -> float | None:
    """The exact limit, if one constant learning rate alone decides whether the run reaches a minimum."""
    limit = exact_limit(plan)
    return limit if limit and plan.bottom is not None and not plan.is_stochastic and plan.schedule == CONSTANT else None


def best_rate(plan: Plan, point: Array) -> float | None:
    """The rate with the fastest asymptotic convergence: 2/(largest + smallest curvature) for plain descent."""
    limit = stability_limit(plan, point)
    if limit is None or (values := curvatures(plan, point))[-1] < 0:
        return None
    if plan.batch_size:
        return limit / 2
    steepest, flattest = values[0], values[values > 0][-1]
    if not plan.optimiser.momentum:
        return float(limit * steepest / (steepest + flattest))
    rates = limit * np.geomspace(1e-3, 0.999, 200)
    slowest = log_contraction(plan, rates[:, None] * [steepest, flattest]).real.max(axis=(0, 2))
    return float(rates[np.argmax(slowest <= slowest.min() * (1 - 1e-9))])


@np.errstate(all="ignore")
def quickest_rate(plan: Plan, bottom: Array, limit: float) -> float | None:
    """On a quadratic, the rate that converges in the fewest steps from this start. None if that is the optimum."""
    values, directions = plan.problem.curvature(bottom)
    errors = (directions @ (plan.origin - bottom))[:, None] * directions
    logs = np.linspace(0, -40, 161)
    is_near = plan.problem.surface.is_near(bottom + np.exp(logs)[:, None, None] * errors, bottom, plan.origin)
    to_shrink = logs[is_near.argmax(0)]
    if not (far := to_shrink < 0).any():
        return None
    rates = np.append(1 / values[far], limit / (1 + np.geomspace(1e-8, 1e3, 300)))
    rates = rates[rates < limit]
    steps = (to_shrink[far] / log_contraction(plan, rates[:, None] * values[far]).real.max(axis=0)).max(axis=1)
    return float(rates[steps.argmin()])


def log_contraction(plan: Plan, rate_curvature: Array) -> Array:
    """The logarithms of the two factors by which a step multiplies the error on a quadratic.

    They are the roots of the update's recurrence for a given rate × curvature, and complex if the error oscillates.
    """
    a, b = plan.optimiser.on_a_bowl(rate_curvature) or (1 - rate_curvature, 0.0)
    gap = np.sqrt(a**2 - 4 * b + 1e-14j * (b != 0))  # The nudge keeps the two apart at critical damping.
    logs = np.log(np.array([a + gap, a - gap]) / 2 + 1e-300)
    tiny = rate_curvature < 1e-9  # There, 1 − rate × curvature would round to 1.
    logs[0] = np.where(tiny, -rate_curvature / (1 - plan.optimiser.momentum), logs[0])
    return logs


@np.errstate(all="ignore")
def steps_needed(plan: Plan, lr: float, point: Array, after: Array | None = None) -> float | None:
    """About how many noise-free steps at a constant rate it takes from `point` to reach the optimum and stay there.

    `after` is the next point, for a run that is already moving. The result is infinite if the steps never
    converge, and None where there is no formula for it.
    """
    problem, optimiser = plan.problem, plan.optimiser
    if plan.bottom is None or not has_formula(plan):
        return None
    if after is None:
        after = point - lr * optimiser.update(plan.batch_share * problem.gradient_at(point), optimiser.start(point))[0]
    directions, logs = problem.curvature(point)[1], log_contraction(plan, lr * curvatures(plan, point))
    error, (first, second) = directions @ (point - plan.bottom), np.exp(logs)
    part = np.nan_to_num((directions @ (after - plan.bottom) - first * error) / (second - first))
    left = (np.exp(_LENGTHS[:, None, None] * logs) * [error - part, part]).sum(axis=1).real
    there = problem.surface.is_near(plan.bottom + left @ directions, plan.bottom, plan.origin)
    stays = np.logical_and.accumulate(there[::-1])[::-1]
    return float(_LENGTHS[stays.argmax()]) if stays.any() else np.inf


def enough_steps(plan: Plan, lr: float) -> float:
    """A round number of steps that is comfortably enough for a run on a quadratic to converge."""
    needed = steps_needed(plan, lr, plan.origin)
    if needed is None:
        return 400 if plan.optimiser.stride or plan.batch_size else 200
    spare = (1.35 if plan.batch_size or plan.optimiser.momentum else 1.15) * (1 if plan.schedule == CONSTANT else 4)
    return round_up(max(needed * spare, 200 if plan.batch_size else 50))


def round_up(steps: float) -> float:
    """Round up to 1, 1.5, 2, 3, 4, 5, 6 or 8 times a power of ten."""
    if steps == np.inf:
        return steps
    decade = 10 ** int(np.log10(max(steps, 1)))
    return next(round(size * decade) for size in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if size * decade >= steps)


def _steps_near_optimum(plan: Plan, lr: float) -> float:
    """Estimate the steps needed from the curvature at the optimum, where convergence is usually slowest."""
    if plan.bottom is None or plan.batch_size or not stability_limit(plan, plan.bottom):
        return 200
    values = curvatures(plan, plan.bottom)
    slowest = log_contraction(plan, lr * values[values > 0]).real.max()
    steps = round_up(max(np.log(CLOSE / 10) / slowest, 200)) if slowest < 0 else 200
    return next((length for length in (steps, 1000) if length * plan.effort <= LONGEST_AUTOMATIC), 200)


def automatic_steps(plan: Plan, lr: float) -> int:
    """The default number of steps."""
    steps = enough_steps(plan, lr) if plan.problem.surface.quadratic else _steps_near_optimum(plan, lr)
    return int(min(steps if steps <= LONGEST_AUTOMATIC else 1000, plan.max_steps))


@np.errstate(all="ignore")
def automatic_rate(plan: Plan) -> float:
    """A rate that is safe for this problem, batch size and optimiser, and slow enough to watch."""
    problem, origin, beta = plan.problem, plan.origin, plan.optimiser.momentum
    if usual := plan.optimiser.usual_rate:  # A batch needs a few rows for each parameter to be trusted so far.
        return rounded(usual * min(1, (plan.batch_size or np.inf) / (4 * len(origin))))
    if plan.optimiser.stride:
        return rounded(plan.optimiser.stride * (_distance_to_optimum(plan) or 1e-6))
    rate = (problem.surface.safe_rate(origin) or _rate_by_trial(problem, origin)) / plan.batch_share
    rate *= max(1 - beta, 0.3 if problem.surface.convex else 0.1)  # Momentum makes each step count 1/(1 − β) times.
    if problem.surface.smooth and (noise := batch_noise(plan)[0]):
        rate = min(rate, 0.3 * (1 - beta) / noise)
    if problem.surface.degenerate:  # Its curvature is no guide, so the noise of a batch is judged by its size alone.
        rate *= min(1, np.sqrt((plan.batch_size or np.inf) / STEADY_BATCH))
    elif plan.optimiser.reads == "loss" and not plan.batch_size:  # It backs off by itself, so use the least curvature.
        values = abs(curvatures(plan, origin))
        rate *= min(values.max() / values[values > 0].min(), WITHIN_REACH) if values.any() else 1
    return rounded(rate * plan.optimiser.boldness)


def bold_rate(plan: Plan) -> float | None:
    """A larger rate based on the curvature at the optimum, for a loss such as log loss that is far flatter there.

    The way there may be steeper, so the rate is halved until the first plain steps all lower the loss.
    """
    if plan.problem.surface.quadratic or plan.bottom is None or plan.batch_size:
        return None
    if not (limit := _noise_free_limit(plan, plan.bottom)):
        return None
    rate, safe = rounded((1 - plan.optimiser.momentum) * limit / 2), automatic_rate(plan)
    while rate > safe:
        loss = plan.problem.loss_at(_plain_steps(plan.problem, plan.origin, rate, BOLD_TRIAL)[0])
        if (np.diff(loss) <= ROUNDING * loss[0]).all():
            return rate
        rate = rounded(rate / 2)
    return None


def _plain_steps(problem: Problem, origin: Array, rate: float, steps: int) -> Array:
    """The points and the gradients of a short trial of plain descent."""
    iterates = updates(problem, origin, Plain(), None, np.full((steps + 1, len(origin)), rate), repeat(None))
    return np.array([step[:2] for step in iterates]).swapaxes(0, 1)


def _distance_to_optimum(plan: Plan) -> float:
    """The furthest that a parameter has to move. For a polynomial, directions too flat to make progress are ignored."""
    if plan.bottom is None:
        return plan.problem.surface.distance
    way = plan.bottom - plan.origin
    if plan.problem.surface.degree > 1:
        values, directions = plan.problem.surface.smoothed_curvature(plan.bottom)
        reachable = directions[values >= values[0] / WITHIN_REACH]
        way = reachable @ way @ reachable
    return float(abs(way).max())


@memoised
def _rate_by_trial(problem: Problem, origin: Array) -> float:
    """Find by trial a rate that is safe at the start, in any steeper region downhill, and at the minimum there."""
    rate = min(_rate_by_halving(problem, at) for at in (origin, steeper_point(problem, origin)) if at is not None)
    if (minimum := minimum_below(problem, origin)) is None or is_kink(problem, minimum):
        return rate
    steepest = problem.curvature(minimum)[0][0]
    return 1 / steepest if rate * steepest >= 2 and is_parabolic(problem, minimum, origin) else rate


def _rate_by_halving(problem: Problem, origin: Array) -> float:
    """Guess a rate from the curvature, and halve it until 30 plain steps all decrease the loss enough.

    Steps across a kink increase the loss at any rate. So if halving does not soon help, slight increases are accepted.
    If no rate lowers the loss, as from a kink that is the minimum, the largest whose steps stay nearby is used.
    """
    size, values = max(abs(origin).max(), 1), problem.curvature(origin)[0]
    if on_kink := is_kink(problem, origin):
        values = curvature(problem.gradient_at, origin, size / 2)[0]
    rate = 0.5 / (max(abs(values).max(), 0.1 * abs(problem.gradient_at(origin)).max() / size) or 0.1)
    tolerable = nearby = 0.0
    for _ in range(40):
        points, gradients = _plain_steps(problem, origin, rate, 30)
        along = problem.loss_at(np.linspace(points[:-1], points[1:], 33))
        ceiling, promised = along[0] + 1e-12 * abs(along[0]), rate * (gradients[:-1] ** 2).sum(axis=1)
        if on_kink and nearby and along[-1, -1] >= along[0, 0] and (along <= ceiling).all():
            break  # The rises have only become too small to measure.
        # Each gains much of what its slope promised, and jumps no hill, pole or gap in the domain on the way.
        if rate > 0 and (along[-1] <= ceiling - 0.4 * promised).all() and (along <= ceiling).all():
            return rate
        if not tolerable and (along - ceiling).max() < SLIGHT_RISE * (along[0, 0] - along[-1, -1]):
            tolerable = rate
        if rate < tolerable / PATIENCE:
            return tolerable
        if not nearby and abs(points - origin).max() < NEARBY * size:
            nearby = rate
        rate /= 2
    return nearby or 0.1  # On the very edge of the domain, no step can be taken.


def rounded(rate: float) -> float:
    """Round a learning rate to two significant digits, within the allowed range."""
    return min(max(float(f"{rate:.2g}"), 1e-300), LARGEST)


@np.errstate(all="ignore")
def usual_start(problem: Problem) -> Array:
    """The first of a problem's starts that is in its domain and, if possible, not near a critical point."""
    if (starts := problem.surface.starts) is None:
        return np.array(problem.start, dtype=float, ndmin=1)
    points = problem.to_point(starts)
    inside = np.isfinite(problem.loss_at(points)) & np.isfinite(problem.gradient_at(points)).all(axis=1)
    box = np.full(starts.shape[1], NEXT_TO)
    sloping = (i for i in np.flatnonzero(inside) if not classify_critical_point(problem, points[i], box))
    return starts[next(sloping, inside.argmax())]


def rate_range(plan: Plan, usual_lr: float) -> tuple[float, float]:
    """The lowest and highest learning rates to offer. They do not depend on the current rate."""
    limit = exact_limit(plan)
    if limit is None:
        return usual_lr / 100, min(3 * (plan.optimiser.usual_rate or usual_lr * 100 / 3), LARGEST)
    return min(limit / 1000, usual_lr / 10), min(limit * (8 if plan.batch_size else 3), LARGEST)
