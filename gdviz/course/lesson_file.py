"""Reading a lesson file's parts as slides. `gdviz.rehearsal` then plays it."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from gdviz import checks
from gdviz.analysis.diagnosis import CASES
from gdviz.analysis.endings import STATUSES
from gdviz.checks import InputError, one_of
from gdviz.course.lesson_toml import ADDS, among, check_keys, placed, read_document, required_text
from gdviz.course.slides import MOST_LESSONS, NO_POSITION, TARGETS, Exercise, Question, Slide
from gdviz.i18n import N_, _
from gdviz.page_parts.page import Page
from gdviz.page_parts.uploads import Upload
from gdviz.pages.catalogue import read_address
from gdviz.settings import data_settings
from gdviz.settings.kinds import Numbers
from gdviz.settings.run_settings import PRESENT, STEPS
from gdviz.settings.setting import Part, Settings
from gdviz.tables import limits

MOST_EXERCISE_STEPS = 20_000  # Each attempt is marked at once, and a whole class's in one go.
ADDED_IDS = 1000  # Shipped ids stay below this. It is added to those of a file that adds to the course, so none clash.
_ADDED_UNIT = N_("More lessons")
_NO_DATA = N_(
    'the link is to an upload, which nobody else has. Put the file beside this one, and add data = "its name".'
)
_BAD_TARGET = N_('with click = "landscape", right must be "end", "step", "direction" or a place, such as "2.5, 3".')
_LESSON_KEYS = {"title": str, "former_title": str, "unit": str, "id": int, "experiment": str, "then": list}
_PART_KEYS = {
    **dict.fromkeys(("title", "link", "data", "question", "answer", "right", "along", "click", "code"), str),
    **dict.fromkeys(("choices", "panels", "controls", "change"), list),
    "play": bool,
    "number": float,
    "stop": float,
    "goal": dict,
    "vary": dict,
}
_GOAL_KEYS = {"status": str, "case": str, "above_best": float}
_FOREIGN = re.compile(r"utm_|embed|fbclid|gclid|mc_")  # Parameters that mail and course sites add.


def read_lessons(path: Path) -> list[Slide]:
    """Every slide of a lesson file, in order."""
    return slides_of(read_document(path), path, cache(partial(_file_beside, path)))


def slides_of(document: dict[str, Any], path: Path, beside: Callable[[str], Upload] | None) -> list[Slide]:
    """`beside` reads a data file by its name. Without it, links are to the files of the visitor's own tab."""
    slides: list[Slide] = []
    offset, unit = (ADDED_IDS, _ADDED_UNIT) if document.get(ADDS) else (0, "")
    for position, lesson in enumerate(document["lesson"], 1):
        with placed(path, position, 1):
            check_keys(lesson, _LESSON_KEYS | _PART_KEYS)
            title, unit, number = required_text(lesson, "title"), lesson.get("unit", unit), lesson.get("id", position)
            checks.whole("id", number, 1, MOST_LESSONS - offset)
            if any(slide.lesson == offset + number for slide in slides):
                raise InputError(_("id {number} is already that of another lesson.").format(number=number))
        first = len(slides)
        for index, part in enumerate([lesson, *lesson.get("then", [])], 1):
            with placed(path, position, index):
                if index > 1:
                    check_keys(part, _PART_KEYS)
                for slide in _slides(part, lesson, beside):
                    place = len(slides) - first + 1
                    slides.append(replace(slide, lesson=offset + number, number=place, unit=unit, title=title))
    return slides


def _slides(part: dict[str, Any], lesson: dict[str, Any], beside: Callable[[str], Upload] | None) -> list[Slide]:
    """A question and its answer, or the one slide of an experiment or an exercise."""
    page, settings = read_link(required_text(part, "link"))
    upload = beside(required_text(part, "data")) if beside and "data" in part else None
    settings = _on_file(settings, required_text(part, "data"), upload) if upload else settings
    if beside and not upload and is_on_upload(settings):
        raise InputError(_(_NO_DATA))
    stop, steps = checks.positive("stop", part["stop"]) if "stop" in part else 0, settings[STEPS]
    if steps is not None and stop > steps:
        raise InputError(_("stop is {stop:g}, but the link has steps={steps}.").format(stop=stop, steps=steps))
    panels, controls = (part.get(key, lesson.get(key)) for key in ("panels", "controls"))
    slide = Slide(
        0, 0, "", "", "", False, part.get("play", True), page, settings, upload, _question(part),
        _exercise(part, settings), panels and tuple(panels), None if controls is None else tuple(controls),
        part.get("stop"), part.get("code", "").strip(), lesson.get("experiment", ""),
        tuple(_oddities(part, is_first=part is lesson)), lesson.get("former_title", ""),
    )  # fmt: skip
    if slide.exercise:
        return [replace(slide, text=required_text(part, "question"))]
    answer = replace(slide, text=required_text(part, "answer"))
    if slide.experiment:
        return [answer]
    return [replace(slide, text=required_text(part, "question"), is_question=True, plays=False), answer]


def is_on_upload(settings: Settings) -> bool:
    return data_settings.uses_data(settings) and settings[data_settings.DATA] == "upload"


def read_link(link: str) -> tuple[Page, Settings]:
    """The page and settings of a link, all of which must be good."""
    page, settings, notes = read_address(link)
    if page.bare:
        raise InputError(_("the link must lead to a page, not to the home page."))
    for name in re.findall(r"[?&]([^=&#]+)=", link):
        if name not in (*settings.declared, *NO_POSITION.declared) and not _FOREIGN.match(name):
            known = [one.name for one in settings.deciding(Part.PATH) if settings.applies(one)]
            message = _("the link sets “{name}”, which that page does not have. It has {known}.")
            raise InputError(message.format(name=name, known=", ".join(known)))
    if bad := [note for name, note in notes.items() if settings.is_default(settings.declared[name])]:
        raise InputError(bad[0])
    return page, settings.with_values({PRESENT.name: False})


def _question(part: dict[str, Any]) -> Question:
    if len(part.keys() & {"choices", "number", "click"}) > 1:
        raise InputError(_("a question takes only one of choices, number and click."))
    choices = tuple(" ".join(str(choice).split()) for choice in part.get("choices", ()))
    right, click = required_text(part, "right") if choices or "right" in part else "", part.get("click", "")
    if choices:
        among("right", [right], choices)
    elif right and click != "landscape":
        raise InputError(_('right needs choices, or click = "landscape".'))
    elif right and not (right in TARGETS or _is_place(right)):
        raise InputError(_(_BAD_TARGET))
    return Question(choices, right, part.get("number"), part.get("along", "") if "number" in part else "", click)


def _is_place(text: str) -> bool:
    with suppress(InputError):
        return Numbers(most=2).read("right", text) is not None
    return False


def _oddities(part: dict[str, Any], is_first: bool) -> Iterator[str]:
    """What a part says to no effect. Such a file still plays, so these are warnings."""
    pieces = [piece.partition("=") for piece in part["link"].partition("?")[2].partition("#")[0].split("&") if piece]
    sentence = _("“{text}” in the link is ignored. Write a setting as name=value.")
    yield from (sentence.format(text=name) for name, equals, __ in pieces if not equals)
    names = [name for name, __, __ in pieces]
    sentence = _("the link sets {name} twice, and only the last counts.")
    yield from (sentence.format(name=name) for name in dict.fromkeys(names) if names.count(name) > 1)
    ignored = {"title"} if not is_first else set()
    if "goal" in part:
        ignored |= {"answer", "choices", "right", "number", "along", "click"}
    if "number" not in part:
        ignored.add("along")
    yield from (_("{key} is ignored here.").format(key=key) for key in part if key in ignored)
    if len(set(map(str, choices := part.get("choices", [])))) < len(choices):
        yield _("two of the choices are the same.")
    if not math.isfinite(part.get("number", 0)):
        yield _("number is not a finite number.")
    if "click" in part and not part.keys() & {"right", "goal"}:
        yield _('a click is judged only if the part has right = "end", "step", "direction" or "x, y".')


def _exercise(part: dict[str, Any], settings: Settings) -> Exercise | None:
    if not part.keys() & {"goal", "change", "vary"}:
        return None
    if not part.get("goal") or not part.get("change"):
        raise InputError(_("a goal needs a status, a case or above_best, and a list of what to change."))
    check_keys(goal := part["goal"], _GOAL_KEYS)
    one_of("status", goal.get("status", "converged"), STATUSES)
    one_of("case", goal.get("case", CASES[0]), CASES)
    checks.number("above_best", goal.get("above_best", 0), low=0)
    known, vary = [one.name for one in settings.deciding(Part.PATH)], part.get("vary", {})
    for name in among("vary", vary, known):
        values = vary[name] if isinstance(vary[name], list) else []
        kinds = {type(value) for value in values}
        if not (kinds == {str} or (len(values) == 2 and kinds <= {int, float})):
            raise InputError(_("vary.{name} must be two numbers, or a list of texts.").format(name=name))
        for value in values:
            settings.read({name: str(value)})
    if (steps := settings[STEPS]) is None or steps > MOST_EXERCISE_STEPS or STEPS.name in [*part["change"], *vary]:
        message = _("an exercise needs a fixed number of steps in its link, at most {most:,}.")
        raise InputError(message.format(most=MOST_EXERCISE_STEPS))
    for name in set(re.findall(r"\{(\w+)\}", part.get("question", ""))) - set(vary):
        raise InputError(_("the question has {{{name}}}, but vary has no such setting.").format(name=name))
    for name in (name for name in vary if name in part["change"]):
        raise InputError(_("{name} is in both vary and change.").format(name=name))
    return Exercise(among("change", part["change"], known), vary, **goal)


def _file_beside(lessons: Path, name: str) -> Upload:
    """Every visitor gets this file, so a borrowed lesson file must not be able to reach any other folder."""
    try:
        path = (lessons.parent / name).resolve()
        if path.parent != lessons.parent.resolve() or name.startswith(".") or not path.is_file():
            message = _("data must be the name of a file in the same folder, and “{name}” is not.")
            raise InputError(message.format(name=name))
        limits.check_size(path.stat().st_size)
        return Upload(path.read_bytes())
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(_("Cannot read {file}: {cause}").format(file=name, cause=error)) from None


def _on_file(settings: Settings, name: str, upload: Upload) -> Settings:
    if not data_settings.uses_data(settings):
        raise InputError(_("it names “{name}”, but its link leads to a page that fits no data.").format(name=name))
    named = {data_settings.DATA.name: "upload", data_settings.FILE.name: name, data_settings.DIGEST.name: upload.digest}
    return settings.with_values(named)
