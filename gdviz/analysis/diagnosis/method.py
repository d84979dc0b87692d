"""Causes that lie in the method and not in the loss surface: noise, weight decay and cyclic schedules."""

import numpy as np

from gdviz.analysis import noise
from gdviz.analysis.diagnosis.causes import Explanation, quoted
from gdviz.analysis.record import WINDOW
from gdviz.analysis.run import Run
from gdviz.core.optimisers import AdamW
from gdviz.i18n import _, ngettext
from gdviz.number_format import fill

BALANCED = 0.25  # Two terms cancel if their sum is within this share of one of them.


def explain(run: Run) -> Explanation | None:
    """The case and its sentences, for a run that has not converged and has one of these causes."""
    if decay := _weight_decay(run):
        return "weight decay", [decay]
    if run.verdict.kind not in ("steps", "passing", "gradient noise"):
        return None
    text = _("It has not converged by step {steps}. The loss went from {first} to {last}.")
    unfinished = fill(text, steps=run.steps, first=run.loss[0], last=run.loss[-1])
    if run.verdict.kind == "gradient noise":
        return "hovering", [_hovering(run)]
    if run.plan.noise:
        if run.has_decayed:
            why = _("The learning rate has decayed, so it now moves slowly. Run more steps, or use less noise.")
        elif noise.added_noise_dominates(run):
            why = _("The gradient noise causes most of its recent movement. Use less noise or a lower learning rate.")
        else:
            why = _("Set the gradient noise to 0 to see what else is slowing it or keeping it from the minimum.")
        return "noisy", [unfinished, why]
    if run.cycles:
        why = _("The schedule moves the learning rate down and up again, between {low} and {high}.")
        return "cyclic schedule", [unfinished, fill(why, low=run.rates.min(), high=run.peak_rate)]
    return None


def _hovering(run: Run) -> str:
    minimum = noise.hovered_minimum(run)
    assert minimum is not None
    recent, where = run.problem.to_params(run.points[run.steps - run.steps // 4 :]), run.problem.to_params(minimum)
    distance = float(np.linalg.norm(recent - where, axis=1).mean())
    text = _("It stays about {distance:2} from the minimum near {where:3}, because every gradient has noise in it.")
    if run.has_decayed:
        advice = _("The falling learning rate reduces the effect of the noise. More steps would bring it closer.")
    else:
        advice = _("A learning rate that decays would bring it closer.")
    return f"{fill(text, distance=distance, where=np.where(abs(where) < distance / 10, 0.0, where))} {advice}"


def _weight_decay(run: Run) -> str | None:
    """Say so if weight decay overshoots, or cancels the steps that would go further from zero."""
    optimiser = run.plan.optimiser
    if not isinstance(optimiser, AdamW) or not optimiser.weight_decay:
        return None
    if run.status == "diverged" and run.peak_rate * optimiser.weight_decay > 2:
        text = _(
            "The parameters grew, because learning rate × weight decay is {product}, which is above 2. Lower either."
        )
        return fill(text, product=run.peak_rate * optimiser.weight_decay)
    if run.status != "unfinished" or run.steps < WINDOW or run.plan.is_stochastic:
        return None
    recent, rates = run.points[-WINDOW:], run.rates[-WINDOW:-1]
    pulled = optimiser.weight_decay * rates @ recent[:-1]
    outwards = run.problem.gradient_at(recent) * recent < 0
    if not (outwards.all(axis=0) & (abs(np.diff(recent, axis=0)).sum(axis=0) < BALANCED * abs(pulled))).any():
        return None
    text = _(
        "It is at {where}, which is not a minimum of the loss. Weight decay pulls the parameters towards 0, and it "
        "cancelled most of each recent step. Lower the weight decay to get closer."
    )
    return fill(text, where=quoted(run, -1))


def noise_floor(run: Run) -> str:
    """Say how far above the best loss the noise of mini-batches keeps the run."""
    size = run.plan.batch_size or 1
    if run.has_decayed:
        text = _(
            "The loss fluctuates about {jitter:2} above the best loss of {best}. Learning rate decay has reduced the "
            "noise."
        )
    else:
        text = ngettext(
            "The loss fluctuates at its noise floor, about {jitter:2} above the best loss of {best}. Each step uses "
            "only {size} example, so its gradient is noisy. A smaller learning rate or a larger batch reduces the "
            "noise.",
            "The loss fluctuates at its noise floor, about {jitter:2} above the best loss of {best}. Each step uses "
            "only {size} examples, so its gradient is noisy. A smaller learning rate or a larger batch reduces the "
            "noise.",
            size,
        )
    return fill(text, jitter=noise.jitter(run), best=run.problem.best_loss, size=size)
