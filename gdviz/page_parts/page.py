"""What a page is made of. A new one subclasses `Page`, and overrides only what differs."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gdviz import cache, folders
from gdviz.analysis.fixes import Fix
from gdviz.analysis.run import Run
from gdviz.checks import InputError
from gdviz.core.problem import Problem
from gdviz.jobs import Job
from gdviz.page_parts import result_tables
from gdviz.page_parts.blocks import Block, Maths
from gdviz.page_parts.dataset import Dataset
from gdviz.page_parts.equations import equations
from gdviz.page_parts.uploads import Uploads
from gdviz.page_parts.validation_split import Split
from gdviz.scenes.landscape import landscape_plot
from gdviz.scenes.loss_plot import SWEEPS, loss_plot
from gdviz.scenes.picture import Picture, Plot, PlotHints
from gdviz.scenes.plane import MANY, plane_plot
from gdviz.scenes.scene import report_on
from gdviz.scenes.types import Scene
from gdviz.settings import run_settings
from gdviz.settings.data_settings import LANDSCAPE, SCALING
from gdviz.settings.links import Notes, write_query
from gdviz.settings.setting import Setting, Settings

if TYPE_CHECKING:
    from gdviz.page_parts.run_set import RunSet

_SHAPING = {"x", "degree", "start"}


@dataclass(frozen=True)
class ProblemSpec:
    """A problem, with what its page knows about it. `key` holds everything that decides the problem."""

    problem: Problem
    key: cache.Key
    title: str
    family: object = None  # Problems of one family share the visitor's zoom.
    dataset: Dataset | None = None
    hints: PlotHints = field(default_factory=PlotHints)
    start: tuple[float, ...] | None = None  # These three take the place of the automatic choices.
    steps: int | None = None
    rates: Mapping[str, float] = field(default_factory=dict)
    split: Split | None = None  # Where the problem is not simply all of the dataset.


@dataclass(frozen=True)
class RunRole:
    """One of the runs that a page compares, such as Adam. Its `overrides` replace the page's settings."""

    name: str = "descent"
    title: str = ""
    style: int = 0
    overrides: Mapping[str, Any] = field(default_factory=dict)
    rate: Setting[float | None] = run_settings.RATE


class Page(ABC):
    name: str  # In its address.
    title: str
    lead: str  # Shown under the plots until there is a verdict.
    invitation = ""  # Its card on the home page.
    settings: Sequence[Setting[Any]]
    bar: Sequence[Setting[Any]] = ()  # The controls above the plots.
    bare = False  # Only the plots and the sliders are shown.
    offers_fixes = True
    drag_effort = 2000  # Steps of the simplest kind that each run takes while a drag is followed.
    classes = False  # Its y is a class.
    most_features: int | None = None  # That it uses until more are ticked. None is any number.
    hands_over_to = ""  # If it takes only one feature of numbers, the name of the page that takes others.

    @abstractmethod
    def problem_spec(self, settings: Settings, uploads: Uploads, notes: Notes) -> ProblemSpec:
        """What is minimised. A setting that cannot be met may be ignored, with a note under its name."""

    def lead_for(self, run_set: "RunSet | None") -> str:
        """Its lead in English, which may depend on what is being run."""
        return self.lead

    def roles(self, settings: Settings) -> list[RunRole]:
        return [RunRole()]

    def adjust_runs(self, run_set: "RunSet", uploads: Uploads) -> "RunSet":
        """Change the runs after they are planned, where settings alone cannot describe them."""
        return run_set

    def sliders(self, run_set: "RunSet") -> list[Setting[Any]]:
        """The numbers that can be dragged, besides the rate. Of the optimisers' constants, those in focus."""
        own = run_settings.constants_of(type(run_set.focus.plan.optimiser)).values()
        others = {one.name for one in run_settings.CONSTANTS if one not in own}
        # A setting that every run overrides would have no effect.
        others |= set.intersection(*(set(config.role.overrides) for config in run_set.configs))
        return [one for one in self.declared if one.slider and run_set.settings.applies(one) and one.name not in others]

    def plots(self, run_set: "RunSet", picture: Picture) -> list[Plot]:
        return [self.landscape(run_set, picture), self.loss(run_set, picture)]

    def view(self, run_set: "RunSet") -> str:
        """Which plot of the loss surface is shown. Unless one is chosen, many parameters get principal components."""
        view, size = run_set.settings[run_settings.VIEW], len(run_set.spec.problem.names)
        if view == "auto":
            return "pca" if size >= MANY and not run_set.axes and run_settings.VIEW in run_set.settings else "contour"
        return "contour" if view == "pca" and size <= 2 else view

    def landscape(self, run_set: "RunSet", picture: Picture) -> Plot:
        view, field, fan = self.view(run_set), run_set.settings[run_settings.FIELD], run_set.settings[run_settings.FAN]
        return plane_plot(picture, field) if view == "pca" else landscape_plot(picture, view == "3d", field, fan)

    def loss(self, run_set: "RunSet", picture: Picture) -> Plot:
        kind, band = run_set.settings[run_settings.CURVE], run_set.settings[run_settings.BAND]
        return run_set.sweep(picture) if kind in SWEEPS else loss_plot(picture, kind, band)

    def adjust_scene(self, run_set: "RunSet", picture: Picture, scene: Scene) -> None:  # noqa: B027
        """Change a finished scene, for example to add to its verdict."""

    def fix(self, run_set: "RunSet", picture: Picture) -> Job[Fix | None]:
        """A tested change of settings that mends the run in focus, if it needs one and one is found."""
        return report_on(picture).fixing(SCALING in run_set.settings)

    def outcome(self, run_set: "RunSet", run: Run) -> str:
        """A run's status in the table of results."""
        return run.outcome

    def tables(self, run_set: "RunSet", runs: Sequence[Run]) -> list[Block]:
        """The tables and notes under the player."""
        return [*result_tables.results(run_set, runs), Maths(equations(run_set.spec.problem))]

    def in_epochs(self, settings: Settings) -> bool:
        """Whether time is counted in passes through the data."""
        return False

    def implied(self, settings: Settings, given: Collection[str]) -> Settings:
        """A link's settings, with what follows from the names that it gave: a formula means that landscape.

        A link that shapes the fit and names no view means a slice along two parameters, as it always has.
        """
        view = run_settings.VIEW
        if view in settings and settings[view] == "auto" and view.name not in given and _SHAPING.intersection(given):
            settings = settings.with_values({view.name: "contour"})
        typed = LANDSCAPE in settings and "formula" in given and LANDSCAPE.name not in given
        return settings.with_values({LANDSCAPE.name: "formula"} if typed else {})

    def elsewhere(self, settings: Settings, error: InputError) -> str | None:
        """The address of a page that can do what this one has refused."""
        return None

    @cached_property
    def defaults(self) -> Settings:
        return Settings({setting.name: setting for setting in self.settings})

    @property
    def declared(self) -> Collection[Setting[Any]]:
        """Its settings. A later declaration of a name replaces an earlier one."""
        return self.defaults.declared.values()

    def unlinked(self, settings: Settings) -> dict[str, str]:
        """Texts that are too long for its `address`, under their settings' names. Only the tab keeps them."""
        return {}

    def address(self, settings: Settings) -> str:
        """The link to this page with these settings."""
        return f"/{self.name}?{write_query(settings)}"

    @property
    def script(self) -> Path:
        """Its Streamlit page."""
        return folders.ROOT / "pages" / f"{self.name.replace('-', '_') or 'home'}.py"
