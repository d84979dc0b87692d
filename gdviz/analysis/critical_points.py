"""What kind of point a run has stopped at, for problems whose minima are not known.

It samples the loss and its gradient around the point, so it proves nothing. Most tests use only the signs of slopes.
Those stay accurate when the loss has a large constant term, do not depend on scale, and exist on both sides of a kink
(a point where the slope jumps).
"""

import numpy as np

from gdviz import numerics
from gdviz.checks import Array, Rows, Truths
from gdviz.core.problem import Problem
from gdviz.memo import memoised
from gdviz.numerics import CLOSE, NEAR_ZERO, ROUNDING, tolerance

ZERO_SLOPE = 1e-10  # A slope this small relative to nearby slopes is rounding error.
NEARLY_FLAT = 0.1  # A slope that drops to this share of the slopes on both sides is nearly flat.
TINY = 1e-100  # Only an exponential gets this small so soon.
FLAT_MINIMUM = 3  # Doubling the distance from the minimum multiplies the slope by 2 for x², and by 8 for x⁴.
KINK = 5  # At a kink, the curvature measured close by is at least this many times that measured over 0.1%.
_COARSE = np.linspace(0, 1, 32)  # Where a line segment is sampled.


def search_box(problem: Problem, point: Array, origin: Array) -> Array:
    """Half-widths of the box to search around a point: the tolerance, shrunk until no slope changes sign twice."""
    box = tolerance(point, origin) if (point != origin).any() else 1e-6 * np.maximum(abs(point), NEAR_ZERO)
    while box.max() > NEAR_ZERO**2:
        slopes = _slopes(problem, point, np.diag(box), np.linspace(-30, 30, 62))
        if ((slopes[:, 1:] * slopes[:, :-1] < 0).sum(axis=1) <= 1).all():
            break
        box = box / 10
    return box


def nearby_minimum(problem: Problem, point: Array, box: Array) -> Array | None:
    """Find a local minimum within about `box` of a point. It may be a kink, or one of many with equal loss.

    In two dimensions, minimise along several lines across the valley, then along the curve through those minima.
    That works however narrow, curved or sharp the valley is.
    """
    if len(point) > 2:
        return point if classify_critical_point(problem, point, box) == "minimum" else None
    axes = np.diag(box)
    sides = _slopes(problem, point, axes, np.array([-4.0, 4.0]))
    across = int(np.nan_to_num(abs(sides[:, 1] - sides[:, 0])).argmax())
    along = axes.sum(axis=0) - axes[across]
    lines = point + np.linspace(-1, 1, 9 if along.any() else 1)[:, None] * along
    found, minima, gradients, noise = _line_minima(problem, lines - 4 * axes[across], 8 * axes[across])
    if not found.all():
        return None
    minimum = minima[0]
    if along.any():
        slopes = np.where(abs(gradients @ along) <= noise @ along, 0.0, gradients @ along)
        (inside,), (k,) = _bracket_minimum(slopes[None])
        if not inside:
            return None
        minimum = minima[k - 1] + _zero_crossing(slopes[k - 1], slopes[k]) * (minima[k] - minima[k - 1])
        if not slopes.any() and (tangent := minima[5] - minima[3]).any():  # The minima all tie, so take the nearest.
            minimum = minima[4] + tangent * (tangent @ (point - minima[4])) / (tangent @ tangent)
    flat = ~sides.any(axis=1)
    return minimum if not flat.any() or _is_flat_minimum(problem, point, axes[flat]) else None


def _line_minima(problem: Problem, starts: Array, spans: Array) -> tuple[Truths, Array, Array, Array]:
    """For each line segment: whether it has a minimum, where, the gradient there, and that gradient's error.

    The gradient is interpolated from both sides so that it is zero along the line. At a kink it is a subgradient.
    """
    each, spans = np.arange(len(starts)), np.broadcast_to(spans, starts.shape)
    for zoom in range(4):  # Each narrows the place down 31-fold.
        points = starts[:, None] + _COARSE[:, None] * spans[:, None]
        gradients = problem.gradient_at(points)
        slopes = np.vecdot(gradients, spans[:, None])
        inside, k = _bracket_minimum(slopes)
        if not zoom:
            found, noise = inside, ZERO_SLOPE * np.fmax.reduce(abs(gradients), axis=1)
            if not found.any():
                break
        starts, spans = points[each, k - 1], spans / (len(_COARSE) - 1)
    before, after = gradients[each, k - 1], gradients[each, k]
    before, after = np.where(np.isnan(before), after, before), np.where(np.isnan(after), before, after)
    blend = before + _zero_crossing(slopes[each, k - 1], slopes[each, k])[:, None] * (after - before)
    return found, starts + spans / 2, blend, noise + 1e3 * ZERO_SLOPE * abs(after - before)


def _bracket_minimum(slopes: Array) -> tuple[Truths, Rows]:
    """For each row of slopes: whether they enclose a minimum, and the index of the first slope after it.

    Of equal minima, the middle one is chosen. Outside the domain, the loss counts as rising.
    """
    count, outside = slopes.shape[1], np.isnan(slopes)
    signs = np.sign(slopes)
    if outside.any():
        signs[outside] = np.where(np.logical_and.accumulate(outside, axis=1), -1, 1)[outside]
    losses = signs.cumsum(axis=1)
    k = (losses[:, :-1] + abs(np.arange(1, count) - count / 2) / count).argmin(axis=1)
    inside = losses[:, :-1].min(axis=1) <= np.minimum(losses[:, -1], 0)
    return inside | outside.all(axis=1), k + 1


def _zero_crossing(before: Array, after: Array) -> Array:
    """The fraction of the way between two slopes at which linear interpolation gives zero."""
    share = before / (before - after)
    return np.where((share >= 0) & (share <= 1), share, 0.5)


def _is_flat_minimum(problem: Problem, point: Array, ways: Array) -> bool:
    """Whether a region that is flat along `ways` is a minimum: wherever it ends, the loss starts to rise abruptly."""
    rising_sides = len(point) - len(ways)
    for way in (*ways, *-ways):
        reach = np.geomspace(1, 1e14, 400)
        slopes = np.nan_to_num(_slopes(problem, point, way[None], reach)[0])
        if slopes.any():
            for _ in range(3):  # Zoom in on the end of the flat region. Coarsely sampled, any rise looks abrupt.
                first = int((slopes != 0).argmax())
                reach = np.linspace(reach[first - 1] if first else 0, reach[first], 1000)
                slopes = np.nan_to_num(_slopes(problem, point, way[None], reach)[0])
            first = int((slopes != 0).argmax())
            if slopes[first] < TINY or _is_rounding_edge(problem, point + reach[first] * way, way):
                return False
            rising_sides += 1
        elif np.isinf(problem.loss_at(point + reach[:, None] * way)).any():
            return False  # The loss goes from flat to overflow between two samples, and may well fall in between.
    return rising_sides > 0


def _is_rounding_edge(problem: Problem, edge: Array, way: Array) -> bool:
    """Whether a flat region is only a slope that rounds to zero: at its edge, the slope jumps to a negligible value."""
    slopes = _slopes(problem, edge, way[None] / abs(way).max(), (1 + abs(edge).max()) * np.geomspace(1e-7, 1, 71))[0]
    return bool(slopes[len(slopes) // 3] < 2 * slopes[0] < ROUNDING * np.fmax.reduce(slopes))


def _slopes(problem: Problem, point: Array, ways: Array, multiples: Array) -> Array:
    """The directional derivative along each row of `ways`, at each multiple of that row from the point."""
    return np.vecdot(problem.gradient_at(point + multiples[:, None] * ways[:, None]), ways[:, None])


def classify_critical_point(problem: Problem, point: Array, box: Array) -> str | None:
    """Classify the critical point within `box` of a point as a minimum, maximum, saddle or plateau, if there is one."""
    directions = problem.curvature(point)[1]
    ways = directions * (box / abs(directions)).min(axis=1, keepdims=True)
    gradients = problem.gradient_at(point + np.array([-1.0, 0.0, 1.0])[:, None, None] * ways)
    before, here, after = np.vecdot(gradients, ways)
    is_flat = np.maximum(abs(before), abs(after)) <= TINY + ZERO_SLOPE * abs(ways) @ abs(gradients).max(axis=(0, 1))
    rises, falls = (before < 0) & (after > 0) & ~is_flat, (before > 0) & (after < 0) & ~is_flat
    flat_point = abs(here) <= NEARLY_FLAT * np.minimum(abs(before), abs(after))
    if not (is_flat | rises | falls | flat_point).all():
        return None
    if rises.any() and (rises | is_flat).all():
        return "minimum"
    if falls.any() and (falls | is_flat).all():
        return "maximum"
    return "saddle" if rises.any() or falls.any() else "plateau"


def is_parabolic(problem: Problem, minimum: Array, origin: Array) -> bool:
    """Whether the loss is close to quadratic at a minimum: its curvature is about the same at two scales."""
    if problem.surface.convex:
        return problem.surface.smooth
    reach = tolerance(minimum, origin).max()
    wide, close = (numerics.curvature(problem.gradient_at, minimum, reach / times)[0][0] for times in (1, 30))
    return bool(close / 2 < wide < 2 * close)


def is_kink(problem: Problem, point: Array) -> bool:
    """Whether the slope jumps at a point. A curvature measured there depends only on the finite-difference step."""
    wide = numerics.curvature(problem.gradient_at, point, CLOSE * max(abs(point).max(), NEAR_ZERO))[0]
    return bool(abs(problem.curvature(point)[0]).max() > KINK * abs(wide).max())


def has_flat_minimum(problem: Problem, point: Array, origin: Array) -> bool:
    """Whether some downhill direction leads to a minimum with zero curvature, such as that of x⁴."""
    values, directions = problem.curvature(point)
    newton = (-(directions @ problem.gradient_at(point)) / values)[values > 0, None] * directions[values > 0]
    if not newton.size:
        return False
    # A Newton step goes 1/(n − 1) of the way to the minimum of xⁿ.
    found, minima, _, _ = _line_minima(problem, np.broadcast_to(point, newton.shape), 25 * newton)
    for minimum in minima[found]:
        boxes = (abs(point - minimum) / tolerance(minimum, origin)).max()
        near, far = _slopes(problem, minimum, (point - minimum)[None] / boxes, np.array([3.0, 6.0]))[0]
        if boxes > 1 and far > FLAT_MINIMUM * near > 0:
            return True
    return False


def is_cone_tip(problem: Problem, point: Array) -> bool:
    """Whether the function is defined all around a point but has no gradient there, as at the tip of a cone."""
    return not np.isfinite(problem.gradient_at(point)).all() and bool(
        np.isfinite(numerics.numerical_gradient(problem.loss_at, point)).all()
    )


def lower_point(problem: Problem, minimum: Array, origin: Array) -> Array | None:
    """Search for a point with a lower loss than a local minimum. Of the nearest such points, return the lowest."""
    box = np.diag(tolerance(minimum, origin))
    here, *neighbours = problem.loss_at(minimum + np.concatenate([0 * box[:1], box, -box]))
    threshold = here - 10 * np.nan_to_num(abs(neighbours - here)).max() - ROUNDING * abs(here)
    losses, places = _random_search(problem, *search_area(minimum))
    if not (lower := losses < threshold).any():
        return None
    away = abs(places - minimum).max(axis=1)
    return places[np.where(away <= 3 * away[lower].min(), losses, np.inf).argmin()]


def search_area(minimum: Array) -> tuple[tuple[float, ...], int]:
    """The centre and half-width of the random search. They are rounded, so that nearby minima share one search."""
    centre = np.round(minimum / 32) * 32
    return tuple(centre), 10 ** int(np.ceil(np.log10(max(30 * abs(centre).max(), 1000))))


@memoised
def _random_search(problem: Problem, centre: tuple[float, ...], reach: int) -> tuple[Array, Array]:
    """Random search from starts at every scale, with shrinking steps. Returns the final losses and points."""
    random, count = np.random.default_rng(0), int(1000 / problem.surface.effort) + 1
    step_sizes, each = np.geomspace(1e-7, float(reach), count)[:, None], np.arange(count)
    places = centre + step_sizes * random.uniform(-1, 1, (count, len(centre)))
    for share in np.geomspace(0.4, 1e-4, 18):
        tries = places + share * step_sizes * random.uniform(-1, 1, (4, *places.shape))
        tries[0] = places
        losses = np.nan_to_num(problem.loss_at(tries), nan=np.inf)
        places = tries[losses.argmin(axis=0), each]
    return losses.min(axis=0), places
