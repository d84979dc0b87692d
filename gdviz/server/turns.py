"""Python runs one thread at a time, so one visitor's long job steps aside while others' quick ones finish."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

QUICK_SECONDS = 0.3  # A job older than this is a long one.
_MOST_SECONDS = 0.1  # The longest that a long job waits at a time, so that it always moves on.
_began: dict[int, float] = {}


@contextmanager
def job() -> Iterator[None]:
    """Mark this thread as working for a visitor."""
    _began[threading.get_ident()] = time.monotonic()
    try:
        yield
    finally:
        del _began[threading.get_ident()]


def give_way() -> None:
    """Called between stretches of long work. Waits while there is a quick job."""
    until = time.monotonic() + _MOST_SECONDS
    while (now := time.monotonic()) < until and now - max(_began.copy().values(), default=-1.0) < QUICK_SECONDS:
        time.sleep(0.005)
