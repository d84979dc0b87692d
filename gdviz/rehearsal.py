"""Trying a lesson file before it is taught: every part is played as a student would, through the app's own code.

A part that cannot be played or answered stops the command. One that plays but is odd gets a warning.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from gdviz.checks import InputError
from gdviz.course import answer_key, guesses, homework, lesson_toml, lessons
from gdviz.course.slides import PLAY, RULE, STUDENT, Slide
from gdviz.i18n import _
from gdviz.page_parts.blocks import setting_to
from gdviz.page_parts.run_set import build_runs, picture_of, setting_conflicts
from gdviz.protocol import Json, act_fully
from gdviz.settings.run_settings import RATE, STEPS
from gdviz.settings.setting import Settings, Values

_STUDENTS = ("", *(f"s{number}" for number in range(1, 6)))  # The first is a visitor who has typed no ID.
_SEARCH_STEPS = 1_000_000  # For one search, so that start-up takes seconds.
_PROBES = 16  # Attempts in which a setting that can be changed must make a difference.


def rehearse(path: Path, warn: Callable[[str], object]) -> list[Slide]:
    """Teach from this file from now on, and return the whole course. If it is refused, the course stays as it was."""
    before = [*lessons.course()]
    own = lessons.use_lessons(path)
    try:
        for position, (__, slides) in enumerate(groupby(own, lambda slide: slide.lesson), 1):
            part = 1
            for slide in slides:
                with lesson_toml.placed(path, position, part):
                    causes = dict.fromkeys(_play(slide))
                for cause in causes:
                    warn(_("Warning: {message}").format(message=lesson_toml.at_place(path, position, part, cause)))
                part += not slide.is_question
    except InputError:
        lessons.course()[:] = before
        raise
    return [*lessons.course()]


def _do(before: Json, **action: Any) -> Json:
    """The reply to an action, which must go through with no word of complaint."""
    reply = act_fully(before, action)
    for complaint in filter(None, (reply.get("refusal"), reply.get("failure"), *reply.get("notices", ()))):
        raise InputError(complaint)
    return reply


def _refuse_conflicts(slide: Slide, settings: Settings) -> None:
    """An exercise's page would reset a setting that conflicts with the others, and say nothing."""
    for note in setting_conflicts(slide.page, settings, slide.uploads).values():
        raise InputError(note)


def _play(slide: Slide) -> Iterator[str]:
    """Open a slide and answer it. Yields what is odd about it."""
    _refuse_conflicts(slide, slide.saved)
    reply = _do({}, kind="open", address=slide.address)
    panels = {panel["name"]: panel for panel in reply["scene"]["panels"]}
    if missing := [name for name in slide.panels or () if name not in panels]:
        everything = _do({}, kind="open", address=slide.page.address(slide.saved))["scene"]["panels"]
        lesson_toml.among("panels", missing, [panel["name"] for panel in everything])
    for name, plot in (("click", slide.question.click), ("along", slide.question.along)):
        lesson_toml.among(name, [plot] if plot else [], panels)
    if slide.is_question:
        _guess(slide, reply, panels)
        return
    yield from slide.oddities
    sliders = [one.name for one in slide.page.declared if one.slider]
    lesson_toml.among("controls", slide.controls or (), [PLAY, RULE, RATE.name, *sliders])
    shown = {PLAY, RULE, RATE.name, *(one["name"] for one in reply["page"]["sliders"])}
    sentence = _("controls has “{name}”, but the page has no such slider with these settings.")
    yield from (sentence.format(name=name) for name in slide.controls or () if name not in shown)
    if slide.stop and slide.stop > (end := reply["scene"]["timeline"]["times"][-1]) * (1 + 1e-6):
        sentence = _("stop is {stop:g}, but the clock ends at {end:g}, so the run plays to its end.")
        yield sentence.format(stop=slide.stop, end=end)
    if slide.question.click and slide.question.right not in ("", "direction"):
        picture = picture_of(build_runs(slide.page, slide.saved, slide.uploads))
        away = abs(guesses.target(slide.question.right, picture) - picture.window.centre)
        if (away > 2 * picture.window.reach).any():
            yield _("the right place to click is not on the plot.")
    if slide.exercise:
        yield from _attempt(slide, reply)


def _guess(slide: Slide, reply: Json, panels: Json) -> None:
    question = slide.question
    if question.click and panels[question.click].get("click") != "guess":
        message = _("click is “{name}”, but that plot cannot be clicked in the view that the link chooses.")
        raise InputError(message.format(name=question.click))
    if question.click:
        _do(reply, kind="guess", x=1, y=1)
    elif question.choices or question.number is not None:
        _do(reply, kind="guess", text="0")
    else:
        _do(reply, kind="turn", by=1)


def _attempt(slide: Slide, reply: Json) -> Iterator[str]:
    """Begin an exercise as several students, and search for their answers."""
    extremes = [one for name in slide.varied for one in _extremes(slide, name)]
    for case in extremes:
        _refuse_conflicts(slide, homework.attempt(case, "", {}))
    met_at_start = []
    for student in _STUDENTS:
        try:
            reply = _do(reply, **setting_to({STUDENT.name: student}))
        except InputError as error:
            raise InputError(_("for the ID {student}: {cause}").format(student=student, cause=error)) from None
        if student and reply["scene"]["verdict"]["status"] == homework.MET:
            met_at_start.append(student)
    sentence = _("the goal is already met at the start for the ID {student}.")
    yield from (sentence.format(student=student) for student in met_at_start[:1])
    sentence = _("change has “{name}”, which has no effect on this run.")
    idle = [sentence.format(name=name) for name in slide.changeable if not _has_effect(slide, student, name)]
    if len(idle) == len(slide.changeable):
        raise InputError(idle[0])
    yield from idle
    sentence = _("vary has “{name}”, which has no effect on this run.")
    yield from (sentence.format(name=name) for name in slide.varied if _is_idle(slide, name))
    cases = [(slide, one) for one in _STUDENTS[1:]] + [(one, student) for one in extremes]
    tries = min(answer_key.TRIES, _SEARCH_STEPS // ((slide.saved[STEPS] or 0) + 1))
    for case, student in cases:
        if answer_key.solve(case, student, tries) is None:
            sentence = _("a search found no answer for these numbers: {numbers}.")
            yield sentence.format(numbers=answer_key.described(slide, homework.numbers_for(case, student)) or "–")
            break


def _extremes(slide: Slide, name: str) -> list[Slide]:
    """The exercise with one varied setting held at each end of its range, or at each text in its list."""
    assert slide.exercise
    vary = slide.varied
    return [replace(slide, exercise=replace(slide.exercise, vary={**vary, name: [str(one)]})) for one in vary[name]]


def _run_key(slide: Slide, student: str, chosen: Values) -> object:
    """What decides the run, or why there is none."""
    try:
        return build_runs(slide.page, homework.attempt(slide, student, chosen), slide.uploads).focus.key
    except InputError as error:
        return str(error)


def _is_idle(slide: Slide, name: str) -> bool:
    """Whether a varied setting leaves every attempt's run the same."""
    cases, tried = _extremes(slide, name), islice(answer_key.attempts(slide, ""), _PROBES)
    return len(cases) > 1 and all(len({_run_key(case, "", one) for case in cases}) == 1 for one in tried)


def _has_effect(slide: Slide, student: str, name: str) -> bool:
    """Whether changing a setting ever makes another run. One that the search cannot vary is taken to."""
    tried = islice(answer_key.attempts(slide, student), _PROBES)
    differs = (_run_key(slide, student, one) != _run_key(slide, student, {**one, name: None}) for one in tried)
    return not answer_key.has_range(slide.saved.declared[name]) or any(differs)
