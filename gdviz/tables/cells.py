"""A column's cells as written, grouped by shape so that a rule is applied once to all that look alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gdviz.checks import Array, Rows
from gdviz.i18n import _
from gdviz.tables.data import ReadError
from gdviz.tables.lines import quoted, unmasked

_LONGEST = 120  # Bytes. No number or date is longer, so the rest of a cell is not looked at.


class Group(NamedTuple):
    """Cells that differ only in their digits, such as $1,200 and $3,450."""

    cell: str  # The first of them.
    rows: Rows
    written: np.ndarray  # The bytes of each.

    def numbers(self, plain: str, before: str = "") -> Array:
        """Given the plain number that follows `before` in the first cell, that number in every cell."""
        template = np.frombuffer(plain.encode(), np.uint8)
        places, skip = np.flatnonzero(_is_digit(template)), sum("0" <= letter <= "9" for letter in before)
        filled = np.tile(template, (len(self.rows), 1))
        filled[:, places] = self.written[:, np.flatnonzero(_is_digit(self.written[0]))[skip : skip + len(places)]]
        if len(places) == len(plain) < 16:  # Exact, and far quicker.
            return (filled - 48) @ 10.0 ** np.arange(len(plain))[::-1]
        with np.errstate(over="ignore"):
            return filled.view(f"S{len(plain)}").ravel().astype(float)


@dataclass(frozen=True)
class Cells:
    """Spans of a masked text."""

    text: bytes
    starts: Rows
    ends: Rows
    separator: str = "\t"
    aside: np.ndarray | bool = False  # Which are in notes or other tables, and so say nothing of the column's unit.
    line: Callable[[int], int] | None = None  # The line of the file that holds each.
    name: str = ""  # Of their column.

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Cells":
        """A few cells that are already at hand."""
        encoded = [cell.encode(errors="replace") for cell in cells]
        edges = np.cumsum([0, *map(len, encoded)])
        return cls(b"".join(encoded), edges[:-1], edges[1:])

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, row: int) -> str:
        return unmasked(self.text[self.starts[row] : self.ends[row]].decode(errors="replace"), self.separator)

    def distinct(self, most: int) -> tuple[list[str], np.ndarray] | None:
        """The different cells in order of appearance, and each cell's place among them. None if there are too many."""
        text, lengths = np.frombuffer(self.text, np.uint8), self.ends - self.starts
        firsts: list[int] = []
        codes = np.zeros(len(self), np.uint8)
        for length in np.flatnonzero(np.bincount(lengths)).tolist():
            rows = np.flatnonzero(lengths == length)
            letters = sliding_window_view(text, length)[self.starts[rows]]
            written = letters.view(f"S{length}").ravel() if length else 0 * rows
            while rows.size:
                if len(firsts) == most:
                    return None
                same = written == written[0]
                codes[rows[same]] = len(firsts)
                firsts.append(int(rows[0]))
                rows, written = rows[~same], written[~same]
        return [self[row] for row in sorted(firsts)], np.argsort(np.argsort(firsts)).astype(np.uint8)[codes]

    def groups(self) -> Iterator[Group]:
        """The cells that are not empty, by shape."""
        text, lengths = np.frombuffer(self.text, np.uint8), np.minimum(self.ends - self.starts, _LONGEST)
        for length in np.flatnonzero(np.bincount(lengths)[1:]) + 1:
            rows = np.flatnonzero(lengths == length)
            written = sliding_window_view(text, int(length))[self.starts[rows]]
            keys = _shapes(written).view(f"S{length}").ravel().tolist()
            seen: dict[bytes, int] = {}
            firsts = np.fromiter(map(seen.setdefault, keys, count()), np.int64, len(keys))
            order = np.argsort(firsts, kind="stable")
            for alike in np.split(order, np.flatnonzero(np.diff(firsts[order])) + 1):
                yield Group(self[rows[alike[0]]], rows[alike], written[alike])

    def refusal(self, message: str, row: int | np.integer, option: str | None = None, **details: str) -> ReadError:
        """The error for a cell that can be read in two ways. `{cell}` in the message stands for it and its line."""
        cell = quoted(self[int(row)])
        if self.line:
            cell = _("{text} on line {line:,}").format(text=cell, line=self.line(int(row)))
        problem = message.format(cell=cell, **details)
        return ReadError(_("Column “{name}”: {problem}").format(name=self.name, problem=problem), option)


def _is_digit(text: np.ndarray) -> np.ndarray:
    return (text >= 48) & (text <= 57)


def _shapes(written: np.ndarray) -> np.ndarray:
    """Every digit as 1, but for a leading 0: it shows that 0,123 is not in thousands."""
    digits = _is_digit(written)
    shapes = np.where(digits, np.uint8(49), written)
    leading = np.arange(len(written)), digits.argmax(axis=1)
    shapes[leading] -= written[leading] == 48
    return shapes
