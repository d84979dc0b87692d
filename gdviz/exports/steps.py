"""Every step of every run, as CSV."""

import csv
import io
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from gdviz.analysis.run import Run
from gdviz.i18n import _

_ROWS_AT_A_TIME = 500


def steps_csv(runs: Sequence[tuple[str, Run]]) -> Iterator[bytes]:
    """The file in pieces. Each heading begins with a parameter's name, so none can be taken for a formula."""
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
            with np.errstate(all="ignore"):
                params = run.problem.to_params(run.points[steps])
                params[steps == 0] = run.plan.start
                rows = np.column_stack([run.rate_at(steps), params, run.loss[steps], run.gradients(steps)]).tolist()
            yield "".join(
                f"{name},{step},{','.join(map(repr, row))}\n" for step, row in enumerate(rows, first)
            ).encode()
