"""From the loops that were seen to a verdict, in the names and lines of the code itself."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from gdviz.analysis.checking import Check, Path, diagnose_curve
from gdviz.analysis.checking.advice import FINDINGS
from gdviz.analysis.checking.objective import KINDS, objective_of
from gdviz.analysis.checking.result import as_check
from gdviz.analysis.checking.search import Search
from gdviz.checks import InputError
from gdviz.i18n import _, ngettext
from gdviz.number_format import format_number
from gdviz.watching.roles import FitGuess, guesses
from gdviz.watching.tracer import SeenLoop, Tracer
from gdviz.watching.variables import Variables, last_word

RATE = re.compile(r"l|lr.*|a|alfa|.*(alpha|rate|stepsize|learn).*|eta.*|gamma|step")
LOSS_NAME = re.compile(r".*(loss|cost|mse).*|j(hist.*)?")
SATURATED = 36.7  # Beyond this score, the sigmoid rounds to exactly 1.
TOO_SOON = 5  # A stopping test that ends a run within so many steps, far from the minimum, is at fault.
CREDIBLE = 6  # The score of a guess that its values support, and not only its names.
CLOSE = 4  # A guess whose score is further below the best one's can hold only by chance.
LOOPS_REPLAYED, GUESSES_REPLAYED = 6, 4
DOUBLE = 1e-11  # The share that a step in float64 may lose, in a sum over many examples.


@np.errstate(all="ignore")
def judge(tracer: Tracer, raised: bool) -> Check:
    """The first wrong training loop, or else the first right one. Loops inside one another count as one."""
    loops = [Variables(loop, loop.end or tracer.variables(loop.frame), raised) for loop in tracer.loops if loop.states]
    fits = sorted(((seen, best) for seen in loops if (best := guesses(seen))), key=lambda pair: -pair[1][0].score)
    nests: dict[SeenLoop, list[Check]] = {}
    for seen, best in fits[:LOOPS_REPLAYED]:
        nest = nests.setdefault(seen.loop.outermost, [])
        nest += [] if any(found.ok for found in nest) else _checks(seen, best)
    checks = [min(nest, key=lambda found: (not found.ok, found.ok is None)) for nest in nests.values() if nest]
    if not any(found.ok for found in checks):
        checks = [*(found for seen in loops for found in _faults_in_the_values(seen)), *checks]
    return min(checks, key=lambda found: (found.ok is None, found.ok), default=None) or _not_a_fit(loops)


def _checks(seen: Variables, best: list[FitGuess]) -> list[Check]:
    """The verdict on the best guess that a candidate explains. One with fewer parameters would hide a mistake."""
    top = best[0]

    def is_reordered(one: FitGuess) -> bool:
        is_same_fit = (one.data[:3], one.objective.kind) == (top.data[:3], top.objective.kind)
        return is_same_fit and set(one.parameters.variables) == set(top.parameters.variables)

    def is_close(one: FitGuess) -> bool:
        return one.score >= top.score - CLOSE and len(one.order) >= len(top.order)

    doubts = []
    for guess in [one for one in best if is_close(one) or is_reordered(one)][:GUESSES_REPLAYED]:
        with suppress(InputError):  # These variables are not the data of any fit.
            if (found := _check(seen, guess)).ok is not None:
                return [found]
            doubts += [found] if guess.score >= CREDIBLE else []
    return doubts[:1]


def _check(seen: Variables, guess: FitGuess) -> Check:
    f, rows, names = guess.objective, guess.path, guess.parameters.variables
    if seen.loop.broke_off and len(rows) > 2 and (rows[-1] == rows[-2]).all():  # It stopped before its update.
        rows = rows[:-1]
    last, steps = seen.loop.outermost if guess.batches else seen.loop, max(seen.passes, len(rows) - 1)
    integers = guess.parameters.path.dtype.kind == "i" and len(names) < f.size  # Only an array keeps its type.
    path = Path(rows, 0 * rows, integers=integers, is_watched=True)
    path = replace(path, batches=guess.batches, end=guess.row(last.end or seen.end), end_is_sure=last.end is not None)
    if all(value.dtype != np.float32 for value in seen.states[-1].values()):
        path = replace(path, precision=DOUBLE)
    rates = _rates(seen, guess)
    rate_name, lr = next(iter(rates.items()), ("", None))
    x, l2 = f.X[:, : 1 if guess.degree > 1 else f.size - f.intercept], _penalty(guess)
    axes = {"x_names": [guess.data.x_name] if x.shape[1] == 1 else None, "y_name": guess.data.y_name}

    def verdict(lr: float | None, **options: str) -> Check:
        problem = KINDS[f.kind](x, f.y, intercept=f.intercept, degree=guess.degree, l2=l2, **axes, **options)
        ruling = Search(replace(objective_of(problem), names=f.names), path, lr, rows[0]).ruling()
        needs_loss = ruling.name == "unknown" or (f.kind == "absolute" and ruling.ok is False)
        if (needs_loss and guess.loss is None) or (ruling.name == "uneven" and len(rates) > 1):
            ruling = replace(ruling, ok=None, name="unknown", match=None, rivals=())
        return as_check(ruling, steps)

    found = verdict(lr)
    roles = {"x": guess.data.x_name, "y": guess.data.y_name, "names": ", ".join(names)}
    notes = [seen.place, _("Took {x} as x, {y} as y, and {names} as the parameters.").format(**roles)]
    if lr:
        rate = f"{rate_name} = {format_number(lr)}" if last_word(rate_name) else rate_name
        notes.append(_("Took {rate} as the learning rate.").format(rate=rate))
    if found.mistake == "sum" and lr:  # A summed loss is a convention, unless it is what makes the run diverge.
        summed = verdict(lr, loss="sse") if f.kind == "squared" else verdict(lr * f.rows)
        diverges = [one.run is not None and one.run.status == "diverged" for one in (summed, found)]
        if diverges != [True, False] or guess.loss in (1, 3):
            text = _("The gradient is a sum over the examples. On their mean, the learning rate would be {rate}.")
            found, notes = summed, [*notes, text.format(rate=format_number(lr * f.rows))]
    if l2:
        notes.append(_("The steps include L2 regularisation, with λ = {l2}.").format(l2=format_number(l2)))
    finding = " ".join([found.finding, *_warnings(seen, guess, found)])
    found = replace(found, finding=finding, notes=(*notes, *found.notes), lines=seen.lines(names, rate_name))
    is_counted = steps > 2 and steps in seen.numbers.values()
    is_early = found.ok is not False and seen.has_stopping_test and steps <= TOO_SOON and not is_counted
    return _stopped_early(found, steps) if is_early else found


def _rates(seen: Variables, guess: FitGuess) -> dict[str, float]:
    """The numbers that the first step shows, allowing for a ½ and a sum, or that are named like a rate."""
    rows = len(guess.batches[0]) if guess.batches else guess.objective.rows
    shown = abs(guess.ratios()[0, :, None]) / np.outer([1, rows], [1, 0.5, 2]).ravel()
    merits = {
        name: 2 * (value not in (0.5, 1, 2) and np.isclose(value, shown, rtol=1e-4, atol=0).any())
        + 1.5 * (value <= 10 and bool(RATE.fullmatch(last_word(name))))
        for name, value in seen.numbers.items()
        if 0 < value < np.inf and name not in guess.parameters.variables
    }
    best = max(merits.values(), default=0)
    return {name: float(seen.numbers[name]) for name in reversed(merits) if merits[name] == best > 0}


def _penalty(guess: FitGuess) -> float:
    """The λ of an L2 penalty, if every move is the gradient plus the same multiple of the weights."""
    f, points, moves = guess.objective, guess.path[:-1], -np.diff(guess.path, axis=0).ravel()
    weights = points * (np.arange(f.size) < f.size - f.intercept)
    pulls = np.column_stack([f.gradient(points).ravel(), 2 * weights.ravel()])
    if guess.batches or len(points) < 4 or not np.isfinite(pulls).all() or not np.isfinite(moves).all():
        return 0.0
    rate, shrink = np.linalg.lstsq(pulls, moves)[0]
    missed, without = (abs(moves - pulls @ each).max() for each in ([rate, shrink], [rate, 0]))
    is_clear = min(rate, shrink) > 0 and missed < 1e-4 * without and without > DOUBLE * abs(moves).max()
    return float(f"{shrink / rate:.12g}") if is_clear else 0.0


def _warnings(seen: Variables, guess: FitGuess, found: Check) -> Iterator[str]:
    f, state = guess.objective, seen.states[-1]
    if f.kind == "log" and (abs(guess.path @ f.X.T) > SATURATED).any():
        yield _(
            "The sigmoid saturates: for some examples it rounds to exactly 0 or 1, so the logarithm in the loss "
            "gives inf or NaN. Standardise the features, or lower the learning rate."
        )
    elif found.ok and guess.loss is None and not guess.batches and len(seen.states) > 2 and not _penalty(guess):
        floats = (name for name in state if state[name].size == 1 and state[name].dtype.kind == "f")  # j may count.
        for name in [name for name in floats if LOSS_NAME.fullmatch(last_word(name))][:1]:
            text = _("But {name} does not hold the usual loss of these parameters. If it should, check its formula.")
            yield text.format(name=name)


def _stopped_early(found: Check, steps: int) -> Check:
    """The finding for a loop that ended while its loss was falling, and was still far from the best."""
    if not found.run or (best := found.run.problem.best_loss) is None:
        return found
    first, last = found.run.problem.loss_at(found.points[[0, -1]])
    if not max(2 * best, first / 1000) < last < first:
        return found
    text = ngettext(
        "The loop stops after only {steps} step, at a loss of {loss}. The best possible is {best}.",
        "The loop stops after only {steps} steps, at a loss of {loss}. The best possible is {best}.",
        steps,
    ).format(steps=steps, loss=format_number(last), best=format_number(best))
    advice = _("Check its stopping test, and the indentation of any return or break.")
    return replace(found, ok=False, mistake="stops early", finding=f"{text} {advice}", working=None)


def _faults_in_the_values(seen: Variables) -> Iterator[Check]:
    """What needs no replay: NaN in the data that spreads, and parameters that change their size."""
    spreads = any(np.isnan(path[-1]).any() and not np.isnan(path[0]).any() for path in seen.moving.values())
    for name, value in seen.still.items():
        if spreads and value.size > 1 and np.isnan(value).any():
            text = _(
                "{name} holds NaN, first at index {index}, so the values computed from it are NaN too. Drop or fill "
                "the missing values first."
            )
            index = np.argwhere(np.isnan(value))[0, 0]
            yield Check(False, "nan in data", text.format(name=name, index=index), (seen.place,))
    lengths = {length for value in seen.still.values() if value.size > 2 for length in value.shape}
    for name, before in seen.states[0].items() if len(seen.states) > 1 else ():
        after, last = (seen.states[k].get(name, before) for k in (1, -1))
        is_spread = lengths & set(after.shape) or after.shape == (before.size,) * 2
        is_parameter = seen.is_updated(name) and not re.search(r"sum|grad|total|^d", last_word(name))
        if is_parameter and is_spread and 0 < before.size < after.size == last.size:
            text = _("{name} changes from shape {before} to shape {after} in the first step.")
            text = f"{text.format(name=name, before=before.shape, after=after.shape)} {_(FINDINGS['broadcast'])}"
            yield Check(False, "broadcast", text, (seen.place,), lines=seen.lines((name,)))


def _not_a_fit(loops: list[Variables]) -> Check:
    """With no fit to replay, the loss curve is all that can be read: a list of losses, or a variable's values."""
    text = _("Cannot tell. Found no loop whose steps are those of a linear, polynomial or logistic fit.")
    for seen in (seen for seen in loops if len(seen.states) > 2):
        names = [name for name in seen.states[-1] if LOSS_NAME.fullmatch(last_word(name)) and name not in seen.still]
        curves = {name: seen.end[name] for name in names if name in seen.end and name not in seen.moving}
        for name in names:
            states = [*seen.states[1:], seen.end]
            if all(name in state and state[name].size == 1 for state in states):
                curves[name] = np.array([state[name].item() for state in states])
        if curves := {name: one for name, one in curves.items() if one.size == len(np.atleast_1d(one)) > 2}:
            name = max(curves, key=lambda name: (name + "[-1]" in seen.end, curves[name].size))
            curve, note = diagnose_curve(curves[name][-100_000:]), _("Took {name} as the loss.").format(name=name)
            return Check(None, None, f"{text} {curve.advice}", (seen.place, note), curve=curve)
    unused = _("The loop on line {line} never runs. Check its condition.")
    notes = [unused.format(line=seen.loop.lines[0]) for seen in loops if len(seen.states) == 1 and not seen.raised]
    return Check(None, None, " ".join([text, *notes[-1:]]))
