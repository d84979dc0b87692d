"""The scatter plot of the data, over which a line, a curve or a boundary is drawn."""

import numpy as np

from gdviz.analysis.generalisation import ExampleSet
from gdviz.checks import Array
from gdviz.i18n import _, ngettext
from gdviz.scenes import plotly_parts
from gdviz.scenes.picture import Picture, Plot
from gdviz.scenes.plotly_parts import Ends, pack_bits, pack_near, padded
from gdviz.scenes.rows import DataInfo, Drawn
from gdviz.scenes.tracks import SHAPES, Columns, Place
from gdviz.scenes.types import Look, Mark, Plotly

_TAG_PLACES = 10  # The player writes the name of a class at the first of so many of its examples that is free.
_COLOURS = ("@run1", "@run0", "@run2", "@run3", "@run4", "@run5", "@run6", "@run7", "@pin0", "@slope")
CLASS_LOOKS: list[Look] = [{"colour": colour, "shape": SHAPES[i % len(SHAPES)]} for i, colour in enumerate(_COLOURS)]


class Scatter(Drawn):
    """Across is the first feature, and up is the second or else y.

    Each axis has so much `room` at its ends. With `from_zero`, y reaches down to zero if that is near.
    """

    def __init__(self, picture: Picture, info: DataInfo, room: tuple[float, float], from_zero: bool = False) -> None:
        super().__init__(picture, info)
        self.classes, self.editing = self.fit.loss_function.classifies, info.draggable is not None
        self.titles = [*(info.names or self.fit.x_names), self.fit.y_name][:2]
        actual = self.places(self.both)
        x, y = self.places(ExampleSet(info.unedited.x - info.centre, info.unedited.y)) if info.unedited else actual
        y = np.append(y, 0) if from_zero and 0 < y.min() < np.ptp(y) else y
        self.ends = [*map(_steady_range, (x, y), actual, room)]

    def places(self, examples: ExampleSet) -> Array:
        """Across and up, along a new first axis."""
        columns = np.concatenate([examples.x + self.info.centre, examples.y[..., None]], axis=-1)
        return np.moveaxis(columns[..., :2] * self.info.units, -1, 0)

    def _packed(self, examples: ExampleSet) -> Place:
        x, y = map(np.atleast_2d, self.places(examples))
        return {"x": pack_near(x, self.ends[0]), "y": pack_near(y, self.ends[1])}

    def inputs(self, places: Array) -> Array:
        """What the fit takes for these places, whose last axis runs over the features."""
        return places / self.info.units[: places.shape[-1]] - self.info.centre

    def dots(self, background: Columns) -> list[Mark]:
        """Training examples are solid, validation examples are hollow, and one placed by hand is in a diamond."""
        count, marks = len(self.training.y) + len(self.validation.y), []
        size = 5 if self.editing and not self.classes else 4 if count <= 100 else 3.2 if count <= 300 else 2.2
        tip = [] if any(self.info.is_date) else self.titles
        for examples, hollow in ((self.validation, True), (self.training, False)):
            plain: Look = {"colour": "@run1" if hollow else "@ink" if self.info.validation else "@dots"}
            values = range(len(self.info.classes))
            groups = [examples.take(examples.y == value) for value in values] if self.classes else [examples]
            for group, look in zip(groups, CLASS_LOOKS if self.classes else [plain], strict=False):
                x, y = self.places(group)[:, None]
                look = {**look, "size": size, "ring": hollow, "width": 1.1, "opacity": 0.8, "tip": tip}
                marks += [background.mark("point", {"x": x, "y": y}, **look)] if x.size else []
        if self.info.moved:
            x, y = (np.array([place[:2] for place in self.info.moved.values()]) * self.info.units).T[:, None]
            diamond: Look = {"colour": "@ink", "size": 9, "ring": True, "shape": "diamond", "width": 1.3}
            marks.append(background.mark("point", {"x": x, "y": y}, **diamond))
        return marks

    def plot(self, title: str, marks: list[Mark], notes: list[str]) -> Plot:
        """With the batch highlighted, any points to drag and, for classes, the mistakes ringed."""
        picture, info = self.picture, self.info
        if self.batches:
            ring: Look = {"ring": True, "hold": True, "size": 7}
            if self.classes or info.validation:  # There are other round rings.
                ring |= {"size": 8, "shape": "square", "colour": "@slope"}
            marks.append(picture.focus.mark("point", self._packed(self.batches), **ring))
        key = picture.key.plus(plot=title, editing=self.editing, asking=picture.asking)
        plot = Plot("data", title, self._layout(), (picture.family, self.editing), key, marks, self.dots, weight=1.75)
        count = len(info.validation.y) if info.validation else 0
        hollow = ngettext("hollow: {count:,} more, for validation", "hollow: {count:,} more, for validation", count)
        validation = [hollow.format(count=count)] if info.validation else []
        if self.classes:
            zero, one, *more = (plotly_parts.shortened(name, 20) for name in self.info.classes)
            legend = [] if more else [_("▲ {one} · ● {zero}").format(zero=zero, one=one)]
            notes = [*legend, _("circled: misclassified"), *notes]
            self._mark_mistakes(plot)
            plot.marks += self._class_names() if more else []
        plot.note = " · ".join([*notes, self.note, *validation])
        if info.draggable is not None:
            across, up = info.units.tolist()
            plot.points = [(row, place[0] * across, place[1] * up) for row, place in info.draggable.items()]
            adds = _("click adds {name}").format(name="●▲"[info.adds])
            plot.hint = adds if len(self.fit.x_names) == 2 else _("drag; click to add or remove")
            plot.layout["dragmode"] = False
        return plot

    def _layout(self) -> Plotly:
        kinds = ["date" if unit > 1 else "linear" for unit in self.info.units]
        x_axis, y_axis = (plotly_parts.axis(self.titles[i], *self.ends[i], kinds[i]) for i in (0, 1))
        if self.classes and len(self.fit.x_names) == 1:
            name, one = (plotly_parts.shortened(text, 20) for text in (self.fit.y_name, self.info.classes[1]))
            y_axis = plotly_parts.axis(_("P({name} = {one})").format(name=name, one=one), *self.ends[1])
        return {"xaxis": x_axis, "yaxis": y_axis}

    def _class_names(self) -> list[Mark]:
        """Each name stands on one of the examples nearest to the middle of its class."""
        marks = []
        for value in np.unique(self.training.y).astype(int):
            places = self.places(self.training.take(self.training.y == value))
            away = abs(places - np.median(places, axis=1)[:, None]).T @ (1 / np.ptp(self.ends, axis=1))
            x, y = places[:, None, away.argsort()[:_TAG_PLACES]]
            name, colour = plotly_parts.shortened(self.info.classes[value], 20), _COLOURS[value]
            marks.append(self.picture.focus.mark("tag", {"x": x, "y": y}, label=name, colour=colour))
        return marks

    def _mark_mistakes(self, plot: Plot) -> None:
        fit, track, examples, count = self.fit, self.picture.focus, self.both, len(self.training.y)
        scores = fit.score(track.params[self.picture.frames], examples.x)
        wrong = fit.loss_function.predicted_class(scores) != examples.y
        place = {**self._packed(examples), "only": pack_bits(wrong)}
        ring: Look = {"ring": True, "hold": True, "size": 6.5, "width": 1.1, "colour": "@ink", "opacity": 0.75}
        plot.marks.append(track.mark("point", place, **ring))
        name = _("% correct") if count == fit.rows else _("% correct of those drawn")
        if len(self.validation.y):
            name = _("training % correct") if count == fit.rows else _("training % correct of those drawn")
        right = (100 - 100 * wrong[:, :count].mean(axis=1)).round(1)
        meaning = _(
            "The accuracy: the percentage of training examples that are classified correctly. A probability of exactly "
            "0.5 counts as class 1."
        )
        plot.fields = [track.field(name, meaning, right)]


def _steady_range(usual: Array, actual: Array, room: float) -> Ends:
    """A range round the unedited values, which moves only if an edit has left it."""
    low, high = padded(usual.min(), usual.max(), room)
    if low <= actual.min() and actual.max() <= high:
        return low, high
    return padded(min(usual.min(), actual.min()), max(usual.max(), actual.max()), 0.08)
