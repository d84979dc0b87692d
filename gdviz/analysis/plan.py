"""The validated settings of a run, apart from its learning rate and number of steps."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gdviz import checks, number_format
from gdviz.checks import Array, InputError, Rows, Truths
from gdviz.core.descent import updates
from gdviz.core.optimisers import OPTIMISERS, Optimiser, Plain
from gdviz.core.problem import Problem
from gdviz.core.sampling import SAMPLINGS, Noisy, batches
from gdviz.core.schedules import CONSTANT, Schedule
from gdviz.formula.function import Function
from gdviz.i18n import _, ngettext
from gdviz.jobs import Job

MAX_STEPS = 1_000_000
MAX_PATH = 5_000_000  # Steps times parameters.
MAX_WORK = 10_000_000_000  # Steps times parameters times rows in a batch.
MAX_EFFORT = 100_000_000  # The simplest steps that take as long as the longest run: some minutes.
NUMBERS_A_STEP = 300  # Reading this many numbers of a batch takes about as long as the simplest step.
SLICE = 1024  # So many of the simplest steps take a few milliseconds.
LARGEST_LOSS, LARGEST_POINT = 1e300, 1e150  # Past these, a sum or a square would overflow.


def usable(points: Array, loss: Array) -> Truths:
    """For each point, whether it and its loss are far enough from overflow for a run to continue."""
    return (abs(loss) < LARGEST_LOSS) & (abs(points).max(axis=-1) < LARGEST_POINT)


@np.errstate(all="ignore")
def can_start(problem: Problem, params: Array) -> bool:
    """Whether a run can begin at these parameters."""
    point = problem.to_point(params)
    return bool(usable(point, problem.loss_at(point)))


@dataclass(frozen=True, eq=False)
class Plan:
    """A problem and the method for minimising it. `batch_size` is None when every step uses all rows."""

    problem: Problem
    start: Array
    batch_size: int | None
    sampling: str
    optimiser: Optimiser
    schedule: Schedule
    seed: int
    noise: float = 0.0  # The standard deviation of what is added to each component of the gradient.

    @cached_property
    def origin(self) -> Array:
        """The start, in the (possibly scaled) coordinates that the optimiser works in."""
        return self.problem.to_point(self.start)

    @cached_property
    def bottom(self) -> Array | None:
        """The exact optimum in the same coordinates as `origin`, or None if it is not known."""
        return None if self.problem.optimum is None else self.problem.to_point(np.asarray(self.problem.optimum, float))

    @property
    def needs_search(self) -> bool:
        """Whether only a numerical search can find minima: the optimum is unknown and the loss may not be convex."""
        return self.bottom is None and not self.problem.surface.convex

    @property
    def is_stochastic(self) -> bool:
        """Whether a step's gradient is only an estimate of the true one."""
        return bool(self.batch_size or self.noise)

    @property
    def batch_share(self) -> float:
        """The loss of one step's rows, as a share of the whole."""
        return self.problem.surface.batch_share(self.batch_size) if self.batch_size else 1.0

    @property
    def max_steps(self) -> int:
        """The longest run allowed."""
        size = len(self.start)
        affordable = min(MAX_PATH // size, MAX_WORK // (size * (self.batch_size or 1)), MAX_EFFORT / self.effort)
        return int(min(MAX_STEPS, affordable, self.schedule.longest))

    @cached_property
    def effort(self) -> float:
        """The approximate time of one step, as a multiple of the time of the cheapest possible step."""
        reading = (self.batch_size or 0) * len(self.start) / NUMBERS_A_STEP
        return self.optimiser.effort * self.problem.surface.effort + reading

    @property
    def stretch(self) -> int:
        """How many steps a job takes between two reports of its progress."""
        return max(1, int(SLICE / self.effort))

    def check_steps(self, steps: int) -> int:
        """Return `steps` if a run of that length is allowed."""
        if (steps := checks.whole("steps", steps, 0, MAX_STEPS)) <= self.max_steps:
            return steps
        rows, size, batch = self.problem.rows, len(self.start), self.batch_size
        if self.problem.surface.reads_rows:
            text = ngettext(
                "With {rows:,} example, steps can be at most {most:,}, not {steps:,}.",
                "With {rows:,} examples, steps can be at most {most:,}, not {steps:,}.",
                rows,
            )
        else:
            text = _("For this problem, steps can be at most {most:,}, not {steps:,}.")
        sentences = [text, ngettext("There is {size:,} parameter.", "There are {size:,} parameters.", size)]
        if batch:
            sentences.append(ngettext("Each batch has {batch:,} example.", "Each batch has {batch:,} examples.", batch))
        message = " ".join(sentences)
        raise InputError(message.format(rows=rows, size=size, batch=batch, most=self.max_steps, steps=steps))

    def preparing(self) -> Job[None]:
        """Do in advance every pass over the data that the verdict and the mini-batches need."""
        yield from self.problem.surface.solving()
        if self.batch_size:
            yield from self.problem.surface.measuring_noise()

    def batches(self) -> Iterator[Rows | None]:
        """The rows of each step in turn; None stands for all of them."""
        if self.batch_size is None:
            return repeat(None)
        return batches(self.problem.rows, self.batch_size, self.sampling, self.seed)

    def iterates(self, lr: Array, steps: int) -> Iterator[tuple[Array, Array, Any]]:
        """Yield each point, gradient and optimiser state. `lr` is shaped like a point, or like a stack of points."""
        rates: Iterable[Array] = repeat(lr, steps + 1)  # NumPy multiplies by an array sooner than by a float.
        if self.schedule != CONSTANT:
            shares, cuts = self.shares(steps), range(SLICE, steps + 1, SLICE)
            rates = chain.from_iterable(np.multiply.outer(some, lr) for some in np.split(shares, cuts))
        points = np.broadcast_to(self.origin, lr.shape).copy()
        return self.updates_from(points, self.optimiser.start(points), rates)

    def updates_from(self, point: Array, state: Any, rates: Iterable[Array]) -> Iterator[tuple[Array, Array, Any]]:
        """Yield each point, gradient and optimiser state from this point and state on, at these rates."""
        problem = Noisy(self.problem, self.noise, self.seed) if self.noise else self.problem
        return updates(problem, point, self.optimiser, state, rates, self.batches())

    def shares(self, steps: int) -> Array:
        """The schedule's factor on the learning rate at each step, and at one step after the last."""
        return self.schedule.share(np.arange(steps + 1.0), steps)

    def rows_seen(self, step: Array) -> Array:
        """How many rows have been read after so many updates."""
        rows = self.problem.rows
        if self.batch_size is None or self.sampling == "random":
            return step * (self.batch_size or rows)
        epochs, rest = np.divmod(step, -(-rows // self.batch_size))
        return epochs * rows + rest * self.batch_size


def make_plan(
    problem: Problem,
    start: ArrayLike | None = None,
    batch_size: int | None = None,
    sampling: str = "shuffle",
    optimiser: Optimiser | str | None = None,
    schedule: Schedule = CONSTANT,
    seed: int = 0,
    noise: float = 0,
) -> Plan:
    """Check the arguments of `descend` and fill in their defaults."""
    optimiser = _named(optimiser) if isinstance(optimiser, str) else optimiser or Plain()
    for name, value, kind, example in (
        ("problem", problem, Problem, "Parabola"),
        ("optimiser", optimiser, Optimiser, "Momentum"),
    ):
        if not isinstance(value, kind):
            message = _("{name} must be an object such as gdviz.{example}(), not {value!r}.")
            raise InputError(message.format(name=name, example=example, value=value))
    if isinstance(problem, Function):
        problem = problem.for_start(start)
    params = checks.parameters("start", problem.start if start is None else start, problem.names)
    if params.ndim != 1:
        raise InputError(_("start must be a single list of numbers."))
    if not can_start(problem, params):
        message = _("The function has no finite value at the start, {params}. Choose another start.")
        raise InputError(message.format(params=number_format.format_point(params)))
    checks.one_of("sampling", sampling, SAMPLINGS)
    if batch_size is not None:
        if not problem.rows:
            raise InputError(_("batch_size needs a problem that has data."))
        batch_size = min(checks.whole("batch_size", batch_size, 1, 10**9), problem.rows)
        if batch_size == problem.rows and sampling != "random":
            batch_size = None
    seed, noise = checks.whole("seed", seed, 0, 2**32 - 1), checks.number("noise", noise, low=0)
    return Plan(problem, params, batch_size, sampling, optimiser, schedule, seed, noise)


def _named(text: str) -> Optimiser:
    """The optimiser of this name, with its usual constants. As in PyTorch, "sgd" is the plain rule."""
    kinds = {kind.name: kind for kind in OPTIMISERS} | {"sgd": Plain, "gd": Plain}
    name = "".join(filter(str.isalnum, text.lower()))
    return kinds[checks.one_of("optimiser", name if name in kinds else text, kinds)]()
