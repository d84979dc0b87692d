"""The loss or the learning rate against time, or the final loss against the learning rate."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gdviz import cache
from gdviz.analysis.sweeps import across_seeds, sweeping
from gdviz.checks import Array
from gdviz.core.problem import Problem
from gdviz.i18n import N_, _
from gdviz.scenes.path_marks import labels
from gdviz.scenes.picture import Picture, Plot, Window
from gdviz.scenes.plotly_parts import HUGE, Ends, axis, line_trace, log_axis, padded
from gdviz.scenes.tracks import Columns, Track
from gdviz.scenes.types import Look, Mark, Plotly

CURVES = {
    "linear": N_("Loss"),
    "log": N_("Loss, log scale"),
    "excess": N_("Loss above the best"),
    "rate": N_("Learning rate over time"),
    "sweep": N_("Learning rate sweep"),
    "momentum": N_("Learning rate and β sweep"),
}
SCALES, SWEEPS = ("linear", "log", "excess"), ("sweep", "momentum")
SEEDS, _RATES = 20, 60
_DECADES = 12  # The most that a log plot spans. Anything lower is drawn leaving it.
_TINY = 1e-300  # Stands for zero on a log scale.
_WORTH_MARKING = 0.99  # A dip in the validation loss that is shallower than this cannot be seen.


class ValidationCurve(NamedTuple):
    """The loss on other rows at each kept step of the run in focus, and the step at which it is lowest."""

    losses: Array
    stop: int
    lowest: float


def loss_kinds(picture: Picture) -> list[str]:
    """The scales that this loss can be drawn on."""
    lowest = min(track.run.loss.min() for track in picture.tracks)
    best = picture.problem.best_loss
    allowed = {"linear": True, "log": min(lowest, best or 0) >= 0, "excess": best is not None}
    return [kind for kind in allowed if allowed[kind]]


def nearest_kind(wanted: str, kinds: list[str]) -> str:
    """The scale that is wanted or, if it is not among these, the nearest that is."""
    return next(one for one in (wanted, "sweep" if wanted in SWEEPS else "excess", "log", "linear") if one in kinds)


def _span(series: list[Array], stable: list[Array], log: bool, floor: float = np.inf) -> Ends:
    """A range that shows the stable runs whole, and enough of a diverging run to see it leave."""
    first = max(values[0] for values in series)
    high, low = max(values.max() for values in series), min(values.min() for values in stable or series)
    if log:
        high = min(high, 1e4 * first) or 1.0
        low = max(min(low, high / 2), (first or high) / 10**_DECADES, 1e-290)
        if high / low > 30:
            low, high = 10 ** np.floor(np.log10(low)), 10 ** np.ceil(np.log10(high))
        return float(low / 1.3), float(max(high, 2 * low) * 1.3)
    low = min(floor, low if stable else max(low, first - 1e3 * (abs(first) + 1)))
    return padded(low, min(high, first + (2 if stable else 20) * (first - low or abs(first) or 1)))


def _excess(problem: Problem, track: Track) -> Array:
    if track.run.problem is problem and problem.surface.reads_rows:  # No need to read the rows again.
        return track.run.loss[track.steps] - (problem.best_loss or 0)
    return problem.surface.excess(track.points)


def loss_plot(
    picture: Picture,
    kind: str = "linear",
    band: bool = False,
    validation: ValidationCurve | None = None,
    log_time: bool = False,
) -> Plot:
    """Each run's loss on the chosen scale or, where the loss does not allow that, the nearest that it does."""
    if kind == "rate":
        return _rate_plot(picture)
    kind = nearest_kind(kind, loss_kinds(picture))
    problem, tracks, log = picture.problem, picture.all_tracks, kind != "linear"
    series = [_excess(problem, one) if kind == "excess" else one.run.loss[one.steps] for one in tracks]
    best = None if kind == "excess" else problem.best_loss
    stable = [values for one, values in zip(tracks, series, strict=True) if not one.diverged]
    beside = [validation.losses] if validation and kind != "excess" else []
    low, high = _span(series + beside, stable + (beside if stable else []), log, np.inf if best is None else best)
    end = float(max(max(track.clock[-1] for track in tracks), 1e-9 if picture.in_epochs else 1))
    if picture.in_epochs:
        begin = float(min(track.clock[1] / 2 if len(track.clock) > 1 else end / 10 for track in tracks))
        x_axis = log_axis(_("epochs"), begin, 1.3 * end)
    elif log_time:  # Step 0 stands a little before step 1.
        begin, x_axis = 0.6, log_axis(_("step"), 0.55, 1.3 * end)
    else:
        begin, x_axis = 0, time_axis(picture, end)
    y_title = _("loss − best loss") if kind == "excess" else _(problem.loss_name)
    y_axis = (log_axis if log else axis)(y_title, low, high)
    banded = [track for track in picture.tracks if band and track.run.plan.batch_size]

    def still(background: Columns) -> list[Mark]:
        if best is None or (log and best <= 0):
            return []
        place = {"x": np.array([[begin, 100 * end]]), "y": np.array([best])}
        return [background.mark("line", place, colour="@soft", width=1.5, dash=True)]

    def traces() -> list[Plotly]:
        return [trace for track in banded for trace in _band(picture, track, kind, begin)]

    places = [
        {"x": np.maximum(track.clock, begin), "y": np.maximum(values, _TINY) if log else values}
        for track, values in zip(tracks, series, strict=True)
    ]
    places += [{"x": np.maximum(picture.focus.clock, begin), "y": np.maximum(losses, _TINY)} for losses in beside]
    titles = [track.title for track in tracks]
    if beside:
        training = _("training + L2 term") if problem.surface.l2 else _("training")
        titles = [*(titles if len(tracks) > 1 else [training]), _("validation")]
    looks = _labels(titles, places, x_axis, y_axis)
    marks = [track.path(place, **look) for track, place, look in zip(tracks, places, looks, strict=False)]
    if validation and beside:
        look: Look = {**looks[-1], "colour": "@run1", "shape": "square"}
        marks += [*_best_stop(picture, validation, begin), picture.focus.path(places[-1], **look)]
    notes = [_("bands: middle 80% of {seeds} seeds").format(seeds=SEEDS)] if banded else []
    if log and any(values.min() < low for values in series):
        notes.append(_("▼ goes below the scale"))
    key = picture.key.plus(plot="loss", kind=kind, ends=(begin, end), bands=tuple(track.key for track in banded))
    view, layout = (picture.family, kind, picture.in_epochs, log_time), {"xaxis": x_axis, "yaxis": y_axis}
    return Plot("loss", _(CURVES[kind]), layout, view, key, marks, still, traces, " · ".join(notes), weight=0.95)


def time_axis(picture: Picture, end: float) -> Plotly:
    return axis(_("epochs") if picture.in_epochs else _("step"), -0.02 * end, 1.04 * end)


def _rate_plot(picture: Picture) -> Plot:
    """The learning rate that each run uses at each step."""
    tracks = picture.all_tracks
    places = [{"x": track.clock, "y": track.run.rate_at(track.steps)} for track in tracks]
    end, high = (float(max(place[name].max() for place in places)) or 1 for name in "xy")
    x_axis, y_axis = time_axis(picture, end), axis(_("learning rate"), *padded(0, high))
    looks = _labels([track.title for track in tracks], places, x_axis, y_axis)
    marks = [track.path(place, **look) for track, place, look in zip(tracks, places, looks, strict=True)]
    layout, view = {"xaxis": x_axis, "yaxis": y_axis}, (picture.family, "rate", picture.in_epochs)
    return Plot("loss", _(CURVES["rate"]), layout, view, picture.key.plus(plot="rate"), marks, weight=0.95)


def _best_stop(picture: Picture, validation: ValidationCurve, begin: float) -> list[Mark]:
    has_risen = validation.lowest < _WORTH_MARKING * validation.losses[-1]
    if picture.asking or validation.stop >= picture.focus.run.steps or not has_risen:
        return []
    place = {"x": np.array([max(validation.stop, begin)]), "y": np.array([max(validation.lowest, _TINY)])}
    label = _("best early stop: step {step:,}").format(step=validation.stop)
    return [picture.focus.mark("cross", place, colour="@ink", label=label)]


def _labels(titles: list[str], places: list[dict[str, Array]], *axes: Plotly) -> list[Look]:
    ends = np.array([one["range"] for one in axes])
    x_scale, y_scale = (np.log10 if one["type"] == "log" else np.asarray for one in axes)
    lines = [np.column_stack([x_scale(place["x"]), y_scale(place["y"])]) for place in places]
    return labels(titles, lines, Window(ends.mean(axis=1), np.ptp(ends, axis=1) / 2))


def _band(picture: Picture, track: Track, kind: str, begin: float) -> list[Plotly]:
    key = track.key.plus(what="band", axes=tuple(picture.axes))
    excess = cache.resume(key, lambda: across_seeds(track.run, SEEDS, track.steps.astype(float)), picture.progress)
    values = np.fmin(excess, HUGE) + (0 if kind == "excess" else picture.problem.best_loss or 0)
    edges = np.maximum(np.quantile(values, [0.1, 0.9], axis=0), -np.inf if kind == "linear" else _TINY)
    lower, upper = (line_trace(np.maximum(track.clock, begin), edge, "@soft", width=0) for edge in edges)
    return [lower, upper | {"fill": "tonexty", "fillcolor": f"{track.colour}/0.22"}]


def swept_rates(rates: Ends) -> Array:
    """The rates that a sweep tries. A click picks one of these, so it gives the very run that its dot stands for."""
    return np.array([float(f"{rate:.3g}") for rate in np.geomspace(*rates, _RATES)])


def sweep_plot(picture: Picture, rates: Ends, steps: int, key: cache.Key) -> Plot:
    """The final loss of the run in focus at each of many rates. `key` is the run's key without its rate."""
    problem, track, run = picture.problem, picture.focus, picture.focus.run
    tried = swept_rates(rates)
    key = key.plus(swept_rates=rates, swept_steps=steps)
    ends, diverged = cache.resume(key, lambda: sweeping(run.plan, tried, steps, run.tol), picture.progress)
    known = problem.best_loss is not None
    measure = problem.surface.excess if known else problem.loss_at
    first, final = measure(run.points[:1]), measure(ends)
    log = known or bool(first[0] > 0 and (final[~diverged] >= 0).all())
    series = [np.append(first, final[~diverged])]
    low, high = _span(series, series, log)
    bottom, top = (low * 1.3, high / 1.3) if log else (low, high - (high - low) / 30)
    symbols = np.select([diverged, final < bottom, final > top], ["x", "triangle-down", "triangle-up"], "circle")

    def traces() -> list[Plotly]:
        texts = [_("diverged") if bad else f"{value:.4g}" for value, bad in zip(final, diverged, strict=True)]
        dots = line_trace(tried, np.where(diverged, top, np.clip(final, bottom, top)), track.colour, width=1)
        dots |= {"mode": "lines+markers", "marker": {"color": track.colour, "size": 7, "symbol": symbols.tolist()}}
        return [dots | {"text": texts, "hoverinfo": None, "hovertemplate": "%{x:.3~g}: %{text}<extra></extra>"}]

    y_title = _("final loss − best loss") if known else _("final {loss}").format(loss=_(problem.loss_name))
    layout = {"xaxis": log_axis(_("learning rate"), rates[0] / 1.2, rates[1] * 1.2)}
    layout["yaxis"] = (log_axis if log else axis)(y_title, low, high)
    marks = [track.mark("rule", {"x": np.array([run.lr])}, colour="@ink", width=1.5, label=_("this learning rate"))]
    key = key.plus(plot="sweep", colour=track.colour)
    plot = Plot("loss", _(CURVES["sweep"]), layout, "sweep", key, marks, traces=traces, click="rate")
    return replace(plot, note=_("× diverged"), hint=_("click to set the learning rate"))
