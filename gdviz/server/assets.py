"""The player's files and plotly.js, served from this machine."""

import gzip
import secrets
import zlib
from functools import cache
from pathlib import Path

import streamlit
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from gdviz.exports.page import plotly_js
from gdviz.paths import PLAYER
from gdviz.server.visitors import BROWSER_COOKIE


@cache
def _files() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted(PLAYER.glob("*.*"))} | {"plotly.js": plotly_js()}


@cache
def version() -> str:
    """Changes with any of the files, so browsers may keep each one for good."""
    return f"{zlib.crc32(b''.join(_files().values())):08x}"


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(_files()[name], 5)


@cache
def _page() -> str:
    page = (Path(streamlit.__file__).parent / "static" / "index.html").read_text(encoding="utf-8")
    first = Path(__file__).with_name("head.js").read_text(encoding="utf-8")
    head = f'<script>{first}</script><script async id="gd-plotly" src="gdviz/assets/{version()}/plotly.js"></script>'
    return page.replace("<head>", f"<head>{head}", 1).replace("<title>Streamlit", "<title>gdviz", 1)


def serve_page(request: Request) -> Response:
    """Streamlit's own page, with head.js, and with Plotly loading while Streamlit connects."""
    response = HTMLResponse(_page(), headers={"Cache-Control": "no-store", "Content-Encoding": "identity"})
    if BROWSER_COOKIE not in request.cookies:
        response.set_cookie(BROWSER_COOKIE, secrets.token_urlsafe(24), httponly=True)
    return response


def serve_asset(request: Request) -> Response:
    """One file. Compressing helps over a network, and only costs time on the same machine."""
    name = request.path_params["name"]
    if name not in _files():
        return Response(status_code=404)
    remote = request.client is not None and request.client.host not in ("127.0.0.1", "::1")
    zipped = remote and "gzip" in request.headers.get("accept-encoding", "")
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "gzip" if zipped else "identity"}
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    return Response(_compressed(name) if zipped else _files()[name], 200, headers | {"Vary": "Accept-Encoding"}, kind)
