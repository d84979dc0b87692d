"""Why doesn't my loop work? Pasted output is checked, or else an example of a classic mistake. No code is ever run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gdviz import cache
from gdviz.analysis.checking import MISTAKES, Check, check, diagnose_curve
from gdviz.analysis.checking.path import CHECKED_ROWS
from gdviz.analysis.checking.printed import MAX_TEXT
from gdviz.analysis.checking.verdict import check_example
from gdviz.analysis.plan import MAX_STEPS, make_plan
from gdviz.analysis.run import Run, recording
from gdviz.checks import Array, InputError
from gdviz.formula.grammar import MAX_LENGTH, TwoVariablesError
from gdviz.i18n import N_, _
from gdviz.jobs import finish
from gdviz.page_parts.blocks import Block, Maths
from gdviz.page_parts.dataset import choose_data
from gdviz.page_parts.equations import equations
from gdviz.page_parts.fit_page import fit_of, title_of
from gdviz.page_parts.page import Page, ProblemSpec, RunRole
from gdviz.page_parts.recorded_path import FOCUS, CheckedPathPage, RecordedLosses, check_of, losses_spec, with_losses
from gdviz.page_parts.run_set import RunSet
from gdviz.page_parts.uploads import Uploads
from gdviz.pages.parabola import formula_spec
from gdviz.scenes.check_verdict import verdict_of
from gdviz.scenes.loss_plot import loss_plot
from gdviz.scenes.picture import Picture, Plot
from gdviz.scenes.types import Scene
from gdviz.settings import data_settings, run_settings
from gdviz.settings.data_settings import AXES, CHOOSING, DATA, INTERCEPT, LOSSES
from gdviz.settings.kinds import Choice, Number, Text, query_of
from gdviz.settings.links import TOO_LONG, Notes, stand_in
from gdviz.settings.run_settings import CURVE, PINS, SHOWING
from gdviz.settings.setting import Part, Setting, Settings

EXAMPLES = {mistake.name.replace(" ", "-"): mistake for mistake in MISTAKES}
MOST_IN_LINK = 3000  # Characters, once escaped. A request holds the link twice, and servers commonly allow 8 KB.
_EXAMPLE_STEPS = 24
_WIDE_RANGE = 100  # Losses that differ by more than this factor need a log scale.


def _has_problem(settings: Settings) -> bool:
    return settings[LANDSCAPE] != "losses"


def _is_example(settings: Settings) -> bool:
    return not settings[PRINTED] and _has_problem(settings)


class _Output(Text):
    """Only the first part of long output is read, so only that is kept."""

    def read(self, name: str, text: str) -> str:
        return text[: self.longest + 1]


# fmt: off
LANDSCAPE = replace(
    data_settings.LANDSCAPE, label=N_("The loop minimises"), group=N_("Problem"), chip=False,
    kind=Choice({
        "data": N_("The error of a fit to data"), "formula": N_("A formula"), "losses": N_("I have only the losses")}),
    help=N_("What the loop is meant to do."))
FORMULA = Setting(
    "formula", "f =", Text(MAX_LENGTH), "x^2 + 3y^2 + xy", Part.LOSS_SURFACE,
    when=lambda settings: settings[LANDSCAPE] == "formula", help=N_("Any function of one variable or two."))
LOSS = replace(
    data_settings.LOSS, kind=Choice(LOSSES | {"log": N_("Log loss (two classes)")}),
    help=N_("What the loop minimises. A factor of ½ is detected automatically."))
MISTAKE = Setting(
    "mistake", N_("Example"), Choice(
    {name: one.english_title for name, one in EXAMPLES.items()} | {"none": N_("No mistake")}),
    "accumulated", when=_is_example,
    help=N_("A loop with one common mistake. To check your own loop, paste its output."))
PRINTED = Setting(
    "printed", N_("Your output"), _Output(MAX_TEXT, lines=True), "", Part.RUN | Part.VIEW,
    example=N_("Paste what your loop printed:\niter 3: w=0.52, b=0.11\nEpoch 3, loss: 3.9"),
    help=N_("Losses, parameters or only the final values, in any layout. Empty it to see the examples again."))
START = replace(run_settings.START, when=_has_problem,
    help=N_("The starting parameters, if they are not printed and not zero."))
RATE = replace(run_settings.RATE, when=_has_problem)
STEPS = replace(
    run_settings.STEPS, kind=Number(1, MAX_STEPS, whole=True, blank=N_("auto")), when=_has_problem,
    help=N_("How many updates the loop makes."))
# fmt: on


class CheckPage(CheckedPathPage):
    name, title = "check", N_("Check a loop")
    lead = N_("Choose a common mistake, or paste what your own loop printed.")
    invitation = N_("Paste what your training loop printed, and see its first wrong step.")
    settings = (
        LANDSCAPE, FORMULA, *CHOOSING, LOSS, INTERCEPT, MISTAKE, PRINTED, START, RATE, STEPS, FOCUS, AXES,
        *(one for one in SHOWING if one not in (CURVE, PINS)),
    )  # fmt: skip
    bar = (DATA, FORMULA, MISTAKE, PRINTED)

    def problem_spec(self, settings: Settings, uploads: Uploads, notes: Notes) -> ProblemSpec:
        if settings[LANDSCAPE] == "data":
            dataset = choose_data(settings, uploads, notes, classes=settings[LOSS] == "log")
            key = dataset.key.plus(what="unscaled fit", loss=settings[LOSS], intercept=settings[INTERCEPT])
            fit = cache.remember(key, lambda: fit_of(dataset.data, settings), lambda fit: 4 * fit.x.nbytes)
            return ProblemSpec(fit, key, title_of(dataset, settings), dataset.source, dataset, steps=_EXAMPLE_STEPS)
        if not _has_problem(settings):
            return losses_spec(np.arange(2.0))  # The check reads the losses, and `adjust_runs` puts them in its place.
        if not settings[FORMULA]:
            raise InputError(_("Type the function that the loop minimises, in one variable or two."))
        try:
            return replace(formula_spec(settings[FORMULA], 1), steps=_EXAMPLE_STEPS)
        except TwoVariablesError:
            return replace(formula_spec(settings[FORMULA], 2), steps=_EXAMPLE_STEPS)

    def roles(self, settings: Settings) -> list[RunRole]:
        right, theirs = super().roles(settings)
        return [right, replace(theirs, title=_("This loop")) if _is_example(settings) else theirs]

    def check(self, run_set: RunSet) -> Check:
        settings, config, problem = run_set.settings, run_set.focus, run_set.spec.problem
        if settings[PRINTED].startswith(TOO_LONG):
            raise InputError(
                _("The output was too long for this link, so it is not here. Paste it again, or empty the box.")
            )

        def checking() -> Check:
            if _is_example(settings):
                return check_example(problem, _example(run_set), config.lr, EXAMPLES.get(settings[MISTAKE]))
            if _has_problem(settings):
                return check(problem, settings[PRINTED], settings[RATE], start=settings[START], steps=settings[STEPS])
            if not settings[PRINTED]:
                raise InputError(_("Paste your losses into the box, with the validation losses if you have them."))
            curve = diagnose_curve(settings[PRINTED])
            return Check(None, None, curve.advice, curve=curve)

        given = settings[RATE], settings[START], settings[STEPS]
        key = config.key.plus(mistake=settings[MISTAKE], printed=cache.digest(settings[PRINTED]), given=given)
        return cache.remember(key, checking, lambda found: 2 * found.path.nbytes + getattr(found.run, "nbytes", 0))

    def adjust_runs(self, run_set: RunSet, uploads: Uploads) -> RunSet:
        """Where their parameters are not known, their losses are shown alone."""
        if (found := self.check(run_set)).curve and len(found.points) < 2:
            return with_losses(run_set, found, found.curve)
        return super().adjust_runs(run_set, uploads)

    def plots(self, run_set: RunSet, picture: Picture) -> list[Plot]:
        if isinstance(picture.problem, RecordedLosses):
            losses = picture.problem.losses
            return [loss_plot(picture, "log" if losses.max() > _WIDE_RANGE * losses.min() > 0 else "linear")]
        return super().plots(run_set, picture)

    def landscape(self, run_set: RunSet, picture: Picture) -> Plot:
        """An example's start can be dragged, unless its history has lost it."""
        movable = _is_example(run_set.settings) and run_set.settings[MISTAKE] != "same-array"
        return Page.landscape(self, run_set, picture) if movable else super().landscape(run_set, picture)

    def adjust_scene(self, run_set: RunSet, picture: Picture, scene: Scene) -> None:
        if isinstance(picture.problem, RecordedLosses):
            scene["verdict"], scene["rule"] = verdict_of(check_of(run_set), self.notes(run_set)), []
            for readout in scene["runs"]:
                readout["fields"] = readout["fields"][1:2]  # The loss, without the stand-in parameter and its gradient.
        else:
            super().adjust_scene(run_set, picture, scene)
        if _is_example(run_set.settings):
            mistake = EXAMPLES.get(run_set.settings[MISTAKE])
            scene["verdict"] = verdict_of(check_of(run_set), [], mistake.code if mistake else "")
            if mistake and picture.asking:  # The question is what this line does.
                scene["rule"] = [[{"text": line, "code": True}] for line in mistake.code.splitlines()]
        elif self.unlinked(run_set.settings):
            note = _("Your output is too long for a link, so only this tab has it.")
            scene["verdict"]["text"].append({"text": f" · {note}", "colour": "@soft"})

    def tables(self, run_set: RunSet, runs: Sequence[Run]) -> list[Block]:
        return [*super().tables(run_set, runs), Maths(equations(run_set.spec.problem))]

    def unlinked(self, settings: Settings) -> dict[str, str]:
        too_long = len(query_of([(PRINTED.name, settings[PRINTED][: MOST_IN_LINK + 1])])) > MOST_IN_LINK
        return {PRINTED.name: settings[PRINTED]} if too_long else {}

    def address(self, settings: Settings) -> str:
        stand_ins = {name: stand_in(text) for name, text in self.unlinked(settings).items()}
        return super().address(settings.with_values(stand_ins))


def _example(run_set: RunSet) -> Array:
    """What a loop with the chosen mistake records. One that overflows at once records that."""
    config, mistake = run_set.focus, EXAMPLES.get(run_set.settings[MISTAKE])
    problem, start, steps = config.spec.problem, config.plan.start, min(config.steps, CHECKED_ROWS)
    if mistake:
        path = mistake.path(problem, start, config.lr, steps)
    else:
        path = finish(recording(make_plan(problem, start), config.lr, steps, lazily=True)).path
    return path if len(path) > 1 else np.vstack([path, np.full(path.shape, np.inf)])


CHECK_PAGE = CheckPage()
