"""Why a run did what it did: a named case, and sentences that explain it with the run's own numbers."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gdviz.analysis import rates, training_advice
from gdviz.analysis.diagnosis import at_rest, method, slow, unstable
from gdviz.analysis.diagnosis.causes import Explanation, remaining_error
from gdviz.analysis.diagnosis.conditioning import condition_number, high_degree, singular_hessian
from gdviz.analysis.fixes import Fix, find_fix
from gdviz.analysis.run import Run, describe_mismatch
from gdviz.analysis.training import training_of
from gdviz.i18n import N_, _
from gdviz.jobs import Job, finish
from gdviz.number_format import fill
from gdviz.numerics import ROUNDING

CASES = (
    N_("bouncing"), N_("converged"), N_("crawling"), N_("diverged"), N_("flat ground"), N_("hovering"),
    N_("left the domain"), N_("local minimum"), N_("maximum"), N_("minimum"), N_("narrow valley"), N_("no minimum"),
    N_("no minimum ahead"), N_("no step"), N_("no unique answer"), N_("not started"), N_("overshooting"), N_("plateau"),
    N_("pole"), N_("saddle"), N_("separable"), N_("singular"), N_("stopped early"), N_("thrown"), N_("wrong gradient"),
    N_("zigzagging"), N_("overfitting"), N_("stuck"), N_("too small"), N_("cyclic schedule"), N_("noisy"),
    N_("weight decay"), N_("coasting"),
)  # fmt: skip


@dataclass(frozen=True)
class Report:
    """A diagnosis. Its numbers are for the problem as scaled, and None where they do not apply (Adam has no limit)."""

    case: str
    advice: str
    stability_limit: float | None
    best_lr: float | None
    condition_number: float | None
    run: Run = field(repr=False)

    @cached_property
    def fix(self) -> Fix | None:
        """A change that was tested and solves the problem, if one is needed and was found."""
        return finish(self.fixing(switchable=True))

    def fixing(self, scalable: bool = True, switchable: bool = False) -> Job[Fix | None]:
        """The search for it. The scaling may change only if `scalable`, and the optimiser only if `switchable`."""
        if training_of(self.run):
            return training_advice.fixing(self.run, self.case)
        return find_fix(self.run, self.case, scalable, switchable)

    @property
    def marks(self) -> dict[str, float]:
        """The stability "limit" and the "best" learning rate, each only if it is exact for this start and optimiser."""
        plan, problem, limit = self.run.plan, self.run.problem, rates.slider_limit(self.run.plan)
        if not limit or plan.bottom is None:
            return {}
        values, directions = problem.curvature(plan.bottom)
        errors = directions @ (plan.origin - plan.bottom)
        if not errors[values >= values[0] * (1 - ROUNDING)].any():  # No error along the steepest axis.
            return {}
        best = None if plan.optimiser.momentum else rates.quickest_rate(plan, plan.bottom, limit)  # Else many tie.
        return {"best": best, "limit": limit} if best else {"limit": limit}

    def __str__(self) -> str:
        return self.advice


@np.errstate(all="ignore")
def diagnose(run: Run) -> Report:
    """Explain a run. For a formula, the curvature is that at the lowest point the run reached."""
    if training := training_of(run):  # A network has no one curvature, so it has no stability limit.
        return Report(*training_advice.advise(run, training), None, None, None, run)
    lowest = run.points[0 if run.status == "diverged" else run.loss.argmin()]
    limit, best = rates.stability_limit(run.plan, lowest), rates.best_rate(run.plan, lowest)
    case, sentences = _explain(run, limit, best)
    advice = " ".join([*sentences, *_other_causes(run, case)])
    return Report(case, advice, limit, best, condition_number(run.problem, lowest), run)


def _explain(run: Run, limit: float | None, best: float | None) -> Explanation:
    """Choose the case. The first that applies is used."""
    kind, best_loss = run.verdict.kind, run.problem.best_loss
    if run.mismatch:
        return "wrong gradient", [describe_mismatch(run.mismatch)]
    if run.status == "converged":
        return at_rest.converged(run, limit, best)
    if run.planned_steps == 0:
        known = [] if best_loss is None else [fill(_("The lowest possible loss is {best}."), best=best_loss)]
        return "not started", [fill(_("No steps taken: the loss here is {loss}."), loss=run.loss[0]), *known]
    if cause := method.explain(run):
        return cause
    if kind == "no minimum":
        return kind, slow.unbounded_below(run)
    if run.status == "diverged":
        return "diverged", unstable.diverged(run)
    if kind == "coasting":
        return kind, [run.verdict.reason, _("More steps will let it come to rest.")]
    if kind == "domain":
        return "left the domain", at_rest.at_domain_edge(run)
    if kind in ("saddle", "maximum", "plateau"):
        return kind, at_rest.at_critical_point(run)
    if run.problem.surface.endless:
        return "separable", slow.separable(run)
    if pole := slow.at_pole(run):
        return pole
    if kind in ("singular", "no step"):
        return kind, [*at_rest.stopped_on_slope(run), remaining_error(run)]
    if run.status == "hovering":
        return "hovering", [method.noise_floor(run)]
    return unstable.explain(run) or slow.off_course(run) or slow.explain(run, limit)


def _other_causes(run: Run, case: str) -> list[str]:
    """Mention a singular Hessian or a high degree, unless the case makes that irrelevant or has covered it."""
    if case in ("wrong gradient", "not started", "separable", "diverged", "minimum", "local minimum", "narrow valley"):
        return []
    slowed = run.status in ("unfinished", "stalled") and run.plan.optimiser.reads != "curvature"
    return [*singular_hessian(run), *(high_degree(run) if slowed else [])]
