"""Each open tab's settings and upload. Pages and the player's routes both work on these."""

import secrets
import threading
import time
from collections.abc import Callable, Mapping

from gdviz import settings
from gdviz.settings import Query
from gdviz.study import lessons, memo
from gdviz.study.uploads import Upload

GRACE_SECONDS = 120  # How long a dropped connection may take to come back.
BROWSER_COOKIE = "gdviz_browser"  # A secret by which a reloaded page finds the upload it had.
untidy = threading.Event()  # Set when something has been let go that only a garbage collection will free.


class Visitor:
    """One browser tab. Its `token` is secret, and is the only way a route can reach it."""

    def __init__(self, session: str, browser: str | None) -> None:
        self.session, self.browser, self.token = session, browser, secrets.token_urlsafe(24)
        self.page = ""
        self.queries: dict[str, Query] = {}
        self.upload: Upload | None = None
        self.version = 0  # Counts changes, so the player can tell a late scene from a new one.
        self.last_seen = time.monotonic()
        self._data: Query = {}  # The data settings in use, which follow the visitor from page to page.
        self._before_lessons: tuple[str, Query] | None = None
        self._lock = threading.RLock()

    def state(self) -> tuple[str, Query, int]:
        """The page, its settings and their version, all from one moment."""
        with self._lock:
            return self.page, self.queries[self.page], self.version

    def open(self, page: str, query: Query) -> None:
        """Go to a page with exactly these settings."""
        with self._lock:
            self.queries[page] = query
            self.page, self.version = page, self.version + 1
            self._data = settings.with_role(page, query, "data") if settings.uses_data(query) else self._data
            if query.get("digest") and not self.upload:
                self.upload = _upload_from(self.browser, query["digest"])
            if self.upload and self._data.get("digest") == self.upload.digest:
                self.upload.choices = self._data

    def resume(self, page: str) -> None:
        """Go to a page as it was left, bringing along the data that is now in use."""
        with self._lock:
            query = self.queries.get(page) or settings.defaults(page)
            query = query | {name: settings.DEFAULTS[page][name] for name in ("lesson", "beat", "present")}
            if self._data and "data" in query:
                query = self._with_data(page, query, self._data)
            self.open(page, query)

    def change(self, changes: Mapping[str, str]) -> None:
        """Change some settings of the current page, or raise an InputError and change none."""
        with self._lock:
            page, query, _ = self.state()
            if changes.get("data") == "upload" and self.upload:
                self.open(page, self._with_data(page, query, self.upload.choices))
            else:
                self.open(page, settings.changed(page, query, changes))

    def take(self, upload: Upload) -> None:
        """Switch to a new upload. If it is the file that a link asked for, the link's settings stay."""
        with self._lock:
            self.discard_upload()
            self.upload = upload
            page, query, _ = self.state()
            self.open(page, query if query["digest"] == upload.digest else self._with_data(page, query, upload.choices))

    def turn(self, beats: int) -> None:
        """Move through the lessons. A run of the visitor's own stands just before the first."""
        with self._lock:
            page, query, _ = self.state()
            course, place = lessons.course(), lessons.place_in_course(query)
            if place is None:
                place, self._before_lessons = -1, (page, query)
            if place + beats < 0 and self._before_lessons:
                page, new = self._before_lessons
            else:
                beat = course[min(max(place + beats, 0), len(course) - 1)]
                page, new = beat.page, beat.query
            self.open(page, new | {"present": query["present"]})

    def discard_upload(self) -> None:
        """Let go of the upload and all that was made from it."""
        if self.upload:
            memo.forget(self.upload.id)
            untidy.set()
        self.upload = None

    @staticmethod
    def _with_data(page: str, query: Query, data: Query) -> Query:
        """A new file starts from settings under which any data converges."""
        if data["data"] == "upload" and data["digest"] != query["digest"]:
            kept = {name: query[name] for name in ("landscape", "racers", "clock", "present") if name in query}
            return settings.defaults(page) | kept | data | ({"rates": "each"} if "rates" in query else {})
        return settings.changed(page, query, data)


_visitors: dict[str, Visitor] = {}


def _upload_from(browser: str | None, digest: str) -> Upload | None:
    uploads = (one.upload for one in list(_visitors.values()) if browser and one.browser == browser)
    return next((upload for upload in uploads if upload and upload.digest == digest), None)


def admit(session: str, browser: str | None = None) -> Visitor:
    """Make the visitor for a new session."""
    visitor = Visitor(session, browser)
    _visitors[visitor.token] = visitor
    return visitor


def find(token: object) -> Visitor | None:
    """The visitor who holds this token."""
    return _visitors.get(token) if isinstance(token, str) else None


def sweep(is_connected: Callable[[str], bool], now: float) -> list[str]:
    """Forget those who have been gone for a while, and return their sessions."""
    gone = []
    for visitor in list(_visitors.values()):
        if is_connected(visitor.session):
            visitor.last_seen = now
        elif now - visitor.last_seen > GRACE_SECONDS:
            gone.append(visitor)
    for visitor in gone:
        del _visitors[visitor.token]
        visitor.discard_upload()
        untidy.set()
    return [visitor.session for visitor in gone]
