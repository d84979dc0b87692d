"""Finding the table and its names among titles and comments, from the first lines of a file."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache

from gdviz.i18n import _, ngettext
from gdviz.tables import limits
from gdviz.tables.data import ReadError
from gdviz.tables.kinds import EMPTY, NUMBER, TEXT, TIME, column_kind, is_value, kind_of
from gdviz.tables.lines import COMMENT, RULE, body_lines, quoted, split, trimmed
from gdviz.tables.names import (
    TITLE,
    are_remarks,
    are_units,
    are_years,
    column_names,
    is_heading,
    is_sentence,
    need_group_names,
)

_MOST_LINES_BETWEEN = 12  # Other lines that may stand between the names and the rows.
_SURE, _LIKELY, _COMMENTED, _POSSIBLE = 1.0, 0.8, 0.7, 0.4  # How much a line looks like names.


@dataclass(frozen=True)
class Layout:
    """A table's first row, header lines, column names and numeric columns. Lines are counted from 0."""

    first: int  # The first row.
    header: list[int]
    names: list[str]
    aliases: list[set[str]]  # Each part of a two-row name selects its column too.
    numeric: list[int]  # The columns that hold a number or a date in most rows.
    length: int  # How many cells a row may have, spare empty ones included.


def find_layout(lines: list[str], separator: str, header: int | None) -> Layout:
    """Locate the rows and name the columns. `header` is a line from 1, 0 for none, or None to find it."""
    if header and not lines[header - 1].strip():
        raise ReadError(_("The chosen header line is empty. Choose the line with the names, or 0 for none."), "header")
    head = _Head(lines, separator, header or 0)
    first = head.first_row(past_settings=header is None)
    at = head.find_header(first) if header is None else header - 1 if header else None
    rows, above = ([], []) if at is None else head.header_rows(at, chosen=header is not None)
    first = rows[-1] + 1 if rows else first
    while not rows and first and head.is_damaged_row(first - 1):
        first -= 1
    cells = head.aligned([head.names(row) for row in rows], rows, chosen=header is not None)
    limits.check_columns(max([head.width, *map(len, map(trimmed, cells))]))
    names, aliases = column_names(cells, head.width, above)
    return Layout(first, rows, names, aliases, head.numeric, max(head.length, len(names)))


class _Head:
    """The first lines of a file, and the shape of the rows in its body."""

    def __init__(self, lines: list[str], separator: str, start: int) -> None:
        self.lines, self.separator, self.start = lines, separator, start
        rows = [split(line, separator) for line in body_lines(lines[start:])]
        limits.check_columns(len(trimmed(rows[-1])) if rows else 0)
        example = separator.join(rows[0]) if rows else ""
        rows = [row for row in rows if any(map(is_value, row))]
        lengths = Counter(map(len, rows))
        self.length = max(lengths, key=lambda length: (lengths[length] * min(length, 2), length), default=0)
        self.shorter = lengths[self.length - 1] / max(len(rows), 1)
        self.body = [row for row in rows if len(row) == self.length]
        columns = list(zip(*self.body, strict=True))
        usual = [i for i, column in enumerate(columns) if 2 * sum(map(bool, column)) >= len(column)]
        self.numeric = [i for i in usual if column_kind(columns[i]) != TEXT]
        if not self.numeric:
            option = "header" if start else "separator" if example else None
            message = (
                _("No numbers were found that fill a column. A row reads {row}. A fit needs two such columns.")
                if example
                else _("No numbers were found that fill a column. A fit needs two such columns.")
            )
            raise ReadError(message.format(row=quoted(example)), option)
        filled = [i for i, column in enumerate(columns) if i in usual or sum(map(bool, column)) > 1]
        self.width = filled[-1] + 1
        self.kind = cache(kind_of)
        seen = Counter((i, self.kind(cell)) for i in self.numeric for cell in columns[i])
        self.usual = {place for place, times in seen.items() if times > 1 or len(self.body) < 3}

    def cells(self, at: int) -> list[str]:
        return split(self.lines[at], self.separator)

    def kinds(self, cells: list[str]) -> list[str]:
        """NUMBER, EMPTY or TEXT for each numeric column. Over plain numbers, "10 mg" and "Jan 2020" are text."""
        kinds = [(i, self.kind(cells[i]) if i < len(cells) else EMPTY) for i in self.numeric]
        as_they_are = (NUMBER, EMPTY, TEXT)
        return [kind if kind in as_they_are else NUMBER if (i, kind) in self.usual else TEXT for i, kind in kinds]

    def is_comment(self, at: int) -> bool:
        is_rank = self.body[0][0].startswith("#") and self.lines[at][1:2] != " "
        return bool(COMMENT.match(self.lines[at])) and not is_rank

    def is_full_row(self, at: int) -> bool:
        cells = self.cells(at)
        kinds = self.kinds(cells)
        fits = len(trimmed(cells)) <= self.length and (self.separator != " " or len(cells) >= self.width)
        return fits and TEXT not in kinds and 2 * kinds.count(NUMBER) > len(kinds) and not self.is_comment(at)

    def is_damaged_row(self, at: int) -> bool:
        """Whether a line is a row with something wrong: a gap, a word among numbers, or another separator."""
        cells = self.cells(at)
        kinds = self.kinds(cells)
        has_gaps = TEXT not in kinds and any(cells[i] for i in self.numeric if i < len(cells))
        has_numbers = kinds.count(NUMBER) >= 2 or (NUMBER in kinds and len(cells) == self.length)
        mistyped = re.fullmatch(r"[-0-9\s.,;|]*[0-9][\s,;|]*", self.lines[at])
        return bool(has_gaps or has_numbers or mistyped) and not self.is_comment(at)

    def first_row(self, past_settings: bool) -> int:
        full = (at for at in range(self.start, len(self.lines)) if self.is_full_row(at))
        first = next(full, None)
        if first is None:
            return next(at for at in range(self.start, len(self.lines)) if self.cells(at) in self.body)
        if past_settings and self.find_header(first) is None:  # Nameless numbers, a gap, and then names.
            for at in range(first + 1, min(first + _MOST_LINES_BETWEEN, len(self.lines) - 2)):
                if RULE.fullmatch(self.lines[at - 1]) and self.header_score(at) == _SURE:
                    return next((row for row in full if row > at), first)
        return first

    def names(self, at: int) -> list[str]:
        """A line's cells, as names. They may be commented out and, between spaces, be of several words."""
        bare = re.sub(r"^\s*(?:#+|//|%) *(?=[^,;|\s])(?!of )", "", self.lines[at])
        cells = split(bare, self.separator)
        if self.separator == " " and len(cells) != self.width:
            if cells[0].endswith(":"):  # "Data:  y  x"
                return cells[1:]
            for apart in (re.split(r"\s{2,}|\t", bare.strip()), re.split(r"\s+(?![(\[])", bare.strip())):
                if len(apart) == self.width:
                    return [" ".join(split(name, " ")) for name in apart]
        return cells

    def is_title(self, at: int) -> bool:
        """Whether a line is a title, a setting or a comment, and too short, too long or too wordy to be names."""
        cells, line, spaces = self.names(at), self.lines[at], self.separator == " "
        count, is_comment = len(trimmed(cells)), self.is_comment(at)
        if is_comment or spaces:
            is_apart = is_comment or not "".join(self.lines[at + 1 : at + 2]).strip()
            is_spaced = spaces or (", " in line and ", " not in self.lines[-1])
            fits = self.width - (not is_comment) <= count <= self.width
            if not fits or (is_apart and is_spaced and is_sentence(line)):
                return True
        stops_short = count <= self.numeric[-1] and not self._holds_separators(count)
        return is_heading(trimmed(cells), stops_short) or (spaces and bool(TITLE.fullmatch(line.strip())))

    def header_score(self, at: int) -> float:
        """How much a line looks like names: different words, one over each column of numbers."""
        cells = self.names(at)
        if len(trimmed(cells)) < min(2, self.width) or RULE.fullmatch(self.lines[at]):
            return 0
        if self._is_numbered(at):
            return _LIKELY
        kinds = self.kinds(cells)
        words = [cells[i] for i, kind in zip(self.numeric, kinds, strict=True) if kind == TEXT]
        if not any(is_value(word) or re.search(r"[^\W\d]", word) for word in words) or self.is_title(at):
            return 0
        if kinds.count(NUMBER) >= len(words):
            return _POSSIBLE * (self.numeric[0] == 0 and kinds[0] == TEXT)  # "time,10,20"
        rows = (self.cells(row) for row in range(at + 2, min(at + 30, len(self.lines))) if self.is_full_row(row - 1))
        is_remark = 0 not in self.numeric and are_remarks(cells[0], words)
        repeats = is_remark and len(set(words)) == 1 < len(words) and not re.match("(?i)name|id", cells[0])
        if repeats or any(set(words) <= set(row) and row != cells for row in rows):
            return 0  # "Ed,sick,sick", or words that stand in other rows too.
        share = 0 if are_units(cells) else len(set(words)) / len(kinds)
        return max(share, _POSSIBLE) * (_COMMENTED if self.is_comment(at) else _LIKELY if is_remark else _SURE)

    def find_header(self, first: int) -> int | None:
        """Going up from the first full row, the nearest of the lines that look most like names."""
        best, best_score, others = None, 0.0, 0
        for at in range(first if self._is_numbered(first) else first - 1, -1, -1):
            seen = self.header_score(at)
            if seen > best_score or seen == best_score == _LIKELY:  # Names, then “Ed,off,sick”.
                best, best_score = at, seen
            elif not seen and not self.is_damaged_row(at):
                others += len(self.cells(at)) != self.length or self.separator == " "
                if others > _MOST_LINES_BETWEEN or best_score > 0.5:
                    break
            if best_score == _SURE:
                break
        return best

    def header_rows(self, at: int, chosen: bool) -> tuple[list[int], list[str]]:
        """The line of names with its units below or its groups above. Else the line above, which is only an alias."""
        below = next((row for row in range(at + 1, len(self.lines)) if not RULE.fullmatch(self.lines[row])), at)
        fits = self.separator != " " or len(self.names(below)) == self.width
        if below > at and fits and are_units(self.names(below)) and NUMBER not in self.kinds(self.cells(below)):
            return [at, below], []
        if chosen or not at or self.is_comment(at - 1) or self.separator == " ":
            return [at], []
        upper, lower = self.names(at - 1), self.names(at)
        is_full = self.header_score(at - 1) == _SURE and len(trimmed(upper)) == len(trimmed(lower))
        groups = need_group_names(lower) and len(upper) == len(lower) and sum(map(bool, upper[1:])) and upper != lower
        is_wide, is_phrase = len(trimmed(upper)) > 2, " " in upper[0]
        if (groups and (is_wide or not is_phrase)) or (is_full and is_wide and not is_phrase):
            return [at - 1, at], []
        return [at], upper if is_full else []

    def _is_numbered(self, at: int) -> bool:
        """Whether a line is "country,2019,2020" or pandas' ",0,1": numbers that name columns."""
        cells, below = self.cells(at), [self.cells(i) for i in range(at + 1, min(at + 20, len(self.lines)))]
        places = [i for i, cell in enumerate(cells) if self.kind(cell) == NUMBER]
        least = 1 if len(cells) > 2 and TEXT in self.kinds(cells) else 2  # "country,2020,growth"
        if len(below) < 2 or len(places) < least or not all(re.fullmatch(r"[0-9]{1,4}", cells[i]) for i in places):
            return False
        under = [row[i] for row in below for i in places if i < len(row) and self.kind(row[i]) == NUMBER]
        numbers = [int(cells[i]) for i in places]
        if numbers == list(range(max(len(numbers), 2))):
            are_floats = all(re.search(r"\.[0-9]{6}" if len(numbers) == 2 else r"\.", cell) for cell in under[:4])
            return (not cells[0] and below[0][0] != "") or (are_floats and len(places) == len(cells))
        alike = sum(bool(re.fullmatch(r"(1[5-9]|2[0-4])[0-9][0-9]([.,][0-9]+)?", cell)) for cell in under)
        return are_years(numbers, is_labelled=len(places) < len(cells)) and alike < len(under) / 4

    def aligned(self, rows: list[list[str]], lines: list[int], chosen: bool) -> list[list[str]]:
        """Put the names over their columns, where there are too few of them."""
        if not rows or (count := max(map(len, rows))) >= self.width:
            return rows
        clock = next((i for i, cell in enumerate(self.body[0]) if i and self.kind(cell) == TIME), None)
        is_one_short = count == self.width - 1
        ends_in_text = count - 1 not in self.numeric and sum(i < count for i in self.numeric) > 1
        if self.separator != " " and (ends_in_text or (is_one_short and self.shorter > 0.2)):  # The surplus is stray.
            self.width = self.length = count
            self.numeric = [i for i in self.numeric if i < count] or [0]
        elif is_one_short and clock and self.separator == " ":  # The space between a date and its time.
            return [[*row[:clock], "time", *row[clock:]] for row in rows]
        elif self._has_row_labels(count):
            return [["", *row] for row in rows]
        elif not chosen and self.numeric[-1] >= count:
            message = ngettext(
                "Line {line} names {count} column, but the rows have {width} values. If the numbers hold commas or "
                "spaces, save the file with semicolons or quotes; otherwise choose the header line.",
                "Line {line} names {count} columns, but the rows have {width} values. If the numbers hold commas or "
                "spaces, save the file with semicolons or quotes; otherwise choose the header line.",
                count,
            )
            raise ReadError(message.format(line=lines[0] + 1, count=count, width=self.width), "header")
        return rows

    def _holds_separators(self, names: int) -> bool:
        """Whether rows with more cells than names could be numbers cut at their commas or spaces."""
        columns = list(zip(*self.body, strict=True))[1:]
        thousands = any(all(re.fullmatch("[0-9]{3}", cell) for cell in column) for column in columns[1:])
        whole = all(cell.lstrip("-").isdigit() for row in self.body for cell in row)
        return self.separator in ", " and whole and (thousands or (self.separator == "," and self.width == 2 * names))

    def _has_row_labels(self, names: int) -> bool:
        """Whether the first column is R's row labels, which get no name: all different, and words or a count."""
        labels = [row[0] for row in self.body]
        if names != self.width - 1 or len(set(labels)) < len(labels):
            return False
        if 0 not in self.numeric:
            return names in self.numeric or self.separator == " "
        counts = all(map(str.isdecimal, labels)) and self.cells(self.first_row(past_settings=False))[0] in ("0", "1")
        return counts and (self.separator == " " or (names in self.numeric and not self._holds_separators(names)))
