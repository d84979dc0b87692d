"""Pyodide and the wheels: pinned, fetched once through npm and pip, and checked by hash whenever they are used."""

import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from pathlib import Path

from gdviz.checks import InputError
from gdviz.i18n import N_, _

Logger = Callable[[str], None]
PYODIDE, PYTHON, ABI = "314.0.8", "3.14", "2026_0"
_WASM, _PURE = f"cp314-cp314-pyemscripten_{ABI}_wasm32.whl", "py3-none-any.whl"
_NO_PIP = N_("Publishing fetches libraries with pip, which this Python does not have. With uv, run: uv pip install pip")
PYODIDE_FILES = {
    "pyodide.mjs": "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
    "pyodide.asm.mjs": "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
    "pyodide.asm.wasm": "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
    "python_stdlib.zip": "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
}
WHEELS = {
    f"cachetools-8.0.5-{_PURE}": "bfde872a3964b249d4d8ff61a426010e44b2fa95c1984685831f84ceb678dca6",
    f"chardet-7.8.0-{_PURE}": "e3cb7e2dd1522269dc1ac66be97f7c15275d302d08038e43d1cf605fbc63bd11",
    f"contourpy-1.4.0-{_WASM}": "fa1b787362a3856e63dd2b89449f6c384d55ee1beb8f94f4bcc871b40f02462c",
    f"latex2mathml-3.81.1-{_PURE}": "c337668441b71c819b6733905a8058ba9a9d767bae11a0c5fdacb3aff31361bd",
    f"mpmath-1.3.0-{_PURE}": "a0b2b9fe80bbcd81a6647ff13108738cfb482d481d826cc0e02f5b35e5c88d2c",
    f"numpy-2.6.0-{_WASM}": "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    f"python_calamine-0.12.0-{_WASM}": "5ecb19e9637f41008c670023bf54615478f03dc78a356f096ed91fca21ddb603",
    f"segno-1.6.6-{_PURE}": "28c7d081ed0cf935e0411293a465efd4d500704072cdb039778a2ab8736190c7",
    f"sympy-1.14.0-{_PURE}": "e091cc3e99d2141a0ba2847328f5479b05d94a6635cb96148ccb3f34671bd8f5",
}


def cache() -> Path:
    """gdviz's folder in the user's cache."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "gdviz"


def pyodide(given: Path | None, log: Logger) -> Path:
    """The folder that holds Pyodide's files: the one `given`, or else the cache's."""
    if given is None:
        notice = _("Fetching Pyodide {version}. This is done once.").format(version=PYODIDE)
        return _fetch_missing(cache() / f"pyodide-{PYODIDE}", PYODIDE_FILES, _npm, notice, log)
    for name, digest in PYODIDE_FILES.items():
        if not (given / name).is_file():
            message = _("--runtime must be a folder that holds Pyodide {version}, and {folder} has no {name}.")
            raise InputError(message.format(version=PYODIDE, folder=given, name=name))
        _check_hash(given / name, digest)
    return given.absolute()


def wheels(log: Logger) -> list[Path]:
    """The libraries that gdviz imports, built for the browser."""
    notice = _("Fetching NumPy, SymPy and the file readers. This is done once.")
    folder = _fetch_missing(cache() / "wheels", WHEELS, _pip, notice, log)
    return [folder / name for name in WHEELS]


def _matches(path: Path, digest: str) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == digest


def _check_hash(path: Path, digest: str) -> None:
    if not _matches(path, digest):
        message = _("{name} is not the file that gdviz was tested with: its SHA-256 differs. It was not used.")
        raise InputError(message.format(name=path.name))


def _fetch_missing(
    folder: Path, pins: Mapping[str, str], fetch: Callable[[list[str], Path], None], notice: str, log: Logger
) -> Path:
    """The folder, with any file that is missing or damaged fetched again. Only a file that matches its pin gets in."""
    if missing := [name for name, digest in pins.items() if not _matches(folder / name, digest)]:
        log(notice)
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as downloads:
            fetch(missing, Path(downloads))
            for name in missing:
                _check_hash(Path(downloads, name), pins[name])
                Path(downloads, name).replace(folder / name)
    return folder


def _npm(names: list[str], into: Path) -> None:
    if not (npm := shutil.which("npm")):
        message = _(
            "Publishing fetches Pyodide with npm, which is not installed. Install Node.js, which brings it. Or "
            "download pyodide-core-{version}.tar.bz2 from Pyodide's releases, unpack it, and name that folder "
            "with --runtime."
        )
        raise InputError(message.format(version=PYODIDE))
    _run(_("npm could not fetch Pyodide:\n{output}"), [npm, "pack", f"pyodide@{PYODIDE}", "--ignore-scripts"], into)
    with tarfile.open(into / f"pyodide-{PYODIDE}.tgz") as archive:
        for member in archive:
            if (name := member.name.removeprefix("package/")) in names and (file := archive.extractfile(member)):
                (into / name).write_bytes(file.read())


def _pip(names: list[str], into: Path) -> None:
    """Download wheels for the browser's platform. pip takes a pure Python wheel where there is no other."""
    if not find_spec("pip"):
        raise InputError(_(_NO_PIP))
    browser = ["--only-binary=:all:", f"--platform=pyemscripten_{ABI}_wasm32", f"--python-version={PYTHON}"]
    wanted = ["==".join(name.split("-")[:2]) for name in names]
    command = [sys.executable, "-m", "pip", "download", "--no-deps", *browser, *wanted]
    _run(_("pip could not fetch the wheels:\n{output}"), command, into)


def _run(failure: str, command: list[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise InputError(failure.format(output=done.stderr[-1500:].strip()))
