"""Explanations of a run that is still going downhill: slowly, or towards no minimum."""

from gdviz.analysis import line_scan, oscillation
from gdviz.analysis.diagnosis import causes
from gdviz.analysis.diagnosis.conditioning import narrow_valley
from gdviz.analysis.run import Run
from gdviz.i18n import _, ngettext
from gdviz.number_format import fill, format_apart


def explain(run: Run, limit: float | None) -> causes.Explanation:
    """Explain a run that is approaching a minimum but has not reached it."""
    remaining, left = causes.remaining_error(run), causes.steps_left(run)
    text = ngettext(
        "Progress is slow: not converged after {steps} step at learning rate {rate}.",
        "Progress is slow: not converged after {steps} steps at learning rate {rate}.",
        run.steps,
    )
    crawling = fill(text, steps=run.steps, rate=run.peak_rate)
    overshoots = run.loss[-1] > run.loss[0] or oscillation.loss_still_rises(run)
    if not overshoots and (flat := causes.flat_minimum(run, run.points[-1])):
        return "crawling", [crawling, remaining, *flat]
    if run.loss[-1] <= run.loss[0] and (valley := narrow_valley(run)):
        level = abs(run.loss[-1] - run.loss[run.steps // 2]) < 0.01 * abs(run.loss[0] - run.loss[-1])
        opening = _("The loss curve looks flat, but the run has not converged.") if level else _("Progress is slow.")
        return "narrow valley", [opening, remaining, *valley, *left]
    if limit and run.peak_rate <= limit and oscillation.zigzags(run):
        return "zigzagging", [_("The run zigzags."), causes.too_fast(run, limit), *left]
    if overshoots or oscillation.last_step_overshot(run):
        if run.plan.optimiser.reads == "curvature" and run.loss[-1] > run.loss[0]:
            return "overshooting", [remaining, causes.newton_overshoot(run), *left]
        text = _("The run has not converged, because its steps overshoot at learning rate {rate}.")
        return "overshooting", [fill(text, rate=run.peak_rate), remaining, *left]
    if run.has_decayed:
        return "crawling", [_("The run has not converged, because the learning rate decayed too soon."), remaining]
    return "crawling", [crawling, remaining, *left]


def off_course(run: Run) -> causes.Explanation | None:
    """Explain a run that one large step misplaced, or that has a flat region or no minimum ahead. None otherwise."""
    problem, end, is_falling = run.problem, run.points[-1], not oscillation.loss_still_rises(run)
    if is_falling and (uphill := causes.uphill_step(run)):
        return "thrown", [*uphill, causes.remaining_error(run)]
    if jump := causes.valley_jump(run):
        return "overshooting", [*jump, causes.remaining_error(run)]
    if not is_falling or not run.plan.needs_search or len(end) > 2:  # One line says little about many dimensions.
        return None
    if not (scan := line_scan.scan_downhill(problem, end, line_scan.flattest_direction(problem, end))):
        return None
    if scan.flat_point is not None:
        text = _(
            "The function is almost flat ahead, near {where:3}. That is not a minimum: f keeps decreasing after it."
        )
        return "no minimum ahead", [fill(text, where=scan.flat_point), causes.remaining_error(run)]
    if scan.kind == "none":
        loss = float(problem.loss_at(scan.place))
        text = _(
            "No minimum was found ahead. In this direction f only decreases, as far as was searched: to about {loss:2} "
            "at {where:2}."
        )
        return "no minimum ahead", [fill(text, where=scan.place, loss=loss), causes.remaining_error(run)]
    if scan.starts_flat and run.plan.optimiser.is_linear:
        text = _(
            "The run hardly moves, because the loss surface is nearly flat here. The gradient is much larger on the "
            "way to {where:3}."
        )
        return "flat ground", [fill(text, where=scan.place), causes.remaining_error(run)]
    return None


def unbounded_below(run: Run) -> list[str]:
    """Explain a run whose loss decreases without bound, and name any minimum that it jumped over."""
    text = ngettext(
        "The loss has fallen to {loss} after {steps} step.",
        "The loss has fallen to {loss} after {steps} steps.",
        run.steps,
    )
    so_far = fill(text, loss=format_apart(run.loss[-1], run.loss[0])[0], steps=run.steps)
    no_minimum = _("There is no minimum in this direction: the function decreases without bound.")
    if run.problem.surface.convex:
        return [so_far, no_minimum, _("No learning rate can fix this.")]
    if (missed := line_scan.minimum_below(run.problem, run.plan.origin)) is None:
        return [so_far, no_minimum]
    text = _(
        "With learning rate {rate}, the run jumped past the minimum near {where:3}, to where the function decreases "
        "without bound."
    )
    return [so_far, fill(text, rate=run.peak_rate, where=missed)]


def at_pole(run: Run) -> causes.Explanation | None:
    """Explain a run whose lowest point is next to a pole, where the function goes to −∞. None for any other run."""
    lowest = int(run.loss.argmin())
    scan = line_scan.scan_downhill(run.problem, run.points[lowest]) if run.plan.needs_search else None
    if not scan or scan.kind != "pole":
        return None
    text = _("Going downhill leads to a pole near {where:3}, where f falls to −∞. That is not a minimum.")
    sentences = [fill(text, where=scan.place)]
    if ((run.points[lowest:] - scan.place) @ (scan.place - run.points[lowest]) > 0).any():
        sentences.append(fill(_("The run jumped over it, and is now at {where}."), where=run.params))
    return "pole", sentences


def separable(run: Run) -> list[str]:
    """Explain why the log loss of separable classes has no minimum."""
    why = _(
        "The classes are separable: there is a boundary with no example on its wrong side. Larger weights then "
        "always lower the loss, so there is no minimum, and the weights never stop growing. Add L2 regularisation "
        "to create a minimum."
    )
    text = _("So far the loss is {loss:3}, and the largest parameter has size {size:3}.")
    shown = run.points[-1] if causes.quotes_scaled(run.problem) else run.params
    return [fill(text, loss=run.loss[-1], size=abs(shown).max()), why]
