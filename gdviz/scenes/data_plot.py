"""The data with the fit moving over it: a line or a curve for one feature, and shaded classes for two."""

import numpy as np

from gdviz.checks import Array
from gdviz.core.fit import Fit, as_fit, fit_in
from gdviz.i18n import _
from gdviz.numerics.features import sample
from gdviz.scenes import plotly_parts
from gdviz.scenes.picture import Picture, Plot
from gdviz.scenes.plotly_parts import pack, pack_near
from gdviz.scenes.prediction_plots import predicted_plot, residual_plot
from gdviz.scenes.rows import DataInfo
from gdviz.scenes.scatter import CLASS_LOOKS, Scatter
from gdviz.scenes.tracks import CORNERS, Columns, Place
from gdviz.scenes.types import Look, Mark

_ALONG, _ALONG_STILL, _PIXELS = 130, 400, 72  # Points of a moving curve and a still one, and a side of the shading.
_KNOTS = 25  # Along each side, for a model that is no polynomial. It is about one for every three pixels.
_RESIDUALS = 200  # The most examples that are tied to a line.


def data_plots(picture: Picture) -> list[Plot]:
    """The plot of the problem's data, if it has any."""
    if not (fit := fit_in(picture.problem)):
        return []
    return [data_plot(picture, DataInfo(classes=tuple(map(str, np.ravel(fit.classes))) or DataInfo.classes))]


def data_plot(picture: Picture, info: DataInfo, as_curve: bool = False, view: str = "") -> Plot:
    """The plot that suits the model and the number of features. With `as_curve`, even a line is drawn as a curve.

    A `view` of "residuals" or "predictions" asks for that plot instead.
    """
    fit = as_fit(picture.problem)
    features, classes = len(fit.x_names), fit.loss_function.classifies
    if view == "residuals":
        return residual_plot(picture, fit, info)
    if features == 1 and len(info.classes) == 2 and view != "predictions":
        return (curve_plot if as_curve or classes or fit.degree != 1 else line_plot)(picture, fit, info)
    if features == 2 and classes and view != "predictions":
        return boundary_plot(picture, fit, info)
    return predicted_plot(picture, fit, info)


def line_plot(picture: Picture, fit: Fit, info: DataInfo) -> Plot:
    """Each run's line, beside the best. A run on its own shows its residuals, and its line can be dragged."""
    drawn = Scatter(picture, info, (0.06, 0.1) if info.draggable is None else (0.15, 0.5), from_zero=True)
    ends, best, focus = drawn.ends[0], None if picture.asking else fit.optimum, picture.focus

    def through(params: Array, left: float, right: float) -> dict[str, Array]:
        at = plotly_parts.within_reach(fit.predict(params, drawn.inputs(np.array([[left], [right]]))), drawn.ends[1])
        return {"x": np.array([left]), "y": at[:, 0], "x2": np.array([right]), "y2": at[:, 1]}

    def still(background: Columns) -> list[Mark]:
        dotted: Look = {"colour": "@soft", "width": 1.5, "dash": True}
        line = [] if best is None else [background.mark("segment", through(best[None], *ends), **dotted)]
        return drawn.dots(background) + line

    marks = [track.mark("segment", through(track.params, *ends), width=2.5) for track in picture.tracks]
    plot = drawn.plot(_("Data and line"), marks, [] if best is None or drawn.editing else [_("dotted: best line")])
    plot.still, plot.weight = still, 1.15
    if len(picture.tracks) == 1:
        x, y = drawn.places(drawn.training)[:, None, sample(len(drawn.training.y), _RESIDUALS)]
        ties = through(focus.params, *ends) | {"px": x, "py": y}
        plot.marks.insert(0, focus.mark("ties", ties, width=1, opacity=0.4))
        if not drawn.editing:
            plot.line = focus.mark("segment", through(focus.params, *np.interp([0.18, 0.82], [0, 1], ends)))
    return plot


def curve_plot(picture: Picture, fit: Fit, info: DataInfo) -> Plot:
    """What the fit predicts along its one feature, beside the exact fit."""
    drawn = Scatter(picture, info, (0.04, 0.12 if fit.loss_function.classifies else 0.25))
    exact = None if picture.asking else fit.optimum

    def curve(columns: Columns, params: Array, count: int, look: Look) -> Mark:
        x = np.linspace(*drawn.ends[0], count)
        y = plotly_parts.within_reach(fit.predict(params, drawn.inputs(x[:, None])), drawn.ends[1])
        return columns.mark("line", {"x": x[None], "y": pack_near(y, drawn.ends[1], 8)}, **look)

    def still(background: Columns) -> list[Mark]:
        dotted: Look = {"colour": "@soft", "width": 1.3, "dash": True, "opacity": 0.7}
        line = [] if exact is None else [curve(background, exact[None], _ALONG_STILL, dotted)]
        return line + drawn.dots(background)

    look: Look = {"width": 2.8, "colour": "@ink"} if drawn.classes else {"width": 2.8}
    marks = [curve(track, track.params[picture.frames], _ALONG, look) for track in picture.tracks]
    plot = drawn.plot(_("Data and curve"), marks, [] if exact is None else [_("dotted: exact fit")])
    plot.still = still
    return plot


def boundary_plot(picture: Picture, fit: Fit, info: DataInfo) -> Plot:
    """The plane, tinted by its likeliest class. Scores are computed on a coarse grid, and the player interpolates."""
    drawn, track = Scatter(picture, info, (0.04, 0.06)), picture.focus
    (left, right), (bottom, top) = box = [plotly_parts.padded(*ends, 0.02) for ends in drawn.ends]
    knots, blend = _interpolation(fit.degree)
    grid = np.stack(np.meshgrid(*(np.interp(knots, [0, 1], ends) for ends in box)), axis=-1).reshape(-1, 2)
    odds = np.atleast_3d(np.nan_to_num(fit.score(track.params[picture.frames], drawn.inputs(grid))))
    scale = np.maximum(abs(odds).max(axis=(1, 2)), 1e-300)  # So that small odds keep their digits, and large ones fit.
    squares = [pack(one, "f4") if fit.degree else pack_near(one, (-1, 1), 0.1) for one in (odds.T / scale).mT]
    corners = dict(zip(CORNERS, np.array([[left], [bottom], [right], [top]]), strict=True))
    looks: list[Look] = [{"colour": look["colour"], "width": 2.2} for look in CLASS_LOOKS]
    if len(squares) == 1:  # Two classes share the log odds of the second.
        looks = [{**looks[1], "below": looks[0]["colour"]}]
    shades = []
    for i, (own, look) in enumerate(zip(squares, looks, strict=False)):
        rivals = {f"rival{k}": square for k, square in enumerate(squares) if k != i}
        place: Place = {**corners, "values": own, **rivals, "scale": scale, "blend": pack(blend, "f4")}
        shades.append(track.mark("shade", place, **look))
    return drawn.plot(_("Data and boundary"), shades, [])


def linear_blend(knots: int, pixels: int) -> Array:
    """In one row, the weights that interpolate each pixel from values at evenly spaced knots."""
    return np.maximum(1 - abs(np.linspace(0, knots - 1, pixels)[:, None] - np.arange(knots)), 0).reshape(1, -1)


def _interpolation(degree: int | None) -> tuple[Array, Array]:
    """Places from 0 to 1, and the weights that give each pixel from the values there. A polynomial comes out exact."""
    if degree is None:
        return np.linspace(0, 1, _KNOTS), linear_blend(_KNOTS, _PIXELS)
    pixels = np.linspace(0, 1, _PIXELS)
    knots = (1 - np.cos(np.linspace(0, np.pi, degree + 1))) / 2  # Chebyshev's, which keep the weights small.
    return knots, (np.vander(pixels, len(knots)) @ np.linalg.inv(np.vander(knots))).reshape(1, -1)
