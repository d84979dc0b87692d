"""What the pages that fit data share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from gdviz import cache
from gdviz.analysis.run import Run
from gdviz.core.fit import as_fit
from gdviz.fits.absolute_error import AbsoluteError
from gdviz.fits.least_squares import LeastSquares
from gdviz.fits.linear import LinearFit
from gdviz.fits.logistic import Logistic
from gdviz.i18n import _, ngettext
from gdviz.number_format import format_number
from gdviz.page_parts import result_tables
from gdviz.page_parts.blocks import Block, Button, Buttons
from gdviz.page_parts.dataset import Dataset, choose_data
from gdviz.page_parts.fitted_model import model_blocks
from gdviz.page_parts.page import Page, ProblemSpec
from gdviz.page_parts.run_set import RunSet
from gdviz.page_parts.uploads import Uploads
from gdviz.scenes.data_plot import data_plot
from gdviz.scenes.picture import Picture, Plot, PlotHints
from gdviz.scenes.scene import warn
from gdviz.scenes.types import Scene
from gdviz.settings.data_settings import (
    ADDING_ZEROS,
    DATA,
    DEGREE,
    FEATURES,
    FILE,
    FITTING,
    GENERATOR,
    INTERCEPT,
    L2,
    LOSS,
    POINTS,
    SCALING,
)
from gdviz.settings.kinds import Choice
from gdviz.settings.links import Notes
from gdviz.settings.setting import Settings
from gdviz.tables.data import Data

_WEAK = 0.1  # The R² below which a fit is little better than a flat line.


def fit_of(data: Data, settings: Settings) -> LinearFit:
    """The problem of fitting this data."""
    options: dict[str, Any] = settings.values([INTERCEPT, SCALING, DEGREE, L2])
    options |= {"x_names": data.x_names, "y_name": data.y_name}
    if data.classes:
        return Logistic(data.x, data.y, **options)
    if settings[LOSS] == "absolute":
        return AbsoluteError(data.x, data.y, **options)
    return LeastSquares(data.x, data.y, loss=settings[LOSS], **options)


def title_of(dataset: Dataset, settings: Settings) -> str:
    """What is fitted to what, and where it is from."""
    sources, data = cast(Choice, settings.declared[DATA.name].kind), dataset.unedited
    source = settings[FILE] or _(sources.options[settings[DATA]]).rstrip("…")
    if settings[DATA] == "generated":
        source += f" ({', '.join(one.describe(settings[one]) for one in GENERATOR)})"
    edited = _("{y} against {x}, from {source}, edited by hand")
    title = edited if dataset.edits else _("{y} against {x}, from {source}")
    return title.format(y=data.y_name, x=", ".join(data.x_names), source=source)


class FitPage(Page):
    """A page that fits the chosen columns of some data."""

    most_features: int | None = None

    def problem_spec(self, settings: Settings, uploads: Uploads, notes: Notes) -> ProblemSpec:
        dataset = choose_data(settings, uploads, notes, self.most_features)
        key = dataset.key.plus(**settings.values(FITTING))
        fit = cache.remember(key, lambda: fit_of(dataset.data, settings), lambda fit: 4 * fit.columns.nbytes)
        anchor = fit_of(dataset.unedited, settings).optimum if dataset.edits else None
        return ProblemSpec(fit, key, title_of(dataset, settings), dataset.source, dataset, PlotHints(anchor=anchor))

    def data(self, run_set: RunSet, picture: Picture) -> Plot:
        view, split = run_set.settings[POINTS], run_set.spec.split
        info = run_set.dataset.data_info(view in ("editable", ADDING_ZEROS))
        if split:
            validation = split.validation if len(split.validation.y) else None
            info = replace(info, centre=split.centre, adds=int(view != ADDING_ZEROS), validation=validation)
        return data_plot(picture, info, as_curve=bool(split), view=view)

    def plots(self, run_set: RunSet, picture: Picture) -> list[Plot]:
        return [self.data(run_set, picture), *super().plots(run_set, picture)]

    def adjust_scene(self, run_set: RunSet, picture: Picture, scene: Scene) -> None:
        """Add a warning if even the exact least-squares fit has a low R²."""
        fit = as_fit(picture.problem)
        share = fit.scores(fit.solution.optimum).get("R²") if fit.solution and fit.surface.quadratic else None
        if share is not None and share < _WEAK:
            warning = _(
                "Even the best fit has an R² of only {share}. Look for an outlier, a curved pattern or a better "
                "feature."
            )
            warn(scene, warning.format(share=format_number(round(share, 3), 2)))
        dataset = run_set.dataset
        if dataset.source.upload and not run_set.settings[FEATURES] and dataset.unused_features:
            hint = ngettext(
                "The file has {count} more column that may help the fit, and can be added to x.",
                "The file has {count} more columns that may help the fit, and can be added to x.",
                len(dataset.unused_features),
            )
            warn(scene, hint.format(count=len(dataset.unused_features)))

    def tables(self, run_set: RunSet, runs: Sequence[Run]) -> list[Block]:
        downloads = [  # The player handles these actions itself, since they change nothing.
            Button(label=_("Download the rows with predictions"), action={"kind": "save", "what": "rows"}),
            Button(label=_("Predict for another file…"), action={"kind": "save", "what": "predictions"}),
        ]
        own = [*model_blocks(run_set, runs), *result_tables.predictions(run_set, runs), Buttons(downloads)]
        return [*super().tables(run_set, runs), *own]
