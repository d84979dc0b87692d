"""What comes out of a table. This module is light: it loads no reader library."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from gdviz.checks import Array, InputError, Rows, Truths

ENCODINGS = {  # Under Python's names, the names that people know.
    "utf-8": "UTF-8", "utf-8-sig": "UTF-8 (BOM)",
    "utf-16": "UTF-16", "utf-16-le": "UTF-16 LE", "utf-16-be": "UTF-16 BE",
    "cp1252": "Windows-1252", "cp1250": "Windows-1250", "cp1251": "Windows-1251",
    "gb18030": "GBK", "big5hkscs": "Big5", "cp932": "Shift-JIS", "cp949": "EUC-KR",
}  # fmt: skip


class ReadError(InputError):
    """A refusal. `option` is the keyword of `read_table` that can settle it, and `sheets` those of the workbook."""

    def __init__(self, message: str, option: str | None = None, sheets: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.option, self.sheets = option, list(sheets)


@contextmanager
def as_read_error(sheets: Sequence[str] = (), option: str | None = None) -> Iterator[None]:
    """Make every refusal from within a `ReadError` that knows the workbook's sheets."""
    try:
        yield
    except InputError as error:
        known = error if isinstance(error, ReadError) else ReadError("")
        raise ReadError(str(error), known.option or option, known.sheets or sheets) from None


@dataclass(frozen=True)
class FileReading:
    """How a file was read."""

    encoding: str | None  # A workbook has none.
    sheets: list[str]
    sheet: str | None
    other_encoding: str | None = None  # The next likeliest, where the encoding is only a guess.
    separator: str = "\t"
    decimal: str | None = None  # Only where the user chose it.
    day_first: bool | None = None  # Likewise.
    across: Sequence[range] = ()  # If the file was read across, the lines of each column.
    written: Mapping[int, str] = field(default_factory=dict, repr=False)  # And then, its non-empty lines by number.


class Dropped(NamedTuple):
    """A line that was left out."""

    line: int
    reason: str


@dataclass(frozen=True, eq=False)
class Data:
    """The usable rows of the chosen columns. Dates are days since 1 January 1970."""

    x: Array
    y: Array
    x_names: list[str]
    y_name: str
    x_is_date: list[bool]
    dropped: Sequence[Dropped] = ()  # The rows of the table that were left out.
    line_count: int = 0  # The file's non-empty lines: used_lines + header_lines + len(left_out).
    header_lines: int = 0
    used_lines: int = 0
    left_out: Sequence[Dropped] = ()  # Every other non-empty line: titles, comments and notes too.
    doubtful: Collection[int] = ()  # The lines left out on evidence, which `keep` takes back.
    classes: tuple[str, ...] | None = None  # What counts as 0 in y, what as 1, and so on.
    labels: Sequence[str] = ()  # Every class in y. With more than two, one of them is 1 and the rest are 0.
    categories: Mapping[str, list[str]] = field(default_factory=dict)  # Each text feature's values, baseline first.
    used: Truths | None = None  # Which of the table's rows these are.
    label_numbers: Rows | None = None  # Each row's position in `labels`.
