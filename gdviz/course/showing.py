"""What a beat does to its page: which plots it shows, what it hides until the answer, and its words."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from typing import TypedDict

import numpy as np

from gdviz import memo
from gdviz.checks import InputError
from gdviz.course import homework, lessons
from gdviz.course.beats import PLAY, RULE, Beat
from gdviz.scenes import figures
from gdviz.scenes.picture import Picture, Plot
from gdviz.scenes.tracks import Columns
from gdviz.scenes.types import Look, Mark, Scene, Span
from gdviz.settings.kinds import Numbers
from gdviz.settings.setting import Part, Settings
from gdviz.topics.blocks import Block, Button, Control, Heading, Markup, Text, control
from gdviz.topics.common import GUESS, STUDENT, WORK
from gdviz.topics.race import Race
from gdviz.topics.topic import Topic
from gdviz.words import course as words
from gdviz.words.app import CURVES, EPOCHS, STEP, TERMS
from gdviz.words.figures import figure
from gdviz.words.terms import explained

_CLOSE = 0.05 + 1e-9  # A guess that misses by no more than this share of the number, rounding apart, is close.


class Lesson(TypedDict):
    """The beat on screen."""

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
    hand_in: str  # The line for it, once a goal has been met.
    finishes: str  # The key of the lesson that is done once this beat is reached.


def progress_key(beat: Beat) -> str:
    """What the browser remembers a finished lesson by."""
    return memo.digest((beat.lesson, beat.title))


def _is_changed(beat: Beat, topic: Topic, settings: Settings) -> bool:
    deciding = settings.deciding(Part.PATH)
    return not beat.exercise and (beat.topic is not topic or beat.saved.values(deciding) != settings.values(deciding))


def caption(beat: Beat, topic: Topic, settings: Settings) -> Lesson:
    """While a question is open, the title is left out, since it may well state the answer."""
    place, course, changed = lessons.place_in_course(settings), lessons.course(), _is_changed(beat, topic, settings)
    unit = list(dict.fromkeys(one.lesson for one in course if one.unit == beat.unit))
    title = beat.title
    if place is not None:
        where = (words.PLACE_IN_UNIT if beat.unit else words.PLACE).format(
            unit=beat.unit, index=unit.index(beat.lesson) + 1, count=len(unit)
        )
        title = (words.PREDICT if beat.is_question else words.ANSWER).format(place=where, title=title)
    is_last = place is not None and all(one.lesson != beat.lesson for one in course[place + 1 :])
    done = is_last and (not beat.exercise or homework.recorded(settings[WORK], beat) is not None)
    asked = beat.question.choices if beat.is_question else ()
    telling = [name for name in beat.panels or () if name != "loss" or not beat.is_question]  # It is blank till then.
    return {
        "place": place,
        "count": len(course),
        "title": words.OUTDATED.format(title=beat.title) if changed and not beat.is_question else title,
        "text": explained(beat.text),
        "question": beat.is_question,
        "exercise": bool(beat.exercise),
        "plays": beat.plays,
        "stop": beat.stop,
        "changed": changed,
        "restore": Button(
            label="restore",
            action={"kind": "open", "address": beat.address} if place is None else {"kind": "turn", "by": 0},
        ),
        "plot": beat.question.click or next(iter(telling), ""),
        "hides": [part for part in (PLAY, RULE) if beat.controls is not None and part not in beat.controls],
        "choices": [Button(label=text, action={"kind": "guess", "text": str(i)}) for i, text in enumerate(asked)],
        "number": beat.is_question and beat.question.number is not None,
        "remark": _remark(beat, settings),
        "entries": [control(STUDENT, settings)] if beat.exercise else [],
        "hand_in": homework.hand_in(settings) if beat.exercise and settings[WORK] else "",
        "finishes": progress_key(beat) if done else "",
    }


def guessed(beat: Beat, text: str) -> tuple[float, ...]:
    """A guess as numbers: a choice's position, a number, or the x and y of a click."""
    question = beat.question
    if not (question.choices or question.click or question.number is not None):
        raise InputError(words.NOTHING_TO_GUESS)
    size = 2 if question.click else 1
    if size == 1:
        values = (Numbers().each.read(GUESS.label, text) or 0.0,)
    else:
        values = Numbers(fewest=size, most=size).read(GUESS.label, text) or ()
    if len(values) != size or (question.choices and values[0] not in range(len(question.choices))):
        raise InputError(words.NOTHING_TO_GUESS)
    return values


def _guess(beat: Beat, settings: Settings) -> tuple[float, ...]:
    try:
        return guessed(beat, settings[GUESS]) if settings[GUESS] and not beat.is_question else ()
    except InputError:
        return ()


def _remark(beat: Beat, settings: Settings) -> list[Span]:
    question, guess = beat.question, _guess(beat, settings)
    if beat.is_question:
        return [{"text": words.CLICK_TO_GUESS, "colour": "@accent"}] if question.click else []
    if not guess or question.click:
        return []
    if question.number is None:
        said, right = (words.QUOTED.format(choice=one) for one in (question.choices[int(guess[0])], question.right))
    else:
        said, right = figure(guess[0]), figure(question.number)
    if said == right or (
        question.number is not None and abs(guess[0] - question.number) <= _CLOSE * abs(question.number)
    ):
        return [
            {
                "text": (words.RIGHT if said == right else words.CLOSE).format(guess=said, right=right),
                "colour": "@racer2",
            }
        ]
    return [{"text": words.WRONG.format(guess=said, right=right)}]


def staged(beat: Beat, race: Race, picture: Picture, plots: Sequence[Plot]) -> list[Plot]:
    """The plots that a beat shows. `race` is the whole one, of which a question's picture has only the start."""
    shown = [plot for plot in plots if beat.panels is None or plot.name in beat.panels] or list(plots)
    if picture.asking:
        shown = [_unmarked(plot) for plot in shown]
    if beat.is_question:
        shown = [_blank_loss(plot, race, picture) if plot.name == "loss" else plot for plot in shown]
    guess, question = _guess(beat, race.settings), beat.question
    is_known = not beat.is_question and not _is_changed(beat, race.topic, race.settings)
    for plot in shown:
        if plot.name == question.along and question.number is not None and is_known and guess != (question.number,):
            look: Look = {"colour": "@racer2", "width": 1.5, "depth": 0.3}
            look["label"] = words.THE_ANSWER.format(number=figure(question.number))
            plot.marks = [*plot.marks, picture.focus.mark("rule", {"x": np.array([question.number])}, **look)]
        if beat.is_question and plot.name == question.click:
            plot.click, plot.start, plot.line = "guess", None, None
        elif guess and plot.name in (question.click, question.along):
            place = dict(zip("xy", np.array(guess)[:, None], strict=False))
            kind = "cross" if question.click else "rule"
            plot.marks = [*plot.marks, picture.focus.mark(kind, place, colour="@accent", label=words.YOUR_GUESS)]
        if beat.exercise and "start" not in beat.exercise.change:
            plot.click, plot.start, plot.line = "", None, None
    return shown


def trim_readout(beat: Beat, scene: Scene) -> None:
    """The gradient is not shown before the rule that uses it."""
    for racer in scene["racers"] if beat.controls is not None and RULE not in beat.controls else ():
        racer["fields"] = [field for field in racer["fields"] if field[0].get("meaning") != TERMS["gradient"]]


def _unmarked(plot: Plot) -> Plot:
    """Without what marks an answer: every cross, and every dotted line."""

    def still(ground: Columns) -> list[Mark]:
        return [mark for mark in plot.still(ground) if mark["kind"] != "cross" and not mark.get("dash")]

    return replace(plot, still=still, key=(*plot.key, "unmarked"))


def _blank_loss(plot: Plot, race: Race, picture: Picture) -> Plot:
    """Axes that follow from the start alone, since a range that fitted the run would say how it ends."""
    first, steps = float(picture.focus.run.loss[0]), max(race.focus.steps, 1)
    epochs = max(float(racer.plan.rows_seen(np.array(steps))) for racer in race.racers) / max(picture.problem.rows, 1)
    end = epochs if picture.in_epochs else steps
    x_axis = figures.axis(EPOCHS if picture.in_epochs else STEP, -0.02 * end, 1.04 * end)
    low, high = (
        (0, 1.1 * first) if picture.problem.rows and first > 0 else (first - abs(first) - 1, first + abs(first) + 1)
    )
    layout = {"xaxis": x_axis, "yaxis": figures.axis(picture.problem.loss_name, *figures.padded(low, high, 0.03))}
    place = {"x": np.zeros(1), "y": np.array([first])}
    marks = [track.mark("point", place, size=6) for track in picture.tracks]
    return Plot("loss", CURVES["linear"], layout, "blank", (None, "blank"), marks, weight=plot.weight)


def extras(beat: Beat, settings: Settings) -> list[Block]:
    """What a beat puts under the player."""
    blocks: list[Block] = []
    if beat.code and not beat.is_question:
        blocks += [Heading(words.IN_NUMPY), Markup(f'<pre class="gd-code" tabindex="0">{escape(beat.code)}</pre>')]
    if beat.exercise and homework.plain_id(settings[STUDENT]):
        blocks += [
            Heading(words.HAND_IN),
            Markup(f'<pre class="gd-code gd-line">{escape(homework.hand_in(settings))}</pre>'),
        ]
        blocks.append(Text(words.HAND_IN_EITHER))
    return blocks


def score(settings: Settings) -> str:
    if not homework.plain_id(settings[STUDENT]):
        return words.PRACTICE
    all_of_them = homework.exercises(lessons.course())
    met = sum(homework.recorded(settings[WORK], beat) is not None for beat in all_of_them)
    return words.SCORE.format(met=met, count=len(all_of_them))
