"""The published copy's Python: what the worker calls. It holds the files of its one tab."""

import gc
import json
from collections.abc import Mapping
from html import unescape
from pathlib import Path
from typing import Any

from gdviz import cache, protocol
from gdviz.checks import InputError
from gdviz.course import lessons, view
from gdviz.course.state import CourseState
from gdviz.i18n import in_language
from gdviz.page_parts import file_report
from gdviz.page_parts.blocks import Block, Controls, Maths
from gdviz.page_parts.run_set import run_all
from gdviz.page_parts.uploads import Upload
from gdviz.protocol import Json, Slice, UnfinishedError
from gdviz.tables import limits

MAX_MEGABYTES = 20  # A phone's tab has little memory, and a file is read in one piece that cannot be interrupted.
LESSON_FILE = "lessons.toml"
_MOST_FILES = 3  # In memory at once.
_uploads: dict[str, Upload] = {}


def use_browser_limits() -> None:
    """Limit this process to the files that a browser can read, and have it say that they stay in the browser."""
    limits.MAX_MEGABYTES, limits.MAX_UNPACKED_MEGABYTES = MAX_MEGABYTES, 5 * MAX_MEGABYTES
    file_report.IN_BROWSER = True


def start(course: Path | str) -> None:
    """`course` is the folder with the lecturer's lesson file, if there is one."""
    use_browser_limits()
    if Path(course, LESSON_FILE).exists():
        lessons.use_lessons(Path(course, LESSON_FILE))
    gc.freeze()  # The modules stay for good, so no collection during a drag need look through them.


def ask(text: str) -> str:
    """The reply to one of the player's messages, or to the page's own `surroundings`."""
    message = json.loads(text)
    own = message["ask"] == "surroundings"
    with in_language(message.get("lang")):
        reply = surroundings(message, Slice()) if own else protocol.answer(message, _uploads)
    return json.dumps(reply, separators=(",", ":"))


def upload(buffer: Any) -> str:
    """Keep the file in a JavaScript buffer. The tab sends an older one again if it is wanted."""
    new = Upload(buffer.to_bytes())
    _uploads[new.digest] = _uploads.pop(new.digest, new)
    for digest in list(_uploads)[:-_MOST_FILES]:
        cache.forget(_uploads.pop(digest).id)
    return json.dumps({"digest": new.digest})


def export(text: str) -> tuple[str, bytes]:
    """The reply, with the file's name or a refusal, and the file."""
    try:
        name, content = protocol.export(json.loads(text), _uploads)
        return json.dumps({"name": name}), b"".join(content)
    except InputError as error:
        return json.dumps({"refusal": str(error)}), b""


def surroundings(message: Mapping[str, Any], progress: Slice) -> Json:
    """The sidebar and what stands beneath the player, as parts that are each HTML or a row of controls."""
    uploads = lessons.with_lesson_files(_uploads)
    try:
        now = CourseState.unpacked(message["state"])
        try:
            run_set = now.inner.runs(uploads, progress)
        except InputError:  # The player says why.
            run_set = None
        beneath = view.beneath(now, uploads, run_set, run_all(run_set.configs, progress) if run_set else [])
        sidebar = view.sidebar(now, run_set)
        return {"sidebar": [*map(_part, sidebar)], "beneath": [*map(_part, beneath)]}
    except InputError as error:
        return {"refusal": str(error)}
    except UnfinishedError as unfinished:
        return {"working": unfinished.args[0]}


def _part(block: Block) -> Json:
    if isinstance(block, Controls):
        return {"heading": block.heading, "controls": block.controls}
    if isinstance(block, Maths):
        return {"html": f'<div class="gd-maths" tabindex="0">{"".join(map(_mathml, block.lines))}</div>'}
    return {"html": block.html()}


def _mathml(latex: str) -> str:
    """The library's own `convert` unescapes its whole output, which would let text in a formula become markup."""
    from xml.etree.ElementTree import tostring

    from latex2mathml.converter import convert_to_element  # type: ignore[import-not-found]

    maths = convert_to_element(latex)
    for element in maths.iter():
        element.text = element.text and unescape(element.text)
    return tostring(maths, encoding="unicode", short_empty_elements=False)
