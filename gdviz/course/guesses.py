"""A student's guess at a lesson's question: reading it, judging it, and marking it on the plots."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from gdviz.checks import Array, InputError
from gdviz.course.slides import GUESS, TARGETS, Slide
from gdviz.i18n import _
from gdviz.number_format import format_number
from gdviz.scenes.picture import Picture
from gdviz.scenes.types import Look, Mark, Span
from gdviz.settings.kinds import Number, Numbers

Guess = tuple[float, ...]  # A choice's position, a number, or the x and y of a click.

_CLOSE_NUMBER = 0.05 + 1e-9  # A guess that misses by no more than this share of the number, rounding apart, is close.
_RIGHT_CLICK, _CLOSE_CLICK = 0.07, 0.2  # As shares of half the plot. The first is about a fingertip on a phone.
_RIGHT_ANGLE, _CLOSE_ANGLE = 8, 20  # Degrees.
_GOOD = "@run2"


def read_guess(slide: Slide, text: str) -> Guess:
    question, label = slide.question, _(GUESS.label)
    if question.click and (place := Numbers(fewest=2, most=2).read(label, text)):
        return place
    if question.choices or question.number is not None:
        value = Number().read(label, text) or 0.0
        if not question.choices or value in range(len(question.choices)):
            return (value,)
    raise InputError(_("There is no such question to answer now."))


def guess_in(slide: Slide, text: str) -> Guess:
    """The guess in a link to an answer, or () if it holds none that can be read."""
    with suppress(InputError):
        return read_guess(slide, text) if text and not slide.is_question else ()
    return ()


def remark(slide: Slide, guess: Guess, picture: Picture | None) -> list[Span]:
    """How to answer, or how the guess did. `picture` is None unless it shows the lesson's own run."""
    question = slide.question
    if slide.is_question:
        return [{"text": _("Click or tap the plot to answer."), "colour": "@accent"}] if question.click else []
    if question.click:
        return [_judge_click(question.right, np.array(guess), picture)] if guess and picture else []
    if slide.exercise or not (question.choices or question.number is not None):
        return []
    answer = question.right if question.number is None else question.number
    right = _worded(answer)
    if not guess:
        return [{"text": _("The answer is {right}.").format(right=right), "colour": _GOOD}]
    given = question.choices[int(guess[0])] if question.choices else guess[0]
    said = _worded(given)
    if (given == answer) if question.choices else (said == right):  # Two choices may have the same translation.
        return [{"text": _("You said {guess}, which is right.").format(guess=said), "colour": _GOOD}]
    if question.number is not None and abs(guess[0] - question.number) <= _CLOSE_NUMBER * abs(question.number):
        text = _("You said {guess}, which is close: the answer is {right}.")
        return [{"text": text.format(guess=said, right=right), "colour": _GOOD}]
    return [{"text": _("You said {guess}; the answer is {right}.").format(guess=said, right=right)}]


def _worded(answer: str | float) -> str:
    return _("“{choice}”").format(choice=_(answer)) if isinstance(answer, str) else format_number(answer)


def target(right: str, picture: Picture) -> Array:
    """The true place on the landscape. On a curve it is an x alone."""
    if right not in TARGETS:
        place = np.array(Numbers().read("right", right))
        if len(place) != len(picture.axes):
            message = _("right needs one number for each axis of the plot, and there are {count}.")
            raise InputError(message.format(count=len(picture.axes)))
        return place
    run = picture.focus.run
    return run.points[-1 if right == "end" else min(1, run.steps), picture.axes]


def _judge_click(right: str, guess: Array, picture: Picture) -> Span:
    if not right:
        return {"text": _("Your guess is marked on the plot. Compare it with the answer.")}
    window, place = picture.window, target(right, picture)
    units, guess = window.reach if window.stretched else window.reach.max(), guess[: len(place)]
    if right == "direction":
        start = picture.focus.points[0, picture.axes]
        guessed, true = (guess - start) / units, (place - start) / units
        cosine = guessed @ true / (np.linalg.norm(guessed) * np.linalg.norm(true) or 1)
        miss, limits = np.degrees(np.arccos(np.clip(cosine, -1, 1))), (float(_RIGHT_ANGLE), float(_CLOSE_ANGLE))
    else:
        miss, limits = np.linalg.norm((guess - place) / units), (_RIGHT_CLICK, _CLOSE_CLICK)
    if miss <= limits[1]:
        return {"text": _("Your guess is right.") if miss <= limits[0] else _("Your guess is close."), "colour": _GOOD}
    return {"text": _("Your guess is wrong.")}


def marks(slide: Slide, guess: Guess, picture: Picture, is_own_run: bool) -> Iterator[Mark]:
    """The answer and the guess, for the plot that the question names."""
    question, track = slide.question, picture.focus
    if is_own_run and question.number is not None and guess != (question.number,):
        look: Look = {"colour": _GOOD, "width": 1.5, "depth": 0.3}
        look["label"] = _("answer: {number}").format(number=format_number(question.number))
        yield track.mark("rule", {"x": np.array([question.number])}, **look)
    if is_own_run and question.click and question.right not in ("", "direction"):
        place = picture.place(picture.spread(target(question.right, picture)[None]))
        yield track.mark("point", place, colour=_GOOD, shape="circle", ring=True, size=11, width=2.5)
    if guess:
        place = dict(zip("xy", np.array(guess)[:, None], strict=False))
        yield track.mark("cross" if question.click else "rule", place, colour="@accent", label=_("your guess"))
