"""A visitor's own file, held in memory only."""

import secrets
import zlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from gdviz.checks import InputError
from gdviz.i18n import language
from gdviz.settings.data_settings import READING
from gdviz.settings.setting import Settings
from gdviz.tables.data import ReadError

if TYPE_CHECKING:
    from gdviz.tables.table import Table


class NoUploadError(InputError):
    """The settings ask for a file that is not here."""


class Upload:
    """The bytes of a file, and its table as last read."""

    def __init__(self, raw: bytes) -> None:
        self.raw = raw
        self.digest = f"{zlib.crc32(raw):08x}"  # Lets a link tell this file from another of the same name.
        self.id = secrets.token_hex(8)
        self._read: tuple[tuple[Any, ...], Table | ReadError] | None = None

    @property
    def nbytes(self) -> int:
        """The memory that it holds."""
        table = self._read and self._read[1]
        return len(self.raw) + (0 if table is None or isinstance(table, ReadError) else table.nbytes)

    @property
    def is_read(self) -> bool:
        return self._read is not None

    def table(self, settings: Settings) -> "Table":
        """The table under these reading settings. The file is read again only when they or the language change."""
        from gdviz.tables.reader import read_table

        options = tuple(settings[setting] for setting in READING)
        wanted, read = (options, language.get()), self._read
        if read is None or read[0] != wanted:
            given: dict[str, Any] = {one.name: None if settings[one] == "auto" else settings[one] for one in READING}
            given["separator"] = {"tab": "\t", "spaces": " "}.get(given["separator"] or "", given["separator"])
            dates = given.pop("dates")
            result: Table | ReadError
            try:
                result = read_table(self.raw, day_first=None if dates is None else dates == "day", **given)
            except ReadError as error:
                result = error.with_traceback(None)
            read = self._read = wanted, result
        if isinstance(read[1], ReadError):
            raise ReadError(str(read[1]), read[1].option, read[1].sheets)
        return read[1]


Uploads = Mapping[str, Upload]  # The files of one tab, by digest.
