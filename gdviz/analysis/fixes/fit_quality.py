"""Keeping a fix from spoiling the fit to the training or validation rows, and the fix for overfitting."""

from collections.abc import Sequence

import numpy as np

from gdviz.analysis.fixes.changes import PENALTIES, Fix, change, changed_plan, lowest, rerunning
from gdviz.analysis.generalisation import WORTHWHILE, ExampleSet, best_stop
from gdviz.analysis.noise import SLIGHT
from gdviz.analysis.run import Run
from gdviz.checks import Array
from gdviz.core.fit import Fit, as_fit
from gdviz.core.problem import Problem
from gdviz.i18n import _
from gdviz.jobs import Job
from gdviz.numerics import CLOSE, ROUNDING

TINY_PENALTY = 1e-9  # Under this penalty, separable classes are fitted as well as they can be.


def reducing_overfitting(
    run: Run, validation: ExampleSet, penalties: Sequence[float] = (1.0, *PENALTIES)
) -> Job[Fix | None]:
    """The penalty with the lowest validation loss, or early stopping if that is clearly better still."""
    fit = as_fit(run.problem)
    text = _("Raise L2 regularisation to λ = {l2}") if fit.l2 else _("Add L2 regularisation, λ = {l2}")
    fixes = [change(text, l2=l2).with_steps(run, run.planned_steps) for l2 in penalties if l2 > fit.l2]
    fixes.append(change(_("Stop early")).with_steps(run, best_stop(run, validation)[0]))

    def loss_of(trial: Run) -> float:
        handicap = WORTHWHILE if as_fit(trial.problem).l2 == fit.l2 else 1
        return np.inf if trial.status == "diverged" else handicap * float(fit.loss_on(trial.params, *validation))

    return lowest(loss_of, run, fixes, float(fit.loss_on(run.params, *validation)))


def keeping_validation_loss(run: Run, finding: Job[Fix | None], validation: ExampleSet) -> Job[Fix | None]:
    """The fix that `finding` returns, unless it raises the loss on the validation rows."""
    if not (fix := (yield from finding)) or run.status == "diverged":
        return fix
    plan = changed_plan(run.plan, fix.changes)
    params = plan.problem.optimum  # Without batches, a fix ends there.
    if plan.batch_size or params is None:
        params = (yield from rerunning(run, fix.changes)).params
    before, after = (as_fit(run.problem).loss_on(one, *validation) for one in (run.params, params))
    return fix if after <= (1 + CLOSE) * before else None


def dropping_bad_fits(run: Run, candidates: list[Fix]) -> Job[list[Fix]]:
    """Drop the candidates whose exact solution fits the data too badly."""
    kept = []
    for candidate in candidates:
        other = changed_plan(run.plan, candidate.changes).problem
        yield from other.surface.solving()
        if other.optimum is None or not (yield from fits_too_badly(run, other, other.optimum)):
            kept.append(candidate)
    return kept


def fits_too_badly(run: Run, other: Problem, params: Array | None) -> Job[bool]:
    """Whether `params` fit the data too badly. A penalty changes the optimum, and so does scaling under a penalty."""
    if other is run.problem or not (changed := as_fit(other)).l2:
        return False
    most = yield from _max_training_error(run)
    return _training_error(changed, params) > most + ROUNDING


def _max_training_error(run: Run) -> Job[float]:
    """The largest training error allowed: the run's own, and for separable classes nearly the least possible."""
    fit = as_fit(run.problem)
    reached = _training_error(fit, run.params) + (0 if fit.loss_function.classifies else SLIGHT)
    if not fit.surface.endless:
        return reached
    penalised = as_fit(changed_plan(run.plan, {"l2": TINY_PENALTY, "scaling": "standardise"}).problem)
    yield from penalised.surface.solving()
    least = _training_error(penalised, penalised.optimum)
    return float(np.clip(reached, least, least + SLIGHT))


def _training_error(fit: Fit, params: Array | None) -> float:
    """The share of rows misclassified, or else the unpenalised loss relative to that of a constant prediction."""
    assert params is not None
    if (accuracy := fit.scores(params).get("accuracy")) is not None:
        return 1 - accuracy
    point = fit.to_point(params)
    return float((fit.loss_at(point) - fit.penalty(point)) / (fit.surface.baseline_loss or np.inf))
