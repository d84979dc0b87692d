"""A lesson file as TOML: its tables, keys and types, with the place and cause of any mistake in them."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gdviz.checks import InputError
from gdviz.i18n import N_, _

FORMAT = 3  # Each format only adds keys to the one before, so one reader serves all.
ADDS = "add_to_course"
# The backslash of \beta, \frac, \theta, \times, \nabla, \rho and their like, which TOML would take for an escape.
_SWALLOWED = re.compile(
    r"\\(?=[bf]|r[a-z]|t(heta|imes|anh?\b|au\b|ext|op?\b|ilde|frac|riangle)|n(abla|eq\b|u\b|orm\b|ot\b))"
)
_HEADER = re.compile(r"^\s*\[\[?\s*([\w.]+)\s*\]", re.MULTILINE)
_TOML_HINTS = {  # By a pattern in the line or the cause.
    r"=\s*\[?\s*[“”‘’]": N_('Use straight quotes, as in "text".'),
    r"=\s*(True|False|TRUE|FALSE)": N_("Write true and false in small letters."),
    "Cannot overwrite": N_("A key is given twice: is a [[lesson.then]] or [[lesson]] missing above it?"),
}
_WRONG_TYPE = {
    str: N_("{key} must be text in quotes, not {value}."),
    bool: N_("{key} must be true or false, without quotes, not {value}."),
    int: N_("{key} must be a whole number, not {value}."),
    float: N_("{key} must be a number, not {value}."),
    list: N_("{key} must be a list, not {value}."),
    dict: N_("{key} must be a table, not {value}."),
}
_WRONG_TABLE = N_("write [[lesson]] for a lesson and [[lesson.then]] for a further part, not “{name}”.")
_BACKSLASH = N_("a backslash between double quotes is an escape. Type the letter, such as θ, or use 'single quotes'.")


def at_place(path: Path, lesson: int, part: int, cause: object) -> str:
    sentence = _("{file}, part {part} of lesson {lesson}: {cause}")
    return sentence.format(file=path.name, lesson=lesson, part=part, cause=cause)


@contextmanager
def placed(path: Path, lesson: int, part: int) -> Iterator[None]:
    """Say where in the file a mistake is."""
    try:
        yield
    except InputError as error:
        raise InputError(at_place(path, lesson, part, error)) from None


def read_document(path: Path) -> dict[str, Any]:
    """The file as TOML, with at least one [[lesson]] table."""
    try:
        source = path.read_text(encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise InputError(_("Cannot read {file} as UTF-8 TOML: {cause}").format(file=path.name, cause=error)) from None
    try:
        tomllib.loads(_SWALLOWED.sub(r"\\?", source))  # This is an error only where a backslash is an escape.
        document = tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        before = "\n".join(source.split("\n")[: int(line[1])]) if line else source
        with placed(path, *_place_after(before)):
            raise InputError(_bad_toml(before.rpartition("\n")[2].strip(), error)) from None
    if document.get("format", 1) not in range(1, FORMAT + 1):
        message = _("{file} has format {found}, and this gdviz reads formats 1 to {known}.")
        raise InputError(message.format(file=path.name, found=document["format"], known=FORMAT))
    for name in (name for name, value in document.items() if name != "lesson" and isinstance(value, list | dict)):
        header = next((match for match in _HEADER.finditer(source) if match[1].partition(".")[0] == name), None)
        if header is None:
            message = _("{file} has “{name}” at its top, where only format and [[lesson]] belong.")
            raise InputError(message.format(file=path.name, name=name))
        lesson, part = _place_after(source[: header.start()], first=0)
        with placed(path, *((max(lesson, 1), part + 1) if "then" in header[1] else (lesson + 1, 1))):
            raise InputError(_(_WRONG_TABLE).format(name=header[1]))
    if not isinstance(lessons := document.get("lesson"), list) or not lessons:
        raise InputError(_("{file} has no [[lesson]] in it.").format(file=path.name))
    if not isinstance(adds := document.get(ADDS, False), bool):
        raise InputError(_(_WRONG_TYPE[bool]).format(key=ADDS, value=repr(adds)))
    return document


def write_table(header: str, table: Mapping[str, bool | float | str | list[str]]) -> str:
    """A table as TOML, under a header such as "[[lesson]]"."""
    return "".join([f"{header}\n", *(f"{key} = {_written(value)}\n" for key, value in table.items())])


def _written(value: bool | float | str | list[str]) -> str:
    """Control characters are written by number, since a short escape such as \\n before a word may be refused."""
    if isinstance(value, list):
        return f"[{', '.join(map(_written, value))}]"
    if not isinstance(value, str):
        return str(value).lower()
    escaped = re.sub(r'["\\]', r"\\\g<0>", value)
    return '"' + re.sub(r"[\x00-\x1f\x7f]", lambda found: f"\\u{ord(found[0]):04X}", escaped) + '"'


def _bad_toml(line: str, error: Exception) -> str:
    if "\\" in line:
        return _(_BACKSLASH)
    hints = [_(hint) for sign, hint in _TOML_HINTS.items() if re.search(sign, f"{line} {error}")]
    return " ".join([_("“{line}” is not valid TOML: {cause}.").format(line=line[:60], cause=error), *hints[:1]])


def _place_after(source: str, first: int = 1) -> tuple[int, int]:
    """The lesson and the part in which this much of a file ends."""
    lesson = part = 0
    for name in _HEADER.findall(source):
        lesson, part = (lesson + 1, 1) if name == "lesson" else (lesson, part + (name == "lesson.then"))
    return max(lesson, first), max(part, first)


def check_keys(table: Any, known: dict[str, type]) -> None:
    if not isinstance(table, dict):
        raise InputError(_('it needs {key} = "…".').format(key="title"))
    for key, value in table.items():
        if key not in known:
            raise InputError(_("“{name}” is not one of {known}.").format(name=key, known=", ".join(known)))
        if key == "then" and isinstance(value, dict):
            raise InputError(_(_WRONG_TABLE).format(name="[lesson.then]"))
        if type(value) not in ((int, float) if known[key] is float else (known[key],)):
            raise InputError(_(_WRONG_TYPE[known[key]]).format(key=key, value=repr(value)))


def required_text(part: dict[str, Any], key: str) -> str:
    if not part.get(key, "").strip():
        raise InputError(_('it needs {key} = "…".').format(key=key))
    return " ".join(part[key].split())


def among(key: str, names: Collection[Any], known: Collection[str]) -> tuple[str, ...]:
    """Return `names` if all of them are known."""
    for name in names:
        if not isinstance(name, str) or name not in known:
            message = _("{key} has “{name}”, which is not one of {known}.")
            raise InputError(message.format(key=key, name=name, known=", ".join(known)))
    return tuple(names)
