"""Recording the variables of somebody's code each time that one of its loops comes round."""

import dis
import site
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from inspect import CO_GENERATOR
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import numpy as np

Snapshot = dict[str, Any]  # Each variable's name, and its numbers as an array.
MOST_STATES = 31  # A loop is the same at every pass, so its start and first 30 passes show what it does.
MOST_EVENTS = 1_000_000  # Tracing so many lines and calls costs about a second. After that the code runs at full speed.
LARGE = 2000  # So many numbers are data and not parameters, and are read only once.
LIBRARIES = (*map(sysconfig.get_path, ("stdlib", "purelib")), site.getusersitepackages(), *site.getsitepackages())
NOT_THEIRS = ("<frozen", str(Path(__file__).parents[1] / "_")[:-1], *LIBRARIES)


@dataclass(eq=False)
class SeenLoop:
    """The first time that a loop ran. State k is from before pass k."""

    frame: FrameType
    lines: range
    outer: "SeenLoop | None"
    states: list[Snapshot] = field(default_factory=list)
    called: set[CodeType] = field(default_factory=set)
    passes: int = -1
    end: Snapshot | None = None  # None if it was still running when tracing stopped.
    broke_off: bool = False  # It was left by break, return or an exception.

    @property
    def outermost(self) -> "SeenLoop":
        return self.outer.outermost if self.outer else self


class Tracer:
    """While this context lasts, it fills `loops`. `on_call` may ask it to stop by returning True."""

    def __init__(self, on_call: Callable[[], bool]) -> None:
        self.loops: list[SeenLoop] = []
        self._open: list[SeenLoop] = []
        self._unseen: dict[CodeType, dict[int, range] | None] = {}
        self._returned: dict[str, Any] = {}
        self._large: dict[str, tuple[Any, int, Any]] = {}
        self._events, self._line, self._on_call = 0, 0, on_call

    def __enter__(self) -> "Tracer":
        self._before = sys.gettrace()
        sys.settrace(self._call)
        return self

    def __exit__(self, *error: object) -> None:
        if sys.gettrace() == self._call:
            sys.settrace(self._before)

    def _call(self, frame: FrameType, event: str, arg: Any) -> Any:
        if (code := frame.f_code) not in self._unseen:
            self._unseen[code] = None if code.co_filename.startswith(NOT_THEIRS) else _loops_in(code)
        self._events += bool(self._open)
        if self._unseen[code] is None:
            return None
        for loop in self._open:
            loop.called.add(code)
        frame.f_trace_lines = bool(self._unseen[code]) or not self._open or code.co_name == "<module>"
        return self._event

    def _event(self, frame: FrameType, event: str, arg: Any) -> Any:
        self._events += 1
        if self._on_call() or self._events > MOST_EVENTS * (1 if not self._open or self._open[0].passes > 3 else 3):
            self.__exit__()
            frame.f_trace = None
            return None
        line, is_leaving = frame.f_lineno, event == "return"
        if is_leaving and not frame.f_code.co_name.startswith("<"):
            self._returned[f"{frame.f_code.co_name}()"] = arg
        while self._open and (loop := self._open[-1]).frame is frame and (is_leaving or line not in loop.lines):
            loop.end, loop.broke_off = self.variables(self._open.pop().frame), self._line != loop.lines.start
        if event == "line" and line in (unseen := self._unseen[frame.f_code] or {}):
            if not frame.f_code.co_flags & CO_GENERATOR:  # A generator only hands out batches.
                self._open.append(SeenLoop(frame, unseen[line], self._open[-1] if self._open else None))
                self.loops.append(self._open[-1])
            del unseen[line]
        if event == "line" and self._open and (loop := self._open[-1]).frame is frame:
            if line == loop.lines.start:
                loop.passes += 1
                if len(loop.states) < MOST_STATES:
                    loop.states.append(self.variables(frame))
            self._line = line
        return self._event

    def variables(self, frame: FrameType) -> Snapshot:
        """The numbers that a frame can reach, and those that its functions last returned."""
        named = {**frame.f_globals, **frame.f_locals, **self._returned}
        return dict(pair for name, value in named.items() if name[:2] != "__" for pair in self._numbers(name, value, 2))

    def _numbers(self, name: str, value: Any, depth: int) -> Iterator[tuple[str, Any]]:
        parts: Any = ()
        if isinstance(value, type):
            return
        if hasattr(type(value), "select_dtypes"):  # A pandas table, as a whole and by its columns.
            parts = [(f"[{key!r}]", column) for key, column in value.items()][:30]
        elif isinstance(value, dict) and len(value) <= 30:
            parts = [(f"[{key!r}]", part) for key, part in value.items()]
        elif hasattr(type(value), "named_parameters"):
            parts = [(f".{key}", part) for key, part in value.named_parameters()]
        elif type(value).__module__ not in sys.stdlib_module_names and not hasattr(type(value), "__array__"):
            parts = [(f".{key}", part) for key, part in list(getattr(value, "__dict__", {}).items())[:30]]
        elif isinstance(value, list | tuple) and value:
            parts = [("[-1]", value[-1])]
        for key, part in parts if depth else ():
            yield from self._numbers(name + key, part, depth - 1)
        if (kept := self._large.get(name)) and kept[0] is value and kept[1] == len(value):
            yield name, kept[2]
        elif isinstance(value, int | float | list | tuple) or hasattr(type(value), "__array__"):
            with suppress(ValueError, TypeError, RuntimeError, OverflowError):  # It is not a table of numbers.
                array = _as_array(value)
                if array.size > LARGE and not (isinstance(value, np.ndarray) and array.size < 50 * LARGE):
                    self._large[name] = value, len(value), array
                yield name, array


def _as_array(value: Any) -> Any:
    if hasattr(value, "detach"):
        value = value.detach().cpu().numpy()
    elif isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
        value = [list(row.values()) for row in value]
    array = np.array(value)
    return array if array.dtype.kind in "iuf" else array.astype(float)


def _loops_in(code: CodeType) -> dict[int, range]:
    """The lines of each loop, by its first. A loop is a jump backwards, or a `for` that always returns."""
    lines = {at: line for start, end, line in code.co_lines() if line for at in range(start, end, 2)}
    loops: dict[int, range] = {}
    for jump in dis.get_instructions(code) if code.co_name == "<module>" or code.co_name[0] != "<" else ():
        if jump.opname == "FOR_ITER" or (jump.opcode in dis.hasjrel and jump.argval <= jump.offset):
            span = range(jump.offset, jump.argval) if jump.opname == "FOR_ITER" else range(jump.argval, jump.offset + 1)
            inside = [lines[at] for at in span if at in lines]
            if inside and max(inside) > (first := min(inside)):
                loops[first] = range(first, max(max(inside) + 1, loops.get(first, range(0)).stop))
    return loops
