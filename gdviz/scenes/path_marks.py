"""What is drawn on the landscape: each run's path, and the arrows that say why it goes that way."""

from collections.abc import Callable

import numpy as np

from gdviz.checks import Array
from gdviz.core.fit import as_fit
from gdviz.core.optimisers import Momentum
from gdviz.i18n import _
from gdviz.scenes.picture import Picture, Window
from gdviz.scenes.plotly_parts import pack_near
from gdviz.scenes.rescaling import CARRIED
from gdviz.scenes.tracks import CORNERS, Columns
from gdviz.scenes.types import Look, Mark

_FAN = 24  # Rows whose gradients are drawn.
_FIELD_ROWS = 13  # Arrows up the height of the window.
_LABEL_PLACES = np.linspace(0, 1, 40) ** 0.7  # The rows tried for a path's label, as powers of its length.


def trails(picture: Picture, lift: Callable[[Array], Array] | None = None) -> list[Mark]:
    """The pinned runs and then the page's own, each labelled where there are several."""
    tracks, marks = picture.all_tracks, []
    looks = labels([one.title for one in tracks], [one.points[:, picture.axes] for one in tracks], picture.window)
    for track, look in zip(tracks, looks, strict=True):
        place = picture.place(track.points) | ({"z": lift(track.points)} if lift else {})
        if track.diverged:
            named = _("{title} (diverges)").format(title=track.title) if look else _("diverges")
            look["leaves"] = track.title if track.pinned else named
        marks.append(track.path(place, **look))
    return marks


def labels(titles: list[str], paths: list[Array], window: Window) -> list[Look]:
    """Paths end close together, so each one's label stays where it is most plainly its own. One path needs none."""
    if len(paths) == 1:
        return [{}]
    return [{"label": title, "rest": row} for title, row in zip(titles, clearest_rows(paths, window), strict=True)]


def clearest_rows(paths: list[Array], window: Window) -> list[int]:
    """For each path, the row in the window that is furthest from the other paths and from its own two ends."""
    rows = [(len(path) ** _LABEL_PLACES).astype(int) - 1 for path in paths]
    scaled = [(path[picked] - window.centre) / window.reach for path, picked in zip(paths, rows, strict=True)]
    seen = [np.nan_to_num(path).clip(-9, 9) @ np.array([1, 1j])[: path.shape[1]] for path in scaled]
    rests = []
    for i, own in enumerate(seen):
        others = [own[[0, 0]], own[[-1, -1]], *seen[:i], *seen[i + 1 :]]
        tails, heads = np.concatenate([one[:-1] for one in others]), np.concatenate([one[1:] for one in others])
        room = _distances(own, tails, heads).min(axis=1) * (np.maximum(abs(own.real), abs(own.imag)) < 0.95)
        rests.append(int(rows[i][room.argmax()]))
    return rests


def _distances(points: Array, tails: Array, heads: Array) -> Array:
    """From each point to each line segment. All are complex numbers."""
    along, offsets = heads - tails, points[:, None] - tails
    shares = (offsets * along.conj()).real / np.maximum(abs(along) ** 2, 1e-300)
    return abs(offsets - shares.clip(0, 1) * along)


def step_arrows(picture: Picture) -> list[Mark]:
    """The worked step, to scale. With momentum its two terms are drawn too, head to tail."""
    if picture.dragging:
        return []
    track, run, is_curve = picture.focus, picture.focus.run, len(picture.axes) == 1
    here, after = picture.place(track.points), track.points_at(track.steps + 1)

    def arrow(tail: Array, head: Array, look: Look) -> Mark:
        place = (here if tail is track.points else picture.place(tail)) | picture.place(head, "2")
        if is_curve:  # A step changes only the parameter, so its arrow is level.
            place |= {"y": here["y"], "y2": here["y"]}
        return track.mark("arrow", place, **look | Look(paused=True, hold=True))

    whole: Look = {"colour": "@slope", "width": 2.5}
    if not isinstance(run.plan.optimiser, Momentum):
        return [arrow(track.points, after, whole)]
    between = after + run.rate_at(track.steps)[:, None] * picture.gradients(track)
    between[-1] = after[-1]  # No step is taken from the last point.
    part: Look = {"colour": "@ink", "width": 1.3, "size": 7}
    return [
        arrow(track.points, after, {**whole, "label": _("step")}),
        arrow(track.points, between, {**part, "label": f"−η·{CARRIED}", "raised": int(is_curve)}),
        arrow(between, after, {**part, "label": "−η·g", "raised": 2 * is_curve}),
    ]


def fan(picture: Picture) -> list[Mark]:
    """The negative gradients of single rows at the current point, and their mean over all the rows."""
    track, problem, axes, window = picture.focus, as_fit(picture.problem), picture.axes, picture.window
    rows = np.arange(problem.rows) if problem.rows <= 2 * _FAN else np.linspace(0, problem.rows - 1, _FAN).astype(int)
    downhill = -problem.row_gradients(track.points, rows)[..., axes]
    typical = np.quantile(abs(downhill / window.reach).max(axis=2), 0.9, axis=1)
    length = 0.55 / np.where(typical > 0, typical, 1)[:, None]  # The fan keeps its size; only its shape changes.
    tips = track.points[:, None, axes] + length[:, None] * downhill
    ends = {f"{name}2": pack_near(tips[..., i], window.ends[i], 4) for i, name in enumerate("xy")}
    here = picture.place(track.points)
    mean = picture.place(track.points - length * problem.gradient_at(track.points), "2")
    return [
        track.mark("segment", {**here, **ends}, colour="@ink", width=1, opacity=0.35),
        track.mark("arrow", here | mean, colour="@run0", width=3, label=_("mean")),
    ]


def gradient_field(picture: Picture, cover: Window, background: Columns) -> Mark:
    """Arrows straight downhill, longer where it is steeper."""
    reach = picture.window.reach
    gap = 2 / _FIELD_ROWS * (reach if picture.window.stretched else np.full(2, reach[1]))
    sides = [np.arange(*ends, every, dtype=float) for ends, every in zip(cover.ends, gap, strict=True)]
    places = np.stack(np.meshgrid(*sides), axis=-1).reshape(-1, 2)
    gradients = picture.sampled_problem.gradient_at(picture.spread(places)) - picture.sample_bias
    downhill = -gradients[:, picture.axes] / gap
    size = np.linalg.norm(downhill, axis=1, keepdims=True)
    rank = size[:, 0].argsort().argsort()[:, None] / len(size)
    tips = places + downhill / size * (0.4 + 0.4 * rank) * gap
    place = dict(zip(CORNERS, np.hstack([places, tips]).T[:, None], strict=True))
    return background.mark("arrow", place, colour="@slope", width=1.2, opacity=0.55, size=5)
