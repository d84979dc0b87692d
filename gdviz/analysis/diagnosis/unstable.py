"""Explanations of a run that diverges or oscillates."""

from gdviz.analysis import noise, oscillation, rates
from gdviz.analysis.diagnosis import causes
from gdviz.analysis.diagnosis.conditioning import low_limit
from gdviz.analysis.run import Run
from gdviz.i18n import _, ngettext
from gdviz.number_format import fill, format_apart


def diverged(run: Run) -> list[str]:
    """Say why a run diverged. The stability limit is blamed only on a quadratic, where it is the same everywhere."""
    if (limit := rates.exact_limit(run.plan)) and run.peak_rate > limit:
        return [*_growth(run), causes.too_fast(run, limit), *(low_limit(run) or [_("Use a smaller learning rate.")])]
    if run.peak_rate > (far := rates.far_limit(run.plan)):
        rate, most = format_apart(run.peak_rate, far)
        text = _("The learning rate {rate} is above {limit}, the stability limit set by L2 regularisation alone.")
        return [*_growth(run), fill(text, rate=rate, limit=most), _("Use a smaller learning rate.")]
    if run.plan.optimiser.reads == "curvature":
        return [*_growth(run), causes.newton_overshoot(run)]
    too_steep = fill(_("The run reached a region that is too steep for learning rate {rate}."), rate=run.peak_rate)
    return [*_growth(run), too_steep, *causes.flat_minimum(run, run.plan.origin)]


def _growth(run: Run) -> list[str]:
    """Say how much the loss of a diverged run has grown."""
    if not run.steps:
        text = _("The first step gave a number too large to store (overflow).")
    elif run.loss[-1] > run.loss[0]:
        text = ngettext(
            "The loss grew from {first} to {last} in {steps} step, because the steps overshoot.",
            "The loss grew from {first} to {last} in {steps} steps, because the steps overshoot.",
            run.steps,
        )
    else:
        text = _("Each step overshoots more than the last, though the loss does not show it yet.")
    first, last = format_apart(run.loss[0], run.loss[-1], 3)
    growth = fill(text, first=first, last=last, steps=run.steps)
    if run.verdict.kind == "blew up":
        return [growth, _("The learning rate decayed too late for the run to recover.")]
    return [growth]


def explain(run: Run) -> causes.Explanation | None:
    """Explain a run that oscillates too much to converge, or that `tol` stopped. None for any other run."""
    size = run.plan.batch_size or 0
    if oscillation.bounces(run):
        return "bouncing", _bouncing(run)
    if run.ending == "tol":
        text = _(
            "Stopped early: step {step} changed the loss by less than tol = {tol}. A small change does not mean that "
            "the run has converged."
        )
        return "stopped early", [fill(text, step=run.steps, tol=run.tol), causes.remaining_error(run)]
    if run.verdict.kind == "passing":
        text = _(
            "The run is at a minimum now, but has not converged: more steps at learning rate {rate} would move it away."
        )
        return "overshooting", [fill(text, rate=run.last_rate), *causes.steps_left(run)]
    if size and (limit := rates.exact_limit(run.plan)) and run.last_rate > limit:
        unstable = _("The run is unstable, and may still diverge.")
        return "overshooting", [unstable, causes.remaining_error(run), causes.too_fast(run, limit), *low_limit(run)]
    if noise.fits_badly(run) and noise.is_all_noise(run):
        text = ngettext(
            "The fit is often worse than a constant prediction, because steps on {size} example at learning rate "
            "{rate} are too noisy.",
            "The fit is often worse than a constant prediction, because steps on {size} examples at learning rate "
            "{rate} are too noisy.",
            size,
        )
        return "overshooting", [fill(text, size=size, rate=run.peak_rate), causes.remaining_error(run)]
    return None


def _bouncing(run: Run) -> list[str]:
    """Say why a run's oscillation does not shrink."""
    optimiser = run.plan.optimiser
    if optimiser.reads == "curvature" and not run.problem.surface.smooth:
        text = _(
            "The run oscillates. {optimiser} relies on curvature, which does not describe the sharp corners of this "
            "loss."
        )
    elif optimiser.stride:
        text = _(
            "The run oscillates. {optimiser} keeps its step size near the learning rate, {rate}, even when the "
            "gradient is small. Try a smaller learning rate, or learning rate decay."
        )
    elif not optimiser.reads and oscillation.is_at_kink(run):
        if oscillation.drifts_down(run):
            text = _("The run zigzags across a sharp corner of the loss, and is still moving downhill along it.")
            return [text, causes.remaining_error(run)]
        text = _(
            "The run oscillates across a sharp corner of the loss. The gradient does not shrink near the minimum, so "
            "at the constant learning rate {rate} the steps never shrink. Try learning rate decay."
        )
    elif rates.exact_limit(run.plan):
        text = _(
            "The run oscillates for ever. The learning rate {rate} is exactly the stability limit, so the steps never "
            "shrink. Use a smaller learning rate."
        )
    else:
        text = _(
            "The run oscillates. The learning rate {rate} is too large to converge here, so the steps keep jumping "
            "over the lowest region. Try a smaller learning rate."
        )
    return [fill(text, rate=run.last_rate, optimiser=_(optimiser.title))]
