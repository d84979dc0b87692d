"""Which columns a student most likely wants to fit."""

import re
from functools import cache
from itertools import product

import numpy as np

from gdviz.checks import Array
from gdviz.i18n import _
from gdviz.tables.body import Body
from gdviz.tables.cells import Cells
from gdviz.tables.columns import ColumnUses
from gdviz.tables.data import ReadError
from gdviz.tables.kinds import DATE, MAX_VALUES, NUMBER, TEXT, TIME
from gdviz.tables.lines import SEPARATORS
from gdviz.tables.totals import missing_codes

_MEASURE, _MINOR, _LABEL = range(3)  # A lower rank is always suggested first.
_LABEL_NAME = re.compile(
    r"unnamed.*|row|obs|index|序号|编号|(.* )?(id|uuid|key|code|zip|zipcode|postcode|phone|isbn|fips)( .*)?"
    r"|((row|record|serial|case|sample|student|roll|item|order|line|station|ticket|account|iso|sl?) )?"
    r"(number|no|nr|num|)"
    r"|(.* )?(qc|qa|qf|qn|flags?|status|qual|quality (flag|level)|data quality|kvalitet)( .*)?|q [a-z]+"
)
_MINOR_NAME = re.compile(r"(.* )?(unc|uncertainty|err|error|sd|se|std|stdev|sigma|rank)( .*)?")
_OUTCOME_NAME = re.compile(
    r"(.* )?(price|cost|fare|sales|revenue|profit|salary|score|target|outcome|result|quality|rating|grade)( .*)?"
)
_CLASS_NAME = re.compile(r"y|target|label|outcome|标签")  # A “class” may be a school's, or a ticket's.
_TIME_NAME = re.compile(r"(.* )?(time|t|elapsed|seconds|minutes|zeit|temps|tiempo|tempo|tijd|时间|時間)( .*)?")
_PLACE_NAME = re.compile(r"(.* )?(lat|latitude|lon|lng|longitude)( .*)?")  # These may help as x, but are seldom y.
_SMALL_COUNT = 12  # Rooms, children or doors: whole numbers up to this, which repeat.
_UNRELATED, _RELATED = 0.3, 0.5  # A first choice that correlates less than the one gives way to any above the other.
_CONVERSIONS = np.log10([1, 2.54, 1.8, 2.20462, 1.609344, 3.28084, 10.7639, 3.6, 6])  # Times any power of ten.


def suggest_columns(
    body: Body, columns: ColumnUses, features: list[int] | None, target: int | None, classes: bool, every: bool = False
) -> tuple[list[int], int]:
    """Fill in x or y. y is the last column of measurements (or of classes), and x a time or what goes with y best.

    Either is passed over if it goes with nothing, where another goes well. With `every`, x is all that may help.
    """
    sample = cache(lambda at: _sample(body, at))
    spaced = (re.sub("(?<=[a-z])(?=[A-Z])", " ", name) for name in body.layout.names)
    words = [" ".join(re.findall(r"[^\W_]+", name)).lower() for name in spaced]
    top = [body.cells(row) for row in body.nth(np.arange(min(len(body.sampled), 20)))]
    usable = [at for at, kind in enumerate(body.kinds) if kind != TEXT]
    ranks = {at: _rank(body, at, words[at], sample(at), [row[at] for row in top]) for at in usable}
    varied = [at for at in ranks if _distinct(sample(at)) > 1]
    if len(varied) < 2 and len(body.sampled) < body.count(body.own):  # A sample can miss a rare value.
        read, unread = body.searchable([at for at in ranks if at not in varied])
        wholes = zip(read, body.texts(read), strict=True)  # Not by pyarrow, whose threads reserve far more memory.
        varied += [at for at, cells in wholes if _distinct(body.convert(at, cells).values) > 1]
        varied = sorted(varied + unread[: max(2 - len(varied), 0)])  # Nothing shows that these are constant.
    ranks = {at: ranks[at] for at in varied}

    def best(options: list[int], partners: list[int]) -> list[int]:
        pairs = product(options, partners)
        copies = {at for at, other in pairs if _is_copy(sample(at), sample(other), words[at], words[other])}
        rank = {at: _LABEL + 1 if at in copies else ranks.get(at, _MEASURE) for at in options if at not in partners}
        if not rank:
            raise _too_few(body, columns, varied, classes and not options)
        return [at for at in rank if rank[at] == min(rank.values())]

    @cache
    def outcome(at: int) -> Array:
        found = columns.labels.get(at) if classes else None
        return found.numbers[body.sampled] if found and len(found.codes) == len(body) else sample(at)

    clocks = [at for at in ranks if _TIME_NAME.fullmatch(words[at]) and _is_clock(sample(at), at == min(ranks))]
    clocks += [at for at in ranks if at == 0 and body.reading.across and _are_years(sample(at))]
    if target is None:
        numbers = [at for at in ranks if body.kinds[at] == NUMBER or (body.kinds[at] == TIME and at > min(ranks))]
        numbers = [at for at in numbers if at not in clocks[:1]] or numbers
        options = best(_likely_labels(body, columns, words, features or []) if classes else numbers, features or [])
        plain = [at for at in options if body.kinds[at] != TIME and not _PLACE_NAME.fullmatch(words[at])] or options
        measures = [at for at in plain if _OUTCOME_NAME.fullmatch(words[at]) or not _is_small_count(sample(at))]
        ends_in_a_category = not classes and len(plain) > 4 and _is_category(sample(plain[-1]))  # Then y is first.
        if measures and not classes and len(ranks) > 2:
            plain = measures
        target = plain[0 if ends_in_a_category else -1]
        others = features or [at for at in ranks if ranks[at] == _MEASURE]
        pairs = _correlations(list(map(outcome, plain)), list(map(sample, others)))
        closest = pairs.max(axis=1, initial=0, where=np.not_equal.outer(plain, others))
        related = [at for at, correlation in zip(plain, closest, strict=True) if correlation > _RELATED]
        if related and (ends_in_a_category or closest[plain.index(target)] < _UNRELATED):
            named = [at for at in related if _OUTCOME_NAME.fullmatch(words[at])]
            if named or target not in related:
                target = (named or related)[-1]
        target = next((at for at in options if words[at] == "y"), target)
    if features is None and (every or not set(ranks) - {target}):
        measures = best(list(ranks), [target]) if set(ranks) - {target} else []
        texts = [at for at in columns.text_features if at != target]
        features = sorted(measures + texts) if every else texts[:1] or None
    if features is None:
        correlation = {at: _correlation(sample(at), outcome(target)) for at in best(list(ranks), [target])}
        likeliest = sorted(correlation, key=lambda at: -correlation[at])
        least = _UNRELATED if correlation[likeliest[0]] > _RELATED else 0
        obvious = [at for at in ranks if words[at] == "x" and at != target]
        obvious += [at for at in clocks if at != target and not classes]
        obvious += [at for at in correlation if body.kinds[at] in (DATE, TIME) and correlation[at] >= least]
        if not classes:  # A line through two or three stacks of points shows little.
            obvious += [at for at in likeliest if correlation[at] > _UNRELATED and not _is_small_count(sample(at))]
        features = obvious[:1] or sorted(likeliest[: 2 if classes else 1])  # A boundary is drawn over two.
    return features, target


def _sample(body: Body, at: int) -> Array:
    """A column's sample as numbers. If it cannot be read yet, the order of its cells stands in."""
    try:
        values = body.convert(at, Cells.of(body.samples[at])).values
    except ReadError:
        return np.unique(body.samples[at], return_inverse=True)[1].astype(float)
    return np.where(np.isin(values, missing_codes(values)), np.nan, values)


def _distinct(values: Array) -> int:
    return len(np.unique(values[~np.isnan(values)]))


def _is_category(values: Array) -> bool:
    return len(values) > 12 and _distinct(values) <= 3


def _is_small_count(values: Array) -> bool:
    values = values[~np.isnan(values)]
    return bool(np.isin(values, range(_SMALL_COUNT + 1)).all()) and _distinct(values) <= 0.6 * len(values)


def _is_clock(values: Array, is_first: bool) -> bool:
    """Whether times say when each row was measured, and are not themselves a result: they rise, first or evenly."""
    steps = np.diff(values[~np.isnan(values)])
    return bool(steps.size and steps.min() >= 0 and (is_first or steps.std() < 0.1 * steps.mean() or steps.size > 50))


def _are_years(values: Array) -> bool:
    return bool(np.isin(values, range(1900, 2100)).all())


def _likely_labels(body: Body, columns: ColumnUses, words: list[str], features: list[int]) -> list[int]:
    """Those named as the label if there are any, else those with two classes of 1% or more, else words, else all."""
    labels = {at: found for at, found in columns.labels.items() if at not in features}
    named = [at for at in labels if _CLASS_NAME.fullmatch(words[at])]
    two = [at for at, one in labels.items() if (~one.rare).sum() == 2 and one.counts.max() <= 0.99 * one.counts.sum()]
    return named or two or [at for at in labels if body.kinds[at] == TEXT] or list(labels)


def _rank(body: Body, at: int, name: str, sample: Array, first: list[str]) -> int:
    is_whole = body.kinds[at] == NUMBER and not (sample % 1 > 0).any()
    is_named = bool(body.layout.aliases[at]) and _LABEL_NAME.fullmatch(name)
    is_flag, is_padded = name == "quality" and _distinct(sample) <= 3, re.search(r"\b0\d{3}", " ".join(first))
    if is_whole and (is_named or is_flag or is_padded):
        return _LABEL
    counts = first[0].isdecimal() and first == [str(int(first[0][:18]) + i) for i in range(len(first))]
    is_index = counts and (first[0] in ("0", "1") or (bool(body.layout.header) and not body.layout.aliases[at]))
    return _MINOR if (is_index and at == 0) or _MINOR_NAME.fullmatch(name) else _MEASURE


def _is_copy(a: Array, b: Array, name: str, other: str) -> bool:
    """Whether two columns are one measure: they agree all but exactly, in like names or in units that convert."""
    both = ~np.isnan(a + b)
    if both.sum() < 3 or _correlation(a[both], b[both]) < 0.999:
        return False
    ratio = np.log10(a[both].std() / b[both].std())
    converts = (abs((np.r_[_CONVERSIONS, -_CONVERSIONS] - ratio + 0.5) % 1 - 0.5) < 0.002).any()
    shared = {word for word in name.split() if len(word) > 2} & set(other.split()) - {"column", "line"}
    return bool(converts or shared)


@np.errstate(all="ignore")
def _correlation(a: Array, b: Array) -> float:
    """The size of the correlation in the rows that have both values, less where some do not."""
    both = ~np.isnan(a + b)
    if both.sum() < 3 or not (np.ptp(a[both]) and np.ptp(b[both])):
        return 0.0
    return float(np.nan_to_num(abs(np.corrcoef(a[both], b[both])[0, 1])) * both.mean())


@np.errstate(all="ignore")
def _correlations(columns: list[Array], others: list[Array]) -> Array:
    """The size of each column's correlation with each of the others. A missing value counts as the mean."""

    def directions(samples: list[Array]) -> Array:
        table = np.reshape(samples, (len(samples), len(columns[0])))
        centred = np.nan_to_num(table - np.nansum(table, 1, keepdims=True) / np.isfinite(table).sum(1, keepdims=True))
        return np.nan_to_num(centred / np.linalg.norm(centred, axis=1, keepdims=True))

    return abs(directions(columns) @ directions(others).T)


def _too_few(body: Body, columns: ColumnUses, varied: list[int], for_classes: bool) -> ReadError:
    causes = list(filter(None, (columns.obstacle(at) for at in range(body.width) if at not in varied)))
    if for_classes:
        needs = _(
            "Classes need a column with 2 to {limit} values that repeat, such as yes and no, and the table has none."
        )
        return ReadError(" ".join([needs.format(limit=MAX_VALUES), *causes[-3:]]))
    needs, option = _("A fit needs two columns of numbers that vary, and the table has fewer."), None
    if body.width > 1:  # Text with digits was probably meant as numbers, so it comes first.
        causes.sort(key=lambda cause: not re.search("”.*“[^”]*[0-9]", cause))
    elif body.reading.encoding and set(body.samples[0][0]) & set(SEPARATORS) - {body.reading.separator}:
        causes, option = [_("It has one column. If that is wrong, choose the separator.")], "separator"
    else:
        causes = [_("It has one column. Add a second.")]
    return ReadError(" ".join([needs, *causes[:3]]), option)
