"""What a student's loop recorded, made into runs: its path beside a correct one, or else its losses alone."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gdviz import cache
from gdviz.analysis.checking import Check, Curve
from gdviz.analysis.checking.path import finite_rows
from gdviz.analysis.plan import LARGEST_POINT, make_plan
from gdviz.analysis.run import Run
from gdviz.checks import Array, InputError
from gdviz.core.optimisers import Optimiser
from gdviz.core.problem import Problem
from gdviz.i18n import N_, _
from gdviz.number_format import format_number
from gdviz.page_parts.blocks import Block, Heading, Paragraph, TextTable
from gdviz.page_parts.page import Page, ProblemSpec, RunRole
from gdviz.page_parts.run_set import RunSet
from gdviz.page_parts.uploads import Uploads
from gdviz.scenes.check_verdict import both_ways, shown_step, verdict_of
from gdviz.scenes.data_plot import data_plots
from gdviz.scenes.loss_plot import loss_plot
from gdviz.scenes.picture import Picture, Plot
from gdviz.scenes.types import Scene
from gdviz.scenes.update_rule import update_rule
from gdviz.settings import run_settings
from gdviz.settings.kinds import Choice
from gdviz.settings.setting import Setting, Settings

FOCUS = replace(
    run_settings.FOCUS, kind=Choice({"right": N_("Gradient descent"), "yours": N_("Your loop")}), default="yours"
)
_DIGITS = 7
_AWAY = 100  # A loss this many times any that descent meets would flatten the plots, if they held it.


@dataclass(frozen=True)
class Playback(Optimiser):
    """Steps to each of the given points in turn, so that a path made elsewhere is drawn like any run."""

    name, title = "replay", N_("A recorded path")
    rule, direction = (N_("d = this loop's step ÷ η"),), "d"
    digest: str
    points: Array = field(compare=False, repr=False)
    found: Check = field(compare=False, repr=False)

    def __post_init__(self) -> None:
        """Its fields are no constants to be checked."""

    def start(self, point: Array) -> int:
        return 0

    def update(self, gradient: Array, row: int) -> tuple[Array, int]:
        return self.points[min(row + 1, len(self.points) - 1)], row + 1

    def steer(self, direction: Array, problem: Problem, point: Array, rate: Array) -> Array:
        return (point - direction) / rate

    def terms(self, gradient: Array, state: Any, direction: Array) -> tuple[Array, ...]:
        return (direction,)


def check_of(run_set: RunSet) -> Check:
    playback = run_set.configs[-1].plan.optimiser
    assert isinstance(playback, Playback)
    return playback.found


@np.errstate(all="ignore")
def _diverged(found: Check, right: Run) -> bool:
    if found.ok:
        return right.status == "diverged"
    last = right.problem.loss_at(found.points[-1])
    return not abs(last) <= _AWAY * max(abs(right.loss[0]), abs(right.loss.min()))


class CheckedPathPage(Page):
    """A page that shows a check."""

    offers_fixes = False

    @abstractmethod
    def check(self, run_set: RunSet) -> Check:
        """The check to show, given the runs that the settings alone would make."""

    def roles(self, settings: Settings) -> list[RunRole]:
        return [RunRole("right", _("Gradient descent"), 2), RunRole("yours", _("Your loop"), 0)]

    def adjust_runs(self, run_set: RunSet, uploads: Uploads) -> RunSet:
        found = self.check(run_set)
        if (run := found.run) is None or len(found.points) < 2:
            raise InputError(found.advice)
        problem, spec, (right, theirs) = run.problem, run_set.spec, run_set.configs
        if problem is not spec.problem:  # The plots follow the loop's own scaling and convention for the loss.
            key = spec.key.plus(inferred=(found.inferred.scaling, found.inferred.loss_factor))
            spec = replace(spec, problem=problem, key=key)
        points, clock = found.points, (found.steps - found.steps[0]).astype(float)
        if _diverged(found, run):  # One more step, which overflows, has it drawn leaving the plots.
            points = np.vstack([points, np.full(points.shape[1], 2 * LARGEST_POINT)])
        playback = Playback(cache.digest((points.tobytes(), clock.tobytes())), points, found)
        plan = make_plan(problem, found.points[0], optimiser=playback)
        right = replace(right, spec=spec, plan=run.plan, lr=run.lr, steps=run.planned_steps)
        lr, steps = run_set.settings[run_settings.RATE] or run.lr, min(len(points) - 1, plan.max_steps)
        theirs = replace(theirs, spec=spec, plan=plan, lr=lr, steps=steps, clock=clock)
        return replace(run_set, configs=[right, theirs])

    def sliders(self, run_set: RunSet) -> list[Setting[Any]]:
        return []

    def plots(self, run_set: RunSet, picture: Picture) -> list[Plot]:
        return [*data_plots(picture), self.landscape(run_set, picture), loss_plot(picture, "log")]

    def landscape(self, run_set: RunSet, picture: Picture) -> Plot:
        """The start of a recorded path cannot be dragged."""
        return replace(super().landscape(run_set, picture), click="", start=None)

    def notes(self, run_set: RunSet) -> list[str]:
        """What was inferred, used and ignored."""
        found = check_of(run_set)
        if first := int(found.steps[:1].sum()):
            return [*found.notes, _("The plots count from your first row, which is step {step:,}.").format(step=first)]
        return list(found.notes)

    def adjust_scene(self, run_set: RunSet, picture: Picture, scene: Scene) -> None:
        found, (right, theirs) = check_of(run_set), picture.tracks
        scene["verdict"] = verdict_of(found, self.notes(run_set), "\n".join(found.lines))
        worked = both_ways(found, picture.problem.point_names, [right.colour, theirs.colour])
        scene["rule"] = worked if worked and not picture.asking else update_rule(right.run, right.colour)
        if (fields := scene["runs"][1]["fields"]) and (theirs.clock != theirs.steps).any():
            meaning = _("How many updates your loop had made by this row. The step beside it counts the rows.")
            fields.insert(0, ({"text": _("update"), "meaning": meaning}, ["clock"]))

    @np.errstate(all="ignore")
    def tables(self, run_set: RunSet, runs: Sequence[Run]) -> list[Block]:
        blocks: list[Block] = []
        if step := shown_step(check_of(run_set)):
            title = _("Step {step:,}, expected and recorded, at learning rate {rate}")
            title = title.format(step=step.step, rate=format_number(step.rate))
            columns = zip(step.before, step.gradient, step.their_gradient, step.expected, step.theirs, strict=True)
            rows = [
                [name, *(format_number(value, _DIGITS) for value in values)]
                for name, values in zip(run_set.spec.problem.point_names, columns, strict=True)
            ]
            header = ["", _("Before"), _("Gradient"), _("Gradient that the loop used"), _("Expected"), _("Recorded")]
            blocks += [Heading(title), TextTable(title, [header, *rows], stacks=True)]
        notes = self.notes(run_set)
        return [*blocks, Heading(_("How it was read")), Paragraph(" ".join(notes))] if notes else blocks


class RecordedLosses(Problem):
    """A loss curve with no data behind it: the loss as a function of its place in the record."""

    names = ("step",)

    def __init__(self, losses: Array) -> None:
        self.losses = losses

    def loss_at(self, point: Array) -> Array:
        return np.interp(point[..., 0], np.arange(len(self.losses)), self.losses)


def losses_spec(losses: Array) -> ProblemSpec:
    return ProblemSpec(RecordedLosses(losses), cache.Key.of(losses=cache.digest(losses.tobytes())), _("Your losses"))


def with_losses(run_set: RunSet, found: Check, curve: Curve) -> RunSet:
    """A run for the validation losses, if there are any, and one for the training losses."""
    if finite_rows(curve.losses) < 2:
        raise InputError(found.advice)
    configs, last = [], len(curve.losses) - 1
    titles = _("validation"), _("training")
    for config, losses, title in zip(run_set.configs, (curve.validation, curve.losses), titles, strict=True):
        if (count := finite_rows(losses)) > 1:
            spec, places = losses_spec(losses[:count]), np.arange(count, dtype=float)
            plan = make_plan(spec.problem, optimiser=Playback(found.finding, places[:, None], found))
            role, clock = replace(config.role, title=title), places * last / (len(losses) - 1)
            configs.append(replace(config, role=role, spec=spec, plan=plan, steps=count - 1, clock=clock))
    return replace(run_set, configs=configs, in_focus=min(run_set.in_focus, len(configs) - 1), axes=None)
