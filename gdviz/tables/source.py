"""From a path or bytes, through any archive or workbook, to UTF-8 text."""

import gzip
import io
import re
import sys
import zipfile
from itertools import chain
from os import PathLike
from pathlib import Path

from gdviz.i18n import N_, _, ngettext
from gdviz.tables import limits
from gdviz.tables.data import ENCODINGS, FileReading, ReadError, as_read_error
from gdviz.tables.lines import blocks, joined, to_half_width
from gdviz.tables.workbook import DAMAGED, ZIP, choose_sheet, is_workbook, read_sheet

_BLOCK = 2**16  # Bytes or characters handled at once.
_OLDEST_CHARDET = 7
_RIVAL = 0.25  # An encoding with less than this share of the best one's confidence is not worth a mention.
_FULL_WIDTH = b"\xef\xbc"  # How the digits and signs of an East Asian keyboard begin in UTF-8.
_LONE_RETURN = re.compile(rb"\r(?!\n)")
_NOT_TABLES = {
    r"%PDF": N_("This looks like a PDF, not a table."),
    r"(?i)\s*<(!doctype|html|\?xml|table|svg)": N_("This looks like a web page or XML, not a table."),
    r'\s*(\{\s*["\n]|\[\s*[\[{])': N_("This looks like JSON, not a table."),
    r"\{\\rtf": N_("This looks like a formatted document, not a table."),
    r"(?s).{0,2000}?[\x00-\x08]": N_("This looks like an image or another binary file, not a table."),
}


def open_source(
    source: str | PathLike[str] | bytes, sheet: str | int | None, encoding: str | None
) -> tuple[bytes, FileReading]:
    """The text of the table in a file, and how it was got. The files in an archive count as its sheets."""
    raw = _load(source)
    room = limits.room_for(len(raw))
    raw, members, member = _unpacked(raw, sheet, room)
    with as_read_error(members):
        if is_workbook(raw):
            text, sheets, name = read_sheet(raw, None if members else sheet, room)
            reading = FileReading(None, members or sheets, member or name)
        else:
            text, encoding, other = _decode(raw, encoding)
            reading = FileReading(encoding, members, member, other)
        del raw
        if b"\r" in text and _LONE_RETURN.search(text):  # CRLF can stay, but not CR alone or doubled.
            text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        _check_lines(text)
    if reading.encoding and b"\xef" in text and _FULL_WIDTH in text:
        text = joined(to_half_width(one.decode()).encode() if _FULL_WIDTH in one else one for one in blocks(text))
    return text.removesuffix(b"\x1a"), reading


def check_is_table(lines: list[str]) -> None:
    """Refuse first lines that could not be a table's."""
    opening = "\n".join(lines)
    if not opening.strip():
        raise ReadError(_("The table is empty."))
    for pattern, sentence in _NOT_TABLES.items():
        if re.match(pattern, opening):
            raise ReadError(" ".join([_(sentence), _("Use CSV, other plain text, .xlsx or .ods.")]))
    if max(map(len, lines)) > limits.MAX_LINE:
        raise _long_line()


def _long_line() -> ReadError:
    message = _("A line has over {length:,} characters. A table can have {columns} columns.")
    return ReadError(message.format(length=limits.MAX_LINE, columns=limits.MAX_COLUMNS))


def _check_lines(text: bytes) -> None:
    """Refuse a far too long line anywhere, so that the text can be handled a few lines at a time."""
    most = 4 * (limits.MAX_LINE + 1)  # A character takes up to four bytes.
    if any(text.find(b"\n", at, at + most) < 0 for at in range(0, len(text) - most, most)):
        check_is_table([text[:most].decode(errors="replace")[: limits.MAX_LINE]])  # It may be another kind of file.
        raise _long_line()


def _load(source: str | PathLike[str] | bytes) -> bytes:
    try:
        size = len(source) if isinstance(source, bytes | bytearray) else Path(source).stat().st_size
        limits.check_size(size)
        return bytes(source) if isinstance(source, bytes | bytearray) else Path(source).read_bytes()
    except OSError as error:
        message = _("Cannot open {path}: {reason}.")
        raise ReadError(message.format(path=str(source)[:200], reason=error.strerror)) from None
    except TypeError:
        raise ReadError(_("read_table takes the path of a file, or its bytes.")) from None


def _unpacked(raw: bytes, sheet: str | int | None, room: int) -> tuple[bytes, list[str], str | None]:
    """The file inside an archive. Where it holds several, also their names and the one that was taken."""
    names, name = [], None
    try:
        if raw.startswith(b"\x1f\x8b"):
            raw = gzip.GzipFile(fileobj=io.BytesIO(raw)).read(room + 1)
            limits.check_unpacked(len(raw), room)
        if raw.startswith(ZIP) and not is_workbook(raw):
            archive = zipfile.ZipFile(io.BytesIO(raw))
            names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)(\.|__MACOSX)", name)]
            names = [name for name in names if not re.search(r"(?i)readme|licen[cs]e|\.(md|pdf|names)$", name)] or names
            if not names or {"[Content_Types].xml", "mimetype"} & set(names):
                raise ReadError(_("This is a document of another kind, not a workbook or a text table."))
            if len(names) > 1 and sheet is None:
                message = ngettext(
                    "The archive holds {count:,} file. Choose one as the sheet.",
                    "The archive holds {count:,} files. Choose one as the sheet.",
                    len(names),
                )
                raise ReadError(message.format(count=len(names)), "sheet", names)
            name = names[0] if len(names) == 1 or sheet is None else choose_sheet(names, sheet)
            limits.check_unpacked(archive.getinfo(name).file_size, room)
            raw = archive.open(name).read(room)  # The size that it states may be false.
    except ReadError:
        raise
    except DAMAGED:
        message = _("This is not a workbook or an archive that can be opened. Save the table again as CSV.")
        raise ReadError(message) from None
    return (raw, names, name) if len(names) > 1 else (raw, [], None)


def _decode(raw: bytes, encoding: str | None) -> tuple[bytes, str, str | None]:
    """The file as UTF-8, the encoding it was in, and the next likeliest if the detector is unsure."""
    likely = [encoding] if encoding else _likely_encodings(raw)
    encoding, other = likely[0], next(iter(likely[1:]), None)
    if encoding in ENCODINGS and not encoding.startswith("utf-16") and raw.isascii():  # The same in all.
        return raw, "utf-8", None
    try:  # A block at a time, since Python's own text can take four times the room.
        stream = io.TextIOWrapper(io.BytesIO(raw), encoding, errors="replace", newline="")
        parts = chain([stream.read(_BLOCK).lstrip("\ufeff")], iter(lambda: stream.read(_BLOCK), ""))
        return joined(part.encode(errors="replace") for part in parts), encoding, other
    except (LookupError, UnicodeError):
        raise ReadError(_("“{encoding}” is not a text encoding.").format(encoding=encoding), "encoding") from None


def _likely_encodings(raw: bytes) -> list[str]:
    """What chardet makes of the first lines that are not plain ASCII. Rows of numbers would only mislead it."""
    loaded = getattr(sys.modules.get("chardet"), "__version__", None)
    if loaded and int(loaded.partition(".")[0]) < _OLDEST_CHARDET:  # A notebook imported it before pip replaced it.
        for name in [name for name in sys.modules if name.partition(".")[0] == "chardet"]:
            del sys.modules[name]
    import chardet

    start = next((at for at in range(0, len(raw), _BLOCK) if not raw[at : at + _BLOCK].isascii()), 0)
    sample = raw[start : start + 2 * _BLOCK]
    if b"\0" not in sample:  # The lines of UTF-16, which is full of zeros, do not end at a byte.
        lines = sample.split(b"\n")
        whole = lines if start + len(sample) == len(raw) else lines[:-1] or lines
        sample = b"\n".join(line for line in whole if not line.isascii())
    ranked = chardet.detect_all(sample, include_encodings=ENCODINGS, compat_names=False)
    return [one["encoding"] or "utf-8" for one in ranked if one["confidence"] >= _RIVAL * ranked[0]["confidence"]]
