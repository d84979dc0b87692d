"""Everything that the browser's Python can import, in packs: what starting needs, and the rest for when it is wanted.

A tree maps each path under Python's library folder to its bytes.
"""

import hashlib
import json
import lzma
import re
import shutil
import subprocess
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from gdviz import cache, folders
from gdviz.checks import InputError
from gdviz.exports.html_page import plotly_js
from gdviz.hosts.static import lazy, runtime
from gdviz.hosts.static.runtime import Logger
from gdviz.i18n import _

Tree = dict[str, bytes]
HERE, SITE = Path(__file__).parent, "site-packages"
CORE = "core"
_OLDEST_NODE = 20
# Bytecode has no docstrings and no columns for tracebacks, which makes it a third smaller.
PYTHON_FLAGS = {"PYTHONOPTIMIZE": "2", "PYTHONNODEBUGRANGES": "1", "PYTHONDONTWRITEBYTECODE": "1"}
OPTIONS = {"env": PYTHON_FLAGS, "lockFileContents": {"info": {"abi_version": runtime.ABI}, "packages": {}}}
_UNUSED = re.compile(  # One file must stay small, so what gdviz can have no use for is left out.
    r"""\.(pyi|pxd|pyx|h|c|a|typed)$ | /(tests|benchmarks|_examples|f2py|include)/
    | ^(_pyrepl|multiprocessing|sqlite3|unittest|wsgiref|xmlrpc)/
    | ^(doctest|imaplib|mailbox|pdb|pickletools|smtplib)\.py
    | ^numpy/(fft/|testing/|linalg/lapack_lite)
    | ^sympy/(categories|crypto|diffgeom|holonomic|liealgebras|stats|vector|physics/(?!units|__init__)\w+)
    | ^sympy/parsing/(autolev|c|fortran|latex)/""",
    re.VERBOSE,
)
_SERVER_ONLY = re.compile(
    r"__pycache__|\.po$|^gdviz/(cli\.py|installed/|watching/|hosts/(?!(static/)?(__init__|worker|lazy)\.py))"
)
_EXPORTED_SOURCE = ("gdviz/core/", "gdviz/numerics/")  # An exported script quotes from these.
_WHEN_NEEDED = {"mpmath": "sympy"} | {
    name: name for name in ("chardet", "contourpy", "latex2mathml", "plotly", "python_calamine", "segno", "sympy")
}


def find_node() -> str | None:
    """Node.js runs Pyodide here, which is the only way to get bytecode for the browser's version of Python."""
    if node := shutil.which("node"):
        version = subprocess.run([node, "-p", "parseInt(process.versions.node)"], capture_output=True, text=True).stdout
        return node if version.strip().isdecimal() and int(version) >= _OLDEST_NODE else None
    return None


def libraries(pyodide: Path, wheels: list[Path], node: str | None, log: Logger) -> Path:
    """The cache's folder with the standard library and the wheels unpacked in it, and compiled if there is a `node`."""
    recipe = runtime.PYODIDE_FILES, runtime.WHEELS, _UNUSED.pattern, PYTHON_FLAGS
    folder = runtime.cache() / f"{'compiled' if node else 'source'}-{cache.digest(recipe)}"
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=runtime.cache()) as scratch:
            _unpack(pyodide / "python_stdlib.zip", made := Path(scratch, "made"))
            for wheel in wheels:
                _unpack(wheel, made / SITE)
            if node:
                log(_("Compiling the libraries for the browser. This is done once, and takes about a minute."))
                _prepare(node, pyodide, "compile_libraries", made)
            with suppress(OSError):  # Another run of the command got there first.
                made.rename(folder)
    return folder


def _unpack(archive: Path, folder: Path) -> None:
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(folder, [name for name in opened.namelist() if not _UNUSED.search(name)])


def _prepare(node: str, pyodide: Path, task: str, *folders: Path) -> None:
    """Run one of prepare.py's tasks in Pyodide."""
    command: list[str | Path] = [node, HERE / "prepare.mjs", pyodide, json.dumps(OPTIONS), task, *folders]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise InputError(_("gdviz did not run under Pyodide:\n{output}").format(output=done.stderr[-3000:].strip()))


def _tree(folder: Path, under: str = "") -> Tree:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {under + path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def own_files(course: Mapping[str, bytes]) -> Tree:
    """gdviz as a checkout lays it out, with the files of the course in a folder of their own."""
    package = {path: raw for path, raw in _tree(folders.PACKAGE, "gdviz/").items() if not _SERVER_ONLY.search(path)}
    return package | _tree(folders.DATA, "data/") | {f"course/{name}": content for name, content in course.items()}


def packs(folder: Path, own: Tree, pyodide: Path, node: str | None) -> dict[str, Tree]:
    """The packs, by name. A trial run in Pyodide shows which modules are needed when."""
    stages: dict[str, list[str]] = {}
    if node:
        with tempfile.TemporaryDirectory() as scratch:
            for path, content in own.items():
                Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
                Path(scratch, path).write_bytes(content)
            _prepare(node, pyodide, "trace_imports", folder, Path(scratch))
            own = _tree(Path(scratch))
        stages = json.loads(own.pop("stages.json"))
    plotly = {f"{SITE}/plotly/__init__.py": b"", f"{SITE}/plotly/package_data/plotly.min.js": plotly_js()}
    staged = {module: stage for stage, modules in stages.items() for module in modules}
    found: dict[str, Tree] = defaultdict(dict)
    for path, content in (_tree(folder) | plotly).items():
        if ".dist-info/" not in path or path.endswith("/METADATA"):
            found[_pack_of(path, staged)][path] = content
    for path, content in own.items():
        if f"{path}c" in own and not path.startswith(_EXPORTED_SOURCE):
            continue
        if f"{path}c" in own or path.endswith(".js"):  # Only an export reads scripts, or the source of bytecode.
            pack = "source"
        else:  # Modules that no first screen imports, such as the readers of files, come later.
            pack = "more" if path.endswith(".pyc") and staged.get(_module_at(path) or "") != CORE else CORE
        found[pack][f"{SITE}/{path}"] = content
    elsewhere = {name: _modules(tree) for name, tree in found.items() if name not in (CORE, "source")}
    found[CORE][f"{SITE}/packs.json"] = json.dumps(elsewhere).encode()
    return found


def _pack_of(path: str, staged: Mapping[str, str]) -> str:
    """A module goes with the stage that first imported it. Without a trial run, only whole packages can wait."""
    package, module = path.removeprefix(f"{SITE}/").partition("/")[0], _module_at(path)
    if package in _WHEN_NEEDED:
        return _WHEN_NEEDED[package]
    if not staged or not module:
        return CORE
    return staged.get(module, package if "/" in path else "stdlib")


def _module_at(path: str) -> str | None:
    name, __, suffix = path.removeprefix(f"{SITE}/").partition(".")
    is_module = suffix in ("py", "pyc") or suffix.endswith(".so")
    return name.removesuffix("/__init__").replace("/", ".") if is_module else None


def _modules(paths: Collection[str]) -> list[str]:
    """The modules whose import fetches their pack. A submodule is left out if its package is in the same pack."""
    modules = set(filter(None, map(_module_at, paths)))
    return sorted(module for module in modules if module.rpartition(".")[0] not in modules)


def packed(name: str, tree: Tree) -> bytes:
    """A line of JSON with each file's path and size, and then the files. packs.js reads it."""
    listing = json.dumps([[path, len(content)] for path, content in tree.items()])
    pack = b"".join([listing.encode(), b"\n", *tree.values()])
    return pack if name in lazy.READ_BY_THE_PAGE else _xz(pack)


def _xz(pack: bytes) -> bytes:
    """xz leaves a third less than gzip does, but takes seconds, so its result is kept."""
    kept = runtime.cache() / "packs" / f"{hashlib.sha256(pack).hexdigest()}.xz"
    with suppress(OSError, lzma.LZMAError):
        if lzma.decompress(compressed := kept.read_bytes()) == pack:
            return compressed
    kept.parent.mkdir(exist_ok=True)
    kept.write_bytes(compressed := lzma.compress(pack))
    return compressed
