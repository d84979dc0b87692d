"""The data a page fits: a shipped example, a generated line, or an upload."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from gdviz import cache
from gdviz.analysis.generalisation import ExampleSet
from gdviz.checks import InputError
from gdviz.i18n import _, ngettext
from gdviz.page_parts.builtin_datasets import ExampleTable, generated_line, load_example
from gdviz.page_parts.uploads import NoUploadError, Uploads
from gdviz.scenes.rows import DataInfo
from gdviz.settings.data_settings import (
    DATA,
    DIGEST,
    EDITS,
    FEATURES,
    FILE,
    GENERATOR,
    KEEP,
    MULTIPLE,
    POSITIVE,
    READING,
    TARGET,
)
from gdviz.settings.kinds import Number, write
from gdviz.settings.links import Notes
from gdviz.settings.setting import Settings
from gdviz.tables.data import Data, ReadError

if TYPE_CHECKING:
    from gdviz.tables.table import Table

MAX_EDITABLE = 300
Edits = dict[int, tuple[float, ...] | None]  # A row's new features and y, or None if it is removed.


@dataclass(frozen=True)
class Dataset:
    """The chosen columns of a table, with any points moved by hand."""

    source: cache.Key
    table: "Table | ExampleTable"
    features: list[int]
    target: int
    unedited: Data
    edits: Edits

    @property
    def key(self) -> cache.Key:
        """Everything that decides the data."""
        return self.source.plus(edits=write_edits(self.edits))

    @property
    def editable(self) -> bool:
        """Whether points can be dragged: they need a place on a flat plot."""
        data = self.unedited
        if len(data.classes or ()) > 2:
            return False
        return len(self.features) <= (2 if data.classes else 1) and len(data.y) <= MAX_EDITABLE and not data.categories

    @property
    def targets(self) -> list[int]:
        """The columns that could be y."""
        return self.table.labels if self.unedited.classes else self.table.usable

    @property
    def offered(self) -> list[int]:
        """The columns that could be x."""
        return sorted({*self.table.usable, *self.table.text_features} - {self.target})

    @property
    def unused_features(self) -> list[int]:
        """The columns that may help the fit and are not in it. Identifiers and copies of y are not among them."""

        def unused() -> list[int]:
            every = self.table.suggest(None, self.target, bool(self.unedited.classes), every=True)[0]
            return [at for at in every if at not in self.features]

        return cache.remember(self.source.plus(what="unused"), unused) if len(self.offered) > len(self.features) else []

    @property
    def reader(self) -> "Table":
        """A table that knows how these columns are named and written, to read a second file by."""
        from gdviz.tables.reader import read_table

        if not isinstance(self.table, ExampleTable):
            return self.table
        rows = [self.table.names, *self.table.numbers[:2].tolist()]
        return read_table("\n".join(",".join(map(str, row)) for row in rows).encode(), separator=",", header=1)

    @cached_property
    def points(self) -> dict[int, tuple[float, ...]]:
        """Each point of an editable dataset, under the number that edits know it by."""
        rows: Edits = dict(enumerate(map(tuple, np.column_stack([self.unedited.x, self.unedited.y]).tolist())))
        return {row: place for row, place in (rows | self.edits).items() if place is not None}

    @cached_property
    def data(self) -> Data:
        """What is fitted."""
        if not self.edits:
            return self.unedited
        places = np.array(list(self.points.values()))
        return replace(self.unedited, x=places[:, :-1], y=places[:, -1])

    def data_info(self, editing: bool) -> DataInfo:
        """What the data plot should say and mark."""
        data, moved = self.unedited, {row: place for row, place in self.edits.items() if place}
        before = ExampleSet(data.x, data.y) if self.edits else None
        draggable = self.points if editing and self.editable else None
        info = DataInfo(tuple(data.x_is_date), len(data.dropped), before, moved, draggable, len(self.edits))
        return replace(info, names=tuple(data.x_names), classes=data.classes or info.classes)


def open_table(settings: Settings, uploads: Uploads) -> tuple[cache.Key, "Table | ExampleTable"]:
    """The table that the settings name, and a key for it."""
    if settings[DATA] == "generated":
        recipe = [settings[setting] for setting in GENERATOR]
        key = cache.Key.of(generated=tuple(recipe))
        return key, cache.remember(key, lambda: generated_line(*recipe), lambda table: table.numbers.nbytes)
    if settings[DATA] != "upload":
        return cache.Key.of(example=settings[DATA]), load_example(settings[DATA])
    if (upload := uploads.get(settings[DIGEST])) is None:
        if not settings[FILE]:
            raise NoUploadError(_("Upload a file, or paste cells from a spreadsheet."))
        message = _(
            "This link was made with the file “{file}”, but does not contain it. Upload that file, or ask the "
            "sender for it, to see the same run."
        )
        raise NoUploadError(message.format(file=settings[FILE]))
    return cache.Key(upload.id).plus(**settings.values(READING)), upload.table(settings)


def choose_data(
    settings: Settings,
    uploads: Uploads,
    notes: Notes,
    most_features: int | None = None,
    classes: bool = False,
    takes_more: bool = True,
    every_class: bool = False,
) -> Dataset:
    """Take the chosen columns from the table. An impossible choice is replaced, and gets a note.

    A page that `takes_more` takes text, and more than its `most_features` if the visitor has ticked them. With
    `every_class`, y numbers all the classes. Otherwise it is 1 for one of them and 0 for the rest.
    """
    key, table = open_table(settings, uploads)
    x, y = _asked(settings, table, notes, classes)
    takes_all = settings[MULTIPLE]
    if not takes_more:
        x = [at for at in x if at in table.usable]
    elif x and takes_all:
        most_features = None
    if classes and len(x) > (most_features or len(x)):
        note = ngettext(
            "Without multiple=1 in the link, this page takes at most {most} feature.",
            "Without multiple=1 in the link, this page takes at most {most} features.",
            most_features or 0,
        )
        notes[FEATURES.name], x = note.format(most=most_features), []
    suggestion = key.plus(what="suggestion", x=tuple(x), y=y, classes=classes)
    features, target = cache.remember(suggestion, lambda: table.suggest(x or None, y, classes))
    features, keep = features[:most_features], settings[KEEP] or ()
    key = key.plus(x=tuple(features), y=target, keep=keep, classes=classes)

    def select(positive: str) -> Data:
        made = partial(table.select, features, target, keep, classes, positive or None)
        return cache.remember(key.plus(positive=positive), made, lambda data: data.x.nbytes + data.y.nbytes)

    try:
        data = select(settings[POSITIVE])
    except ReadError as error:
        if not settings[POSITIVE]:
            raise
        data, notes[POSITIVE.name] = select(""), str(error)
    if every_class and data.label_numbers is not None:
        key = key.plus(every_class=True)
        data = replace(data, y=data.label_numbers.astype(float), classes=tuple(data.labels))
    if data.classes:
        key = key.plus(one=data.classes[1])
    dataset = Dataset(key, table, features, target, data, {})
    if settings[EDITS] and dataset.editable:
        try:
            return _edited(dataset, settings[EDITS])
        except InputError as error:
            notes[EDITS.name] = str(error)
    return dataset


def _asked(
    settings: Settings, table: "Table | ExampleTable", notes: Notes, classes: bool
) -> tuple[list[int], int | None]:
    """The columns that the settings name, as far as they can be used."""
    asked, y = settings[FEATURES], settings[TARGET]
    x = list(dict.fromkeys(asked or ()))
    targets = table.labels if classes else table.usable
    if y is not None and y not in targets:
        sentence = (
            _("y={value} is not a column of classes in this data, so another was chosen.")
            if classes
            else _("y={value} is not a column of numbers in this data, so another was chosen.")
        )
        notes[TARGET.name], y = sentence.format(value=y), None
    if not all(at in table.usable or at in table.text_features for at in x):
        sentence = _("x={value} is not a column of numbers or categories in this data, so another was chosen.")
        notes[FEATURES.name], x = sentence.format(value=write(x)), []
    if y is None and set(targets) <= set(x):  # One must be left for y.
        y = next((column for column in reversed(x) if column in targets), None)
    return [column for column in x if column != y], y  # y cannot be its own feature.


def _edited(dataset: Dataset, text: str) -> Dataset:
    edited = replace(dataset, edits=read_edits(text, len(dataset.features)))
    if len(edited.points) < 2:
        raise InputError(_("A fit needs at least two points."))
    if dataset.unedited.classes and set(edited.data.y.tolist()) != {0, 1}:
        raise InputError(_("The points must be of class 0 or 1, with at least one of each."))
    return edited


def read_edits(text: str, features: int) -> Edits:
    """Read "3_1.5_2~7": row 3 is at (1.5, 2) and row 7 is removed. A row past the last is a new point."""
    edits: Edits = {}
    for edit in text.split("~"):
        row, *place = edit.split("_")
        if len(place) not in (0, features + 1):
            message = _("edits holds “{edit}”, which is neither a row nor a row with its x and y.")
            raise InputError(message.format(edit=edit[:40]))
        numbers = tuple(Number().read("edits", part) or 0.0 for part in place)
        edits[int(Number(0, 10_000, whole=True).read("edits", row) or 0)] = numbers or None
    return edits


def write_edits(edits: Edits) -> str:
    """The text that `read_edits` reads."""
    return "~".join("_".join(map(write, (row, *(place or ())))) for row, place in edits.items())
