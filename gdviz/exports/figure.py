"""A scene as one Plotly figure for print. It is a plain dict, since a published copy has no Plotly for Python."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import Any

import numpy as np

from gdviz import checks
from gdviz.exports.figure_axes import Axis, Room
from gdviz.exports.figure_plot import LABEL_SIZE, PATHS, FlatPlot, Styles, surface_path, trace_of
from gdviz.exports.figure_text import literal, plain, typeset_caption, typeset_names, width_of, wrapped
from gdviz.i18n import _
from gdviz.jobs import Progress, quietly
from gdviz.page_parts.run_set import RunSet, picture_of
from gdviz.scenes.picture import Picture, Window
from gdviz.scenes.plotly_parts import Ends, pack, shortened
from gdviz.scenes.rescaling import rescaling_arrows
from gdviz.scenes.still import Stroke, colour_of, placed, unpack
from gdviz.scenes.types import Panel, Plotly, Scene

FONT, FONT_SIZE = "Arial, Helvetica, 'Liberation Sans', sans-serif", 14
LINE = 1.3 * FONT_SIZE  # From one line of text to the next, as Plotly sets them.
LEGEND_KEY = 48  # The length of the line beside a run's name.
# By the plots in a row: the width of each, and its box's height.
_CELLS = {1: (600, 370), 2: (460, 310), 3: (350, 260)}
_EDGE, _BAR = 8, 64  # Round the figure, and beside a plot for a colour bar.
_MARGIN = 1.25  # The contour plot, against the smallest box that holds the paths.
_SHAPES = (1.1, 2.2)  # The tallest and the widest that it may be, as width over height.
_DISTANCE = 2.9  # From the camera to a 3-D surface, at which the surface and its axes fit their box.
_MOST_ZOOM = 4  # Into the player's own window, so that a short path keeps some surroundings.
# In grey, runs differ by their dashes and by their markers. Pinned runs have hollow markers.
_DASHES = ("", "9 4", "3 3", "12 3 3 3", "18 5", "6 7", "9 3 2 3 2 3", "2 6", "14 3 7 3", "5 2", "2 2 2 8", "20 3 2 3")
_MARKERS = ("circle", "triangle-up", "square", "diamond", "triangle-down", "star", "cross", "bowtie")


@dataclass(frozen=True)
class Options:
    """What to put in a figure."""

    plot: str | None = None  # The name of the one plot wanted.
    caption: bool = True
    time: float | None = None  # Where the player is paused.
    views: Mapping[str, Plotly] = field(default_factory=dict)  # The zoom or the camera of each plot that has one.

    @classmethod
    def read(cls, message: Mapping[str, Any]) -> "Options":
        time, views = message.get("time"), message.get("views")
        return cls(
            str(message.get("plot") or "") or None,
            message.get("caption") is True,
            None if time is None else checks.number("time", time, 0),
            {name: _read_view(view) for name, view in views.items() if view} if isinstance(views, dict) else {},
        )

    def step_of(self, picture: Picture) -> int:
        """The step that the run in focus has reached."""
        track = picture.focus
        return int(track.steps[-1 if self.time is None else max((track.clock <= self.time).sum() - 1, 0)])


def _read_view(view: Any) -> Plotly:
    """The place of a camera's `eye`, or else the ends of `x` and of `y`."""
    try:
        if "eye" in view:
            return {"eye": np.array([view["eye"][axis] for axis in "xyz"], float)}
        ends = np.array([view["x"], view["y"]], float).reshape(2, 2)
        if np.isfinite(ends).all() and np.ptp(ends, axis=1).all():
            return dict(zip("xy", ends, strict=True))
    except (KeyError, TypeError, ValueError):
        pass
    raise checks.InputError(_("The zoom could not be read. Reset the zoom, and save again."))


@np.errstate(all="ignore")
def framed(run_set: RunSet, wanted: Options, progress: Progress = quietly) -> RunSet:
    """The same runs, with the loss surface cut to their paths and the minima, unless the visitor has chosen a view."""
    if "landscape" in wanted.views:
        return run_set
    picture = picture_of(run_set, progress)
    usual, axes = picture.window, picture.axes
    held = [np.reshape(picture.hints.minima, (-1, len(axes)))]
    held += [] if picture.bottom is None else [picture.bottom[None, axes]]
    held += [np.transpose(usual.ends)] if len(axes) == 1 else []  # A curve needs both its sides.
    for track in picture.all_tracks:
        points = track.points[:, axes]
        is_near = (abs(points - usual.centre) <= (1 if track.diverged else 2) * usual.reach).all(axis=1)
        held += [points[:1], points[is_near], *([] if track.diverged else [points[-1:]])]
    low, high = np.concatenate(held).min(axis=0), np.concatenate(held).max(axis=0)
    reach = np.maximum((high - low) / 2 * (_MARGIN if len(axes) > 1 else 1.04), usual.reach / _MOST_ZOOM)
    window = Window((low + high) / 2, reach, usual.stretched)
    shape = np.clip(reach[0] / reach[-1], *_SHAPES)
    hints = replace(run_set.spec.hints, window=window.scaled(window.filling(shape)))
    focus = replace(run_set.focus, spec=replace(run_set.spec, hints=hints))
    return replace(run_set, configs=[focus if one is run_set.focus else one for one in run_set.configs])


@np.errstate(all="ignore")
def figure_of(picture: Picture, scene: Scene, wanted: Options) -> Plotly:
    """The plots in rows, then the legend, then any caption. A paused step's arrows are first added to the scene."""
    panels, step = scene["panels"], wanted.step_of(picture)
    if step < picture.focus.run.steps and (arrows := rescaling_arrows(picture, picture.working(step))):
        scene["tracks"]["worked"] = arrows["columns"]  # As in the player, they take the place of the usual arrows.
        for panel in [one for one in panels if "start" in one]:
            panel["marks"] = [mark for mark in panel["marks"] if not mark.get("paused")] + arrows["marks"]
    if wanted.plot is not None:
        checks.one_of("plot", wanted.plot, [panel["name"] for panel in panels])
        panels = [panel for panel in panels if panel["name"] == wanted.plot]
    columns = len(panels) if len(panels) in _CELLS else 2
    sheet = _Sheet(picture, scene, wanted, columns, panels)
    for first in range(0, len(panels), columns):
        sheet.add_row(panels[first : first + columns])
    sheet.add_legend()
    if wanted.time is not None:
        sheet.add_paragraph(literal(_("Paused at step {step:,}.").format(step=step)))
    if wanted.caption:
        sheet.add_paragraph(typeset_caption(picture, scene["caption"]))
    return _resolved(sheet.figure())


class _Sheet:
    """A figure that grows downwards. Places are pixels from its top left corner until its height is known."""

    def __init__(self, picture: Picture, scene: Scene, wanted: Options, columns: int, panels: list[Panel]) -> None:
        self.tracks, self.wanted, self.names = scene["tracks"], wanted, typeset_names(picture)
        self.cell, self.box_height = _CELLS[columns]
        self.width, self.height, self.count = columns * self.cell, float(_EDGE), 0
        self.styles, self.titles = _runs(picture, panels)
        self.traces: list[Plotly] = []
        self.texts: list[Plotly] = []
        self.labels: list[Plotly] = []
        self.layout: Plotly = {}
        self.domains: list[tuple[Plotly, str, Ends]] = []  # The owner, key and ends of each upright one.

    def add_row(self, panels: list[Panel]) -> None:
        sides = [self._axis_title(panel, "y", self.box_height) for panel in panels]
        lefts = [self._left_margin(panel, len(side)) for panel, side in zip(panels, sides, strict=True)]
        rights = [_BAR if any("colorbar" in one for one in _traces(panel)) else 2 * _EDGE for panel in panels]
        rooms = [self.cell - left - right for left, right in zip(lefts, rights, strict=True)]
        feet = [self._axis_title(panel, "x", room) for panel, room in zip(panels, rooms, strict=True)]
        notes = [wrapped(literal(one["note"]), LABEL_SIZE, room) for one, room in zip(panels, rooms, strict=True)]
        if self.width == self.cell and "scaleanchor" in (layout := self._view(panels[0])).get("yaxis", {}):
            shape = np.ptp(layout["xaxis"]["range"]) / np.ptp(layout["yaxis"]["range"])
            self.box_height = round(rooms[0] / np.clip(shape, *_SHAPES))  # A plot on its own takes its paths' shape.
        top = self.height + LINE + 1.3 * LABEL_SIZE * max(map(len, notes)) + 6
        for i, panel in enumerate(panels):
            left = i * self.cell + lefts[i]
            self._write([literal(panel["title"])], left, self.height, weight="bold")
            self._write(notes[i], left, self.height + LINE, size=LABEL_SIZE, color="@soft")
            self._add_plot(panel, (left, left + rooms[i]), (top + self.box_height, top), [feet[i], sides[i]])
        dated = any(one["layout"].get("xaxis", {}).get("type") == "date" for one in panels)  # The year takes a line.
        self.height = top + self.box_height + LINE * (1.7 + dated + max(map(len, feet))) + _EDGE

    def _axis_title(self, panel: Panel, name: str, room: float) -> list[str]:
        title = plain(panel["layout"].get(f"{name}axis", {}).get("title", {}).get("text", ""))
        return [self.names[title]] if title in self.names else wrapped(literal(title), FONT_SIZE, room)

    def _left_margin(self, panel: Panel, lines: int) -> float:
        if not (axis := self._view(panel).get("yaxis")):
            return _EDGE
        return 3 * _EDGE + lines * LINE + max(Axis(axis, self.box_height, 0).widest_tick(FONT_SIZE), 2 * FONT_SIZE)

    def _view(self, panel: Panel) -> Plotly:
        """The panel's layout, with the visitor's zoom or camera."""
        layout, view = dict(panel["layout"]), self.wanted.views.get(panel["name"], {})
        if "scene" in layout:
            camera = layout["scene"]["camera"]
            eye = view.get("eye", [*camera["eye"].values()])
            eye = dict(zip("xyz", _DISTANCE / np.linalg.norm(eye) * np.array(eye), strict=True))
            return layout | {"scene": layout["scene"] | {"camera": camera | {"eye": eye}}}
        for name in [name for name in "xy" if name in view]:
            axis, ends = layout[f"{name}axis"], view[name]
            layout[f"{name}axis"] = axis | {"range": np.log10(ends) if axis["type"] == "log" else ends, "dtick": None}
        return layout

    def _add_plot(self, panel: Panel, across: Ends, up: Ends, titles: list[list[str]]) -> None:
        layout, background = self._view(panel), _traces(panel)
        domain = {"x": [end / self.width for end in across]}
        if "scene" in layout:
            marks = placed(self.tracks, panel, self.wanted.time)
            starts = {tuple(place[axis][0, 0] for axis in "xyz") for __, place in marks}
            labels = [dict(zip("xyz", at, strict=True)) | {"text": _("start"), "ax": 0, "ay": -25} for at in starts]
            self.layout["scene"] = layout["scene"] | {"domain": domain, "annotations": labels}
            self.domains.append((domain, "y", (up[0] + 2 * LINE, up[1])))
            paths = [surface_path(place, panel, self.styles[mark["colour"]]) for mark, place in marks]
            self.traces += background + paths
            return
        self.count += 1
        number, room = str(self.count) if self.count > 1 else "", _room(layout, across, up)
        x_name, y_name = f"x{number}", f"y{number}"
        x: Plotly = _axis(layout["xaxis"], room.x, titles[0]) | {"anchor": y_name, "domain": domain["x"]}
        y = _axis(layout["yaxis"], room.y, titles[1]) | {"anchor": x_name}
        x["nticks"] = min(x["nticks"], int(room.x.length / (room.x.widest_tick(FONT_SIZE) + _EDGE)) + 1)
        y |= {"scaleanchor": x_name} if "scaleanchor" in y else {}
        self.layout |= {f"xaxis{number}": x, f"yaxis{number}": y}
        self.domains.append((y, "domain", up))
        panel = {**panel, "layout": {"xaxis": x, "yaxis": y}}
        plot = FlatPlot(placed(self.tracks, panel, self.wanted.time), panel, room, self.styles)
        self.traces += [one | {"xaxis": x_name, "yaxis": y_name} for one in background + plot.traces]
        self.labels += [one | {"xref": x_name, "yref": y_name} for one in plot.labels]

    def add_legend(self) -> None:
        widths = [width_of(title, FONT_SIZE) + LEGEND_KEY + 20 for title in self.titles.values()]
        room = self.width - 2 * _EDGE
        rows = len(widths[:1]) if sum(widths) < room else int(np.ceil(len(widths) / max(room // max(widths), 1)))
        self.layout["legend"] = {"orientation": "h", "x": 0.5, "xanchor": "center", "y": self.height, "yanchor": "top"}
        self.layout["legend"] |= {"itemwidth": LEGEND_KEY, "maxheight": 1, "tracegroupgap": 0, "traceorder": "normal"}
        for colour, title in self.titles.items():
            key = {"mode": "lines+markers", "name": title, "showlegend": True, "legendgroup": colour}
            self.traces.append(trace_of(self.styles[colour]) | key)
        self.height += rows * (LINE + 3) + 1.5 * _EDGE

    def add_paragraph(self, markup: str) -> None:
        lines = wrapped(markup, FONT_SIZE, self.width - 4 * _EDGE)
        self._write(lines, 2 * _EDGE, self.height)
        self.height += LINE * len(lines) + _EDGE

    def _write(self, lines: list[str], left: float, top: float, **font: object) -> None:
        corner = {"x": 0, "y": 1, "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "top"}
        place = corner | {"xshift": left, "yshift": -top}
        if lines:
            self.texts.append({"text": "<br>".join(lines), "align": "left", "font": font, **place})

    def figure(self) -> Plotly:
        height = round(self.height)
        self.layout["legend"]["y"] = 1 - self.layout["legend"]["y"] / height
        for owner, key, ends in self.domains:
            owner[key] = [1 - end / height for end in ends]
        for trace in [one for one in self.traces if "colorbar" in one]:
            across, up = (self.layout[f"{name}axis{trace['xaxis'][1:]}"]["domain"] for name in "xy")
            place = {"x": across[1], "y": up[0], "yanchor": "bottom", "len": up[1] - up[0]}
            trace["colorbar"] = trace["colorbar"] | place
        layout = self.layout | {
            "annotations": [one | {"showarrow": False, "borderpad": 0} for one in self.texts + self.labels],
            "width": self.width,
            "height": height,
            "margin": dict.fromkeys("lrtb", 0) | {"autoexpand": False},
            "font": {"family": FONT, "size": FONT_SIZE, "color": "@ink"},
            "paper_bgcolor": "@paper",
            "plot_bgcolor": "@paper",
            "showlegend": True,
            "template": {},
        }
        return {"data": [{"showlegend": False} | trace for trace in self.traces], "layout": layout}


def _traces(panel: Panel) -> list[Plotly]:
    """What Plotly draws in the player, without the shading between contour lines."""
    return [trace for trace in panel["background"].get("traces", []) if trace["type"] != "contour"]


def _room(layout: Plotly, across: Ends, up: Ends) -> Room:
    room = Room(Axis(layout["xaxis"], *across), Axis(layout["yaxis"], *up))
    if "scaleanchor" in layout["yaxis"]:  # Only on one scale do paths cross the contours squarely.
        unit = max(np.ptp(axis.range) / axis.length for axis in room.axes)
        for axis in room.axes:
            axis.range = axis.range.mean() + unit * axis.length * np.array([-0.5, 0.5])
    return room


def _axis(layout: Plotly, axis: Axis, title: list[str]) -> Plotly:
    """One of the player's axes, as a side of a frame."""
    return layout | {
        "range": axis.range.tolist(),
        "title": {"text": "<br>".join(title), "standoff": 6, "font": {"size": FONT_SIZE}},
        "automargin": False,
        "linecolor": "@soft",
        "mirror": True,
        "ticks": "outside",
        "ticklen": 3,
        "tickangle": 0,
        "nticks": 4 if axis.log else int(axis.length / 50) + 1,
    }


def _runs(picture: Picture, panels: list[Panel]) -> tuple[Styles, dict[str, str]]:
    """The style and the name of each run, and of any other path such as a validation loss, under its colour."""
    marks = [mark for panel in panels for mark in panel["marks"]]
    tracks, pinned = [*picture.tracks, *picture.pins], {pin.colour for pin in picture.pins}
    titles = {track.colour: track.title for track in tracks}
    titles |= {mark["colour"]: mark["label"] for mark in marks if mark["kind"] in PATHS and "label" in mark}
    for colour in [track.colour for track in tracks if track.diverged]:
        titles[colour] = _("{title} (diverges)").format(title=titles[colour])
    styles, nowhere = {}, np.array([np.nan])
    for colour, dashes, marker in zip(titles, cycle(_DASHES), cycle(_MARKERS), strict=False):
        dash, shape = ",".join(f"{length}px" for length in dashes.split()), marker + "-open" * (colour in pinned)
        styles[colour] = Stroke(nowhere, nowhere, colour_of(colour), 1.5 if colour in pinned else 1.8, 3.5, dash, shape)
    drawn = {mark["track"] for mark in marks}
    absent = {track.colour for track in tracks if track.name not in drawn}
    if len(drawn) == 1 and not any(mark["kind"] in PATHS for mark in marks):  # There is nothing to tell apart.
        return styles, {}
    return styles, {colour: literal(shortened(title, 64)) for colour, title in titles.items() if colour not in absent}


def _resolved(value: Any, key: str = "") -> Any:
    """Part of a figure, with its colours filled in and its arrays unpacked."""
    if isinstance(value, dict):
        return unpack(value) if "bdata" in value else {name: _resolved(one, name) for name, one in value.items()}  # type: ignore[arg-type]
    if isinstance(value, list):
        return [_resolved(one, key) for one in value]
    return colour_of(value) if "color" in key and isinstance(value, str) and value.startswith("@") else value


def packed(value: Any) -> Any:
    """A figure with its arrays in the form that plotly.js reads from JSON."""
    if isinstance(value, dict):
        return {name: packed(one) for name, one in value.items()}
    if isinstance(value, list):
        return [*map(packed, value)]
    if isinstance(value, np.ndarray):
        return pack(value) if value.size else []
    return value
