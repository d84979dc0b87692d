"""The course as a layer round a page's state, which knows nothing of lessons. Hosts call this `act`.

It handles these actions itself, and passes the rest to `gdviz.state`:

| An action's `kind` | With | Does |
|---|---|---|
| turn | by | Moves through the lessons |
| guess | text, or x and y | Answers a lesson's question, and shows the answer |
| close | | Leaves the lesson, and keeps its run as the visitor's own |
| present | draft | Presents the lesson that the visitor is making, until they leave presenter mode |
| set | changes, of `student` | Gives an exercise that student's numbers |
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qsl

from gdviz import checks, state
from gdviz.checks import InputError
from gdviz.course import drafts, guesses, homework, lessons
from gdviz.course.slides import (
    DRAFT,
    EXPERIMENT,
    GOALS,
    GUESS,
    LESSON,
    NO_POSITION,
    SLIDE,
    STUDENT,
    WORK,
    Slide,
    read_position,
    with_position,
)
from gdviz.i18n import _
from gdviz.page_parts.blocks import Action
from gdviz.page_parts.uploads import Uploads
from gdviz.pages.catalogue import split_address
from gdviz.settings.run_settings import PRESENT
from gdviz.settings.setting import Settings, Values
from gdviz.state import Outcome, State


@dataclass(frozen=True)
class CourseState:
    """All that one tab remembers."""

    inner: State = field(default_factory=State)
    position: Settings = NO_POSITION
    records: homework.Records = field(default_factory=dict)
    before_lessons: str = ""  # The address of the visitor's own run, if they were presenting it.
    last_student: str = ""
    draft: str = ""  # The lesson of their own that they last presented, as JSON.

    @property
    def address(self) -> str:
        return with_position(self.inner.address, self.position)

    @property
    def course(self) -> Sequence[Slide]:
        """The slides that the position counts in."""
        return drafts.slides(self.draft) if self.position[DRAFT] else lessons.course()

    @property
    def place(self) -> int | None:
        return lessons.place_in(self.course, self.position) if self.position[LESSON] else None

    @property
    def slide(self) -> Slide | None:
        """The lesson's slide or the experiment that is on screen, if any."""
        place = self.place
        return lessons.experiments().get(self.position[EXPERIMENT]) if place is None else self.course[place]

    def packed(self) -> dict[str, Any]:
        """As JSON."""
        own = ("address", "records", "before_lessons", "last_student", "draft")
        return self.inner.packed() | {name: getattr(self, name) for name in own}

    @staticmethod
    def unpacked(packed: Any, stored: object = None) -> "CourseState":
        """The state that `packed` wrote, or a new one for None, with any records that the browser has `stored`."""
        inner, packed = State.unpacked(packed), packed or {}
        position = read_position(packed.get("address", ""))[0]
        tables = (one for one in (packed.get("records"), stored) if isinstance(one, Mapping))
        records = {str(key): str(text) for table in tables for key, text in table.items()}
        own = (str(packed.get(name, "")) for name in ("before_lessons", "last_student", "draft"))
        return CourseState(replace(inner, borrowed=bool(position[LESSON])), position, records, *own)


def act(now: CourseState, action: Action, uploads: Uploads, trial: bool = False) -> Outcome[CourseState]:
    """The state after an action. A `trial` follows a drag and is never kept."""
    try:
        outcome = _act(replace(now, inner=now.inner.for_next_action()), action, uploads, trial)
        if (after := outcome.state).position[DRAFT] and not after.inner.settings[PRESENT]:
            # A host may draw its tables from the address alone, and so would show a draft's answers under its plots.
            address = after.before_lessons or f"/{after.inner.page.name}"
            return _open(replace(after, before_lessons=""), {"address": address}, uploads)
        return outcome
    except InputError as error:
        return Outcome(now, str(error))


def _act(now: CourseState, action: Action, uploads: Uploads, trial: bool) -> Outcome[CourseState]:
    kind, slide = action.get("kind"), now.slide
    if kind == "open":
        return _open(now, action, uploads)
    if kind == "turn":
        return _turn(now, checks.whole("by", action.get("by"), -100, 100), uploads)
    if kind == "guess":
        return _guess(now, action, uploads)
    if kind == "present":
        return _present(now, json.dumps(action.get("draft")), uploads)
    if kind == "close":
        return _wrapped(now, state.keep(now.inner), NO_POSITION)
    if slide and slide.exercise:
        return _attempt(now, slide, action, uploads, trial)
    outcome = state.act(now.inner, action, uploads, trial)
    if now.position[EXPERIMENT] and outcome.state.stamp[:2] != now.inner.stamp[:2]:  # It is another problem now.
        return _wrapped(now, outcome, NO_POSITION)
    return _wrapped(now, outcome, now.position if outcome.state.borrowed or now.position[EXPERIMENT] else NO_POSITION)


def _wrapped(now: CourseState, outcome: Outcome[State], position: Settings, *notices: str) -> Outcome[CourseState]:
    return Outcome(replace(now, inner=outcome.state, position=position), notices=(*outcome.notices, *notices))


def _open(now: CourseState, action: Action, uploads: Uploads) -> Outcome[CourseState]:
    address = str(action.get("address"))
    position, notes = read_position(address)
    is_missing = replace(now, position=position).place is None
    if position[DRAFT] and is_missing:
        position, notes[DRAFT.name] = NO_POSITION, _("This link is to a lesson that only another tab has.")
    elif position[LESSON] and is_missing:
        missing = _("There is no lesson {lesson} with a slide {slide}.")
        position, notes[LESSON.name] = NO_POSITION, missing.format(lesson=position[LESSON], slide=position[SLIDE])
    elif (slide := replace(now, position=position).slide) and _names_only_a_slide(address):
        address = slide.page.address(slide.saved)
    outcome = state.open_address(now.inner, address, uploads, action.get("replacing") is True, bool(position[LESSON]))
    if outcome.state.page.bare:
        outcome, position = replace(outcome, state=replace(outcome.state, borrowed=False)), NO_POSITION
    return _arrived(_wrapped(now, outcome, position, *notes.values()), uploads)


def _names_only_a_slide(address: str) -> bool:
    """Whether a link gives none of a page's settings, as in /network?lesson=27."""
    return dict(parse_qsl(split_address(address).query)).keys() <= NO_POSITION.declared.keys()


def _turn(now: CourseState, by: int, uploads: Uploads) -> Outcome[CourseState]:
    """Move through the lessons. A run of the visitor's own stands just before the first."""
    course, place, presenting = now.course, now.place, now.inner.settings[PRESENT]
    if place is None:
        if not presenting:
            raise InputError(state.stale())
        place, now = -1, replace(now, before_lessons=now.address)
    if place + by < 0 and now.before_lessons and not now.position[DRAFT]:
        outcome = _open(now, {"address": now.before_lessons}, uploads)
        inner = outcome.state.inner
        inner = replace(inner, settings=inner.settings.with_values({PRESENT.name: presenting}))
        return replace(outcome, state=replace(outcome.state, inner=inner))
    return _show(now, course[min(max(place + by, 0), len(course) - 1)], presenting, uploads)


def _present(now: CourseState, draft: str, uploads: Uploads) -> Outcome[CourseState]:
    before = now.before_lessons if now.position[DRAFT] else now.address
    return _show(replace(now, draft=draft, before_lessons=before), drafts.slides(draft)[0], True, uploads)


def _show(now: CourseState, slide: Slide, presenting: bool, uploads: Uploads) -> Outcome[CourseState]:
    shown = state.go_to(now.inner, slide.page, slide.saved.with_values({PRESENT.name: presenting}), uploads, True)
    return _arrived(_wrapped(now, shown, slide.position), uploads)


def _guess(now: CourseState, action: Action, uploads: Uploads) -> Outcome[CourseState]:
    state.check_stamp(now.inner, action, depth=1)
    if not (slide := now.slide) or not slide.is_question:
        raise InputError(state.stale())
    clicked = (f"{checks.number(name, action.get(name)):.6g}" for name in "xy")
    text = str(action["text"])[:80].strip() if "text" in action else ",".join(clicked)
    guesses.read_guess(slide, text)
    answer = _turn(now, 1, uploads).state
    return Outcome(replace(answer, position=answer.position.with_values({GUESS.name: text})))


def _arrived(outcome: Outcome[CourseState], uploads: Uploads) -> Outcome[CourseState]:
    """On opening an exercise, recheck its answers or, if it is untouched, fill in the last student ID used."""
    now = outcome.state
    if not (slide := now.slide) or not slide.exercise:
        return outcome
    settings, position = now.inner.settings, now.position
    if not position[STUDENT] and settings == slide.saved.with_values(settings.values([PRESENT])):
        return _as_student(now, slide, now.last_student, uploads)
    marked = _marked(now, slide, settings.values(settings.declared.values()), uploads)
    claimed, met = max(position[GOALS], len(position[WORK])), marked.state.position[GOALS]
    if met < claimed:
        notice = _(
            "Met goals listed in this link: {claimed}. Goals that count here: {met}. "
            "The link may have been cut short, or made for other homework."
        )
        return replace(marked, notices=(*outcome.notices, notice.format(claimed=claimed, met=met)))
    return replace(marked, notices=outcome.notices)


def _attempt(now: CourseState, slide: Slide, action: Action, uploads: Uploads, trial: bool) -> Outcome[CourseState]:
    """A change in an exercise, where all is locked but the student's ID and the settings that it names."""
    changes = action.get("changes")
    if isinstance(changes, dict) and STUDENT.name in changes:
        student = now.position.read({STUDENT.name: changes[STUDENT.name]})[STUDENT.name]
        if homework.plain_id(student) != homework.plain_id(now.position[STUDENT]):
            return _as_student(now, slide, student, uploads)
        now = replace(now, position=now.position.with_values({STUDENT.name: student}))
        action = action | {"changes": {name: text for name, text in changes.items() if name != STUDENT.name}}
    values = state.values_asked(now.inner, action, uploads)
    homework.check_change(slide, values)
    values = now.inner.settings.values(now.inner.page.declared) | values  # So that no change resets another setting.
    inner = state.change(now.inner, values, uploads, trial).state
    return Outcome(replace(now, inner=inner)) if trial else _marked(replace(now, inner=inner), slide, values, uploads)


def _as_student(now: CourseState, slide: Slide, student: str, uploads: Uploads) -> Outcome[CourseState]:
    """The exercise with this student's numbers, and the answer that they have on record for it."""
    answer = homework.best_answer(slide, student, (), now.records)
    now = replace(now, position=slide.position.with_values({STUDENT.name: student}))
    return _marked(now, slide, homework.values_in(slide, answer) if answer else {}, uploads)


def _marked(now: CourseState, slide: Slide, chosen: Values, uploads: Uploads) -> Outcome[CourseState]:
    """The exercise with what the student has chosen, and with every goal that they have met on record."""
    student, course = now.position[STUDENT], lessons.course()
    settings = homework.attempt(slide, student, chosen).with_values(now.inner.settings.values([PRESENT]))
    outcome = state.go_to(now.inner, slide.page, settings, uploads, borrowed=True)
    position = slide.position.with_values({STUDENT.name: student})
    given = [homework.answer_of(slide, outcome.state.settings), *now.position[WORK]]
    position = homework.with_answers(course, position, given, now.records)
    records = {**now.records, **homework.records_of(course, position)}
    return _wrapped(replace(now, records=records, last_student=student), outcome, position)
