"""Choosing x, y and the class to predict, and the list of what became of every column of a file."""

from typing import TYPE_CHECKING

from gdviz.i18n import _, ngettext
from gdviz.page_parts.blocks import Block, Button, Control, Option, TextTable, menu, setting_to
from gdviz.page_parts.dataset import Dataset
from gdviz.scenes.plotly_parts import shortened
from gdviz.settings.data_settings import FEATURES, POSITIVE, TARGET
from gdviz.settings.kinds import write
from gdviz.settings.setting import Settings

if TYPE_CHECKING:
    from gdviz.tables.table import Table

LONGEST_NAME = 34  # Of a column in a menu.
_NAMED_VALUES = 6  # The most of a text column's values that the list names.


def column_titles(names: list[str], columns: list[int]) -> dict[int, str]:
    """Names short enough for a menu, numbered where that leaves two alike."""
    short = [shortened(names[i], LONGEST_NAME) for i in columns]
    return {i: name if short.count(name) == 1 else f"{i + 1}: {name}" for i, name in zip(columns, short, strict=True)}


def _chosen(dataset: Dataset) -> dict[str, str]:
    """Every control sets both x and y, so a new x never changes a suggested y."""
    return {FEATURES.name: write(dataset.features), TARGET.name: write(dataset.target)}


def feature_controls(dataset: Dataset, settings: Settings) -> list[Control]:
    """A menu that chooses one feature and, if there are more to choose from, a list that ticks several."""
    setting, chosen = settings.declared[FEATURES.name], _chosen(dataset)
    titles = column_titles(dataset.table.names, dataset.offered)
    one = menu(setting, titles, chosen[FEATURES.name], chosen)
    if len(dataset.features) > 1:
        label = ", ".join(titles[at] for at in dataset.features)
        one["options"].insert(0, Option(value=one["value"], label=label, action=setting_to(chosen)))
    if len(titles) < 2:
        return [one]
    several = menu(setting, titles, chosen[FEATURES.name], chosen, several=True)
    return [one, {**several, "kind": "checklist", "label": _("Add features"), "shortcut": all_features_button(dataset)}]


def all_features_button(dataset: Dataset) -> Button | None:
    """Chooses every column that may help, unless they are all in use."""
    if not dataset.unused_features:
        return None
    every = sorted([*dataset.features, *dataset.unused_features])
    label = ngettext("Use {count} column as x", "Use {count} columns as x", len(every)).format(count=len(every))
    return Button(label=label, action=setting_to(_chosen(dataset) | {FEATURES.name: write(every)}))


def target_controls(dataset: Dataset, settings: Settings) -> list[Control]:
    """A menu of y and, if that has more than two classes, one of the class to tell from the rest."""
    data, also = dataset.unedited, _chosen(dataset) | ({POSITIVE.name: ""} if POSITIVE in settings else {})
    shown = menu(TARGET, column_titles(dataset.table.names, dataset.targets), dataset.target, also)
    # Choosing the only feature as y exchanges the two. A suggested x is suggested anew.
    for option in shown["options"]:
        rest = [column for column in dataset.features if str(column) != option["value"]]
        x = rest or ([dataset.target] if dataset.target in dataset.table.usable else [])
        option["action"]["changes"][FEATURES.name] = write(x) if settings[FEATURES] else "auto"
    if not data.classes or len(data.labels) <= len(data.classes):
        return [shown]
    titles = {one: _("{name} against the rest").format(name=shortened(one, LONGEST_NAME)) for one in data.labels}
    return [shown, menu(POSITIVE, titles, data.classes[1], _chosen(dataset))]


def column_list(table: "Table", dataset: Dataset | None) -> Block:
    """Each column is used, is offered, or has its reason."""
    features, rows = dataset.features if dataset else [], []
    for at, name in enumerate(table.names):
        details = table.obstacle(at)
        if dataset and at == dataset.target:
            use, details = _("used as y"), ""
        elif at in features:
            use = _("used as x")
        else:
            use = _("cannot be used") if details else _("can be added to x")
        if dataset and (values := dataset.unedited.categories.get(name)):
            sentence = ngettext(
                "Text, as {count} column of 0 and 1. The baseline is “{baseline}”.",
                "Text, as {count} columns of 0 and 1. The baseline is “{baseline}”.",
                len(values) - 1,
            )
            details = sentence.format(count=len(values) - 1, baseline=values[0])
        elif values := table.values(at):
            named = [shortened(value, 20) for value in values[:_NAMED_VALUES]]
            named += ["…"] if len(values) > len(named) else []
            sentence = ngettext("Text with {count} value: {values}", "Text with {count} values: {values}", len(values))
            details = sentence.format(count=len(values), values=", ".join(named))
        rows.append([shortened(name), use, details])
    return TextTable(_("Columns"), [[_("Column"), _("Use"), ""], *rows])
