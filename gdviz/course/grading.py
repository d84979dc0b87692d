"""Marking homework: one output row for each submission, with a note on any mark that may be wrong."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gdviz.checks import InputError
from gdviz.course import homework
from gdviz.course.handin import HandIn
from gdviz.course.slides import Slide
from gdviz.course.submissions import Row, Submissions, id_key, read_submissions, same_id
from gdviz.i18n import _
from gdviz.settings.kinds import Overlay
from gdviz.tables.lines import quoted

Say = Callable[[str], object]
_LONGEST_VALUE = 300  # Characters. No setting's value is longer.


@dataclass
class Grade:
    student: str
    met: list[bool] | None  # For each exercise. It is None if the row cannot be marked.
    notes: list[str]


def marks(exercises: Sequence[Slide], path: Path, id_column: str | None = None, say: Say = lambda __: None) -> str:
    """A CSV with a row for each submission, in the same order. `say` is told how the file was read."""
    submissions = read_submissions(path, id_column)
    for header in submissions.headers:
        say(_("Line {number} is taken as a header: {text}").format(number=header.number, text=header.text))
    column = _guess_id_column(submissions, say) if id_column is None else submissions.column_named(id_column)
    marked = [_mark(exercises, row, column, submissions) for row in submissions.rows]
    _note_repeats(marked, submissions.rows)
    noted = sum(bool(mark.notes) for mark in marked)
    say(_("Rows marked: {count}. Rows with a note: {noted}.").format(count=len(marked), noted=noted))
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["id", *(_as_text(slide.title) for slide in exercises), "total", "note"])
    for mark, row in zip(marked, submissions.rows, strict=True):
        scores = [""] * (len(exercises) + 1) if mark.met is None else [*map(int, mark.met), sum(mark.met)]
        notes = " ".join(dict.fromkeys(mark.notes))
        note = notes and _("Line {number} of the file: {notes}").format(number=row.number, notes=notes)
        writer.writerow([_as_text(mark.student), *scores, note])
    return out.getvalue()


def _as_text(cell: str) -> str:
    """Prefix an apostrophe to a cell that a spreadsheet would otherwise run as a formula."""
    return f"'{cell}" if cell.startswith(tuple("=+-@\t\r")) else cell


def _guess_id_column(submissions: Submissions, say: Say) -> int | None:
    """The column that agrees with the IDs in the lines, if one does in most rows."""
    agreeing, total = submissions.agreement()
    for column, count in agreeing.most_common(1):
        if 2 * count > total:
            taken = _("IDs are taken from column {name}, which agrees with {count} of {total}. Use --id to choose.")
            say(taken.format(name=submissions.column_name(column), count=count, total=total))
            return column
    say(_("No column agrees with most hand-in lines, so each line's own ID is used. Use --id to choose a column."))
    return None


def _mark(exercises: Sequence[Slide], row: Row, column: int | None, submissions: Submissions) -> Grade:
    listed = "" if column is None or column in row.line_columns else row.cell(column)
    if not row.lines:
        damaged = _("The hand-in line in {text} is damaged and cannot be read. Ask for it again.")
        note = damaged if row.has_fragment else _("There is no gdviz link or hand-in line in {text}.")
        return Grade(listed, None, [note.format(text=row.text)])
    claimed = dict.fromkeys(line.student for line in reversed(row.lines))
    as_claimed = [_run_again(exercises, student, row.lines) for student in claimed]
    if column is None:  # Of several IDs, the one with most goals, and then the last.
        mark = max(as_claimed, key=lambda mark: sum(mark.met or ()))
    else:
        agreeing = (mark for mark in as_claimed if same_id(mark.student, listed))
        mark = next(agreeing, None) or _run_again(exercises, listed, row.lines)
    if not mark.student:
        mark = Grade("", None, [_("The row has no ID: {text}.").format(text=row.text)])
    notes = [*_doubts_of_id(mark, listed, as_claimed), *_doubts_of_lines(mark, row, submissions), *mark.notes]
    return Grade(listed or mark.student, mark.met, notes)


def _doubts_of_id(mark: Grade, listed: str, as_claimed: Sequence[Grade]) -> Iterator[str]:
    for other in as_claimed:
        if other.student and not same_id(other.student, mark.student):
            note = _("A line was made for the ID {other}, and with the numbers of that ID the total would be {met}.")
            yield note.format(other=quoted(other.student), met=sum(other.met or ()))
    if listed and homework.plain_id(listed) != homework.plain_id(mark.student):
        note = _("The student typed the ID as {typed}, so the numbers of that ID were used.")
        yield note.format(typed=quoted(mark.student))


def _doubts_of_lines(mark: Grade, row: Row, submissions: Submissions) -> Iterator[str]:
    if row.has_fragment or any(line.intact is False for line in row.lines):
        yield _("A hand-in line is damaged or cut short, so the ID may be wrong or the mark too low. Ask for it again.")
    if all(mark.met or ()):
        return
    if all(line.is_old and line.answers for line in row.lines):
        yield _("The line has no check value, as in older releases. If it was cut short, the mark is too low.")
    for column in sorted(submissions.line_columns - row.line_columns):
        if row.cell(column):
            yield _("Column {name} has text but no hand-in line.").format(name=submissions.column_name(column))


def _run_again(exercises: Sequence[Slide], student: str, lines: Sequence[HandIn]) -> Grade:
    """Run every answer with this student's numbers. The page records only met goals, so any other gets a note."""
    met, notes = [], []
    answers = [answer for line in lines for answer in line.answers]
    for slide in exercises:
        attempts = [_trimmed(slide, answer) for answer in answers if homework.is_answer_to(slide, answer)]
        faults = [homework.fault_in(slide, student, answer) for answer in attempts]
        met.append("" in faults)
        if faults and not met[-1]:
            notes += [_("The answer to “{title}” does not meet the goal.").format(title=slide.title), faults[-1]]
    if any(not any(homework.is_answer_to(slide, answer) for slide in exercises) for answer in answers):
        notes.append(_("An answer is not to any exercise in this lesson file."))
    if not answers:
        notes.append(_("The line holds no answers. No goal was met, or it was cut short."))
    return Grade(student, met, notes)


def _trimmed(slide: Slide, answer: Overlay) -> Overlay:
    """A link has no end mark, so the words after it run on into its last value. Keep as much of that as is a value."""
    pairs = dict(reversed(answer.pairs))
    for name in pairs.keys() & set(slide.changeable):
        for length in range(min(len(pairs[name]), _LONGEST_VALUE), 0, -1):
            with suppress(InputError):
                slide.saved.read({name: pairs[name][:length]})
                pairs[name] = pairs[name][:length]
                break
    return Overlay(tuple(pairs.items()))


def _note_repeats(marked: Sequence[Grade], rows: Sequence[Row]) -> None:
    places = defaultdict(list)
    for mark, row in zip(marked, rows, strict=True):
        places[id_key(mark.student)].append(row.number)
    for mark in marked:
        if mark.student and len(numbers := places[id_key(mark.student)]) > 1:
            mark.notes.append(_("The same ID is on lines {numbers}.").format(numbers=", ".join(map(str, numbers[:10]))))
