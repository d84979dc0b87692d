"""What a program printed, read as columns of numbers. The text is only ever matched against patterns."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gdviz.analysis.checking.columns import LOSS, STEP, VALIDATION, PrintedColumn, paths_in, plain_name
from gdviz.analysis.checking.path import Path
from gdviz.checks import InputError
from gdviz.core.problem import Problem
from gdviz.i18n import _, ngettext

MAX_TEXT = 250_000  # Characters that are read: several thousand steps.
MAX_LINES = 10_000  # Reading takes time for each line, however short it is.
MOST_PATHS = 8  # Ways to read one text that are kept for replay.
DIGITS = r"(?:(?:\d{1,400}(?:\.\d{0,400})?|\.\d{1,400})(?:e[-+]?\d{1,3})?|(?:inf(?:inity)?|nan)\b)"
NUMBER = rf"[-+]?{DIGITS}"
WORD = r"[^\W\d](?:[^\W\d]|\d(?!\d{0,40}\.\d))*(?:\[\d\]|\(\d\)|\([^\W\d][\w, ]{0,20}\))?"  # Of b1.38, only b.
TOKEN = re.compile(rf"(?P<number>{NUMBER})|(?P<word>{WORD})|(?P<open>[\[({{])|[\])}}]", re.IGNORECASE)
REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in {
        # What a repr or a progress count adds around the numbers.
        r"\b(?:dtype|grad_fn|requires_grad|device)=[\w.<>':]{1,40}|\bshape=\([\d, ]{0,40}\)|\bnumpy=|(?<=\d) ?/ ?\d+"
        r"|\b(?:(?:np|numpy|torch|tf)\.)?(?:array|matrix|tensor|float(?:16|32|64)|int(?:32|64))(?=\()": "",
        r"\b((?:iter|epoch|step|after)[a-z]{0,8}[ :=#]{1,9}\d{1,3}),(\d{3})\b(?:,(\d{3})\b)?(?!\.\d)": r"\1\2\3",
        r"(?<![\d.])\b(\d{1,9})(?:th)? (iterations|epochs|steps)\b(?! ?[:=]? ?\d+\b(?!\.))": r"\2=\1",
        r"第 ?(\d{1,9}) ?(?:次迭代|轮次?|步|次)": r" step=\1 ",  # Chinese for "step number 3".
        # The equation of a line.
        rf"= ?({NUMBER}) ?\*? ?x ?(?:\+ ?(?=-))?([-+]) ?({DIGITS})": r" w=\1 b=\2\3",
        rf"= ?({NUMBER}) ?(?:\+ ?(?=-))?([-+]) ?({DIGITS}) ?\*? ?x\b": r" b=\1 w=\2\3",
    }.items()
]
DECIMAL_COMMA = re.compile(r"(?<![\w.,(\[-])-?\d+,\d+(?![\d.)\]]|,\d)")  # Not a pair in brackets, or part of a list.
HEADING = re.compile(r'"?(?:[^\W\d][\w\[\]()]*)?"?')
FILLER = {"is", "of", "to", "at", "now", "value", "new", "current", "curr"}  # In "w is 3" and "w now 3", the name is w.


class Line(NamedTuple):
    """Some numbers as they were written, each with the word that names it."""

    names: tuple[str, ...]
    numbers: tuple[str, ...]


@np.errstate(all="ignore")
def read_printed(text: str, problem: Problem | None = None) -> Path:
    """Find the parameters or the losses in a program's output. The result's `notes` say how it was read."""
    if not isinstance(text, str):
        raise InputError(_("read_printed needs text, not {kind}.").format(kind=type(text).__name__))
    if problem and not problem.names:
        raise InputError(_("Say how many parameters the Function has: give function.for_start(start) in its place."))
    warning, size = "", len(problem.names) if problem else 1
    if len(text) > MAX_TEXT or text.count("\n") > MAX_LINES:
        text = "\n".join(text[:MAX_TEXT].split("\n", MAX_LINES)[:-1]) or text[:MAX_TEXT].rpartition(" ")[0]
        warning = _("The output is long, so only its first part was read. The advice is about that part alone.")
    for pattern, replacement in REWRITES:
        text = pattern.sub(replacement, text.replace("−", "-"))
    texts = text.splitlines()
    if cut := next((i for i, each in enumerate(texts) if i > 1 and each.strip(" ,.") == "" and "..." in each), 0):
        texts, warning = texts[:cut], _("The middle of the array is left out, so only the rows before it were read.")
    lines = [line for statement in _statements(texts, size) for line in _lines(statement, size)]
    if "." not in "".join(n for line in lines for n in line.numbers[1:]) and _has_decimal_commas(texts):
        raise InputError(_("The decimal mark must be a point: print 1.62, not 1,62. Put a space between two numbers."))
    paths = [path for columns in _tables(lines, texts, size) for path in paths_in(columns, problem)]
    if not paths:
        raise InputError(_("Found no parameters and no losses in this text. Print them, at each step or at the end."))
    paths.sort(key=lambda path: (max(len(path.values), len(path.losses)) < 2, not len(path.values)))
    for i, path in enumerate(paths[:MOST_PATHS]):
        rows = max(len(path.values), len(path.losses))
        read = ngettext("Read {rows:,} row.", "Read {rows:,} rows.", rows).format(rows=rows)
        paths[i] = replace(path, notes=(read, *path.notes), cut=warning)
    return replace(paths[0], others=tuple(paths[1:MOST_PATHS]))


def _has_decimal_commas(texts: list[str]) -> bool:
    return sum(bool(DECIMAL_COMMA.search(each)) and not DECIMAL_COMMA.fullmatch(each.strip()) for each in texts) > 1


def _statements(texts: list[str], size: int) -> Iterator[str]:
    """The lines, with those of one array joined: in brackets, or in a column under its name as Octave prints it."""
    statements: list[list[str]] = []
    depth = 0
    for text in filter(str.strip, texts):
        is_under_a_name = statements and statements[-1][0].rstrip().endswith(("=", ":"))
        is_column = is_under_a_name and re.fullmatch(NUMBER, text.strip(), re.IGNORECASE)
        if not is_column and (depth <= 0 or (text[:1].isalpha() and not re.match(NUMBER, text, re.IGNORECASE))):
            statements.append([])
            depth = 0
        statements[-1].append(text)
        depth += sum(map(text.count, "[({")) - sum(map(text.count, "])}"))
    for head, *rest in statements:
        yield f"{head} [{' '.join(rest)}]" if rest and head.rstrip().endswith(("=", ":")) else " ".join([head, *rest])


def _lines(statement: str, size: int) -> list[Line]:
    """A statement's numbers: one line of them, or a line for each row if it is a whole history."""
    names: list[str] = []
    numbers: list[str] = []
    words: list[str] = []  # Since the last number that was not a step's.
    starts: dict[int, list[int]] = defaultdict(list)  # At each depth, the count of numbers before each opening bracket.
    depth = 0
    for token in TOKEN.finditer(statement):
        if word := token["word"]:
            if word.lower() not in FILLER:
                words.append(re.sub(r"\(\D.*", "", word))
        elif token["number"]:
            if words and STEP.fullmatch(words[-1].lower()) and token["number"].isdigit():
                names.append(words.pop())  # In "Cost after epoch 3: 0.5", the cost is still to come.
            else:
                goes_on = names and (len(numbers) > starts[1][-1] if depth > 0 else names[-1].startswith("grad"))
                names.append(_name(words) or (names[-1] if goes_on else ""))
                words = []
            numbers.append(token["number"])
        elif token["open"]:
            depth += 1
            starts[depth].append(len(numbers))
        else:
            depth = max(depth - 1, 0)
    cuts = next((starts[depth] for depth in sorted(starts) if len(starts[depth]) > 1), [])
    rows = [Line(tuple(names[i:j]), tuple(numbers[i:j])) for i, j in pairwise([*cuts, len(numbers)])]
    if len({row.names for row in rows}) == 1 and len(rows[0].names) >= size:
        return rows
    if len(set(names)) == 1 and len(names) > size + 2 * (size > 1 and not names[0]) and starts:
        return [Line((names[0],), (number,)) for number in numbers]  # The whole history of one thing.
    return [Line(tuple(names), tuple(numbers))] if numbers else []


def _name(words: list[str]) -> str:
    """The last word, unless the words speak of a loss and the last is too long to be a variable's name."""
    loss = next((word for word in words if len(word) > 2 and LOSS.fullmatch(plain_name(word))), None)
    if loss is None or (len(words[-1]) <= 2 and words[-1].lower() not in ("in", "on")):
        return words[-1] if words else ""
    return next((f"{word} {loss}" for word in words if word != loss and VALIDATION.fullmatch(word.lower())), loss)


def _tables(lines: list[Line], texts: list[str], size: int) -> Iterator[list[PrintedColumn]]:
    """Sets of columns that belong together: like lines make columns, and those printed equally often make a table."""
    alike = defaultdict(list)
    for line in lines:
        alike[line.names].append(line.numbers)
    tables: dict[int, list[PrintedColumn]] = {}
    for names, rows in sorted(alike.items(), key=lambda item: len(item[1])):
        count = len(rows) - 1 if len(rows) > 3 and len(rows) - 1 in tables else len(rows)  # A paste may end mid-step.
        heads = names if any(names) else _header(texts, len(names)) or names
        pairs = zip(heads, zip(*rows[:count], strict=True), strict=True)
        tables.setdefault(count, []).extend(
            PrintedColumn(name, np.array(column, float), column) for name, column in pairs
        )
    repeated = [columns for count, columns in reversed(tables.items()) if count > 1]
    yield from sorted(repeated, key=lambda columns: not any(column.name for column in columns))
    for columns in repeated:
        if len(columns[0].values) > 3 and not columns[0].name and (columns[0].values % 1).any():  # Two kinds of line.
            yield from ([column.cut(slice(first, None, 2)) for column in columns] for first in (0, 1))
    result: list[PrintedColumn] = []  # The last value under each name, among those that are not printed at every step.
    for line in (line for line in lines[-size - 5 :] if len(alike[line.names]) <= 2):
        result = [column for column in result if column.name not in line.names or not column.name]
        result += [PrintedColumn(name, np.array([number], float), [number]) for name, number in zip(*line, strict=True)]
    if result:
        yield result


def _header(texts: list[str], width: int) -> tuple[str, ...] | None:
    """The last line before the numbers that has a name for each column, but for an index."""
    header = None
    for text in texts:
        if re.match(rf"[\s|\[(]*{NUMBER}", text, re.IGNORECASE):
            break
        cells = re.split(r"\s*[,;\t|]\s*" if re.search(r"[,;\t|]", text) else r"\s+", text.strip(" |"))
        fits = len(cells) == width or (len(cells) == width - 1 and text.startswith(" "))
        if fits and any(cells) and all(map(HEADING.fullmatch, cells)):
            header = ("",) * (width - len(cells)) + tuple(cell.strip('"') for cell in cells)
    return header
