"""Cutting lines into cells.

Quotes are dealt with once: `masked` hides the separators and line breaks inside quoted cells behind control
characters. After that a row is one line, and every separator is a real one.
"""

import io
import re
from collections.abc import Iterable, Iterator

SEPARATORS = ("\t", ";", "|", ",", " ")  # The rarest inside a cell is first.
COMMENT = re.compile(r"\s*(?:#(?!(?:[A-Z/0]{3,}[!?]?|[0-9a-fA-F]{6})(?:\W|$))|//|%)")  # Not #N/A, or a colour.
RULE = re.compile(r"[\s,;|]*|(?=.*[-=_]{3})[-\s=_|:+]*")  # A line with nothing in it, or one drawn across.
HIDDEN_BREAK = 2
_BLOCK = 2**18  # Bytes handled at once, so that no working copy is large.


def blocks(text: bytes) -> Iterator[bytes]:
    """The text, some whole lines at a time."""
    start = 0
    while start < len(text):
        end = text.find(b"\n", start + _BLOCK) + 1 or len(text)
        quotes = text.count(b'"', start, end)
        for _ in range(100):  # Not inside a quoted cell, if that ends soon.
            if not quotes % 2 or end > start + 4 * _BLOCK:
                break
            before, end = end, text.find(b"\n", end) + 1 or len(text)
            quotes += text.count(b'"', before, end)
        yield text[start:end]
        start = end


def joined(parts: Iterable[bytes]) -> bytes:
    """The parts as one. Unlike `bytes.join`, this never holds them twice."""
    whole = io.BytesIO()
    whole.writelines(parts)
    return whole.getvalue()


def masked(text: bytes, separator: str) -> bytes:
    """Whole lines without their quotes. A quote that opens no cell, or would swallow rows, is an ordinary letter."""
    if b'"' not in text:
        return text
    mark = re.escape(separator).encode() + b"\t" * (separator == " ")
    parts = re.split(rb'"(?<![^\n %b]")([^"]*+(?:""[^"]*+)*+)"(?= *(?:[\r\n%b]|\Z))' % (mark, mark), text)
    rows = re.compile(rb"^[%b].*[0-9]|[%b][-0-9.]+\r?\n.*[%b]" % (mark, mark, mark))
    hide = bytes.maketrans(separator.encode() + b"\n", bytes([1, HIDDEN_BREAK]))
    parts[1::2] = [
        b'"%b"' % cell if 10 in cell and rows.search(cell) else cell.translate(hide).replace(b'""', b'"') or empty
        for empty in [b"\3" * (separator in " \t")]
        for cell in parts[1::2]
    ]
    return b"".join(parts)


def unmasked(cell: str, separator: str) -> str:
    """A cell as it was written, on one line."""
    return cell.replace("\1", separator).replace("\2", " ").replace("\3", "").replace("\r", "").strip()


def split(line: str, separator: str) -> list[str]:
    """The cells of one masked line."""
    cells = re.findall(r"[^ \t\r]+", line) if separator == " " else line.split(separator)
    return [unmasked(cell, separator) for cell in cells] or [""]


def cells_of(line: str, separator: str) -> list[str]:
    """The cells of one line as it was written, with any quotes."""
    return split(masked(line.encode(), separator).decode(), separator)


def trimmed(cells: list[str]) -> list[str]:
    """A row without its trailing empty cells."""
    return cells[: max((i + 1 for i, cell in enumerate(cells) if cell), default=0)]


def body_lines(lines: list[str]) -> list[str]:
    """Some lines from the body of the table, and few of those round it."""
    lines = [line for line in lines if re.search(r"[0-9]", line)]
    if len(lines) > 200 and not COMMENT.match(lines[-80]):
        return lines[-80:-40]
    lines = [line for line in lines if not COMMENT.match(line)] or [line for line in lines if re.match("#[0-9]", line)]
    plain = [line for line in lines if re.search(r"[0-9][,;\t|]-?[0-9]", line) or not re.search(r"[^\W\d_]{3}", line)]
    return (plain if len(plain) >= max(2, len(lines) / 3) else lines)[-40:]


def quoted(text: str) -> str:
    """The start of some text, for a message."""
    text = " ".join(text[:200].split())
    return f"“{text[:60]}…”" if len(text) > 60 else f"“{text}”"


def to_half_width(text: str) -> str:
    """Text with the digits and signs of an East Asian keyboard made plain. Its comma stays where it is punctuation."""
    text = text.translate({ord(plain) + 0xFEE0: plain for plain in "0123456789.+-"})
    text = re.sub("(?<=[0-9])[，：；](?= ?-?[0-9])", lambda sign: chr(ord(sign[0]) - 0xFEE0), text)
    return "\n".join(
        line if re.search("[;\t|]|[^0-9],", line) else line.replace("，", ",") for line in text.split("\n")
    )
