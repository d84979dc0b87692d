"""A line on the data, and the same line as a point on the contour plot of the loss."""

from collections.abc import Sequence

import numpy as np

from gdviz.analysis.run import Run
from gdviz.i18n import N_, _
from gdviz.page_parts.blocks import Block, Button, Buttons
from gdviz.page_parts.dataset import Dataset
from gdviz.page_parts.fit_page import FitPage
from gdviz.page_parts.run_set import RunSet
from gdviz.pages.classify import CLASSIFY
from gdviz.scenes.picture import Picture
from gdviz.scenes.plotly_parts import shortened
from gdviz.scenes.scene import remark
from gdviz.scenes.types import Scene
from gdviz.settings.data_settings import AXES, CHOOSING, DATA, EDITS, FEATURES, FITTING, POINTS, PREDICT, TARGET
from gdviz.settings.run_settings import MAPPING, RUNNING, SHOWING, STEPPING

_FEWEST = 4


def _has_classes(dataset: Dataset) -> bool:
    """Whether y is a column of two values. A few rows may have only two by chance."""
    y = dataset.unedited.y
    return len(y) >= _FEWEST and len(np.unique(y[:100])) <= 2 and dataset.target in dataset.table.two_valued


def _last_label(dataset: Dataset) -> int | None:
    """The last column, if it holds classes as text. A table that ends so is often meant for a classifier."""
    last = len(dataset.table.names) - 1
    return last if last in dataset.table.text_features and last in dataset.table.labels else None


class LineFit(FitPage):
    name, title = "line-fit", N_("Line fit")
    lead = N_(
        "Each line is one point on the contour plot of the loss. Drag the line or the start, and the other moves too."
    )
    invitation = N_("Linear regression: fit a line to sample data or to your own file.")
    settings = (*CHOOSING, *FITTING, *RUNNING, *STEPPING, *MAPPING, AXES, POINTS, PREDICT, *SHOWING)
    bar = (DATA, FEATURES, TARGET)
    most_features = 1

    def lead_for(self, run_set: RunSet | None) -> str:
        if run_set and self.view(run_set) == "pca":
            return N_("Each feature has a weight, and their path is projected onto a plane. Watch the predictions.")
        if run_set and len(run_set.dataset.unedited.x_names) > 1:
            return N_(
                "Each feature has a weight, and the contour plot shows two of them. Watch the predictions improve."
            )
        return self.lead

    def adjust_scene(self, run_set: RunSet, picture: Picture, scene: Scene) -> None:
        if _has_classes(dataset := run_set.dataset):
            hint = _("“{name}” has only two values, so a line fits it badly. Use the Classify page instead.")
            remark(scene, hint.format(name=shortened(dataset.data.y_name, 30)))
        elif dataset.features == [_last_label(dataset)] and not run_set.settings[FEATURES]:
            hint = _("This predicts “{y}” from “{name}”. To predict “{name}”, use the Classify page.")
            y, name = shortened(dataset.data.y_name, 30), shortened(dataset.table.names[-1], 30)
            remark(scene, hint.format(y=y, name=name))
        else:
            super().adjust_scene(run_set, picture, scene)

    def tables(self, run_set: RunSet, runs: Sequence[Run]) -> list[Block]:
        dataset, blocks = run_set.dataset, super().tables(run_set, runs)
        if _has_classes(dataset):
            label, x, y = _("Classify this data instead"), tuple(dataset.features), dataset.target
        elif (last := _last_label(dataset)) is not None and not run_set.settings[FEATURES]:
            label = _("Classify “{name}” instead").format(name=shortened(dataset.table.names[last], 30))
            x, y = None, last
        else:
            return blocks
        chosen = run_set.settings.values(CHOOSING) | {FEATURES.name: x, TARGET.name: y, EDITS.name: ""}
        address = CLASSIFY.address(CLASSIFY.defaults.with_values(chosen))
        return [Buttons([Button(label=label, action={"kind": "open", "address": address})]), *blocks]


LINE_FIT = LineFit()
