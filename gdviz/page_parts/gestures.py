"""What the pointer and the player's buttons mean, as new values for settings."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from gdviz import checks
from gdviz.analysis import rates
from gdviz.analysis.fixes import Fix
from gdviz.analysis.plan import make_plan
from gdviz.analysis.run import Run
from gdviz.checks import Array, InputError
from gdviz.core.optimisers import Optimiser
from gdviz.core.problem import Problem
from gdviz.core.schedules import SCHEDULES
from gdviz.i18n import _, ngettext
from gdviz.page_parts.dataset import Dataset, write_edits
from gdviz.page_parts.page import Page
from gdviz.page_parts.run_set import (
    SETTLED,
    RunSet,
    build_runs,
    fix_for,
    in_focus,
    overshoots,
    role_name_of,
    run_all,
    start_of,
)
from gdviz.page_parts.uploads import Uploads
from gdviz.scenes.loss_plot import swept_rates
from gdviz.scenes.momentum_sweep import BETAS
from gdviz.settings.data_settings import ADDING_ZEROS, AXES, EDITS, INTERCEPT, POINTS
from gdviz.settings.kinds import Overlay, write
from gdviz.settings.run_settings import (
    FIXES,
    FOCUS,
    MOST_PINS,
    OPTIMISER,
    PINS,
    RATE,
    SCHEDULE,
    START,
    STEPS,
    constants_of,
)
from gdviz.settings.setting import Part, Settings, Values

PLOT_GESTURES = ("start", "line", "move", "remove")  # Made at a place on a plot, in that plot's coordinates.
RATE_AND_PIN_ACTIONS = ("rate", "rate_and_beta", "pin", "three_rates")
_TRIAL_EFFORT = 60_000  # The longest run that is tried at several rates in answer to one click.
_TOO_SMALL = 20  # Times less than the usual rate.


def plot_gesture_values(page: Page, settings: Settings, uploads: Uploads, gesture: Mapping[str, Any]) -> Values:
    """The values that a click or drag on a plot asks for."""
    roles = page.roles(settings)
    own = settings.with_values(fix_for(settings, roles[in_focus(roles, settings)]))
    spec = page.problem_spec(own, uploads, {})
    problem, dataset, kind = spec.problem, spec.dataset, gesture["kind"]
    x, y = (checks.number(name, gesture.get(name, 0)) for name in "xy")
    if kind in ("start", "line") and START not in settings:
        raise InputError(_("The start cannot be moved on this page."))
    if kind == "start":
        point = problem.to_point(start_of(spec, own, {})).copy()
        axes = list(settings[AXES] or range(min(len(point), 2)))
        point[axes] = [x, y][: len(axes)]
        return _start(problem, problem.to_params(point))
    if dataset is None or (kind == "line" and len(problem.names) != 1 + settings[INTERCEPT]):
        raise InputError(_("There is no line or point to move on this page."))
    unit, up = dataset.data_info(False).units.tolist()
    if kind != "line":
        place = (x / unit, y / up) if kind == "move" else None
        return _edit(dataset, gesture.get("row"), place, settings[POINTS] == ADDING_ZEROS)
    x2, y2 = (checks.number(name, gesture.get(name)) for name in ("x2", "y2"))
    run, rise = (x - x2, y - y2) if settings[INTERCEPT] else (x, y)
    if not run:
        raise InputError(_("The line cannot be vertical."))
    return _start(problem, np.array([rise / run * unit, y - rise / run * x][: len(problem.names)]))


def _start(problem: Problem, params: Array) -> Values:
    """A start with few digits, unless rounding would move it on the plot, as when x is a year."""
    exact = problem.to_point(params)
    for digits in (4, 7, 10, 17):
        vanished = abs(params) < (1e-13 * abs(params).max() if digits == 4 else 0)
        rounded = [float(f"{value:.{digits}g}") for value in np.where(vanished, 0, params)]
        if abs(problem.to_point(np.array(rounded)) - exact).max() <= 1e-3 * abs(exact).max():
            break
    make_plan(problem, rounded)  # Refuses a start outside a formula's domain.
    return {START.name: tuple(rounded)}


def _edit(dataset: Dataset, row: object, place: tuple[float, ...] | None, zeros: bool) -> Values:
    if not dataset.editable:
        raise InputError(_("This data has too many points to edit by hand."))
    if place is None and len(dataset.points) <= 2:
        raise InputError(_("A fit needs at least two points."))
    data = dataset.unedited
    new = max(len(data.y) - 1, *dataset.edits, 0) + 1
    number = new if row is None else checks.whole("row", row, 0, new)
    if place is not None:  # To about a thousandth of the data's spread.
        spreads = np.ptp(np.column_stack([data.x, data.y]), axis=0)
        place = tuple(round(at, 3 - int(np.floor(np.log10(spreads[i] or 1)))) for i, at in enumerate(place))
    if place is not None and data.classes:  # Its height gives its class, unless that is a second feature.
        own = dataset.points[number][-1] if number in dataset.points else float(not zeros)
        by_height = len(dataset.features) == 1 and not (zeros and row is None)
        place = (place[0], float(place[1] > 0.5)) if by_height else (*place[: len(dataset.features)], own)
    edits = dataset.edits | {number: place}
    return {EDITS.name: EDITS.kind.read(EDITS.shown_label, write_edits(edits))}


def rate_and_pin_values(page: Page, settings: Settings, uploads: Uploads, gesture: Mapping[str, Any]) -> Values:
    """The values that a click on the sweep plot, or on a button that pins runs, asks for."""
    run_set = build_runs(page, settings, uploads)
    config = run_set.focus
    if gesture["kind"] == "rate":
        return {config.role.rate.name: _clicked_rate(rates.rate_range(config.plan, config.usual_lr), gesture)}
    if gesture["kind"] == "rate_and_beta":
        return _rate_and_beta(run_set, gesture)
    if gesture["kind"] == "three_rates":
        return _three_rates(run_set)
    if len(settings[PINS]) == MOST_PINS:
        raise InputError(_("{most} runs are pinned, which is the limit. Remove one first.").format(most=MOST_PINS))
    own = config.own.with_values({START.name: tuple(config.plan.start.tolist()), STEPS.name: config.steps})
    pinned = [one for one in own.deciding(Part.DESCENT) if own.applies(one) and not one.name.startswith(RATE.name)]
    texts = {one.name: one.write(own[one]) for one in pinned if one is not FIXES}
    return {PINS.name: (*settings[PINS], _overlay(run_set, texts | {RATE.name: write(config.lr)}))}


def _clicked_rate(ends: tuple[float, float], gesture: Mapping[str, Any]) -> float:
    swept = swept_rates(ends)
    return float(swept[abs(np.log(swept / checks.positive("x", gesture.get("x")))).argmin()])


def _rate_and_beta(run_set: RunSet, gesture: Mapping[str, Any]) -> Values:
    """The run of the cell that was clicked. An automatic number of steps would change with β, so it is set too."""
    config = run_set.focus
    own_beta = f"beta_{config.role.name}"  # In a notebook, each run has its own.
    name = own_beta if own_beta in run_set.settings.declared else "beta"
    if not (ends := config.momentum_rates) or name not in run_set.settings.declared:
        raise InputError(_("This run has no learning rate and β sweep."))
    beta = float(BETAS[abs(BETAS - checks.number("y", gesture.get("y"))).argmin()])
    steps = {} if config.spec.steps or STEPS not in run_set.settings else {STEPS.name: config.steps}
    return {config.role.rate.name: _clicked_rate(ends, gesture), name: beta, **steps}


def _overlay(run_set: RunSet, texts: Mapping[str, str]) -> Overlay:
    role = {FOCUS.name: run_set.focus.role.name} if FOCUS in run_set.settings else {}
    return Overlay(tuple((role | dict(texts)).items()))


def _three_rates(run_set: RunSet) -> Values:
    """A rate that trials show to settle in the steps there are, and pins at one that is too small and one too large.

    The visitor's own pins, the run's fix and the other runs stay as they are.
    """
    config = run_set.focus
    own = [pin for pin in run_set.settings[PINS] if dict(pin.pairs).keys() - {FOCUS.name, RATE.name}]
    if len(own) + 2 > MOST_PINS:
        message = _("This needs two more pinned runs, and the limit is {most}. Remove a pinned run first.")
        raise InputError(message.format(most=MOST_PINS))
    if config.steps * config.plan.effort > _TRIAL_EFFORT:
        raise InputError(_("This run is too long to try at several learning rates. Use fewer steps."))

    def first(rates_to_try: Iterable[float], suits: Callable[[Run], bool], refusal: str) -> float:
        for rate in (float(f"{rate:.3g}") for rate in rates_to_try):
            if suits(run_all([replace(config, lr=rate)])[0]):
                return rate
        raise InputError(refusal.format(steps=config.steps))

    has_fix = bool(fix_for(run_set.settings, config.role))
    usual = [config.usual_lr * factor for factor in (1, 2, 0.5, 4, 0.25, 8)]
    usual.insert(0 if has_fix else len(usual), config.lr)
    refusal = ngettext(
        "No learning rate that was tried reaches the minimum within {steps:,} step, so a good one cannot be "
        "shown. Try the fix first.",
        "No learning rate that was tried reaches the minimum within {steps:,} steps, so a good one cannot be "
        "shown. Try the fix first.",
        config.steps,
    )
    right = first(usual, lambda run: run.status in SETTLED, refusal)
    limit = rates.stability_limit(config.plan, config.plan.origin) or 0
    larger = [1.04 * limit] if limit > right else []
    refusal = _("The loss never rises at any learning rate that was tried, so one that is too large cannot be shown.")
    large = first([*larger, *(right * 3.0**power for power in range(1, 9))], overshoots, refusal)
    smaller = (right / _TOO_SMALL / 3**power for power in range(6))
    refusal = ngettext(
        "Every learning rate that was tried reaches the minimum within {steps:,} step, so one that is too small "
        "cannot be shown.",
        "Every learning rate that was tried reaches the minimum within {steps:,} steps, so one that is too small "
        "cannot be shown.",
        config.steps,
    )
    small = first(smaller, lambda run: run.status not in SETTLED, refusal)
    pins = {PINS.name: (*own, *(_overlay(run_set, {RATE.name: write(rate)}) for rate in (small, large)))}
    shares_rate = any(other.role.rate is config.role.rate for other in run_set.configs if other is not config)
    if right == config.lr:
        return pins
    if shares_rate or has_fix:
        return pins | run_set.settings.read({FIXES.name: with_fix(run_set, {RATE.name: right})})
    return pins | {config.role.rate.name: right}


def with_fix(run_set: RunSet, fix: Fix | Values) -> str:
    """The `FIXES` setting, as text, with these changes added for the run in focus alone."""
    config, fixes = run_set.focus, run_set.settings[FIXES]
    changes = {RATE.name: config.lr, STEPS.name: config.steps} | (fix.changes if isinstance(fix, Fix) else fix)
    if SCHEDULE.name in changes:
        changes[SCHEDULE.name] = next(name for name, one in SCHEDULES.items() if one == changes[SCHEDULE.name])
    if type(optimiser := changes.get(OPTIMISER.name)) is type(config.plan.optimiser):  # Only its constants change.
        del changes[OPTIMISER.name]
        changes |= {one.name: getattr(optimiser, name) for name, one in constants_of(type(optimiser)).items()}
    elif isinstance(optimiser, Optimiser):
        changes[OPTIMISER.name] = optimiser.name
    texts = {name: run_set.settings.declared[name].write(np.asarray(value).tolist()) for name, value in changes.items()}
    earlier = next((dict(one.pairs) for one in fixes if role_name_of(one) == config.role.name), {})
    return write([*(one for one in fixes if role_name_of(one) != config.role.name), _overlay(run_set, earlier | texts)])


def remaining_fixes(page: Page, settings: Settings, values: Values) -> Values:
    """The fixes without the settings that `values` now sets by hand. A fix with nothing left is removed."""
    rate_of = {role.name: role.rate.name for role in page.roles(settings)}
    fixes = []
    for fix in settings[FIXES]:
        gone = set(values) - {FOCUS.name, RATE.name}
        gone |= {RATE.name} if rate_of.get(role_name_of(fix)) in values else set()
        pairs = tuple(pair for pair in fix.pairs if pair[0] not in gone)
        if pairs == fix.pairs or {name for name, __ in pairs} - {FOCUS.name, STEPS.name}:
            fixes.append(Overlay(pairs))
    return {FIXES.name: tuple(fixes)} if tuple(fixes) != settings[FIXES] else {}
