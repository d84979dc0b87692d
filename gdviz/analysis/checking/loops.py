"""What a candidate loop is, and the candidates that are right. The wrong ones are in `mistakes.py`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gdviz.analysis.checking.objective import Objective
from gdviz.checks import Array, Rows
from gdviz.core.optimisers import AdaGrad, Adam, Momentum, Nesterov, Optimiser, RMSProp

# From the points, the memory, the rates and the step number to the next points and memory.
StepFunction = Callable[[Array, Any, Any, int], tuple[Array, Any]]
BATCH_SIZES = (1, 2, 4, 5, 8, 10, 16, 20, 25, 32, 50, 64, 100, 128, 256)
MOST_BATCHES = 200  # In one pass over the data. More would take too long to replay.


@dataclass(frozen=True, eq=False)
class Loop:
    """One thing that somebody's loop may be doing. It steps a stack of points, each at its own rate."""

    step: StepFunction
    name: str = "plain"
    memory: Callable[[Array], Any] = np.zeros_like  # What it remembers before the first step, given the start.
    is_linear: bool = True  # On a quadratic loss, every step is the same linear function of the point and the memory.
    shares: tuple[float, ...] = (1.0,)  # What its rate may be, as a multiple of the one in the code.
    which: str = ""  # The parameters that a mistake affects.
    optimiser: Optimiser | None = None
    batch_size: int | None = None
    updates: int = 1  # In one step.


def against(direction: Callable[[Array], Array], **details: Any) -> Loop:
    """The loop that steps against some direction."""
    return Loop(lambda p, memory, rate, t: (p - rate * direction(p), memory), **details)


def with_velocity(f: Objective, kept: float, **details: Any) -> Loop:
    """The loop that adds each gradient to a share of the total so far."""

    def step(p: Array, total: Array, rate: Array, t: int) -> tuple[Array, Array]:
        total = kept * total + f.gradient(p)
        return p - rate * total, total

    return Loop(step, **details)


def on_batches(f: Objective, batches: Sequence[Rows | slice], name: str) -> Loop:
    """The loop that takes these batches in turn. A batch is often summed, or divided by the number of all examples."""

    def step(p: Array, memory: Array, rate: Array, t: int) -> tuple[Array, Array]:
        return p - rate * f.gradient(p, batches[t % len(batches)]), memory

    size = len(f.y[batches[0]])
    return Loop(step, name, is_linear=False, shares=(1, size, size / f.rows), batch_size=size)


def in_turn(loops: Sequence[Loop], like: Loop) -> Loop:
    """The loop that takes one step of each of these, at the rates that another may have."""
    first = replace(loops[0], is_linear=False, shares=like.shares)
    return replace(first, step=lambda p, memory, rate, t: loops[t].step(p, memory, rate, t))


def other_right_loops(f: Objective, betas: Sequence[float]) -> Iterator[Loop]:
    """The right loops other than plain descent, the quickest to try first."""
    for beta in betas:
        shares = (1, 1 - beta)  # A velocity is often kept as an average.
        yield with_velocity(f, beta, name="optimiser", optimiser=Momentum(beta), shares=shares)
        yield replace(_with_optimiser(f, Nesterov(beta)), is_linear=True)
        yield _looking_ahead(f, beta)
    yield from (_with_optimiser(f, optimiser) for optimiser in (Adam(), AdaGrad(), RMSProp(), RMSProp(0.99)))
    for size in BATCH_SIZES:
        if size < f.rows:
            batches = [slice(first, first + size) for first in range(0, min(f.rows, size * MOST_BATCHES + 1), size)]
            yield (each := on_batches(f, batches, "batches"))
            if len(batches) <= MOST_BATCHES:
                yield _by_epoch(each, len(batches))


def _with_optimiser(f: Objective, optimiser: Optimiser) -> Loop:
    def step(p: Array, state: Any, rate: Array, t: int) -> tuple[Array, Any]:
        direction, state = optimiser.update(f.gradient(p), state)
        return p - rate * direction, state

    return Loop(step, "optimiser", optimiser.start, is_linear=False, optimiser=optimiser)


def _looking_ahead(f: Objective, beta: float) -> Loop:
    """Nesterov's momentum as textbooks write it."""

    def step(p: Array, velocity: Array, rate: Array, t: int) -> tuple[Array, Array]:
        velocity = beta * velocity - rate * f.gradient(p + beta * velocity)
        return p + velocity, velocity

    return Loop(step, "optimiser", optimiser=Nesterov(beta))


def _by_epoch(loop: Loop, batches: int) -> Loop:
    def step(p: Array, memory: Array, rate: Array, t: int) -> tuple[Array, Array]:
        for batch in range(batches):
            p, memory = loop.step(p, memory, rate, batch)
        return p, memory

    return replace(loop, step=step, name="epochs", is_linear=True, updates=batches)
