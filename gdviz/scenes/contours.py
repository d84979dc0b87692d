"""The contour lines of the loss, and their labels."""

from dataclasses import dataclass

import numpy as np

from gdviz.checks import Array
from gdviz.number_format import format_number
from gdviz.scenes.picture import Picture, Window
from gdviz.scenes.plotly_parts import pack_near
from gdviz.scenes.tracks import Columns
from gdviz.scenes.types import Mark

_CONTOURS = 9  # Within the window. They go on at the same spacing beyond it.
_BOWL_POWER = 0.42  # A little under ½, so that a bowl's contours are a little closer near its bottom.
_TURN = np.exp(2j * np.pi * np.arange(120) / 120)
_CIRCLE = _TURN.view(float).reshape(-1, 2)
_SKIP = 4  # Of a smooth loss, only every fourth ray is read.
# The matrix that fills in the others, by a Fourier series. A published copy has no numpy.fft.
_WAVES = _TURN ** np.arange(-15, 16)[:, None]
_FILL = (np.linalg.pinv(_WAVES[:, ::_SKIP]) @ _WAVES).real
# Where the loss is read along each ray, in the window's reaches. Between two, it rises as a power of the distance.
_READINGS = np.array([0.01, 0.04, 0.1, 0.18, 0.3, 0.45, 0.6, 0.8, 1.1, 1.7, 4])
_LONGEST = 5  # In reaches. If the first contour is longer, the few corners of the others would all be out of sight.
_TAG_PLACES = 10  # The player writes a contour's value at the first of so many places that is free.
_GAP = np.full((1, 2), np.nan)


@dataclass(frozen=True)
class Shading:
    """Losses as shades, from 0 at the lowest loss in the window to 1 at the highest.

    Low losses are spread out: by a power for a convex loss, and otherwise by a logarithm that bends at `knee`.
    """

    floor: float
    top: float
    knee: float | None

    def shade(self, loss: Array) -> Array:
        above = np.maximum(loss - self.floor, 0)
        if self.knee is None:
            return (above / self.top) ** _BOWL_POWER
        return np.log1p(above / self.knee) / np.log1p(self.top / self.knee)

    def above(self, shade: Array) -> Array:
        """How far above the floor a shade is."""
        if self.knee is None:
            return self.top * shade ** (1 / _BOWL_POWER)
        return self.knee * np.expm1(shade * np.log1p(self.top / self.knee))


def shading(picture: Picture) -> Shading:
    problem = picture.problem  # A convex loss is highest in a corner, so a few places are enough.
    loss = picture.grid(picture.window, *((5, 5) if problem.surface.convex else (31, 25)))[2]
    loss = loss[np.isfinite(loss)] if np.isfinite(loss).any() else np.zeros(1)
    floor = float(loss.min()) if problem.best_loss is None else problem.best_loss
    top = max(float(loss.max()) - floor, 0) or 1.0
    if problem.surface.convex:
        return Shading(floor, top, None)
    return Shading(floor, top, max(float(np.quantile(loss, 0.04)) - floor, 1e-9 * top))


def contour_marks(picture: Picture, cover: Window, background: Columns) -> list[Mark]:
    """The contour lines over `cover`, and a tag for each level."""
    levels = _levels(shading(picture))
    lines = _along_rays(picture, cover, levels) or _on_a_grid(picture, cover, levels)
    x, y = np.concatenate([_GAP, *lines]).T
    place = {"x": pack_near(x[None], cover.ends[0], 1), "y": pack_near(y[None], cover.ends[1], 1)}
    marks = [background.mark("line", place, colour="@ring", width=1)]
    for level, line in zip(levels[: _CONTOURS + 1], lines, strict=False):
        seen = (line - picture.window.centre) / picture.window.reach
        inside = np.flatnonzero((abs(seen) < 0.93).all(axis=1))
        if inside.size:  # Those up and to the right come first, so that the values tend to line up.
            best = inside[np.argsort(abs(np.angle(seen[inside] @ [1, 1j] * (2 - 1j))))]
            x, y = line[best[:: max(1, len(best) // _TAG_PLACES)]].T
            label = format_number(level, 12)
            marks.append(background.mark("tag", {"x": x[None], "y": y[None]}, label=label, colour="@soft"))
    return marks


def _levels(shades: Shading) -> Array:
    """Evenly spaced shades, each moved to a loss with few digits."""
    exact = shades.floor + shades.above(np.arange(0.8, 2.2 * _CONTOURS) / _CONTOURS)
    exact = exact[np.isfinite(exact)]
    gaps = np.diff(exact, prepend=shades.floor)
    units = 10 ** np.floor(np.log10(gaps[gaps > 0] / 2))
    return np.unique([float(f"{level:.12g}") for level in (exact[gaps > 0] / units).round() * units])


def _along_rays(picture: Picture, cover: Window, levels: Array) -> list[Array]:
    """A convex loss only rises along a ray from its minimum, so a few places on each ray locate every contour.

    That takes far fewer readings than a grid, and is exact for a quadratic. For any other loss this is empty.
    """
    problem, bottom, reach = picture.problem, picture.bottom, picture.window.reach
    if not problem.surface.convex or bottom is None or not (problem.solution and problem.solution.unique):
        return []
    __, steepness, ways = np.linalg.svd(picture.steepness(bottom) * reach)
    rays = _CIRCLE / steepness @ ways  # More of them run along a valley than across it.
    sizes, skip = abs(rays).max(axis=1), _SKIP if problem.surface.smooth else 1
    rays *= reach / sizes[:, None]
    centre, best, read = bottom[picture.axes], problem.solution.best_loss, np.log(_READINGS)
    rises = np.log(picture.loss_over(centre + _READINGS[:, None, None] * rays[::skip]) - best)
    wanted = np.log(levels - best)[:, None]
    inner = (rises[1:-1, None] < wanted).sum(axis=0)  # For each level and ray, the reading before the contour.
    low, high = (np.take_along_axis(rises, at, axis=0) for at in (inner, inner + 1))
    lengths = np.exp(read[inner] + (wanted - low) / (high - low) * np.diff(read)[inner])
    if skip > 1:
        lengths = sizes / (sizes[::skip] / lengths @ _FILL).clip(min=0)
    if not lengths[0].max() < _LONGEST:
        return []
    lengths[lengths > 3 * (cover.reach / reach).max()] = np.nan
    return [np.vstack([line, line[0], _GAP]) for line in centre + lengths[..., None] * rays]


def _on_a_grid(picture: Picture, cover: Window, levels: Array) -> list[Array]:
    from contourpy import contour_generator

    rows = picture.sampled_problem.rows if picture.problem.surface.reads_rows else 0
    fineness = np.clip(300 / np.sqrt(rows or 1), 22, 110)  # Each place costs as much as the rows that it reads.
    sizes = (fineness * cover.reach / picture.window.reach).clip(max=2.4 * fineness).astype(int)
    x, y, loss = picture.grid(cover, *sizes)
    tracer = contour_generator(x, y, np.ma.masked_invalid(loss), line_type="ChunkCombinedNan")
    found = [tracer.lines(level)[0][0] for level in levels]
    return [_GAP if line is None else np.vstack([line, _GAP]) for line in found]
