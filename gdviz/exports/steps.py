"""Every step of every run, as CSV."""

import csv
import io
from collections.abc import Iterator

import numpy as np

from gdviz.study.study import Study


def steps_csv(study: Study) -> Iterator[str]:
    """The file in pieces. Each heading begins with a parameter's name, so none can be taken for a formula."""
    names = list(study.problem.names)
    features = study.data.x_names if study.data else []
    headings = [f"{name} ({feature})" for name, feature in zip(names, features, strict=False)] + names[len(features) :]
    scaled = "scaled " * (getattr(study.problem, "scaling", "none") != "none")
    header = io.StringIO()
    csv.writer(header, quoting=csv.QUOTE_ALL, lineterminator="\n").writerow(
        ["run", "step", "rate", *headings, "loss", *(f"{scaled}gradient {name}" for name in names)]
    )
    yield "\ufeff" + header.getvalue()  # The mark tells Excel that this is UTF-8.
    for racer, run in zip(study.racers, study.runs(), strict=True):
        for first in range(0, run.steps + 1, 500):
            part = slice(first, first + 500)
            rows = np.column_stack([run.rates[part], run.path[part], run.loss[part], run.gradient[part]]).tolist()
            yield "".join(f"{racer.title},{step},{','.join(map(repr, row))}\n" for step, row in enumerate(rows, first))
