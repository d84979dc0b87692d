"""Finding numbers that are not data: totals and other summary rows, and codes for a missing value."""

import re
from collections.abc import Callable, Iterable
from itertools import takewhile

import numpy as np

from gdviz.checks import Array
from gdviz.i18n import N_
from gdviz.tables.sums import total_rows

FOOTER_ROWS = 12  # The last rows, where averages and the like may stand.
_NINES = re.compile(r"-?99+(\.9+)?|-9\.99+|-999\.25|-3276[78]")
_ROUND = re.compile(r"-[1-9]00+|-([1-8])\1\1+")
_TOTAL = re.compile(
    r"(?i)(.* )?(sub-?)?(totals?|totaal|totale|totalt|sum|summe|suma|soma|somme|gesamt|insgesamt|razem|celkem"
    r"|итого|всего|all|overall|world|[合总總小]计|[合總小]計|합계)([ :(].*)?"
)
_MIDDLE = re.compile(
    r"(?i)(.* )?(mean|average|avg|median|mittelwert|durchschnitt|moyenne|promedio|m[eé]dia|平均值?)\W*"
)
_SPREAD = re.compile(r"(?i)(s\.?[de]|st(d|andard)?\.? ?(dev|err)?\w*|var(iance)?|(min|max)(imum)?|count|n|range)\W*")
_SUM_ABOVE, _SUM_OF_SOME = N_("it is the sum of the rows above"), N_("it is a sum of other rows")
_AVERAGE, _STATISTIC = N_("it is the average of the rows above"), N_("it is a statistic of the rows above")
# The same reasons, for a table that was read across.
ACROSS = {
    _SUM_OF_SOME: N_("it is a sum of other values"),
    _SUM_ABOVE: N_("it is the sum of those before it"),
    _AVERAGE: N_("it is the average of those before it"),
    _STATISTIC: N_("it is a statistic of those before it"),
}
_MIDDLES: list[Callable[[Array], float]] = [np.mean, np.median]
_SPREADS: list[Callable[[Array], float]] = [
    *(np.min, np.max, np.ptp, len, np.std, np.var),
    *(lambda a: a.std(ddof=1), lambda a: a.var(ddof=1), lambda a: a.std(ddof=1) / len(a) ** 0.5),
]


def missing_codes(values: Array) -> list[float]:
    """The values at the ends of a column that are written like codes and stand far outside the rest of it."""
    codes: list[float] = []
    rest = values
    for forms in ((_NINES, _ROUND), (_NINES,), (_NINES,)):  # -999 may stand inside -9999.
        ends = {float(pick.reduce(rest, initial=np.nan)) for pick in (np.fmin, np.fmax)}
        if found := [end for end in ends if any(form.fullmatch(f"{end:.12g}") for form in forms)]:
            codes, rest = codes + found, rest[~np.isin(rest, found)]
        else:
            break
    while codes:  # One that turns out to be real widens the rest, so the others are judged again.
        rest = values[~np.isin(values, codes) & ~np.isnan(values)]
        apart = [code for code in codes if len(rest) > 1 and _is_outlier(code, int((values == code).sum()), rest)]
        if apart == codes:
            break
        codes = apart
    return codes


def _is_outlier(code: float, times: int, rest: Array) -> bool:
    low, high = rest.min(), rest.max()
    gap, span, nines = max(low - code, code - high), high - low, f"{code:.12g}".count("9")
    is_much_larger = abs(code) > 4 * max(high, -low)
    if code > 0:  # A mark of 99 and a price of 999 are real, unless they dwarf the others.
        return len(rest) > 2 and gap > 3 * span > 0 and is_much_larger and np.mean(rest % 10 == 9) < 0.5
    if low >= 0 and (nines > 2 or (times > 1 and gap > span / 10)):  # The only negative value.
        return True
    if nines > 1:
        return gap > span
    # -200 beside 60 to 150 is an ordinary overdraft.
    return len(rest) > 2 and gap > (2 if is_much_larger else 10) * span


def summaries(labels: dict[int, str], chosen: list[Array], others: list[Array], is_whole: bool) -> dict[int, str]:
    """Which rows summarise others, and how. `labels` names every row if `is_whole`, and else the last few."""
    found: dict[int, str] = {}
    last, recurs = max(labels, default=0), list(labels.values()).count
    foot = set(takewhile(lambda row: _is_statistic(labels[row]), list(labels)[: -FOOTER_ROWS - 1 : -1]))

    def holds(statistic: Callable[[Array], float], column: Array, row: int, skip: Iterable[int] | None = None) -> bool:
        """Whether a cell is this statistic of the data above it or, in the first row, below it."""
        rest = np.delete(column[:row], list(found if skip is None else skip)) if row else column[1 : last + 1]
        return _is_statistic_of(column[row], statistic, rest[~np.isnan(rest)])

    for row, label in labels.items():
        is_total = _TOTAL.fullmatch(label)
        if not (row in foot or row == last or is_total) or not (filled := [c for c in chosen if not np.isnan(c[row])]):
            continue
        skips = list(found), range(max(found, default=-1) + 1), ()  # A total, a subtotal, or a sum of totals too.
        is_middle = _MIDDLE.fullmatch(label) or is_total or not label
        tried = (_MIDDLES if is_middle else _SPREADS) if row and row in foot and recurs(label) == 1 else []
        if is_total and any(holds(np.sum, one, row, skip) for one in chosen + others for skip in skips):
            found[row] = _SUM_ABOVE if row else _SUM_OF_SOME
        elif all(any(holds(statistic, one, row) for statistic in tried) for one in filled):
            found[row] = _STATISTIC if tried is _SPREADS else _AVERAGE
        elif row == last and row >= (4 if label else 2):  # With no word for it, the numbers must rule out an accident.
            columns = chosen + others if is_whole else []  # One more row at the mean is lost in a long table.
            means = [one for one in columns if holds(np.mean, one, row) and _is_precise(one, row)]
            if all((not label or _is_much_larger(one, row)) and holds(np.sum, one, row) for one in chosen):
                found[row] = _SUM_ABOVE
            elif len(means) > 1 and all(holds(np.mean, one, row) for one in chosen):
                found[row] = _AVERAGE
    rows = [row for row in labels if found.get(row) not in (_AVERAGE, _STATISTIC)]
    if is_whole:
        table = np.column_stack([column[rows] for column in chosen + others])
        found = {rows[at]: _SUM_OF_SOME for at in total_rows(table) or [~at for at in total_rows(table[::-1])]} | found
    return found


def _is_statistic(label: str) -> bool:
    return not label or any(words.fullmatch(label) for words in (_TOTAL, _MIDDLE, _SPREAD))


def _is_much_larger(column: Array, row: int) -> bool:
    """Whether a cell is too large to be a sum by accident, as the last of 1, 2, 3 is."""
    return bool(column[row] > 2.5 * np.fmax.reduce(column[:row]) > 0)


def _is_precise(column: Array, row: int) -> bool:
    """Whether a cell has too many digits to be the mean by accident: fewer than one in a hundred would be."""
    return bool(_half_digit(column[row]) < np.nanstd(column[:row]) / 100)


def _half_digit(written: float) -> float:
    return 0.5 * 10.0 ** -len(f"{written:.12g}".partition(".")[2])


def _is_statistic_of(written: float, statistic: Callable[[Array], float], rest: Array) -> bool:
    """Whether a number is this statistic to the digits shown, and there are enough digits and values to tell."""
    if np.count_nonzero(rest) < 2 if statistic is np.sum else len(rest) < 3:
        return False
    exact = float(statistic(rest))
    half = _half_digit(written) + 1e-11 * abs(exact)
    if statistic is np.sum:  # Each part may have been rounded too.
        return written != 0 and abs(written - exact) <= min(half * (1 + len(rest) ** 0.5), abs(exact) / 100)
    return abs(written - exact) <= min(half, max(float(rest.std()) / 10, 1e-11 * abs(exact)))
