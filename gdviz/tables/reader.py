"""Reading a table: bytes to text, text to lines, and the lines to a layout and a body."""

from dataclasses import replace
from os import PathLike

import numpy as np

from gdviz import checks
from gdviz.i18n import _
from gdviz.tables.across import MOST_LINES, Series, long_rows, pasted_lists, transposed
from gdviz.tables.body import Body
from gdviz.tables.data import FileReading, ReadError, as_read_error
from gdviz.tables.grid import Grid, first_lines
from gdviz.tables.layout import Layout, find_layout
from gdviz.tables.lines import SEPARATORS
from gdviz.tables.names import column_names
from gdviz.tables.separator import find_separator
from gdviz.tables.source import check_is_table, open_source
from gdviz.tables.table import Table


def read_table(
    source: str | PathLike[str] | bytes,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    day_first: bool | None = None,
) -> Table:
    """Read a text table, a workbook or an archive of one, from a path or from bytes.

    Every option is worked out from the file unless given. `separator=" "` means runs of spaces and
    tabs; `header` is the line with the names, counted from 1, or 0 where there is none.
    """
    with as_read_error():
        text, reading = open_source(source, sheet, encoding)
    encoding, sheets = reading.encoding, reading.sheets
    try:
        with as_read_error(sheets):
            lines = first_lines(text)
            check_is_table(lines)
            with as_read_error(option="separator"):
                checks.one_of("separator", "," if separator is None else separator, SEPARATORS)
            with as_read_error(option="decimal"):
                checks.one_of("decimal", "." if decimal is None else decimal, (".", ","))
            with as_read_error(option="header"):
                header = None if header is None else checks.whole(_("The header line"), header, 0, len(lines) - 1)
            is_short = header is None and len(text) <= 2**20 and text.rstrip().count(b"\n") < len(lines) <= MOST_LINES
            lists = pasted_lists(lines) if is_short else []
            separator = "\t" if not encoding else separator or ("," if lists else find_separator(lines[header or 0 :]))
            reading = replace(reading, separator=separator, decimal=decimal, day_first=day_first)
            if is_short and (series := lists or long_rows(lines, separator)):
                return _read_across(series, lines, reading)
            grid = Grid(text, separator)
            if header:  # A quoted cell above it may run over several lines.
                header = int(np.searchsorted(grid.numbers(np.arange(len(grid.head))), header, side="right"))
            return Table(Body(grid, find_layout(grid.head, separator, header), reading))
    except ReadError as error:
        if not encoding and error.option in (None, "separator"):  # A workbook has no separator to choose.
            error.option = "sheet" if len(sheets) > 1 else None
        raise


def _read_across(series: list[Series], lines: list[str], reading: FileReading) -> Table:
    grid = Grid(transposed(series), "\t")
    names, aliases = column_names([grid.cells(0)], len(series), [])
    layout = Layout(1, [0], names, aliases, list(range(len(series))), len(series))
    written = {number: line for number, line in enumerate(lines, 1) if line.strip()}
    return Table(Body(grid, layout, replace(reading, across=[one.lines for one in series], written=written)))
