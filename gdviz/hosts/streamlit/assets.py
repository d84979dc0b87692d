"""The page, the player's files and plotly.js, served from this machine."""

import gzip
import zlib
from functools import cache
from pathlib import Path

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from gdviz.exports.html_page import plotly_js, script_json
from gdviz.exports.share import LOCAL_HOSTS
from gdviz.folders import PLAYER
from gdviz.hosts.streamlit import internals
from gdviz.i18n import in_language, language
from gdviz.protocol import translations

HERE = Path(__file__).parent
_IMMUTABLE = {"Cache-Control": "max-age=31536000, immutable", "Vary": "Accept-Encoding"}


@cache
def _files() -> dict[str, bytes]:
    paths = [*sorted(PLAYER.glob("*.*")), HERE / "host.js", HERE / "style.css"]
    return {path.name: path.read_bytes() for path in paths} | {"plotly.js": plotly_js()}


@cache
def folder() -> str:
    """The assets' URL. It changes with any of the files, so browsers may cache each one for ever."""
    return f"gdviz/assets/{zlib.crc32(b''.join(_files().values())):08x}/"


@cache
def _page(lang: str) -> str:
    """The player asks for its first scene, and Plotly loads, while Streamlit is still starting."""
    with in_language(lang):
        words = script_json(translations(HERE))
    tags = [f"<script>{(HERE / 'head.js').read_text(encoding='utf-8')}</script>"]
    tags += [f'<script type="application/json" id="gd-translations">{words}</script>']
    tags += [f'<link rel="stylesheet" href="{folder()}{name}">' for name in _files() if name.endswith(".css")]
    modules = [name for name in _files() if name.endswith(".js") and name not in ("plotly.js", "standalone.js")]
    tags += [f'<link rel="modulepreload" href="{folder()}{name}">' for name in modules]
    tags += [f'<script async id="gd-plotly" src="{folder()}plotly.js"></script>']
    return internals.page_with("".join([*tags, f'<script async type="module" src="{folder()}host.js"></script>']))


def page() -> Response:
    return HTMLResponse(_page(language.get()), headers={"Cache-Control": "no-store"})


def wants_gzip(request: Request) -> bool:
    """Compressing helps over a network, and only costs time on the same machine."""
    return request.url.hostname not in LOCAL_HOSTS and "gzip" in request.headers.get("accept-encoding", "")


@cache
def _streamlit_files() -> dict[str, Path]:
    paths = [*internals.STATIC.glob("static/js/*.js"), *internals.STATIC.glob("static/css/*.css")]
    return {path.relative_to(internals.STATIC).as_posix(): path for path in paths}


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(_files()[name] if name in _files() else _streamlit_files()[name].read_bytes(), 5)


def asset(request: Request, path: str) -> Response | None:
    """One of our files, or one of Streamlit's if it should be compressed. None for anything else."""
    name, zipped = path.rpartition("/")[2] if path.startswith("gdviz/assets/") else path, wants_gzip(request)
    if name not in _files() and not (zipped and name in _streamlit_files()):
        return None
    kind = "text/javascript" if name.endswith(".js") else "text/css"
    if zipped:
        return Response(_compressed(name), 200, _IMMUTABLE | {"Content-Encoding": "gzip"}, kind)
    return Response(_files()[name], 200, _IMMUTABLE, kind)
