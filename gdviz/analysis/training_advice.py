"""Why a network's training ended as it did, and a fix. Every cause is measured, and every fix has been tried."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gdviz.analysis import rates
from gdviz.analysis.fixes.changes import NO_CHANGE, Fix, change, lowest, use_rate
from gdviz.analysis.fixes.fit_quality import reducing_overfitting
from gdviz.analysis.generalisation import FEWEST, WORTHWHILE, ExampleSet, validation_rows
from gdviz.analysis.plan import make_plan
from gdviz.analysis.run import Run, recording
from gdviz.analysis.training import FAST, MEASURED_ROWS, MOSTLY, Training, training_of
from gdviz.checks import Array
from gdviz.core.fit import as_fit
from gdviz.core.optimisers import Adam
from gdviz.fits.network import MAX_UNITS, Network
from gdviz.i18n import N_, _, ngettext
from gdviz.jobs import Job, finish
from gdviz.memo import memoised
from gdviz.number_format import fill

TRIAL_RATES, TRIAL_STEPS = (0.02, 0.1), 500  # With Adam, one of these trains most small networks.
CLEARLY = 0.6  # A loss is clearly lower than another if it is below this share of it.
RISEN = 0.1  # Overfitting must raise the validation loss by this share of the baseline.
STRONG = 0.01  # L2 regularisation above this share of the baseline may be what holds a network back.
HEALTHY = ("still learning", "levelled off")
SENTENCES = {
    "diverged": N_(
        "The loss rose from {first:3} to {last:3}. The steps are too large, so use a smaller learning rate."
    ),
    "too short": N_("The loss is {last:3}. The run is too short to show a trend, so use more steps."),
    "identical units": N_(
        "All the units of hidden layer {identical} have the same weights. They started the same, so they get the same "
        "gradient and act as one unit. Start from random weights to break this symmetry."
    ),
    "dead units": N_(
        "The loss is {last:3}. In hidden layer {layer}, {percent}% of the ReLU units give 0 for every training "
        "example, so they get no gradient. A smaller learning rate or another activation function can prevent this."
    ),
    "dead from the start": N_(
        "The loss is {last:3}. In hidden layer {layer}, {percent}% of the ReLU units give 0 for every training "
        "example, so they get no gradient. Most did so from the start, so change the initial weights or the activation "
        "function."
    ),
    "saturated": N_(
        "The loss is {last:3}. In hidden layer {layer}, {percent}% of the outputs are on the flat ends of the "
        "activation function, where little gradient passes. Keep the weights, inputs and learning rate small."
    ),
    "oscillating": N_(
        "In the last quarter of the run, the loss went up and down between {lowest:3} and {highest:3}. Smaller steps "
        "are steadier, so use a smaller learning rate."
    ),
    "vanishing gradients": N_(
        "The loss is {last:3}, and a constant prediction gets {baseline:3}. The error signal (∂ℓ/∂z), from which "
        "each layer's gradient is computed, is {shrinkage:2} times smaller at the first layer than at the output. "
        "That layer has hardly changed. Change the activation function or the initial weights."
    ),
    "still learning": N_(
        "In the last quarter of the run, the training loss fell from {earlier} to {last}. More steps may lower it."
    ),
    "levelled off": N_("The training loss is {last:3}. In the last quarter of the run, it varied by {spread:2}."),
    "stuck": N_(
        "The training loss has levelled off at {last:3}. In a trial with Adam and no regularisation, a network of "
        "this size got a clearly lower loss. Try another optimiser, learning rate or seed, or less regularisation."
    ),
    "too small": N_(
        "The training loss is {last:3}. In short trial runs, a larger network got a clearly lower loss, and one "
        "of this size did not. Try more hidden units."
    ),
    "linear": N_(
        "The training loss is {last:3}. With no hidden layer the model is linear, and in a trial, a network with "
        "hidden layers got a clearly lower loss. Add a hidden layer."
    ),
    "overfitting": N_(
        "The validation loss was {best:3} at step {step}, and has risen to {own:3} while the training loss fell. The "
        "network is fitting noise in the training examples. Add L2 regularisation, or stop earlier."
    ),
}


class Advice(NamedTuple):
    case: str
    text: str


@np.errstate(all="ignore")
def advise(run: Run, training: Training) -> Advice:
    """The run's own verdict, and for a poor fit, whether the network's size is the cause."""
    if run.beyond is not None:
        return Advice("diverged", _("The loss overflowed. The steps are too large, so use a smaller learning rate."))
    case = sentence = _after_trials(training, run.verdict.kind)
    inactive = training.inactive(-1)
    worst = int(inactive.argmax()) if len(inactive) else 0
    if case == "dead units" and training.inactive(0)[worst] >= MOSTLY:
        sentence = "dead from the start"
    if case == "too small" and not training.network.hidden:
        sentence = "linear"
    values = {"first": run.loss[0], "earlier": training.recent[0], "last": run.loss[-1], "baseline": training.baseline}
    values |= {"lowest": training.recent.min(), "highest": training.recent.max(), "spread": np.ptp(training.recent)}
    values |= {"identical": training.identical_layer, "layer": worst + 1, "percent": int(100 * inactive.max(initial=0))}
    return Advice(case, fill(_(SENTENCES[sentence]), shrinkage=training.shrinkage, **values))


def _after_trials(training: Training, case: str) -> str:
    """A network that is too small may saturate, or creep down for ever, however well it is trained."""
    network = training.network
    if case not in (*HEALTHY, "saturated") or not training.is_poor or network.rows < 4 * FEWEST:
        return case
    own = _losses(_parts(network), training.record.points[-1:])
    trials = [_trial(network, network.hidden, seed) for seed in range(len(TRIAL_RATES))]
    same, unseen = np.min([losses for losses, __ in trials], axis=0)
    if same < CLEARLY * own[0]:
        return "stuck" if case == "levelled off" and unseen < own[1] else case
    if _larger(network) == network.hidden or any(is_unfinished for __, is_unfinished in trials):
        return case
    larger = _trial(network, _larger(network), 0)[0]
    return "too small" if (larger < CLEARLY * np.minimum(own, (same, unseen))).all() else case


def _larger(network: Network) -> tuple[int, ...]:
    return (min(max(16, 4 * max(network.hidden, default=0)), MAX_UNITS),) * max(len(network.hidden), 2)


def _parts(network: Network) -> list[Network]:
    """The network on the examples that a trial trains on, and on the rest. Memorising does not help on those."""
    fit = network.sampled(MEASURED_ROWS)
    out = validation_rows(fit.rows, 0.25, 0)
    return [fit.changed(x=fit.x[rows], y=fit.y[rows], rows=int(rows.sum())) for rows in (~out, out)]


def _losses(parts: list[Network], points: Array) -> Array:
    """The lowest loss at these points, on each of the two parts."""
    return np.array([part.data_loss(points, part.inputs, part.y).min() for part in parts])


@memoised
def _trial(network: Network, hidden: tuple[int, ...], seed: int) -> tuple[Array, bool]:
    """The losses of a short run with Adam, and whether it was still learning fast. Each seed has its own rate."""
    parts = _parts(network.changed(hidden=hidden, l2=0, init="auto", scaling="standardise", seed=seed))
    run = finish(recording(make_plan(parts[0], optimiser=Adam()), TRIAL_RATES[seed], TRIAL_STEPS))
    return _losses(parts, run.points[::10]), Training(run, parts[0]).has_fallen(FAST)


@np.errstate(all="ignore")
def overfitting(run: Run, validation: ExampleSet, stop: int, best: float) -> Advice | None:
    """Whether the validation loss has clearly risen from its `best`, at step `stop`, while the training loss fell."""
    if run.verdict.kind not in HEALTHY or len(validation.y) < FEWEST or not (training := training_of(run)):
        return None
    own = float(training.network.loss_on(run.params, *validation))
    has_risen = own > max(WORTHWHILE * best, best + RISEN * training.baseline)
    if not has_risen or training.loss * WORTHWHILE > run.loss[stop] - training.network.penalty(run.points[stop]):
        return None
    return Advice("overfitting", fill(_(SENTENCES["overfitting"]), best=best, step=stop, own=own))


def fixing(run: Run, case: str, validation: ExampleSet | None = None) -> Job[Fix | None]:
    """The first change that clearly lowers the loss when it is tried, or else the one that lowers it most.

    The loss is that on the validation rows if there are any. A trial that has a fault of its own does not count.
    """
    if not (training := training_of(run)) or (case in HEALTHY and not training.is_poor):
        return None
    if case == "overfitting" and validation:
        penalties = [rates.rounded(share * training.baseline) for share in (1e-3, 1e-2)]
        return (yield from reducing_overfitting(run, validation, penalties))

    def loss_of(one: Run) -> float:
        fit = as_fit(one.problem)
        return float(fit.loss_on(one.params, *validation) if validation else one.loss[-1] - fit.penalty(one.params))

    def healthy_loss(trial: Run) -> float:
        return loss_of(trial) if trial.verdict.kind in HEALTHY else np.inf

    own = float(np.nan_to_num(loss_of(run), nan=np.inf, posinf=np.inf))
    hidden = training.network.hidden
    doubled = (min(2 * max((2, *hidden)), MAX_UNITS),) * max(len(hidden), 1)
    sizes = dict.fromkeys([doubled, _larger(training.network)] if case == "too small" else [hidden])
    fixes = [fix for size in sizes for fix in _candidates(training, run, case, size)]
    return (yield from lowest(healthy_loss, run, fixes, own / WORTHWHILE, CLEARLY * min(own, training.baseline)))


def _candidates(training: Training, run: Run, case: str, hidden: tuple[int, ...]) -> Iterator[Fix]:
    """The changes that address this case, the smallest first."""
    network, steps = training.network, run.planned_steps
    settings = NO_CHANGE
    if network.init != "auto":
        settings += change(_("Start from random weights of the usual size"), init="auto")
    if network.scaling != "standardise":
        settings += change(_("Standardise the data"), scaling="standardise")
    if hidden != network.hidden:
        label = ngettext(
            "Use {layers} hidden layer of {units} units", "Use {layers} hidden layers of {units} units", len(hidden)
        )
        settings += Fix(label.format(layers=len(hidden), units=hidden[0]), {"hidden": hidden})
    if case in ("stuck", "too small", "diverged") and network.l2 > STRONG * training.baseline:
        settings += change(_("Remove the L2 regularisation"), l2=0.0)
    if case == "vanishing gradients" and network.activation == "sigmoid":
        settings += change(_("Use tanh"), activation="tanh")
    rebuilt = network.changed(**settings.changes)
    usual = rates.automatic_rate(replace(run.plan, problem=rebuilt, start=rebuilt.start))
    too_fast = case in ("diverged", "oscillating", "dead units", "saturated")
    tried = [min(usual, run.lr / 3), min(usual, run.lr) / 10] if too_fast else [usual] if usual != run.lr else []
    tried = [*map(rates.rounded, tried)]
    tries = [settings] if settings.changes else []
    tries += [settings + use_rate(lr) for lr in tried]
    if case == "dead units":
        tries.append(settings + change(_("Use tanh and learning rate {lr}"), activation="tanh", lr=tried[0]))
    yield from (one.with_steps(run, steps) for one in tries)
    if case in ("still learning", "too short"):
        yield NO_CHANGE.with_steps(run, max(4 * steps, TRIAL_STEPS))
    if case in ("stuck", "too small") and run.plan.batch_size:  # As in the trials.
        settings += change(_("Use all the examples in each step"), batch_size=None)
    for lr in TRIAL_RATES:
        adam = settings + change(_("Use Adam with learning rate {lr}"), lr=lr, optimiser=Adam())
        yield adam.with_steps(run, max(steps, TRIAL_STEPS))
