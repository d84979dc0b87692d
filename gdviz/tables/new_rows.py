"""Inputs to predict from: typed values, or a second file whose columns are matched by name."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from gdviz.checks import Array, Truths
from gdviz.i18n import _
from gdviz.tables import limits
from gdviz.tables.categories import value_key
from gdviz.tables.cells import Cells
from gdviz.tables.data import Data, ReadError
from gdviz.tables.grid import Grid, first_lines
from gdviz.tables.kinds import NUMBER
from gdviz.tables.lines import COMMENT, SEPARATORS, cells_of, quoted, trimmed
from gdviz.tables.numbers import evident_mark, unit_key
from gdviz.tables.reader import read_table
from gdviz.tables.separator import find_separator
from gdviz.tables.source import check_is_table, open_source
from gdviz.tables.table import Table
from gdviz.tables.totals import missing_codes

_SEARCHED = 50  # Lines in which the header is looked for, and rows that are searched for a decimal mark.


def dummies(values: Sequence[str], cells: Sequence[str]) -> Array:
    """A text feature's 0/1 columns for some cells. The row of a value that the fit has not seen is NaN."""
    places = {value_key(value): place for place, value in enumerate(values)}
    rows = np.vstack([np.eye(len(values))[:, 1:], np.full(len(values) - 1, np.nan)])
    return rows[[places.get(value_key(cell), -1) for cell in cells]]


def unusable(data: Data, name: str, cell: str) -> str:
    """Why a cell cannot be the input of a feature."""
    if not cell:
        sentence = _("“{name}” is missing.")
    elif name in data.categories:
        sentence = _("The training data has no {text} in “{name}”. It has: {values}.")
    else:
        sentence = _("{text} is not a value of “{name}”.")
    return sentence.format(name=name, text=quoted(cell), values=", ".join(data.categories.get(name, ())))


class NewRows:
    """A second file. Its columns may be in any order and it needs no y, so even one column of one row will do."""

    def __init__(self, raw: bytes, table: Table, data: Data, features: list[int], target: int) -> None:
        grid, self.names, first = _as_a_table(raw, table, features) or _by_its_header(raw, table, features)
        self._grid, self.separator = grid, grid.separator
        self._places = _places(self.names, table, features)
        if missing := [quoted(table.names[at]) for at in features if at not in self._places]:
            message = _("The file must have every feature's column, and lacks {missing}. It has: {names}.")
            raise ReadError(message.format(missing=", ".join(missing), names=", ".join(self.names[:20])))
        self._lines = np.setdiff1d(np.arange(first, len(grid)), np.r_[grid.blank, grid.rules, grid.comments])
        limits.check_rows(len(self._lines))
        if not len(self._lines):
            raise ReadError(_("The file has no rows under its header."))
        self._table, self._data, self._features = table, data, features
        self.mark = evident_mark(cell for row in range(min(len(self), _SEARCHED)) for cell in self.cells(row))
        self._columns = [self._read(at, self._places[at]) for at in features]
        self._too_long = self._have_extra_cells()
        self.x = np.column_stack(self._columns)  # NaN in a row that cannot be used.
        self.x[self._too_long] = np.nan
        place = _places(self.names, table, [target]).get(target)
        self.y = None if place is None or data.classes else self._read(target, place)

    def __len__(self) -> int:
        return len(self._lines)

    def line(self, row: int) -> int:
        """A row's line in the file."""
        return int(self._grid.numbers(self._lines[row]))

    def cells(self, row: int) -> list[str]:
        """A row as it was written."""
        return self._grid.cells(self._lines[row], len(self.names))[: len(self.names)]

    def reason(self, row: int) -> str:
        """Why a row gets no prediction, or ""."""
        if self._too_long[row]:
            return _("The row has more values than the file has columns.")
        gaps = (at for at, column in zip(self._features, self._columns, strict=True) if np.isnan(column[row]).any())
        return " ".join(unusable(self._data, self._table.names[at], self.cells(row)[self._places[at]]) for at in gaps)

    def _cut(self, place: int) -> Cells:
        (cells,) = self._grid.cut(0, len(self._grid), [place])[1]
        return Cells(cells.text, cells.starts[self._lines], cells.ends[self._lines], self.separator, line=self.line)

    def _have_extra_cells(self) -> Truths:
        past = self._cut(len(self.names))
        found = np.zeros(len(self), bool)
        for group in past.groups():
            found[group.rows] = bool(group.cell)
        return found

    def _read(self, at: int, place: int) -> Array:
        """A column as the first table's column `at` would be read, in the same unit."""
        cells, table, data, name = self._cut(place), self._table, self._data, self._table.names[at]
        if values := data.categories.get(name):
            spellings, rows = cells.distinct(255) or ([cells[row] for row in range(len(cells))], slice(None))
            return dummies(values, spellings)[rows]
        like = table.form(at)
        if self.mark or self.separator != table.reading.separator:
            like = like._replace(mark=self.mark)
        numbers, form = table.body.convert(at, cells, like)
        if form.unit and unit_key(form.unit) != unit_key(like.unit):
            message = _("“{name}” is in “{unit}” here, but was not in the training data. Use the same unit in both.")
            raise ReadError(message.format(name=name, unit=form.unit))
        fitted = data.y if at not in self._features else data.x.reshape(len(data.y), -1)[:, data.x_names.index(name)]
        codes = missing_codes(np.r_[fitted, numbers]) if table.body.kinds[at] == NUMBER else []
        return np.where(np.isin(numbers, np.setdiff1d(codes, fitted)), np.nan, numbers)  # Unless the user kept them.


def _as_a_table(raw: bytes, table: Table, features: list[int]) -> tuple[Grid, list[str], int] | None:
    """The lines, the names and the first row of a file that can be read like any other, and has the features."""
    try:
        second = read_table(raw)
    except ReadError:
        return None
    has_all = len(_places(second.names, table, features)) == len(features)
    return (second.body.grid, second.names, second.body.first) if has_all else None


def _by_its_header(raw: bytes, table: Table, features: list[int]) -> tuple[Grid, list[str], int]:
    """The lines, names and first row of a file too small to be read alone. The features' names show its header."""
    text, reading = open_source(raw, None, None)
    check_is_table(lines := first_lines(text))
    if not table.body.layout.header:
        grid = Grid(text, find_separator(lines) if reading.encoding else "\t")
        return grid, table.names[: len(grid.cells(0))], 0
    separator, header = _find_header(lines, SEPARATORS if reading.encoding else ("\t",), table, features)
    grid = Grid(text, separator)
    first = int(np.searchsorted(grid.numbers(np.arange(len(grid.head))), header + 1, side="right"))
    return grid, trimmed(grid.cells(first - 1)), first


def _places(names: list[str], table: Table, columns: list[int]) -> dict[int, int]:
    """Where each column of the first table stands among these names. An exact name goes before a similar one."""
    keys, places = list(map(value_key, names)), {}
    for at in columns:
        others = set(map(value_key, table.names)) - {value_key(table.names[at])}
        spellings = [table.names[at], *sorted(table.body.layout.aliases[at])]
        similar = [key for key in map(value_key, spellings) if key not in others]
        found = [names.index(table.names[at])] if table.names[at] in names else []
        found += [keys.index(key) for key in similar if keys.count(key) == 1]
        if found:
            places[at] = found[0]
    return places


def _find_header(lines: list[str], separators: Sequence[str], table: Table, features: list[int]) -> tuple[str, int]:
    """The separator and the line that give most of the features' names or, failing that, most cells."""

    def score(choice: tuple[str, int]) -> tuple[int, int]:
        separator, at = choice
        names = cells_of(lines[at], separator)
        found = 0 if COMMENT.match(lines[at]) and separator == " " else len(_places(names, table, features))
        return found, 0 if found or separator == " " else len(names)

    return max(product(separators, range(min(len(lines), _SEARCHED))), key=score)
