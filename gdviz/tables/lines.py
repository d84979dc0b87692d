"""What single lines and cells are, and which separator divides them."""

import csv
import re
from collections import Counter
from functools import lru_cache

import clevercsv

from gdviz.tables.dates import is_date
from gdviz.tables.numbers import MISSING, is_number

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces"}
COMMENT = re.compile(r"\s*(?:#(?!(?:[A-Z/0]{3,}[!?]?|[0-9a-fA-F]{6})(?:\W|$))|//|%)")  # Not #N/A, or a colour.
_LABEL = re.compile(r"(?=.*[^\W\d_])[^,;\t|]*")
VALUE, EMPTY, TEXT = "value", "empty", "text"


def kind_of(cell: str) -> str:
    """VALUE for a number, a date or a bound like <0.01, EMPTY for any way of writing "missing", and otherwise TEXT."""
    if is_number(cell.lstrip("<>≤≥ ")) or is_date(cell):
        return VALUE
    return EMPTY if MISSING.fullmatch(cell) else TEXT


def split(line: str, separator: str) -> list[str]:
    """The cells of one line."""
    if separator == " ":
        line = line.replace("\t", " ").strip()
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def trimmed(cells: list[str]) -> list[str]:
    """A row without its trailing empty cells."""
    return cells[: max((i + 1 for i, cell in enumerate(cells) if cell), default=0)]


def bulk(lines: list[str]) -> list[str]:
    """Lines from the body of the table: those of the most usual make-up, and their neighbours."""
    lines = [line for line in lines if re.search(r"[0-9]", line)]
    lines = [line for line in lines if not COMMENT.match(line)] or [line for line in lines if re.match("#[0-9]", line)]
    if len(lines) > 200:
        return lines[-80:-40]
    has_words = [bool(re.search(r"[^\W\d_]{3}", line)) for line in lines]
    plain = [line for line, words in zip(lines, has_words, strict=True) if not words]
    return (plain if len(plain) >= max(2, len(lines) / 3) else lines)[-40:]


def _is_label(cell: str) -> bool:
    """Whether a cell is words with at most one number among them, like "Week 1"."""
    return bool(_LABEL.fullmatch(cell)) and sum(map(is_number, cell.split())) <= 1


def unwrapped(lines: list[str]) -> list[str]:
    """The lines with each quoted cell that runs over several joined on its first. The others are left empty."""
    lines = list(lines)
    for at, line in enumerate(lines):
        if line.count('"') % 2 and re.search(r'(?:^|[,;\t|])"[^"]*$', line):
            end = next((end for end in range(at + 2, at + 60) if "".join(lines[at:end]).count('"') % 2 == 0), at + 1)
            lines[at:end] = [" ".join(lines[at:end]), *[""] * (len(lines[at:end]) - 1)]
    return lines


def find_separator(lines: list[str]) -> str:
    """The separator that leaves the most numbers whole and the rows most alike. CleverCSV settles a tie."""
    if declared := re.match(r'"?sep=([,;\t|])', lines[0], re.IGNORECASE):
        return declared[1]
    body = bulk(lines)
    kind = lru_cache(maxsize=None)(kind_of)
    scores = {}
    for separator in SEPARATORS:
        rows = [split(line, separator) for line in body]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if widths.total() * 2 <= len(rows):
            continue
        cells = [cell for row in rows for cell in row if re.search(r"[0-9]", cell)]
        intact = [cell for cell in cells if kind(cell) == VALUE or _is_label(cell)]
        whole = sum(map(len, intact)) / sum(map(len, cells))
        scores[separator] = whole + 0.3 * max(widths.values()) / len(rows)
    if not scores:
        return ","
    best = [separator for separator, score in scores.items() if score > max(scores.values()) - 0.02]
    best = [separator for separator in best if separator != " "] or best
    if len(best) > 1:
        dialect = clevercsv.Detector().detect("\n".join(body), delimiters=best, method="consistency")
        if dialect and dialect.delimiter in best:
            return str(dialect.delimiter)
    return best[0]
