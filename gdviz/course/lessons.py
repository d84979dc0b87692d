"""The course that is being taught, and the experiments."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from gdviz.course.lesson_file import read_lessons
from gdviz.course.lesson_toml import ADDS, read_document
from gdviz.course.slides import LESSON, SLIDE, Slide
from gdviz.folders import DATA
from gdviz.page_parts.uploads import Uploads
from gdviz.settings.setting import Settings

SHIPPED = (DATA / "lessons.toml", DATA / "homework.toml")
_course: list[Slide] = []


def use_lessons(path: Path) -> list[Slide]:
    """Teach from this file, in place of the shipped course or, if it says so, after it. Returns its own slides."""
    own = read_lessons(path)
    _course[:] = [*_shipped(), *own] if read_document(path).get(ADDS) else own
    return own


def _shipped() -> list[Slide]:
    return [slide for path in SHIPPED for slide in read_lessons(path)]


def course() -> list[Slide]:
    """The slides being taught: the shipped ones, unless `use_lessons` chose others."""
    if not _course:
        _course[:] = _shipped()
    return _course


@cache
def experiments() -> dict[str, Slide]:
    """The presets, under the names that links know them by."""
    return {slide.experiment: slide for slide in read_lessons(DATA / "presets.toml")}


def with_lesson_files(uploads: Uploads) -> Uploads:
    """A tab's files, and the data files of the course, which every tab has."""
    return {**uploads, **{slide.upload.digest: slide.upload for slide in course() if slide.upload}}


def place_in(slides: Sequence[Slide], position: Settings) -> int | None:
    """Which of these slides a position is at, if any."""
    wanted = position[LESSON], position[SLIDE]
    return next((i for i, slide in enumerate(slides) if (slide.lesson, slide.number) == wanted), None)
