"""Counting what a workbook expands to, before the workbook reader expands it.

That reader sets aside memory for every cell up to the furthest, and copies a shared or repeated text into each cell
that uses it. So a file of a few kilobytes can ask for gigabytes.
"""

import io
import re
import struct
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gdviz.i18n import _
from gdviz.tables import limits
from gdviz.tables.data import ReadError


class Extent(NamedTuple):
    """How many cells some sheets span, and how many bytes of text those cells hold."""

    cells: int
    text: int

    def check(self, room: int) -> None:
        """Refuse too many cells, or more text than there is room for."""
        if self.cells > limits.MAX_WORKBOOK_CELLS:
            message = _(
                "The workbook spans more than {limit:,} cells, which is the limit. Delete any stray cells and other "
                "sheets, or save the table as CSV."
            )
            raise ReadError(message.format(limit=limits.MAX_WORKBOOK_CELLS))
        if self.text > room:
            message = _(
                "The text in the workbook's cells adds up to more than {limit} MB, which is the limit for a file of "
                "its size. Delete the columns of long text, or save the columns that you need as CSV."
            )
            raise ReadError(message.format(limit=room >> 20))


def of_zipped(raw: bytes, room: int) -> Iterator[Extent]:
    """What is expanded at once: all of an .ods file, or each sheet of an .xlsx file."""
    archive = zipfile.ZipFile(io.BytesIO(raw))
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()), room)
    parts = {member.filename: archive.open(member).read(member.file_size) for member in archive.infolist()}
    yield _of_ods(parts.get("content.xml", b""))
    shared = b"".join(xml for name, xml in parts.items() if "sharedstrings" in name.lower())
    strings = np.diff([*(found.start() for found in _STRING.finditer(shared)), len(shared)]).tolist()
    yield from (_of_xlsx_sheet(xml, strings) for xml in parts.values() if _SHEET.search(xml[:4096]))


# .xlsx

_SHEET = re.compile(rb"<(\w+:)?(worksheet|sheetData)\b")
_FILLED = rb"[^>]*(?<!/)>(?!</)"  # The rest of a cell's tag, unless the cell is merely formatted.
_COLUMN = re.compile(rb"""r=["']([A-Za-z]{1,7})\d""" + _FILLED)
_CELL_ROW, _ANY_ROW = (re.compile(rb"""r=["'][A-Za-z]%b(\d{1,12})""" % count + _FILLED) for count in (b"+", b"*"))
_STRING = re.compile(rb"<(?:\w+:)?si[\s/>]")
_USE = re.compile(rb"""t\s*=\s*["']s["'](?:[^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<)?""")
_ROW, _CELL = re.compile(rb"<(?:\w+:)?row[\s/>]"), re.compile(rb"<(?:\w+:)?c[\s/>]")
_UNPLACED = re.compile(rb"<(?:\w+:)?c(?=[\s/>])(?![^>]*\sr=)")  # A cell may leave out its place, and follow the last.


def _of_xlsx_sheet(xml: bytes, strings: list[int]) -> Extent:
    """`strings` has the size of each shared string, at most."""
    letters = max(set(_COLUMN.findall(xml)), key=lambda letters: (len(letters), letters), default=b"A").upper()
    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    if columns > limits.MAX_COLUMNS:
        message = _(
            "A sheet has a cell in column {name}. That makes {count:,} columns, and the limit is {limit} columns."
        )
        raise ReadError(message.format(name=letters.decode(), count=columns, limit=limits.MAX_COLUMNS))
    has_unplaced = _UNPLACED.search(xml)
    last_row = max(map(int, set((_ANY_ROW if has_unplaced else _CELL_ROW).findall(xml))), default=0)
    if has_unplaced:
        starts = [0, *(found.start() for found in _ROW.finditer(xml))]
        columns += max(len(_CELL.findall(xml, *ends)) for ends in zip(starts, [*starts[1:], len(xml)], strict=True))
        last_row += len(starts)
    limits.check_rows(last_row)
    longest, uses = max(strings, default=0), Counter(_USE.findall(xml))
    text = sum(times * (strings[int(at)] if at and int(at) < len(strings) else longest) for at, times in uses.items())
    return Extent(columns * last_row, text)


# .ods

_ODS_PART = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[\s/>])([^>]*)>")
_REPEATED = re.compile(rb"""-repeated\s*=\s*["']\+?0*(\d{1,18})""")
_SPACES = re.compile(rb"""text:c\s*=\s*["']\+?0*(\d{1,18})""")
_MARKUP = len(b"<text:p></text:p></table:table-cell>")  # Around the text of any cell.


def _of_ods(xml: bytes) -> Extent:
    """OpenDocument repeats rows, cells and spaces by a count."""
    cells = text = row = rows = column = width = span = 0
    for part in _ODS_PART.finditer(xml):
        kind, attributes = part.groups()
        repeated = _REPEATED.search(attributes)
        times = int(repeated[1]) if repeated else 1
        if kind == b"table":
            cells, row, width, span = cells + span, 0, 0, 0
        elif kind == b"table-row":
            row, rows, column = row + times, times, 0
        else:
            column += times
            if b"value" in attributes:
                width = max(width, column)
                span = row * width
                end = part.end() if attributes.endswith(b"/") else xml.find(b"table-cell>", part.end())
                if end < 0:
                    raise ValueError("A cell is never closed.")
                size = end - part.end() - _MARKUP + sum(map(int, _SPACES.findall(xml, part.end(), end)))
                text += rows * times * max(size, len(attributes.partition(b"string-value")[2]))
    return Extent(cells + span, text)


# .xls

_START, _STRINGS, _MORE, _STRING_CELL, _NUMBERS = 0x809, 0xFC, 0x3C, 0xFD, 0xBD  # The kinds of record that matter.
_CELLS = {0x6, 0xD6, 0x203, 0x204, 0x205, 0x27E, _STRING_CELL, _NUMBERS}
_LAST_SECTOR = 0xFFFFFFFA  # Higher numbers end a chain.
_SMALL_STREAM = 4096  # Bytes. A smaller stream is kept inside the root's, in sectors of 64 bytes.


def of_xls(raw: bytes) -> Extent:
    """An old Excel workbook is a run of records, in which each sheet has its own start."""
    stream, at, kind_begun = _workbook_stream(raw), 0, 0
    cells = rows = columns = 0
    string_records: list[bytes] = []
    uses = Counter[bytes]()
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        record, at = stream[at + 4 : at + 4 + size], at + 4 + size
        kind_begun = kind_begun if kind == _MORE else kind
        if kind_begun == _STRINGS:
            string_records.append(record)
        elif kind == _START:
            cells, rows, columns = cells + rows * columns, 0, 0
        elif kind in _CELLS and len(record) >= 6:
            row, column = struct.unpack_from("<HH", record)
            rows, columns = max(rows, row + 1), max(columns, column + (size // 6 if kind == _NUMBERS else 1))
            if kind == _STRING_CELL:
                uses[record[6:10]] += 1
    text = sum(uses[at.to_bytes(4, "little")] * size for at, size in enumerate(_xls_string_sizes(string_records)))
    return Extent(cells + rows * columns, text)


def _xls_string_sizes(records: list[bytes]) -> Iterator[int]:
    """Each shared string's size. Where one runs on into the next record, that says anew how wide its letters are."""
    joined, ends, at = b"".join(records), iter(np.cumsum([*map(len, records)]).tolist()), 8
    end = 0
    while at + 3 <= len(joined):
        letters, flags = struct.unpack_from("<HB", joined, at)
        styles, extra = 2 * bool(flags & 8), 4 * bool(flags & 4)  # The sizes of two counts that may come next.
        after = 4 * int.from_bytes(joined[at + 3 : at + 3 + styles], "little")
        after += int.from_bytes(joined[at + 3 + styles : at + 3 + styles + extra], "little")
        at, width = at + 3 + styles + extra, 1 + (flags & 1)
        yield letters * width
        while end < at:
            end = next(ends)
        while at + letters * width > end:
            letters, at, width, end = letters - (end - at) // width, end + 1, 1 + (joined[end] & 1), next(ends)
        at += letters * width + after


def _workbook_stream(raw: bytes) -> bytes:
    """An .xls file is a small file system, in which a table gives the sector that follows each."""
    size = 1 << min(raw[30], 12)
    directory_start, __, __, small_table_start, __, more_tables = struct.unpack_from("<6I", raw, 48)
    body, tables = memoryview(raw)[size:], np.frombuffer(raw, "<u4", 109, 76).tolist()

    def numbers(sector: int) -> list[int]:
        return np.frombuffer(body[sector * size : (sector + 1) * size], "<u4").tolist()

    def chain(data: memoryview, following: list[int], sector: int, size: int) -> bytes:
        parts: list[memoryview] = []
        while sector < len(following) and len(parts) * size < len(data):
            parts.append(data[sector * size : (sector + 1) * size])
            sector = following[sector]
        return b"".join(parts)

    most_tables = 1 + 4 * len(raw) // size**2
    while more_tables < _LAST_SECTOR and len(tables) < most_tables:
        *found, more_tables = numbers(more_tables)
        tables += found
    following = [sector for table in tables[:most_tables] for sector in numbers(table)]
    entries = list(struct.iter_unpack("<64s52xII4x", chain(body, following, directory_start, size)))
    streams = {name.decode("utf-16-le", "replace").partition("\0")[0]: place for name, *place in reversed(entries)}
    start, length = streams.get("Workbook") or streams["Book"]
    if length >= _SMALL_STREAM:
        return chain(body, following, start, size)[:length]
    small_table = np.frombuffer(chain(body, following, small_table_start, size), "<u4").tolist()
    return chain(memoryview(chain(body, following, entries[0][1], size)), small_table, start, 64)[:length]
