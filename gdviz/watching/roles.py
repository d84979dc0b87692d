"""Which of a loop's variables are the data, the parameters and the batches. Values decide, and names break ties."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, islice, permutations, product
from typing import Any, NamedTuple

import numpy as np

from gdviz.analysis.checking.columns import INTERCEPTS, LOSS, OTHER
from gdviz.analysis.checking.objective import Objective
from gdviz.analysis.checking.readings import conventions
from gdviz.analysis.checking.verdict import MAX_PARAMETERS
from gdviz.checks import Array, Rows
from gdviz.watching.tracer import Snapshot
from gdviz.watching.variables import Variables, last_word

COPY = re.compile(r".*(old|new|prev|te?mp|next|last|best|true|vel|sum|total).*|v[a-z]?|g[a-z]?\d?")
TARGET = re.compile(r"y.*|.*(target|label|price|output).*")
SCORED_STEPS = 5  # A guess is scored on so many of the first steps.
MOST_GUESSES, MOST_NUMBERS = 2500, 20_000_000  # Guesses that are scored, and the data that they may read in all.
ABSOLUTE = 4  # The doubt of an absolute error, whose constant gradient suits any loop that takes equal steps.
EXACT = 5  # Digits of agreement that float32 can reach.


class ParameterGuess(NamedTuple):
    doubt: float  # How unlikely the names make it.
    variables: tuple[str, ...]
    labels: list[str]
    path: Array


class DataGuess(NamedTuple):
    doubt: float
    x_name: str
    y_name: str
    x: Array  # As the loop holds it, with any column of ones.
    y: Array


@dataclass(frozen=True)
class FitGuess:
    """One way to see a loop as a fit."""

    objective: Objective
    parameters: ParameterGuess
    data: DataGuess
    order: list[int]  # The column of the parameters' path for each of the objective's names.
    degree: int
    score: float = 0.0
    batches: tuple[Rows, ...] = ()
    loss: int | None = None  # Which of the `conventions` some variable follows, which confirms the guess.

    @property
    def path(self) -> Array:
        return self.parameters.path[:, self.order].astype(float)

    def row(self, state: Snapshot) -> Array | None:
        """The parameters in some state, if they are all there."""
        values = np.concatenate([np.ravel(state.get(name, ())) for name in self.parameters.variables])
        return values[self.order].astype(float) if len(values) == len(self.order) else None

    def ratios(self) -> Array:
        """Each of the first moves over its gradient. For a right loop, they all equal the learning rate."""
        path, batches = self.path[: SCORED_STEPS + 1], self.batches or (None,) * SCORED_STEPS
        gradients = [self.objective.gradient(point, rows) for point, rows in zip(path[:-1], batches, strict=False)]
        return -np.diff(path, axis=0) / gradients

    def agreement(self) -> float:
        """To how many digits the ratios agree, for each parameter over time, or for all at the first step."""

        def digits(ratios: Array) -> Array:
            """A ratio of 0/0 is passed over. With classes of equal size, the intercept's first one is that."""
            spread = (np.fmax.reduce(ratios) - np.fmin.reduce(ratios)) / np.fmax.reduce(abs(ratios))
            return np.nan_to_num(-np.log10(spread + 1e-300)).clip(0, EXACT) * ((~np.isnan(ratios)).sum(axis=0) > 1)

        ratios = self.ratios()
        over_time, at_first = digits(ratios), digits(ratios[:1].T)[0] * (ratios[0, 0] > 0)
        over_time = np.where((ratios == 0).all(axis=0), over_time.max(), over_time).mean()
        return float(max(over_time, at_first) + min(over_time, at_first) / 10)


def guesses(seen: Variables) -> list[FitGuess]:
    """The ways to see a loop as a fit, the best first."""
    if len(seen.states) < 2:
        return []
    pairs = sorted(product(_parameters(seen), _data(seen.still)), key=lambda pair: pair[0].doubt + pair[1].doubt)
    most = min(MOST_GUESSES, 20 + MOST_NUMBERS // max([1, *(value.size for value in seen.still.values())]))
    found = [_scored(guess, seen.states) for guess in islice((one for pair in pairs for one in _fits(*pair)), most)]
    found.sort(key=lambda guess: -guess.score)
    if found and found[0].agreement() < EXACT - 1:
        found[:12] = sorted((_on_batches(guess, seen) for guess in found[:12]), key=lambda guess: -guess.score)
    return found


def _parameters(seen: Variables) -> Iterator[ParameterGuess]:
    """Sets of small variables that change, or that the code means to change."""
    repeated = {f"{name}[-1]" for name in seen.moving}  # The last item of a list that is itself among them.
    paths = {name: path for name, path in seen.moving.items() if name not in repeated}
    for name, value in seen.still.items():
        stem = re.escape(name.rpartition(".")[2])
        has_gradient = re.search(rf"\b((d|grad|gradient|new)_?{stem}|{stem}_(grad|new)\w*)\b", seen.text, re.IGNORECASE)
        if value.size <= MAX_PARAMETERS and stem[0] not in "xyXY" and has_gradient:
            paths[name] = np.tile(value.ravel(), (len(seen.states), 1))
    doubts = {
        name: 3 * (path.dtype.kind == "i" and path.shape[1] == 1 and name in seen.moving)
        + 2 * any(pattern.fullmatch(last_word(name)) for pattern in (LOSS, OTHER, COPY))
        for name, path in paths.items()
        if path.shape[1] <= MAX_PARAMETERS and np.isfinite(path[0]).all() and "()" not in name
    }
    names = sorted(doubts, key=doubts.__getitem__)
    scalars = [name for name in names if paths[name].shape[1] == 1]
    pools = {1: names[:8], 2: names[:6], 3: scalars[:4], 4: scalars[:4]}  # For a set of each size.
    sets = [one for size, pool in pools.items() for one in permutations(pool, size)]
    sets += [(*scalars[first:size], *scalars[:first]) for size in range(5, len(scalars) + 1) for first in (0, 1)]
    for one in sets:
        if seen.loop.outer and seen.moving.keys().isdisjoint(one):  # An inner loop may only add up the gradient.
            continue
        doubt = sum(doubts[name] if name in one else not doubts[name] for name in names)
        is_misplaced = any(last_word(name) in INTERCEPTS for name in one[:-1])
        sizes = {name: paths[name].shape[1] for name in one}
        labels = [name if size == 1 else f"{name}[{i}]" for name, size in sizes.items() for i in range(size)]
        yield ParameterGuess(doubt + is_misplaced / 2, one, labels, np.hstack([paths[name] for name in one]))


def _data(still: Snapshot) -> Iterator[DataGuess]:
    """Pairs of arrays that never change, or the columns of one table."""
    arrays = {name: value.squeeze() for name, value in still.items() if not re.search(r"\[-1\]|\(\)", name)}
    vectors = {name: value for name, value in arrays.items() if value.ndim == 1 and (value != 1).any()}
    tables = {name: value for name, value in arrays.items() if value.ndim == 2 and value.size}
    tables |= {f"{name}.T": value.T for name, value in tables.items() if len(value) <= value.shape[1]}
    for name, table in tables.items():
        yield DataGuess(1.5, f"{name}[:, :-1]", f"{name}[:, -1]", table[:, :-1], table[:, -1])
        yield DataGuess(2, f"{name}[:, 1:]", f"{name}[:, 0]", table[:, 1:], table[:, 0])
    for y_name, y in list(vectors.items())[:30]:
        alike = [name for name in vectors if len(vectors[name]) == len(y) and name != y_name][:12]
        sets = [*zip(alike), *combinations(alike[:5], 2), *combinations(alike[:5], 3), tuple(alike)]
        designs = {name: table for name, table in tables.items() if len(table) == len(y)}
        designs |= {", ".join(names): np.column_stack([vectors[name] for name in names]) for names in sets if names}
        for x_name, x in designs.items():
            is_x_target, is_y_target = (bool(TARGET.fullmatch(last_word(name))) for name in (x_name, y_name))
            yield DataGuess(1 - is_y_target + is_x_target + ("," in x_name) / 2, x_name, y_name, x, y)


def _fits(parameters: ParameterGuess, data: DataGuess) -> Iterator[FitGuess]:
    """The models that join these parameters to this data: with or without an intercept, or a polynomial."""
    size, width = len(parameters.labels), data.x.shape[1]
    degree = size - 1 if width == 1 and 2 < size <= 10 else 1
    if degree == 1 and size - width not in (0, 1):
        return
    kept = np.isfinite(data.x).all(axis=1) & np.isfinite(data.y)  # pandas leaves out the others.
    data = data._replace(x=data.x[kept].astype(float), y=data.y[kept].astype(float))
    ones, own = np.flatnonzero((data.x == 1).all(axis=0))[:1].tolist(), list(range(size))
    if not kept.any() or (ones and (size > width or width == 1)):
        return
    intercept, orders = bool(ones) or size > width, [[i for i in own if i not in ones] + ones]
    if size > width and len(parameters.variables) == 1:
        orders += [[*own[1:], 0], own[-2::-1] + own[-1:]][:degree]
    powers = [np.delete(data.x, ones, axis=1) ** power for power in range(1, degree + 1)]
    X = np.column_stack([*powers, np.ones((len(data.y), int(intercept)))])
    has_classes = any(np.isin(data.y, labels).all() for labels in ((0, 1), (-1, 1)))
    for order, kind in product(orders, ("log", "squared") if has_classes else ("squared", "absolute")):
        y = data.y.clip(min=0) if kind == "log" else data.y
        objective = Objective(None, tuple(parameters.labels[i] for i in order), kind, X, y, intercept)
        doubt = parameters.doubt + data.doubt + ABSOLUTE * (kind == "absolute") + (degree > 1)
        yield FitGuess(objective, parameters, data, order, degree, -doubt)


def _scored(guess: FitGuess, states: list[Snapshot]) -> FitGuess:
    """A guess is good if the moves follow its gradient, or other variables hold its loss, errors or predictions."""
    f, k = guess.objective, min(2, len(states) - 1)
    points, floats = guess.path[k - 1 : k + 1], [one.ravel() for one in states[k].values() if one.dtype.kind == "f"]
    losses = conventions(f, f.loss(points[points.any(axis=1)]))  # At zero, the loss says nothing of x.
    is_validation = abs(losses[..., None] / [one[0] for one in floats if one.size == 1] - 1) < 10**-EXACT
    loss = next(iter(np.flatnonzero(is_validation.any(axis=(1, 2))).tolist()), None)
    scores = points[0] @ f.X.T
    wanted = [abs(scores), abs(f.slopes(scores, f.y)) / (1 + (f.kind == "squared"))] if points[0].any() else []
    vectors = [abs(one) for one in floats if one.size == f.rows]
    held = sum(any(abs(one - vector).max() < 10**-EXACT * one.max() for vector in vectors) for one in wanted)
    first = abs(guess.path[1] - guess.path[0])
    is_like_adam = f.size > 1 and np.ptp(first) < 1e-4 * first.max()  # Every parameter begins by moving equally far.
    support = guess.agreement() + 2 * (loss is not None) + held + 2 * is_like_adam
    return replace(guess, loss=loss, score=guess.score + 2 * support)


def _on_batches(guess: FitGuess, seen: Variables) -> FitGuess:
    """The guess with the examples that each step used: a whole batch, or a counter's part of the shuffled data."""
    later, rows = seen.states[1:], guess.objective.rows
    shared = {name: [state[name] for state in later] for name in later[0] if all(name in state for state in later)}
    whole = {name: one for name, one in shared.items() if all(v.dtype.kind in "iu" and v.ndim < 2 for v in one)}
    orders: list[Any] = [[np.arange(rows)] * len(later), *([v.ravel() for v in one] for one in whole.values())]
    orders += _rows_in(guess.data, list(shared.values()))
    sizes = {1} | {size for size in seen.numbers.values() if isinstance(size, int) and 1 < size < rows}
    cuts = [[slice(None)] * len(later)]
    for counter in (one for name, one in whole.items() if name not in seen.still and all(v.ndim == 0 for v in one)):
        cuts += [[slice(i * step, i * step + size) for i in counter] for size in sizes for step in {1, size}]
    tried = (tuple(one[cut] for one, cut in zip(*pair, strict=True)) for pair in product(orders, cuts))
    valid = (batches for batches in tried if all(0 < len(b) < rows and 0 <= b.min() <= b.max() < rows for b in batches))
    best = max((replace(guess, batches=batches) for batches in valid), key=FitGuess.agreement, default=guess)
    gain = best.agreement() - guess.agreement()
    return replace(best, score=best.score + 2 * gain) if gain > 1 and best.agreement() >= EXACT / 2 else guess


def _rows_in(data: DataGuess, histories: list[list[Array]]) -> Iterator[list[Rows]]:
    """For each pair of variables that holds examples of the data at every step, which examples those are."""
    place = {key: i for i, key in enumerate(zip(map(bytes, data.x), data.y.tolist(), strict=True))}

    def rows(x: Array, y: Array) -> Rows:
        keys = zip(map(bytes, x.astype(float).reshape(y.size, -1)), y.ravel().tolist(), strict=True)
        return np.array([place.get(key, -1) for key in keys], int)

    for xs, ys in permutations(histories, 2):
        if all(x.size == y.size * data.x.shape[1] > 0 for x, y in zip(xs, ys, strict=True)) and ys[0].flat[0] in data.y:
            yield list(map(rows, xs, ys))
