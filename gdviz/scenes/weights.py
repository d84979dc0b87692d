"""Each weight as a bar, on a scale that is even near zero and logarithmic far from it."""

import numpy as np

from gdviz.cache import Key
from gdviz.checks import Array
from gdviz.core.fit import as_fit
from gdviz.i18n import N_, _
from gdviz.number_format import format_number
from gdviz.scenes import plotly_parts
from gdviz.scenes.picture import Picture, Plot
from gdviz.scenes.plotly_parts import pack_near
from gdviz.scenes.tracks import Columns, Place
from gdviz.scenes.types import Look, Mark

_SLOTS = 12  # There is always room for so many, so that the bars stay put while the degree is dragged.
_MOST_DECADES = 9
_UNPENALISED = N_("◇ without L2")


def weights_plot(picture: Picture) -> Plot:
    """The weights as the descent and the penalty see them, with those of the exact fit, penalised and not."""
    fit, track = as_fit(picture.problem), picture.focus
    count, free = len(fit.names) - fit.intercept, picture.hints.unpenalised
    unit = 10 ** np.floor(np.log10(fit.y.std() or 1))

    def height(weights: Array) -> Array:
        """In decades: a weight of 10ᵏ units stands about k + 1 high."""
        return np.arcsinh(5 * weights / unit) / np.log(10)

    known = {N_("◆ exact fit"): picture.bottom, _UNPENALISED: None if free is None else fit.to_point(free)}
    exact = {key: height(at[None, :count]) for key, at in known.items() if at is not None and not picture.asking}
    bars, x = height(track.points[:, :count]), np.arange(1.0, count + 1)[None]
    tallest = max(abs(heights).max() for heights in (bars[:5] if track.diverged else bars, *exact.values()))
    decades = int(np.clip(np.ceil(tallest), 2, _MOST_DECADES))
    ends = (-decades - 0.3, decades + 0.3)

    def still(background: Columns) -> list[Mark]:
        return [background.mark("line", {"x": np.array([[-99.0, 99]]), "y": np.zeros(1)}, colour="@line", width=1)]

    place: Place = {"x": x, "y": np.zeros(1), "x2": x, "y2": pack_near(bars, ends)}
    marks = [track.mark("segment", place, width=min(11, 130 / max(count, _SLOTS)), opacity=0.9)]
    diamond: Look = {"colour": "@ink", "shape": "diamond", "size": 3.2, "width": 1}
    for key, y in exact.items():
        marks.append(track.mark("point", {"x": x, "y": y}, **diamond | Look(ring=key == _UNPENALISED)))
    sizes = unit * 10.0 ** np.arange(0, _MOST_DECADES, 1 if decades <= 4 else 2)
    ticks = np.concatenate([-sizes[::-1], [0], sizes])
    y_axis = plotly_parts.axis(_("weight, standardised") if fit.scaling == "standardise" else _("weight"), *ends)
    y_axis |= {"tickvals": height(ticks).tolist(), "ticktext": [format_number(tick, 1) for tick in ticks]}
    across = _("power of x") if len(fit.x_names) == 1 else _("weight, lowest powers first")
    layout = {"xaxis": plotly_parts.axis(across, 0.3, max(count, _SLOTS) + 0.7) | {"showgrid": False}, "yaxis": y_axis}
    plot = Plot("landscape", _("Weights"), layout, (picture.family, "weights"), Key.of(plot="weights"), marks, still)
    plot.note, plot.weight = " · ".join(map(_, exact)), 0.85
    return plot
