"""The ways to read recorded numbers: where the loop began, how far apart the rows are, and which column is which."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdviz.analysis.checking.loops import Loop, against
from gdviz.analysis.checking.objective import Objective
from gdviz.analysis.checking.path import CHECKED_ROWS, Path, finite_rows
from gdviz.checks import Array, Rows

WORK = 20_000  # Microseconds that one replay of all the checked rows may take. A loop is the same at every step.
FEWEST_ROWS = 12
DUST = 1e-3  # A parameter that should stay at 0 is rounded as if it were this share of the largest.


@dataclass(frozen=True, eq=False)
class Reading:
    """Row k of `values` was recorded `steps[k]` updates after `start`. It holds the parameters, or else the loss."""

    objective: Objective
    path: Path
    order: tuple[int, ...]  # The path's column for each parameter.
    start: Array
    start_rounding: Array
    all_values: Array
    all_rounding: Array
    all_steps: Rows
    added_start: bool  # The start is not the path's first row.
    stride: int = 1  # The updates between rows that have no numbers.

    @property
    def of_losses(self) -> bool:
        return not len(self.path.values)

    @property
    def plain(self) -> Loop:
        """Plain gradient descent, on the data as this reading has it."""
        return against(self.objective.gradient)

    @cached_property
    def steps(self) -> Rows:
        """The steps of the rows that are checked."""
        f = self.objective
        rows = int(np.clip(WORK / (f.cost * (f.size + 2)), FEWEST_ROWS, CHECKED_ROWS))
        return self.all_steps[: rows if f.is_quadratic else max(np.searchsorted(self.all_steps, rows, "right"), 4)]

    @cached_property
    def values(self) -> Array:
        return self.all_values[: len(self.steps)]

    @cached_property
    def rounding(self) -> Array:
        return self.all_rounding[: len(self.steps)] + 1e-200

    @cached_property
    def changes(self) -> Array:
        return np.diff(self.values, axis=0, prepend=self.values[:1] if self.of_losses else self.start[None])

    @cached_property
    def sizes(self) -> Array:
        """The size of the numbers that each value was computed from, which its rounding in arithmetic follows."""
        largest = np.maximum.accumulate(np.fmax(abs(self.values), abs(self.values - self.changes)))
        if self.of_losses:
            return 2 * np.sqrt(abs(self.values) * largest)
        return np.fmax(largest, DUST * largest.max(axis=1, keepdims=True))

    def measure(self, points: Array) -> Array:
        """What would be recorded of (rates, twins, rows, parameters). A loss follows the convention nearest theirs."""
        if not self.of_losses:
            return points
        options = conventions(self.objective, self.objective.loss(points)[..., None])
        return options[self.distance(options[:, :, 0]).argmin(axis=0), np.arange(len(points))]

    def distance(self, numbers: Array) -> Array:
        """How unlike the first rows these numbers are, on a scale where no single row decides."""
        rows = slice(numbers.shape[-2])
        scale = abs(self.changes[rows]) + self.rounding[rows] + 1e-6 * self.sizes[rows]
        return np.nan_to_num(np.log1p(abs(numbers - self.values[rows]) / scale).sum(axis=(-2, -1)), nan=np.inf)

    def rows(self) -> tuple[Array, Rows]:
        """Every known point from the start on, and the number of updates made before each."""
        first = 0 if self.added_start or self.path.steps is None else self.path.steps[0]
        return np.vstack([self.start, self.all_values]), first + np.append(0, self.all_steps)

    def first(self, rows: int) -> "Reading":
        return replace(self, all_steps=self.all_steps[:rows], all_values=self.all_values[:rows])

    def every(self, stride: int) -> Iterator["Reading"]:
        """Readings with rows so many updates apart. The first may come after one update, as i % 100 == 0 does."""
        steps = self.all_steps * stride
        yield replace(self, all_steps=steps, stride=stride)
        if steps[0]:
            yield replace(self, all_steps=steps - stride + 1, stride=stride)


def conventions(f: Objective, losses: Array) -> Array:
    """The usual ways to report these losses: halved, summed, as a mean, or as a root."""
    if not f.kind:
        return losses[None]
    mean = losses / f.weight
    others = [mean / 2, mean * f.rows / 2, np.sqrt(mean)] if f.kind == "squared" else [-mean, -mean * f.rows]
    return np.stack([mean, mean * f.rows, *others])


def readings_of(f: Objective, path: Path, start: Array | None, in_data_units: bool = False) -> Iterator[Reading]:
    """The readings of a path's finite rows on one objective, the likeliest first."""
    of_losses, own = not len(path.values), tuple(range(f.size))
    values = path.losses[:, None] if of_losses else path.values
    rounding = path.loss_rounding if of_losses else path.rounding
    rows = finite_rows(values)
    labels = np.arange(rows) if path.steps is None else path.steps[:rows]
    orders = [own, (*own[1:], 0), own[::-1], (*own[:-1][::-1], own[-1])] if f.intercept else [own, own[::-1]]
    is_settled = path.is_watched or (of_losses and start is None)
    for order in dict.fromkeys([own] if is_settled else orders) if rows else ():
        columns, first = [0] if of_losses else list(order), np.zeros(f.size) if start is None else start[list(order)]
        seen, error = values[:rows, columns], rounding[:rows, columns]
        if path.integers:
            error = 0 * error
        if in_data_units and f.to_data is not None and not of_losses:
            to_point = np.linalg.inv(f.to_data)
            seen, error, first = seen @ to_point, error @ abs(to_point), first @ to_point
        begins_there = not of_losses and (seen[0] == first).all()
        if not (begins_there or path.is_watched or (rows == 1 and path.steps is None)):
            for steps in (labels, labels + 1, labels - 1):  # A row is printed before or after its update.
                if steps[0] >= (0 if of_losses else 1):
                    yield Reading(f, path, order, first, 0 * first, seen, error, steps, added_start=True)
        if rows > 1 and not of_losses:
            slack = error[0] * (not begins_there)
            yield Reading(f, path, order, seen[0], slack, seen[1:], error[1:], labels[1:] - labels[0], False)
            if begins_there and labels[1] > 1:  # The start was printed before the loop, and the rest after updates.
                yield Reading(f, path, order, seen[0], slack, seen[1:], error[1:], labels[1:] - labels[0] + 1, False)
