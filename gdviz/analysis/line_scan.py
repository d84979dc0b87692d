"""What lies downhill of a point: a minimum, a pole, a flat part or no end. It samples a line, so it proves nothing."""

from typing import NamedTuple

import numpy as np

from gdviz.analysis.critical_points import NEARLY_FLAT, ZERO_SLOPE, classify_critical_point
from gdviz.checks import Array
from gdviz.core.problem import Problem
from gdviz.numerics import CLOSE, NEAR_ZERO, ROUNDING

HUGE = 1e100  # Only an exponential gets this large so soon.
STEEPER = 3  # A gradient this many times the one at the start needs a smaller rate.
MUCH_FLATTER = NEARLY_FLAT**2  # A slope this small relative to another needs a hundred times as many steps.
UNBOUNDED = 10  # A loss that falls by this many times its own size is not levelling off towards zero.
LONGEST_STEPS = 4  # So many of a run's longest steps are searched for what they jumped over.
_DISTANCES = np.append(0, np.geomspace(1e-8, 1e6, 300))  # As multiples of the point's own size.
_NEAR_ONE = 1 + np.outer([-1, 1], np.geomspace(1e-6, 0.5, 60))
_FINE = np.linspace(0, 1, 128)  # Where a line segment is sampled.


class LineScan(NamedTuple):
    """The result of following a line downhill. `kind` is "minimum", "pole", or "none" if it ends still falling."""

    kind: str
    place: Array
    flat_point: Array | None = None  # A point on the way where the slope nearly vanishes.
    starts_flat: bool = False  # Whether the first slope is far smaller than the average slope.


def scan_downhill(problem: Problem, point: Array, way: Array | None = None) -> LineScan | None:
    """Follow a direction (by default the negative gradient) until the loss stops falling. None if it is zero."""
    way = -problem.gradient_at(point) if way is None else way
    if not (way.any() and np.isfinite(way).all()):
        return None
    way = way / abs(way).max()
    line = _line(point, way, _DISTANCES)
    stop, turns, slopes = _count_falling(problem, line, way)
    kind, place = _locate_turn(problem, line[stop - 1 : stop + 1], way, point) if turns else ("none", line[stop - 1])
    flat_point = None
    if (again := (slopes[:stop] * NEARLY_FLAT > np.minimum.accumulate(slopes[:stop])) & (slopes[0] > 0)).any():
        flattest = slopes[: again.argmax()].argmin()
        if slopes[flattest] < MUCH_FLATTER * slopes[0]:
            near = line[flattest - 1] + _FINE[:, None] * (line[flattest + 1] - line[flattest - 1])
            flat_point = _snap_to_zero(near[_count_falling(problem, near, way)[2].argmin()], point)
    drop = problem.loss_at(point) - problem.loss_at(place)
    starts_flat = slopes[0] * abs(place - point).max() < MUCH_FLATTER * drop
    snapped = _snap_to_zero(place, point)
    is_same = kind != "minimum" or abs(problem.loss_at(snapped) - problem.loss_at(place)) <= NEARLY_FLAT * drop
    return LineScan(kind, snapped if is_same else place, flat_point, bool(starts_flat))


def pole_beside(problem: Problem, point: Array, far: Array) -> Array | None:
    """The pole that a point is next to, if any. The scan starts a little uphill, on the scale of the way to `far`."""
    uphill = problem.gradient_at(point)
    scan = scan_downhill(problem, point + CLOSE * abs(point - far).max() * uphill / abs(uphill).max(), -uphill)
    return scan.place if scan and scan.kind == "pole" else None


def _line(point: Array, way: Array, distances: Array) -> Array:
    """Points along a line, with extra ones nearest to zero, where most formulas have their fine detail."""
    distances, nearest = (1 + abs(point).max()) * distances, -(point @ way) / (way @ way)
    if nearest > distances[1]:
        distances = np.sort(np.append(distances, nearest * _NEAR_ONE))
    return point + distances[:, None] * way


def _count_falling(problem: Problem, line: Array, way: Array) -> tuple[int, bool, Array]:
    """Count the points along which the loss keeps falling. Also return whether it then turns, and each gradient's size.

    A zero slope or the edge of the domain is a turn, unless the slope was already negligible. An overflow is not.
    """
    losses, gradients = problem.loss_at(line), problem.gradient_at(line)
    slopes, steepness = gradients @ way, abs(gradients).max(axis=1)
    turns = (slopes[1:] > 0) | (losses[1:] > losses[:-1] + ROUNDING * abs(losses[:-1]))
    turns |= ((slopes[1:] == 0) | np.isnan(losses[1:])) & (slopes[:-1] < ZERO_SLOPE * slopes[0])
    ends = turns | ~(abs(losses[1:]) < HUGE * max(abs(losses[0]), 1))
    stop = int(ends.argmax())
    return (stop + 1, bool(turns[stop]), steepness) if ends[stop] else (len(line), False, steepness)


def _locate_turn(problem: Problem, sides: Array, way: Array, point: Array) -> tuple[str, Array]:
    """Locate the turn between two points. It is a pole if the slope grows like 1/distance, and otherwise a minimum."""
    slope = problem.gradient_at(sides[0]) @ way
    for _ in range(6):
        line = sides[0] + _FINE[:, None] * (sides[1] - sides[0])
        stop = min(_count_falling(problem, line, way)[0], len(line) - 1)
        sides, before, slope = line[stop - 1 : stop + 1], slope, problem.gradient_at(line[stop - 1]) @ way
        if not slope < NEARLY_FLAT * before:
            return "minimum", sides[0]
    gaps = np.array([1e-6, 1e-10]) * max(abs(sides[0]).max(), abs(sides[0] - point).max())
    far, near = -problem.gradient_at(sides[0] - gaps[:, None] * way) @ way * gaps
    return "pole" if near > 0.9 * far > 0 else "minimum", sides[0]


def _snap_to_zero(place: Array, point: Array) -> Array:
    """Set to 0 the coordinates of `place` that are negligible beside its distance from `point`."""
    return np.where(abs(place) < 2 * CLOSE * abs(place - point).max(), 0.0, place)


def is_unbounded_below(problem: Problem, point: Array) -> bool:
    """Whether the loss decreases without bound along a line from a point, with no nearly flat part on the way."""
    values, directions = problem.curvature(point)
    downhill, size = -problem.gradient_at(point), 1 + abs(point).max()
    for way in (downhill, *(way * (way @ downhill) for way in directions[values <= 0])):
        if not values @ (directions @ way) ** 2 * size < NEARLY_FLAT * (way @ downhill) * np.linalg.norm(way):
            continue  # The slope is already shrinking.
        line = _line(point, way / np.linalg.norm(way), np.geomspace(1e-3, 1e12, 300))
        slopes = problem.gradient_at(line) @ way / np.linalg.norm(way)
        slopes = slopes[: np.argmax(slopes < -HUGE) or None]
        if (slopes <= NEARLY_FLAT * slopes[0]).all() and slopes[0] < 0:  # A run would stall on a nearly flat part.
            losses = problem.loss_at(line[: len(slopes)])
            no_pole = (np.diff(losses) <= ROUNDING * abs(losses[1:])).all()  # tan(x) slopes one way, yet comes back.
            return bool(no_pole and -np.inf < losses[-1] < min(losses[0], 0) - UNBOUNDED * max(losses[0], 0))
    return False


def flattest_direction(problem: Problem, point: Array) -> Array:
    """The downhill direction of least curvature, along which gradient descent is slowest."""
    values, directions = problem.curvature(point)
    way = directions[abs(values).argmin()]
    return -way * np.sign(way @ problem.gradient_at(point))


def jumped_valley(problem: Problem, points: Array, loss: Array) -> tuple[int, Array] | None:
    """Find a step that jumped over a valley lower than the whole run. Returns the step and the lowest point there."""
    moves = np.diff(points, axis=0)
    for step in np.argsort(-abs(moves).max(axis=1))[:LONGEST_STEPS]:
        line = points[step] + _FINE[:, None] * moves[step]
        losses = problem.loss_at(line)
        if not losses.min() < loss.min() - CLOSE * (loss[0] - loss.min()):
            continue
        low = line[losses.argmin()]
        on_the_way = problem.loss_at(low + _FINE[:, None] * (points[-1] - low))
        is_cut_off = on_the_way.max() > loss[-1] + CLOSE * (loss[-1] - losses.min())
        scan = scan_downhill(problem, line[losses.argmin() - 1], moves[step]) if is_cut_off else None
        if scan and scan.kind != "pole":
            return int(step), low if scan.kind == "none" else scan.place
    return None


def minimum_below(problem: Problem, point: Array) -> Array | None:
    """The minimum downhill of a point, if any. Newton's method refines the minimum along one line and checks it."""
    if not (scan := scan_downhill(problem, point)) or scan.kind != "minimum":
        return None
    place = scan.place
    for _ in range(8):
        if classify_critical_point(problem, place, 10 * CLOSE * np.maximum(abs(place), NEAR_ZERO)) == "minimum":
            return place
        values, directions = problem.curvature(place)
        if not values[-1] > 0:
            break
        place = _snap_to_zero(place - (directions @ problem.gradient_at(place) / values) @ directions, point)
    return None


def steeper_point(problem: Problem, point: Array) -> Array | None:
    """The point half-way down to the minimum, if the gradient is much larger there, as inside a Gaussian well."""
    found, deepest = None, 0.0
    for _ in range(8):  # One straight line may only skirt the hollow.
        if not (scan := scan_downhill(problem, point)) or scan.kind != "minimum":
            break
        line = scan.place + np.geomspace(1, 1e-6, 200)[:, None] * (point - scan.place)
        drops = problem.loss_at(point) - problem.loss_at(line)
        half_way = line[(drops >= drops[-1] / 2).argmax()]
        here, there = abs(problem.gradient_at(np.array([point, half_way]))).max(axis=1)
        if not (drops[-1] > deepest and there > STEEPER * here):
            break
        found, point, deepest = half_way, half_way, drops[-1]
    return found


def left_domain(problem: Problem, point: Array, before: Array) -> bool:
    """Whether a step from `before` failed by leaving the function's domain, and not by overflow."""
    if problem.surface.far_curvature is not None:  # The loss is defined everywhere.
        return False
    if not np.isfinite(problem.gradient_at(before)).all():  # On the very edge, as √x is at 0.
        return bool(abs(problem.loss_at(before)) < HUGE)
    shares = np.geomspace(1e-150, 1, int(2000 / problem.surface.effort) + 2)
    on_the_way = problem.loss_at(before + shares[:, None] * (point - before))
    inside = on_the_way[: np.isnan(on_the_way).argmax() or -1]
    return not np.isfinite(on_the_way[-1]) and not (abs(inside) > HUGE).any()
