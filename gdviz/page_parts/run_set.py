"""From a page's settings to its runs: planning them, running them, and naming them for the plots."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gdviz import cache
from gdviz.analysis import rates
from gdviz.analysis.plan import Plan, make_plan
from gdviz.analysis.run import Run, recording
from gdviz.checks import Array, InputError
from gdviz.core.optimisers import OPTIMISERS
from gdviz.core.schedules import CONSTANT, SCHEDULES, Schedule
from gdviz.i18n import _
from gdviz.jobs import Job, Progress, part_of, quietly
from gdviz.number_format import format_number, format_point
from gdviz.page_parts.dataset import Dataset
from gdviz.page_parts.page import Page, ProblemSpec, RunRole
from gdviz.page_parts.uploads import Uploads
from gdviz.scenes.loss_plot import sweep_plot
from gdviz.scenes.momentum_sweep import can_sweep, momentum_plot
from gdviz.scenes.picture import Picture, Plot
from gdviz.scenes.tracks import Entry
from gdviz.settings import run_settings
from gdviz.settings.data_settings import AXES
from gdviz.settings.kinds import Overlay
from gdviz.settings.links import Notes, read_pairs
from gdviz.settings.run_settings import FIXES, FOCUS, PINS, RATE, START, STEPS, TOL
from gdviz.settings.setting import Part, Settings

SETTLED = ("converged", "hovering")


@dataclass(frozen=True)
class RunConfig:
    """One run to be made. `own` holds the page's settings with those of any fix or pinned run applied."""

    role: RunRole
    own: Settings
    spec: ProblemSpec
    plan: Plan
    lr: float
    usual_lr: float
    steps: int
    clock: Array | None = None  # The time of each row, where that is not its number.

    @property
    def title(self) -> str:
        return self.role.title or _(self.plan.optimiser.title)

    @property
    def key(self) -> cache.Key:
        """Everything that decides its run."""
        plan = self.plan
        draws = plan.is_stochastic and (plan.batch_size, plan.sampling, plan.noise, plan.seed)
        return self.spec.key.plus(
            start=plan.start.tobytes(), draws=draws, optimiser=plan.optimiser, schedule=plan.schedule,
            tol=self.own[TOL], steps=self.steps, lr=self.lr,
        )  # fmt: skip

    @property
    def momentum_rates(self) -> tuple[float, float] | None:
        """The learning rates of its sweep over rate and β, if it can have one. They are the same for every β."""
        if not can_sweep(self.plan, self.steps) or self.own[TOL] is not None:
            return None
        usual = replace(self.plan, optimiser=type(self.plan.optimiser)())
        if limit := rates.exact_limit(usual):  # No β has a limit above 1.5 times this one.
            return limit / 200, 1.6 * limit
        return rates.rate_range(usual, self.spec.rates.get(self.role.name) or rates.automatic_rate(usual))


@dataclass(frozen=True)
class RunSet:
    """All the runs of a page, planned but not yet run."""

    page: Page
    settings: Settings
    configs: list[RunConfig]
    pins: list[RunConfig]
    in_focus: int
    axes: tuple[int, ...] | None

    @property
    def focus(self) -> RunConfig:
        return self.configs[self.in_focus]

    @property
    def spec(self) -> ProblemSpec:
        return self.focus.spec

    @property
    def dataset(self) -> Dataset:
        """The data of a page that is fitting some."""
        if self.spec.dataset is None:
            raise InputError(_("This page is not fitting data."))
        return self.spec.dataset

    def sweep(self, picture: Picture) -> Plot:
        """The run in focus at many learning rates and, if that is asked for and possible, many values of β."""
        config, key = self.focus, self.focus.key.without("lr")
        if self.settings[run_settings.CURVE] == "momentum" and (ends := config.momentum_rates):
            key = key.without("optimiser").plus(optimiser=config.plan.optimiser.name)
            return momentum_plot(picture, ends, config.steps, key)
        return sweep_plot(picture, rates.rate_range(config.plan, config.usual_lr), config.steps, key)

    def named_runs(self, runs: Sequence[Run]) -> list[tuple[str, Run]]:
        """The page's own `runs` and then the pinned ones, under the names that saved files give them."""
        if self.pins:
            return picture_of(self).named_runs
        return [(config.title, run) for config, run in zip(self.configs, runs, strict=True)]


def role_name_of(overlay: Overlay) -> str:
    """The name of the role that an overlay is for."""
    return dict(overlay.pairs).get(FOCUS.name, RunRole().name)


def overlay_values(settings: Settings, overlay: Overlay, role: RunRole, parts: Part) -> dict[str, Any]:
    """The values that an overlay gives. Its `lr` stands for the role's own rate."""
    allowed = {setting.name for setting in settings.deciding(parts)} - {FIXES.name}
    pairs = [(name, text) for name, text in overlay.pairs if name in allowed]
    read = read_pairs(settings, pairs)[0]
    values = read.values(read.declared[name] for name, __ in pairs)
    return ({role.rate.name: None} if RATE.name in values else {}) | values


def fix_for(settings: Settings, role: RunRole) -> dict[str, Any]:
    """The values that a fix has changed for this role alone."""
    overlay = next((one for one in settings[FIXES] if role_name_of(one) == role.name), None)
    return overlay_values(settings, overlay, role, Part.DESCENT | Part.LOSS_SURFACE) if overlay else {}


def in_focus(roles: Sequence[RunRole], settings: Settings) -> int:
    return next((i for i, one in enumerate(roles) if one.name == settings[FOCUS]), 0)


def setting_conflicts(page: Page, settings: Settings, uploads: Uploads) -> Notes:
    """Each setting that does not suit the others, and why. `build_runs` would use its default instead."""
    notes: Notes = {}
    spec = page.problem_spec(settings, uploads, notes)
    _axes(spec, settings, notes)
    for role in page.roles(settings):
        _steps(_plan(spec, settings.with_values(role.overrides), notes), settings, 0, notes)
    for overlaid in (PINS, FIXES):
        for overlay in settings[overlaid]:
            if faults := read_pairs(settings, overlay.pairs)[1]:
                notes[overlaid.name] = next(iter(faults.values()))
    return notes


def build_runs(page: Page, settings: Settings, uploads: Uploads, progress: Progress = quietly) -> RunSet:
    """Work out each run's problem, plan, rate and length. No step is taken yet."""
    roles, spec = page.roles(settings), page.problem_spec(settings, uploads, {})

    def planned(role: RunRole, on: ProblemSpec, own: Settings) -> tuple[Plan, float]:
        plan = _plan(on, own, {})
        if plan.problem.rows:  # Its rate and length may need passes over all the rows.
            key = on.key.plus(what="prepared", problem=id(on.problem), batched=bool(plan.batch_size))
            cache.resume(key, plan.preparing, progress)
        return plan, on.rates.get(role.name) or rates.automatic_rate(plan)

    usual = {one.name: planned(one, spec, settings.with_values(one.overrides)) for one in roles}
    if all(one.rate is RATE for one in roles):  # A shared rate must be safe for every run.
        safest = min(rate for __, rate in usual.values())
        usual = {name: (plan, safest) for name, (plan, __) in usual.items()}
    # Enough for the usual rates, so that a slow rate is seen to be slow.
    length = spec.steps or max(rates.automatic_steps(plan, rate) for plan, rate in usual.values())
    length = min(length, *(plan.max_steps for plan, __ in usual.values()))

    def config(role: RunRole, pinned: Mapping[str, Any], with_fix: Mapping[str, Any]) -> RunConfig:
        """A fix takes priority over the role's overrides, and they take priority over a pinned run's settings."""
        own, on = settings.with_values({**pinned, **with_fix}), spec
        if own is settings and role.name in usual:
            plan, usual_lr = usual[role.name]
        else:
            whole = own.with_values({**role.overrides, **with_fix})
            on = page.problem_spec(whole, uploads, {})
            plan, usual_lr = planned(role, on, whole)
        lr = own[role.rate] or own[RATE] or usual_lr
        return RunConfig(role, own, on, plan, lr, usual_lr, _steps(plan, own, length, {}))

    def pin(overlay: Overlay) -> RunConfig:
        all_roles = page.roles(settings.with_values(overlay_values(settings, overlay, RunRole(), Part.DESCENT)))
        role = next((one for one in all_roles if one.name == role_name_of(overlay)), all_roles[0])
        # Settings that the pinned run does not name keep their present values, including those of a fix.
        pinned = overlay_values(settings, overlay, role, Part.DESCENT)
        with_fix = {name: value for name, value in fix_for(settings, role).items() if name not in pinned}
        return config(role, pinned, with_fix)

    configs, pins = [config(one, {}, fix_for(settings, one)) for one in roles], [*map(pin, settings[PINS])]
    run_set = RunSet(page, settings, configs, pins, in_focus(roles, settings), _axes(spec, settings, {}))
    return page.adjust_runs(run_set, uploads)


def start_of(spec: ProblemSpec, settings: Settings, notes: Notes) -> Array:
    """The start that was asked for, if the problem has a value there, or else the usual one."""
    if settings[START] is not None:
        try:
            return make_plan(spec.problem, settings[START]).start
        except InputError as error:
            notes[START.name] = str(error)
    return rates.usual_start(spec.problem) if spec.start is None else np.array(spec.start, dtype=float)


def _plan(spec: ProblemSpec, settings: Settings, notes: Notes) -> Plan:
    kind = next(kind for kind in OPTIMISERS if kind.name == settings[run_settings.OPTIMISER])
    constants = {name: settings[one] for name, one in run_settings.constants_of(kind).items()}
    return make_plan(
        spec.problem,
        start_of(spec, settings, notes),
        settings[run_settings.BATCH_SIZE],
        settings[run_settings.SAMPLING],
        kind(**constants),
        SCHEDULES[settings[run_settings.SCHEDULE]],
        settings[run_settings.SEED],
        settings[run_settings.NOISE],
    )


def _steps(plan: Plan, settings: Settings, automatic: int, notes: Notes) -> int:
    if (steps := settings[STEPS]) is not None:
        try:
            return plan.check_steps(steps)
        except InputError as error:
            notes[STEPS.name] = str(error)
    return min(automatic, plan.max_steps)


def _axes(spec: ProblemSpec, settings: Settings, notes: Notes) -> tuple[int, ...] | None:
    size, axes = len(spec.problem.names), settings[AXES]
    if axes and (max(axes) >= size or axes[0] == axes[1]):
        notes[AXES.name] = _("axes must be two different parameters, numbered 0 to {last}.").format(last=size - 1)
        return None
    return axes


@dataclass(frozen=True)
class _TruncatedSchedule(Schedule):
    """The first steps of a longer run's schedule."""

    whole: Schedule
    length: int

    def share(self, step: Array, total: int) -> Array:
        return self.whole.share(step, self.length)


def first_steps(run_set: RunSet, effort: float) -> RunSet:
    """The same runs, each cut short at about this much work, to follow a drag."""

    def cut(config: RunConfig) -> RunConfig:
        steps, plan = int(effort / config.plan.effort), config.plan
        if steps >= config.steps:
            return config
        if plan.schedule != CONSTANT:
            plan = replace(plan, schedule=_TruncatedSchedule(plan.schedule, config.steps))
        return replace(config, steps=steps, plan=plan)

    return replace(run_set, configs=[*map(cut, run_set.configs)], pins=[*map(cut, run_set.pins)])


def run_all(configs: Sequence[RunConfig], progress: Progress = quietly) -> list[Run]:
    """The run of each configuration. They are one job, so that finished runs are held while the others go on."""

    def running() -> Job[list[Run]]:
        runs = []
        for i, config in enumerate(configs):
            job = part_of(recording(config.plan, config.lr, config.steps, config.own[TOL]), i, len(configs))
            runs.append(cache.peek(config.key) or (yield from job))
        return runs

    if not configs:
        return []
    key = cache.Key(configs[0].key.upload).plus(runs=tuple(config.key for config in configs))
    runs = cache.resume(key, running, progress, lambda runs: sum(run.nbytes for run in runs))
    for config, run in zip(configs, runs, strict=True):
        if run.nbytes < cache.BUDGET / 100:  # So that tuning one run does not run the others again.
            cache.remember(config.key, lambda run=run: run, lambda run: run.nbytes)  # type: ignore[misc]
    return runs


def picture_of(run_set: RunSet, progress: Progress = quietly, asking: bool = False, aspect: float = 0) -> Picture:
    """Run all the runs, and collect what the plots need."""
    count, spec = len(run_set.configs), run_set.spec
    runs = run_all([*run_set.configs, *run_set.pins], progress)
    entries = [
        Entry(config.role.name, config.title, run, config.key, config.role.style, config.clock)
        for config, run in zip(run_set.configs, runs, strict=False)
    ]
    if run_set.pins and count == 1:
        entries[0] = replace(entries[0], title=_title_among(run_set.focus, run_set.pins))
    pinned = [
        Entry(f"pin{i}", _pin_title(pin, run, run_set.focus, runs[run_set.in_focus], asking), run, pin.key, i)
        for i, (pin, run) in enumerate(zip(run_set.pins, runs[count:], strict=True))
    ]
    return Picture(
        entries, spec.key, spec.title, pinned, run_set.in_focus, spec.hints, run_set.axes, spec.family,
        run_set.page.in_epochs(run_set.settings), asking, aspect, progress,
    )  # fmt: skip


def overshoots(run: Run) -> bool:
    """Whether a run fails to settle, and some step makes its loss rise by more than rounding."""
    rises = ~(np.diff(run.loss) <= 1e-9 * abs(run.loss[:-1]))
    return run.status not in SETTLED and (run.status == "diverged" or bool(rises.any()))


def _pin_title(pin: RunConfig, run: Run, focus: RunConfig, focus_run: Run, asking: bool) -> str:
    """How it differs from the run in focus. A rate that alone stops it settling is too small or too large."""
    rate = format_number(pin.lr, 3)
    only_rate_differs = pin.key.without("lr") == focus.key.without("lr")
    if only_rate_differs and focus_run.status in SETTLED and run.status not in SETTLED and not asking:
        if pin.lr < focus.lr:
            return _("too small: {rate}").format(rate=rate)
        if overshoots(run):
            return _("too large: {rate}").format(rate=rate)
    return _title_among(pin, [focus])


def _title_among(run: RunConfig, others: Sequence[RunConfig]) -> str:
    """Whatever tells a run from any of these others, or else its learning rate."""
    facts = [run.title] if any(other.title != run.title for other in others) else []
    if any((other.plan.start != run.plan.start).any() for other in others):
        facts.append(_("from {start}").format(start=format_point(run.plan.start, 2, 2)))
    for setting in run.own.deciding(Part.RUN):
        is_named = (setting.group or setting.slider) and setting.chip and setting not in (STEPS, run_settings.OPTIMISER)
        if is_named and run.own.applies(setting) and any(other.own[setting] != run.own[setting] for other in others):
            facts.append(setting.describe(run.own[setting]))
    if not facts or any(other.lr != run.lr for other in others):
        facts.append(_("learning rate {rate}").format(rate=format_number(run.lr, 3)))
    return _(", ").join(facts)
