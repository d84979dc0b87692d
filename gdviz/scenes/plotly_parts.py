"""Arrays packed for the player, and the axes of a Plotly figure."""

import base64
import html

import numpy as np
from numpy.typing import ArrayLike

from gdviz.checks import Array
from gdviz.scenes.types import Packed, Plotly

Ends = tuple[float, float]
HUGE = 1e300  # Anything larger is sent as this, which the player writes as an overflow.
_LONGEST_TITLE = 60
_FAR = 1e5  # Plot heights. A line from so far off is upright to the pixel.
_FURTHEST = 1e9  # Beyond this, the player's sums would lose x beside y.


def pack(values: ArrayLike, dtype: str = "f8") -> Packed:
    """An array in plotly.js's own binary form, which the player reads too."""
    array = np.ascontiguousarray(values, dtype=f"<{dtype}")
    return {"dtype": dtype, "bdata": base64.b64encode(array.data).decode(), "shape": ",".join(map(str, array.shape))}


def pack_near(values: ArrayLike, ends: Ends, spans: float = 2) -> Packed:
    """Many positions in few bytes, to a 65,000th of `ends` and so many `spans` either side. NaN is a gap.

    They take two bytes each if all lie in that range. Otherwise they are sent as floats, so that none is clipped.
    """
    values, room = np.asarray(values), spans * (ends[1] - ends[0])
    low, high = ends[0] - room, ends[1] + room
    step = (high - low) / 65_000 or 1.0
    if ((values < low) | (values > high)).any():
        single = np.finfo(np.float32)
        fits = np.nanmax(abs(values)) < float(single.max) and max(-low, high) * float(single.eps) < step
        return pack(values, "f4" if fits and step > float(single.tiny) else "f8")
    levels = ((values - low) / step).round()
    return {**pack(np.where(np.isnan(levels), 65_535, levels), "u2"), "low": float(low), "step": float(step)}


def within_reach(heights: Array, ends: Ends) -> Array:
    """Lines, one to a row, in numbers that the player can do sums with. No pixel on the plot moves.

    A line whose every point is far off the plot is scaled down whole, so that it crosses the plot where it did.
    """
    above, height = heights - ends[0], ends[1] - ends[0]
    above = above / np.maximum(abs(above).min(axis=1, keepdims=True) / (_FAR * height), 1)
    return ends[0] + above.clip(-_FURTHEST * height, _FURTHEST * height)


def pack_bits(truths: ArrayLike) -> Packed:
    """Pack rows of booleans as 16-bit masks."""
    padded_rows = np.pad(truths, [(0, 0), (0, -np.shape(truths)[1] % 16)])
    return pack(np.packbits(padded_rows, axis=1, bitorder="little").view("<u2"), "u2")


def shortened(name: str, length: int = _LONGEST_TITLE) -> str:
    """A long name with its middle cut, since long names tend to differ at their ends."""
    return name if len(name) <= length else f"{name[: length // 2 - 1]}…{name[-(length // 2) :]}"


def axis(title: str, low: float, high: float, kind: str = "linear") -> Plotly:
    """An axis with a fixed range. The title is escaped, since Plotly reads some HTML."""
    ends = np.log10([low, high]) if kind == "log" else (low, high)
    return {
        "title": {"text": html.escape(shortened(title), quote=False), "standoff": 6},
        "type": kind,
        "range": [float(end) for end in ends],
        "gridcolor": "@grid",
        "linecolor": "@line",
        "showline": True,
        "zeroline": False,
        "automargin": True,
        "nticks": 7,
    } | ({} if kind == "date" else {"exponentformat": "power", "minexponent": 7 if max(abs(low), abs(high)) > 1 else 4})


def log_axis(title: str, low: float, high: float) -> Plotly:
    """A logarithmic axis, labelled at whole powers of ten where it spans a few."""
    decades = np.log10(high) - np.log10(low)
    ticks = {"dtick": int(np.ceil(decades / 6)), "minexponent": 2} if decades >= 2 else {"tickformat": "~g"}
    return axis(title, low, high, "log") | ticks


def padded(low: float, high: float, share: float = 0.06) -> Ends:
    """A range with room at both ends, which is never empty."""
    room = max((high - low) * share, 1e-9 * max(abs(low), abs(high))) if high > low else max(abs(low) * 0.1, 1.0)
    return float(low - room), float(high + room)


def line_trace(x: ArrayLike, y: ArrayLike, colour: str, **style: object) -> Plotly:
    """A Plotly line."""
    trace = {"type": "scatter", "mode": "lines", "x": pack(x), "y": pack(y), "hoverinfo": "skip"}
    return trace | {"line": {"color": colour, "width": 1.5, **style}}
