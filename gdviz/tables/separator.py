"""Which separator divides the cells."""

import re
from collections import Counter
from functools import cache, partial

import numpy as np

from gdviz.i18n import _
from gdviz.tables.data import ReadError
from gdviz.tables.kinds import is_value
from gdviz.tables.lines import RULE, SEPARATORS, body_lines, cells_of, quoted
from gdviz.tables.names import is_sentence

_SPACE_PENALTY = 0.4  # Spaces stand in names and numbers too, so they must do clearly better than any other separator.


def find_separator(lines: list[str]) -> str:
    """Detect the delimiter. The best gives equal-length rows, at least two numbers a row, and a matching header."""
    if declared := re.match(r'"?sep=([,;\t|])', lines[0], re.IGNORECASE):
        return declared[1]
    body, is_whole = body_lines(lines), cache(is_value)
    above = [line for line in lines[:50] if not RULE.fullmatch(line)]

    def score(separator: str) -> float:
        cut = partial(cells_of, separator=separator)

        rows = [cut(line) for line in body]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if widths.total() * 2 < max(len(rows), 1):
            return -9 + (separator == ",")
        width = widths.most_common(1)[0][0]
        alike = [row for row in rows if len(row) == width]
        numbers = sum(min(sum(map(is_whole, row)), 2) for row in alike)
        broken = sum(any(not is_whole(cell) and _is_broken(cell, separator) for cell in row) for row in alike)
        start = next((at for at, line in enumerate(above) if any(map(is_whole, cut(line)))), 0)
        named = start > 0 and len(cut(above[start - 1])) == width
        named = named and not (separator == " " and is_sentence(above[start - 1]))
        return round((numbers - broken + len(alike)) / len(rows) + named / 2 - _SPACE_PENALTY * (separator == " "), 6)

    separator = max(SEPARATORS, key=score)
    if separator == ",":
        _refuse_decimal_commas(lines, body)
    return separator


def _is_broken(cell: str, separator: str) -> bool:
    """Whether a cell holds a rarer separator beside a digit, half of a quoted cell, or several numbers."""
    rarer = "".join(SEPARATORS).partition(separator)[0] + "\0"
    beside = rf"[0-9][{rarer}]|[{rarer}]-?[0-9]"
    is_several = all(map(is_value, re.split(r"[ ,;\t]+", cell, maxsplit=9)))
    return is_several or bool(re.search(rf'{beside}|^"[^"]*$|^[^"]*[^"0-9]"$', cell))


def _refuse_decimal_commas(lines: list[str], body: list[str]) -> None:
    """Rows like 12,5 may be one column. They are under one name, or what follows the comma behaves like decimals."""
    found = [re.fullmatch(r"\s*(-?[0-9]+)(?:,([0-9]{1,17}))?\s*", line) for line in body]
    pairs = [(pair[1], pair[2]) for pair in found if pair and pair[2]]
    if len(pairs) < 2 or sum(map(bool, found)) < 0.75 * len(body):
        return
    first = next(at for at, line in enumerate(lines) if re.fullmatch(r"[-0-9,\s]*[0-9]\s*", line))
    if any(line.count(",") == 1 and not re.search("^[0-9]|, .*[0-9]", line) for line in lines[:first][-3:]):
        return
    name = lines[first - 1].strip() if first and lines[first - 1].strip()[:1].isalpha() else ""
    wholes, parts = np.array([(whole[:15], part) for whole, part in pairs], float).T
    correlation = abs(np.corrcoef(wholes, parts)[0, 1]) if np.ptp(wholes) and np.ptp(parts) else 0
    scattered = len(pairs) >= 4 and correlation < 0.8 and np.ptp([float(f".{part}") for __, part in pairs]) > 0.5
    long = [part for __, part in pairs if len(part) > 1]  # Of 25 decimals, some would begin with 0.
    is_padded = len({len(part) for __, part in pairs}) > 1 and any(part.endswith("0") for part in long)
    is_one_name = name and (correlation < 0.9 or not re.fullmatch(r"[^(]* [^(]*", name))  # Else a close fit's title.
    are_decimals = len(long) < 25 and not is_padded and (parts.max() < 100 or (np.diff(wholes) != 1).any())
    if is_one_name or (scattered and are_decimals) or any(re.match("0[0-9]", part) for __, part in pairs):
        message = _(
            "This seems to be one column of numbers with decimal commas, such as {cell}, and a fit needs two. Add a "
            "second column or, if the comma does divide two, choose it as the separator."
        )
        raise ReadError(message.format(cell=quoted(",".join(pairs[0]))), "separator")
