"""The fit that a visitor takes away: its equation, its predictions, and how often a classifier is right."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gdviz.analysis.run import Run
from gdviz.checks import Array, Truths
from gdviz.core.fit import Fit, as_fit
from gdviz.i18n import _, ngettext
from gdviz.number_format import format_number
from gdviz.numerics.features import BLOCK, sample
from gdviz.page_parts.blocks import Block, Heading, Paragraph, TextTable
from gdviz.page_parts.dataset import Dataset
from gdviz.page_parts.run_set import RunSet

_FEWEST_DIGITS, _MOST_DIGITS = 4, 17
_ROUNDING = 1e-3  # How far the equation as written may be from the fit, as a share of the spread of its predictions.
_CHECKED_ROWS = 200


@dataclass(frozen=True)
class FittedModel:
    """`last` holds the parameters at the end of a run, and `centre` was taken from the features before the fit."""

    dataset: Dataset
    fit: Fit
    last: Array
    centre: Array | float = 0.0
    is_validation: Truths | None = None  # Which rows it was not trained on, if any.

    @property
    def params(self) -> Array:
        """The exact answer where there is one, since a run may have stopped anywhere."""
        return self.last if self.fit.optimum is None else self.fit.optimum

    @np.errstate(all="ignore")
    def predict(self, x: Array, params: Array) -> Array:
        """Predictions for rows in the file's own units, with NaN for a row that has a gap."""
        count, rows = len(self.dataset.data.classes or ()), np.flatnonzero(~np.isnan(x).any(axis=1))
        found = np.full((len(x), count) if count > 2 else len(x), np.nan)
        for first in range(0, len(rows), BLOCK):
            block = rows[first : first + BLOCK]
            found[block] = self.fit.predict(params, x[block] - self.centre)
        return found


def model_of(run_set: RunSet, runs: Sequence[Run]) -> FittedModel:
    """The fit of the run in focus."""
    run, split = runs[run_set.in_focus], run_set.spec.split
    model = FittedModel(run_set.dataset, as_fit(run.problem), run.params)
    if split is None:
        return model
    return replace(model, centre=split.centre, is_validation=split.is_validation if len(split.validation.y) else None)


@np.errstate(all="ignore")
def model_blocks(run_set: RunSet, runs: Sequence[Run]) -> list[Block]:
    """The accuracy of a classifier, and the equation of a sum of terms. The end of a diverged run gives neither."""
    model, diverged = model_of(run_set, runs), runs[run_set.in_focus].diverged
    blocks = accuracy_blocks(model) if model.dataset.data.classes and not diverged else []
    if not model.fit.meanings or (model.params is model.last and diverged):
        return blocks
    notes = " ".join(equation_notes(model))
    return [*blocks, Heading(_("Equation")), Paragraph(equation(model), "equation"), Paragraph(notes)]


def equation(model: FittedModel) -> str:
    """The fit in the file's names, with enough digits to give its predictions again."""
    fit, data, digits = model.fit, model.dataset.data, _enough_digits(model)
    weights = list(zip(model.params.tolist(), fit.meanings, strict=False))[: len(model.params) - fit.intercept]
    terms = [(float(model.params[-1]), "")] if fit.intercept else []
    terms += [(weight, f" × {_as_factor(name, data.x_names)}") for weight, name in weights]
    signed = (f"{'−' if value < 0 else '+'} {format_number(abs(value), digits)}{factor}" for value, factor in terms)
    total = " ".join(signed).removeprefix("+ ")
    total = f"−{total[2:]}" if total.startswith("− ") else total
    if data.classes:
        return f"P({data.y_name} = {data.classes[1]}) = 1 / (1 + exp(−z)),  z = {total}"
    return f"{data.y_name} = {total}"


def _as_factor(term: str, names: Sequence[str]) -> str:
    """A 0/1 column, or a feature less its centre, needs brackets after a × sign."""
    is_sum = any(term.startswith((f"{name} − ", f"{name} + ")) for name in names)
    return f"({term})" if is_sum or (term in names and " = " in term) else term


def _enough_digits(model: FittedModel) -> int:
    """With dates or powers, large terms cancel, and four digits give another line."""
    x = model.dataset.data.x[sample(len(model.dataset.data.y), _CHECKED_ROWS)]
    exact = model.predict(x, model.params)
    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS):
        rounded = model.predict(x, np.array([float(f"{value:.{digits}g}") for value in model.params]))
        if abs(rounded - exact).max() <= _ROUNDING * (exact.std() or abs(exact[0])):
            return digits
    return _MOST_DIGITS


def equation_notes(model: FittedModel) -> list[str]:
    """What its reader must know: where it is from, each text feature's baseline, and units that the names leave out."""
    dataset, table, data = model.dataset, model.dataset.table, model.dataset.unedited
    exact = _("This is one of many answers that fit equally well.")
    exact = _("This is the exact answer.") if model.fit.surface.unique else exact
    notes = [_("This is the end of the run.") if model.params is model.last else exact]
    for name, (baseline, *__) in data.categories.items():
        sentence = _("The baseline of “{name}” is “{baseline}”: each of its other values adds its own weight.")
        notes.append(sentence.format(name=name, baseline=baseline))
    for at in dataset.features if data.classes else [*dataset.features, dataset.target]:
        if table.names[at] not in data.categories and table.unit(at):
            sentence = _("Unit of “{name}”: {unit}, counted from {origin}.")
            sentence = sentence if table.origin(at) else _("Unit of “{name}”: {unit}.")
            notes.append(sentence.format(name=table.names[at], unit=table.unit(at), origin=table.origin(at)))
    return notes


def likeliest_class(probabilities: Array) -> Array:
    """The number of each row's predicted class, from P(y = 1) or from a column for each class."""
    return probabilities.argmax(axis=1) if probabilities.ndim > 1 else (probabilities >= 0.5).astype(int)


def confusion_matrix(probabilities: Array, y: Array) -> np.ndarray:
    """Counts of rows, with the actual class down and the predicted class across."""
    count = probabilities.shape[1] if probabilities.ndim > 1 else 2
    return np.bincount(count * y.astype(int) + likeliest_class(probabilities), minlength=count**2).reshape(count, count)


def accuracy_blocks(model: FittedModel) -> list[Block]:
    """The accuracy beside that of always guessing the commonest class, and the confusion matrix."""
    data, classes = model.dataset.data, model.dataset.data.classes or ()
    scored = slice(None) if model.is_validation is None else model.is_validation
    counts = confusion_matrix(model.predict(data.x[scored], model.last), data.y[scored])
    rows, commonest = int(counts.sum()), int(counts.sum(axis=1).argmax())
    if model.is_validation is not None:
        sentence = ngettext(
            "At the end of the run, the accuracy on {rows:,} validation example is {accuracy:.1%}.",
            "At the end of the run, the accuracy on {rows:,} validation examples is {accuracy:.1%}.",
            rows,
        )
    else:
        sentence = ngettext(
            "At the end of the run, the accuracy on {rows:,} training example is {accuracy:.1%}.",
            "At the end of the run, the accuracy on {rows:,} training examples is {accuracy:.1%}.",
            rows,
        )
    guessing = _("Always predicting the most common class, “{name}”, gives {accuracy:.1%}.")
    sentences = [
        sentence.format(rows=rows, accuracy=np.trace(counts) / rows),
        guessing.format(name=classes[commonest], accuracy=counts[commonest].sum() / rows),
    ]
    header = ["", *(_("predicted {name}").format(name=name) for name in classes)]
    body = [
        [_("actual {name}").format(name=name), *map("{:,}".format, row)]
        for name, row in zip(classes, counts, strict=True)
    ]
    return [Paragraph(" ".join(sentences)), TextTable(_("Confusion matrix"), [header, *body])]
