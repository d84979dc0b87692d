"""What moves: a run thinned to the steps worth drawing, and the pace at which to play it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Unpack

import numpy as np

from gdviz import cache
from gdviz.analysis.run import Run
from gdviz.checks import Array, Rows
from gdviz.core.problem import Problem
from gdviz.scenes.plotly_parts import HUGE, pack
from gdviz.scenes.types import Field, Look, Mark, Packed, Timeline

SHAPES = ("circle", "triangle", "square", "diamond", "wedge", "hexagon")
CORNERS = ("x", "y", "x2", "y2")  # The places of a mark that has two ends.
COLOURS = 8  # How many the style sheet has.
Place = Mapping[str, Array | Packed]


class Detail(NamedTuple):
    """A run no longer than `whole` is drawn with every update. A longer one keeps its `early` steps, and some more."""

    whole: int
    early: int
    stretches: int


FINE = Detail(1500, 200, 150)
COARSE = Detail(100, 30, 40)  # For plots that need a whole curve, or a whole picture, for each step.
SPARSE = Detail(50, 10, 32)  # For a network, whose pictures need a grid of values for each step.


@dataclass(frozen=True)
class Entry:
    """A run to be drawn. `key` holds everything that decides it."""

    name: str
    title: str
    run: Run
    key: cache.Key
    style: int = 0
    clock: Array | None = None  # The time of each row, where that is not its number.


class Columns:
    """Arrays that marks refer to by name. Each is sent once, however many marks use it."""

    def __init__(self, name: str, look: Look) -> None:
        self.name, self.look = name, look
        self.columns: dict[str, Packed] = {}
        self._names: dict[tuple[str, str, float | None], str] = {}

    def column(self, values: Array | Packed, name: str = "") -> str:
        """Add a column, unless it is already there, and return its name."""
        packed = values if isinstance(values, dict) else pack(np.maximum(np.minimum(values, HUGE), -HUGE))
        content = packed["bdata"], packed["shape"], packed.get("low")
        name = self._names.setdefault(content, name or f"c{len(self._names)}")
        self.columns[name] = packed
        return name

    def mark(self, kind: Any, place: Place, **look: Unpack[Look]) -> Mark:
        """A mark whose x, y and so on follow these values: a row for each kept step, or one row for all."""
        columns = {axis: self.column(values) for axis, values in place.items()}
        return {"kind": kind, "track": self.name, "place": columns, **self.look, **look}


class Track(Columns):
    """A run's kept steps, in the coordinates of `problem`, which may be scaled differently from its own."""

    def __init__(
        self, entry: Entry, problem: Problem, axes: list[int], in_epochs: bool, detail: Detail, pinned: bool = False
    ) -> None:
        colour = f"@{'pin' if pinned else 'run'}{entry.style % COLOURS}"
        super().__init__(entry.name, {"colour": colour, "shape": SHAPES[entry.style % len(SHAPES)]})
        self.title, self.run, self.key, self.colour, self._problem = entry.title, entry.run, entry.key, colour, problem
        run, self.pinned = entry.run, pinned
        self.steps = np.arange(run.steps + 1)
        if run.steps > detail.whole:
            key = entry.key.plus(what="kept steps", detail=detail, axes=tuple(axes))
            self.steps = cache.remember(key, lambda: kept_steps([*(run.points[:, i] for i in axes), run.loss], detail))
        steps = (self.steps if entry.clock is None else entry.clock[self.steps]).astype(float)
        self.clock = run.plan.rows_seen(steps) / run.problem.rows if in_epochs else steps
        self.column(self.clock, "clock")
        self.params, self.diverged = run.params_at(self.steps), run.diverged

    def path(self, place: Place, **look: Unpack[Look]) -> Mark:
        """A line through the run's places. That of a pinned run is always whole."""
        return self.mark("ghost" if self.pinned else "trail", place, **look)

    def field(self, label: str, meaning: str, values: Array) -> Field:
        """Numbers for the readout, with a row for each kept step."""
        return {"text": label, "meaning": meaning}, [*map(self.column, np.c_[values].T)]

    def points_at(self, steps: Rows) -> Array:
        """Where the run was at these steps, in the coordinates of the plot."""
        own, points = self.run.problem, self.run.points[steps.clip(0, self.run.steps)]
        return points if own is self._problem else self._problem.to_point(own.to_params(points))

    @cached_property
    def points(self) -> Array:
        return self.points_at(self.steps)


def kept_steps(series: list[Array], detail: Detail = FINE) -> Rows:
    """Every early step, and then the highs and lows of each stretch, so that a zigzag keeps its envelope."""
    values, count, (__, early, stretches) = np.array(series), len(series[0]), detail
    spacings = np.geomspace(early, count, stretches // 2), np.linspace(early, count, stretches // 2)
    edges = np.unique(np.concatenate(spacings).round().astype(int))
    kept = [np.r_[:early, count - 2, count - 1]]
    for begin, end in pairwise(edges.tolist()):
        kept += [begin + values[:, begin:end].argmin(axis=1), begin + values[:, begin:end].argmax(axis=1)]
    return np.unique(np.concatenate(kept))


def pace(tracks: list[Track], axes: list[int], reach: Array) -> Timeline:
    """The playback timeline: the run's time at even intervals of playback, slower where the paths move most."""
    clock = np.unique(np.concatenate([track.clock for track in tracks]))
    if len(clock) < 2:
        return {"times": [0, 0], "seconds": 0}
    moved = np.zeros(len(clock))
    for track in tracks:
        seen = np.clip((track.points[:, axes] - track.points[0, axes]) / reach, -3, 3)
        distance = np.append(0, np.cumsum(np.linalg.norm(np.diff(seen, axis=0), axis=1)))
        moved += np.interp(clock, track.clock, distance / (distance[-1] or 1))
    early = np.log1p(clock / clock[1])
    share = 0.45 * moved / (moved[-1] or 1) + 0.4 * early / early[-1] + 0.15 * clock / clock[-1]
    times = np.interp(np.linspace(0, share[-1], 81), share, clock)
    seconds = min(7.0 if len(tracks) > 1 else 6.0, 0.7 * len(clock))
    return {"times": [*times[:-1].tolist(), float(clock[-1])], "seconds": seconds}
