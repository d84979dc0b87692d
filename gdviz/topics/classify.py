"""Logistic regression: an S-curve over one feature, or a boundary between two classes over two."""

from collections.abc import Sequence
from dataclasses import replace

from gdviz.analysis.run import Run
from gdviz.core.fit import Fit
from gdviz.scenes.figures import shortened
from gdviz.scenes.picture import Picture
from gdviz.scenes.scene import warn
from gdviz.scenes.sketches import Sketch, sketch_boundary
from gdviz.scenes.types import Scene
from gdviz.settings.kinds import Choice, Number
from gdviz.settings.setting import Slider
from gdviz.topics.blocks import Block, Text
from gdviz.topics.data_settings import ADDING_ZEROS, DATA, DEGREE, FEATURES, POINTS, SOURCES, TARGET
from gdviz.topics.modelling import MODELLING, ModelTopic
from gdviz.topics.race import SETTLED, Race
from gdviz.words import models

_SOURCES = {
    "tumours": SOURCES["tumours"],
    "penguins": "Palmer penguins",
    "island": "An island (made up)",
    "upload": SOURCES["upload"],
}
_MOST_DEGREE = 6  # Two features then make 27 weights.
_EDITING = {"fixed": "Data and fit", "editable": "Edit the points", ADDING_ZEROS: "Edit, adding ●"}


class Classify(ModelTopic):
    name, title = "classify", "Classify"
    lead = "The fit gives each class a probability, and its mistakes are ringed. Edit the points, or raise the degree."
    invitation = "Tell two classes apart by logistic regression, and watch the boundary move."
    settings = (
        *MODELLING,
        replace(DATA, kind=Choice(_SOURCES), default="tumours"),
        replace(FEATURES, help="One or two columns to predict from."),
        replace(DEGREE, kind=Number(1, _MOST_DEGREE, whole=True), slider=Slider(1, _MOST_DEGREE, 1)),
        replace(POINTS, kind=Choice(_EDITING), default="editable", on_upload="fixed"),
    )
    bar = (DATA, TARGET)
    classes, most_features, steps = True, 2, 400
    rival_degrees, rival_penalty = (1, 2, 3), 1e-3

    def revise(self, race: Race, picture: Picture, scene: Scene) -> None:
        """A high share right means little if the rarer class is never predicted."""
        super().revise(race, picture, scene)
        run, dataset = picture.focus.run, race.subject.dataset
        assert dataset
        assert isinstance(run.problem, Fit)
        if run.status not in SETTLED:
            return
        ones = run.problem.inputs @ run.points[-1] >= 0
        if ones.all() or not ones.any():
            name = shortened((dataset.unedited.classes or "01")[int(ones[0])], 20)
            warn(scene, models.ALL_ONE_CLASS.format(name=name))

    def tables(self, race: Race, runs: Sequence[Run]) -> list[Block]:
        assert race.subject.dataset
        data = race.subject.dataset.unedited
        zero, one = data.classes or "01"
        said = models.COUNTS_AS[(zero, one) == ("0", "1")].format(name=data.y_name, zero=zero, one=one)
        return [Text(said), *super().tables(race, runs)]

    def sketch(self, runs: Sequence[Run]) -> Sketch:
        return sketch_boundary(runs[0])


CLASSIFY = Classify()
