"""Exercises: each student's own numbers, whether a goal is met, and the record that is handed in."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

import numpy as np

from gdviz.analysis.diagnosis import diagnose
from gdviz.checks import InputError
from gdviz.course.beats import Beat
from gdviz.settings.kinds import Overlay, write
from gdviz.settings.setting import Settings
from gdviz.topics.common import BEAT, LESSON, PRESENT, STUDENT, WORK
from gdviz.topics.race import Race, descend_all, line_up, misfits
from gdviz.words import course as words
from gdviz.words.figures import apart

Values = Mapping[str, Any]


def plain_id(student: str) -> str:
    """Capitals and spaces make no other student."""
    return "".join(student.casefold().split())


def numbers_for(beat: Beat, student: str) -> Values:
    """The settings that vary. They come from a hash, which no library's upgrade can change."""
    assert beat.exercise
    texts = {}
    for name, values in beat.exercise.vary.items():
        digest = hashlib.sha256(f"{plain_id(student)} {beat.lesson} {beat.number} {name}".encode()).digest()
        share = int.from_bytes(digest[:6]) / 2**48
        if isinstance(values[0], str):
            texts[name] = values[int(share * len(values))]
        elif all(isinstance(end, int) for end in values):
            texts[name] = str(values[0] + int(share * (values[1] - values[0] + 1)))
        else:
            texts[name] = f"{values[0] + share * (values[1] - values[0]):.3g}"
    return beat.saved.read(texts)


def for_student(beat: Beat, student: str) -> Beat:
    """An exercise with each {name} in its words replaced by that student's value. Any other beat is as it was."""
    text = beat.text
    for name, value in numbers_for(beat, student).items() if beat.exercise else ():
        text = text.replace(f"{{{name}}}", write(value).replace("-", "−"))
    return replace(beat, text=text)


def attempt(beat: Beat, student: str, chosen: Values) -> Settings:
    """The exercise with a student's numbers and, of all that they have chosen, only what they may change."""
    assert beat.exercise
    own = beat.settings.with_values(numbers_for(beat, student))
    allowed = {name: chosen[name] for name in beat.exercise.change if chosen.get(name) is not None}
    return own.with_values(allowed | {STUDENT.name: student})


def check_change(beat: Beat, values: Values) -> None:
    """Refuse a change to a locked setting, or one that would let the app choose."""
    assert beat.exercise
    declared, change = beat.saved.declared, beat.exercise.change
    for name, value in values.items():
        if name not in change and name not in (STUDENT.name, PRESENT.name):
            raise InputError(words.LOCKED.format(labels=", ".join(declared[name].label for name in change)))
        if name in change and value is None:
            raise InputError(words.NO_AUTO.format(label=declared[name].label))


def shortfall(beat: Beat, race: Race) -> str:
    """What the run in focus lacks of the goal, with no word on how to get there. It is empty if the goal is met."""
    assert beat.exercise
    goal, run = beat.exercise, descend_all(race.racers)[race.in_focus]
    if goal.status not in ("", run.status):
        return f"{words.ENDS[run.status]} {words.WANTED[goal.status]}"
    if goal.case and goal.case != diagnose(run).case:
        return f"{words.ENDS[run.status]} {words.OTHER_CASE.format(wanted=goal.case)}"
    best, lately = run.problem.best_loss, run.loss[-max(run.steps // 10, 1) :].mean()  # One lucky step is no answer.
    if goal.above_best is None or (best is not None and lately - best <= goal.above_best * abs(best)):
        return ""
    if not best or run.status == "diverged":
        return f"{words.ENDS[run.status]} {words.NOT_NEAR}"
    excess, most = apart(100 * (lately - best) / abs(best), 100 * goal.above_best, 2)
    return words.ABOVE_BEST.format(excess=excess, most=most)


def succeeds(beat: Beat, settings: Settings) -> bool:
    """Whether an attempt meets the goal. It is refused if one of its settings cannot be met."""
    if notes := misfits(beat.topic, settings, beat.uploads):
        raise InputError(next(iter(notes.values())))
    with np.errstate(all="ignore"):
        return not shortfall(beat, line_up(beat.topic, settings, beat.uploads))


def recorded(work: Iterable[Overlay], beat: Beat) -> dict[str, str] | None:
    """The texts that were recorded for an exercise, if any were."""
    place = [str(beat.lesson), str(beat.number)]
    entries = (dict(entry.pairs) for entry in work)
    return next((one for one in entries if [one.get(LESSON.name), one.get(BEAT.name, "1")] == place), None)


def recorded_values(work: Iterable[Overlay], beat: Beat) -> Values:
    """The values that were recorded for an exercise, of the settings that it lets be changed."""
    assert beat.exercise
    texts = recorded(work, beat) or {}
    return beat.saved.read({name: texts[name] for name in beat.exercise.change if name in texts})


def in_order(beat: Beat, settings: Settings) -> Settings:
    """An exercise's page with every locked setting as it must be, and with a goal that is met put on record."""
    assert beat.exercise
    own = attempt(beat, settings[STUDENT], settings.values(settings.declared.values()))
    # No view is kept, since one such as the sweep of rates could give the answer away.
    own, work = own.with_values(settings.values([WORK, PRESENT])), settings[WORK]
    if not plain_id(own[STUDENT]) or not succeeds(beat, own):
        return own
    place = {LESSON.name: str(beat.lesson)} | ({BEAT.name: str(beat.number)} if beat.number > 1 else {})
    texts = {name: write(own[own.declared[name]]) for name in beat.exercise.change}
    others = [entry for entry in work if recorded([entry], beat) is None]
    return own.with_values({WORK.name: (*others, Overlay(tuple((place | texts).items())))})


def records_of(settings: Settings) -> dict[str, str]:
    """A student's goals met, each under a name of its own, so that two sets of them can simply be merged."""
    entries = (dict(entry.pairs) for entry in settings[WORK])
    places = (f"{plain_id(settings[STUDENT])} {one.get(LESSON.name)} {one.get(BEAT.name, 1)}" for one in entries)
    return dict(zip(places, map(write, settings[WORK]), strict=True))


def with_records(settings: Settings, records: Mapping[str, str]) -> Settings:
    """These settings with whatever else their student has on record."""
    own = {name: text for name, text in records.items() if name.partition(" ")[0] == plain_id(settings[STUDENT])}
    return settings.with_values(settings.read({WORK.name: "|".join((own | records_of(settings)).values())}))


def hand_in(settings: Settings) -> str:
    """One line with no comma, quote or space in it, so that it survives any form."""
    return "gdviz?" + urlencode({STUDENT.name: settings[STUDENT], WORK.name: write(settings[WORK])})


def exercises(beats: Sequence[Beat]) -> list[Beat]:
    return [beat for beat in beats if beat.exercise]
