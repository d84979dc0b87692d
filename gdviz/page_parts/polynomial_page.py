"""What Curve fit and Classify share: a degree, L2 regularisation, and a verdict on overfitting."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from gdviz import cache
from gdviz.analysis import generalisation
from gdviz.analysis.fixes import Fix
from gdviz.analysis.fixes.fit_quality import keeping_validation_loss, reducing_overfitting
from gdviz.analysis.generalisation import ExampleSet, Finding
from gdviz.checks import InputError
from gdviz.fits.linear import LinearFit
from gdviz.i18n import N_, _, ngettext
from gdviz.jobs import Job
from gdviz.number_format import format_number
from gdviz.page_parts.dataset import Dataset, choose_data
from gdviz.page_parts.fit_page import fit_of, title_of
from gdviz.page_parts.page import ProblemSpec
from gdviz.page_parts.run_set import RunSet
from gdviz.page_parts.uploads import Uploads
from gdviz.page_parts.validation_page import SCORED_ROWS, ValidationPage, scored, validation_of
from gdviz.page_parts.validation_split import Split, split_of
from gdviz.scenes.picture import Picture, Plot, PlotHints
from gdviz.scenes.scene import remark, report_on
from gdviz.scenes.tracks import COARSE
from gdviz.scenes.types import Scene
from gdviz.scenes.weights import weights_plot
from gdviz.settings.data_settings import (
    AXES,
    CENTRE,
    CHOOSING,
    DEGREE,
    FITTING,
    INTERCEPT,
    L2,
    POINTS,
    PREDICT,
    SCALING,
    SPLIT_SEED,
    VALIDATION_FRACTION,
)
from gdviz.settings.kinds import Choice
from gdviz.settings.links import Notes
from gdviz.settings.run_settings import BATCH_SIZE, MAPPING, RUNNING, SHOWING, STEPPING, VIEW
from gdviz.settings.setting import Setting, Settings
from gdviz.tables.data import Data

VIEWS = replace(VIEW, kind=Choice({"weights": N_("Weights")} | dict(cast(Choice, VIEW.kind).options)))
MODELLING: tuple[Setting[Any], ...] = (
    *CHOOSING, DEGREE, L2, VALIDATION_FRACTION, SPLIT_SEED, replace(SCALING, default="standardise"), INTERCEPT, CENTRE,
    *RUNNING, *STEPPING, replace(BATCH_SIZE, group=N_("Batches")), *MAPPING, VIEWS, AXES, POINTS, PREDICT, *SHOWING,
)  # fmt: skip
_FINDINGS = {  # `own` is the run's validation loss, and `rival` that of the fit it is compared with.
    "past its best": N_("Overfitting: the validation loss was {rival} at step {which:,}, and has risen to {own}."),
    "risen": N_("The validation loss was {rival} at step {which:,}, and has risen to {own}."),
    "too flexible": N_(
        "Overfitting: the validation loss is {own}, and a simpler fit, of degree {which}, gets {rival}."
    ),
    "not there yet": N_("Not fully trained: the validation loss is {own}, and this model's exact fit gets {rival}."),
    "behind": N_(
        "Not fully trained: the validation loss is {own}, and a fully trained fit of degree {which} gets {rival}."
    ),
    "too stiff": N_("Underfitting: the validation loss is {own}, and a fit of degree {which} gets {rival}."),
    "held back": N_(
        "Underfitting: the validation loss is {own}, and with less L2 regularisation, degree {which} gets {rival}."
    ),
}


class PolynomialPage(ValidationPage):
    """A page that fits powers of its features."""

    comparison_degrees: Sequence[int]  # The exact fits that a run is compared with.
    comparison_penalty = 0.0  # The least penalty under which they are sure to exist.

    def problem_spec(self, settings: Settings, uploads: Uploads, notes: Notes) -> ProblemSpec:
        dataset = choose_data(settings, uploads, notes, self.most_features, self.classes, not self.hands_over_to)
        split = split_of(dataset, settings)
        key, fit = _fitted(split, settings)
        free, hints = settings.with_values({L2.name: 0.0}), PlotHints(detail=COARSE)
        if fit.rows <= SCORED_ROWS or not fit.surface.reads_rows:  # Otherwise a second exact answer takes too long.
            unedited = _fitted(split_of(replace(dataset, edits={}), settings), free)[1]
            unpenalised = _fitted(split, free)[1].optimum if fit.l2 else None
            hints = replace(hints, anchor=unedited.optimum, unpenalised=unpenalised)
        title = _title(dataset, split, settings)
        return ProblemSpec(fit, key, title, dataset.source, dataset, hints, steps=self.steps, split=split)

    def sliders(self, run_set: RunSet) -> list[Setting[Any]]:
        return [run_set.settings.declared[one.name] for one in (DEGREE, L2)]

    def landscape(self, run_set: RunSet, picture: Picture) -> Plot:
        return weights_plot(picture) if run_set.settings[VIEW] == "weights" else super().landscape(run_set, picture)

    def adjust_scene(self, run_set: RunSet, picture: Picture, scene: Scene) -> None:
        if found := self.finding(run_set, picture):
            numbers = {name: format_number(getattr(found, name), 3) for name in ("training", "own", "rival")}
            sentence = _finding_text(found).format(rows=found.rows, which=found.which, **numbers)
            if found.overfits and run_set.focus.own[L2]:
                sentence += " " + _("Try more L2 regularisation, a lower degree or fewer steps.")
            elif found.overfits:
                sentence += " " + _("Try L2 regularisation, a lower degree or fewer steps.")
            # Advice on converging faster is no help when the minimum itself overfits.
            remark(scene, sentence, alone=found.overfits and picture.focus.run.status == "unfinished")

    def fix(self, run_set: RunSet, picture: Picture) -> Job[Fix | None]:
        """A fix for overfitting if the verdict names it. Otherwise the usual fix, if the validation loss allows it."""
        usual = report_on(picture).fixing(switchable=True)  # Any optimiser that finds the fit will do.
        validation, run = validation_of(run_set, picture), picture.focus.run
        if not validation or not (found := self.finding(run_set, picture)):
            return usual
        examples = validation.examples
        return reducing_overfitting(run, examples) if found.overfits else keeping_validation_loss(run, usual, examples)

    def finding(self, run_set: RunSet, picture: Picture) -> Finding | None:
        """Whether the run in focus overfits or underfits, if there is a validation set and it has not diverged."""
        split, validation = run_set.spec.split, validation_of(run_set, picture)
        if not split or not validation or picture.focus.diverged:
            return None
        training = scored(ExampleSet(split.training.x, split.training.y))
        fits = self._comparison_fits(split, replace(split.training, x=training.x, y=training.y), run_set.focus.own)
        return generalisation.assess(picture.focus.run, training, validation.examples, validation.best_step, fits)

    def _comparison_fits(self, split: Split, training: Data, settings: Settings) -> dict[int, LinearFit]:
        plain = settings.with_values({L2.name: self.comparison_penalty, SCALING.name: "standardise"})

        def made() -> dict[int, LinearFit]:
            fits = {}
            for degree in self.comparison_degrees:
                with suppress(InputError):  # Its powers overflow, or a sample lacks a class.
                    fits[degree] = fit_of(training, plain.with_values({DEGREE.name: degree}))
            return fits

        key = split.key.plus(what="comparisons", **plain.values(FITTING))
        return cache.remember(key, made, lambda __: 600 * len(training.y))


def _fitted(split: Split, settings: Settings) -> tuple[cache.Key, LinearFit]:
    key = split.key.plus(**settings.values([*FITTING, DEGREE, L2]))

    def made() -> LinearFit:
        if settings[L2]:  # It shares all the work on the rows with the fit that has no penalty.
            return _fitted(split, settings.with_values({L2.name: 0.0}))[1].changed(l2=settings[L2])
        return fit_of(split.training, settings)

    return key, cache.remember(key, made, lambda fit: 4 * fit.columns.nbytes)


def _finding_text(found: Finding) -> str:
    if found.case == "too few":
        return _(
            "The validation loss is {own}, and the training loss is {training}. There are too few validation examples "
            "({rows}) to tell whether that is overfitting, underfitting or chance."
        )
    if found.case == "unclear":
        return ngettext(
            "The validation loss is {own}. This {rows:,} example shows no clear overfitting or underfitting.",
            "The validation loss is {own}. These {rows:,} examples show no clear overfitting or underfitting.",
            found.rows,
        )
    return _(_FINDINGS[found.case])


def _title(dataset: Dataset, split: Split, settings: Settings) -> str:
    facts = [title_of(dataset, settings), _("degree {degree}").format(degree=settings[DEGREE])]
    if settings[L2]:
        facts.append(_("L2 regularisation λ = {l2}").format(l2=format_number(settings[L2])))
    if count := len(split.validation.y):
        validation = ngettext(
            "{count:,} validation example chosen with seed {seed}",
            "{count:,} validation examples chosen with seed {seed}",
            count,
        )
        facts.append(validation.format(count=count, seed=settings[SPLIT_SEED]))
    return _(", ").join(facts)
