"""The loss over the parameters, with the paths on it: a curve, a contour plot or a 3-D surface."""

from dataclasses import replace

import numpy as np

from gdviz.cache import Key
from gdviz.core.fit import as_fit
from gdviz.i18n import N_, _, ngettext
from gdviz.scenes import path_marks, plotly_parts
from gdviz.scenes.contours import contour_marks, shading
from gdviz.scenes.picture import Picture, Plot
from gdviz.scenes.plotly_parts import pack
from gdviz.scenes.tracks import Columns
from gdviz.scenes.types import Mark, Plotly

_AXIS_TITLES = {
    "none": N_("{name} ({meaning})"),
    "centre": N_("{name} ({meaning}, x centred)"),
    "standardise": N_("{name} ({meaning}, x scaled)"),  # A checked loop may scale by the range or the largest value.
}
_WIDEST, _TALLEST = 4.6, 0.55  # The shapes of panel, as width over height, that a contour plot can fill.


def landscape_plot(picture: Picture, solid: bool = False, field: bool = False, fan: bool = False) -> Plot:
    """The plot that suits the number of parameters."""
    if len(picture.axes) == 1:
        return _curve(picture)
    return _surface(picture) if solid else contour_plot(picture, field, fan)


def _titles(picture: Picture) -> list[str]:
    """Each parameter's name, saying so where the descent runs on scaled data."""
    if not picture.problem.surface.meanings:
        return list(picture.problem.names)
    problem = as_fit(picture.problem)
    meanings = [_("slope"), *problem.meanings[1:]] if len(problem.names) - problem.intercept == 1 else problem.meanings
    return [
        _(_AXIS_TITLES[problem.scaling]).format(name=name, meaning=plotly_parts.shortened(meaning, 30))
        for name, meaning in zip(problem.point_names, meanings, strict=True)
    ]


def _minima(picture: Picture, background: Columns) -> list[Mark]:
    """A labelled cross on each known minimum."""
    problem, places = picture.problem, np.array(picture.hints.minima, dtype=float).reshape(-1, 2)
    if picture.bottom is not None and (problem.surface.unique or len(picture.axes) == 2):
        places = np.transpose([*picture.place(picture.bottom[None]).values()])
    label = _("minimum") if problem.surface.unique else _("one of many minima")
    return [background.mark("cross", {"x": x, "y": y}, colour="@ink", label=label) for x, y in places[..., None]]


def _unpenalised_minimum(picture: Picture, background: Columns) -> list[Mark]:
    """Where the minimum would be with no penalty, with a line to where it is."""
    free, bottom = picture.hints.unpenalised, picture.bottom
    if free is None or bottom is None:
        return []
    place = picture.place(picture.problem.to_point(free)[None])
    return [
        background.mark("segment", place | picture.place(bottom[None], "2"), colour="@ink", width=1.3, dash=True),
        background.mark("cross", place, colour="@soft", width=1.3, label=_("without L2")),
    ]


def _curve(picture: Picture) -> Plot:
    problem, track, ((left, right),) = picture.problem, picture.focus, picture.window.ends
    x = np.linspace(left, right, 401)
    y = picture.loss_over(x[:, None])
    seen = np.append(y[np.isfinite(y)], track.run.loss[0])
    low, high = (seen.min(), seen.max()) if problem.surface.convex else np.quantile(seen, [0.01, 0.85])
    ends = [one.run.loss[-1] for one in picture.tracks if one.run.status == "converged"]
    heights = plotly_parts.padded(min(low, track.run.loss[0], *ends), max(high, track.run.loss[0]), 0.12)
    titles = [_titles(picture)[0], _(problem.loss_name)]

    def still(background: Columns) -> list[Mark]:
        beyond = (right - left) * np.geomspace(0.005, 30, 90)  # A drag may widen the axes.
        wide = np.concatenate([left - beyond[::-1], x, right + beyond])
        place = {"x": wide[None], "y": picture.loss_over(wide[:, None])[None]}
        return [background.mark("line", place, colour="@curve", width=2.5, tip=titles), *_minima(picture, background)]

    reach, at, height = picture.window.reach[0] / 4, track.points[:, 0], track.run.loss[track.steps]
    rise = reach * (picture.sampled_problem.gradient_at(track.points) - picture.sample_bias)[:, 0]
    tangent = {"x": at - reach, "y": height - rise, "x2": at + reach, "y2": height + rise}
    marks = [track.mark("segment", tangent, colour="@slope", width=1.8)]
    marks += [*path_marks.trails(picture), *path_marks.step_arrows(picture)]
    layout = {"xaxis": plotly_parts.axis(titles[0], left, right), "yaxis": plotly_parts.axis(titles[1], *heights)}
    key = picture.key.plus(plot="curve", ends=(left, right))
    plot = Plot("landscape", _("The curve and its tangent"), layout, picture.family, key, marks, still, weight=1.6)
    return _with_start(plot, picture)


def _with_start(plot: Plot, picture: Picture) -> Plot:
    """The plot with its note, and a start that can be moved."""
    start = picture.focus.mark("point", picture.place(picture.focus.points))
    return replace(plot, note=_note(picture), click="start", start=start)


def sample_note(picture: Picture) -> str:
    """How many rows the loss surface was computed from."""
    rows = picture.sampled_problem.rows
    return ngettext("from {rows:,} sampled example", "from {rows:,} sampled examples", rows).format(rows=rows)


def _note(picture: Picture) -> str:
    notes = [] if picture.sampled_problem is picture.problem else [sample_note(picture)]
    if picture.window.stretched:
        notes.append(_("axis scales differ"))
    if len(picture.problem.names) > len(picture.axes):
        notes.append(
            _("a slice through the run's end; the path is projected onto it")
            if picture.bottom is None
            else _("a slice through the minimum; the path is projected onto it")
        )
    return " · ".join(notes)


def _key(picture: Picture) -> Key:
    others = picture.spread(np.zeros(2)).tobytes()
    return picture.key.plus(axes=tuple(picture.axes), ends=tuple(picture.window.ends), other_parameters=others)


def contour_plot(picture: Picture, field: bool = False, fan: bool = False) -> Plot:
    """The contours of the loss over two parameters."""
    window = picture.window
    cover = window.scaled(1.02 * np.maximum(window.filling(_WIDEST), window.filling(_TALLEST)))

    def still(background: Columns) -> list[Mark]:
        arrows = [path_marks.gradient_field(picture, cover, background)] if field else []
        crosses = _minima(picture, background) + _unpenalised_minimum(picture, background)
        return crosses + arrows + contour_marks(picture, cover, background)

    def traces() -> list[Plotly]:
        x, y, loss = picture.grid(cover, *(28 * cover.reach / window.reach).clip(max=80).astype(int))
        fill = {"type": "contour", "x": pack(x), "y": pack(y), "z": pack(shading(picture).shade(loss), "f4")}
        hover = {"customdata": pack(loss), "hovertemplate": "%{x:.4~g}, %{y:.4~g}: %{customdata:.5~g}<extra></extra>"}
        # The contour lines are marks, which can follow a slider. Plotly's own would be at other levels.
        look = {"contours": {"coloring": "heatmap", "start": 9, "end": 9, "size": 1}, "zmin": 0, "zmax": 1.25}
        look |= {"colorscale": [[0, "@low"], [1, "@high"]], "showscale": False, "hoverongaps": False}
        return [fill | hover | look]

    titles = _titles(picture)
    x_axis, y_axis = (
        plotly_parts.axis(titles[axis], *ends) | {"showgrid": False}
        for axis, ends in zip(picture.axes, window.ends, strict=True)
    )
    layout = {"xaxis": x_axis, "yaxis": y_axis | ({} if window.stretched else {"scaleanchor": "x"})}
    marks = [*path_marks.trails(picture), *(path_marks.fan(picture) if fan else ()), *path_marks.step_arrows(picture)]
    view = picture.family, picture.problem.point_names, picture.axes, window.ends
    key = _key(picture).plus(plot="contour", field=field)
    plot = Plot("landscape", _("Contour plot"), layout, view, key, marks, still, traces, weight=1.35)
    return _with_start(plot, picture)


def _surface(picture: Picture) -> Plot:
    problem, window = picture.problem, picture.window
    x, y, loss = picture.grid(window, 61, 51)
    seen = np.append(loss[np.isfinite(loss)], picture.focus.run.loss[0])
    floor, tall = float(seen.min()), not problem.surface.convex and np.ptp(seen) > 100

    def raised(heights: np.ndarray) -> np.ndarray:
        return np.log10(1 + np.maximum(heights - floor, 0)) if tall else heights

    heights = plotly_parts.padded(float(raised(seen.min())), float(raised(seen.max())), 0.02)

    def traces() -> list[Plotly]:
        levels = {"start": heights[0], "end": heights[1], "size": (heights[1] - heights[0]) / 14}
        surface = {"type": "surface", "x": pack(x), "y": pack(y), "z": pack(raised(loss)), "hoverinfo": "skip"}
        return [
            surface
            | {"surfacecolor": pack(shading(picture).shade(loss), "f4"), "showscale": False}
            | {"colorscale": [[0, "@low"], [0.6, "@high"], [1, "@ring"]]}
            | {"lighting": {"ambient": 0.8, "diffuse": 0.35, "specular": 0}}
            | {"contours": {"z": {"show": True, "color": "@ring", "highlight": False, **levels}}}
        ]

    titles = [problem.point_names[axis] for axis in picture.axes]
    titles.append(_("log₁₀(1 + height)") if tall else _(problem.loss_name))
    scene: Plotly = {
        f"{name}axis": {"title": {"text": title}, "range": list(ends), "gridcolor": "@line", "nticks": 5}
        | {"showspikes": False, "zeroline": False}
        for name, title, ends in zip("xyz", titles, [*window.ends, heights], strict=True)
    }
    scene["aspectratio"] = {"x": 1.5, "y": 1.2, "z": 0.7}
    scene["camera"] = {"eye": {"x": -0.75, "y": -1.45, "z": 1.3}, "center": {"z": -0.25}}
    marks = path_marks.trails(picture, lambda points: raised(picture.loss_over(points[:, picture.axes])))
    layout = {"scene": scene, "margin": dict.fromkeys("lrtb", 0)}
    key = _key(picture).plus(plot="surface", heights=heights)
    plot = Plot("landscape", _("3-D surface"), layout, "surface", key, marks, traces=traces, needs_traces=True)
    return replace(plot, weight=1.8, note=_note(picture), hint=_("drag to rotate"))
