"""What a cell is, and what a column is."""

import re
from collections import Counter
from collections.abc import Iterable

from gdviz.tables.dates import is_date, is_time
from gdviz.tables.numbers import FLAG, parse, unit_key

NUMBER, QUANTITY, DATE, TIME, EMPTY, TEXT = "number", "quantity", "date", "time", "empty", "text"
VALUES = (NUMBER, QUANTITY, DATE, TIME)
_MISSING = re.compile(
    r"(?i)|n[/.]? ?[ad]\.?|n[/.] ?[cvr]\.?|k\. ?a\.?|n\.v\.t\.?|s[/.]d\.?|b[/.]d\.?|н/д|nan|nat|<na>|null|none|nil"
    r"|[-–—?*.:…/]+|: [a-z]+|#[a-z/0]+[!?]?|missing|absent|unknown|pending|tbd|dn[fs]|bdl|no data|fehlt|brak"
    r"|not (?:available|applicable|measured|recorded)|无|缺[失考]|欠測"
)
_MOST_UNITS = 3  # With more, a column is addresses or seat numbers and not a measure in mixed units.
_CODE = re.compile(r"[>≥] ?[0-9]+|[0-9]+([a-z]| \w+ \w+)")  # ">5", "4b" or "5 or more". "<5" hides a number.
_FEWEST_CODES = 0.05  # A smaller share of odd cells is typos or flags in a column of numbers.
MAX_VALUES = 20  # Of a text feature or a label.


def kind_of(cell: str) -> str:
    """A QUANTITY is a number with a word after it. A bound like <0.01 is a NUMBER here, though it cannot be used."""
    if not re.search("[0-9]", cell):
        return EMPTY if _MISSING.fullmatch(cell) else TEXT
    number = parse(cell.lstrip("<>≤≥ "))
    if number.plain and not number.suffix:
        return NUMBER
    if _MISSING.fullmatch(cell):
        return EMPTY
    if is_time(cell) or is_date(cell):
        return TIME if is_time(cell) else DATE
    return TEXT if not number.plain else NUMBER if FLAG.fullmatch(number.suffix) else QUANTITY


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a date or a time."""
    return kind_of(cell) in VALUES


def column_kind(cells: Iterable[str]) -> str:
    """NUMBER, DATE or TIME if such cells are at least as many as the words, and otherwise TEXT."""
    kinds = [(kind_of(cell), cell) for cell in cells]
    seen = Counter(kind for kind, _ in kinds)
    units = {unit_key(parse(cell).suffix) for kind, cell in kinds if kind == QUANTITY}
    seen[NUMBER if len(units) <= _MOST_UNITS else TEXT] += seen[QUANTITY]
    kind = max((NUMBER, DATE, TIME), key=seen.__getitem__)
    return kind if seen[kind] >= max(seen[TEXT], 1) else TEXT


def are_categories(cells: Iterable[str]) -> bool:
    """Whether cells with digits are a few names that repeat, such as 1, 2 and 3+, or 4a and 4b, and not numbers."""
    counts = Counter(cell for cell in cells if re.search("[1-9]", cell) or cell == "0")
    if len(counts) > min(MAX_VALUES, counts.total() / 2):
        return False
    codes = sum(n for cell, n in counts.items() if n > 1 and (_CODE.fullmatch(cell) or kind_of(cell) == TEXT))
    units = {parse(cell).suffix if parse(cell).plain else cell for cell in counts if cell != "0"}
    return len(units) > 1 and codes >= _FEWEST_CODES * counts.total()
