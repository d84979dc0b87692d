"""Slides, of which lessons, experiments and exercises are made, and how a link names one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gdviz.i18n import N_
from gdviz.page_parts.page import Page
from gdviz.page_parts.uploads import Upload, Uploads
from gdviz.pages.catalogue import split_address
from gdviz.settings.kinds import Number, Overlay, Overlays, Switch, Text
from gdviz.settings.links import Notes, read_query, write_query
from gdviz.settings.run_settings import never
from gdviz.settings.setting import Setting, Settings

PLAY, RULE = "play", "rule"  # Among a part's `controls`, besides the names of sliders.
TARGETS = ("end", "step", "direction")  # Where the run ends, where its first step lands, and which way that points.

# A position: the part of a link that says where in the course a visitor is. It follows the page's own settings.
MOST_LESSONS = 10_000
EXPERIMENT = Setting("experiment", N_("Experiment"), Text(40), "")
LESSON: Setting[int | None] = Setting(
    "lesson", N_("Lesson"), Number(1, MOST_LESSONS, whole=True, blank="none"), None, when=never
)
SLIDE = Setting("beat", N_("Slide"), Number(1, 10_000, whole=True), 1, when=lambda position: bool(position[LESSON]))
DRAFT = Setting("draft", N_("My lesson"), Switch(), False, when=never)  # The lesson is the one that the tab holds.
GUESS = Setting("guess", N_("Your guess"), Text(80), "")
STUDENT = Setting("student", N_("Your ID"), Text(60), "", help=N_("The numbers in your exercises depend on it."))
# The count stands before the answers, so that a link which is cut short can be told from a whole one.
GOALS = Setting("goals", N_("Number of goals met"), Number(0, 100, whole=True), 0, when=never)
WORK: Setting[tuple[Overlay, ...]] = Setting("work", N_("Goals met"), Overlays(100), ())
NO_POSITION = Settings({one.name: one for one in (EXPERIMENT, LESSON, SLIDE, DRAFT, GUESS, STUDENT, GOALS, WORK)})


@dataclass(frozen=True)
class Question:
    """How a prediction is taken: as one of some `choices`, as a `number`, or as a `click` on the plot so named."""

    choices: tuple[str, ...] = ()
    right: str = ""  # The true choice, or for a click one of `TARGETS` or a place.
    number: float | None = None
    along: str = ""  # The plot on whose x axis a guessed number is marked.
    click: str = ""


@dataclass(frozen=True)
class Exercise:
    """A goal to reach by changing only some settings. Those in `vary` are drawn afresh for each student."""

    change: tuple[str, ...]
    vary: Mapping[str, list[Any]]
    status: str = ""
    case: str = ""
    above_best: float | None = None  # How far the last tenth of the run may average above the best loss, as a share.


@dataclass(frozen=True)
class Slide:
    """One screen: a question to predict, its answer, or an exercise.

    Its texts are as the file has them, and are translated only where they are shown.
    """

    lesson: int  # The lesson's number in links, which stays the same when lessons are reordered.
    number: int
    unit: str
    title: str
    text: str
    is_question: bool
    plays: bool
    page: Page
    saved: Settings
    upload: Upload | None = None  # The data file that it names.
    question: Question = field(default_factory=Question)
    exercise: Exercise | None = None
    panels: tuple[str, ...] | None = None  # These two are None for all that the page has.
    controls: tuple[str, ...] | None = None
    stop: float | None = None  # The reading of the clock at which play pauses.
    code: str = ""
    experiment: str = ""  # Its name in links, if it is a preset that stands alone.
    oddities: tuple[str, ...] = ()  # What its part of the file says to no effect.
    former_title: str = ""  # If the lesson has been renamed, the title that browsers remember it by.
    is_draft: bool = False  # It is of the lesson that the visitor is making, and in no file yet.

    @property
    def changeable(self) -> tuple[str, ...]:
        """The settings that its exercise lets a student change."""
        return self.exercise.change if self.exercise else ()

    @property
    def varied(self) -> Mapping[str, list[Any]]:
        """The settings that its exercise draws for each student, with their ranges."""
        return self.exercise.vary if self.exercise else {}

    @property
    def position(self) -> Settings:
        """Where it is in the course, as a link says it."""
        if self.experiment:
            return NO_POSITION.with_values({EXPERIMENT.name: self.experiment})
        return NO_POSITION.with_values({LESSON.name: self.lesson, SLIDE.name: self.number, DRAFT.name: self.is_draft})

    @property
    def uploads(self) -> Uploads:
        return {self.upload.digest: self.upload} if self.upload else {}

    @property
    def address(self) -> str:
        return with_position(self.page.address(self.saved), self.position)


def read_position(address: str) -> tuple[Settings, Notes]:
    """The position in the course that a link names."""
    return read_query(NO_POSITION, split_address(address).query)


def with_position(address: str, position: Settings) -> str:
    """A page's address with a position in the course added."""
    return "&".join(filter(None, [address, write_query(position)]))
