"""Still pictures as SVG, for where Plotly cannot run: a notebook with no kernel, and the home page's cards."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from html import escape

import numpy as np

from gdviz.checks import Array
from gdviz.exports.figure import FONT, FONT_SIZE, LEGEND_KEY, LINE
from gdviz.exports.figure_axes import Axis
from gdviz.exports.figure_text import plain, width_of
from gdviz.scenes.still import Stroke, colour_of, placed, strokes_of
from gdviz.scenes.tracks import Track
from gdviz.scenes.types import Panel, Plotly

_XMLNS = 'xmlns="http://www.w3.org/2000/svg"'
_WIDTH, _HEIGHT = 240, 100  # Of a thumbnail.
_COLOURS, _GREY = ("#d9620f", "#2b8fd0", "#0f9f78"), "#8a97a8"  # These show on both light and dark pages.
_THIN = 1.5  # Only contour lines are thinner.


@np.errstate(all="ignore")
def svg(figure: Plotly) -> str:
    """The figure's lines, dots and text. Its dots come in fewer shapes, and nothing is shaded."""
    layout = figure["layout"]
    width, height = layout["width"], layout["height"]
    axes = {"paper": Axis({"range": [0, 1]}, 0, width)}, {"paper": Axis({"range": [0, 1]}, height, 0)}
    parts = []
    for number in [key.removeprefix("xaxis") for key in layout if key.startswith("xaxis")]:
        across, up = layout[f"xaxis{number}"], layout[f"yaxis{number}"]
        x = axes[0][f"x{number}"] = Axis(across, *axes[0]["paper"].pixels(np.array(across["domain"])))
        y = axes[1][f"y{number}"] = Axis(up, *axes[1]["paper"].pixels(np.array(up["domain"])))
        traces = [one for one in figure["data"] if one.get("xaxis") == f"x{number}" and one["type"] == "scatter"]
        box = f'x="{x.first}" y="{y.last}" width="{x.length:g}" height="{y.length:g}"'
        parts += [
            f"<g>{_frame(box, x, y, across, up)}"
            f'<svg {box} viewBox="{x.first} {y.last} {x.length:g} {y.length:g}" fill="none" stroke-linejoin="round">'
            f"{''.join(_path(one, x.pixels(one['x']), y.pixels(one['y'])) for one in traces)}</svg></g>"
        ]
    for note in layout["annotations"]:
        x, y, font = axes[0][note["xref"]], axes[1][note["yref"]], note["font"]
        left, top = (np.interp(at, on.range, [on.first, on.last]) for at, on in ((note["x"], x), (note["y"], y)))
        left, top = left + note.get("xshift", 0), top - note.get("yshift", 0)
        look = f'font-size="{font.get("size", FONT_SIZE)}" font-weight="{font.get("weight", "normal")}"'
        halo = f'text-anchor="middle" stroke="{layout["paper_bgcolor"]}" stroke-width="4" paint-order="stroke"'
        is_label = "bgcolor" in note
        parts.append(_text(note["text"], left, top + (4 if is_label else 13), f"{look} {halo if is_label else ''}"))
    return (
        f'<svg {_XMLNS} width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="{FONT}" font-size="{FONT_SIZE}" fill="{colour_of("@ink")}">'
        f'<rect width="100%" height="100%" rx="6" fill="{colour_of("@paper")}"/>{"".join(parts)}{_legend(figure)}</svg>'
    )


def thumbnail(tracks: Sequence[Track], panel: Panel) -> str:
    """The last frame of one plot, with no axes or text. Only the runs are in colour."""
    x_axis, y_axis = Axis(panel["layout"]["xaxis"], 0, _WIDTH), Axis(panel["layout"]["yaxis"], _HEIGHT, 0)
    colours = {colour_of(track.colour): colour for track, colour in zip(tracks, _COLOURS, strict=False)}
    marks, shapes = placed({track.name: track.columns for track in tracks}, panel), []
    for stroke in (one for mark, at in marks if not mark.get("hold") for one in strokes_of(mark, at, panel)):
        x, y = x_axis.pixels(stroke.x), y_axis.pixels(stroke.y)
        if stroke.width < _THIN and not stroke.radius:  # Contour lines go on far beyond the plot.
            x = np.where(np.maximum(abs(x / _WIDTH - 0.5), abs(y / _HEIGHT - 0.5)) < 0.6, x, np.nan)
        colour = colours.get(stroke.colour, _GREY)
        shapes.append(
            _svg_path(replace(stroke, colour=colour, width=0.8 * stroke.width, radius=stroke.radius / 2), x, y)
        )
    return f'<svg {_XMLNS} viewBox="0 0 {_WIDTH} {_HEIGHT}" fill="none" stroke-linecap="round">{"".join(shapes)}</svg>'


def image(svg: str, alt: str = "") -> str:
    return f'<img alt="{escape(alt)}" src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}">'


def _text(markup: str, x: float, y: float, look: str = "") -> str:
    lines = enumerate(markup.split("<br>"))
    return "".join(
        f'<text x="{x:.1f}" y="{y:.1f}" dy="{1.3 * i:g}em" {look}>{escape(plain(one))}</text>' for i, one in lines
    )


def _frame(box: str, x: Axis, y: Axis, across: Plotly, up: Plotly) -> str:
    middle, side = 'text-anchor="middle"', up["title"]["text"]
    left = x.first - y.widest_tick(FONT_SIZE) - 14 - LINE * side.count("<br>")
    return "".join([
        f'<rect {box} fill="none" stroke="{across["linecolor"]}"/>',
        *(_text(text, at, y.first + LINE, middle) for at, text in x.ticks()),
        *(_text(text, x.first - 5, at + 4, 'text-anchor="end"') for at, text in y.ticks()),
        _text(across["title"]["text"], (x.first + x.last) / 2, y.first + 2.1 * LINE, middle),
        _text(side, -(y.first + y.last) / 2, left, f'{middle} transform="rotate(-90)"'),
    ])  # fmt: skip


def _svg_path(stroke: Stroke, x: Array, y: Array) -> str:
    """The stroke through these pixels, each written once. A solid dot is a line of no length with a round end."""
    places, radius = np.column_stack([x, y]), stroke.radius
    places = places[(np.diff(places.round(), axis=0, prepend=np.nan) != 0).any(axis=1)]
    seen = np.isfinite(places).all(axis=1)
    joined = np.append(False, seen[:-1]) & (not radius)
    outlines = {
        "x-thin": "m-4-4l8 8m0-8l-8 8",
        "circle-open": f"m0 {radius:g}a{radius:g} {radius:g} 0 1 0-.1 0",
        "triangle-up": f"m0 {-radius:g}l{radius:g} {1.7 * radius:g}h{-2 * radius:g}z",
    }
    outline = outlines.get(stroke.shape, "") if radius else ""
    shape = outline or ("h0" if radius else "")
    route = "".join(
        f"{'ML'[int(join)]}{a:g} {b:g}{shape}" for (a, b), join in zip(places[seen], joined[seen], strict=True)
    )
    width = 2 * radius if radius and not outline else stroke.width
    dashes = f' stroke-dasharray="{stroke.dash}"' if stroke.dash else ""
    fill = f' fill="{stroke.colour}"' if outline.endswith("z") else ""
    return f'<path d="{route}" stroke="{stroke.colour}" stroke-width="{width:g}"{dashes}{fill}/>'


def _path(trace: Plotly, x: np.ndarray, y: np.ndarray) -> str:
    if trace["mode"] == "markers":
        marker = trace["marker"]
        outline, shape = marker["line"], "circle-open" if "name" in trace else marker["symbol"]
        radius = np.min(marker["size"]) / 2
        stroke = Stroke(x, y, outline.get("color", marker["color"]), outline["width"], radius, shape=shape)
    else:
        line = trace["line"]
        stroke = Stroke(x, y, line["color"], line["width"], dash=line.get("dash", "").removeprefix("solid"))
    ends = "butt" if stroke.dash else "round"
    return f'<g opacity="{trace.get("opacity", 1)}" stroke-linecap="{ends}">{_svg_path(stroke, x, y)}</g>'


def _legend(figure: Plotly) -> str:
    layout, parts = figure["layout"], []
    left, top = LINE, (1 - layout["legend"]["y"]) * layout["height"] + LINE / 2
    for trace in [one for one in figure["data"] if one["showlegend"]]:
        length = LEGEND_KEY + width_of(trace["name"], FONT_SIZE) + LINE
        if left + length > layout["width"] + LINE:
            left, top = LINE, top + LINE + 3
        parts += [_path(trace, np.array([left, left + LEGEND_KEY - 6]), np.full(2, top))]
        parts += [_text(trace["name"], left + LEGEND_KEY, top + 4)]
        left += length
    return "".join(parts)
