"""A lesson that a visitor makes by clicking: checking its parts, presenting it, and writing it as a lesson file.

The browser keeps the draft, as {"title", "adds", "parts"}. Each part has a `link`, a `question`, an `answer`,
a list of `choices`, the `right` one, a `caption` that describes its run, and a `stop` if that was paused.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from gdviz import checks
from gdviz.checks import InputError
from gdviz.course.lesson_file import is_on_upload, read_link, slides_of
from gdviz.course.lesson_toml import ADDS, write_table
from gdviz.course.slides import Slide
from gdviz.i18n import N_, _
from gdviz.jobs import Progress
from gdviz.page_parts.run_set import build_runs, picture_of
from gdviz.page_parts.uploads import Uploads
from gdviz.scenes.caption import caption
from gdviz.settings.data_settings import DIGEST, FILE
from gdviz.settings.kinds import Text
from gdviz.settings.run_settings import PRESENT
from gdviz.state import State

TomlTable = dict[str, Any]

FILE_NAME = "my-lesson.toml"
MOST_PARTS, MOST_CHOICES = 50, 6
_LONG, _SHORT = Text(500), Text(80)  # A longer question or choice leaves a slide no room for its plots.
_MOST_CHARACTERS = 150_000  # Of a whole draft as JSON, which then goes with each of the tab's messages.
_UNTITLED = N_("My lesson")


def answer(state: State, message: Mapping[str, Any], uploads: Uploads, progress: Progress) -> TomlTable:
    """Check a `part`, which takes the run on screen if it has no link. Or else write the `draft` as a file."""
    if "part" not in message:
        return lesson_file(message.get("draft"))
    part = _typed(message["part"], dict)
    if "link" in part:
        run = {name: part.get(name) for name in ("link", "caption", "stop")}
    else:
        run = _run(state, uploads, progress) | {"stop": message.get("paused_at")}
    return {"part": _checked(part | run) | run}


def _run(state: State, uploads: Uploads, progress: Progress) -> TomlTable:
    page, settings = state.page, state.settings.with_values({PRESENT.name: False})
    for name in page.unlinked(settings):
        message = _("“{label}” is too long for a link, so this run cannot be part of a lesson. Make it shorter.")
        raise InputError(message.format(label=settings.declared[name].shown_label))
    picture = picture_of(build_runs(page, settings, uploads, progress), progress)
    return {"link": page.address(settings), "caption": caption(picture)}


def _typed(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise InputError(_("That message is not one that gdviz sends."))
    return value


def _text(value: object, label: str, kind: Text) -> str:
    """Half an emoji, which a browser can send and no file can hold, becomes a question mark."""
    return kind.read(label, _typed(value, str).strip().encode(errors="replace").decode())


def _checked(part: object) -> TomlTable:
    """A part, with the keys that it has in a lesson file."""
    given = _typed(part, dict)
    link = _text(given.get("link"), _("Link"), Text(_MOST_CHARACTERS))
    read_link(link)
    question = _text(given.get("question"), _("Question"), _LONG)
    reply = _text(given.get("answer"), _("Answer"), _LONG)
    if not question or not reply:
        raise InputError(_("Type a question and its answer."))
    table: TomlTable = {"link": link, "question": question, "answer": reply}
    if given.get("stop"):
        table["stop"] = checks.positive("stop", given["stop"])
    typed = (_text(one, _("A choice"), _SHORT) for one in _typed(given.get("choices", []), list))
    if not (choices := list(filter(None, typed))):
        return table
    if not 2 <= len(choices) <= MOST_CHOICES:
        raise InputError(_("Type from 2 to {most} choices, one on each line, or none.").format(most=MOST_CHOICES))
    if len({tuple(one.split()) for one in choices}) < len(choices):
        raise InputError(_("Two of the choices are the same. Change or remove one."))
    if (right := _text(given.get("right", ""), _("A choice"), _SHORT)) not in choices:
        raise InputError(_("Select the right choice."))
    return table | {"choices": choices, "right": right}


def _tables(draft: object) -> list[TomlTable]:
    """The draft's parts. The first has the lesson's title."""
    given = _typed(draft, dict)
    parts, tables = _typed(given.get("parts"), list), []
    if not parts:
        raise InputError(_("Your lesson has no parts yet. Set up a run, and choose Share, then Add to my lesson."))
    if len(parts) > MOST_PARTS or len(json.dumps(draft)) > _MOST_CHARACTERS:
        message = _("A lesson made here can have {parts} parts and {size} kB, and this one has more. Remove a part.")
        raise InputError(message.format(parts=MOST_PARTS, size=_MOST_CHARACTERS // 1000))
    for number, part in enumerate(parts, 1):
        try:
            tables.append(_checked(part))
        except InputError as error:
            raise InputError(_("Part {number}: {cause}").format(number=number, cause=error)) from None
    title = _text(given.get("title", ""), _("Title"), _SHORT) or _UNTITLED
    return [{"title": title} | tables[0], *tables[1:]]


@lru_cache(maxsize=32)
def slides(draft: str) -> Sequence[Slide]:
    """The slides of a draft in JSON, read as its file will be. There are none for ""."""
    if not draft:
        return ()
    try:
        given = json.loads(draft)
    except (ValueError, RecursionError):
        given = None
    first, *rest = _tables(given)
    read = slides_of({"lesson": [first | {"then": rest}]}, Path(FILE_NAME), None)
    return tuple(replace(slide, is_draft=True) for slide in read)


def lesson_file(draft: Any) -> TomlTable:
    """The file's `name` and `text`, and the `data` files that must be put beside it."""
    tables = _tables(draft)
    names: dict[str, str] = {}  # By digest.
    for table in tables:
        if is_on_upload(settings := read_link(table["link"])[1]):
            digest, name = settings[DIGEST], settings[FILE]
            is_taken = name.casefold() in map(str.casefold, names.values())
            table["data"] = names.setdefault(digest, f"{digest}-{name}" if is_taken or name[:1] == "." else name)
    top = {"format": 3, ADDS: True} if draft.get("adds") is True else {"format": 2}
    written = [
        write_table(f"# gdviz --lessons {FILE_NAME}", top),
        write_table("[[lesson]]", tables[0]),
        *(write_table("[[lesson.then]]", table) for table in tables[1:]),
    ]
    note = _("Keep your file “{name}” in the same folder as the lesson file. Anyone who opens the lesson can read it.")
    data = [{"digest": digest, "name": name, "note": note.format(name=name)} for digest, name in names.items()]
    return {"name": FILE_NAME, "text": "\n".join(written), "data": data}
