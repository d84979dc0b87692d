"""A picture and its plots as the scene that the player is sent."""

from collections.abc import Collection, Sequence
from typing import cast

import numpy as np

from gdviz import cache
from gdviz.analysis.diagnosis import Report, diagnose
from gdviz.analysis.endings import TRAINING
from gdviz.glossary import meaning_of, with_glossary
from gdviz.i18n import N_, _
from gdviz.scenes.caption import caption
from gdviz.scenes.picture import Picture, Plot
from gdviz.scenes.tracks import Columns, Track, pace
from gdviz.scenes.types import Background, Field, Panel, Readout, Scene, Span, Timeline, VerdictView
from gdviz.scenes.update_rule import update_rule

_GRADIENTS = {  # By the rows in a batch (0 for all, 2 for several), and whether x is scaled.
    (0, False): N_("gradient"),
    (1, False): N_("example's gradient"),
    (2, False): N_("batch gradient"),
    (0, True): N_("scaled gradient"),
    (1, True): N_("example's scaled gradient"),
    (2, True): N_("scaled batch gradient"),
}
_FEW = 3  # With more parameters than this, numbers are shown only for those on the contour plot.


def make_scene(picture: Picture, plots: Sequence[Plot], have: Collection[str] = (), dragging: bool = False) -> Scene:
    """Backgrounds whose keys the player says it has are left out, and so is all that a drag does not show."""
    panels = [panel_of(plot, have, dragging) for plot in plots]
    readouts = [_readout(picture, track, plots, track is picture.focus or not dragging) for track in picture.tracks]
    unpaced: Timeline = {"times": [0, max(float(track.clock[-1]) for track in picture.tracks)], "seconds": 0}
    return {
        "run": cache.digest([track.key for track in picture.tracks]),
        "caption": "" if dragging else caption(picture),
        "panels": panels,
        "runs": readouts,
        "focus": picture.in_focus,
        "tracks": {track.name: track.columns for track in picture.all_tracks},
        "timeline": unpaced if dragging else pace(picture.tracks, picture.axes, picture.window.reach),
        "rule": update_rule(picture.focus.run, picture.focus.colour),
        "verdict": _verdict(picture),
    }


def report_on(picture: Picture) -> Report:
    """The diagnosis of the run in focus."""
    track = picture.focus
    return cache.remember(track.key.plus(what="report"), lambda: diagnose(track.run), lambda report: report.run.nbytes)


def remark(scene: Scene, sentence: str, alone: bool = False) -> None:
    """Put a sentence before the verdict's, or in their place. A run cut short by a drag gets none."""
    if (verdict := scene["verdict"])["status"]:
        rest = "" if alone else " " + "".join(one["text"] for one in verdict["text"])
        verdict["text"] = with_glossary(sentence + rest)


def warn(scene: Scene, sentence: str) -> None:
    """Put a sentence after the verdict's, if there is one."""
    if scene["verdict"]["status"]:
        scene["verdict"]["text"] += with_glossary(f" {sentence}")


def loss_heading(name: str, l2: float) -> str:
    return _("{loss} + L2 term").format(loss=_(name)) if l2 else _(name)


def shown_parameters(picture: Picture) -> list[int]:
    size = len(picture.problem.names)
    return list(range(size)) if size <= _FEW else picture.axes


def panel_of(plot: Plot, have: Collection[str], dragging: bool) -> Panel:
    """Convert a plot to the player's JSON. Its background is left out if the player has its key in `have`."""

    def still() -> Background:
        columns = Columns("background", {})
        return {"marks": plot.still(columns), "columns": columns.columns}

    key = cache.digest(plot.key)
    panel: Panel = {
        "name": plot.name,
        "title": plot.title,
        "note": plot.note,
        "hint": plot.hint,
        "weight": plot.weight,
        "layout": plot.layout,
        "view": cache.digest(plot.view),
        "key": key,
        "marks": plot.marks,
    }
    if key not in have:
        panel["background"] = cache.remember(plot.key.plus(what="background"), still)
        if plot.needs_traces or not dragging:
            traces = cache.remember(plot.key.plus(what="traces"), plot.traces)
            panel["background"] = {**panel["background"], "traces": traces}
    gestures = {"click": plot.click, "start": plot.start, "line": plot.line, "points": plot.points}
    return cast(Panel, panel | {name: one for name, one in gestures.items() if one})


def _readout(picture: Picture, track: Track, plots: Sequence[Plot], with_numbers: bool) -> Readout:
    return {
        "track": track.name,
        "title": track.title,
        "colour": track.colour,
        "shape": track.look["shape"],
        "step": track.column(track.steps.astype(float)),
        "fields": _fields(picture, track, plots) if with_numbers else [],
    }


def _fields(picture: Picture, track: Track, plots: Sequence[Plot]) -> list[Field]:
    """The readout's labels and columns. To fit on one line, a plot's own fields replace the gradient."""
    run, problem, shown = track.run, track.run.problem, shown_parameters(picture)
    scaled, own = problem.point_names != problem.names, [field for plot in plots for field in plot.fields]
    on_contours = any(plot.start or "scene" in plot.layout for plot in plots)
    if problem.surface.anonymous or (len(problem.names) > _FEW and not on_contours):
        shown = []
    # Two parameters have room for both their scaled and their own values. More are given only as the plot has them.
    only_scaled = scaled and on_contours and len(problem.names) > 2
    names, values = (problem.point_names, track.points) if only_scaled else (problem.names, track.params)
    fields: list[Field] = [({"text": names[i]}, [track.column(values[:, i])]) for i in shown]
    if scaled and on_contours and not only_scaled:
        primed = ("({})" if len(picture.axes) > 1 else "{}").format(", ".join(problem.point_names))
        meaning = _("The same parameters for the scaled x. These are the ones that gradient descent updates.")
        fields.append(track.field(primed, meaning, track.points[:, picture.axes]))
    loss = loss_heading(problem.loss_name, problem.surface.l2)
    fields.append(track.field(loss, meaning_of("loss"), run.loss[track.steps]))
    if own and track is picture.focus:
        fields += own
    elif shown:
        name, gradients = _(_GRADIENTS[min(run.plan.batch_size or 0, 2), scaled]), picture.gradients(track)
        name = _("gradient + noise") if run.plan.noise else name
        fields.append(track.field(name, meaning_of("gradient"), gradients[:, shown]))
    if picture.in_epochs:
        fields.insert(0, ({"text": _("epoch"), "meaning": meaning_of("epoch")}, ["clock"]))
    return fields


def _verdict(picture: Picture) -> VerdictView:
    track = picture.focus
    run_name: list[Span] = [{"text": f"{track.title} · ", "colour": track.colour}] if len(picture.tracks) > 1 else []
    at = float(np.interp(track.run.decided_at, track.steps, track.clock))
    report, status = report_on(picture), track.run.status
    label = report.case if track.run.verdict.kind in TRAINING else status
    if label in ("stuck", "too small"):
        status = "stalled"
    return {"status": status, "label": _(label), "text": run_name + with_glossary(report.advice), "at": at}
