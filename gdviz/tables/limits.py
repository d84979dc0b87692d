"""How large a table may be."""

import math

from gdviz.i18n import _
from gdviz.tables.data import ReadError

MAX_MEGABYTES = 200
MAX_ROWS = 2_000_000
MAX_COLUMNS = 500
MAX_LINE = 100_000  # Characters.
MAX_WORKBOOK_CELLS = 5_000_000  # The workbook reader takes about 100 bytes for each.
MAX_UNPACKED_MEGABYTES = 200
# Real tables are packed to between a third and a twentieth. So that a small file cannot make long work, it may unpack
# to this many times its size, or to this many megabytes if that is more.
MOST_GROWTH, ALWAYS_ALLOWED_MEGABYTES = 50, 40


def summary() -> str:
    """The main limits, in a sentence."""
    sentence = _("Up to {megabytes} MB, {rows:,} rows and {columns} columns.")
    return sentence.format(megabytes=MAX_MEGABYTES, rows=MAX_ROWS, columns=MAX_COLUMNS)


def check_size(size: int) -> None:
    """Refuse a file of too many bytes."""
    if (megabytes := math.ceil(size / 2**20)) > MAX_MEGABYTES:
        message = _("The file is {size:,} MB, and the limit is {limit:,} MB.")
        raise ReadError(message.format(size=megabytes, limit=MAX_MEGABYTES))


def check_rows(count: int) -> None:
    """Refuse a table with too many rows."""
    if count > MAX_ROWS:
        message = _("The table has {count:,} rows, and the limit is {limit:,} rows.")
        raise ReadError(message.format(count=count, limit=MAX_ROWS))


def check_columns(count: int) -> None:
    """Refuse a table with too many columns."""
    if count > MAX_COLUMNS:
        message = _("The table has {count:,} columns, and the limit is {limit:,} columns.")
        raise ReadError(message.format(count=count, limit=MAX_COLUMNS))


def room_for(size: int) -> int:
    """How many bytes a file of this size may unpack to."""
    return min(max(MOST_GROWTH * size, ALWAYS_ALLOWED_MEGABYTES * 2**20), MAX_UNPACKED_MEGABYTES * 2**20)


def check_unpacked(size: int, room: int) -> None:
    """Refuse an archive or a workbook that holds too many bytes."""
    if size > room:
        message = _(
            "The file unpacks to more than {limit} MB, which is the limit for a file of its size. Save the columns "
            "that you need as plain CSV."
        )
        raise ReadError(message.format(limit=room >> 20))
