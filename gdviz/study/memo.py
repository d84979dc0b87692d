"""The one cache. It is bounded by size, and can forget everything that came from an upload."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from cachetools import LRUCache

T = TypeVar("T")
Key = tuple[Hashable, ...]  # Its first part names the upload it came from, or is None.

BUDGET = 256 * 2**20
_OVERHEAD = 100_000  # Charged for each entry, which also bounds how many there are.
_cache: LRUCache[Key, tuple[Any, int]] = LRUCache(BUDGET, getsizeof=lambda entry: entry[1])
_lock = threading.Lock()


def remember(key: Key, make: Callable[[], T], size: Callable[[T], int] = lambda _: 0) -> T:
    """The value stored under `key`, made now if there is none."""
    with _lock:
        entry = _cache.get(key)
    if entry is None:
        value = make()
        entry = value, min(size(value) + _OVERHEAD, BUDGET // 3)  # The largest must still fit beside its parts.
        with _lock:
            _cache[key] = entry
    return entry[0]


def forget(owner: str) -> None:
    """Drop everything made from one upload."""
    with _lock:
        for key in [key for key in _cache if key[0] == owner]:
            del _cache[key]
