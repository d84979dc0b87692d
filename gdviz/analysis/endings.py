"""The ways in which a run can end, and the words for each."""

from dataclasses import dataclass
from typing import NamedTuple

from gdviz.checks import Array
from gdviz.i18n import N_, _


class Ending(NamedTuple):
    """`outcome` is shown in place of the status, where there is more to say."""

    status: str
    reason: str
    outcome: str = ""


CONVERGED, HOVERING, STALLED = N_("converged"), N_("hovering"), N_("stalled")
UNFINISHED, DIVERGED = N_("unfinished"), N_("diverged")
STATUSES = (CONVERGED, HOVERING, STALLED, UNFINISHED, DIVERGED)
_NOT_AT_REST = N_("unfinished (not at rest)")
# fmt: off
ENDINGS = {
    "optimum": Ending(CONVERGED, N_("It is within 0.1% of the exact answer, and stays there.")),
    "tie": Ending(CONVERGED, N_("It reached one of many equally good answers."), N_("converged (one of many)")),
    "minimum": Ending(CONVERGED, N_("It has converged to a minimum.")),
    "local minimum": Ending(CONVERGED, N_("It has converged to a local minimum, and the loss is lower elsewhere."),
        N_("converged (local minimum)")),
    "noise floor": Ending(HOVERING,
        N_("It is near the minimum, and keeps moving because each batch gives a different gradient.")),
    "gradient noise": Ending(HOVERING, N_("It is near a minimum, where the noise in each gradient keeps it moving.")),
    "domain": Ending(STALLED, N_("The next step would leave the function's domain, where it has no value."),
        N_("stalled (edge of domain)")),
    "saddle": Ending(STALLED, N_("The gradient has vanished at a saddle point, which is not a minimum."),
        N_("stalled (saddle)")),
    "maximum": Ending(STALLED, N_("The gradient has vanished at a maximum."), N_("stalled (maximum)")),
    "plateau": Ending(STALLED, N_("The gradient has vanished on a plateau (a flat region), which is not a minimum."),
        N_("stalled (plateau)")),
    "singular": Ending(STALLED, N_(
        "The Hessian is singular: the loss has a slope but no curvature in some direction, so Newton's method "
        "has no step."), N_("stalled (singular Hessian)")),
    "no step": Ending(STALLED, N_("The line search found no step against the gradient that lowers the loss."),
        N_("stalled (no step helps)")),
    "tol": Ending(STALLED, N_("A step changed the loss by less than tol before the run had converged."),
        N_("stalled (tol)")),
    "passing": Ending(UNFINISHED, N_("It is at a minimum now, but more steps would move it away."), _NOT_AT_REST),
    "coasting": Ending(UNFINISHED,
        N_("It has reached a minimum where the loss is flat, and momentum is still moving it."), _NOT_AT_REST),
    "separable": Ending(UNFINISHED,
        N_("The classes are separable, so there is no minimum: larger weights always give a lower loss."),
        N_("unfinished (separable)")),
    "steps": Ending(UNFINISHED, N_("It used all its steps before it converged.")),
    "exploded": Ending(DIVERGED, N_("Each step overshoots more than the last, so the run grows without bound.")),
    "blew up": Ending(DIVERGED,
        N_("Each step overshot more than the last, and the learning rate decayed too late for the run to recover.")),
    "no minimum": Ending(DIVERGED,
        N_("The function has no minimum in this direction: it keeps decreasing, and so does the run's loss."),
        N_("diverged (no minimum)")),
}
# fmt: on
TRAINING = {  # A network's training has endings of its own, which are shown by these names.
    N_("diverged"): (DIVERGED, N_("The loss has risen far above its first value.")),
    N_("too short"): (UNFINISHED, N_("The run is too short to show a trend.")),
    N_("still learning"): (UNFINISHED, N_("The loss was still falling in the last quarter of the run.")),
    N_("oscillating"): (UNFINISHED, N_("The loss went up and down in the last quarter of the run.")),
    N_("levelled off"): (CONVERGED, N_("The loss changed little in the last quarter of the run.")),
    N_("identical units"): (STALLED, N_("All the units of a hidden layer have the same weights.")),
    N_("dead units"): (STALLED, N_("Most ReLU units of a hidden layer give 0 for every example.")),
    N_("saturated"): (STALLED, N_("Most outputs of a hidden layer are on the flat ends of the activation function.")),
    N_("vanishing gradients"): (STALLED, N_("Very little of the gradient reaches the first layer.")),
}
ENDINGS |= {kind: Ending(status, reason, kind) for kind, (status, reason) in TRAINING.items()}


@dataclass(frozen=True, eq=False)
class Verdict:
    """The kind of ending, the minimum if the run converged, and a point with a lower loss if one was found."""

    kind: str
    minimum: Array | None = None
    lower: Array | None = None

    @property
    def reason(self) -> str:
        return _(ENDINGS[self.kind].reason)
