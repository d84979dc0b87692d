"""`descend`, the run that it returns, and `diagnose`. Plots and the player load only when they are used."""

import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from gdviz import checks
from gdviz.analysis import diagnosis
from gdviz.analysis import run as analysis
from gdviz.analysis.plan import MAX_STEPS, make_plan
from gdviz.analysis.rates import automatic_rate
from gdviz.core.optimisers import Optimiser
from gdviz.core.problem import Problem
from gdviz.core.schedules import Schedule, as_schedule
from gdviz.i18n import _
from gdviz.jobs import Progress, finish, quietly

if TYPE_CHECKING:
    from pandas import DataFrame
    from plotly.graph_objects import Figure


class Showable:
    """A result that plays when it is the value of a notebook's cell."""

    @property
    def can_play(self) -> bool:
        return True

    def _ipython_display_(self) -> None:
        from gdviz.hosts.notebook import display

        if not (self.can_play and display.in_jupyter()):
            raise NotImplementedError  # This tells IPython to use the repr, so a terminal opens no window.
        display.show(self)

    def _display_(self) -> object:
        """What marimo shows for it."""
        from gdviz.hosts.notebook import display

        return display.for_marimo(self) if self.can_play else repr(self)


class Run(analysis.Run, Showable):
    """Every step of a descent, and how it ended."""

    def figure(self, plot: str | None = None, caption: bool = True) -> "Figure":
        """The plots at the last step, as a Plotly figure. See `gdviz.figure`."""
        from gdviz.api.figure import figure

        return figure(self, plot=plot, caption=caption)

    def table(self) -> "DataFrame":
        """Every step, as a pandas table."""
        from gdviz.exports.steps import table_of

        return table_of(self)


def descend(
    problem: Problem,
    start: ArrayLike | None = None,
    lr: float | None = None,
    steps: int = 1000,
    batch_size: int | None = None,
    sampling: str = "shuffle",
    optimiser: Optimiser | str | None = None,
    schedule: Schedule | Callable[[int], float] | str | None = None,
    tol: float | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    *,
    noise: float = 0,
    optimizer: Optimiser | str | None = None,
    epochs: int | None = None,
) -> Run:
    """Minimise `problem` and return every step.

    `start` defaults to the problem's own start, `lr` to a learning rate that is safe and slow enough to watch, and
    `batch_size` to all rows. With `tol`, the run stops after the first step that changes the loss by less than that.
    `noise` is the standard deviation of Gaussian noise added to each component of the gradient. `schedule` may be a
    function from the step number to a factor on `lr`. `optimizer` is another spelling of `optimiser`.
    """
    if optimiser is not None and optimizer is not None:
        raise checks.InputError(_("Give optimiser or optimizer, not both."))
    schedule, progress = as_schedule(schedule, checks.whole("steps", steps, 0, MAX_STEPS)), progress or quietly
    plan = make_plan(problem, start, batch_size, sampling, optimiser or optimizer, schedule, seed, noise)
    if epochs is not None:
        each = -(-plan.problem.rows // plan.batch_size) if plan.batch_size else 1
        message = _("descend counts steps, not epochs. Write steps={steps}, which is {epochs} × {each} per epoch.")
        epochs = checks.whole("epochs", epochs, 0, MAX_STEPS)
        raise checks.InputError(message.format(steps=epochs * each, epochs=epochs, each=each))
    finish(plan.preparing(), progress)
    job = analysis.recording(plan, automatic_rate(plan) if lr is None else lr, steps, tol, lazily=True)
    run = Run.copy_of(finish(job, progress))
    if run.mismatch:
        warnings.warn(analysis.describe_mismatch(run.mismatch), stacklevel=2)
    return run


def diagnose(run: Any, validation: Any = None) -> Any:
    """Explain a run, or else the losses in order, with or without the validation losses."""
    if isinstance(run, analysis.Run):
        return diagnosis.diagnose(run)
    from gdviz.analysis.checking import diagnose_curve  # Loaded only for those who use it.

    return diagnose_curve(run, validation)
