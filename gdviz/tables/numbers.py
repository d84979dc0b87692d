"""Deciding what is a number, and which one."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gdviz.checks import Array
from gdviz.i18n import _
from gdviz.tables.cells import Cells, Group
from gdviz.tables.lines import quoted

_SIGNS = str.maketrans("−–\u00a0\u2009\u202f’", "--   '")
_SYMBOL = r" *(?:[A-Z]{0,2}\$|[€£¥￥₹₩₽%％元]|USD|EUR|GBP|CHF|CNY|(?:kr|Rs)\b\.?|zł) *"
_CURRENCY = re.compile(rf"(?<![0-9]){_SYMBOL}|{_SYMBOL}(?![0-9])")
_WORD = r"(?:[^\W\d_]|[°℃℉/*†‡])(?:[^\W\d_]|[./°*·^]){0,11}"
_SUFFIX = re.compile(
    rf"(?<=[0-9)]) *(?!(?:st|nd|rd|th)\b)([(\[]?{_WORD}(?: {_WORD})?(?:(?<=[mt^])[23])?[)\]]?|\[\d\d?\])$"
)
FLAG = re.compile(r"[*†‡]+|[(\[]\w{1,2}[)\]]|[a-fnprsuzEPR]|[bde][bdepsu]{1,2}")  # As statistical offices use.
_MULTIPLIER = re.compile(  # After a space, K and B are kelvins and bytes.
    r"(?:[0-9][KB]|[0-9 ](?:[kM]|[十百千]?[千万萬亿億만억]\w?|"
    r"(?i:[bm]n|mio|mrd|tsd|thousand|[bm]illion|lakh|crore)s?\.?))$"
)
_NEAR = 1.5  # A ratio well under that of any two units, of which pounds to kilograms is among the least.
_REWRITES = [
    (re.compile(r"([0-9][.,])-+$"), r"\1"),  # A price with no cents, 900,-
    (re.compile(r"^\(([^-+()]+)\)$|^([0-9][^-]*)-$"), r"-\1\2"),  # An accountant's minus, (12) or 12-
    (re.compile(r"([0-9])[dD]([-+][0-9]+)$"), r"\1e\2"),  # Fortran's exponent
]
_PLAIN = re.compile(r"-?[0-9]+(?:([.,])([0-9]*))?")  # The usual case, which needs none of the above.


def _style(decimal: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?:(?:[ '][0-9]{{3}})+|(?:[{group}][0-9]{{3}})+)"
    grouped += r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" * (group == ",")  # India's lakhs.
    whole = rf"(?!.*[eE])(?:{grouped})|[0-9]+"  # 1.980e+03 has no thousands.
    return re.compile(rf"[-+]?(?:(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?")


_STYLES = {
    mark: (_style(mark, group), str.maketrans(mark, ".", f" '{group}")) for mark, group in ((".", ","), (",", "."))
}


class WrittenNumber(NamedTuple):
    """A cell as a plain number under each decimal mark that fits it, and what is written beside it."""

    plain: dict[str, str]
    symbol: str = ""
    suffix: str = ""


def parse(cell: str) -> WrittenNumber:
    """What a cell says as a number. `plain` is empty if it is none."""
    if len(cell) < 100 and (usual := _PLAIN.fullmatch(cell)):
        if not (mark := usual[1]):
            return WrittenNumber({".": cell, ",": cell})
        plain, other = {mark: cell.replace(",", ".")}, "," if mark == "." else "."
        if len(usual[2]) == 3 and _STYLES[other][0].fullmatch(cell):
            plain[other] = cell.replace(mark, "")
        return WrittenNumber(plain)
    text = cell[:121].removeprefix("'").translate(_SIGNS)
    symbol = _CURRENCY.search(text)
    text = _CURRENCY.sub("", text) if symbol else text
    suffix = _SUFFIX.search(text)
    text = text[: suffix.start()] if suffix else text
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    plain = {mark: text.translate(tidy) for mark, (style, tidy) in _STYLES.items() if style.fullmatch(text)}
    return WrittenNumber(
        plain if len(cell) < 100 else {}, symbol[0].strip() if symbol else "", suffix[1] if suffix else ""
    )


def evident_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that these cells prove, if they prove just one."""
    marks = {mark for cell in cells if len(plain := parse(cell).plain) == 1 for mark in plain}
    return marks.pop() if len(marks) == 1 else None


def unit_key(unit: str) -> str:
    """What "year" and "Years" share, but "mW" and "MW" do not."""
    unit = unit.rstrip(".").replace("²", "2").replace("³", "3")
    unit = unit.lower() if len(unit) > 2 or unit.lower() in ("kg", "km", "cm", "ml") else unit
    return unit.removesuffix("s") if len(unit) > 2 else unit


Found = list[tuple[Group, WrittenNumber]]


def to_numbers(cells: Cells, mark: str | None, forced: bool, separator: str) -> tuple[Array, str | None, str]:
    """A column with NaN for what is no number, its decimal mark where it has one, and what was stripped as its unit.

    `mark` is what the rest of the file suggests or, if `forced`, what the user chose.
    """
    found = [(group, number) for group in cells.groups() if (number := parse(group.cell)).plain]
    proof = {one: sum(len(group.rows) for group, number in found if set(number.plain) == {one}) for one in _STYLES}
    if not forced and proof["."] != proof[","]:
        mark = max(proof, key=proof.__getitem__)
    if mark is None and (either := [one for one in found if len(set(one[1].plain.values())) == 2]):
        mark = _likely_mark(cells, found, either, separator)
    values = np.full(len(cells), np.nan)
    for group, number in found:
        if plain := number.plain.get(mark or ".") or (not forced and next(iter(number.plain.values()))):
            values[group.rows] = group.numbers(plain)
    return values, mark, _one_unit(found, values, cells)


def _one_unit(found: Found, values: Array, cells: Cells) -> str:
    """The unit of a column. It has only one, and numbers without it must plainly be on the same scale."""
    values = np.where(cells.aside, np.nan, values)
    found = [(group, number) for group, number in found if not np.isnan(values[group.rows]).all()]
    suffixes = {number.suffix for __, number in found}
    are_flags = len(suffixes) > 1 and all(map(FLAG.fullmatch, suffixes - {""})) and not suffixes <= {"", "d", "s"}
    units: dict[str, tuple[int, str]] = {}
    marked = np.zeros(len(values), bool)
    for group, number in sorted(found, key=lambda one: one[0].rows[0]):
        if unit := number.symbol if are_flags else number.suffix or number.symbol:
            units.setdefault(unit_key(unit), (group.rows[0], unit))
            marked[group.rows] = True
    if not units:
        return ""
    (first, unit), *others = units.values()
    if not others and unit.isalpha() and re.search(rf"[(（\[]{unit}元?[)）\]]", cells.name):
        return unit  # The name gives this unit to every cell.
    if clash := (first, others[0][0]) if others else _off_scale(values, marked, unit):
        message = _(
            "{cell} is not in the same unit as {other} above it. Write the same unit in every cell, or in none."
        )
        raise cells.refusal(message, max(clash), other=quoted(cells[min(clash)]))
    if _MULTIPLIER.search(cells[first]) and (bare := ~marked & (abs(values) > 0)).any():
        message = _(
            "{cell} has a multiplier, but {other} has none, so its size is unclear. Write every number in full."
        )
        raise cells.refusal(message, first, other=quoted(cells[int(bare.argmax())]))
    return unit


def _off_scale(values: Array, marked: np.ndarray, unit: str) -> tuple[int, int] | None:
    """A row with the unit and one without, unless each of the rarer sort is near the median of the other."""
    rows = np.flatnonzero(abs(values) > 0)  # Zero is the same in any unit.
    if _CURRENCY.fullmatch(unit) and unit not in "%％" and not marked[rows[1:-1]].any() and marked[rows[:1]].all():
        return None  # Accounts put the sign on the first row and the total.
    rare, usual = sorted((rows[~marked[rows]], rows[marked[rows]]), key=len)
    if not rare.size:
        return None
    apart = abs(np.log(abs(values[rare])) - np.median(np.log(abs(values[usual]))))
    return (rare[apart.argmax()], usual[0]) if apart.max() > np.log(_NEAR) else None


def _likely_mark(cells: Cells, found: Found, either: Found, separator: str) -> str:
    """Settle a column of 1,234s by the whole numbers among them, or else by custom where there is a firm one."""
    first, example = min(either, key=lambda one: one[0].rows[0])
    used, other = (".", ",") if "." in example.plain["."] else (",", ".")
    question = _("Does {cell} have decimals or thousands? Choose the decimal mark.")
    if separator == ",":
        return "."
    plain = [(group, number.plain.get(".", "")) for group, number in found]
    if whole := [group.numbers(text) for group, text in plain if re.fullmatch(r"[-+]?[1-9][0-9]{0,2}", text)]:
        marked = np.concatenate([group.numbers(min(number.plain.values())) for group, number in either])
        gap = np.median(np.log10(abs(np.concatenate(whole)))) - np.median(np.log10(abs(marked)))
        is_padded = (np.rint(marked * 1000) % 10 == 0).any()  # Who writes 1,050 for 1.05 writes 950,000 for 950.
        if gap > (0.8 if is_padded else 2.2):  # In powers of ten: 1,050 beside 950.
            return other
        if is_padded:
            raise cells.refusal(question, first.rows[0], "decimal")
        if gap < 0.8:  # 101,325 beside 102.
            return used
    if used == "," and (separator == ";" or re.search("[$£¥₹]", example.symbol)):
        return "," if separator == ";" else "."
    if used == "." and separator != ";" and example.symbol != "€":
        return "."
    raise cells.refusal(question, first.rows[0], "decimal")
