"""Which candidates give the numbers. A mistake is named only if it explains what no right loop does."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile

import numpy as np

from gdviz.analysis.checking.advice import Ruling
from gdviz.analysis.checking.loops import Loop, in_turn, on_batches, other_right_loops
from gdviz.analysis.checking.mistakes import MISTAKES, Mistake, wrong_loops
from gdviz.analysis.checking.objective import Objective
from gdviz.analysis.checking.path import CHECKED_ROWS, SINGLE, Path, finite_rows
from gdviz.analysis.checking.readings import Reading, readings_of
from gdviz.analysis.checking.replay import BUDGET, Match, Replayer, bits
from gdviz.analysis.checking.unexplained import EARLY, NEAR, SURE, Steps, is_surely_wrong
from gdviz.checks import Array, Rows

ENOUGH = 8  # Bits that a candidate must account for. With fewer, one of the many could fit by chance.
PLENTY = 100  # Bits after which no loop of another kind can be giving the same numbers.
NEARLY_RIGHT = {"sequential", "accumulated"}  # At a low rate, few digits seldom rule these out.
STRIDES = (100, 10, 1000, 2, 5, 20, 25, 50, 200, 500)  # Mistakes are looked for at the first three.
BETAS = (0.9, 0.5, 0.8, 0.95, 0.99)
LEAST_BETA = 0.34  # Less is seldom chosen, and is what a gradient that is divided by n but never reset looks like.


@dataclass
class Search:
    """The search for the candidates that give one path's numbers."""

    f: Objective
    path: Path
    lr: float | None
    start: Array | None
    suspects: Sequence[Mistake] = field(default_factory=lambda: MISTAKES)
    replayer: Replayer = field(default_factory=Replayer)

    @cached_property
    def raw(self) -> list[Reading]:
        return list(readings_of(self.f, self.path, self.start))

    @cached_property
    def scaled(self) -> list[Reading]:
        f, path, start = self.f, self.path, self.start
        scalings = [] if path.is_watched else list(f.scaled())
        own = [one for one in scalings if one.scaling == f.problem.scaling]  # As gdviz's own runs report it.
        readings = [reading for one in own for reading in readings_of(one, path, start, in_data_units=True)]
        return readings + [reading for one in scalings for reading in readings_of(one, path, start)]

    @cached_property
    def standardised(self) -> list[Reading]:
        return [one for one in self.scaled if one.objective.scaling == "standardise"]

    @property
    def given_rates(self) -> list[float]:
        """The rate in the code, under each convention for the loss."""
        return [self.lr * factor for factor in self.f.factors] if self.lr else []

    def descent_on(self, readings: Iterable[Reading], lr: float | None) -> Match | None:
        """Plain descent, on the first reading whose numbers it gives."""
        return next(self.matches(((one.plain, one) for one in readings), lr), None)

    def matches(self, trials: Iterable[tuple[Loop, Reading]], lr: float | None) -> Iterator[Match]:
        for loop, reading in trials:
            match = self.replayer.at_given_rate(loop, reading, lr) if lr else self.replayer.at_any_rate(loop, reading)
            if match:
                yield match

    def slips(self, readings: Iterable[Reading], lr: float | None) -> list[Match]:
        """The mistakes that give the numbers, on the first reading that has any."""
        for reading in readings:
            is_whole = not reading.of_losses and (reading.values == np.trunc(reading.values)).all()
            unseen = {"same array", "" if lr else "sum", "" if is_whole or (reading.of_losses and lr) else "truncated"}
            loops = (loop for loop in wrong_loops(reading.objective, self.suspects) if loop.name not in unseen)
            if found := list(self.matches(((loop, reading) for loop in loops), lr)):
                return found
        return []

    def is_promising(self) -> bool:
        """Whether the commonest candidates show that these numbers, among all those printed, are the run."""
        right = self.descent_on(self.raw + self.standardised, self.lr)
        return any(match.evidence >= ENOUGH for match in ([right] if right else self.slips(self.raw, self.lr)))

    def ruling(self) -> Ruling:
        lr = self.lr
        if not self.raw:
            return self._rule(None, "no steps")
        if (still := self._standstill()) and (still.ok is False or not self.path.values.any()):
            return still
        if self.path.batches and (ruling := self._on_seen_batches()):
            return ruling
        right = self.descent_on(self.raw, lr)
        slips = [] if right and right.evidence >= PLENTY else self.slips(self.raw, lr)
        if not right and slips and self._is_beyond_doubt(slips[0]):
            return self._wrong(slips)
        likely = self.raw + self.standardised
        right = right or self.descent_on(self.scaled, lr)
        right = right or next(self.matches(self._other_right_loops(likely), lr), None)
        if right:
            if self.start is not None and right.reading.added_start:  # A rival must give the first step too.
                slips = [slip for slip in slips if slip.reading.added_start]
            return self._right(right, self.slips([right.reading], lr) + slips)
        strided = [each for stride in STRIDES[:3] for one in self.raw for each in self._every(one, stride)]
        slips = slips or self.slips(self.standardised, lr) or self.slips(strided if lr else [], lr)
        if not slips and lr and (other := self.descent_on(likely, None)):
            if self.path.is_watched and (names := self._rescaled_by(other.rate)):  # No step was left out.
                return self._rule(False, names[0], other)
            # Late in a run, one row at another rate is just what another start gives.
            is_sure = other.evidence >= ENOUGH and (len(other.misses) > 1 or self.start is not None)
            is_other = not np.isclose(other.rate, self.given_rates, rtol=NEAR, atol=0).any()
            return self._rule(None, "other rate", other) if is_sure and is_other else self._unexplained()
        rare = [one for one in self.scaled if one not in self.standardised]
        slips = slips or self.slips(self.raw if lr else [], None) or self.slips(self._nearest(rare)[:2], lr)
        return self._wrong(slips) if slips else still or self._unexplained()

    def _on_seen_batches(self) -> Ruling | None:
        """Each candidate again, with every step taken on the examples that the loop was seen to use."""
        f, batches, reading = self.f, self.path.batches, self.raw[0]
        batches = list(takewhile(lambda rows: len(rows) == len(batches[0]), batches))  # The last may be short.
        reading, name = reading.first(len(batches)), "seen batches" if len(batches[0]) > 1 else "single examples"
        if right := next(self.matches([(own := on_batches(f, batches, name), reading)], self.lr), None):
            return self._right(right, [])
        forms = zip(*(wrong_loops(replace(f, X=f.X[rows], y=f.y[rows])) for rows in batches), strict=True)
        loops = [in_turn(each, own) for each in forms if each[0].name not in ("same array", "sum", "truncated")]
        slips = list(self.matches(((loop, reading) for loop in loops), self.lr))
        return self._wrong(slips) if slips else None

    def _rule(self, ok: bool | None, name: str, match: Match | None = None, rivals: Iterable[str] = ()) -> Ruling:
        shown = match or (self._closest() if self.raw else None)
        return Ruling(ok, name, self.f, self.path, self.lr, self.start, match, shown, tuple(dict.fromkeys(rivals)))

    def _standstill(self) -> Ruling | None:
        """Rows that are all the same show a mistake only if they have the digits to show a step."""
        rows, rounded = self.path.values, self.path.rounding
        if len(rows) < 2 or (rows != rows[0]).any():
            return None
        is_exact = self.path.integers or (rounded <= 1e-9 * abs(rows).max()).all()
        is_exact = is_exact and abs(self.f.gradient(rows[0])).max() > SINGLE
        name = "truncated" if self.path.integers else "no update" if self.path.is_watched else "same array"
        last = Path(rows[:1], rounded[:1], np.array([len(rows) - 1]))  # One shared array shows the last values.
        ends = self.descent_on(readings_of(self.f, last, self.start), self.lr)
        is_last = ends and ends.evidence >= ENOUGH and self._closest().right_rows < len(rows) - 1
        return self._rule(False, name) if self.path.shared or is_exact or is_last else self._rule(None, "still")

    def _every(self, reading: Reading, stride: int) -> Iterable[Reading]:
        return reading.every(stride) if self.path.steps is None and not self.path.is_watched else ()

    def _other_right_loops(self, readings: list[Reading]) -> Iterator[tuple[Loop, Reading]]:
        """Plain descent with steps left out, and then the other right loops."""
        for one in readings:
            strides = [*self._updates_to_reach(one), *STRIDES] if self.lr else STRIDES[:3]
            for stride in dict.fromkeys(strides):
                yield from ((one.plain, each) for each in self._every(one, stride))
        for one in readings:
            f, steps = one.objective, None if one.of_losses else Steps(one)
            betas = [beta for beta in steps.momentum() if LEAST_BETA <= beta < 1] if steps else []
            yield from ((loop, one) for loop in other_right_loops(f, list(dict.fromkeys([*BETAS, *betas]))))
            if steps and f.kind and one.steps[-1] == len(one.steps) and (rows := _one_example_each(f, steps)):
                yield on_batches(f, rows, "single examples"), one.first(len(rows))

    def _updates_to_reach(self, reading: Reading) -> list[int]:
        """For each convention, after how many updates plain descent is nearest to the first row after the start."""
        if reading.added_start or not any(self._every(reading, 2)):
            return []
        run = self.replayer.run(reading.plain, reading, self.given_rates[:3], np.arange(CHECKED_ROWS))
        counts = np.nan_to_num(abs(run - reading.values[0]).sum(axis=2), nan=np.inf).argmin(axis=1)
        return [int(count) for count in counts if count > 1]

    def _nearest(self, readings: list[Reading]) -> list[Reading]:
        """The readings, from the one on which plain descent comes nearest to the first rows."""

        def distance(reading: Reading) -> float:
            misses = self.replayer.closest(reading.plain, reading, stages=(4,)).misses
            return float(np.nan_to_num(abs(misses).sum() / abs(reading.changes[:4]).sum(), nan=np.inf))

        return sorted(readings, key=distance)

    def _closest(self) -> Match:
        """Plain descent on the data as given, at the rate that the first step shows, or else at the given one."""
        own = [one for one in self.raw if not one.added_start] or self.raw
        reading, rates = self._nearest(own)[0], self.given_rates
        rate = self.replayer.closest(reading.plain, reading, stages=(1,)).rate
        matches = self.replayer.compare(reading.plain, reading, [*rates, float(f"{rate:.2g}"), rate])
        return max(matches, key=lambda match: match.right_rows * (match.right_rows > 1 or match.rate in rates))

    def _right(self, match: Match, slips: list[Match]) -> Ruling:
        """A right loop gives the numbers. It is called right only if the digits could have shown otherwise."""
        is_searched = match.loop.name == "single examples" and not self.path.batches
        chosen = len(match.misses) * np.log2(self.f.rows) if is_searched else 0
        rows, reading = self.path.values, match.reading
        if finite_rows(rows) < len(rows) and np.diff(reading.objective.loss(reading.rows()[0][[0, -1]])) <= 0:
            return self._rule(None, "sudden nan", match)
        if match.evidence < ENOUGH / (1 + match.is_given) + chosen or not (self.lr or len(match.misses) > 1):
            return self._rule(None, "too little", match)

        def is_distinct(slip: Match) -> bool:
            """Whether more digits would tell it apart. On standardised x, some slips give exactly the right steps."""
            if slip.reading is not match.reading or (slip.is_given and len(slip.misses) < 2):
                return True
            rates = [match.rate / divisor for divisor in (1, 2, self.f.rows or 1)]
            noise = SINGLE * match.reading.sizes.max(axis=1, keepdims=True)
            twins = self.replayer.compare(slip.loop, slip.reading, rates)
            return all((abs(twin.misses - match.misses) > noise).any() for twin in twins)

        rivals = [slip.loop.name for slip in slips]
        is_open = any(slip.loop.name not in NEARLY_RIGHT and is_distinct(slip) for slip in slips)
        return self._rule(None if is_open else True, "coarse" if is_open else match.loop.name, match, rivals)

    def _is_beyond_doubt(self, slip: Match) -> bool:
        """A sum differs from many small right steps only in how its steps change."""
        if slip.loop.name == "sum":
            return bits(np.diff(slip.reading.changes, axis=0), slip.allowed[1:]) >= PLENTY
        return (slip.loop.name == "truncated" and self.path.integers) or self._surprise(slip) >= PLENTY

    def _surprise(self, slip: Match) -> float:
        """How many bits the mistake accounts for that plain descent, at its best, does not."""
        reading = slip.reading
        if slip.loop.name == "sum":
            return slip.evidence
        rates = self.given_rates if slip.is_given else [self.replayer.closest(reading.plain, reading).rate]
        others = self.replayer.compare(reading.plain, reading, rates)
        missed = min(bits(np.nan_to_num(one.misses, nan=np.inf), slip.allowed, not slip.is_given) for one in others)
        return min(slip.evidence, missed)

    def _wrong(self, slips: list[Match]) -> Ruling:
        """It takes more evidence to name a mistake that clipping, Adam or a changing rate could be mimicking."""
        slip, names = slips[0], [slip.loop.name for slip in slips]
        needed: float = ENOUGH if slip.is_given or not self.lr else SURE
        if not slip.reading.of_losses and len(slip.misses) > 1 and slip.loop.name != "sum":
            steps = Steps(slip.reading)
            if steps.follow_the_gradient or steps.are_like_adam:
                is_curved = bits(np.diff(steps.moves, axis=0), steps.error[1:]) >= SURE
                needed = SURE if is_curved or slip.is_given else np.inf
        if self._surprise(slip) < needed and not (slip.loop.name == "truncated" and self.path.integers):
            return self._rule(None, "perhaps", slip, names)
        if slip.loop.name == "sum":
            names += self._rescaled_by(slip.rate * self.f.rows)
        return self._rule(False, slip.loop.name, slip, [name for name in names if name != slip.loop.name])

    def _rescaled_by(self, rate: float) -> list[str]:
        """The slips that make steps of just this size, with or without a ½ in the loss."""
        rates = {"no rate": 1.0, "wrong count": (self.lr or 0) * self.f.rows / self.f.size * (self.f.size > 1)}
        return [name for name in rates if np.isclose(rate, [rates[name] / 2, rates[name]], atol=0).any()]

    def _unexplained(self) -> Ruling:
        self.replayer, ran_out = Replayer(BUDGET / 4), self.replayer.ran_out
        plain = self._closest()
        is_wrong = not (ran_out and self.f.kind) and is_surely_wrong(plain)
        return Ruling(False if is_wrong else None, "unknown", self.f, self.path, self.lr, self.start, None, plain)


def _one_example_each(f: Objective, steps: Steps) -> list[Rows]:
    """For each step, the example whose gradient is most like it, unless that is always the same one."""
    if f.rows * f.size * EARLY > 1e6:
        return []
    pulls = -f.slopes(steps.points @ f.X.T, f.y)[..., None] * f.X / steps.error[:, None]
    moves = (steps.moves / steps.error)[:, None]
    rates = (pulls * moves).sum(axis=2) / (pulls * pulls).sum(axis=2)
    across = np.where(rates > 0, abs(moves - rates[..., None] * pulls).max(axis=2), np.inf)
    rate = np.median(rates[np.arange(len(rates)), across.argmin(axis=1)])
    rows = np.nan_to_num(abs(moves - rate * pulls).max(axis=2), nan=np.inf).argmin(axis=1)
    return list(rows[:, None]) if np.ptp(rows) else []
