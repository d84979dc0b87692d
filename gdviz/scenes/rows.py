"""Rows of data as the plots draw them: which are shown, and what is said about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from gdviz import cache
from gdviz.analysis.generalisation import ExampleSet
from gdviz.checks import Array, Rows
from gdviz.core.fit import as_fit
from gdviz.i18n import ngettext
from gdviz.jobs import Job
from gdviz.numerics.features import sample
from gdviz.scenes.picture import Picture

MS_PER_DAY = 86_400_000  # Plotly measures dates in milliseconds.
SHOWN, _HIGHLIGHTED = 600, 64  # The most rows drawn, and the most of a batch that are highlighted.
Points = Mapping[int, tuple[float, ...]]  # Under each row's number, its features and then its y.


@dataclass(frozen=True)
class DataInfo:
    """What the data plot needs to know about the data, beyond what the fit holds."""

    is_date: tuple[bool, ...] = (False, False)
    left_out: int = 0
    unedited: ExampleSet | None = None  # Before any point was moved.
    moved: Points = field(default_factory=dict)
    draggable: Points | None = None  # Every point, while they are being edited.
    edits: int = 0
    names: tuple[str, ...] = ()  # Of the features, where the fit's own differ.
    centre: Array | float = 0.0  # What was taken from the features before the fit saw them.
    validation: ExampleSet | None = None  # As the fit would see them.
    classes: tuple[str, ...] = ("0", "1")
    adds: int = 1  # The class of a new point, where its place does not say.

    @property
    def units(self) -> Array:
        """The scale factor for each plot axis: milliseconds per day for dates, and otherwise 1."""
        return np.where([*self.is_date, False][:2], MS_PER_DAY, 1.0)


class Drawn:
    """The examples on a plot: a fixed sample of each set, and the batch of each kept step of the run in focus."""

    def __init__(self, picture: Picture, info: DataInfo, most: int = SHOWN) -> None:
        self.picture, self.fit, self.info = picture, as_fit(picture.problem), info
        everything, rows = ExampleSet(self.fit.x, self.fit.y), _highlighted_rows(picture)
        self.training = everything.take(_sampled_rows(picture, most))
        validation = info.validation or everything.take(np.arange(0))
        self.validation = validation.take(sample(len(validation.y), most))
        self.batches = None if rows is None else everything.take(rows[picture.frames])

    @property
    def both(self) -> ExampleSet:
        """The training examples, then the validation examples."""
        return ExampleSet(*map(np.concatenate, zip(self.training, self.validation, strict=True)))

    @property
    def note(self) -> str:
        """How many examples are drawn, left out and edited."""
        count, shown, left_out = self.fit.rows, len(self.training.y), self.info.left_out
        examples = (
            ngettext("{rows:,} example", "{rows:,} examples", count)
            if shown == count
            else ngettext("{shown} of {rows:,} example drawn", "{shown} of {rows:,} examples drawn", count)
        )
        notes = [examples.format(shown=shown, rows=count)]
        if left_out:
            notes.append(ngettext("{count:,} left out", "{count:,} left out", left_out).format(count=left_out))
        if self.info.edits:
            notes.append(edits_note(self.info.edits))
        return " · ".join(notes)


def _sampled_rows(picture: Picture, most: int) -> Rows:
    """A fixed sample, and the rows furthest out on each axis, since one outlier can decide a fit."""
    fit = as_fit(picture.problem)

    def chosen() -> Rows:
        extremes = np.unique([at for column in (fit.y, *fit.x.T[:2]) for at in (column.argmin(), column.argmax())])
        return np.union1d(extremes, np.setdiff1d(sample(fit.rows, most), extremes)[: most - len(extremes)])

    return np.arange(fit.rows) if fit.rows <= most else cache.remember(picture.key.plus(drawn_rows=most), chosen)


def edits_note(count: int) -> str:
    return ngettext("{count} edited by hand", "{count} edited by hand", count).format(count=count)


def _highlighted_rows(picture: Picture) -> Rows | None:
    """The first rows of each kept step's batch. A short batch repeats its last, so that all are one length."""
    track, plan = picture.focus, picture.focus.run.plan
    if not plan.batch_size:
        return None
    picks = np.arange(min(plan.batch_size, _HIGHLIGHTED))

    def sampling() -> Job[Rows]:
        kept, highlighted, stride = set(track.steps.tolist()), [], 1 + 50_000 // (50 + (plan.batch_size or 0))
        for step, rows in enumerate(islice(plan.batches(), track.run.steps + 1)):
            if rows is not None and step in kept:
                highlighted.append(rows.take(picks, mode="clip"))
            if step % stride == stride - 1:
                yield step / (track.run.steps + 1)
        return np.array(highlighted)

    draws = plan.problem.rows, plan.batch_size, plan.sampling, plan.seed
    key = cache.Key.of(batches_at=track.steps.tobytes(), draws=draws)
    return cache.resume(key, sampling, picture.progress, lambda rows: rows.nbytes)  # A drag keeps the same batches.
