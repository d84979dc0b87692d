"""Optimisers compared on a standard test function, on a typed function of two variables, or on the data."""

from dataclasses import replace

from gdviz.cache import Key
from gdviz.checks import InputError
from gdviz.formula.grammar import MAX_LENGTH
from gdviz.i18n import N_, _
from gdviz.page_parts.benchmark_functions import LANDSCAPES, Bowl, Landscape, bowl
from gdviz.page_parts.page import Page, ProblemSpec, RunRole
from gdviz.page_parts.run_set import RunSet
from gdviz.page_parts.uploads import Uploads
from gdviz.pages.parabola import formula_spec
from gdviz.pages.variants import VARIANTS_PAGE
from gdviz.scenes.picture import Picture, Plot
from gdviz.scenes.tracks import COLOURS
from gdviz.settings import data_settings, run_settings
from gdviz.settings.data_settings import CHOOSING, DATA, FEATURES, FITTING, TARGET
from gdviz.settings.kinds import Choice, Choices, Number, Text
from gdviz.settings.links import Notes
from gdviz.settings.run_settings import CONSTANTS, CURVE, MAPPING, OPTIMISER, OPTIMISER_TITLES, RUNNING, SHOWING
from gdviz.settings.setting import Part, Setting, Settings, Slider

_TITLES = {"bowl": N_("Quadratic valley")} | {name: one.title for name, one in LANDSCAPES.items()}

# fmt: off
LANDSCAPE = replace(
    data_settings.LANDSCAPE, kind=Choice(_TITLES | {"data": N_("The current data"), "formula": N_("Your own formula")}),
    default="bowl")
NARROWNESS = Setting(
    "narrowness", N_("Condition number"), Number(1, 1e6), 50.0, Part.LOSS_SURFACE, slider=Slider(1, 1000),
    when=lambda settings: settings[LANDSCAPE] == "bowl",
    help=N_(
        "The curvature across the valley divided by the curvature along it. A larger value makes the valley narrower."))
FORMULA = Setting(
    "formula", "f(x, y) =", Text(MAX_LENGTH), "x^2/4 + y^2 + sin(2x)", Part.LOSS_SURFACE,
    when=lambda settings: settings[LANDSCAPE] == "formula",
    help=N_("Any function of two variables, such as x1^2 + 5 x2^2."))
ROLES = replace(run_settings.ROLES, kind=Choices(OPTIMISER_TITLES), default=("plain", "momentum", "adam"))
OWN_RATES = {name: run_settings.own_rate(name, title) for name, title in OPTIMISER_TITLES.items()}
# fmt: on


def on_landscape(spec: ProblemSpec, landscape: Landscape) -> ProblemSpec:
    return replace(
        spec, title=_(landscape.title), hints=landscape.hints, start=landscape.start, steps=landscape.steps,
        rates=landscape.rates,
    )  # fmt: skip


def bowl_spec(narrowness: float) -> ProblemSpec:
    return on_landscape(ProblemSpec(Bowl(narrowness), Key.of(bowl=narrowness), "", "bowl"), bowl(narrowness))


class Optimisers(Page):
    name, title = "optimisers", N_("Optimisers")
    lead = N_(
        "Momentum builds up speed along a valley, and Adam scales each parameter's step. Select a run to change its "
        "settings."
    )
    invitation = N_("Compare momentum, Adam and others, on standard test functions or your own formula.")
    settings = (
        LANDSCAPE, FORMULA, *CHOOSING, ROLES, *OWN_RATES.values(), *FITTING, *RUNNING,
        run_settings.NOISE, run_settings.NOISE_SEED, *CONSTANTS, NARROWNESS, *MAPPING,
        *SHOWING, replace(CURVE, default="log"), replace(run_settings.FOCUS, kind=Choice(OPTIMISER_TITLES),
        default="momentum"),
    )  # fmt: skip
    bar = (LANDSCAPE, FORMULA, DATA, FEATURES, TARGET)

    def lead_for(self, run_set: RunSet | None) -> str:
        if run_set and not {"momentum", "adam"} <= set(run_set.settings[ROLES]):
            return N_("Drag the start or a slider. Pause to see how one step is calculated.")
        return self.lead

    def problem_spec(self, settings: Settings, uploads: Uploads, notes: Notes) -> ProblemSpec:
        name = settings[LANDSCAPE]
        if name == "data":
            return VARIANTS_PAGE.problem_spec(settings, uploads, notes)
        if name == "bowl":
            return bowl_spec(settings[NARROWNESS])
        if name in LANDSCAPES:
            return on_landscape(formula_spec(LANDSCAPES[name].formula, 2), LANDSCAPES[name])
        if not settings[FORMULA]:
            raise InputError(_("Type a formula in two variables, such as x^2 + 5y^2."))
        return formula_spec(settings[FORMULA], 2)

    def roles(self, settings: Settings) -> list[RunRole]:
        """An optimiser that has no colour of its own takes that of one that is not running."""
        styles = {name: style for style, name in enumerate(OPTIMISER_TITLES) if name in settings[ROLES]}
        spare = [style for style in range(COLOURS) if style not in styles.values()]
        return [
            RunRole(name, _(OPTIMISER_TITLES[name]), spare.pop(0) if style >= COLOURS and spare else style,
                    {OPTIMISER.name: name}, OWN_RATES[name])
            for name, style in styles.items()
        ]  # fmt: skip

    def plots(self, run_set: RunSet, picture: Picture) -> list[Plot]:
        return [replace(self.landscape(run_set, picture), weight=1.8), self.loss(run_set, picture)]


OPTIMISERS_PAGE = Optimisers()
