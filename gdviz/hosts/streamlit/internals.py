"""Everything that gdviz uses of Streamlit beyond its documented interface, in Python. head.js has the browser's half.

Only the minor versions named here have been tested, so any other stops the app at start-up, and not in a lecture.
"""

from contextlib import AbstractContextManager, nullcontext
from importlib.metadata import version
from pathlib import Path

import streamlit
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gdviz.checks import InputError
from gdviz.i18n import N_, _

TESTED = {"streamlit": ("1.69",), "plotly": ("7.3",)}  # The player reads Plotly's internals in projection.js.
_UNTESTED = N_(
    'gdviz has not been tested with {package} {found}. Install one that it has: pip install "{package}=={minor}.*"'
)
STATIC = Path(streamlit.__file__).parent / "static"
OWN_PATHS = ("_stcore/", "static/", "media/", "component/", "app/", "auth/", "favicon.png", "manifest.json")


def check() -> None:
    """Refuse to start on a version that has not been tested."""
    for package, minors in TESTED.items():
        if not (found := version(package)).startswith(tuple(f"{minor}." for minor in minors)):
            raise InputError(_(_UNTESTED).format(package=package, found=found, minor=minors[-1]))


def page_with(head: str) -> str:
    """Streamlit's own page, with more at the start of its head."""
    page = (STATIC / "index.html").read_text(encoding="utf-8").replace("<title>Streamlit", "<title>gdviz", 1)
    return page.replace("<head>", f'<head><meta charset="UTF-8">{head}', 1)


def is_host_allowed(host: str | None) -> bool:
    """Whether `server.allowedHosts` admits this Host header, by the rule that Streamlit's own socket uses."""
    from streamlit.web.server.starlette import starlette_websocket

    return starlette_websocket.is_host_allowed(host)


def raw_query() -> str:
    """The page's query as it was sent. `st.query_params` has already turned each + into a space."""

    context = get_script_run_ctx()
    return context.query_string if context else ""


def on_every_page() -> AbstractContextManager[None]:
    """What is drawn inside counts as the entry point's, so the browser does not remove it when the page changes."""
    context = get_script_run_ctx()
    return context.run_with_active_hash(context.pages_manager.main_script_hash) if context else nullcontext()
