"""Many runs at once: across rates, across rates and momentum, and across seeds."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from gdviz.analysis.critical_points import nearby_minimum, search_box
from gdviz.analysis.plan import Plan, usable
from gdviz.analysis.record import WINDOW
from gdviz.analysis.run import Run, recording
from gdviz.analysis.status import could_diverge, settling_steps
from gdviz.checks import Array, Truths
from gdviz.jobs import Job, part_of
from gdviz.memo import copy_with

LIGHT = 20  # Steps heavier than this spend their time on arithmetic, which stacking does not save.


def sweeping(plan: Plan, rates: Array, steps: int, tol: float | None = None) -> Job[tuple[Array, Truths]]:
    """Run a plan at each learning rate. Returns the final points, and whether each run diverged."""
    ends, diverged = np.empty((len(rates), len(plan.start))), np.zeros(len(rates), dtype=bool)
    settled = diverged.copy()
    yield from plan.preparing()
    if tol is None and plan.problem.surface.stacks and plan.optimiser.stacks and plan.effort < LIGHT:
        ends, settled = yield from part_of(_stacking(plan, np.asarray(rates), plan.check_steps(steps)), 0, 2)
    rest = np.flatnonzero(~settled)
    for done, i in enumerate(rest, len(rest)):
        yield done / (2 * len(rest))
        run = yield from part_of(recording(plan, rates[i], steps, tol), done, 2 * len(rest))
        ends[i], diverged[i] = run.points[-1], run.diverged
    return ends, diverged


def _stacking(plan: Plan, rates: Array, steps: int) -> Job[tuple[Array, Truths]]:
    """Run all the rates as rows of one array. Returns the final points, and which runs certainly did not diverge."""
    iterates = plan.iterates(np.outer(rates, np.ones(len(plan.start))), steps)
    last = np.tile(plan.origin, (2, len(rates), 1))  # Each run's two latest points.
    settled, stretch = np.ones(len(rates), dtype=bool), 1 + plan.stretch // 8
    for done in range(0, steps + 1, stretch):
        reached = np.array([step[0] for step in islice(iterates, stretch)])
        settled &= usable(reached, plan.problem.loss_at(reached)).all(axis=0)
        last = np.concatenate([last, reached[-2:]])[-2:]
        yield done / (steps + 1)
    peak_rates = rates * plan.shares(steps).max()
    for i in np.flatnonzero(settled):
        settled[i] = not could_diverge(plan, peak_rates[i], last[0, i], last[1, i])
    return last[1], settled


def steps_to_converge(plan: Plan, rates: Array, betas: Array, steps: int) -> Job[Array]:
    """With momentum, the step from which each run stays at a minimum, or NaN. There is a row for each β."""
    lr, beta = (grid.reshape(-1, 1) for grid in np.meshgrid(rates, betas))
    plan, surface = replace(plan, optimiser=copy_with(plan.optimiser, beta=beta)), plan.problem.surface
    # A run that is only passing through a minimum at its last step shows that in the steps that would follow.
    watched = steps + settling_steps(beta[:, 0], steps)
    shares = np.pad(plan.shares(steps), (0, watched.max() - steps), "edge")

    def paths() -> Iterator[Array]:
        points = np.tile(plan.origin, (len(lr), 1))
        return (step[0] for step in plan.updates_from(points, plan.optimiser.start(points), (lr * s for s in shares)))

    minima = plan.bottom
    if minima is None:
        minima = yield from part_of(_finding_minima(plan, paths(), steps), 0, 2)
    arrival, points = np.zeros(len(lr)), paths()
    for step in range(len(shares)):
        arrival[~surface.is_near(next(points), minima, plan.origin) & (step <= watched)] = step + 1
        yield (1 + step / len(shares)) / 2
    return np.where(arrival <= steps, arrival, np.nan).reshape(len(betas), len(rates))


def _finding_minima(plan: Plan, paths: Iterator[Array], steps: int) -> Job[Array]:
    """The minimum at which each run of a stack has come to rest, or NaN. Runs that end together share one search."""
    problem, origin = plan.problem, plan.origin
    for step in range(steps + 1):
        ends = next(paths)
        yield step / (steps + 1)
    later = np.array(list(islice(paths, WINDOW)))
    resting = usable(ends, problem.loss_at(ends)) & problem.surface.is_near((later + ends) / 2, ends, origin).all(0)
    minima = np.full_like(ends, np.nan)
    while resting.any():
        i = resting.argmax()
        minimum = nearby_minimum(problem, ends[i], search_box(problem, ends[i], origin))
        if minimum is not None:
            there = resting & problem.surface.is_near(ends, minimum, origin)
            minima[there], resting[there] = minimum, False
        resting[i] = False
        yield 1.0
    # On a flat floor, each run's own end is its minimum.
    return np.where(problem.gradient_at(ends).any(axis=1, keepdims=True) | np.isnan(minima), minima, ends)


def across_seeds(run: Run, seeds: int, at: Array) -> Job[Array]:
    """The excess loss at the steps `at`, one row for each of `seeds` other draws of the batches."""
    excess = np.empty((seeds, len(at)))
    for i in range(seeds):
        yield i / seeds
        plan = replace(run.plan, seed=run.plan.seed + 1 + i)
        other = yield from part_of(recording(plan, run.lr, run.planned_steps, run.tol, lazily=True), i, seeds)
        excess[i] = run.problem.surface.excess(other.points[np.minimum(at, other.steps).astype(int)])
    return excess
