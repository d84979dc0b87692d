"""The noise of mini-batches or of a noisy gradient, and whether it explains all of a run's remaining error."""

from dataclasses import replace

import numpy as np

from gdviz.analysis import critical_points, rates
from gdviz.analysis.plan import Plan
from gdviz.analysis.record import MAX_LOOKAHEAD, WINDOW, Record
from gdviz.checks import Array, Rows
from gdviz.core.problem import Problem
from gdviz.memo import memoised
from gdviz.numerics.features import sample

FEWEST_STEPS = 12  # Fewer cannot show a noise floor.
SAMPLE = 2000  # So many steps of a long run are enough to measure its jitter.
DEVIATIONS = 4  # Noise seldom exceeds so many standard deviations.
CROSSINGS = 4  # A run that has crossed the optimum this often recently is no longer on its way there.
SHRINKING = 3  # An error that falls this many times from one quarter of a run to the next is not yet noise.
NOT_FALLING = 0.8  # One that keeps this share has stopped falling.
SLIGHT = 0.01  # A loss within this share of the best is a good fit, even if a flat line is nearly as good.
MOSTLY = 2  # Noise is the main cause of the movement if the steps spread this many times further with it.
NO_HILL = 0.01  # A rise of this share of the fall is no hill: a straight line may cut the corner of a curved valley.
AROUND = 2  # A run hovers around a minimum that is within this many standard deviations of its mean position.


def last_steps(record: Record, share: float) -> Rows:
    """The step numbers in the last `share` of a run. Long runs are sampled at random: a stride could hide a cycle."""
    steps = np.arange(record.steps - int(share * record.steps), record.steps + 1)
    return steps[sample(len(steps), SAMPLE)]


def jitter(record: Record) -> float:
    """The mean loss over the last tenth of a run, above the best possible. With added noise, above the lowest seen."""
    problem, steps = record.problem, last_steps(record, 0.1)
    if record.plan.noise and problem.best_loss is None:
        return float(record.loss[steps].mean() - record.loss[record.steps // 2 :].min())
    if problem.surface.reads_rows:
        return float(record.loss[steps].mean() - (problem.best_loss or 0.0))
    return float(problem.surface.excess(record.points[steps]).mean())


def noise_radius(plan: Plan, rate: float, bottom: Array) -> Array:
    """How far from the minimum noise takes a run, along each eigenvector of the Hessian.

    That is a few standard deviations, where the variance is rate × gradient variance / (2 × curvature).
    """
    variance = rate / (1 - plan.optimiser.momentum) * rates.batch_noise(plan)[1] / (2 * rates.curvatures(plan, bottom))
    return DEVIATIONS * np.sqrt(np.nan_to_num(variance, posinf=0))


def fits_badly(record: Record) -> bool:
    """Whether the final loss, or its recent mean, is worse than that of a constant prediction."""
    return _is_bad(record.problem, max(record.loss[-1], record.loss[last_steps(record, 0.1)].mean()))


def _is_bad(problem: Problem, loss: float) -> bool:
    known = problem.surface.baseline_loss is not None and problem.best_loss is not None
    return known and not loss <= max(problem.surface.baseline_loss or 0, (1 + SLIGHT) * (problem.best_loss or 0))


def is_hovering(record: Record) -> bool:
    """Whether a run is at its noise floor, fits reasonably, and has a learning rate that keeps it there."""
    plan = record.plan
    if plan.bottom is None or not is_all_noise(record) or fits_badly(record):
        return False
    if limit := rates.exact_limit(plan):
        return record.last_rate <= limit
    ahead = np.vstack([record.points[-1:], *record.further_points(4 * WINDOW)])  # No formula: take more steps.
    return not _is_bad(record.problem, float(np.median(record.problem.loss_at(ahead[-2 * WINDOW :]))))


def is_all_noise(record: Record) -> bool:
    """Whether what is left of the error, in every direction, is noise and not distance still to go."""
    plan, problem, bottom = record.plan, record.problem, record.plan.bottom
    if not plan.batch_size or bottom is None or not problem.best_loss or record.steps < FEWEST_STEPS:
        return False
    values, directions = problem.surface.smoothed_curvature(bottom)

    def errors(share: float) -> Array:
        return (record.points[last_steps(record, share)] - bottom) @ directions.T

    before, after = (abs(part).mean(axis=0) for part in np.array_split(errors(0.5), 2))
    if not rates.has_formula(plan):  # With no theory, it must keep crossing.
        recent = errors(0.9 if record.has_decayed else 0.5)
        noise = (after > before / SHRINKING) | record.has_decayed
        noise &= (recent[1:] * recent[:-1] < 0).sum(axis=0) >= CROSSINGS
    else:  # It must be far more than steps with no noise would have left, and either no more than noise makes or level.
        now = abs(errors(0.1)).mean(axis=0)
        noise = now >= DEVIATIONS * _noise_free_error(record, bottom) * abs(directions @ (plan.origin - bottom))
        radius = noise_radius(plan, float(record.rate_at(record.steps // 2)), bottom)
        noise &= (now <= radius) | (after > NOT_FALLING * before)
    to_go = np.where(noise | (values == 0), 0, directions @ (record.points[-1] - bottom))
    return bool(problem.surface.is_near(bottom + to_go @ directions, bottom, plan.origin))


def _noise_free_error(record: Record, bottom: Array) -> Array:
    """The share of the initial error, along each eigenvector, left by noise-free steps after 90% of the run."""
    plan, steps, rows, size = record.plan, 0.9 * record.steps, record.problem.rows, record.plan.batch_size or 1
    usual_size = size if plan.sampling == "random" else rows / -(-rows // size)  # An epoch may end on a short batch.
    values = record.problem.curvature(bottom)[0] * record.problem.surface.batch_share(usual_size)
    rate_curvatures = record.rate_at(np.linspace(0, steps, 32))[:, None] * values
    return np.exp(steps * rates.log_contraction(plan, rate_curvatures).real.max(axis=0).mean(axis=0))


@memoised
def added_noise_dominates(record: Record) -> bool:
    """Whether the recent steps spread far more widely than the same steps do when they are taken with no noise."""
    plan = replace(record.plan, noise=0.0)
    first = max(0, record.steps - int(MAX_LOOKAHEAD / plan.effort))
    if not record.plan.noise or record.steps - first < FEWEST_STEPS:
        return False
    noisy, rates = record.points[first:], np.outer(record.rates[first:], np.ones(len(plan.start)))
    exact = np.array([step[0] for step in plan.updates_from(noisy[0], plan.optimiser.start(noisy[0]), rates)])
    with_noise, without = (np.linalg.norm(path[len(path) // 2 :].std(axis=0)) for path in (noisy, exact))
    return bool(with_noise > MOSTLY * without)


@memoised
def hovered_minimum(record: Record) -> Array | None:
    """The minimum that noise has kept a run around for its second half, if there is one."""
    if not added_noise_dominates(record):
        return None
    problem, recent = record.problem, record.points[record.steps // 2 :]
    centre, box = recent.mean(axis=0), AROUND * recent.std(axis=0)
    minimum = record.plan.bottom
    if minimum is None or not problem.surface.convex or not problem.surface.unique:
        minimum = critical_points.nearby_minimum(problem, centre, box / AROUND)
    if minimum is None or (abs(minimum - centre) > box).any():
        return None
    # From a point in the same valley, the loss falls all the way to the minimum. On a flat floor, a run only wanders.
    edges = recent[np.concatenate([recent.argmin(axis=0), recent.argmax(axis=0)])]
    losses = problem.loss_at(np.linspace(edges, minimum, 16)[:-1])
    changes = np.diff(losses, axis=0)
    return minimum if changes.all() and (changes <= NO_HILL * np.ptp(losses)).all() else None
