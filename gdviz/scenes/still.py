"""One frame of a scene as plain lines and dots, for pictures that have no player to draw them."""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from gdviz.checks import Array
from gdviz.folders import PLAYER
from gdviz.scenes.types import Mark, Packed, Panel

_GAP = 65_535
_FAR = 1000  # Windows away. Nothing further out is seen, and drawing programs overflow on it.
_DOT_SCALE = 0.8  # The data's dots, against their size in the player, whose plots are larger.
_DOTTED = "1.5px,4px"
_SHAPES = {"triangle": "triangle-up", "wedge": "triangle-down"}  # Where Plotly's name is not the player's.
Places = dict[str, Array]  # A mark's columns, with a row for each step so far.


@dataclass(frozen=True)
class Stroke:
    """A line through some places, with gaps at NaN. With a `radius`, it is a dot at each."""

    x: Array
    y: Array
    colour: str
    width: float = 2
    radius: float = 0
    dash: str = ""  # The lengths of its dashes and gaps, as in "6px,4px".
    shape: str = "circle"  # Plotly's name for the shape of its dots.


@cache
def _palette() -> dict[str, str]:
    """The player's light colours, which come first in its style sheet."""
    named = re.findall(r"--gd-(\w+): (#\w{6})", (PLAYER / "player.css").read_text(encoding="utf-8"))
    return dict(reversed(named))


def colour_of(name: str) -> str:
    """The light colour for a name such as "@ink", or "@run0/0.2" with an opacity."""
    name, __, opacity = name[1:].partition("/")
    colour = _palette()[name]
    return f"rgba({','.join(map(str, bytes.fromhex(colour[1:])))},{opacity})" if opacity else colour


def ends_of(panel: Panel, axis: str) -> Array:
    """The range of "x" or "y", in the data's own numbers."""
    layout = panel["layout"][f"{axis}axis"]
    return 10.0 ** np.array(layout["range"]) if layout["type"] == "log" else np.array(layout["range"])


def placed(tracks: dict[str, dict[str, Packed]], panel: Panel, time: float | None = None) -> list[tuple[Mark, Places]]:
    """The marks on a panel that is paused at this time or, with no time, once its runs are over."""
    tracks, found = tracks | {"background": panel["background"]["columns"]}, []
    for mark in panel["background"]["marks"] + panel["marks"]:
        columns, rows = tracks[mark["track"]], None
        if time is None and mark.get("hold") and "only" not in mark["place"]:  # It is about the next step.
            continue
        if time is not None and "clock" in columns and mark["kind"] != "ghost":
            rows = max(int((unpack(columns["clock"]) <= time).sum()), 1)
        place = {axis: np.c_[unpack(columns[name])][:rows] for axis, name in mark["place"].items()}
        found.append((mark, place))
    return found


def strokes_of(mark: Mark, place: Places, panel: Panel) -> list[Stroke]:
    """One mark. A path is two strokes: its line, and a dot at its end."""
    return [_within_reach(stroke, panel) for stroke in _drawn(mark, place, panel)]


@np.errstate(all="ignore")
def _within_reach(stroke: Stroke, panel: Panel) -> Stroke:
    """A place that is too far out is drawn in along the line from its neighbour, or left out if that is too."""
    places, ends = np.column_stack([stroke.x, stroke.y]), np.array([ends_of(panel, axis) for axis in "xy"])
    size = np.ptp(ends, axis=1)
    far = (abs(places - ends.mean(axis=1)) > _FAR * size).any(axis=1)
    near = np.where(far[:, None], np.nan, places)
    gap = np.full((1, 2), np.nan)
    before, after = np.vstack([gap, near[:-1]]), np.vstack([near[1:], gap])
    neighbour = np.where(np.isnan(before), after, before)
    way = places - neighbour
    drawn_in = neighbour + way / np.fmax(abs(way / size).max(axis=1, keepdims=True) / _FAR, 1)
    x, y = np.where(far[:, None], drawn_in, places).T
    return replace(stroke, x=x, y=y)


def unpack(packed: Packed) -> Array:
    values = np.frombuffer(base64.b64decode(packed["bdata"]), packed["dtype"]).astype(float)
    if "step" in packed:
        values = np.where(values == _GAP, np.nan, packed["low"] + packed["step"] * values)
    return values.reshape([int(size) for size in packed["shape"].split(",")])


def _drawn(mark: Mark, place: Places, panel: Panel) -> Iterator[Stroke]:
    kind, colour, width = mark["kind"], colour_of(mark["colour"]), mark.get("width", 2)
    last = {axis: values[-1] for axis, values in place.items()}
    if "only" in last:
        bits = np.unpackbits(last.pop("only").astype("<u2").view("u1"), bitorder="little") > 0
        columns = zip(last, np.broadcast_arrays(*last.values()), strict=True)
        last = {axis: values[bits[: len(values)]] for axis, values in columns}
    dash, shape = _DOTTED if mark.get("dash") else "", _SHAPES.get(name := mark.get("shape", "circle"), name)
    if kind in ("trail", "ghost"):
        x, y = np.broadcast_arrays(place["x"][:, 0], place["y"][:, 0])
        yield Stroke(x, y, colour)
        yield Stroke(x[-1:], y[-1:], colour, radius=4, shape=shape)
    elif kind == "shade":
        yield Stroke(*_border(shade_grid(place)), colour_of("@ink"), width)
    elif kind == "line":
        x, y = np.broadcast_arrays(last["x"], last["y"])
        yield Stroke(x, y, colour, width, dash=dash)
    elif kind in ("segment", "arrow"):
        yield Stroke(*_segments(last["x"], last["y"], last["x2"], last["y2"]), colour, width, dash=dash)
    elif kind == "rule":
        yield Stroke(last["x"].repeat(2), ends_of(panel, "y"), colour, width, dash=dash)
    elif kind in ("point", "cross"):
        x, y = np.broadcast_arrays(last["x"], last["y"])
        shape = "x-thin" if kind == "cross" else f"{shape}-open" if mark.get("ring") else shape
        yield Stroke(x, y, colour, width, _DOT_SCALE * mark.get("size", 6), shape=shape)


def _segments(*ends: Array) -> tuple[Array, Array]:
    """From each x and y to its x2 and y2, with a gap after each."""
    x, y, x2, y2, gaps = np.broadcast_arrays(*ends, np.nan)
    return np.column_stack([x, x2, gaps]).ravel(), np.column_stack([y, y2, gaps]).ravel()


def shade_grid(place: Places) -> Array:
    """The x, y and value of each of a shade's pixels."""
    shade = {axis: values[-1] for axis, values in place.items()}
    few = round(np.sqrt(len(shade["values"])))
    blend = shade["blend"].reshape(-1, few)
    sides = (np.linspace(shade[axis][0], shade[f"{axis}2"][0], len(blend)) for axis in "xy")
    squares = [shade["values"], *(square for name, square in shade.items() if name.startswith("rival"))]
    own, *rivals = shade.get("scale", 1) * blend @ np.reshape(squares, (-1, few, few)) @ blend.T
    return np.stack([*np.meshgrid(*sides), own - np.max(rivals or [0], axis=0)], axis=-1)


def _border(grid: Array) -> tuple[Array, Array]:
    """Where a shade changes its sign: a short line across each cell whose corners differ."""
    corners = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)
    following = np.roll(corners, -1, axis=2)
    crossed = (corners[..., 2] > 0) != (following[..., 2] > 0)
    tails, heads = corners[crossed], following[crossed]
    lines = (tails + (heads - tails) * tails[:, 2:] / (tails[:, 2:] - heads[:, 2:])).reshape(-1, 2, 3)
    x, y, _ = np.pad(lines, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan).reshape(-1, 3).T
    return x, y
