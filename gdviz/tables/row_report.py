"""Which rows of the chosen columns are used, and the reason for every line that is not."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np

from gdviz.checks import Array, Rows, Truths
from gdviz.i18n import N_, _, ngettext
from gdviz.tables.body import Body
from gdviz.tables.data import Dropped, ReadError
from gdviz.tables.kinds import DATE, EMPTY, NUMBER, TEXT, TIME, kind_of
from gdviz.tables.lines import COMMENT, RULE, quoted, trimmed
from gdviz.tables.totals import ACROSS, FOOTER_ROWS, missing_codes, summaries

_MOST_OTHERS = 12  # Columns, beside the chosen ones, in which a total is looked for.
_SHORT = 2000  # Rows. In a table so short any row may be a subtotal, and in a longer one only its foot.
_UNUSABLE = {
    NUMBER: N_("“{name}” holds {text}, which is not a usable number"),
    DATE: N_("“{name}” holds {text}, which is not a usable date"),
    TIME: N_("“{name}” holds {text}, which is not a usable time"),
    TEXT: N_("“{name}” holds {text}, which is not a usable value"),
}


class RowReport:
    """A row is used if its chosen cells are numbers, unless there is evidence against it and it is not kept."""

    def __init__(
        self, body: Body, chosen: dict[int, Array], keep: Collection[int], measured: list[int], rare: dict[int, Truths]
    ) -> None:
        """`measured` are the chosen columns that hold numbers, and `rare` marks the labels that are no class."""
        self._body, self._gaps = body, {at: np.isnan(values) for at, values in chosen.items()}
        self.used = ~reduce(np.logical_or, self._gaps.values())
        numbers = {at: chosen[at] for at in measured if body.kinds[at] == NUMBER}
        codes = {at: missing_codes(values[: body.own]) for at, values in numbers.items()}
        self._coded = {at: np.isin(numbers[at], codes[at]) for at in numbers if codes[at]}
        numbers |= {at: np.where(coded, np.nan, numbers[at]) for at, coded in self._coded.items()}
        self._rare = rare
        self._coded |= rare
        self._summaries = _find_summaries(body, numbers) if numbers else {}
        against = [body.misaligned, body.comments, np.arange(body.own, len(body)), np.array([*self._summaries], int)]
        rows = np.unique(np.concatenate(against + [np.flatnonzero(coded) for coded in self._coded.values()]))
        rows = rows[self.used[rows]]
        if body.reading.across:
            lines = np.array([self.drop(row).line for row in rows], np.int64)
        else:
            lines = body.grid.numbers(body.first + rows)
        left = ~np.isin(lines, list(keep))
        self.used[rows[left]] = False
        self.doubtful = frozenset(lines[left].tolist())
        self.unused = np.flatnonzero(~self.used)
        self.count = len(body) - len(self.unused)

    def dropped(self) -> "LazyReasons":
        """The rows of the table that are not used."""
        return LazyReasons(np.setdiff1d(self.unused, self._body.fillers, assume_unique=True), self.drop)

    def lines(self) -> tuple[int, int, int, "LazyReasons"]:
        """How many of the file's lines are not blank, are the header and are used, and then all the others."""
        body, grid, header = self._body, self._body.grid, self._body.layout.header
        if written := body.reading.written:
            rest = sorted(set(written).difference(*(body.reading.across[at] for at in self._gaps)))
            return len(written), 0, len(written) - len(rest), LazyReasons(np.array(rest, np.int64), self._unchosen)
        lines = np.concatenate([np.arange(body.first), body.first + self.unused, np.arange(body.end, len(grid))])
        lines = lines[~np.isin(lines, header) & ~np.isin(lines, grid.blank)]
        return len(grid) - len(grid.blank), len(header), self.count, LazyReasons(lines, self._leave)

    def drop(self, row: int) -> Dropped:
        """Why a row is not used."""
        column, reason = self._reason(row)
        if self._body.reading.across:
            reason = _("value {place:,}: {reason}").format(place=row + 1, reason=reason)
        return Dropped(self._body.line(row, column), reason)

    def _unchosen(self, line: int) -> Dropped:
        text = quoted(self._body.reading.written[line])
        return Dropped(line, _("it is not a chosen series: {text}").format(text=text))

    def _leave(self, at: int) -> Dropped:
        body = self._body
        row, line = at - body.first, body.grid.line(at)
        if RULE.fullmatch(line):
            return Dropped(body.line(row), _("it holds no values"))
        if 0 <= row < len(body) and row not in body.comments:
            return self.drop(row)
        reason = _("it is above the table: {text}") if row < 0 else _("it is below the table: {text}")
        reason = _("it is a comment: {text}") if COMMENT.match(line) else reason
        return Dropped(body.line(row), reason.format(text=quoted(line)))

    def _reason(self, row: int) -> tuple[int, str]:
        body, cells, last = self._body, self._body.cells(row), list(self._gaps)[-1]
        if row >= body.own:
            return last, _("it is in another table, which begins on line {line:,}").format(line=body.line(body.own))
        if row in self._summaries:
            return last, _(ACROSS[self._summaries[row]] if body.reading.across else self._summaries[row])
        count = len(trimmed(cells))
        if count > 1 and row in body.misaligned[np.searchsorted(body.misaligned, row) :][:1]:
            reason = ngettext(
                "it has {count} values for {width} column, so they cannot be matched to it",
                "it has {count} values for {width} columns, so they cannot be matched to them",
                body.width,
            )
            return last, reason.format(count=count, width=body.width)
        if all(cells[at] in body.layout.aliases[at] for at in self._gaps):
            return last, _("it repeats the header")
        gaps = [at for at, gap in self._gaps.items() if gap[row]]
        coded = [at for at, is_coded in self._coded.items() if is_coded[row]]
        at = min(gaps or coded or [last], key=lambda at: not cells[at])
        if not gaps and at in self._rare:
            reason = _("“{name}” holds {text}, which is too rare to be a class and may be a typing mistake")
        elif not gaps:
            reason = _("“{name}” holds {cell}, which looks like a code for a missing value")
        elif kind_of(cells[at]) == EMPTY:
            reason = _("“{name}” is missing ({cell})") if cells[at] else _("“{name}” is missing")
        else:
            reason = _(_UNUSABLE[body.kinds[at]])
        return at, reason.format(name=body.layout.names[at], cell=cells[at][:40], text=quoted(cells[at]))


def _find_summaries(body: Body, chosen: dict[int, Array]) -> dict[int, str]:
    count = body.count(body.own)
    rows = body.nth(np.arange(0 if count <= _SHORT else count - FOOTER_ROWS, count))

    rest = [at for at, kind in enumerate(body.kinds) if kind == NUMBER and at not in chosen][:_MOST_OTHERS]
    others = []  # A total's own columns need not be among those chosen.
    for at, cells in zip(rest, body.texts(rest), strict=True) if count <= _SHORT else ():
        with suppress(ReadError):
            others.append(body.convert(at, cells).values)
    labels = {row: _label(body.cells(row)[: body.width]) for row in rows}
    return summaries(labels, list(chosen.values()), others, count <= _SHORT)


def _label(cells: list[str]) -> str:
    """A row's first words. It is "" if its first cell is empty, and "?" if that is a number."""
    words = (cell for cell in cells[:4] if cell.lstrip("*( ")[:1].isalpha() and kind_of(cell) == TEXT)
    return next(words, "?" if cells[0] else "").strip("*() ")


class LazyReasons(Sequence[Dropped]):
    """Works out each reason when it is asked for, since there may be a million."""

    def __init__(self, places: Rows, explain: Callable[[int], Dropped]) -> None:
        self._places, self._explain = places, explain

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self._explain(place) for place in self._places[at].tolist()]
        return self._explain(int(self._places[at]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(self[:20]) + (" …" if len(self) > 20 else "")
