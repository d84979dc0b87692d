"""The parts of one step, as arrows that add up to it: each axis as an adaptive optimiser rescales it, or momentum's."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gdviz.analysis.rates import round_up
from gdviz.analysis.worked_step import Step
from gdviz.checks import Array
from gdviz.core.optimisers import EPSILON, AdaGrad, Adam, Momentum, Optimiser, RMSProp
from gdviz.i18n import _
from gdviz.number_format import format_number
from gdviz.scenes.picture import Picture
from gdviz.scenes.tracks import Columns
from gdviz.scenes.types import Background, Look, Mark

CARRIED = "β·v"  # What momentum adds to the gradient.
_READABLE = 0.4  # Arrows are enlarged until the longest is this share of the way from the plot's centre to its edge.
_LEAST_ENLARGED, _MOST_ENLARGED = 3, 10**6  # Below the first, the scene's own arrows for momentum are long enough.


class Rescaling(NamedTuple):
    """The direction is `raw` × `factor`, apart from any weight decay."""

    raw_name: str
    raw: Array
    factor_name: str
    factor: Array


def rescaling(optimiser: Optimiser, step: Step) -> Rescaling | None:
    """None unless the optimiser is adaptive."""
    if not isinstance(optimiser, AdaGrad | RMSProp | Adam):
        return None
    raw, squares = ("m̂", "ŝ") if isinstance(optimiser, Adam) else ("g", "s")
    return Rescaling(raw, step.terms[raw], f"1/√{squares}", 1 / (np.sqrt(step.terms[squares]) + EPSILON))


def _parts(picture: Picture, step: Step) -> dict[str, Array]:
    """The terms of the step's direction, under their labels."""
    optimiser, names = picture.focus.run.plan.optimiser, picture.problem.point_names
    if isinstance(optimiser, Momentum):
        return {f"−η·{CARRIED}": step.direction - step.terms["g"], "−η·g": step.terms["g"]}
    if not (scaled := rescaling(optimiser, step)):
        return {}
    parts = {}
    for axis in picture.axes:
        label = _("{name} rescaled by {factor}").format(name=names[axis], factor=format_number(scaled.factor[axis], 2))
        parts[label] = scaled.raw * scaled.factor * (np.arange(len(names)) == axis)
    decay = optimiser.weight_decay
    return parts | {_("weight decay"): decay * step.before} if decay else parts


@np.errstate(all="ignore")
def rescaling_arrows(picture: Picture, step: Step) -> Background | None:
    """Arrows that take the place of the scene's own for this step. Short ones are enlarged, and the label says so."""
    axes, parts, scaled = picture.axes, _parts(picture, step), rescaling(picture.focus.run.plan.optimiser, step)
    corners = -step.rate * np.cumsum([0 * step.before, *parts.values()], axis=0)
    size = float(abs(corners[:, axes] / picture.window.reach).max())
    if not size > _READABLE / _MOST_ENLARGED or (not scaled and size > _READABLE / _LEAST_ENLARGED):
        return None
    times, height = round_up(_READABLE / size), picture.place(step.before[None])["y"]
    columns, marks = Columns("worked", {"paused": True, "width": 1.5, "size": 7}), list[Mark]()

    def arrow(tail: Array, head: Array, look: Look) -> None:
        place = picture.place(step.before[None] + times * tail) | picture.place(step.before[None] + times * head, "2")
        if len(axes) == 1:  # The arrows are level, one above another.
            place, look = place | {"y": height, "y2": height}, look | Look(raised=len(marks))
        marks.append(columns.mark("arrow", place, **look))

    label = _("step, drawn {times:,} times longer").format(times=times) if times > 1 else _("step")
    arrow(corners[0], corners[-1], {"colour": "@slope", "width": 2.5, "label": label})
    for label, (tail, head) in zip(parts, pairwise(corners), strict=True):
        arrow(tail, head, {"colour": "@ink", "label": label})
    if scaled:
        label = _("−η·{term} before rescaling").format(term=scaled.raw_name)
        arrow(corners[0], -step.rate * scaled.raw, {"colour": "@soft", "dash": True, "label": label})
    return {"columns": columns.columns, "marks": marks}
