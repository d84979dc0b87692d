"""`check`: from what somebody recorded or printed to a verdict on their loop."""

from dataclasses import replace
from typing import Any

import numpy as np

from gdviz import checks
from gdviz.analysis.checking.columns import LAST_STEP, PrintedColumn, as_path, plain_name, role
from gdviz.analysis.checking.curve import as_losses
from gdviz.analysis.checking.mistakes import Mistake
from gdviz.analysis.checking.objective import objective_of
from gdviz.analysis.checking.path import Path, as_table, finite_rows, rounding, started_once
from gdviz.analysis.checking.printed import read_printed
from gdviz.analysis.checking.replay import Replayer
from gdviz.analysis.checking.result import Check, as_check
from gdviz.analysis.checking.search import Search
from gdviz.analysis.plan import make_plan
from gdviz.checks import Array, InputError
from gdviz.core.problem import Problem
from gdviz.formula.function import Function
from gdviz.i18n import _

MAX_PARAMETERS = 100  # Allowing for each one's rounding takes time in proportion to their square.


@np.errstate(all="ignore")
def check(
    problem: Problem,
    path: Any = None,
    lr: float | None = None,
    *,
    losses: Any = None,
    start: Any = None,
    steps: int | None = None,
) -> Check:
    """Say whether your own loop is gradient descent on `problem`, from what it recorded or printed.

    `path` has a row of parameters for each step, or only the last one, or is the printed text. `losses` will do in its
    place. `lr`, `start` (zeros) and the number of `steps` are inferred where the numbers allow it.
    """
    if not isinstance(problem, Problem):
        make_plan(problem)  # Raises the usual refusal.
    if isinstance(problem, Function) and not problem.names:
        problem = problem.for_start(_first_row(path) if start is None else start)
    if len(problem.names) > MAX_PARAMETERS:
        raise InputError(_("A loop can be checked on at most {most} parameters.").format(most=MAX_PARAMETERS))
    lr = None if lr is None else checks.positive("lr", lr)
    steps = None if steps is None else checks.whole("steps", steps, 1, LAST_STEP)
    start = None if start is None else make_plan(problem, start).start
    paths = _paths(problem, path, losses)
    points, notes = paths[0].values[: min(finite_rows(paths[0].values), 8)], []
    if isinstance(problem, Function) and len(points) and (mismatch := problem.mismatch(points)):
        note = _(
            "The gradient that you gave does not match the function's derivative with respect to {name}, so numerical "
            "derivatives were used."
        )
        problem, notes = mismatch.mended, [note.format(name=mismatch.name)]
    f, replayer = objective_of(problem), Replayer()
    searches = [Search(f, _numbered(one, steps), lr, start, replayer=replayer) for one in paths]
    ruling = next((one for one in searches if len(searches) == 1 or one.is_promising()), searches[0]).ruling()
    ruling = replace(ruling, path=replace(ruling.path, notes=(*ruling.path.notes, *notes)))
    if ruling.path.lacks_one and (not ruling.match or ruling.match.loop.name == "frozen"):
        ruling = replace(ruling, ok=None, name="no intercept", match=None, rivals=())
    elif not ruling.ok and f.kind == "squared" and np.array_equal(np.unique(f.y), [0, 1]):
        other = Search(replace(f, kind="log", weight=1.0), ruling.path, lr, start)
        if not ruling.match or other.descent_on(other.raw, lr):
            ruling = replace(ruling, ok=None, name="log loss", match=None)
    return as_check(ruling, steps)


@np.errstate(all="ignore")
def check_example(problem: Problem, path: Array, lr: float, mistake: Mistake | None) -> Check:
    """The verdict on a path that gdviz made itself. Its mistake is known, so no other is tried."""
    recorded, suspects = started_once(as_path(path, problem)), [mistake] if mistake else []
    return as_check(Search(objective_of(problem), recorded, lr, None, suspects).ruling(), None)


def _numbered(path: Path, steps: int | None) -> Path:
    """A single row is from the last step, and so is the second of two."""
    rows = max(len(path.values), len(path.losses))
    return replace(path, steps=np.array([0, steps])[-rows:]) if steps and rows <= 2 and path.steps is None else path


def _first_row(path: Any) -> Array | None:
    """Where a path begins, for a problem that learns its size from its start. Only a name sets a column aside."""
    if path is None or isinstance(path, str):
        return None
    table, names = as_table(path.values if isinstance(path, Path) else path, "path")
    columns = (PrintedColumn(plain_name(name), values) for name, values in zip(names, table.T, strict=True))
    return table[0, [role(column, ()) == "parameter" for column in columns]]


def _paths(problem: Problem, given: Any, losses: Any) -> list[Path]:
    """Each set of numbers that may be the run, the likeliest first."""
    if given is None and losses is None:
        raise InputError(_("check needs a list or array of parameters, or the losses, or the printed text."))
    paths = []
    if given is not None:
        read = read_printed if isinstance(given, str) else as_path
        path = given if isinstance(given, Path) else read(given, problem)
        if len(path.values) and path.values.shape[1] != len(problem.names):
            raise InputError(_("This output was read for a problem with another number of parameters."))
        paths = [started_once(one) for one in (path, *path.others)]
    if losses is not None:
        values = as_losses(losses)
        paths.append(Path(losses=values, loss_rounding=rounding(values[:, None])))
    return paths
