"""The steps that momentum takes to converge, over learning rate and β."""

from dataclasses import replace

import numpy as np

from gdviz import cache
from gdviz.analysis.plan import Plan
from gdviz.analysis.rates import exact_limit
from gdviz.analysis.sweeps import steps_to_converge
from gdviz.core.optimisers import Momentum
from gdviz.formula.function import Function
from gdviz.i18n import _
from gdviz.memo import copy_with
from gdviz.scenes import plotly_parts
from gdviz.scenes.loss_plot import CURVES, swept_rates
from gdviz.scenes.picture import Picture, Plot
from gdviz.scenes.plotly_parts import Ends, pack
from gdviz.scenes.tracks import Columns
from gdviz.scenes.types import Mark, Plotly

BETAS = np.arange(0, 100, 3) / 100
_MOST_EFFORT = 50_000  # Of one run, in the simplest steps. The sweep makes two thousand such runs.
_SHADES = [[0, "#fde725"], [0.25, "#5ec962"], [0.5, "#21918c"], [0.75, "#3b528b"], [1, "#5a2a82"]]
_TICKS = np.outer(10 ** np.arange(6), [1, 2, 5]).ravel()


def can_sweep(plan: Plan, steps: int) -> bool:
    """Whether a run has momentum, exact gradients that can be computed for many runs at once, and minima to find."""
    has_minima = plan.bottom is not None or not (plan.problem.rows or isinstance(plan.problem, Function))
    is_quick = (steps + len(BETAS)) * plan.effort <= _MOST_EFFORT
    return isinstance(plan.optimiser, Momentum) and not plan.is_stochastic and has_minima and is_quick


def momentum_plot(picture: Picture, rates: Ends, steps: int, key: cache.Key) -> Plot:
    """A cell for each run. `key` is that of the run in focus, without its rate and β."""
    track, plan, tried = picture.focus, picture.focus.run.plan, swept_rates(rates)
    key = key.plus(swept_rates=rates, swept_steps=steps, plot="momentum sweep")

    def traces() -> list[Plotly]:
        needed = cache.resume(key, lambda: steps_to_converge(plan, tried, BETAS, steps), picture.progress)
        ticks = {"tickvals": np.log10(_TICKS).tolist(), "ticktext": [f"{tick:,}" for tick in _TICKS]}
        cells = {"type": "heatmap", "x": pack(tried), "y": pack(BETAS), "z": pack(np.log10(np.maximum(needed, 1)))}
        cells_look = {"colorscale": _SHADES, "hoverongaps": False, "customdata": pack(needed)}
        bar = {"title": {"text": _("steps")}, "thickness": 10, "outlinewidth": 0, "xpad": 4, **ticks}
        hover = "%{x:.3~g}, β = %{y}: %{customdata:,}<extra></extra>"
        return [cells | cells_look | {"colorbar": bar, "hovertemplate": hover}]

    def still(background: Columns) -> list[Mark]:
        limits = [exact_limit(replace(plan, optimiser=copy_with(plan.optimiser, beta=beta))) for beta in BETAS]
        if not all(limits):
            return []
        place = {"x": np.array([limits], float), "y": BETAS[None]}
        label = {"x": place["x"][:, 3:9], "y": place["y"][:, 3:9]}
        return [
            background.mark("line", place, colour="@ink", width=1.5, dash=True),
            background.mark("tag", label, colour="@ink", label=_("limit")),
        ]

    here = {"x": np.array([track.run.lr]), "y": np.array([plan.optimiser.momentum])}
    marks = [
        track.mark("point", here, colour="@paper", size=8, shape="circle"),
        track.mark("cross", here, colour="@ink", label=_("this run")),
    ]
    layout = {
        "xaxis": plotly_parts.log_axis(_("learning rate"), rates[0] / 1.07, rates[1] * 1.07) | {"showgrid": False},
        "yaxis": plotly_parts.axis(_("momentum β"), -0.015, 1.005) | {"showgrid": False},
    }
    plot = Plot("loss", _(CURVES["momentum"]), layout, ("momentum", rates), key, marks, still, traces, weight=1.4)
    plot.note = _("blank: not converged by step {steps:,}").format(steps=steps)
    plot.hint, plot.click = _("click a cell"), "rate_and_beta"
    return plot
