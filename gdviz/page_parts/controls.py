"""Which control goes where: above the plots, under them as a slider, in a plot's title, or in the sidebar."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from gdviz.analysis.rates import rate_range
from gdviz.i18n import N_, _, ngettext
from gdviz.number_format import format_number
from gdviz.page_parts.blocks import Button, Control, Controls, Scale, control, labelled, menu, setting_to
from gdviz.page_parts.column_choice import LONGEST_NAME, feature_controls, target_controls
from gdviz.page_parts.dataset import Dataset
from gdviz.page_parts.page import Page
from gdviz.page_parts.run_set import RunConfig, RunSet, role_name_of
from gdviz.scenes.loss_plot import CURVES, loss_kinds, nearest_kind
from gdviz.scenes.picture import Picture
from gdviz.scenes.plotly_parts import shortened
from gdviz.scenes.rows import edits_note
from gdviz.settings import run_settings
from gdviz.settings.data_settings import ADDING_ZEROS, AXES, EDITS, FEATURES, KEEP, POINTS, TARGET
from gdviz.settings.kinds import write
from gdviz.settings.setting import Part, Setting, Settings, Slider

_RATE_MARKS = {  # The label and meaning of each mark on the learning rate's slider.
    "best": (N_("best"), N_("Learning rate {rate} converges fastest.")),
    "limit": (N_("limit"), N_("The stability limit is {rate}.")),
}


def bar(page: Page, settings: Settings, run_set: RunSet | None) -> list[Control]:
    """The controls above the plots."""
    return [one for setting in page.bar if settings.applies(setting) for one in _controls(setting, settings, run_set)]


def sliders(run_set: RunSet, marks: dict[str, float]) -> list[Control]:
    """The rate, with these marks on it, and the page's other numbers."""
    if run_settings.RATE in run_set.settings and not run_set.settings.applies(run_settings.RATE):
        return []
    config, rate = run_set.focus, run_set.focus.role.rate
    low, high = rate_range(config.plan, config.usual_lr)
    setting: Setting[Any] = replace(rate, label=run_settings.RATE.label, run_title="", slider=Slider(low, high))
    first = _slider(setting, config.lr, False)
    first["value"] = write(float(f"{config.lr:.6g}"))
    first["scale"]["marks"] = [
        (_(_RATE_MARKS[name][0]), write(float(at)), _(_RATE_MARKS[name][1]).format(rate=format_number(at)))
        for name, at in marks.items()
        if low <= at <= high
    ]
    reset = Button(label=_("auto"), action=setting_to({rate.name: "auto", run_settings.RATE.name: "auto"}))
    first["automatic"] = reset if config.own[rate] or config.own[run_settings.RATE] else None
    if rate is not run_settings.RATE and len(run_set.configs) > 1:
        first["whose"] = config.title
    rest = []
    for setting in run_set.page.sliders(run_set):
        value = config.own[setting]
        if setting.name == run_settings.BATCH_SIZE.name:  # Its largest value is all of the rows.
            rows = run_set.spec.problem.rows
            rest.append(_slider(replace(setting, slider=Slider(1, rows)), min(value or rows, rows), False))
            rest[-1]["value"] = setting.write(value if (value or rows) < rows else None)
        else:
            rest.append(_slider(setting, value, bool(setting.decides & Part.PROBLEM)))
        moved = [one.title for one in run_set.configs if setting.name not in one.role.overrides]
        if len(moved) < len(run_set.configs):
            rest[-1]["whose"] = ", ".join(moved)
    return [first, *rest]


def _slider(setting: Setting[Any], at: float, rescales: bool) -> Control:
    assert setting.slider
    low, high, step = setting.slider.low, setting.slider.high, setting.slider.step
    low, whole = min(low, at) if step or at > 0 else low, getattr(setting.kind, "whole", False)
    scale = Scale(low=low, high=max(high, at), at=at, step=step, whole=whole, rescales=rescales, marks=[])
    return {**labelled(setting, "slider", write(at)), "scale": scale}


def in_titles(run_set: RunSet, picture: Picture) -> dict[str, list[Control]]:
    """The controls in each plot's title, under the plot's name."""
    settings, dataset, kinds = run_set.settings, run_set.spec.dataset, [*loss_kinds(picture), "rate", "sweep"]
    if run_set.focus.momentum_rates:
        kinds.append("momentum")
    kind = nearest_kind(settings[run_settings.CURVE], kinds)
    found = {
        "loss": [menu(run_settings.CURVE, {one: _(CURVES[one]) for one in kinds}, kind)],
        "landscape": _surface_controls(run_set) if run_settings.VIEW in settings and len(picture.axes) > 1 else [],
        "data": [_data_plot_menu(settings, dataset)] if POINTS in settings and dataset else [],
    }
    return found if run_settings.CURVE in settings else {}


def _surface_controls(run_set: RunSet) -> list[Control]:
    """The menu of plots of the loss surface, set to the one that is shown, and the switch for gradient arrows."""
    settings, view = run_set.settings, run_set.page.view(run_set)
    shown, hidden = control(run_settings.VIEW, settings), {"auto"}
    if len(run_set.spec.problem.names) <= 2:
        hidden.add("pca")
    options = [one for one in shown["options"] if one["value"] not in hidden]
    has_arrows = view in ("contour", "pca") and run_settings.FIELD in settings
    arrows = [control(run_settings.FIELD, settings)] if has_arrows else []
    return [{**shown, "options": options, "value": view}, *arrows]


def _data_plot_menu(settings: Settings, dataset: Dataset) -> Control:
    """Only what suits the data. With too many features to draw, the usual plot is that of the predictions."""
    shown, data = control(POINTS, settings), dataset.unedited
    hidden = set() if dataset.editable else {"editable", ADDING_ZEROS}
    usual = "predictions" if len(data.x_names) > (2 if data.classes else 1) else "fixed"
    hidden |= {"fixed"} - {usual}
    options = [one for one in shown["options"] if one["value"] not in hidden]
    return {**shown, "options": options, "value": usual if shown["value"] in hidden else shown["value"]}


def _in_sidebar(page: Page, settings: Settings, run_set: RunSet | None) -> list[Setting[Any]]:
    seen = {setting.name for setting in (*page.bar, *(page.sliders(run_set) if run_set else ()))}
    return [one for one in page.declared if one.group and one.name not in seen and settings.applies(one)]


def sidebar(page: Page, settings: Settings, run_set: RunSet | None) -> list[Controls]:
    """Every other setting that applies, in groups."""
    hidden = _in_sidebar(page, settings, run_set)
    own = run_set.focus.own if run_set and len(run_set.configs) == 1 else settings
    order = list(dict.fromkeys(setting.group for setting in hidden))
    groups = [
        Controls([one for setting in members for one in _controls(setting, own, run_set)], _(heading))
        for heading, members in groupby(sorted(hidden, key=lambda one: order.index(one.group)), lambda one: one.group)
    ]
    if run_set and AXES in settings and len(run_set.spec.problem.names) > 2 and page.view(run_set) != "pca":
        groups.append(Controls(_axes(run_set), AXES.shown_label))
    return [group for group in groups if group.controls]


def chips(page: Page, settings: Settings, run_set: RunSet | None) -> list[Button]:
    """A button to reset each setting that is in the sidebar and not at its default, and each fix."""

    def reset(setting: Setting[Any], label: str, text: str | None = None) -> Button:
        text = setting.write(setting.default) if text is None else text
        return Button(label=label, action=setting_to({setting.name: text}))

    hidden = [one for one in _in_sidebar(page, settings, run_set) if one.chip and not settings.is_default(one)]
    found = [reset(setting, setting.describe(settings[setting])) for setting in hidden]
    if run_set and (dataset := run_set.spec.dataset):
        if dataset.edits:
            found.append(reset(EDITS, edits_note(len(dataset.edits))))
        if kept := len(settings[KEEP] or ()):
            label = ngettext("{count} line restored", "{count} lines restored", kept)
            found.append(reset(KEEP, label.format(count=kept)))
    for config in run_set.configs if run_set else ():
        others = [one for one in settings[run_settings.FIXES] if role_name_of(one) != config.role.name]
        if run_set and len(others) < len(settings[run_settings.FIXES]):
            found.append(reset(run_settings.FIXES, _fix_label(run_set, config), write(others)))
    return found


def _fix_label(run_set: RunSet, config: RunConfig) -> str:
    apart = (run_settings.RATE, run_settings.STEPS, config.role.rate)
    changed = [one for one in run_set.page.declared if config.own[one] != run_set.settings[one] and one not in apart]
    last = ngettext("learning rate {rate}, {steps:,} step", "learning rate {rate}, {steps:,} steps", config.steps)
    what = [one.describe(config.own[one]) for one in changed]
    what.append(last.format(rate=format_number(config.lr), steps=config.steps))
    label = _("Fix for {title} · {what}") if len(run_set.configs) > 1 else _("Fix · {what}")
    return label.format(title=config.title, what=_(", ").join(what))


def _controls(setting: Setting[Any], settings: Settings, run_set: RunSet | None) -> list[Control]:
    """A setting's control, with the runs' automatic value as a hint. Columns get none where there is no choice."""
    if setting.name in (FEATURES.name, TARGET.name):
        dataset = run_set.spec.dataset if run_set else None
        columns = feature_controls if setting.name == FEATURES.name else target_controls
        return columns(dataset, settings) if dataset and _has_choice(dataset) else []
    hint = _(setting.example)
    if run_set and setting.name in (run_settings.STEPS.name, run_settings.START.name):
        value = run_set.focus.steps if setting.name == run_settings.STEPS.name else run_set.focus.plan.start.tolist()
        hint = _("auto: {value}").format(value=write(value)[:30])
    return [control(setting, settings, hint)]


def _has_choice(dataset: Dataset) -> bool:
    return len(dataset.table.usable) > 2 or dataset.source.upload is not None


def _axes(run_set: RunSet) -> list[Control]:
    problem, axes, menus = run_set.spec.problem, run_set.axes or (0, 1), []
    meanings = problem.surface.meanings or problem.names
    titles = {i: f"{name}: {shortened(meanings[i], LONGEST_NAME)}" for i, name in enumerate(problem.names)}
    meaning = N_("The contour plot shows a slice of the loss surface along two of the parameters.")
    for side, label in enumerate((N_("Horizontal axis"), N_("Vertical axis"))):
        shown = menu(replace(AXES, name=f"axis{side}", label=label, help=meaning), titles, axes[side])
        for i, option in enumerate(shown["options"]):
            pair = [i, axes[1 - side] if i != axes[1 - side] else axes[side]]
            option["action"] = setting_to({AXES.name: write(pair[::-1] if side else pair)})
        menus.append(shown)
    return menus
