"""Which columns of a table may be the parameters, the loss and the step numbers. Replay then settles it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gdviz.analysis.checking.path import Path, as_table, rounding
from gdviz.checks import Array, InputError
from gdviz.core.problem import Problem
from gdviz.i18n import _

STEP = re.compile(r"i|k|t|n|it|itr|(num|n)?(iters?|iterations?|steps?|epochs?)|index|迭代(次数)?|轮次|步数")
LOSS = re.compile(r".*(loss|cost|err|mse|rss|objective|损失|误差|代价).*|j(history)?|l|e|f|fx|sse")
VALIDATION = re.compile(r"(val|test|dev|eval|验证|测试).*")
OTHER = re.compile(
    r".*(grad|deriv|delta|diff|rate|acc|time|norm|pred|梯度|学习率|准确率).*|lr|alpha|eta|r2|d[a-z]{1,4}\d*|dtheta\d*"
)
INTERCEPTS = ("intercept", "bias", "b", "c", "theta0", "beta0", "b0", "w0", "t0", "a0", "截距", "偏置")
LAST_STEP = 10**9  # A larger whole number is not counting steps.
MOST_CHOICES = 5  # Of the parameters among more columns.


class PrintedColumn(NamedTuple):
    name: str
    values: Array
    written: Sequence[str] | None = None

    def cut(self, rows: slice) -> "PrintedColumn":
        return PrintedColumn(self.name, self.values[rows], self.written and self.written[rows])


def plain_name(name: str) -> str:
    """Write theta_0, Theta[0] and θ0 alike."""
    return re.sub(r"[\W_]", "", name.lower().replace("θ", "theta").replace("β", "beta"))


def role(column: PrintedColumn, own: Sequence[str]) -> str:
    """One of "step", "loss", "validation", "other" and "parameter". The problem's `own` names come first."""
    name = plain_name(column.name)
    if name in own:
        return "parameter"
    if STEP.fullmatch(name) and _is_whole(column.values):
        return "step"
    if OTHER.fullmatch(name):
        return "other"
    return ("validation" if VALIDATION.fullmatch(name) else "loss") if LOSS.fullmatch(name) else "parameter"


def paths_in(columns: list[PrintedColumn], problem: Problem | None) -> Iterator[Path]:
    """The ways in which columns of equal length may record a run, the likeliest first."""
    own, notes = [plain_name(name) for name in problem.names] if problem else [], []
    roles = [role(column, own) for column in columns]
    if "step" not in roles and plain_name(columns[0].name) not in own and _counts(columns, len(own)):
        roles[0] = "step"
    counter = next((i for i, one in enumerate(roles) if one == "step" and np.ptp(columns[i].values)), None)
    if len(columns[0].values) == 1 and "step" in roles:
        counter = roles.index("step")
    if counter is not None and (again := np.flatnonzero(np.diff(columns[counter].values) <= 0)).size:
        if again[0] == 0:  # It counts something else, or the start has the first step's number.
            counter = None
        else:
            columns = [column.cut(slice(again[0] + 1)) for column in columns]
            notes.append(_("The step numbers begin again, so only the first run was read."))
    labels = [column.name or _("column {number}").format(number=i + 1) for i, column in enumerate(columns)]
    free, named = [i for i, one in enumerate(roles) if one == "parameter"], {one: i for i, one in enumerate(roles)}
    losses = [i for i, one in enumerate(roles) if one == "loss"][:1] or free[-1:][: len(free) == 1]

    def path(kept: list[int], loss: list[int]) -> Path:
        said, found = list(notes), Path()
        if kept:
            found = Path(*_table(columns, kept))
            if len(kept) < len(columns) or columns[0].name:
                pairs = [_("{theirs} as {ours}").format(theirs=labels[i], ours=names[k]) for k, i in enumerate(kept)]
                # Translators: this stands between the phrases of a list.
                listed = _(", ").join(pairs)
                said.append(_("Used {pairs}.").format(pairs=listed))
        else:
            said.append(_("Took the loss from {name}.").format(name=labels[loss[0]]))
        if loss:
            values, rounded = _table(columns, loss)
            found = replace(found, losses=values[:, 0], loss_rounding=rounded)
        if loss and "validation" in named:
            found, loss = replace(found, validation=columns[named["validation"]].values), [*loss, named["validation"]]
        if counter is not None:
            found = replace(found, steps=columns[counter].values.astype(np.int64))
            said.append(_("Took the step numbers from {name}.").format(name=labels[counter]))
        if unused := [label for i, label in enumerate(labels) if i not in (kept or loss) and i != counter]:
            said.append(_("Ignored {names}.").format(names=", ".join(unused)))
        return replace(found, notes=tuple(said))

    names = problem.names if problem else ()
    for kept in _choices([plain_name(column.name) for column in columns], free, own) if own else ():
        if getattr(problem, "intercept", False):
            intercepts = [i for name in INTERCEPTS for i in kept if plain_name(columns[i].name) == name]
            kept.sort(key=intercepts[:1].count)
        yield path(kept, [i for i in losses if i not in kept])
    if losses:
        is_short = len(free) == len(own) - 1 > 0 and all(columns[i].name for i in free)
        yield replace(path([], losses), lacks_one=is_short and getattr(problem, "intercept", False))


def as_path(given: Any, problem: Problem) -> Path:
    """Rows that a program holds, in any of the usual forms."""
    (table, names), size, notes = as_table(given, "path"), len(problem.names), []
    if not any(names) and table.shape == (size, 1) and size > 1:  # The final values alone.
        table = table.T
    elif not any(names) and len(table) == size and table.shape[1] > size + (size > 1):
        table, notes = table.T, [_("Each of your rows was taken as one parameter's history.")]
    names = names if any(names) else [""] * table.shape[1]
    paths = list(paths_in([PrintedColumn(*pair) for pair in zip(names, table.T.astype(float), strict=True)], problem))
    if not paths or (table.shape[1] > size + 2 and not any(names)):
        message = _("Each step needs one number for each of {wanted}, but has {found}.")
        raise InputError(message.format(wanted=", ".join(problem.names), found=table.shape[1]))
    first = given[0] if isinstance(given, Sequence | np.ndarray) else None
    shared = isinstance(first, list | np.ndarray) and len(given) > 1 and all(row is first for row in given)
    integers = table.dtype.kind in "iu" and hasattr(first, "dtype")
    return replace(paths[0], notes=(*notes, *paths[0].notes), others=tuple(paths[1:]), shared=shared, integers=integers)


def _table(columns: list[PrintedColumn], kept: list[int]) -> tuple[Array, Array]:
    values = np.column_stack([columns[i].values for i in kept])
    return values, rounding(values, [columns[i].written or () for i in kept] if columns[0].written else None)


def _choices(names: list[str], free: list[int], own: list[str]) -> list[list[int]]:
    """The problem's own names if they are all there, and otherwise each run of neighbours, named ones first."""
    if len(set(own)) == len(own) and all(names.count(name) == 1 for name in own):
        return [[names.index(name) for name in own]]
    runs = [free[first : first + len(own)] for first in range(len(free) - len(own) + 1)]
    runs.sort(key=lambda run: not any(names[i] in INTERCEPTS or "theta" in names[i] for i in run))
    return runs[:MOST_CHOICES]


def _is_whole(values: Array) -> bool:
    return bool(((values >= 0) & (values <= LAST_STEP) & (values == values.round())).all())


def _counts(columns: list[PrintedColumn], size: int) -> bool:
    """Whether the first column is rising whole numbers, and is not needed as a parameter or else rises evenly."""
    gaps = np.diff(columns[0].values)
    if len(columns) < 2 or not len(gaps) or not _is_whole(columns[0].values) or gaps[0] <= 0:
        return False
    is_even = len(gaps) > 1 and not np.ptp(gaps[1:]) and gaps[0] in (gaps[1], gaps[1] - 1)
    is_spare = len(columns) > size and not columns[0].name
    return is_spare or (is_even and any((one.values != one.values.round()).any() for one in columns))
