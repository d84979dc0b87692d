"""Whether a fit overfits or underfits, judged on validation rows.

A run is faulted only if an alternative, fitted to the same training rows, has a clearly lower validation loss. If that
alternative has a higher training loss, and none with a lower one does as well, the run is overfitting. If its training
loss is lower than this model can reach, the run is underfitting. In between, the run needs more steps.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gdviz.analysis.run import Run
from gdviz.checks import Array, Rows, Truths
from gdviz.core.fit import Fit, as_fit

FEWEST = 10  # Validation rows. With fewer, the spread of their losses is itself a guess, and only a glaring gap counts.
WORTHWHILE = 1.15  # A loss must be this many times an alternative's for the difference to matter,
SURE = 2.5  # and this many standard errors above it: more than the usual 2, since several alternatives are tried.
OBVIOUS = 5  # A few wild predictions swell the standard error too. So many times a simpler fit's loss needs no test.
RISEN = 2.5  # Nor does so many times the run's own earlier best, if no other fault is found.
MEMORISED = 100  # A validation loss so many times the training loss shows that the fit has memorised its training rows.
SAME = 1e-9  # Losses that differ by less than this share of the loss at zero are rounding apart.
_MOST_WORK = 2_000_000  # Steps times validation rows that are looked at, for each hundred parameters.


class ExampleSet(NamedTuple):
    """The features and targets of some rows of data."""

    x: Array
    y: Array

    def take(self, rows: Rows | Truths) -> "ExampleSet":
        return ExampleSet(self.x[rows], self.y[rows])


@dataclass(frozen=True)
class Finding:
    """The result of `assess`. `own` and `rival` are the validation losses of the run and of the best alternative.

    `which` is that alternative's step or degree.
    """

    case: str
    rows: int
    training: float
    own: float
    rival: float
    which: int

    @property
    def overfits(self) -> bool:
        return self.case in ("past its best", "too flexible")


class _Evaluated(NamedTuple):
    which: int
    training: float
    validation: Array  # Each row's loss.


def validation_rows(rows: int, share: float, seed: int) -> Truths:
    """Which rows are for validation. A larger share takes the same ones and more, and two are always left."""
    return np.random.default_rng(seed).permutation(rows) < min(round(share * rows), rows - 2)


@np.errstate(all="ignore")
def losses_along(run: Run, steps: Rows, examples: ExampleSet) -> Array:
    """The loss on `examples` at these steps of a run."""
    fit = as_fit(run.problem)
    return np.nan_to_num(fit.loss_on(fit.to_params(run.points[steps]), *examples), nan=np.inf)


def best_stop(run: Run, validation: ExampleSet) -> tuple[int, float]:
    """The step with the lowest validation loss, and that loss. Of a very long run, only some steps are tried."""
    steps, most = np.arange(run.steps + 1), _MOST_WORK // (len(validation.y) * (1 + len(run.params) // 100))
    if len(steps) > most:
        steps = np.unique(np.geomspace(1, len(steps), most).round().astype(int)) - 1
    losses = losses_along(run, steps, validation)
    return int(steps[losses.argmin()]), float(losses.min())


@np.errstate(all="ignore")
def assess(run: Run, training: ExampleSet, validation: ExampleSet, stop: int, others: Mapping[int, Fit]) -> Finding:
    """Compare a run with early stopping at `stop`, its model's exact fit, and the exact fits of `others` by degree."""
    fit, degree, rows = as_fit(run.problem), run.problem.surface.degree, len(validation.y)

    def evaluate(which: int, model: Fit, params: Array) -> _Evaluated:
        fitted, unseen = (model.loss_function.value(model.score(params, x), y) for x, y in (training, validation))
        return _Evaluated(which, float(fitted.mean()), unseen)

    own, early = evaluate(run.steps, fit, run.params), evaluate(stop, fit, fit.to_params(run.points[stop]))
    exact = None if fit.optimum is None else evaluate(degree, fit, fit.optimum)
    finished = [evaluate(degree, one, one.optimum) for degree, one in others.items() if one.optimum is not None]
    rounding = SAME * float(fit.loss_function.value(np.zeros(rows), validation.y).mean())

    def clearly_beats(rival: _Evaluated, loser: _Evaluated) -> bool:
        gaps, lost, won = loser.validation - rival.validation, loser.validation.mean(), rival.validation.mean()
        is_simpler = rival.training > loser.training
        if lost <= WORTHWHILE * won + rounding:
            return False
        if is_simpler and lost > MEMORISED * loser.training:
            return True
        if rows < FEWEST:  # The chance error in the logarithm of a mean goes as 1 / √rows.
            return bool(lost > OBVIOUS ** ((FEWEST / rows) ** 0.5) * won)
        return bool((is_simpler and lost > OBVIOUS * won) or gaps.mean() > SURE * gaps.std(ddof=1) / rows**0.5)

    # Fits with a higher training loss show overfitting only if they beat those with a lower one.
    best_closer = min((one.validation.mean() for one in finished if one.training < own.training), default=np.inf)
    best_simpler = min(
        (one.validation.mean() for one in (early, *finished) if one.training > own.training), default=np.inf
    )
    could_overfit = best_simpler < best_closer and own.validation.mean() > own.training

    def faults() -> Iterator[tuple[str, _Evaluated]]:
        if could_overfit and early.training > own.training and clearly_beats(early, own):
            yield "past its best", early
        if exact and exact.training < own.training and clearly_beats(exact, own):
            yield "not there yet", exact
        for rival in (one for one in finished if clearly_beats(one, own)):
            if rival.training > own.training:
                if could_overfit and rival.which < degree:
                    yield "too flexible", rival
            elif exact and rival.training < exact.training:
                if clearly_beats(rival, exact):
                    yield "too stiff" if rival.which > degree else "held back", rival
            elif rival.which <= degree:
                yield "behind", rival
        if rows >= FEWEST and own.validation.mean() > RISEN * early.validation.mean() + rounding:
            yield "past its best" if could_overfit and early.training > own.training else "risen", early

    case, rival = next(faults(), ("too few" if rows < FEWEST else "unclear", own))
    return Finding(case, rows, own.training, float(own.validation.mean()), float(rival.validation.mean()), rival.which)
