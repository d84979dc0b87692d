"""Values that are computed when they are first needed, and then kept for as long as the object that they describe."""

from collections.abc import Callable, Hashable
from copy import copy
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from gdviz.jobs import Job

T = TypeVar("T")
Owner = TypeVar("Owner")
P = ParamSpec("P")
MOST_KEPT = 16  # For each function. One verdict asks about a few points, and a drag goes on to new ones without end.


def memo_of(owner: object) -> dict[str, dict[Hashable, Any]]:
    """All that is kept for an object, under each function's name and then its other arguments."""
    return vars(owner).setdefault("_memo", {})


def memoised(function: Callable[Concatenate[Owner, P], T]) -> Callable[Concatenate[Owner, P], T]:
    """Keep a function's results on its first argument. The others are given by position, and may be arrays."""

    @wraps(function)
    def look_up(owner: Owner, /, *args: P.args, **kwargs: P.kwargs) -> T:
        kept = memo_of(owner).setdefault(function.__qualname__, {})
        key = tuple(arg.tobytes() if isinstance(arg, np.ndarray) else arg for arg in args)
        if (entry := kept.get(key)) is None:
            if len(kept) >= MOST_KEPT:
                kept.clear()
            entry = kept[key] = (function(owner, *args, **kwargs),)
        return entry[0]

    return look_up


def memoised_job(function: Callable[[Owner], Job[T]]) -> Callable[[Owner], Job[T]]:
    """Keep a job's result on its argument. Once it has finished, later jobs return its result at once."""

    @wraps(function)
    def look_up(owner: Owner) -> Job[T]:
        kept = memo_of(owner).setdefault(function.__qualname__, {})
        if not kept:
            kept[()] = yield from function(owner)
        return kept[()]

    return look_up


def copy_with(owner: Owner, **changes: Any) -> Owner:
    """A shallow copy with some attributes changed, and without any value that was computed from the old ones."""
    other = copy(owner)
    for name in list(vars(other)):
        if name == "_memo" or isinstance(getattr(type(other), name, None), cached_property):
            delattr(other, name)
    vars(other).update(changes)
    return other
