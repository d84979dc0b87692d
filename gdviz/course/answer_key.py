"""A worked key for one student: their numbers, and an answer to each exercise found by search."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, islice
from typing import Any

import numpy as np

from gdviz.analysis.diagnosis import diagnose
from gdviz.analysis.rates import rate_range
from gdviz.checks import InputError
from gdviz.course import homework
from gdviz.course.slides import STUDENT, Slide, with_position
from gdviz.i18n import _
from gdviz.page_parts.run_set import RunSet, build_runs, picture_of, run_all
from gdviz.settings.kinds import Choice, Choices, Number, Switch
from gdviz.settings.run_settings import START
from gdviz.settings.setting import Setting, Slider, Values

TRIES = 600
_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19)


def _runs(slide: Slide, student: str, chosen: Values) -> RunSet:
    return build_runs(slide.page, homework.attempt(slide, student, chosen), slide.uploads)


def attempts(slide: Slide, student: str) -> Iterator[Values]:
    """Values to try, ever finer over the ranges that a student would see. A setting with no range is left alone."""
    changeable = [slide.saved.declared[name] for name in slide.changeable]
    for trial in count(1):
        shares = (_halton(trial, base) for base in _PRIMES * 20)
        chosen: dict[str, Any] = {}
        for setting in sorted(filter(has_range, changeable), key=lambda one: isinstance(one.kind, Number)):
            with suppress(InputError):
                text = _candidate(setting, _runs(slide, student, chosen), shares, trial)
                chosen |= slide.saved.read({setting.name: text})
        yield chosen


def has_range(setting: Setting[Any]) -> bool:
    return isinstance(setting.kind, Choice | Choices | Switch | Number) or setting.name == START.name


def solve(slide: Slide, student: str, tries: int = TRIES) -> Values | None:
    """Values that meet the goal, if a search finds any."""
    for chosen in islice(attempts(slide, student), tries):
        if not homework.fault_in(slide, student, homework.answer_of(slide, homework.attempt(slide, student, chosen))):
            return chosen
    return None


def _halton(index: int, base: int) -> float:
    """The digits of `index` mirrored about the point: ½, ¼, ¾ and so on, which fills a range evenly."""
    return (index % base + _halton(index // base, base)) / base if index else 0.0


def _candidate(setting: Setting[Any], run_set: RunSet, shares: Iterator[float], trial: int) -> str:
    config, problem = run_set.focus, run_set.spec.problem
    if isinstance(setting.kind, Choice | Choices | Switch):
        options = list(getattr(setting.kind, "options", "01"))
        return options[int(next(shares) * len(options))]
    if setting.name == START.name:
        ends = picture_of(run_set).window.ends
        point = np.resize([low + next(shares) * (high - low) for low, high in ends], len(problem.names))
        start = problem.optimum if trial == 1 and problem.optimum is not None else problem.to_params(point)
        return ",".join(f"{value:.4g}" for value in start)
    slider = Slider(*rate_range(config.plan, config.usual_lr)) if setting is config.role.rate else setting.slider
    slider = slider or Slider(1e-6, 1e3)
    low, high, share = slider.low, min(slider.high, problem.rows or np.inf), next(shares)
    value = low + share * (high - low) if slider.step else low * (high / low) ** share
    return str(round(value)) if getattr(setting.kind, "whole", False) else f"{value:.3g}"


def described(slide: Slide, values: Values) -> str:
    return ", ".join(slide.saved.declared[name].describe(value) for name, value in values.items())


def key(exercises: Sequence[Slide], student: str) -> str:
    """For each exercise, a student's numbers, one answer, and what its run does."""
    return "\n".join(_worked(slide, student) for slide in exercises)


def _worked(slide: Slide, student: str) -> str:
    given = {"title": _(slide.title), "question": homework.text_for(slide, student)}
    given["numbers"] = described(slide, homework.numbers_for(slide, student))
    if (chosen := solve(slide, student)) is None:
        return _("{title}\n  {question}\n  Numbers: {numbers}\n  A search found no answer.\n").format(**given)
    run_set, position = _runs(slide, student, chosen), slide.position.with_values({STUDENT.name: student})
    position = homework.with_answers([slide], position, [homework.answer_of(slide, run_set.settings)], {})
    why = diagnose(run_all(run_set.configs)[run_set.in_focus]).advice
    address = with_position(slide.page.address(run_set.settings), position)
    text = _("{title}\n  {question}\n  Numbers: {numbers}\n  One answer: {answer}\n  {why}\n  {address}\n")
    return text.format(**given, answer=described(slide, chosen), why=why, address=address)
