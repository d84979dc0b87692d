"""What a slide does to its page: which plots it shows, what it hides until the answer, and its words."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

import numpy as np

from gdviz import cache
from gdviz.course import guesses, homework, lessons
from gdviz.course.handin import write_line
from gdviz.course.slides import GUESS, PLAY, RULE, STUDENT, WORK, Slide
from gdviz.course.state import CourseState
from gdviz.glossary import meaning_of, with_glossary
from gdviz.i18n import _
from gdviz.page_parts.blocks import Action, Button, Control, control
from gdviz.page_parts.page import Page
from gdviz.page_parts.run_set import RunSet
from gdviz.scenes.loss_plot import CURVES, time_axis
from gdviz.scenes.picture import Picture, Plot
from gdviz.scenes.plotly_parts import axis, padded
from gdviz.scenes.tracks import Columns
from gdviz.scenes.types import Mark, Scene, Span
from gdviz.settings.setting import Part, Settings


class SlideView(TypedDict):
    """The slide on screen."""

    place: int | None  # In the course. An experiment has none.
    count: int
    title: str
    text: list[Span]
    question: bool
    exercise: bool
    plays: bool
    stop: float | None
    changed: bool  # The run is no longer the one that the words are about.
    restore: Button
    plot: str  # The one to begin with where there is room for only one, or "" for the player's own choice.
    hides: list[str]  # Of "play" and "rule".
    choices: list[Button]
    number: bool  # It takes a number.
    remark: list[Span]  # How to answer, or how the guess did.
    entries: list[Control]
    line: str  # To hand in, once a goal has been met.
    finishes: str  # The key of the lesson that is done once this slide is reached.
    draft: bool  # Only this tab has it, so it cannot be shared.


def progress_key(slide: Slide) -> str:
    """What the browser remembers a finished lesson by."""
    return cache.digest((slide.lesson, slide.former_title or slide.title))


def _is_changed(slide: Slide, page: Page, settings: Settings) -> bool:
    deciding = settings.deciding(Part.PATH)
    return not slide.exercise and (slide.page is not page or slide.saved.values(deciding) != settings.values(deciding))


def _has_formula(settings: Settings) -> bool:
    typed = settings.declared.get("formula")
    return bool(typed and settings.applies(typed) and settings[typed])


def caption(slide: Slide, now: CourseState, picture: Picture | None) -> SlideView:
    """While a question is open, the title is left out, since it may well state the answer."""
    place, course, position = now.place, now.course, now.position
    changed = _is_changed(slide, now.inner.page, now.inner.settings)
    unit = list(dict.fromkeys(one.lesson for one in course if one.unit == slide.unit))
    title = _(slide.title)
    if place is not None:
        where = _("{unit}, {index} of {count}") if slide.unit else _("Lesson {index} of {count}")
        where = where.format(unit=_(slide.unit), index=unit.index(slide.lesson) + 1, count=len(unit))
        whole = _("{place} · predict") if slide.is_question else _("{place} · {title}")
        title = whole.format(place=where, title=title)
    if picture and place is not None and _has_formula(now.inner.settings):  # The page's own box for it is hidden.
        title = f"{title} · {picture.problem.loss_name} = {picture.title}"
    if changed and not slide.is_question:
        title = _("{title} · about the run before you changed it").format(title=_(slide.title))
    restore: Action = {"kind": "open", "address": slide.address} if place is None else {"kind": "turn", "by": 0}
    is_last = place is not None and all(one.lesson != slide.lesson for one in course[place + 1 :])
    done = is_last and (not slide.exercise or any(homework.is_answer_to(slide, one) for one in position[WORK]))
    asked = slide.question.choices if slide.is_question else ()
    telling = [name for name in slide.panels or () if name != "loss" or not slide.is_question]  # It is blank till then.
    return {
        "place": place,
        "count": len(course),
        "title": title,
        "text": with_glossary(homework.text_for(slide, position[STUDENT])),
        "question": slide.is_question,
        "exercise": bool(slide.exercise),
        "plays": slide.plays,
        "stop": slide.stop,
        "changed": changed,
        "restore": Button(label=_("restore"), action=restore),
        "plot": slide.question.click or next(iter(telling), ""),
        "hides": [part for part in (PLAY, RULE) if slide.controls is not None and part not in slide.controls],
        "choices": [Button(label=_(text), action={"kind": "guess", "text": str(i)}) for i, text in enumerate(asked)],
        "number": slide.is_question and slide.question.number is not None,
        "remark": guesses.remark(slide, guesses.guess_in(slide, position[GUESS]), None if changed else picture),
        "entries": [control(STUDENT, position)] if slide.exercise else [],
        "line": write_line(position[STUDENT], position[WORK]) if slide.exercise and position[WORK] else "",
        "finishes": progress_key(slide) if done and not slide.is_draft else "",
        "draft": slide.is_draft,
    }


def staged(slide: Slide, position: Settings, run_set: RunSet, picture: Picture, plots: Sequence[Plot]) -> list[Plot]:
    """The plots that a slide shows. `run_set` is the whole one, of which a question's picture has only the start."""
    shown = [plot for plot in plots if slide.panels is None or plot.name in slide.panels] or list(plots)
    if picture.asking:
        shown = [_unmarked(plot) for plot in shown]
    if slide.is_question:
        shown = [_blank_loss(plot, run_set, picture) if plot.name == "loss" else plot for plot in shown]
    guess, question = guesses.guess_in(slide, position[GUESS]), slide.question
    for plot in shown:
        if slide.is_question and plot.name == question.click and "xaxis" in plot.layout:
            plot.click, plot.start, plot.line = "guess", None, None
        elif not slide.is_question and not slide.exercise and plot.name in (question.click, question.along):
            is_own_run = not _is_changed(slide, run_set.page, run_set.settings)
            plot.marks = [*plot.marks, *guesses.marks(slide, guess, picture, is_own_run)]
        if slide.exercise and "start" not in slide.changeable:
            plot.click, plot.start, plot.line = "", None, None
    return shown


def trim_readout(slide: Slide, scene: Scene) -> None:
    """Remove the gradient from the readout if the slide hides the update rule."""
    for config in scene["runs"] if slide.controls is not None and RULE not in slide.controls else ():
        config["fields"] = [field for field in config["fields"] if field[0].get("meaning") != meaning_of("gradient")]


def _unmarked(plot: Plot) -> Plot:
    """Without what marks an answer: every cross, and every dotted line."""

    def still(background: Columns) -> list[Mark]:
        return [mark for mark in plot.still(background) if mark["kind"] != "cross" and not mark.get("dash")]

    return replace(plot, still=still, key=plot.key.plus(unmarked=True))


def _blank_loss(plot: Plot, run_set: RunSet, picture: Picture) -> Plot:
    """Axes that follow from the start alone, since a range that fitted the run would say how it ends."""
    first, steps = float(picture.focus.run.loss[0]), max(run_set.focus.steps, 1)
    seen = max(float(config.plan.rows_seen(np.array(steps))) for config in run_set.configs)
    x_axis = time_axis(picture, seen / picture.problem.rows if picture.in_epochs else steps)
    reach = abs(first) + 1
    low, high = (0, 1.1 * first) if picture.problem.rows and first > 0 else (first - reach, first + reach)
    layout = {"xaxis": x_axis, "yaxis": axis(_(picture.problem.loss_name), *padded(low, high, 0.03))}
    place = {"x": np.zeros(1), "y": np.array([first])}
    marks = [track.mark("point", place, size=6) for track in picture.tracks]
    return Plot("loss", _(CURVES["linear"]), layout, "blank", cache.Key.of(plot="blank"), marks, weight=plot.weight)


def score(position: Settings) -> str:
    if not homework.plain_id(position[STUDENT]):
        return _(
            "Enter your ID to get your own numbers, a record of the goals you have met, and a line to hand in. This is "
            "practice, not an exam."
        )
    sentence = _("You have met {met} of {count} goals. This is practice, not an exam.")
    return sentence.format(met=len(position[WORK]), count=len(homework.exercises(lessons.course())))
