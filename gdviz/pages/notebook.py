"""Pages for what was made in Python: some runs, or a check. Each belongs to one player, and has no place in the app."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from gdviz import cache
from gdviz.analysis.checking import Check
from gdviz.analysis.plan import make_plan
from gdviz.analysis.run import Run
from gdviz.checks import InputError
from gdviz.core.schedules import schedule_title
from gdviz.i18n import N_, _
from gdviz.number_format import format_number, format_point
from gdviz.page_parts import recorded_path
from gdviz.page_parts.page import Page, ProblemSpec, RunRole
from gdviz.page_parts.run_set import RunConfig, RunSet
from gdviz.page_parts.uploads import Uploads
from gdviz.pages.catalogue import UNLISTED
from gdviz.scenes.data_plot import data_plots
from gdviz.scenes.picture import Picture, Plot, hints_for
from gdviz.scenes.tracks import COLOURS
from gdviz.settings import run_settings
from gdviz.settings.kinds import Choice, Number
from gdviz.settings.links import Notes
from gdviz.settings.run_settings import BATCH_SIZE, CURVE, MAPPING, RATE, START, TOL, constants_of
from gdviz.settings.setting import Setting, Settings, Slider

_SCALINGS = {"none": N_("unscaled"), "centre": N_("centred"), "standardise": N_("standardised")}
# The ways in which runs may differ. A run is named by the first that tells them all apart.
_DIFFERENCES: tuple[Callable[[RunConfig], str], ...] = (
    lambda one: _(one.plan.optimiser.title),
    lambda one: _("batches of {size:,}").format(size=one.plan.batch_size) if one.plan.batch_size else _("full batch"),
    lambda one: _(schedule_title(one.plan.schedule)),
    lambda one: run_settings.NOISE.describe(one.plan.noise),
    lambda one: _(_SCALINGS.get(getattr(one.plan.problem, "scaling", ""), "")),
    lambda one: _("learning rate {rate}").format(rate=format_number(one.lr, 3)),
    lambda one: _("from {start}").format(start=format_point(one.plan.start, 2, 2)),
)


def _constants(config: RunConfig) -> str:
    optimiser = config.plan.optimiser
    described = [one.describe(getattr(optimiser, name)) for name, one in constants_of(type(optimiser)).items()]
    return _(", ").join(described) or _(optimiser.title)


def _names(configs: Sequence[RunConfig]) -> list[str]:
    """Failing any one difference, a run is named by all that sets it apart from the first. Twins get numbers too."""
    for aspect in (*_DIFFERENCES, _constants):
        if len(set(names := [*map(aspect, configs)])) == len(configs):
            return names
    first = configs[0]
    names = [_(", ").join(aspect(one) for aspect in _DIFFERENCES if aspect(one) != aspect(first)) for one in configs]
    names[0] = _(first.plan.optimiser.title) if any(names) else ""
    numbered = [_(", ").join(filter(None, [_("Run {number}").format(number=i), one])) for i, one in enumerate(names, 1)]
    return [name if name and names.count(name) == 1 else twin for name, twin in zip(names, numbered, strict=True)]


def page_for(*given: object) -> Page:
    """The page for some runs, a list of them, or one check."""
    items = [*given[0]] if len(given) == 1 and isinstance(given[0], list | tuple) else [*given]
    runs = [one for one in items if isinstance(one, Run)]
    page: Page
    if len(items) == 1 and isinstance(items[0], Check):
        page = GivenCheck(items[0])
    elif runs and len(runs) == len(items):
        page = GivenRuns(runs)
    else:
        odd = [type(one).__name__ for one in items if not isinstance(one, Run)]
        if odd:
            message = _("show needs one or more runs from descend, or one result of check, and not {kind}.")
            raise InputError(message.format(kind=", ".join(odd[:3])))
        raise InputError(_("show needs one or more runs from descend, or one result of check, but was given nothing."))
    page.name = f"given{secrets.token_hex(8)}"
    UNLISTED[page.name] = page
    return page


def _spec_of(run: Run, key: cache.Key, rates: dict[str, float]) -> ProblemSpec:
    start, hints = tuple(run.plan.start), hints_for(run.problem)
    return ProblemSpec(run.problem, key, "", "given", hints=hints, start=start, steps=1, rates=rates)


class GivenRuns(Page):
    """It shows the given runs, with whatever the sliders and the start have changed."""

    title, lead = N_("Gradient descent"), N_("Drag the start or a slider. Your own run is not changed.")
    offers_fixes = False

    def __init__(self, runs: Sequence[Run]) -> None:
        if len(runs) > COLOURS:
            message = _("At most {most} runs can be shown together, not {count}.")
            raise InputError(message.format(most=COLOURS, count=len(runs)))
        names = list(dict.fromkeys(", ".join(run.problem.names) for run in runs))
        if len(names) > 1:
            message = _("Runs that are shown together need the same parameters, but these have {one} and {other}.")
            raise InputError(message.format(one=names[0], other=names[1]))
        self.runs = {f"run{i}": run for i, run in enumerate(runs)}
        self.tunable = {name: _constant_settings(name, run) for name, run in self.runs.items()}
        self.rates = {name: run_settings.rate_setting(f"lr_{name}", RATE.label) for name in self.runs}
        focus = replace(run_settings.FOCUS, kind=Choice(dict.fromkeys(self.runs, "")), default="run0")
        tunable = [setting for own in self.tunable.values() for setting in own.values()]
        curve = replace(CURVE, default="log" if len(runs) > 1 else "linear")
        self.settings = (START, RATE, *self.rates.values(), *tunable, focus, curve, *MAPPING)

    def lead_for(self, run_set: RunSet | None) -> str:
        is_projected = run_set and self.view(run_set) == "pca"
        return N_("Drag a slider. Your own run is not changed.") if is_projected else self.lead

    def problem_spec(self, settings: Settings, uploads: Uploads, notes: Notes) -> ProblemSpec:
        return self._spec(self.runs[settings[run_settings.FOCUS]])

    def _spec(self, run: Run) -> ProblemSpec:
        first = next(name for name, one in self.runs.items() if one.problem is run.problem)
        return _spec_of(run, cache.Key.of(page=self.name, run=first), {name: one.lr for name, one in self.runs.items()})

    def roles(self, settings: Settings) -> list[RunRole]:
        return [RunRole(name, style=style, rate=rate) for style, (name, rate) in enumerate(self.rates.items())]

    def adjust_runs(self, run_set: RunSet, uploads: Uploads) -> RunSet:
        configs = [self._adjusted(config, run_set.settings) for config in run_set.configs]
        names = _names(configs)
        named = [replace(one, role=replace(one.role, title=name)) for one, name in zip(configs, names, strict=True)]
        return replace(run_set, configs=named)

    def _adjusted(self, config: RunConfig, settings: Settings) -> RunConfig:
        run, tunable = self.runs[config.role.name], self.tunable[config.role.name]
        given = replace(
            config, own=config.own.with_values({TOL.name: run.tol}), spec=self._spec(run), plan=run.plan,
            lr=run.lr, steps=run.planned_steps,
        )  # fmt: skip
        # Until a setting is changed, the given run itself is shown.
        cache.remember(given.key, lambda: run, lambda run: run.nbytes)
        plan, values = run.plan, {name: settings[setting] for name, setting in tunable.items()}
        batch_size = values.pop(BATCH_SIZE.name, None)
        optimiser = replace(plan.optimiser, **values) if values else plan.optimiser
        start = settings[START] or plan.start
        plan = make_plan(run.problem, start, batch_size, plan.sampling, optimiser, plan.schedule, plan.seed, plan.noise)
        return replace(given, plan=plan, lr=config.lr, steps=min(given.steps, plan.max_steps))

    def sliders(self, run_set: RunSet) -> list[Setting[Any]]:
        return list(self.tunable[run_set.focus.role.name].values())

    def plots(self, run_set: RunSet, picture: Picture) -> list[Plot]:
        data = [replace(plot, line=None) for plot in data_plots(picture)]
        return [*data, *super().plots(run_set, picture)]


def _constant_settings(config: str, run: Run) -> dict[str, Setting[Any]]:
    """A slider for each of a run's constants and for its batch size, under the name of what it sets."""
    optimiser = run.plan.optimiser
    tunable: list[Setting[Any]] = [
        replace(one, name=name, default=getattr(optimiser, name)) for name, one in constants_of(type(optimiser)).items()
    ]
    if size := run.plan.batch_size:
        rows = run.problem.rows
        tunable.append(replace(BATCH_SIZE, kind=Number(1, rows, whole=True), default=size, slider=Slider(1, rows)))
    return {one.name: replace(one, name=f"{one.name}_{config}", group="") for one in tunable}


class GivenCheck(recorded_path.CheckedPathPage):
    """The recorded path is fixed, so the slider changes the correct run, to show what another rate would have done."""

    title = N_("Check a loop")
    lead = N_("The green path changes with the learning rate. Your loop's path stays as it was recorded.")
    settings = (RATE, recorded_path.FOCUS)

    def __init__(self, found: Check) -> None:
        if found.run is None or len(found.points) < 2:
            raise InputError(found.advice)
        self.found, self.run = found, found.run

    def problem_spec(self, settings: Settings, uploads: Uploads, notes: Notes) -> ProblemSpec:
        return _spec_of(self.run, cache.Key.of(page=self.name), {one.name: self.run.lr for one in self.roles(settings)})

    def check(self, run_set: RunSet) -> Check:
        return self.found

    def adjust_runs(self, run_set: RunSet, uploads: Uploads) -> RunSet:
        run_set = super().adjust_runs(run_set, uploads)
        right, theirs = run_set.configs
        return replace(run_set, configs=[replace(right, lr=theirs.lr), theirs])
