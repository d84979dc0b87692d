"""What every plot is drawn from: some runs on one problem, and the window on its landscape."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from gdviz import cache
from gdviz.analysis.rates import usual_start
from gdviz.analysis.run import Run
from gdviz.analysis.worked_step import Step, working
from gdviz.checks import Array
from gdviz.core.fit import as_fit
from gdviz.core.problem import Problem
from gdviz.i18n import _
from gdviz.jobs import Job, Progress, quietly
from gdviz.scenes.plotly_parts import Ends
from gdviz.scenes.tracks import FINE, SPARSE, Columns, Detail, Entry, Track
from gdviz.scenes.types import Field, Mark, Plotly

_GROWTH = 1.5  # A window widens in steps of this, so that it does not creep with every drag.
_SAMPLED_ROWS = 1000  # Rows enough for a contour plot that looks like that of them all.
_MOST_SKEW = 6  # A bowl this many times steeper along one axis is drawn on stretched axes.


@dataclass
class Plot:
    """A panel before it is sent. Its background is made only when needed, and `key` holds all that decides it."""

    name: str
    title: str
    layout: Plotly
    view: object
    key: cache.Key
    marks: list[Mark]
    still: Callable[[Columns], list[Mark]] = lambda __: []
    traces: Callable[[], list[Plotly]] = list
    note: str = ""
    hint: str = ""
    weight: float = 1.0
    click: str = ""
    start: Mark | None = None
    line: Mark | None = None
    points: list[tuple[int, float, float]] | None = None
    needs_traces: bool = False  # There is nothing to see without them, so a drag sends them too.
    fields: list[Field] = field(default_factory=list)  # Its own numbers for the readout.


@dataclass(frozen=True)
class Window:
    """The part of the landscape that is shown, in the descent's coordinates."""

    centre: Array
    reach: Array
    stretched: bool = False

    @property
    def ends(self) -> list[Ends]:
        return list(zip((self.centre - self.reach).tolist(), (self.centre + self.reach).tolist(), strict=True))

    def scaled(self, factors: Array | float) -> "Window":
        return Window(self.centre, self.reach * factors, self.stretched)

    def filling(self, aspect: float) -> Array:
        """The factor by which each axis must widen to fill a plot of this aspect ratio with equal scales."""
        if self.stretched or len(self.reach) < 2 or not aspect:
            return np.ones(len(self.reach))
        wider = aspect * self.reach[1] / self.reach[0]
        return np.maximum([wider, 1 / wider], 1)

    def holding(self, points: Array, aspect: float) -> "Window":
        """This window, widened if these points would not be seen on a plot of that shape."""
        needed = float((abs(points - self.centre) / self.reach / self.filling(aspect)).max())
        return self if needed <= 1.001 else self.scaled(_GROWTH ** np.ceil(np.log(1.05 * needed) / np.log(_GROWTH)))


@dataclass(frozen=True)
class PlotHints:
    """What a page knows in advance about how to plot its loss. All of it is optional."""

    window: Window | None = None
    minima: Sequence[tuple[float, ...]] = ()
    anchor: Array | None = None  # Parameters to centre on in place of the optimum, so the plot holds still.
    unpenalised: Array | None = None  # The parameters that would be best if there were no penalty.
    detail: Detail = FINE


def hints_for(problem: Problem) -> PlotHints:
    """The hints for a problem of which no page knows more."""
    return PlotHints(detail=SPARSE if problem.surface.anonymous else FINE)


@dataclass
class Picture:
    """Finished runs, ready to plot. The loss surface is that of the run in focus, and `key` names its problem."""

    entries: Sequence[Entry]
    key: cache.Key
    title: str = ""
    pinned: Sequence[Entry] = ()
    in_focus: int = 0
    hints: PlotHints = field(default_factory=PlotHints)
    chosen_axes: Sequence[int] | None = None
    family: object = None  # Problems of one family share the visitor's zoom.
    in_epochs: bool = False
    asking: bool = False  # A lesson is waiting for a prediction, so nothing may give the answer away.
    aspect: float = 0  # The width of the player's contour plot over its height, where known.
    progress: Progress = quietly
    dragging: bool = False  # The player shows one frame, so what only playing or saving needs is left out.

    @cached_property
    def problem(self) -> Problem:
        return self.entries[self.in_focus].run.problem

    @cached_property
    def axes(self) -> list[int]:
        """The parameters that the landscape is drawn over."""
        return list(self.chosen_axes or range(min(len(self.problem.names), 2)))

    @cached_property
    def tracks(self) -> list[Track]:
        return [Track(entry, self.problem, self.axes, self.in_epochs, self.hints.detail) for entry in self.entries]

    @cached_property
    def pins(self) -> list[Track]:
        track = partial(Track, pinned=True)
        return [track(entry, self.problem, self.axes, self.in_epochs, self.hints.detail) for entry in self.pinned]

    @property
    def all_tracks(self) -> list[Track]:
        """In the order in which they are drawn, so that the page's own runs are on top."""
        return [*self.pins, *self.tracks]

    @property
    def focus(self) -> Track:
        return self.tracks[self.in_focus]

    @property
    def frames(self) -> slice:
        """The kept steps to draw a model at, which is slow. Its drags show the last, and one row stands for all."""
        return slice(-1 if self.dragging else None, None)

    @property
    def named_runs(self) -> list[tuple[str, Run]]:
        """Every run that is drawn, with its name. Pinned runs are numbered, since two may have one label."""
        name = _("Pinned {number}: {title}")
        pinned = [(name.format(number=number, title=pin.title), pin.run) for number, pin in enumerate(self.pinned, 1)]
        return [*((entry.title, entry.run) for entry in self.entries), *pinned]

    def gradients(self, track: Track) -> Array:
        """The gradient at each kept step. That may read every row again, so it is done in slices, and once."""
        run, steps = track.run, track.steps
        if len(steps) <= run.plan.stretch or not run.problem.rows:
            return run.gradients(steps)

        def measuring() -> Job[Array]:
            found = []
            for i in range(0, len(steps), run.plan.stretch):
                yield i / len(steps)
                found.append(run.gradients(steps[i : i + run.plan.stretch]))
            return np.concatenate(found)

        key = track.key.plus(gradients_at=steps.tobytes())
        return cache.resume(key, measuring, self.progress, lambda gradients: gradients.nbytes)

    def working(self, step: int) -> Step:
        """One step of the run in focus, with its numbers."""
        track = self.focus
        return cache.resume(track.key.plus(worked_step=step), lambda: working(track.run, step), self.progress)

    @property
    def bottom(self) -> Array | None:
        """The known optimum in the descent's coordinates."""
        return self.entries[self.in_focus].run.plan.bottom

    @cached_property
    def window(self) -> Window:
        """Set by the usual start and the minimum, and widened only for a start or an end outside it."""
        inside, window, focus = [self.focus.points[0]], self.hints.window, self.focus
        if window is None and self.bottom is None:
            window = Window(np.zeros(len(self.axes)), np.array([4.2, 3] if len(self.axes) > 1 else [2.5]))
            inside += [track.points[-1] for track in self.tracks if not track.diverged]
        elif window is None:
            assert self.bottom is not None
            anchor = self.hints.anchor
            window = self._around(self.bottom if anchor is None else self.problem.to_point(anchor))
            inside.append(self.bottom)
            if len(self.axes) == 1 and focus.diverged:  # Room to see the first swings grow.
                inside += [point for point in focus.points[:5] if abs(point - window.centre) < 6 * window.reach]
        return window.holding(np.array(inside)[:, self.axes], self.aspect)

    def _around(self, bottom: Array) -> Window:
        problem, axes = self.problem, self.axes
        away = (problem.to_point(usual_start(problem)) - bottom)[axes]
        if len(axes) == 1:
            return Window(bottom[axes], 1.5 * abs(away) if abs(away[0]) > 1e-9 else np.array([3.0]))
        steepness = np.linalg.norm(self.steepness(bottom), axis=0)
        stretched = bool(steepness.min() > 0 and steepness.max() > _MOST_SKEW * steepness.min())
        units = 1 / steepness if stretched else np.ones(2)
        size = float(abs(away / units).max()) or 1 / units.max()
        return Window(bottom[axes] + 0.25 * away, size * units * [1.05, 1.0], stretched)

    def steepness(self, point: Array) -> Array:
        """A matrix S such that a small move m on the plot raises the loss in proportion to |Sm|²."""
        return self.sampled_problem.surface.steepness(point)[:, self.axes]

    def spread(self, places: Array) -> Array:
        """Plot positions as full parameter vectors. The others are held at the optimum, or where the run ended."""
        points = np.zeros((*places.shape[:-1], len(self.problem.names)))
        if points.shape != places.shape:
            points += self.focus.points[-1] if self.bottom is None else self.bottom
        points[..., self.axes] = places
        return points

    @cached_property
    def sampled_problem(self) -> Problem:
        """What the landscape is drawn from: a sample of the rows, where the loss reads them all."""
        if not self.problem.surface.reads_rows or self.problem.rows <= _SAMPLED_ROWS:
            return self.problem
        fit = as_fit(self.problem)
        return cache.remember(self.key.plus(sampled_rows=_SAMPLED_ROWS), lambda: fit.sampled(_SAMPLED_ROWS))

    @cached_property
    def sample_bias(self) -> Array | float:
        """A sample's gradient at the true minimum. Taking it away puts the sample's minimum there too."""
        is_exact = self.sampled_problem is self.problem
        return 0.0 if is_exact or self.bottom is None else self.sampled_problem.gradient_at(self.bottom)

    def loss_over(self, places: Array) -> Array:
        """The loss at plot positions, with NaN where it has no value."""
        points = self.spread(places)
        loss = self.sampled_problem.loss_at(points)
        if self.sampled_problem is not self.problem and self.bottom is not None:
            loss += (self.problem.best_loss or 0) - self.sampled_problem.loss_at(self.bottom)
            loss -= (points - self.bottom) @ self.sample_bias
        return np.where(abs(loss) < 1e300, loss, np.nan)

    def grid(self, window: Window, columns: int, rows: int) -> tuple[Array, Array, Array]:
        """The two axes, and the loss with one row for each y."""
        x, y = (np.linspace(*ends, count) for ends, count in zip(window.ends, (columns, rows), strict=True))
        return x, y, self.loss_over(np.stack(np.meshgrid(x, y), axis=-1))

    def place(self, points: Array, suffix: str = "") -> dict[str, Array]:
        """Points as the x and y of a mark on the landscape. On a curve, y is the loss."""
        y = points[:, self.axes[1]] if len(self.axes) == 2 else self.loss_over(points[:, self.axes])
        return {f"x{suffix}": points[:, self.axes[0]], f"y{suffix}": y}
