"""Exercises: each student's own numbers, whether a goal is met, and the answers that are kept."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import parse_qsl

import numpy as np

from gdviz import cache
from gdviz.analysis.diagnosis import diagnose
from gdviz.checks import InputError
from gdviz.course.slides import GOALS, LESSON, SLIDE, STUDENT, WORK, Slide
from gdviz.i18n import N_, _
from gdviz.number_format import format_apart
from gdviz.page_parts.run_set import RunSet, build_runs, run_all, setting_conflicts
from gdviz.settings.kinds import Overlay, write
from gdviz.settings.run_settings import PRESENT
from gdviz.settings.setting import Settings, Values

MET, NOT_MET = N_("goal met"), N_("not yet")
_ENDS = {
    "converged": N_("The run converges."),
    "hovering": N_("The run hovers around the minimum."),
    "stalled": N_("The run stalls."),
    "unfinished": N_("The run has not converged yet."),
    "diverged": N_("The run diverges."),
}
_WANTED = {
    "converged": N_("It must converge to within 0.1% of the answer."),
    "hovering": N_("It must hover around the minimum."),
    "stalled": N_("It must stop before it reaches the answer."),
    "unfinished": N_("It must still be moving at the last step."),
    "diverged": N_("It must diverge."),
}
Records = Mapping[str, str]  # Every answer that has met a goal in this browser, for any student and any lesson file.


def plain_id(student: str) -> str:
    """A student's ID in lower case and without whitespace, for comparing IDs."""
    return "".join(student.casefold().split())


def numbers_for(slide: Slide, student: str) -> Values:
    """The settings that vary. They come from a hash, which no library's upgrade can change."""
    texts = {}
    for name, values in slide.varied.items():
        digest = hashlib.sha256(f"{plain_id(student)} {slide.lesson} {slide.number} {name}".encode()).digest()
        share = int.from_bytes(digest[:6]) / 2**48
        if isinstance(values[0], str):
            texts[name] = values[int(share * len(values))]
        elif all(isinstance(end, int) for end in values):
            texts[name] = str(values[0] + int(share * (values[1] - values[0] + 1)))
        else:
            texts[name] = f"{values[0] + share * (values[1] - values[0]):.3g}"
    return slide.saved.read(texts)


def text_for(slide: Slide, student: str) -> str:
    """A slide's text, translated. In an exercise, each {name} is then replaced by that student's value."""
    text = _(slide.text)
    for name, value in numbers_for(slide, student).items():
        text = text.replace(f"{{{name}}}", write(value).replace("-", "−"))
    return text


def attempt(slide: Slide, student: str, chosen: Values) -> Settings:
    """The exercise with a student's numbers and, of all that they have chosen, only what they may change."""
    own = slide.saved.with_values(numbers_for(slide, student))
    allowed = {name: chosen[name] for name in slide.changeable if chosen.get(name) is not None}
    return own.with_values(allowed)


def check_change(slide: Slide, values: Values) -> None:
    """Refuse a change to a locked setting, or one that would let the app choose."""
    declared, change = slide.saved.declared, slide.changeable
    for name, value in values.items():
        if name not in change and name != PRESENT.name:
            message = _("In this exercise only these can be changed: {labels}.")
            raise InputError(message.format(labels=", ".join(declared[name].shown_label for name in change)))
        if name in change and value is None:
            message = _("In this exercise you must choose {label} yourself, so it cannot be automatic.")
            raise InputError(message.format(label=declared[name].shown_label))


def shortfall(slide: Slide, run_set: RunSet) -> str:
    """What the run in focus lacks of the goal, with no word on how to get there. It is empty if the goal is met."""
    assert slide.exercise
    goal, run = slide.exercise, run_all(run_set.configs)[run_set.in_focus]
    ending = _(_ENDS[run.status])
    if goal.status not in ("", run.status):
        return f"{ending} {_(_WANTED[goal.status])}"
    if goal.case and goal.case != diagnose(run).case:
        return f"{ending} " + _("The goal also asks for this: {wanted}.").format(wanted=_(goal.case))
    best, lately = run.problem.best_loss, run.loss[-max(run.steps // 10, 1) :].mean()  # One lucky step is no answer.
    if goal.above_best is None or (best is not None and lately - best <= goal.above_best * abs(best)):
        return ""
    if not best or run.status == "diverged":
        return f"{ending} " + _("Its loss is not near enough to the best.")
    excess, most = format_apart(100 * (lately - best) / abs(best), 100 * goal.above_best, 2)
    return _("The loss is {excess}% above the best, and the goal allows {most}%.").format(excess=excess, most=most)


def answer_of(slide: Slide, settings: Settings) -> Overlay:
    """What is recorded of an attempt: which exercise it is, and the settings that the student may change."""
    place = {LESSON.name: str(slide.lesson)} | ({SLIDE.name: str(slide.number)} if slide.number > 1 else {})
    texts = {name: write(settings[settings.declared[name]]) for name in slide.changeable}
    return Overlay(tuple((name, text) for name, text in (place | texts).items() if text))


def is_answer_to(slide: Slide, answer: Overlay) -> bool:
    texts = dict(reversed(answer.pairs))
    return (texts.get(LESSON.name), texts.get(SLIDE.name, "1")) == (str(slide.lesson), str(slide.number))


def values_in(slide: Slide, answer: Overlay) -> Values:
    """An answer's values, of the settings that the exercise lets be changed."""
    return slide.saved.read({name: text for name, text in answer.pairs if name in slide.changeable})


def fault_in(slide: Slide, student: str, answer: Overlay) -> str:
    """Why an answer does not meet the goal when it is run, or "" if it does. The page and the grader both ask this."""

    @np.errstate(all="ignore")
    def run() -> str:
        try:
            settings = attempt(slide, student, values_in(slide, answer))
            notes = setting_conflicts(slide.page, settings, slide.uploads)
            return next(iter(notes.values()), "") or shortfall(slide, build_runs(slide.page, settings, slide.uploads))
        except InputError as error:
            return str(error)

    return cache.remember(cache.Key.of(record=_record_key(slide, student), answer=answer), run)


def _record_key(slide: Slide, student: str) -> str:
    """The storage key of a student's answer. It hashes the exercise, since two files may use the same number."""
    return f"{plain_id(student)} {slide.lesson} {slide.number} {cache.digest((slide.address, slide.exercise))}"


def best_answer(slide: Slide, student: str, given: Iterable[Overlay], records: Records) -> Overlay | None:
    """The first of these answers, or else of those that the browser has kept for this student, that meets the goal."""
    own = _record_key(slide, student)
    keys = sorted((key for key in records if key.split(" ")[:3] == own.split(" ")[:3]), key=lambda key: key != own)
    kept = [Overlay(tuple(parse_qsl(records[key]))) for key in keys]
    own_answers = (one for one in (*given, *kept) if is_answer_to(slide, one))
    return next((one for one in own_answers if not fault_in(slide, student, one)), None)


def with_answers(course: Sequence[Slide], position: Settings, given: Sequence[Overlay], records: Records) -> Settings:
    """A position that holds one answer for each goal that its student has met."""
    student = position[STUDENT]
    found = (best_answer(slide, student, given, records) for slide in exercises(course) if plain_id(student))
    answers = tuple(filter(None, found))
    return position.with_values({WORK.name: answers, GOALS.name: len(answers)})


def records_of(course: Sequence[Slide], position: Settings) -> Records:
    """The answers in a position, as the browser keeps them."""
    return {
        _record_key(slide, position[STUDENT]): write(answer)
        for slide in exercises(course)
        for answer in position[WORK]
        if is_answer_to(slide, answer)
    }


def exercises(slides: Sequence[Slide]) -> list[Slide]:
    return [slide for slide in slides if slide.exercise]
