"""What a check found, with all that a page needs to show it."""

from copy import copy
from dataclasses import dataclass, field, replace

import numpy as np

from gdviz.analysis.checking.advice import Ruling, advise, notes_on
from gdviz.analysis.checking.curve import Curve, diagnose_curve
from gdviz.analysis.checking.loops import Loop, against
from gdviz.analysis.checking.path import Path, finite_rows
from gdviz.analysis.checking.readings import Reading
from gdviz.analysis.checking.replay import CALL, Match, Replayer
from gdviz.analysis.diagnosis import Report, diagnose
from gdviz.analysis.plan import make_plan
from gdviz.analysis.rates import automatic_rate
from gdviz.analysis.run import Run, recording
from gdviz.checks import Array, InputError, Rows
from gdviz.core.optimisers import Optimiser
from gdviz.core.problem import Problem
from gdviz.i18n import _
from gdviz.jobs import finish
from gdviz.number_format import digits_apart, format_number, format_point

LONGEST_RUN = 100_000  # Steps of the right run that goes beside theirs.
REBUILT = 100  # Rows of a path that is made by replay, at its start and again over its whole length.


@dataclass(frozen=True)
class Inferred:
    """How the numbers were read."""

    rate: float | None = None  # On the problem's own loss, as `descend` takes it.
    loss_factor: float | None = None  # Their loss as a multiple of the problem's. It takes a given lr to tell.
    order: tuple[str, ...] = ()  # The parameter in each of their columns.
    scaling: str = "none"
    missing_start: bool = False
    stride: int = 1  # Updates from one row to the next.
    optimiser: Optimiser | None = None  # None for plain descent.
    momentum: float = 0.0
    batch_size: int | None = None


@dataclass(frozen=True, eq=False)
class WrongStep:
    """expected = before − rate × gradient, if `updates` is 1. It is in the loop's own units and the problem's order."""

    step: int
    updates: int
    rate: float
    before: Array
    gradient: Array
    expected: Array
    theirs: Array

    @property
    def their_gradient(self) -> Array:
        """The gradient that would have given their step."""
        return (self.before - self.theirs) / (self.rate * self.updates)


@dataclass(frozen=True, eq=False, repr=False)
class Check:
    """`ok` is True for a right loop, False for a wrong one, and None where the numbers cannot tell."""

    ok: bool | None
    mistake: str | None
    finding: str  # The advice without the first wrong step's numbers, for a page that works them out itself.
    notes: tuple[str, ...] = ()  # What was inferred, used and passed over, a sentence each.
    provisional: bool = False  # It is right only if the rate is the one inferred, and it diverged.
    inferred: Inferred = Inferred()
    rivals: tuple[str, ...] = ()  # Mistakes that the digits do not rule out.
    path: Array = field(default_factory=lambda: np.zeros((0, 0)))  # Their finite rows, in the data's units.
    points: Array = field(default_factory=lambda: np.zeros((0, 0)))  # The same in the loop's units, as `run` is.
    steps: Rows = field(default_factory=lambda: np.zeros(0, int))  # The number of updates made before each row.
    working: WrongStep | None = None
    run: Run | None = None  # A right run from their first row.
    report: Report | None = None  # The usual diagnosis of that run, where their loop is right or may just be diverging.
    curve: Curve | None = None  # What their losses show, where nothing else explains them.
    lines: tuple[str, ...] = ()  # The lines of watched code that do the update.

    @property
    def step(self) -> int | None:
        """The first wrong step. Step 1 leads from the start to the next row."""
        return self.working.step if self.working and self.ok is False else None

    @property
    def expected(self) -> Array | None:
        return self.working.expected if self.working else None

    @property
    def theirs(self) -> Array | None:
        return self.working.theirs if self.working else None

    @property
    def advice(self) -> str:
        if not (step := self.working) or self.mistake == "same array":
            return self.finding
        digits = digits_apart(step.expected, step.theirs, most=12)
        points = {name: format_point(getattr(step, name), digits) for name in ("before", "expected", "theirs")}
        text = _(
            "At step {step:,}, from {before} at learning rate {rate}, plain gradient descent reaches {expected}. Your "
            "loop has {theirs}."
        )
        return f"{self.finding} {text.format(step=step.step, rate=format_number(step.rate), **points)}"

    def __repr__(self) -> str:
        head = {True: _("right"), None: _("cannot tell"), False: self.mistake}[self.ok]
        if self.step:
            head = _("{mistake} at step {step}").format(mistake=head, step=self.step)
        return "\n".join([f"<Check: {head}>", self.advice, *(f"    {line}" for line in self.lines), *self.notes])


def as_check(ruling: Ruling, updates: int | None) -> Check:
    """Put a ruling into words, with their path and a right run beside it. `updates` is how many the loop made."""
    path, lr, match, shown = ruling.path, ruling.lr, ruling.match, ruling.shown
    reading = _rebuilt(match) if match and len(path.values) < 2 else shown.reading if shown else None
    if reading and not reading.of_losses and shown:
        f, rate, (points, steps) = reading.objective, shown.rate, reading.rows()
    else:  # Only the start is known.
        f, rate, reading, steps = ruling.objective, lr or 0.0, None, np.zeros(1, int)
        points = np.zeros((1, f.size)) if ruling.start is None else ruling.start[None]
        updates = updates or (max(len(path.losses), REBUILT) if path.steps is None else int(path.steps[-1]))
    loop = match.loop if match and ruling.ok is not False and ruling.name != "perhaps" else against(f.gradient)
    factor = next((factor for factor in f.factors if lr and np.isclose(rate, lr * factor)), None)
    is_unlike_descent = shown and shown.right_rows < 2 and not match
    if lr and not factor and (ruling.name in ("other rate", "no rate", "wrong count") or is_unlike_descent):
        rate, factor = lr, 1.0
    problem, share = f.as_problem(factor or 1.0)
    wanted = max(int(steps[-1] - steps[0]) * loop.updates, updates or 1)
    longest = LONGEST_RUN if match and f.is_quadratic else LONGEST_RUN // 10
    run = _right_run(problem, points[0], rate / share, min(wanted, int(longest / (1 + f.cost / CALL))), loop)
    diverges = bool(run and (lr or match) and run.status == "diverged")
    diagnosis = _diagnosis(run, f.names) if run and (ruling.ok or (diverges and ruling.ok is None)) else None
    # The diagnosis is said only if it is also true of the end of their run.
    is_theirs = run and (run.steps == wanted or run.status == "converged") and _ends_at(run, path.end)
    has_curve = ruling.ok is None and not match and len(path.losses) > min(finite_rows(path.losses), 1)
    curve = diagnose_curve(path.losses, path.validation if len(path.validation) else None) if has_curve else None
    provisional = bool(ruling.ok and diverges and not lr and loop.name == "plain" and f.is_mean)
    is_compared = ruling.ok is False or (ruling.name in ("other rate", "unknown") and len(path.values) > 1)
    inferred = Inferred(
        rate=rate or None,
        loss_factor=factor,
        order=tuple(f.names[i] for i in np.argsort(reading.order)) if reading else f.names,
        scaling=f.scaling,
        missing_start=bool(reading and (reading.added_start or steps[0] > 1)),
        stride=int(np.median(np.diff(shown.reading.all_steps, prepend=0))) * loop.updates if shown else 1,
        optimiser=loop.optimiser,
        momentum=loop.optimiser.momentum if loop.optimiser else 0.0,
        batch_size=loop.batch_size,
    )
    return Check(
        ok=ruling.ok,
        mistake=ruling.name if ruling.ok is False else None,
        finding=" ".join(advise(ruling, provisional, diagnosis if diverges or is_theirs else None, curve)),
        notes=(*path.notes, *notes_on(ruling, factor, share)),
        provisional=provisional,
        inferred=inferred,
        rivals=ruling.rivals,
        path=points if f.to_data is None else points @ f.to_data,
        points=points,
        steps=steps * loop.updates,
        working=_first_wrong(reading, rate, share) if reading and is_compared and not path.batches else None,
        run=run,
        report=diagnosis,
        curve=curve,
    )


def _right_run(problem: Problem, start: Array, rate: float, steps: int, loop: Loop) -> Run | None:
    sampling = "in_order" if loop.name in ("batches", "epochs") else "shuffle"
    try:
        plan = make_plan(problem, start, loop.batch_size, sampling, loop.optimiser)
        return finish(recording(plan, rate or automatic_rate(plan), min(max(steps, 1), plan.max_steps), lazily=True))
    except InputError:  # The function has no value at their start.
        return None


def _diagnosis(run: Run, names: tuple[str, ...]) -> Report:
    """The usual diagnosis, which calls the parameters what the loop calls them."""
    if names == run.problem.names:
        return diagnose(run)
    problem = copy(run.problem)
    problem.names = names
    return replace(diagnose(replace(run, plan=replace(run.plan, problem=problem))), run=run)


def _ends_at(run: Run, end: Array | None) -> bool:
    return end is None or bool(abs(run.params - end).max() <= 1e-3 * abs(end).max())


def _rebuilt(match: Match) -> Reading:
    """The parameters that a loop went through, where only its losses or its last values were recorded."""
    reading, last = match.reading, int(match.reading.all_steps[-1])
    steps = np.union1d(np.arange(1, min(last, REBUILT) + 1), np.linspace(1, max(last, 1), REBUILT).astype(int))
    points = Replayer().run(match.loop, reading, match.rate, steps)[0]
    rows = points[: max(finite_rows(points), 1)]
    return replace(reading, path=Path(points), all_values=rows, all_rounding=0 * rows, all_steps=steps[: len(rows)])


def _first_wrong(reading: Reading, rate: float, share: float) -> WrongStep:
    """The first step that is not plain descent at this rate. If rounding hides each one, the clearest."""
    (plain,), (points, steps) = Replayer().compare(reading.plain, reading, [rate]), reading.rows()
    k = int(np.minimum(np.nan_to_num(abs(plain.misses) / plain.allowed).max(axis=1), 1).argmax())
    gap = np.diff(steps[k : k + 2])
    expected = Replayer().run(reading.plain, reading, rate, gap, points[k])[0, 0]
    gradient = share * reading.objective.gradient(points[k])
    return WrongStep(int(steps[k + 1]), int(gap[0]), rate / share, points[k], gradient, expected, points[k + 1])
