"""`gdviz publish`: puts the published copy together, and writes it as a folder or as one file.

Both are the same page and the same assets, which are gzipped so that no host has to. A folder keeps each asset in a
file named by its content, which a browser can keep for good. One file holds them after the page.
"""

import base64
import gzip
import hashlib
import shutil
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from gdviz import folders
from gdviz.checks import InputError
from gdviz.course import lessons
from gdviz.exports.html_page import bundle, script_json
from gdviz.hosts.static import library, prerender, runtime, worker
from gdviz.hosts.static.licences import licences
from gdviz.hosts.static.runtime import Logger
from gdviz.i18n import LANGUAGES, N_, _, in_language
from gdviz.pages.catalogue import PAGES
from gdviz.protocol import Json, translations
from gdviz.rehearsal import rehearse
from gdviz.settings.data_settings import FILE

MOST_MEGABYTES = 25  # For one file: what mail and course sites commonly take.
WEB, ASSETS = Path(__file__).parent / "web", "assets"
_NO_NODE = N_(
    "Without Node.js 20 or newer the Python is not compiled ahead, so this copy is larger and slower to start."
)
_GENERATOR_TAG = b'<meta name="generator" content="gdviz publish">'


def publish(target: Path, lesson_file: Path | None = None, pyodide: Path | None = None, log: Logger = print) -> None:
    """Write the copy. `pyodide` is a folder with Pyodide in it. This process keeps the published copy's limits."""
    one_file = target.suffix.lower() in (".html", ".htm")
    try:
        _check_replaceable(target, one_file)
        worker.use_browser_limits()
        course = _course(lesson_file, log)
        page, assets, notices = _build(course, pyodide, log)
        size = _write_file(target, page, assets) if one_file else _write_folder(target, page, assets, notices)
    except OSError as error:
        message = _("Cannot write {path}: {cause}")
        raise InputError(message.format(path=error.filename or target, cause=error.strerror)) from None
    if one_file:
        done = _("Wrote {path} ({size:.1f} MB). Open it with a double-click, or upload it to a course site.")
    else:
        done = _("Wrote {path} ({size:.1f} MB). Put it on any static host, or try it: python -m http.server -d {path}")
    log(done.format(path=target, size=size / 1e6))
    for name in sorted(course.keys() - {worker.LESSON_FILE}):
        log(_("It includes the data file “{name}”. Anyone who can open the copy can read all of it.").format(name=name))


def _check_replaceable(target: Path, one_file: bool) -> None:
    """Refuse anything but a new name, an empty folder or an earlier copy."""
    page = target if one_file else target / "index.html"
    if not target.exists() or (not one_file and target.is_dir() and not any(target.iterdir())):
        return
    if not page.is_file() or _GENERATOR_TAG not in page.read_bytes()[:1000]:
        message = _("{path} was not made by gdviz publish, so it is left as it is. Choose another name, or remove it.")
        raise InputError(message.format(path=target))


def _course(lesson_file: Path | None, log: Logger) -> dict[str, bytes]:
    """The lesson file and the data files that it names."""
    if lesson_file is None:
        return {}
    rehearse(lesson_file, log)
    files = {Path(slide.saved[FILE]).name: slide.upload.raw for slide in lessons.course() if slide.upload}
    return files | {worker.LESSON_FILE: lesson_file.read_bytes()}


def _build(course: dict[str, bytes], pyodide: Path | None, log: Logger) -> tuple[bytes, dict[str, bytes], bytes]:
    """The page, the assets by file name in the order in which a visitor needs them, and the licences."""
    pyodide, wheels, node = runtime.pyodide(pyodide, log), runtime.wheels(log), library.find_node()
    if not node:
        log(_(_NO_NODE))
    folder, contents = library.libraries(pyodide, wheels, node, log), {}

    def store(content: bytes, label: str = "reply") -> str:
        name = f"{label}.{hashlib.sha256(content).hexdigest()[:12]}.bin"
        contents[name] = content
        return name

    with ThreadPoolExecutor() as pool:
        packing = pool.submit(library.packs, folder, library.own_files(course), pyodide, node)
        replies = _replies(next(wheel for wheel in wheels if wheel.name.startswith("latex2mathml")), store)
        packs, notices = packing.result(), licences(wheels)
        files = {"font": _font(), "licences": notices}
        files |= {name: (pyodide / name).read_bytes() for name in runtime.PYODIDE_FILES if not name.endswith(".zip")}
        files |= dict(zip(packs, pool.map(library.packed, packs, packs.values()), strict=True))
        named = {label: store(content, label) for label, content in files.items()}
        order = sorted(contents, key=lambda name: name not in (named["plotly"], named["font"]))
        assets = dict(zip(order, pool.map(lambda name: gzip.compress(contents[name], mtime=0), order), strict=True))
    return _page({"assets": named, "prerendered": replies}), assets, notices


def _replies(maths: Path, store: Callable[[bytes], str]) -> dict[str, Any]:
    """Prerender the replies in each language, with the `maths` wheel on `sys.path` to typeset formulas."""
    with tempfile.TemporaryDirectory() as scratch:
        shutil.unpack_archive(maths, scratch, "zip")
        sys.path.append(scratch)
        try:
            return _in_each_language(lambda: prerender.replies(store))
        finally:
            sys.path.remove(scratch)


def _font() -> bytes:
    """The app's typeface, for which the player is laid out, from the installed Streamlit."""
    return next(folders.of_package("streamlit").glob("static/static/media/SourceSansVF-Upright*.woff2")).read_bytes()


def _in_each_language(make: Callable[[], object]) -> Json:
    """What `make` returns in each language, by its code. The visitor's language is not known while publishing."""
    made = {}
    for code in LANGUAGES:
        with in_language(code):
            made[code] = make()
    return made


def _page_texts() -> Json:
    """The words of the page's modules, and those that the page shows before they run, or if they cannot."""
    links = (f'<a href="#/{page.name}">{escape(_(page.title) if page.name else "gdviz")}</a>' for page in PAGES)
    too_old = _(
        "gdviz could not start in this browser. It needs Safari or iOS 16.4, Chrome 112, Firefox 115, or a "
        "newer version."
    )
    early = {"links": "".join(links), "loading": _("Loading…"), "tooOld": too_old}
    return translations(WEB) | early


def _no_script_text() -> str:
    return _(
        "gdviz cannot run here, because JavaScript is turned off or this site's content security policy "
        "forbids it. Turn JavaScript on. If it is on, ask your lecturer to put gdviz on another web host, "
        "such as GitHub Pages, or to offer it as one file to download."
    )


def _page(manifest: dict[str, Any]) -> bytes:
    """The scripts and styles are in the page itself."""
    styles = [*sorted(folders.PLAYER.glob("*.css")), WEB / "site.css"]
    manifest |= {"options": library.OPTIONS, "python": runtime.PYTHON, "folder": ASSETS}
    manifest |= {"worker": bundle("worker.js", WEB)}
    languages = _in_each_language(_page_texts)
    filled = Template((WEB / "page.template").read_text(encoding="utf-8")).substitute(
        languages=script_json(languages),
        noScript=escape(" ".join(_in_each_language(_no_script_text).values())),  # Only a script could choose one.
        css="".join(path.read_text(encoding="utf-8") for path in styles),
        script=bundle("host.js", folders.PLAYER, WEB),
        manifest=script_json(manifest),
    )
    return filled.encode()


def _write_file(target: Path, page: bytes, assets: dict[str, bytes]) -> int:
    elements = (
        b'<script type="text/plain" id="%s">%s</script>' % (name.encode(), base64.b64encode(content))
        for name, content in assets.items()
    )
    # assets.js takes an element with a next sibling to be complete. In the body, Plotly could give it one too early.
    html = b"".join([page.replace(b"<html ", b"<html data-single-file ", 1), b"<div hidden>", *elements, b"</div>"])
    if len(html) > MOST_MEGABYTES * 1e6:
        message = _(
            "{name} would be {size:.1f} MB, and one file may be {most} MB. Publish a folder, or use fewer lessons or "
            "smaller data files."
        )
        raise InputError(message.format(name=target.name, size=len(html) / 1e6, most=MOST_MEGABYTES))
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.write_bytes(html)


def _write_folder(target: Path, page: bytes, assets: dict[str, bytes], notices: bytes) -> int:
    """An earlier copy's assets go, since they may hold data that has been withdrawn. Anything else there stays."""
    (target / ASSETS).mkdir(parents=True, exist_ok=True)
    files = {"index.html": page, "LICENCES.txt": notices, ".nojekyll": b""}
    size = sum((target / name).write_bytes(content) for name, content in files.items())
    for path in (target / ASSETS).glob(f"*.{'[0-9a-f]' * 12}.bin"):
        path.unlink()
    return size + sum((target / ASSETS / name).write_bytes(content) for name, content in assets.items())
