"""Rows with their predictions and residuals, as CSV: the fitted rows, or those of a second file."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from gdviz.checks import Array
from gdviz.i18n import _, ngettext
from gdviz.page_parts.fitted_model import FittedModel, likeliest_class
from gdviz.tables.names import unused_name
from gdviz.tables.new_rows import NewRows

_ROWS_AT_A_TIME = 2000
_NAMED_ROWS = 3  # The most rows without a prediction that a message names.
_FORMULA = re.compile(r"(?![-+]?[0-9.,' ]*(?:[eE][-+]?[0-9]+)?%?$)\s*[=+@-]")  # A spreadsheet would run it.


def fitted_rows_csv(model: FittedModel) -> Iterator[bytes]:
    """Every row that the fit could use, as it was written."""
    dataset, data = model.dataset, model.dataset.data
    if data.used is None or dataset.edits:
        header, mark = [*data.x_names, data.y_name], "."
        cells: Iterable[list[str]] = ([*map(repr, row.tolist())] for row in np.column_stack([data.x, data.y]))
    else:
        table = dataset.reader
        origin = unused_name(_("place") if table.reading.across else _("line"), table.names)
        header, mark = [origin, *table.names], table.decimal_mark
        cells = table.written(np.flatnonzero(data.used))
    columns = _results(model, data.x, data.y, mark)
    if model.is_validation is not None:
        columns[_("set")] = map((_("training"), _("validation")).__getitem__, model.is_validation.tolist())
    return _csv(header, cells, columns, mark)


def read_new_rows(model: FittedModel, raw: bytes) -> NewRows:
    """A second file, as inputs for this fit."""
    dataset = model.dataset
    return NewRows(raw, dataset.reader, dataset.unedited, dataset.features, dataset.target)


def new_rows_csv(model: FittedModel, rows: NewRows) -> Iterator[bytes]:
    """Every row of a second file. One that gets no prediction has the reason beside it."""
    columns, gaps = _results(model, rows.x, rows.y, rows.mark or "."), np.isnan(rows.x).any(axis=1)
    if gaps.any():
        columns[_("note")] = [rows.reason(row) if gap else "" for row, gap in enumerate(np.ravel(gaps))]
    return _csv(rows.names, map(rows.cells, range(len(rows))), columns, rows.mark or ".")


def new_rows_summary(rows: NewRows) -> list[str]:
    """How many rows got a prediction, and why the first few of the others did not."""
    gaps = np.flatnonzero(np.isnan(rows.x).any(axis=1))
    count = ngettext(
        "Predictions were saved for {done:,} of {rows:,} row.",
        "Predictions were saved for {done:,} of {rows:,} rows.",
        len(rows),
    ).format(done=len(rows) - len(gaps), rows=len(rows))
    named, line = gaps[:_NAMED_ROWS].tolist(), _("Line {line:,}: {reason}")
    return [count, *(line.format(line=rows.line(row), reason=rows.reason(row)) for row in named)]


def _results(model: FittedModel, x: Array, y: Array | None, mark: str) -> dict[str, Iterable[str]]:
    """The new columns. Where the first are from the exact answer, the run's own predictions follow."""

    def written(values: Array) -> Iterator[str]:
        return ("" if np.isnan(value) else f"{value:.12g}".replace(".", mark) for value in values)

    data, predicted = model.dataset.data, model.predict(x, model.params)
    columns: dict[str, Iterable[str]] = {}
    name = _("predicted {name}").format(name=data.y_name)
    if classes := data.classes:
        gaps = np.isnan(predicted).reshape(len(x), -1).any(axis=1)
        likeliest = zip(np.ravel(gaps), likeliest_class(predicted), strict=True)
        columns[name] = ("" if gap else classes[number] for gap, number in likeliest)
        names = [f"P({data.y_name} = {one})" for one in classes]
        if len(classes) > 2:
            return columns | dict(zip(names, map(written, predicted.T), strict=True))
        name = names[1]
    columns[name] = written(predicted)
    if y is not None:
        columns[_("residual")] = written(y - predicted)
    if model.params is not model.last:
        columns[_("{name}, at the end of the run").format(name=name)] = written(model.predict(x, model.last))
    return columns


def _csv(
    header: Sequence[str], cells: Iterable[list[str]], added: dict[str, Iterable[str]], mark: str
) -> Iterator[bytes]:
    """The file in pieces. With decimal commas it has semicolons, as a spreadsheet then expects."""
    names = [*header, *(unused_name(name, header) for name in added)]
    rows = chain([names], ([*row, *more] for row, *more in zip(cells, *added.values(), strict=True)))
    yield "\ufeff".encode()  # This tells Excel that the file is UTF-8.
    while block := list(islice(rows, _ROWS_AT_A_TIME)):
        text = io.StringIO()
        writer = csv.writer(text, delimiter=";" if mark == "," else ",", lineterminator="\n")
        writer.writerows([f"'{cell}" if _FORMULA.match(cell) else cell for cell in row] for row in block)
        yield text.getvalue().encode(errors="replace")
