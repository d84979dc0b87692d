"""The datasets that come with the app: those in `data/`, and generated ones, which are the same every time."""

import functools
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from gdviz import folders
from gdviz.checks import Array
from gdviz.i18n import N_, _
from gdviz.settings.kinds import Number
from gdviz.tables.data import Data

ROWS = 250  # Of each of the `SHAPES`, whose classes no straight line can separate.
NOISE = 0.12  # The standard deviation that is added to x, which runs from about −1 to 1.
_CLASSES = {  # What 0, 1 and so on stand for in the examples' columns.
    "diagnosis": (N_("benign"), N_("malignant")),
    "sex": (N_("female"), N_("male")),
    "species": (N_("Adélie"), N_("Gentoo")),
    "place": (N_("sea"), N_("land")),
    N_("class"): ("A", "B"),
    N_("ring"): ("A", "B", "C"),
}


@dataclass(frozen=True)
class ExampleTable:
    """Columns of numbers that need no reading. It has the methods of a `Table`."""

    english_names: list[str]
    numbers: Array
    text_features: Sequence[int] = ()

    @property
    def names(self) -> list[str]:
        return [*map(_, self.english_names)]

    @property
    def usable(self) -> list[int]:
        return list(range(len(self.english_names)))

    @property
    def labels(self) -> list[int]:
        return [i for i, name in enumerate(self.english_names) if name in _CLASSES]

    two_valued = labels

    def class_count(self, column: int) -> int:
        return len(_CLASSES[self.english_names[column]])

    def suggest(
        self, features: list[int] | None, target: int | None, classes: bool = False, every: bool = False
    ) -> tuple[list[int], int]:
        if target is None:
            target = [i for i in (self.labels if classes else self.usable) if i not in (features or ())][-1]
        return features or [i for i in self.usable if i != target], target

    def select(
        self, x: Sequence[int], y: int, keep: Collection[int] = (), classes: bool = False, positive: str | None = None
    ) -> Data:
        names = [self.names[i] for i in x]
        labels = tuple(map(_, _CLASSES[self.english_names[y]])) if classes else None
        return Data(self.numbers[:, x], self.numbers[:, y], names, self.names[y], [False] * len(x), classes=labels)

    def read_input(self, column: int, text: str) -> float:
        return Number().read(self.names[column], text) or 0.0

    def unit(self, column: int) -> str:
        return ""

    origin = unit


def _polar(radius: Array, turns: Array) -> Array:
    return radius * np.exp(2j * np.pi * turns)


# Each gives points as complex numbers, from their classes and two random numbers from 0 to 1.
SHAPES: dict[str, Callable[[Array, Array, Array], Array]] = {
    "circle": lambda y, u, v: _polar(np.where(y, 0.45 * np.sqrt(v), 0.75 + 0.25 * v), u),
    "xor": lambda y, u, v: (0.25 + 0.75 * u + 1j * (0.25 + 0.75 * v)) * 1j ** (y + 2 * (np.arange(ROWS) // 2 % 2)),
    "moons": lambda y, u, v: (_polar(np.ones(ROWS), u / 2) - 0.5 - 0.25j) * (1 - 2 * y),
    "spiral": lambda y, u, v: _polar(0.3 + 2.2 * u, 1.4 * u + y / 2),
    "rings": lambda y, u, v: _polar(0.7 * y + 0.3 * v, u),
}


def _shape(name: str) -> ExampleTable:
    rng, count = np.random.default_rng(0), 3 if name == "rings" else 2
    y = np.arange(ROWS) % count
    points = SHAPES[name](y.astype(float), *rng.random((2, ROWS)))
    x = np.column_stack([points.real, points.imag]) + rng.normal(0, NOISE, (ROWS, 2))
    return ExampleTable(["x1", "x2", "ring" if name == "rings" else "class"], np.column_stack([x.round(3), y]))


@functools.cache
def load_example(name: str) -> ExampleTable:
    if name in SHAPES:
        return _shape(name)
    header, *rows = (folders.DATA / f"{name}.csv").read_text(encoding="utf-8").splitlines()
    return ExampleTable(header.split(","), np.loadtxt(rows, delimiter=","))


def generated_line(
    slope: float, offset: float, noise: float, rows: int, x_range: tuple[float, ...] | None, seed: int
) -> ExampleTable:
    rng = np.random.default_rng(seed)
    low, high = sorted(x_range or (0, 1))
    x = rng.uniform(low, high, rows)
    return ExampleTable(["x", "y"], np.column_stack([x, slope * x + offset + noise * rng.normal(size=rows)]))
