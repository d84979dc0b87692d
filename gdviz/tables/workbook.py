"""One sheet of a workbook as tab-separated text, so that it is read like any other table."""

import datetime
import io
import zipfile
import zlib
from typing import Any

from gdviz.i18n import _
from gdviz.tables import extent
from gdviz.tables.data import ReadError
from gdviz.tables.kinds import is_value

ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
DAMAGED = (OSError, EOFError, ValueError, RuntimeError, OverflowError, zipfile.BadZipFile, zlib.error)
_SHEETS_SEARCHED, _ROWS_SEARCHED = 20, 200  # For numbers, in choosing a sheet.


def is_workbook(raw: bytes) -> bool:
    """Whether the bytes are an Excel or OpenDocument spreadsheet."""
    if not raw.startswith(ZIP):
        return raw.startswith(_OLD_EXCEL)
    try:
        archive = zipfile.ZipFile(io.BytesIO(raw))
        return "xl/workbook.xml" in archive.namelist() or b"spreadsheet" in archive.open("mimetype").read(100)
    except (KeyError, *DAMAGED):
        return False


def choose_sheet(names: list[str], sheet: str | int) -> str:
    """The name of a sheet given by name or position."""
    if isinstance(sheet, int) and 0 <= sheet < len(names):
        return names[sheet]
    if sheet not in names:
        message = _("There is no sheet “{sheet}”. The file has: {names}.")
        raise ReadError(message.format(sheet=sheet, names=", ".join(names[:20])), "sheet", names)
    return str(sheet)


def read_sheet(raw: bytes, sheet: str | int | None, room: int) -> tuple[bytes, list[str], str]:
    """A sheet's text, all sheets' names, and its name. By default it is the first with numbers, visible ones first."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        for part in extent.of_zipped(raw, room) if raw.startswith(ZIP) else [extent.of_xls(raw)]:
            part.check(room)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        sheets = [one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
        names = [one.name for one in sheets]
        order = [one.name for one in sorted(sheets, key=lambda one: one.visible != SheetVisibleEnum.Visible)]
        for name in [*order[:_SHEETS_SEARCHED], order[0]] if sheet is None else [choose_sheet(names, sheet)]:
            found = book.get_sheet_by_name(name, load_merged_cells=False)
            first = found.to_python(skip_empty_area=False, nrows=_ROWS_SEARCHED, preserve_errors=True)
            if sum(sum(is_value(_cell(cell)) for cell in row if cell != "") > 1 for row in first) > 1:
                break
        rows = found.to_python(skip_empty_area=False, preserve_errors=True)
    except (ReadError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in the Rust reader is not an Exception.
        raise ReadError(_("This is not a workbook that can be opened. Save it again as .xlsx or CSV.")) from error
    del book, found, first
    lines = [_line(rows.pop()) for __ in range(len(rows))][::-1]  # Each row is freed as its line is made.
    return b"\n".join(lines), names, name


def _line(row: list[Any]) -> bytes:
    return b"" if row.count("") == len(row) else "\t".join(map(_cell, row)).encode(errors="replace")


def _cell(value: object) -> str:
    if isinstance(value, float):
        text = str(int(value)) if value.is_integer() and abs(value) < 1e15 else repr(value)
        return f"{text}0" if text[-4:-3] == "." else text  # 1.234 could be a thousand and more; 1.2340 cannot.
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return " ".join(str(getattr(value, "value", value)).replace('"', "”").split())
