"""One loop's source, and the variables that it uses, sorted by how they change."""

import linecache
import re
from pathlib import Path

import numpy as np

from gdviz.analysis.checking.columns import plain_name
from gdviz.i18n import _
from gdviz.watching.tracer import SeenLoop, Snapshot

ASSIGNMENT = re.compile(r"\s*(?!def |print)([\w.,\s\[\]():'\"]+?)\s*[-+]?=(?!=)(.*)")
WORD = re.compile(r"\b[^\W\d]\w*")


def last_word(name: str) -> str:
    """Of self.W, only w."""
    return plain_name("".join(WORD.findall(name)[-1:]))


class Variables:
    """`still` has the variables that never change, and `moving` the history of those that keep their size."""

    def __init__(self, loop: SeenLoop, end: Snapshot, raised: bool) -> None:
        self.loop, self.end, self.raised = loop, end, raised
        code, codes = loop.frame.f_code, (loop.frame.f_code, *loop.called)
        places = {(code.co_filename, line) for line in loop.lines}
        places |= {(one.co_filename, line) for one in loop.called for *_span, line in one.co_lines() if line}
        self.source = {place: linecache.getline(*place).partition("#")[0].strip() for place in sorted(places)}
        self.text = "\n".join(self.source.values())
        words = set(WORD.findall(self.text)) or {word for one in codes for word in one.co_names + one.co_varnames}
        ends_mid_pass = loop.broke_off and not raised and loop.passes < len(loop.states)
        states = [*loop.states, end] if ends_mid_pass else loop.states
        columns = {name: words.issuperset(WORD.findall(name)) for name in states[0] if name.endswith("']")}
        by_name = {name.partition("[")[0] for name in columns if columns[name]}  # Tables whose columns the code names.

        def is_used(name: str) -> bool:
            is_named = columns.get(name, True) or name.partition("[")[0] not in by_name
            return is_named and words.issuperset(re.findall(r"(?:^|\.)(\w+)", name))

        self.states = [{name: state[name] for name in filter(is_used, state)} for state in states]
        self.still: Snapshot = {}
        self.moving: Snapshot = {}
        for name, first in self.states[0].items():
            values = [state.get(name, np.zeros(0)) for state in self.states]
            if all(value is first or np.array_equal(value, first, equal_nan=True) for value in values):
                self.still[name] = first
            elif all(value.size == first.size for value in values) and first.size:
                self.moving[name] = np.array([value.ravel() for value in values])
        self.numbers = {repr(one): one for each in codes for one in each.co_consts if type(one) in (int, float)}
        self.numbers |= {name: value.item() for name, value in self.states[0].items() if value.size == 1}

    @property
    def place(self) -> str:
        file = Path(self.loop.frame.f_code.co_filename).name
        return _("Watched the loop on line {line} of {file}.").format(line=self.loop.lines[0], file=file)

    @property
    def has_stopping_test(self) -> bool:
        head = self.source[self.loop.frame.f_code.co_filename, self.loop.lines[0]]
        return not self.raised and (self.loop.broke_off or head.startswith("while"))

    @property
    def passes(self) -> int:
        """How often the loop ran. After tracing has stopped, only a counter can show it."""
        counts, last = [self.loop.passes], self.states[-1]
        for name, value in last.items() if self.loop.end is None and len(self.states) > 1 else ():
            before, after = self.states[-2].get(name), self.end.get(name)
            if all(one is not None and one.shape == () for one in (before, value, after)) and value - before == 1:
                counts.append(len(self.states) - 1 + int(after - value))
        return max(counts)

    def is_updated(self, name: str) -> bool:
        """Whether some line adds to this variable or subtracts from it."""
        name = re.escape(name)
        pattern = rf"(?<![\w.]){name}\s*[-+]=|=\s*{name}\s*-|(?<![\w.]){name}\s*=\s*{name}\s*\+"
        return bool(re.search(pattern, self.text))

    def lines(self, names: tuple[str, ...], rate: str = "") -> tuple[str, ...]:
        """The lines that assign to these variables, or that use the rate."""
        lines = []
        for (_file, number), text in self.source.items():
            if parts := ASSIGNMENT.match(text):
                left, right = (set(map(plain_name, WORD.findall(part))) for part in parts.groups())
                if left & set(map(last_word, names)) or (rate and last_word(rate) in right - {""}):
                    lines.append(f"{number}: {text}")
        return tuple(lines[:8])
