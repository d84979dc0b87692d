"""A contour plot for many parameters: the plane of the first two principal components of the path."""

from dataclasses import fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from gdviz import cache
from gdviz.checks import Array, Rows
from gdviz.core.problem import Problem
from gdviz.i18n import _
from gdviz.jobs import Job
from gdviz.memo import copy_with
from gdviz.scenes.landscape import contour_plot, sample_note
from gdviz.scenes.picture import Picture, Plot, PlotHints, Window
from gdviz.scenes.tracks import Track

MANY = 4  # With so many parameters, a slice along two of them shows too little of the path.
_FITTED_STEPS = 200  # The most points that the directions are found from.
_BLOWN_UP = 100  # A diverging path is followed until its loss is so many times its first.
_THINNEST = 0.15  # The least height of the window, as a share of its width.
_FINE, _COARSE = 61, 27  # Points along each side of the grid. Fewer are used if each reads every row.


class Plane(Problem):
    """The loss on the plane through `origin` along two `directions`. Its params are those of the whole problem."""

    names = ("PC1", "PC2")

    def __init__(self, whole: Problem, origin: Array, directions: Array) -> None:
        self.whole, self.origin, self.directions, self.loss_name = whole, origin, directions, whole.loss_name

    def loss_at(self, point: Array) -> Array:
        return self.whole.loss_at(self.origin + point @ self.directions)

    def gradient_at(self, point: Array, rows: Rows | None = None) -> Array:
        return self.whole.gradient_at(self.origin + point @ self.directions, rows) @ self.directions.T

    def to_point(self, params: Array) -> Array:
        return (self.whole.to_point(params) - self.origin) @ self.directions.T


def principal_components(path: Array) -> tuple[Array, Array]:
    """The two directions along which a path varies most, as rows, and the share of its variance along each."""
    centred = path - path.mean(axis=0)
    centred /= abs(centred).max() or 1.0
    # Early steps move furthest, so more of them are kept, and each is weighted by the steps that it stands for.
    kept = np.unique(np.geomspace(1, len(path), _FITTED_STEPS).round().astype(int)) - 1
    weighted = centred[kept] * np.sqrt(np.gradient(kept) if len(kept) > 1 else np.ones(1))[:, None]
    leading = np.linalg.eigh(weighted @ weighted.T)[1][:, :-3:-1]  # This is small, however many parameters there are.
    # QR makes two perpendicular unit vectors of them, even if the path is a straight line or a point.
    directions = np.linalg.qr(np.column_stack([weighted.T @ leading, np.zeros(path.shape[1])])[:, :2])[0].T
    directions *= np.where(directions @ centred[0] > 0, -1, 1)[:, None]  # So that a drag does not flip the plot.
    total = (centred**2).sum()
    return directions, ((centred @ directions.T) ** 2).sum(axis=0) / total if total else np.array([1.0, 0.0])


class _Projected(Picture):
    """A picture's runs, projected onto a plane through the end of the run in focus. It has the same columns."""

    def __init__(self, whole: Picture) -> None:
        run, self.whole = whole.focus.run, whole
        path, origin = run.points, run.points[-1]
        if whole.focus.diverged:
            path = path[: max(int(np.minimum.accumulate(run.loss <= _BLOWN_UP * abs(run.loss[0])).sum()), 2)]
            origin = path[run.loss[: len(path)].argmin()]
        self.steps, key = len(path) - 1, whole.focus.key.plus(what="principal components")
        directions, self.shares = cache.remember(key, lambda: principal_components(path))
        self.plane = Plane(whole.sampled_problem, origin, directions)
        places = (path - origin) @ directions.T
        reach = 0.7 * np.ptp(places, axis=0)
        reach = np.maximum(reach, _THINNEST * reach.max() or 1.0)
        window = Window((places.min(axis=0) + places.max(axis=0)) / 2, reach, stretched=True)
        given: dict[str, Any] = {one.name: getattr(whole, one.name) for one in fields(whole)}
        given.update(key=key, hints=PlotHints(window), chosen_axes=None)
        super().__init__(**given)
        self.problem, self.window = self.plane, window
        self.tracks = [copy_with(track, _problem=self.plane) for track in whole.tracks]
        self.pins = [copy_with(track, _problem=self.plane) for track in whole.pins]

    @property
    def bottom(self) -> None:
        """The minimum need not lie in the plane."""
        return None

    def gradients(self, track: Track) -> Array:
        return self.whole.gradients(track) @ self.plane.directions.T

    def grid(self, window: Window, columns: int, rows: int) -> tuple[Array, Array, Array]:
        """One grid serves the shading and the contours, since each run has a plane of its own."""
        return self._grid

    @cached_property
    def _grid(self) -> tuple[Array, Array, Array]:
        count = _COARSE if self.plane.whole.surface.reads_rows else _FINE
        x, y = (np.linspace(*ends, count) for ends in self.window.scaled(1.02).ends)
        places = np.stack(np.meshgrid(x, y), axis=-1)

        def measuring() -> Job[Array]:
            lines = []
            for i, line in enumerate(places):
                yield i / count
                lines.append(self.loss_over(line))
            return np.array(lines)

        return x, y, cache.resume(self.key.plus(grid=count), measuring, self.progress)


def plane_plot(picture: Picture, field: bool = False) -> Plot:
    """The start cannot be dragged here, since another start would give another plane."""
    projected = _Projected(picture)
    plot, share = contour_plot(projected, field), np.floor(1000 * projected.shares.sum() + 1e-6) / 1000
    for number, (axis, own) in enumerate(zip(("xaxis", "yaxis"), projected.shares, strict=True), 1):
        title = _("principal component {number} ({share:.1%})").format(number=number, share=own)
        plot.layout[axis]["title"]["text"] = title
    if projected.steps < picture.focus.run.steps:
        held = _("{share:.1%} of the variance up to step {step:,}")
    else:
        held = _("{share:.1%} of the path's variance")
    notes = [held.format(share=share, step=projected.steps), plot.note]
    if picture.sampled_problem is not picture.problem:
        notes.append(sample_note(picture))
    return replace(plot, title=_("Principal components"), note=" · ".join(notes), click="", start=None)
