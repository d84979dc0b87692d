"""The rows of a table: where they end, and each column as numbers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from gdviz.checks import LARGEST, Array, Rows
from gdviz.i18n import N_
from gdviz.tables.cells import Cells
from gdviz.tables.data import FileReading
from gdviz.tables.dates import are_compact_dates, past_midnight, to_days, to_times
from gdviz.tables.grid import Grid
from gdviz.tables.kinds import DATE, EMPTY, NUMBER, TEXT, TIME, VALUES, are_categories, column_kind, is_value, kind_of
from gdviz.tables.layout import Layout
from gdviz.tables.lines import COMMENT, RULE, trimmed
from gdviz.tables.names import are_remarks
from gdviz.tables.numbers import evident_mark, to_numbers

_SAMPLE = 100  # Rows, evenly spread, that tell what a column holds.
_MOST_SEARCHED = 5_000_000  # Cells that are read just to see what their columns hold: about a second of work.
_MOST_NOTES = 200  # Lines below the table. Any more are listed as its rows.


class ColumnFormat(NamedTuple):
    """How a column is written, and what its numbers count."""

    mark: str | None = None
    unit: str = ""
    origin: str = ""
    day_first: bool | None = None
    next_day: float | None = None  # Where times count on past midnight, one typed before this hour is a day later.


class Column(NamedTuple):
    """A column's numbers, with NaN where a cell is unusable."""

    values: Array
    form: ColumnFormat


class Body:
    """The lines from the first row to the last. Rows are counted from 0, with any blank lines among them."""

    def __init__(self, grid: Grid, layout: Layout, reading: FileReading) -> None:
        self.grid, self.layout, self.reading, self.first = grid, layout, reading, layout.first
        self.width = len(layout.names)
        self.end = self._end()
        self.comments = self._rows_among(grid.comments)
        gaps = self._rows_among(grid.blank, grid.rules)
        self.fillers = self._rows_among(grid.blank, grid.rules, grid.comments)  # These were never rows.
        self.own = self._second_table(gaps)  # How many of the rows are this table's.
        self.sampled = self.nth(np.linspace(0, self.count(self.own) - 1, min(self.count(self.own), _SAMPLE)))
        rows = [self.cells(row) for row in self.sampled]
        self.samples = [[row[at] for row in rows] for at in range(self.width)]
        self.kinds = [_kind(sample, name) for sample, name in zip(self.samples, layout.names, strict=True)]
        numbers = (sample for sample, kind in zip(self.samples, self.kinds, strict=True) if kind == NUMBER)
        self.mark = reading.decimal or evident_mark({cell for sample in numbers for cell in sample})
        self.misaligned = np.empty(0, np.int64)  # Known once a column has been read.

    def __len__(self) -> int:
        return self.end - self.first

    def count(self, end: int) -> int:
        """How many real rows come before this one."""
        return end - int(np.searchsorted(self.fillers, end))

    def nth(self, places: np.ndarray) -> list[int]:
        """The rows that stand at these places when only real rows are counted."""
        places = places.astype(np.int64)
        return (places + np.searchsorted(self.fillers - np.arange(len(self.fillers)), places, side="right")).tolist()

    def cells(self, row: int) -> list[str]:
        """The cells of one row."""
        return self.grid.cells(self.first + row, self.width)

    def line(self, row: int, column: int | None = None) -> int:
        """The line in the file that holds a row or, where the file was read across, a column."""
        if across := self.reading.across:
            return across[column or 0][0]
        return int(self.grid.numbers(np.array(self.first + row)))

    def searchable(self, columns: list[int]) -> tuple[list[int], list[int]]:
        """As many of these columns as there is time to read right through, and the rest."""
        count = _MOST_SEARCHED // len(self)
        return columns[:count], columns[count:]

    def read(self, columns: list[int]) -> Iterator[Column]:
        """These columns as numbers."""
        mark = self.mark or ("." if self.grid.separator == "," or b"." not in self.grid.text else None)
        if mark and all(self.kinds[at] == NUMBER for at in columns):  # No rule can read a plain number otherwise.
            plain = self.grid.plain(self.first, self.end, self.layout.length, columns, mark)
            if plain is not None:
                return (Column(_finite(values), ColumnFormat(self.mark)) for values in plain)
        return map(self.convert, columns, self.texts(columns))

    def texts(self, columns: list[int]) -> Iterator[Cells]:
        """These columns as written."""
        numeric = self.layout.numeric[-1] + 1
        after_values = max([numeric, *(at + 1 for at, kind in enumerate(self.kinds) if kind != TEXT)])
        counts, (*chosen, past) = self.grid.cut(self.first, self.end, [*columns, after_values])
        shifted = (counts < numeric) & (self.grid.separator == " ")
        if self.grid.separator == " " and any(kind != TEXT for kind in self.kinds[self.width - 1 :]):
            shifted |= counts < self.width
        if (long := np.flatnonzero(counts > self.layout.length)).size:  # A value was pushed past the last of them.
            for group in replace(past, starts=past.starts[long], ends=past.ends[long]).groups():
                shifted[long[group.rows]] = kind_of(group.cell) in (NUMBER, DATE, TIME)
        self.misaligned = np.flatnonzero(shifted)
        aside = shifted | (counts < min(2, self.width)) | (np.arange(len(self)) >= self.own)
        lines = (partial(self.line, column=at) for at in columns)
        return (replace(cells, aside=aside, line=line) for cells, line in zip(chosen, lines, strict=True))

    def convert(self, at: int, cells: Cells, like: ColumnFormat | None = None) -> Column:
        """Read some cells of a column: by their own evidence, or `like` the whole of it."""
        cells = replace(cells, name=self.layout.names[at])
        if self.kinds[at] == DATE:
            day_first = like.day_first if like and like.day_first is not None else self.reading.day_first
            values, day_first = to_days(cells, day_first)
            return Column(values, ColumnFormat(None, N_("day"), N_("1 January 1970"), day_first))
        if self.kinds[at] == TIME:
            return _times(cells, like)
        if like:
            values, mark, unit = to_numbers(cells, like.mark, False, cells.separator)
        else:
            values, mark, unit = to_numbers(cells, self.mark, bool(self.reading.decimal), self.reading.separator)
        return Column(_finite(values), ColumnFormat(mark, unit))

    def _rows_among(self, *sorts: Rows) -> Rows:
        lines = np.sort(np.concatenate(sorts))
        return lines[(lines >= self.first) & (lines < self.end)] - self.first

    def _end(self) -> int:
        """Below the last line with numbers come rows without any, and then, after a gap or a sentence, the notes."""
        filled = np.ones(len(self.grid), bool)
        filled[: self.first] = filled[self.grid.blank] = filled[self.grid.rules] = False
        start = max(len(filled) - _MOST_NOTES - len(self.grid.blank) - len(self.grid.rules), 0)
        lines = (start + np.flatnonzero(filled[start:])[-_MOST_NOTES:]).tolist()
        end = next((at + 1 for at in reversed(lines) if self._has_numbers(at)), lines[0] if lines else self.first)
        while end in lines and self._is_row(end):
            end += 1
        return end

    def _has_numbers(self, at: int) -> bool:
        cells = self.grid.cells(at, self.width)
        if COMMENT.match(cells[0]) and self.layout.numeric[0] == 0:
            return False
        values, leads = sum(map(is_value, cells)), kind_of(cells[self.layout.numeric[0]]) in (NUMBER, DATE, TIME)
        return (leads and values > 1) if len(trimmed(cells)) > self.layout.length else (leads or values > 1)

    def _is_row(self, at: int) -> bool:
        cells, line = self.grid.cells(at), self.grid.line(at)
        is_note = COMMENT.match(line) or re.search(r":|^\*", cells[0]) or cells[0].count(" ") > 2
        fits = self.width <= len(cells) <= self.layout.length
        return bool(re.fullmatch(r"[-0-9\s.,;|]+", line)) or (fits and not (is_note and kind_of(cells[0]) == TEXT))

    def _second_table(self, gaps: Rows) -> int:
        """The row where, after a gap and perhaps a title, other names begin another table. Else the number of rows."""
        known = {name.lower() for aliases in self.layout.aliases for name in aliases}
        for gap in gaps[np.diff(gaps, append=-1) != 1][:_MOST_NOTES].tolist():
            for row in range(gap + 1, min(gap + 4, len(self) - 1) if self.count(gap) > 1 else 0):
                cells = self.cells(row)
                if sum(kind_of(cell) in VALUES for cell in cells) > 1 or RULE.fullmatch("".join(cells)):
                    break
                words = {cells[at] for at in self.layout.numeric if kind_of(cells[at]) == TEXT}
                is_names = len(words) >= max(2, sum(kind_of(cells[at]) != EMPTY for at in self.layout.numeric))
                fits = len(trimmed(cells)) == len(trimmed(self.cells(row + 1))) and not COMMENT.match(cells[0])
                is_remark = 0 not in self.layout.numeric and are_remarks(cells[0], list(words))
                if is_names and fits and not is_remark and set(map(str.lower, words)) - known:
                    return row
        return len(self)


def _times(cells: Cells, like: ColumnFormat | None) -> Column:
    values, unit = to_times(cells, like.unit if like else None)
    if like:
        return Column(values + 24 * (values < (like.next_day or 0)), like)
    if unit != "hour" or (values > 24).any():
        return Column(values, ColumnFormat(None, unit))
    counted = past_midnight(values)
    if counted is values:
        return Column(values, ColumnFormat(None, unit, N_("midnight")))
    first, last = np.nanmin(counted), np.nanmax(counted)
    next_day = min(first, (first + last) / 2 - 12)
    return Column(counted, ColumnFormat(None, unit, N_("the start of the first day"), None, next_day))


def _kind(sample: list[str], name: str) -> str:
    if (kind := column_kind(sample)) != NUMBER:
        return kind
    if are_compact_dates([cell for cell in sample if cell[:1].isdigit()] or [""], name):
        return DATE
    return TEXT if are_categories(sample) else NUMBER


def _finite(values: Array) -> Array:
    if values.size and not -LARGEST <= values.min() <= values.max() <= LARGEST:
        values[abs(values) > LARGEST] = np.nan
    return values
