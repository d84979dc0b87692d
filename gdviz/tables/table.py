"""A table that has been read, and the numbers in the columns chosen from it."""

import sys
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from gdviz.checks import Array, Rows
from gdviz.i18n import _
from gdviz.numerics.examples import MAX_FEATURES
from gdviz.tables import limits
from gdviz.tables.body import Body, Column, ColumnFormat
from gdviz.tables.categories import Categories, value_key
from gdviz.tables.cells import Cells
from gdviz.tables.columns import ColumnUses
from gdviz.tables.data import Data, ReadError, as_read_error
from gdviz.tables.description import describe
from gdviz.tables.kinds import DATE, MAX_VALUES, TEXT, TIME, is_value, kind_of
from gdviz.tables.lines import quoted, to_half_width
from gdviz.tables.numbers import to_numbers, unit_key
from gdviz.tables.row_report import RowReport
from gdviz.tables.suggest import suggest_columns

ColumnKey = str | int


class Feature(NamedTuple):
    """One column of x."""

    name: str
    values: np.ndarray
    is_date: bool = False


class Table:
    """Columns of text. Only the text is held: it becomes numbers when columns are chosen."""

    def __init__(self, body: Body) -> None:
        self.body, self.names, self.reading, self.rows = body, body.layout.names, body.reading, body.count(len(body))
        limits.check_rows(self.rows)
        if self.rows < 2:
            raise ReadError(_("The table has only one row of numbers, and a fit needs at least two."))
        self.usable = [at for at, kind in enumerate(body.kinds) if kind != TEXT]
        self._forms: dict[int, ColumnFormat] = {}
        self._chosen: list[int] = []
        self._columns = ColumnUses(body)

    @property
    def nbytes(self) -> int:
        """The memory that the table can come to hold, with a code for each cell as a feature and as a label."""
        body, grid = self.body, self.body.grid
        arrays = [held.nbytes for held in (*vars(body).values(), *vars(grid).values()) if isinstance(held, np.ndarray)]
        texts = chain([grid.text], grid.head, self.reading.written.values(), *body.samples)
        codes = len(body) * (8 + 2 * len(body.searchable(self._columns.possible)[0]))
        return sum(arrays) + sum(sys.getsizeof(text) + 8 for text in texts) + codes

    @property
    def text_features(self) -> list[int]:
        """The positions of the columns of text that can be x."""
        return list(self._columns.text_features)

    @property
    def labels(self) -> list[int]:
        """The positions of the columns, text included, that can be y with `classes=True`."""
        return list(self._columns.labels)

    @property
    def two_valued(self) -> list[int]:
        """The positions of the columns, text included, that hold exactly two values."""
        return [at for at, found in self._columns.labels.items() if len(found.values) == 2]

    def class_count(self, column: ColumnKey) -> int:
        """How many different values a column in `labels` has."""
        return len(self._columns.labels[self.position(column)].values)

    def values(self, column: ColumnKey) -> list[str]:
        """The values of a column in `text_features`, or else none."""
        found = self._columns.text_features.get(self.position(column))
        return found.values if found else []

    def obstacle(self, column: ColumnKey) -> str:
        """Why a column cannot be a feature, in a sentence, or "" if it can."""
        return self._columns.obstacle(self.position(column))

    def position(self, key: ColumnKey) -> int:
        """Where a column stands, given its name or position."""
        if isinstance(key, int | np.integer) and 0 <= key < len(self.names):
            return int(key)
        if key in self.names:
            return self.names.index(str(key))
        matches = [i for i, aliases in enumerate(self.body.layout.aliases) if str(key).strip() in aliases]
        if len(matches) != 1 or not isinstance(key, str):
            shown = ", ".join(self.names[:12]) + (", …" if len(self.names) > 12 else "")
            message = _("There is no column “{key}”. The columns are: {names}.")
            raise ReadError(message.format(key=key, names=shown), None, self.reading.sheets)
        return matches[0]

    def suggest(
        self, features: list[int] | None = None, target: int | None = None, classes: bool = False, every: bool = False
    ) -> tuple[list[int], int]:
        """A likely x and y, as positions, where they are not given. With `every`, x is all columns that may help."""
        with as_read_error(self.reading.sheets):
            return suggest_columns(self.body, self._columns, features, target, classes, every)

    def select(
        self,
        x: ColumnKey | Sequence[ColumnKey] | None = None,
        y: ColumnKey | None = None,
        keep: Collection[int] = (),
        classes: bool = False,
        positive: str | None = None,
    ) -> Data:
        """Take columns by name or 0-based position; those not given are suggested.

        A column of text in x becomes a 0/1 column for each of its values but the first. `keep` takes back lines that
        were left out on evidence. With `classes`, y becomes 1 for the class `positive`, and 0 for the others.
        """
        keys = [x] if isinstance(x, str | int | np.integer) else x
        given = None if keys is None else [self.position(key) for key in keys]
        target = None if y is None else self.position(y)
        features, target = self.suggest(given, target, classes) if given is None or target is None else (given, target)
        with as_read_error(self.reading.sheets):
            if not 1 <= len(features) <= MAX_FEATURES:
                message = _("Choose 1 to {limit} columns for x, not {count}.")
                raise ReadError(message.format(limit=MAX_FEATURES, count=len(features)))
            if target in features:
                message = _("“{name}” is y, so it cannot also be x. Choose another column.")
                raise ReadError(message.format(name=self.names[target]))
            texts = [at for at in features if self.body.kinds[at] == TEXT and at in self._columns.text_features]
            coded = {at: self._columns.categories(at) for at in texts}
            rare = {}
            if classes:
                coded[target] = label = self._columns.categories(target, is_label=True)
                rare[target] = np.append(label.rare, False)[label.codes]
            measured = [at for at in (*features, target) if at not in coded]
            read, self._chosen = self._read(measured), measured
            chosen = {at: coded[at].numbers if at in coded else read[at].values for at in (*features, target)}
            report = RowReport(self.body, chosen, keep, measured, rare)
            if report.count < 2:
                line, reason = report.dropped()[0]
                message = _("Fewer than two rows are usable with these columns. Line {line:,}: {reason}.")
                raise ReadError(message.format(line=line, reason=reason))
            used = {at: values[report.used] if report.unused.size else values for at, values in chosen.items()}
            held = {at: _held(found, used[at]) for at, found in coded.items()}
            columns = [one for at in features for one in self._as_features(at, used[at], held.get(at))]
            if len(columns) > MAX_FEATURES:
                message = _("As 0/1 columns, these make {count} features, and the limit is {limit}. Choose fewer.")
                raise ReadError(message.format(count=len(columns), limit=MAX_FEATURES))
            ys, names = used[target], None
            if classes:
                ys, names = self._one_against_rest(target, ys, held[target], positive)
        xs = [column.values for column in columns]
        return Data(
            xs[0].astype(float, copy=False) if len(xs) == 1 and (x is None or keys is not x) else np.array(xs, float).T,
            ys,
            [column.name for column in columns],
            self.names[target],
            [column.is_date for column in columns],
            report.dropped(),
            *report.lines(),
            report.doubtful,
            names,
            list(held[target].values()) if classes else (),
            {self.names[at]: list(held[at].values()) for at in features if at in held},
            report.used,
            np.searchsorted(list(held[target]), used[target]) if classes else None,
        )

    def describe(self) -> str:
        """How the file was read, in a few sentences."""
        return " ".join(describe(self.body, {at: self._forms[at] for at in self._chosen}))

    def preview(self, rows: int = 5) -> list[list[str]]:
        """The first rows as written, each after its line number or, if the file was read across, its place."""
        return list(self.written(np.array(self.body.nth(np.arange(min(rows, self.rows))))))

    def written(self, rows: Rows) -> Iterator[list[str]]:
        """Like `preview`, for any rows. They are counted as in `Data.used`."""
        body = self.body
        lines = rows + 1 if self.reading.across else body.grid.numbers(body.first + rows)
        for line, row in zip(lines.tolist(), rows.tolist(), strict=True):
            yield [str(line), *body.cells(row)[: body.width]]

    @property
    def decimal_mark(self) -> str:
        """The mark that the file's numbers show, or else a point."""
        return self.body.mark or next((form.mark for form in self._forms.values() if form.mark), ".")

    def form(self, column: ColumnKey) -> ColumnFormat:
        """How a column of numbers, dates or times is written."""
        if (at := self.position(column)) not in self._forms:
            self._read([at])
        return self._forms[at]

    def unit(self, column: ColumnKey) -> str:
        """What one unit of a column's numbers is, such as "day", "hour" or "cm", or ""."""
        unit = self.form(column).unit
        return _(unit) if self.body.kinds[self.position(column)] in (DATE, TIME) else unit

    def origin(self, column: ColumnKey) -> str:
        """What a column's zero is, where that needs saying."""
        return _(self.form(column).origin)

    def read_input(self, column: ColumnKey, text: str) -> float:
        """One typed value, in the column's own forms or as a plain number."""
        at = self.position(column)
        like, cell = self.form(at), Cells.of([text := to_half_width(text).strip()])
        (value,), form = self.body.convert(at, cell, like._replace(mark=like.mark or "."))
        unit = form.unit
        if np.isnan(value) and self.body.kinds[at] in (DATE, TIME):
            (value,), __, unit = to_numbers(cell, ".", False, ",")
        if not np.isfinite(value) or (unit and unit_key(unit) != unit_key(like.unit)):
            example = next(filter(is_value, self.body.samples[at]), "1.5")
            message = _("{text} is not a value of “{name}”. Write it like {example}.")
            raise ReadError(message.format(text=quoted(text), name=self.names[at], example=quoted(example)))
        return float(value)

    def _read(self, columns: list[int]) -> dict[int, Column]:
        for at in columns:
            sample = self.body.samples[at]
            if self.body.kinds[at] == TEXT and TEXT in map(kind_of, sample) and not any(map(is_value, sample)):
                cause = _("“{name}” holds text such as {text}.").format(name=self.names[at], text=quoted(max(sample)))
                raise ReadError(" ".join([self.obstacle(at) or cause, _("Choose another column.")]))
        columns = list(dict.fromkeys(columns))
        found = dict(zip(columns, self.body.read(columns) if columns else (), strict=True))
        self._forms.update({at: column.form for at, column in found.items()})
        return found

    def _as_features(self, at: int, values: Array, held: dict[int, str] | None) -> list[Feature]:
        name = self.names[at]
        if held is None:
            return [Feature(name, values, self.body.kinds[at] == DATE)]
        if not 2 <= len(held) <= MAX_VALUES:
            message = _(
                "A text feature needs 2 to {limit} different values, and “{name}” has {count} in the usable rows."
            )
            raise ReadError(message.format(name=name, limit=MAX_VALUES, count=len(held)))
        return [Feature(f"{name} = {value}", values == code) for code, value in list(held.items())[1:]]

    def _one_against_rest(
        self, at: int, codes: Array, held: dict[int, str], positive: str | None
    ) -> tuple[Array, tuple[str, str]]:
        """y as 0 and 1, and what each stands for. By default 1 is the later of two classes, or the commonest."""
        if len(held) < 2:
            raise ReadError(_("“{name}” has only one class in the usable rows.").format(name=self.names[at]))
        wanted = None if positive is None else value_key(str(positive))
        named = [code for code, value in held.items() if wanted in (None, value_key(value))]
        if not named:
            message = _("“{name}” has no class {text}. Its classes are: {values}.")
            listed = ", ".join(held.values())
            raise ReadError(message.format(name=self.names[at], text=quoted(str(positive)), values=listed))
        one = named[-1] if len(held) == 2 else max(reversed(named), key=np.bincount(codes.astype(int)).__getitem__)
        rest = [value for code, value in held.items() if code != one]
        return (codes == one).astype(float), (rest[0] if len(rest) == 1 else f"≠ {held[one]}", held[one])


def _held(found: Categories, codes: Array) -> dict[int, str]:
    """The values that occur among some codes, under their codes."""
    return {code: found.values[code] for code in np.flatnonzero(np.bincount(codes.astype(int))).tolist()}
