"""Long work, written so that it can be put down and taken up again.

A job is a generator that yields the share done every few milliseconds, and returns its result.
"""

from collections.abc import Callable, Generator
from typing import TypeVar

import numpy as np

T = TypeVar("T")
Job = Generator[float, None, T]
Progress = Callable[[float], None]  # Told the share of the work done. It may raise to stop.


def quietly(_: float) -> None:
    """Progress that nobody is watching."""


@np.errstate(all="ignore")  # A diverging run overflows, and that is a result and not a fault.
def finish(job: Job[T], progress: Progress = quietly) -> T:
    """Do what is left of a job. If `progress` raises, the job can be given to `finish` again."""
    while True:
        try:
            done = next(job)
        except StopIteration as end:
            return end.value
        progress(done)


def part_of(job: Job[T], index: int, count: int) -> Job[T]:
    """One of `count` equal jobs, yielding its progress as progress through them all."""
    while True:
        try:
            done = next(job)
        except StopIteration as end:
            return end.value
        yield (index + done) / count
