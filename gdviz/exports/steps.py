"""Every step of a run, as a table."""

import csv
import io
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from gdviz.analysis.run import Run
from gdviz.checks import Array, Rows
from gdviz.i18n import _

_ROWS_AT_A_TIME = 500


def steps_csv(runs: Sequence[tuple[str, Run]]) -> Iterator[bytes]:
    """A CSV file in pieces. Each heading begins with a parameter's name, so none can be taken for a formula."""
    problem = runs[0][1].problem
    meanings = problem.surface.meanings
    headings = [f"{name} ({meaning})" for name, meaning in zip(problem.names, meanings, strict=False)] or problem.names
    scaled = [run.problem.point_names != run.problem.names for __, run in runs]
    gradient = _("gradient {name}")
    if any(scaled):
        gradient = _("scaled gradient {name}") if all(scaled) else _("gradient, as scaled, {name}")
    header = io.StringIO()
    csv.writer(header, quoting=csv.QUOTE_ALL, lineterminator="\n").writerow(
        [_("run"), _("step"), _("rate"), *headings, _("loss"), *(gradient.format(name=name) for name in problem.names)]
    )
    # The header is made now, in the request's language. Its byte order mark tells Excel that this is UTF-8.
    return itertools.chain([header.getvalue().encode("utf-8-sig")], _rows(runs))


def _rows(runs: Sequence[tuple[str, Run]]) -> Iterator[bytes]:
    for title, run in runs:
        name = '"' + title.replace('"', '""') + '"'  # A pinned run's name has commas in it.
        for first in range(0, run.steps + 1, _ROWS_AT_A_TIME):
            steps = np.arange(first, min(first + _ROWS_AT_A_TIME, run.steps + 1))
            rows = enumerate(np.column_stack([run.rate_at(steps), _numbers(run, steps)]).tolist(), first)
            yield "".join(f"{name},{step},{','.join(map(repr, row))}\n" for step, row in rows).encode()


@np.errstate(all="ignore")
def _numbers(run: Run, steps: Rows) -> Array:
    """For each step: the parameters, the loss, and the gradient of the update out of it."""
    return np.column_stack([run.params_at(steps), run.loss[steps], run.gradients(steps)])


def table_of(run: Run) -> Any:
    """A pandas table with a row for each step: the parameters, the loss, the gradient and the learning rate."""
    import pandas as pd

    problem, steps = run.problem, np.arange(run.steps + 1)
    columns = [*problem.names, "loss", *(f"gradient {name}" for name in problem.point_names), "rate"]
    return pd.DataFrame(np.column_stack([_numbers(run, steps), run.rates]), pd.Index(steps, name="step"), columns)
