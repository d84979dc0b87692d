"""A form's export, as rows: the hand-in lines in each, and which column holds the students' IDs."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path

import numpy as np

from gdviz.checks import InputError
from gdviz.course.handin import HandIn, find_lines
from gdviz.course.homework import plain_id
from gdviz.i18n import _
from gdviz.tables.grid import Grid, first_lines
from gdviz.tables.lines import quoted, trimmed
from gdviz.tables.source import check_is_table, open_source

_LIST_IN_LINK = re.compile(rb"=[-\w.,]+(?=[|&])")
_HEADING = re.compile(r"(?i)\b(id|name|student|user\w*|e-?mail|time\w*|line|link|answer|response|submission)s?\b")
_HEADING_WORDS = 3  # A longer text may be a student's remark.
_ESCAPED = re.compile(r"(?!.*(?:gdviz|work=))[\w.&=+%-]*%[0-9A-F]{2}[\w.&=+%-]*")  # The middle of a line.
_MOST_WRAPS = 50  # The most lines of a file that one hand-in line is looked for in.


@dataclass(frozen=True)
class Row:
    number: int  # Of its first line in the file, counted from 1.
    cells: list[str]

    @cached_property
    def _found(self) -> list[tuple[list[HandIn], bool]]:
        return [find_lines(cell) for cell in self.cells]

    @property
    def lines(self) -> list[HandIn]:
        return [line for lines, __ in self._found for line in lines]

    @property
    def has_fragment(self) -> bool:
        """Whether it holds part of a line that cannot be read."""
        return any(has_fragment for __, has_fragment in self._found)

    @property
    def line_columns(self) -> set[int]:
        return {column for column, (lines, __) in enumerate(self._found) if lines}

    @property
    def text(self) -> str:
        """Its beginning, for a message."""
        return quoted(", ".join(filter(None, self.cells)))

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Submissions:
    headers: list[Row]  # Any titles, and then the names of the columns.
    rows: list[Row]

    @cached_property
    def line_columns(self) -> set[int]:
        """The columns in which most of what is written is a hand-in line."""
        lines = Counter(column for row in self.rows for column in row.line_columns)
        return {at for at, count in lines.items() if 2 * count >= sum(bool(row.cell(at)) for row in self.rows)}

    def column_name(self, column: int) -> str:
        name = self.headers[-1].cell(column) if self.headers else ""
        return quoted(name) if name else str(column + 1)

    def column_named(self, name: str) -> int:
        """The column with this heading, or at this position counted from 1."""
        headings = [plain_id(cell) for cell in self.headers[-1].cells] if self.headers else []
        width = max((len(row.cells) for row in (*self.headers, *self.rows)), default=0)
        if headings.count(plain_id(name)) == 1:
            return headings.index(plain_id(name))
        if name.isdecimal() and 1 <= int(name) <= width:
            return int(name) - 1
        message = _(
            "--id must name one column by its heading or its position, and “{name}” does not. There are {known}."
        )
        raise InputError(message.format(name=name, known=", ".join(map(self.column_name, range(width)))))

    def agreement(self) -> tuple[Counter[int], int]:
        """For each column, how many rows match the student ID in their hand-in line; and how many rows have one."""
        rows = [(row.cells, lines) for row in self.rows if (lines := row.lines)]
        cells = ((column, cell, lines) for texts, lines in rows for column, cell in enumerate(texts) if cell)
        return Counter(at for at, cell, lines in cells if any(same_id(cell, one.student) for one in lines)), len(rows)


def same_id(one: str, other: str) -> bool:
    """Whether two IDs are equal but for full-width characters, or a spreadsheet's turning 0123 into 123 or 123.0."""
    return id_key(one) == id_key(other)


def id_key(student: str) -> str:
    return re.sub(r"^0*(\d+)(\.0)?$", r"\1", plain_id(unicodedata.normalize("NFKC", student)))


def read_submissions(path: Path, heading: str | None = None) -> Submissions:
    """Every row of a text table or a workbook that has anything in it. A row that has this `heading` is the header."""
    text, reading = open_source(path, None, None)
    text = _LIST_IN_LINK.sub(lambda found: found[0].replace(b",", b"%2C"), text)  # Or it would spill over its cell.
    rows = _rejoined(max((_rows(text, mark) for mark in ("\t;," if reading.encoding else "\t")), key=_regularity))
    if not any(row.lines for row in rows):
        check_is_table(first_lines(text))
    above = [*takewhile(lambda row: not row.lines and not row.has_fragment, rows)]
    titles = next((at for at, row in enumerate(above) if len(row.cells) > 1), 0)
    is_name = heading is not None and not heading.isdecimal()
    named = [at for at, row in enumerate(above) if is_name and plain_id(heading or "") in map(plain_id, row.cells)]
    guessed = [at for at in (titles, 0) if above and _is_header(rows[at], rows[at + 1 :])]
    count = next((at + 1 for at in (*named, *guessed)), 0)
    return Submissions(rows[:count], rows[count:])


def _rows(text: bytes, separator: str) -> list[Row]:
    grid = Grid(text, separator)
    rows = (Row(number, grid.cells(at)) for at, number in enumerate(grid.numbers(np.arange(len(grid))).tolist()))
    return [row for row in rows if any(row.cells)]


def _regularity(rows: Sequence[Row]) -> tuple[int, int]:
    """How many rows have the commonest number of cells above one, and that number."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _rejoined(rows: Sequence[Row]) -> list[Row]:
    """A line that was wrapped outside quotes runs over several rows, which are made one again.

    The evidence is that its check value then holds or, where it has none, that the next row begins with escapes.
    """
    whole, at = [], 0
    while at < len(rows):
        row = joined = rows[at]
        at = first = at + 1
        for taken, below in enumerate(takewhile(lambda one: not one.lines, rows[first : first + _MOST_WRAPS]), 1):
            if not (row.lines or row.has_fragment) or _is_intact(row):
                break
            joined = Row(row.number, [*joined.cells[:-1], f"{joined.cells[-1]}\n{below.cells[0]}", *below.cells[1:]])
            if _is_intact(joined) or (first + taken == at + 1 and _ESCAPED.fullmatch(below.cells[0])):
                row, at = joined, first + taken
        whole.append(Row(row.number, trimmed(row.cells)))
    return whole


def _is_intact(row: Row) -> bool:
    return bool(row.lines) and all(line.intact for line in row.lines)


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    """A header is unlike the times, addresses and IDs under it. Where there are none, it must have a usual heading."""
    with_lines, unlike, alike = {column for one in below for column in one.line_columns}, 0, 0
    for column, cell in enumerate(row.cells):
        shapes = {_shape(one.cell(column)) for one in below if one.lines} - {""}
        if cell and column not in with_lines and shapes and all(re.search("[9@]", one) for one in shapes):
            is_alike = _shape(cell) in shapes or bool(re.fullmatch(r"\S*\d{3}\S*", cell))
            alike, unlike = alike + is_alike, unlike + (not is_alike)
    if unlike or alike:
        return unlike > alike
    return any(_HEADING.search(cell.replace("_", " ")) and len(cell.split()) <= _HEADING_WORDS for cell in row.cells)


def _shape(cell: str) -> str:
    """The cell with each run of letters as "a" and each run of digits as "9". Any mail address is "@"."""
    return "@" if "@" in cell else re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", cell))
