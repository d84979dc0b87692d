"""One parameter: a parabola, or any typed function."""

from collections.abc import Sequence

import numpy as np

from gdviz import cache
from gdviz.analysis.rates import slider_limit
from gdviz.analysis.run import Run
from gdviz.checks import InputError
from gdviz.core.parabola import Parabola
from gdviz.formula.formula import Formula
from gdviz.formula.grammar import MAX_LENGTH, TwoVariablesError
from gdviz.i18n import N_, _
from gdviz.page_parts.blocks import Block, Controls, Heading, Maths, TextTable, control
from gdviz.page_parts.equations import equations
from gdviz.page_parts.page import Page, ProblemSpec
from gdviz.page_parts.run_set import RunSet
from gdviz.page_parts.uploads import Uploads
from gdviz.settings.kinds import Number, Text, query_of, write
from gdviz.settings.links import Notes
from gdviz.settings.run_settings import CONSTANTS, NOISE, NOISE_SEED, OPTIMISER, RUNNING, SHOWING, never
from gdviz.settings.setting import Part, Setting, Settings, Slider

_LOG_ROWS = 10


def _term(name: str, default: float, slider: Slider, meaning: str) -> Setting[float]:
    return Setting(
        name, name, Number(), default, Part.LOSS_SURFACE, help=meaning, slider=slider,
        when=lambda settings: not settings[FORMULA],
    )  # fmt: skip


# fmt: off
FORMULA = Setting(
    "formula", "f(x) =", Text(MAX_LENGTH), "", Part.LOSS_SURFACE, example=N_("ax² + bx + c, or type any function"),
    help=N_("Such as x^4 - 2x^2 + x/2, (w-3)^2 or sin(3x) + x²/5. Leave it empty for the parabola."))
TERMS = (
    _term("a", 1.0, Slider(0.1, 4, 0.01), N_(
        "How sharply ax² + bx + c curves. The stability limit of the learning rate is 1/a.")),
    _term("b", -4.0, Slider(-8, 8, 0.05), N_("Moves the minimum sideways, to −b/2a.")),
    _term("c", -5.0, Slider(-10, 10, 0.05), N_("Moves the whole curve up or down. The steps do not change.")),
)
LOG_FROM = Setting("log_from", N_("From step"), Number(0, 10**6, whole=True), 0, Part.VIEW, when=never)
# fmt: on


def formula_spec(text: str, variables: int) -> ProblemSpec:
    """A typed function."""
    key = cache.Key.of(formula=text, variables=variables)
    return ProblemSpec(cache.remember(key, lambda: Formula(text, variables)), key, text, family=key)


class ParabolaPage(Page):
    name, title = "parabola", N_("Parabola")
    lead = N_(
        "Each step subtracts the learning rate times the gradient. Drag the learning rate past “best”, then past "
        "“limit”."
    )
    invitation = N_("Gradient descent with one parameter. See what the learning rate does.")
    settings = (FORMULA, *TERMS, *RUNNING, NOISE, NOISE_SEED, OPTIMISER, *CONSTANTS, LOG_FROM, *SHOWING)
    bar = (FORMULA,)

    def lead_for(self, run_set: RunSet | None) -> str:
        plan = run_set.focus.plan if run_set else None
        if plan and (plan.optimiser.rule or not slider_limit(plan)):
            return N_("Drag the start or a slider. Pause to see how one step is calculated.")
        return self.lead

    def problem_spec(self, settings: Settings, uploads: Uploads, notes: Notes) -> ProblemSpec:
        if settings[FORMULA]:
            return formula_spec(settings[FORMULA], 1)
        a, b, c = settings.values(TERMS).values()
        terms = [_written(size, power) for size, power in ((a, "x²"), (b, "x"), (c, "")) if size]
        title = (" + ".join(terms) or "0").replace("+ -", "− ").replace("-", "−")
        return ProblemSpec(Parabola(a, b, c), cache.Key.of(parabola=(a, b, c)), title, "parabola")

    def elsewhere(self, settings: Settings, error: InputError) -> str | None:
        query = query_of([(FORMULA.name, settings[FORMULA])])
        return f"/optimisers?{query}" if isinstance(error, TwoVariablesError) else None

    def tables(self, run_set: RunSet, runs: Sequence[Run]) -> list[Block]:
        (run,) = runs
        first = min(run_set.settings[LOG_FROM], run.steps)
        steps = np.unique([*range(first, min(first + _LOG_ROWS, run.steps)), max(run.steps - 1, first), run.steps])
        slope = _("gradient + noise") if run.plan.noise else _("gradient")
        rows = [[_("step"), run.problem.names[0], slope, _(run.problem.loss_name)]]
        for step, before, gradient in zip(steps, [first, *steps], run.gradients(steps), strict=False):
            numbers = run.points[step, 0], gradient[0], run.loss[step]
            if step > before + 1:
                rows.append(["…", "", "", ""])
            rows.append([str(step), *map(_fixed, numbers)])
        log: list[Block] = [Controls([control(LOG_FROM, run_set.settings)]), TextTable(_("Step log"), rows)]
        return [Maths(equations(run.problem)), Heading(_("Step log")), *log]


def _written(coefficient: float, power: str) -> str:
    """A term of a polynomial, without a coefficient of 1."""
    return (write(coefficient).removesuffix("1") if power and abs(coefficient) == 1 else write(coefficient)) + power


def _fixed(value: float) -> str:
    return f"{value:.6f}" if abs(value) < 1e9 else f"{value:.6e}" if np.isfinite(value) else _("no value")


PARABOLA = ParabolaPage()
