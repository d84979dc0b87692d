"""What the pages with a validation set share: its examples on the data plot, and its loss beside the training loss."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gdviz import cache
from gdviz.analysis import generalisation
from gdviz.analysis.generalisation import ExampleSet
from gdviz.i18n import _, ngettext
from gdviz.numerics.features import sample
from gdviz.page_parts.fit_page import FitPage
from gdviz.page_parts.run_set import RunSet
from gdviz.scenes.loss_plot import SCALES, ValidationCurve, loss_plot
from gdviz.scenes.picture import Picture, Plot
from gdviz.settings.data_settings import DATA, FEATURES, TARGET
from gdviz.settings.run_settings import CURVE
from gdviz.settings.setting import Setting

SCORED_ROWS = 2000  # The most rows of each kind on which a fit is scored during playback. The results use them all.


class Validation(NamedTuple):
    """The validation examples that are scored, the step at which their loss is lowest, and that loss."""

    examples: ExampleSet
    best_step: int
    best_loss: float


class ValidationPage(FitPage):
    """A page whose problem spec has a `split` into training and validation examples."""

    bar: Sequence[Setting[Any]] = (DATA, FEATURES, TARGET)
    steps: int  # Enough to show what the page teaches, and few enough to follow a slider.

    def loss(self, run_set: RunSet, picture: Picture) -> Plot:
        split, track, scale = run_set.spec.split, picture.focus, run_set.settings[CURVE]
        if scale not in SCALES:
            return super().loss(run_set, picture)
        if not split or not (validation := validation_of(run_set, picture)):
            return loss_plot(picture, scale, log_time=True)
        losses = generalisation.losses_along(track.run, track.steps, validation.examples)
        plot = loss_plot(picture, scale, validation=ValidationCurve(losses, *validation[1:]), log_time=True)
        meaning = _("The loss on examples that were not used for training, without the L2 term.")
        plot.fields = [track.field(_("validation loss"), meaning, losses)]
        if (shown := len(validation.examples.y)) < len(split.validation.y):
            sampled = ngettext(
                "validation loss from a sample of {shown:,} example",
                "validation loss from a sample of {shown:,} examples",
                shown,
            )
            plot.note = " · ".join(filter(None, [plot.note, sampled.format(shown=shown)]))
        return plot


def scored(examples: ExampleSet) -> ExampleSet:
    return examples.take(sample(len(examples.y), SCORED_ROWS))


def validation_of(run_set: RunSet, picture: Picture) -> Validation | None:
    """How the run in focus does on the validation examples, if there are any."""
    if not (split := run_set.spec.split) or not len(split.validation.y):
        return None
    examples, track = scored(split.validation), picture.focus
    best = cache.remember(track.key.plus(what="best stop"), lambda: generalisation.best_stop(track.run, examples))
    return Validation(examples, *best)
