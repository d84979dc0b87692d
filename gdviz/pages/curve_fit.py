"""A polynomial bends to fit some rows, and the validation rows show when it overfits."""

from dataclasses import replace

import numpy as np

from gdviz.analysis.rates import rounded
from gdviz.core.fit import as_fit
from gdviz.i18n import N_
from gdviz.page_parts.page import ProblemSpec, RunRole
from gdviz.page_parts.polynomial_page import MODELLING, VIEWS, PolynomialPage
from gdviz.page_parts.uploads import Uploads
from gdviz.settings.data_settings import (
    DATA,
    DEGREE,
    FIT_PLOTS,
    LOSS,
    LOSSES,
    POINTS,
    SOURCES,
    SPLIT_SEED,
    VALIDATION_FRACTION,
)
from gdviz.settings.kinds import Choice
from gdviz.settings.links import Notes
from gdviz.settings.run_settings import BATCH_SIZE, BETA, CURVE, OPTIMISER
from gdviz.settings.setting import Settings

_SOURCES = {"few_cars": N_("66 cars (1970–82)"), "wave": N_("A noisy wave (made up)")}
_SOURCES |= {name: SOURCES[name] for name in ("cars", "melt", "dozen", "generated", "upload")}
_FLATTEST_SHARE = 0.05  # The most of the flattest direction's gap that a step closes, so a low degree can be watched.


class CurveFit(PolynomialPage):
    name, title = "curve-fit", N_("Curve fit")
    lead = N_(
        "The curve is fitted to the solid (training) points. Watch the loss on the hollow (validation) points, then "
        "drag the sliders."
    )
    invitation = N_("Fit a polynomial, see it overfit, and reduce that with L2 regularisation.")
    settings = (
        *MODELLING,
        replace(DATA, kind=Choice(_SOURCES), default="few_cars"),
        replace(DEGREE, default=6, on_upload=3),
        replace(VALIDATION_FRACTION, default=0.8, on_upload=0.25),
        replace(SPLIT_SEED, default=1303),  # Its training rows span x, and plain descent soon overfits them.
        replace(LOSS, kind=Choice({name: LOSSES[name] for name in ("mse", "absolute")})),
        replace(OPTIMISER, on_upload="nesterov"),  # Plain descent is slow to finish a polynomial fit.
        replace(BETA, default=0.95),
        replace(VIEWS, default="weights"),
        replace(CURVE, default="log"),
        replace(POINTS, kind=Choice({"fixed": N_("Data and curve"), "editable": N_("Edit the points")} | FIT_PLOTS)),
    )
    most_features, steps, comparison_degrees = 1, 1000, (1, 2, 3, 5, 8)
    hands_over_to = "line-fit"

    def problem_spec(self, settings: Settings, uploads: Uploads, notes: Notes) -> ProblemSpec:
        """It starts flat, at the mean of y. Powers are badly conditioned, so the rate is larger than usual."""
        spec = super().problem_spec(settings, uploads, notes)
        fit, rates = as_fit(spec.problem), {}
        if fit.surface.smooth and settings[OPTIMISER] == "nesterov" and settings[BATCH_SIZE] is None:
            values = fit.curvature(fit.start)[0]
            if values[0] > 0:
                rates[RunRole().name] = rounded(1 / max(values[0], values[-1] / _FLATTEST_SHARE))
        start = np.zeros(len(fit.names))
        if fit.intercept:
            start[-1] = fit.y.mean() if fit.surface.smooth else np.median(fit.y)
        return replace(spec, rates=rates, start=tuple(start.tolist()))


CURVE_FIT = CurveFit()
