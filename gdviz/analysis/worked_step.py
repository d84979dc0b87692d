"""One step of a run with its numbers, as a student would check it on paper."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from gdviz.analysis.run import Run
from gdviz.checks import Array, Rows, whole
from gdviz.jobs import Job


@dataclass(frozen=True)
class Step:
    """after = before − rate × direction. `terms` holds the gradient g, then each line of the optimiser's rule."""

    rows: Rows | None
    rate: float
    before: Array
    after: Array
    direction: Array
    terms: dict[str, Array]


def working(run: Run, step: int) -> Job[Step]:
    """Recompute the update from `step` to the next. Batches and optimiser state are replayed, not stored."""
    plan, optimiser, step = run.plan, run.plan.optimiser, whole("step", step, 0, run.steps)
    batches, state, rows = plan.batches(), optimiser.start(plan.origin), None
    for first in range(0 if optimiser.remembers or plan.batch_size else step, step + 1, plan.stretch):
        yield first / (step + 1)
        steps = np.arange(first, min(first + plan.stretch, step + 1))
        rows = next(islice(batches, len(steps) - 1, None))
        for gradient in run.gradients(steps):
            direction, state = optimiser.update(gradient, state)
    before, rate = run.points[step], run.rate_at(step)
    direction = optimiser.steer(direction, plan.problem, before, np.full(len(before), rate))
    values = optimiser.terms(gradient, state, direction)
    terms = dict(zip((line.split()[0] for line in optimiser.rule), values, strict=False))
    return Step(rows, float(rate), before, before - rate * direction, direction, {"g": gradient, **terms})
