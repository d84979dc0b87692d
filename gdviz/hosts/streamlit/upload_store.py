"""The uploads that the server holds, each only for the tab that sent it and only while that tab keeps asking."""

import threading
import time
from dataclasses import dataclass, field

from gdviz import cache
from gdviz.checks import InputError
from gdviz.i18n import N_, _
from gdviz.page_parts.uploads import Upload, Uploads

BUDGET_MEGABYTES = 1500  # For everyone's files and tables together.
GRACE_SECONDS = 120.0
_PER_TAB = 2  # The file in use and the one before. The tab can send any other again.
_GROWTH = 3  # Until it has been read, a file is reckoned to need this many times its size.
_NO_ROOM = N_("The server has no room for more uploads ({megabytes:,} MB in all). Try again soon, or a smaller file.")


@dataclass
class _TabFiles:
    uploads: dict[str, Upload] = field(default_factory=dict)
    seen: float = 0


_tabs: dict[str, _TabFiles] = {}
_reserved: list[int] = []
_lock = threading.Lock()


def uploads_of(secret: object) -> Uploads:
    """The files of the tab that has this secret."""
    if not isinstance(secret, str) or (tab := _tabs.get(secret)) is None:
        return {}
    tab.seen = time.monotonic()
    return tab.uploads


def reserve(size: int) -> None:
    """Set room aside for a file that is on its way, or refuse it. Call `release` when it has come or failed to."""
    with _lock:
        held = [upload for tab in _tabs.values() for upload in tab.uploads.values()]
        used = sum(upload.nbytes if upload.is_read else _GROWTH * upload.nbytes for upload in held)
        if used + _GROWTH * (size + sum(_reserved)) > BUDGET_MEGABYTES * 2**20:
            raise InputError(_(_NO_ROOM).format(megabytes=BUDGET_MEGABYTES))
        _reserved.append(size)


def release(size: int) -> None:
    with _lock:
        _reserved.remove(size)


def put(secret: str, upload: Upload) -> None:
    with _lock:
        tab = _tabs.setdefault(secret, _TabFiles())
        upload = tab.uploads.get(upload.digest, upload)
        files = [*(one for one in tab.uploads.values() if one is not upload), upload]
        tab.uploads, tab.seen = {one.digest: one for one in files[-_PER_TAB:]}, time.monotonic()
    for one in files[:-_PER_TAB]:
        cache.forget(one.id)


def sweep(now: float) -> bool:
    """Free the files of inactive tabs, and all that was made from them. Returns whether there were any."""
    with _lock:
        gone = [_tabs.pop(secret) for secret, tab in list(_tabs.items()) if now - tab.seen > GRACE_SECONDS]
    for upload in (upload for tab in gone for upload in tab.uploads.values()):
        cache.forget(upload.id)
    return bool(gone)
