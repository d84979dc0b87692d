"""The results under the player: one table of how each run did, and predictions for new inputs."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from gdviz.analysis.generalisation import ExampleSet
from gdviz.analysis.run import Run
from gdviz.checks import Array, InputError
from gdviz.core.fit import as_fit, fit_in
from gdviz.core.problem import Problem
from gdviz.i18n import _, ngettext
from gdviz.number_format import format_number
from gdviz.page_parts.blocks import Block, Controls, Heading, Paragraph, TextTable, control
from gdviz.page_parts.dataset import Dataset
from gdviz.scenes.scene import loss_heading
from gdviz.settings.data_settings import PREDICT
from gdviz.tables.data import Data

if TYPE_CHECKING:
    from gdviz.page_parts.run_set import RunSet

_DIGITS = 6

_MOST_ACROSS = 8  # Parameters and measures that fit side by side on a laptop.


@np.errstate(all="ignore")
def results(run_set: "RunSet", runs: Sequence[Run]) -> list[Block]:
    """Each run's end, in the data's own units, beside the exact answer where that is known."""
    problem, dataset = run_set.spec.problem, run_set.spec.dataset
    named = run_set.named_runs(runs)
    batched = any(run.plan.batch_size for __, run in named)
    effort = [_("status"), _("learning rate"), _("steps"), *([_("examples used")] if batched else [])]
    validation = split.validation if (split := run_set.spec.split) and len(split.validation.y) else None
    loss = loss_heading(problem.loss_name, max(run.problem.surface.l2 for __, run in named))
    measures = [loss, *map(_, _scores(problem, runs[0].params))]
    if validation:
        measures = [_("training {measure}").format(measure=name) for name in measures]
        measures.insert(1, _("validation loss"))
    rows = [["", *effort, *_parameters(problem, dataset), *measures]]
    for title, run in named:
        seen = [f"{run.plan.rows_seen(np.array(run.steps)):,}"] if batched else []
        how = [run_set.page.outcome(run_set, run), format_number(run.lr), f"{run.steps:,}", *seen]
        rows.append([title, *how, *_end(run.problem, run.params, float(run.loss[-1]), validation)])
    if problem.optimum is not None and problem.best_loss is not None:
        title = _("Exact answer") if problem.surface.unique else _("One exact answer")
        rows.append([title, *[""] * len(effort), *_end(problem, problem.optimum, problem.best_loss, validation)])
    blocks: list[Block] = [_laid_out(rows, 1 + len(effort), len(_parameters(problem, dataset)))]
    if dataset and dataset.edits:
        note = _("These results include changes made by hand to the points ({count}).")
        blocks.append(Paragraph(note.format(count=len(dataset.edits))))
    return blocks


def _laid_out(rows: list[list[str]], first: int, size: int) -> TextTable:
    """Without a score that repeats the loss. With many parameters it is turned on its side, and they come last."""
    columns = list(zip(*rows, strict=True))
    before, parameters, after = columns[:first], columns[first : first + size], columns[first + size :]
    after = [column for i, column in enumerate(after) if not i or column[0] != after[0][0]]
    if size + len(after) > _MOST_ACROSS:
        return TextTable(_("Results"), [*before, *after, *parameters])
    return TextTable(_("Results"), [list(row) for row in zip(*before, *parameters, *after, strict=True)], stacks=True)


def _parameters(problem: Problem, dataset: Dataset | None) -> list[str]:
    if not (meanings := list(problem.surface.meanings)):
        return [] if problem.surface.anonymous else list(problem.names)
    intercept = as_fit(problem).intercept
    if dataset and len(meanings) - intercept == len(names := dataset.unedited.x_names):
        numbers = [at for at in dataset.features if dataset.table.names[at] not in dataset.unedited.categories]
        for at in numbers:
            if unit := dataset.table.unit(at):
                i = names.index(dataset.table.names[at])
                meanings[i] = _("{name} (per {unit})").format(name=meanings[i], unit=unit)
        origins = dict.fromkeys(filter(None, map(dataset.table.origin, numbers)))
        if origins and intercept:
            meanings[-1] = _("{name} (at {origin})").format(name=meanings[-1], origin=", ".join(origins))
    return [f"{name}: {meaning}" for name, meaning in zip(problem.names, meanings, strict=True)]


def _scores(problem: Problem, params: Array) -> dict[str, float | None]:
    return fit.scores(params) if (fit := fit_in(problem)) else {}


def _end(problem: Problem, params: Array, loss: float, validation: ExampleSet | None) -> list[str]:
    unseen = [float(as_fit(problem).loss_on(params, *validation))] if validation else []
    exact = [loss] if problem.surface.anonymous else [*params, loss]
    scores = map(_score, [*unseen, *_scores(problem, params).values()])
    return [*(format_number(value, _DIGITS) for value in exact), *scores]


def _score(value: float | None) -> str:
    return "–" if value is None or not np.isfinite(value) else format_number(value)


@np.errstate(all="ignore")
def predictions(run_set: "RunSet", runs: Sequence[Run]) -> list[Block]:
    """A box for new inputs, and what each fit makes of them."""
    dataset, problem = run_set.dataset, run_set.spec.problem
    centre = run_set.spec.split.centre if run_set.spec.split else np.zeros(1)
    data, names = dataset.data, [dataset.table.names[at] for at in dataset.features]
    examples = {
        name: "2024-12-31" if date else f"{value:.4g}"
        for name, value, date in zip(data.x_names, data.x[0], data.x_is_date, strict=True)
    }
    example = ", ".join(data.categories[name][0] if name in data.categories else examples[name] for name in names)
    blocks: list[Block] = [Heading(_("Predict")), Controls([control(PREDICT, run_set.settings, f"{example}; …")])]
    fits = [(title, run.problem, run.params) for title, run in run_set.named_runs(runs)]
    fits += [] if problem.optimum is None else [(_("Exact answer"), problem, problem.optimum)]
    try:
        rows = [
            [entry, *(_prediction(as_fit(fit).predict(at, [inputs - centre])[0], data) for __, fit, at in fits)]
            for entry, inputs in _new_inputs(run_set.settings[PREDICT], dataset)
        ]
    except InputError as error:
        return [*blocks, Paragraph(str(error), "refusal")]
    header = [", ".join(names), *(title for title, *__ in fits)]
    return [*blocks, TextTable(_("Predictions"), [header, *rows], stacks=True)] if rows else blocks


def _prediction(value: Array, data: Data) -> str:
    """One number or, for more than two classes, the likeliest class with its probability."""
    if data.classes and np.ndim(value):
        return f"{data.classes[value.argmax()]} ({format_number(value.max(), 3)})"
    return format_number(float(value), _DIGITS)


def _new_inputs(text: str, dataset: Dataset) -> list[tuple[str, list[float]]]:
    """Inputs have semicolons between them, and their values commas or, beside decimal commas, spaces."""

    data = dataset.unedited

    def read_cell(at: int, cell: str) -> list[float]:
        if (name := dataset.table.names[at]) in data.categories:
            from gdviz.tables.new_rows import dummies, unusable

            if np.isnan(row := dummies(data.categories[name], [cell])[0]).any():
                raise InputError(unusable(data, name, cell))
            return row.tolist()
        if data.x_is_date[data.x_names.index(name)] and re.fullmatch(r"[-−]?\d{1,5}(\.\d*)?", cell):
            # It may be a year, or a count of days.
            raise InputError(_("“{entry}” is not a date. Write it like 2024-12-31.").format(entry=cell))
        return [dataset.table.read_input(at, cell)]

    def read(cells: list[str]) -> tuple[str, list[float]]:
        return ", ".join(cells), [x for pair in zip(dataset.features, cells, strict=True) for x in read_cell(*pair)]

    size, found = len(dataset.features), []
    for entry in filter(None, (entry.strip(" ()") for entry in re.split(r"[;\n]|\)\s*,", text))):
        readings = [[entry], *(re.split(gap, entry) for gap in (r",\s+", r",?\s+", r"\s*,\s*"))]
        if data.categories:  # A space may be part of a value, as in “Old Town”.
            readings.insert(2, readings.pop())
        cells = next((cells for cells in readings if len(cells) == size), None)
        if cells is None:
            message = ngettext(
                "“{entry}” is not {needed} value. Put ; between inputs.",
                "“{entry}” is not {needed} values. Put , between the values of an input, and ; between inputs.",
                size,
            )
            raise InputError(message.format(entry=entry[:40], needed=size))
        if size == 1 and re.fullmatch(r"[-−\d.e]+(,?\s+[-−\d.e]+)+", entry):  # A plain list, as in "1, 2, 3".
            found += [read([cell]) for cell in readings[2]]
        else:
            found.append(read(cells))
    return found
