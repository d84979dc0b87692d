"""Logistic regression: an S-curve over one feature, or a boundary between two classes over two."""

from collections.abc import Sequence
from dataclasses import replace

from gdviz import cache
from gdviz.analysis import rates
from gdviz.analysis.plan import make_plan
from gdviz.analysis.run import Run
from gdviz.core.fit import Fit, as_fit
from gdviz.core.optimisers import Plain
from gdviz.i18n import N_, _
from gdviz.page_parts.blocks import Block, Paragraph
from gdviz.page_parts.page import ProblemSpec, RunRole
from gdviz.page_parts.polynomial_page import MODELLING, PolynomialPage
from gdviz.page_parts.run_set import SETTLED, RunSet
from gdviz.page_parts.uploads import Uploads
from gdviz.scenes.picture import Picture
from gdviz.scenes.plotly_parts import shortened
from gdviz.scenes.scene import warn
from gdviz.scenes.types import Scene
from gdviz.settings.data_settings import ADDING_ZEROS, DATA, DEGREE, FIT_PLOTS, POINTS, POSITIVE, SOURCES
from gdviz.settings.kinds import Choice, Number
from gdviz.settings.links import Notes
from gdviz.settings.run_settings import BATCH_SIZE, OPTIMISER
from gdviz.settings.setting import Settings, Slider

_SOURCES = {
    "tumours": SOURCES["tumours"],
    "penguins": N_("Palmer penguins"),
    "island": N_("An island (made up)"),
    "upload": SOURCES["upload"],
}
_MOST_DEGREE = 6  # Two features then make 27 weights.
_SAMPLE = 2000  # So many rows are solved at once, and curve much as all of them do.
_MOST_EFFORT = 40_000  # So many of the simplest steps take a fraction of a second.
_DATA_PLOTS = {"fixed": N_("Data and fit"), "editable": N_("Edit the points"), ADDING_ZEROS: N_("Edit, adding ●")}
_DATA_PLOTS["predictions"] = FIT_PLOTS["predictions"]


class Classify(PolynomialPage):
    name, title = "classify", N_("Classify")
    lead = N_(
        "The model gives each class a probability. Misclassified points are circled. Edit the points, or raise the "
        "degree."
    )
    invitation = N_("Separate two classes with logistic regression, and watch the decision boundary move.")
    settings = (
        *MODELLING,
        replace(DATA, kind=Choice(_SOURCES), default="tumours"),
        POSITIVE,
        replace(DEGREE, kind=Number(1, _MOST_DEGREE, whole=True), slider=Slider(1, _MOST_DEGREE, 1)),
        replace(POINTS, kind=Choice(_DATA_PLOTS), default="editable", on_upload="fixed"),
    )
    classes, most_features, steps = True, 2, 400
    comparison_degrees, comparison_penalty = (1, 2, 3), 1e-3

    def lead_for(self, run_set: RunSet | None) -> str:
        if run_set and len(run_set.dataset.unedited.x_names) > 2:
            return N_(
                "The model gives each example a probability. An example on the wrong side of the dotted line is "
                "misclassified."
            )
        return self.lead

    def problem_spec(self, settings: Settings, uploads: Uploads, notes: Notes) -> ProblemSpec:
        """The usual rate and length suit the examples. An upload gets those that its own fit needs to converge."""
        spec = super().problem_spec(settings, uploads, notes)
        fit = as_fit(spec.problem)
        if settings[DATA] != "upload" or settings[OPTIMISER] != Plain.name or settings[BATCH_SIZE] is not None:
            return spec
        rate, steps = cache.remember(spec.key.plus(what="rate and steps"), lambda: _rate_and_steps(fit))
        return replace(spec, rates={RunRole().name: rate} if rate else {}, steps=max(self.steps, steps))

    def adjust_scene(self, run_set: RunSet, picture: Picture, scene: Scene) -> None:
        """Add a warning if the fit predicts one class for every training row, since accuracy then misleads."""
        super().adjust_scene(run_set, picture, scene)
        run, dataset = picture.focus.run, run_set.dataset
        if run.status not in SETTLED:
            return
        ones = as_fit(run.problem).inputs @ run.points[-1] >= 0
        if ones.all() or not ones.any():
            name = shortened((dataset.unedited.classes or "01")[int(ones[0])], 20)
            warning = _("But it predicts “{name}” for every training example, and never the other class.")
            warn(scene, warning.format(name=name))

    def tables(self, run_set: RunSet, runs: Sequence[Run]) -> list[Block]:
        data = run_set.dataset.unedited
        zero, one = data.classes or "01"
        note = (
            _("A prediction is the probability that “{name}” is 1.")
            if (zero, one) == ("0", "1")
            else _("In “{name}”, {one} counts as 1 and {zero} as 0. A prediction is the probability of {one}.")
        )
        if len(data.labels) > 2:
            note = _("In “{name}”, {one} counts as 1 and these as 0: {zero}. A prediction is the probability of {one}.")
            zero = ", ".join(label for label in data.labels if label != one)
        return [Paragraph(note.format(name=data.y_name, zero=zero, one=one)), *super().tables(run_set, runs)]


def _rate_and_steps(fit: Fit) -> tuple[float | None, int]:
    """A rate and a number of steps that should reach the minimum, going by a sample of a long table."""
    plan = make_plan(fit.sampled(_SAMPLE))
    rate = rates.bold_rate(plan)
    steps = rates.automatic_steps(plan, rate or rates.automatic_rate(plan))
    return rate, min(steps, int(_MOST_EFFORT / fit.surface.effort))


CLASSIFY = Classify()
