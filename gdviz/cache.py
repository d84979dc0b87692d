"""The one cache. It is bounded by size, keeps unfinished jobs, and can forget all that came from an upload."""

import hashlib
import threading
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from cachetools import LRUCache, TTLCache

from gdviz.i18n import language
from gdviz.jobs import Job, Progress, finish

T = TypeVar("T")


class Key(NamedTuple):
    """Everything that decides a cached value, as named parts. The cache adds the request's language itself.

    A value is keyed on what it is made from, as in `dataset.key.plus(loss="mse")`, so it is forgotten with its upload.
    """

    upload: str | None = None  # The id of the upload that the value comes from, so that `forget` can find it.
    parts: tuple[tuple[str, Hashable], ...] = ()

    @staticmethod
    def of(**parts: Hashable) -> "Key":
        """The key of a value that comes from no upload."""
        return Key(None, tuple(parts.items()))

    def plus(self, **parts: Hashable) -> "Key":
        """The key of a value that is made from this one."""
        return Key(self.upload, (*self.parts, *parts.items()))

    def without(self, name: str) -> "Key":
        """The key that is shared by values which differ only in this part."""
        return Key(self.upload, tuple(part for part in self.parts if part[0] != name))


_Slot = tuple[Key, str]  # A key and a language, since a value may hold translated text.

BUDGET = 256 * 2**20
_OVERHEAD = 100_000  # Charged for each entry, which also bounds how many there are.
_JOB_SECONDS = 5  # Seconds after which a job that nobody has come back for counts as cancelled.
_done: LRUCache[_Slot, tuple[Any, int]] = LRUCache(BUDGET, getsizeof=lambda entry: entry[1])
# Each job, with its owner and the share that is done.
_unfinished: TTLCache[_Slot, tuple[Job[Any], Hashable, float]] = TTLCache(1000, _JOB_SECONDS)
_lock = threading.Lock()


def remember(key: Key, make: Callable[[], T], size: Callable[[T], int] = lambda _: 0) -> T:
    """The value stored under `key`, made now if there is none."""
    slot = key, language.get()
    with _lock:
        entry = _done.get(slot)
    if entry is None:
        value = make()
        entry = value, min(size(value) + _OVERHEAD, BUDGET // 2)  # The largest must still fit beside its parts.
        with _lock:
            _done[slot] = entry
    return entry[0]


def resume(key: Key, start: Callable[[], Job[T]], progress: Progress, size: Callable[[T], int] = lambda _: 0) -> T:
    """Remember the result of a job. If `progress` raises, the next call goes on from where this one stopped."""

    def work() -> T:
        slot = key, language.get()
        with _lock:
            job = _unfinished.pop(slot, (None,))[0]
        job = job or start()

        def report(done: float) -> None:
            try:
                progress(done)
            except BaseException:
                with _lock:  # Visitors with one link run the same job at once. The furthest on is the one to keep.
                    if done >= _unfinished.get(slot, (0,))[-1]:
                        _unfinished[slot] = job, getattr(progress, "owner", None), done
                raise

        return finish(job, report)

    return remember(key, work, size)


def peek(key: Key) -> Any:
    """The value stored under `key`, or None."""
    with _lock:
        return _done.get((key, language.get()), (None,))[0]


def cancel(owner: Hashable) -> None:
    """Drop the jobs that were last stopped by a `progress` with this `owner`, and any that are overdue."""
    with _lock:
        _unfinished.expire()
        for slot in [slot for slot, (_, stopped_by, _) in _unfinished.items() if stopped_by == owner]:
            _unfinished.pop(slot, None)


def forget(upload: str) -> None:
    """Drop everything made from one upload."""
    with _lock:
        for store in (_done, _unfinished):
            for slot in [(key, code) for key, code in store if key.upload == upload]:
                store.pop(slot, None)


def digest(value: object) -> str:
    """A short hash of a value, which can be sent to a browser."""
    return hashlib.blake2b(repr(value).encode(), digest_size=8).hexdigest()
