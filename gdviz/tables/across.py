"""Series that run across the page: a few long rows, or lists pasted from a program."""

import re
from itertools import takewhile
from typing import NamedTuple

from gdviz.tables.dates import is_calendar
from gdviz.tables.kinds import DATE, TEXT, column_kind, is_value, kind_of
from gdviz.tables.lines import COMMENT, RULE, cells_of, trimmed

MOST_LINES = 200  # A longer file is never read across.
_PERIOD = re.compile(r"(19|20)[0-9][0-9][^0-9]{0,6}|[0-9][0-9]?[月월]")  # A year with any unit or flag, or a month.
_NAMED_YEAR = re.compile(r"^(?:FY ?|[0-9]{4} \[YR)((?:19|20)[0-9][0-9])\]?$")  # "FY2024" or "2024 [YR2024]".
_LIST = re.compile(
    r"(?m)(?:^|(?<=;)) *(?:(?:\w+ +)?[\"']?(?P<name>[^\W\d][\w .]{0,40}?)[\"']? *(?:=|<-|:) *)?"
    r"(?:[\w.]{0,20}(?:\(?\[|\(|\{)(?P<closed>[^\[\](){}]*)[\])}][^;\n]*|(?(name)(?P<open>[-0-9.,; \t]+)\r?$|(?!)))"
)


class Series(NamedTuple):
    """One variable, and the lines that hold it, counted from 1."""

    name: str
    cells: list[str]
    lines: range


def pasted_lists(lines: list[str]) -> list[Series]:
    """The lists in text like `x = [1, 2, 3]`, if it has two and no other rows of numbers."""
    text, found = "\n".join(lines), []
    text = re.sub(r"\[([-0-9. ]+)\](?=\s*[,\]])", r"\1", text) if "[[" in text else text  # A column, [[1], [2]].
    for match in _LIST.finditer(text):
        inside = (match["closed"] or match["open"] or "").strip()
        between = next(mark for mark in (";", r",\s", r"\s", ",", "") if re.search(mark, inside))
        between = "," if between == r",\s" and "." in inside else between
        cells = trimmed([cell.strip(" \t\r\n,'\"") for cell in re.split(f"(?:{between or ','})\\s*", inside)])
        if len(cells) > (1 if match["name"] and match["closed"] else 2) and column_kind(cells) != TEXT:
            first = text.count("\n", 0, match.start()) + 1
            found.append(Series(match["name"] or "", cells, range(first, first + match[0].count("\n") + 1)))
    taken = {line for series in found for line in series.lines}
    rows = sum(bool(re.match(r"\s*-?[0-9]", line)) for at, line in enumerate(lines, 1) if at not in taken)
    is_named = all(series.name for series in found)
    return found if len(found) >= 2 and not rows and (is_named or len(found) == 2) else []


def long_rows(lines: list[str], separator: str) -> list[Series]:
    """The rows of a table that has no names on top and is wider than it is long.

    That is two bare rows, three with a label each, or any number under a labelled row of years, dates or months.
    """
    found: list[Series] = []
    rows = [trimmed(cells_of(line, separator)) for line in lines]
    rows = [cells[:1] + [_NAMED_YEAR.sub(r"\1", cell) for cell in cells[1:]] for cells in rows]
    starts = [_after_labels(cells) for cells in rows]
    margin = max((start for start, cells in zip(starts, rows, strict=True) if start < len(cells) - 2), default=0)
    for at, (line, cells, start) in enumerate(zip(lines, rows, starts, strict=True), 1):
        if RULE.fullmatch(line) or COMMENT.match(line):
            continue
        labels = [cell for cell in cells[:start] if cell]
        values, name = cells[start if any(cells[:margin]) else margin :], " ".join(labels).rstrip(" :=")
        is_series = column_kind(values) != TEXT or all(map(is_calendar, values))
        if len(values) > 2 and is_series and (len(labels) < 2 or separator == " "):
            found.append(Series(name, values, range(at, at + 1)))
        elif sum(map(is_value, cells)) > 1 if found else _is_names(cells, separator, lines[at : at + 1]):
            return []
    length = min((len(series.cells) for series in found), default=0)
    if not 2 <= len(found) < length:
        return []
    top, labelled = found[0].cells, all(series.name for series in found[1:])
    is_time = all(_PERIOD.fullmatch(cell) or kind_of(cell) == DATE or is_calendar(cell) for cell in top[:3])
    is_short = len(found) == 2 or (labelled and len(found) == 3 and length > 3)
    return found if is_short or (labelled and is_time) else []


def _after_labels(cells: list[str]) -> int:
    """Where a row's values begin, gaps among them included."""
    lead = takewhile(lambda cell: not (is_value(cell) or is_calendar(cell)), cells)
    return max((at + 1 for at, cell in enumerate(lead) if kind_of(cell) == TEXT), default=0)


def _is_names(cells: list[str], separator: str, below: list[str]) -> bool:
    """Whether a line could name the columns below it, and is not a title of two words or set apart."""
    filled = sum(map(bool, cells))
    return filled > 2 or (filled == 2 and separator != " " and bool("".join(below).strip()))


def transposed(series: list[Series]) -> bytes:
    """The series as the columns of tab-separated text, under their names."""
    columns = [[one.name or f"line {one.lines[0]}", *one.cells] for one in series]
    rows = ([column[i] if i < len(column) else "" for column in columns] for i in range(max(map(len, columns))))
    return "\n".join("\t".join(cell.replace("\t", " ") for cell in row) for row in rows).encode()
