"""Plots that judge a fit with any number of features: predicted against actual, and the residuals."""

import html
from collections.abc import Callable

import numpy as np

from gdviz.analysis.generalisation import ExampleSet
from gdviz.checks import Array
from gdviz.core.fit import Fit
from gdviz.i18n import _
from gdviz.scenes.picture import Picture, Plot
from gdviz.scenes.plotly_parts import Ends, axis, pack_near, padded, shortened
from gdviz.scenes.rows import SHOWN, DataInfo, Drawn
from gdviz.scenes.tracks import Columns, Place
from gdviz.scenes.types import Mark, Packed, Plotly

_FEWEST_ROWS, _MOST_POSITIONS = 150, 90_000  # Every dot moves at every step, so a longer run shows fewer rows.
_JITTER = 0.3  # How far a class's dots are spread sideways, so that they do not hide each other.
_SCRAMBLE = 1000 * np.pi  # Turns a row's features into its own fixed place in that spread.


def predicted_plot(picture: Picture, fit: Fit, info: DataInfo) -> Plot:
    """Each row's prediction over its actual y. The dotted line is a perfect fit or, for classes, a chance of ½.

    With more than two classes, the prediction is the probability of the row's own class.
    """
    count, classes = len(info.classes), fit.loss_function.classifies
    name, ends = shortened(fit.y_name, 40), padded(fit.y.min(), fit.y.max(), 0.25)
    layout = {"xaxis": axis(_("actual {name}").format(name=name), *ends), "yaxis": axis(_("predicted"), *ends)}
    guide, across, up = np.array([ends, ends]), ends, ends
    if classes:
        across, up = (-0.5, count - 0.5), (-0.05, 1.05)
        labels = [html.escape(shortened(one, 20), quote=False) for one in info.classes]
        ticks = {"tickvals": list(range(count)), "ticktext": labels}
        of_one = f"P({shortened(name, 20)} = {shortened(info.classes[1], 20)})"
        layout = {
            "xaxis": axis(_("actual {name}").format(name=name), *across) | ticks,
            "yaxis": axis(of_one if count == 2 else _("probability of the actual class"), *up),
        }
        guide = np.array([across, (0.5, 0.5)])

    def place(rows: ExampleSet, predicted: Array) -> Place:
        if count > 2:
            predicted = (predicted * (rows.y[..., None] == np.arange(count))).sum(axis=-1)
        spread = _JITTER * ((_SCRAMBLE * rows.x.sum(axis=-1)) % 2 - 1) if classes else 0
        return {"x": _packed(rows.y + spread, across), "y": _packed(predicted, up)}

    return _plot(picture, info, _("Predicted and actual"), layout, guide, place)


def residual_plot(picture: Picture, fit: Fit, info: DataInfo) -> Plot:
    """Actual less predicted, over the one feature or else over the prediction. The axes suit the finished fit."""
    track, drawn = picture.focus, Drawn(picture, info)
    end = track.params[0 if track.diverged else -1]
    # It stays still during a drag, but may be wild on validation rows.
    if fit.optimum is not None and not info.validation:
        end = fit.optimum
    judged = drawn.both
    largest = float(abs(judged.y - fit.predict(end, judged.x)).max())
    up = padded(-(size := min(max(largest, 0.01 * np.ptp(fit.y)), 2 * np.ptp(fit.y))), size, 0.15)
    is_single, unit = fit.x.shape[1] == 1, info.units[0]
    if is_single:
        x = (judged.x + info.centre) * unit
        across = padded(x.min(), x.max())
        x_axis = axis((info.names or fit.x_names)[0], *across, "date" if unit > 1 else "linear")
    else:
        predicted = fit.predict(end, drawn.training.x)
        across = padded(predicted.min(), predicted.max(), 0.12)
        x_axis = axis(_("predicted {name}").format(name=shortened(fit.y_name, 40)), *across)

    def place(rows: ExampleSet, predicted: Array) -> Place:
        x = (rows.x + info.centre)[..., 0] * unit if is_single else predicted
        return {"x": _packed(x, across), "y": _packed(rows.y - predicted, up)}

    layout = {"xaxis": x_axis, "yaxis": axis(_("residual: actual − predicted"), *up)}
    return _plot(picture, info, _("Residuals"), layout, np.array([across, (0, 0)]), place)


def _packed(values: Array, ends: Ends) -> Packed:
    """A dot that is far off the plot is sent as one that is nearer, and still off it, which takes fewer bytes."""
    room = 1.9 * (ends[1] - ends[0])
    return pack_near(np.atleast_2d(values).clip(ends[0] - room, ends[1] + room), ends)


def _plot(
    picture: Picture,
    info: DataInfo,
    title: str,
    layout: Plotly,
    guide: Array,
    place: Callable[[ExampleSet, Array], Place],
) -> Plot:
    """Dots that move with the run in focus. Validation examples are hollow, and those of a batch are ringed."""
    track, params = picture.focus, picture.focus.params[picture.frames]
    drawn = Drawn(picture, info, int(np.clip(_MOST_POSITIONS // len(track.steps), _FEWEST_ROWS, SHOWN)))
    predict, notes = drawn.fit.predict, [drawn.note]
    marks = [track.mark("point", place(drawn.training, predict(params, drawn.training.x)), size=3, opacity=0.7)]
    if info.validation:
        at = place(drawn.validation, predict(params, drawn.validation.x))
        marks.append(track.mark("point", at, size=3, ring=True, width=1.1, colour="@run1"))
        notes.append(_("hollow: validation"))
    if drawn.batches:
        at = place(drawn.batches, np.array([*map(predict, params, drawn.batches.x)]))
        marks.append(track.mark("point", at, ring=True, hold=True, colour="@ink", size=7))

    def still(background: Columns) -> list[Mark]:
        return [background.mark("line", {"x": guide[:1], "y": guide[1:]}, colour="@soft", width=1.5, dash=True)]

    key = picture.key.plus(plot=title, guide=guide.tobytes())
    return Plot("data", title, layout, (picture.family, title), key, marks, still, note=" · ".join(notes))
