"""Dates, as days since 1 January 1970."""

import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gdviz.core.checks import Array
from gdviz.tables.numbers import AmbiguousError

_TIME = r"(?:[T ,]+[0-9]{1,2}:[0-9]{2}[0-9:.]* ?(?:[AaPp][Mm]|Z|UTC|[-+][0-9:]{2,5})?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}\.?"
_YEAR_FIRST = (
    rf"[12][0-9]{{3}}(?:[-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}}{_TIME}|[-/][01]?[0-9]|年[0-9]{{1,2}}月(?:[0-9]{{1,2}}日)?)"
)
_YEAR_LAST = rf"(?P<a>[0-9]{{1,2}})[-/.](?P<b>[0-9]{{1,2}})[-/.](?P<year>[0-9]{{4}}|[0-9]{{2}})(?P<time>{_TIME})"
_IN_WORDS = (
    rf"(?:[0-9]{{1,2}}[-/. ]+{_MONTH}[-/, ]+|{_MONTH} [0-9]{{1,2}},? )(?:[0-9]{{4}}|[0-9]{{2}}){_TIME}"
    rf"|(?:{_MONTH}[- ]|[01]?[0-9]/)[12][0-9]{{3}}"
)
_DATE = f"^(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_IN_WORDS})$"
_ONE_DATE = re.compile(_DATE)


def is_date(cell: str) -> bool:
    """Whether a cell is written like a date."""
    return bool(_ONE_DATE.match(cell))


def to_days(cells: pa.Array, day_first: bool | None) -> tuple[Array, bool | None]:
    """Read a column, with NaN for what is no date. Also returns whether the day came first, if that mattered."""
    cells = pc.utf8_trim_whitespace(cells)
    cells = pc.if_else(pc.match_substring_regex(cells, _DATE), cells, None)
    parts = pc.extract_regex(cells, f"^{_YEAR_LAST}$")
    if parts.null_count == len(parts):
        day_first = None
    else:
        a, b, year, time = (pc.struct_field(parts, name) for name in ("a", "b", "year", "time"))
        day_first = _is_day_first(_integers(a), _integers(b)) if day_first is None else day_first
        century = pc.if_else(pc.equal(pc.utf8_length(year), 4), "", pc.if_else(pc.less(year, "69"), "20", "19"))
        month, day = (b, a) if day_first else (a, b)
        cells = pc.coalesce(pc.binary_join_element_wise(century, year, "-", month, "-", day, time, ""), cells)
    text = pc.replace_substring_regex(pc.replace_substring_regex(cells, "[月日]$", ""), "[年月]", "-").to_pandas()
    moments = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    days = _since_1970(moments)
    # Month names and AM or PM. An impossible day must stay unread, not be turned round.
    rest = (moments.isna() & text.str.contains(r"[A-SU-Za-z]|^[0-9]{1,2}/", na=False)).to_numpy()
    if rest.any():
        with warnings.catch_warnings(action="ignore"):
            days[rest] = _since_1970(pd.to_datetime(text[rest], format="mixed", errors="coerce", utc=True))
    return days, day_first


def _is_day_first(a: Array, b: Array) -> bool:
    days_first, months_first = (a > 12).any(), (b > 12).any()
    if days_first != months_first:
        return bool(days_first)
    doubtful = (a <= 12) & (b <= 12) & (a != b)
    if doubtful.any() or days_first:
        raise AmbiguousError(int(doubtful.argmax()))
    return True


def _integers(digits: pa.Array) -> Array:
    return pc.cast(digits, pa.float64()).to_numpy(zero_copy_only=False)


def _since_1970(moments: "pd.Series[pd.Timestamp]") -> Array:
    return (moments.dt.tz_localize(None).to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "D")
