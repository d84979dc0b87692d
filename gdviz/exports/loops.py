"""A run as the loop that a student would write."""

import inspect
import textwrap
from dataclasses import fields

import numpy as np

from gdviz.analysis.run import Run
from gdviz.checks import InputError
from gdviz.core import optimisers, schedules
from gdviz.core.optimisers import Optimiser
from gdviz.i18n import _, ngettext
from gdviz.numerics.draws import shuffle_in_parts

_MOMENTS = """m = beta1 * m + (1 - beta1) * g
s = beta2 * s + (1 - beta2) * g * g
m_hat, s_hat = m / (1 - beta1 ** (step + 1)), s / (1 - beta2 ** (step + 1))
"""
# For each optimiser: what is set before the loop, and the update from the gradient g.
_UPDATES: dict[type[Optimiser], tuple[str, str]] = {
    optimisers.Plain: ("", "p = p - rate * g"),
    optimisers.Momentum: ("v = 0", "v = beta * v + g\np = p - rate * v"),
    optimisers.Nesterov: ("v = 0", "v = beta * v + g\np = p - rate * (g + beta * v)"),
    optimisers.AdaGrad: ("s = 0", "s = s + g * g\np = p - rate * (g / (np.sqrt(s) + 1e-8))"),
    optimisers.RMSProp: ("s = 0", "s = decay * s + (1 - decay) * g * g\np = p - rate * (g / (np.sqrt(s) + 1e-8))"),
    optimisers.Adam: ("m = s = 0", _MOMENTS + "p = p - rate * (m_hat / (np.sqrt(s_hat) + 1e-8))"),
    optimisers.AdamW: ("m = s = 0", _MOMENTS + "p = p - rate * (m_hat / (np.sqrt(s_hat) + 1e-8) + weight_decay * p)"),
    optimisers.Newton: ("", "p = p - rate * (np.linalg.pinv(hessian(p)) @ g)"),
    optimisers.LineSearch: (
        "",
        "for t in 0.5 ** np.arange(60):  # {halving}\n"
        "    if loss(p) - loss(p - rate * t * g) >= 1e-4 * rate * t * (g @ g):\n"
        "        p = p - rate * t * g\n"
        "        break",
    ),
}
_BATCHES = {
    "shuffle": """def batches(n, size, seed):
    rng = np.random.default_rng(seed)
    while True:  # {shuffling}
        yield from np.split(rng.permutation(n), range(size, n, size))""",
    "random": """def batches(n, size, seed):
    rng = np.random.default_rng(seed)
    while True:
        yield rng.integers(n, size=size)""",
    "in_order": """def batches(n, size, seed):
    while True:
        yield from np.split(np.arange(n), range(size, n, size))""",
}
_BATCHES_IN_PARTS = """def batches(n, size, seed):
    rng = np.random.default_rng(seed)
    while True:
        for order in shuffle_in_parts(rng, n, size):
            yield from np.split(order, range(size, len(order), size))"""


def definitions(run: Run) -> list[str]:
    """What the loop calls, besides the problem's functions."""
    found = [_batches(run)] if run.plan.batch_size else []
    if type(run.plan.optimiser) not in _UPDATES:
        found.append(_copied(run.plan.optimiser))
    return found


def loop(run: Run) -> str:
    """Code that leaves the run's last point in `p`."""
    plan, optimiser = run.plan, run.plan.optimiser
    before, body = [f"p = np.array({plan.origin.tolist()})"], []
    if plan.schedule == schedules.CONSTANT:
        before.append(f"rate = {run.lr}")
    else:
        body.append(f"rate = {_scheduled(run)}")
    if plan.batch_size:
        before.append(f"batch = batches(len(y), {plan.batch_size}, seed={plan.seed})")
        body += ["rows = next(batch)", "g = gradient(p, X[rows], y[rows])"]
    else:
        body.append("g = gradient(p)")
    if plan.noise:
        before.append(f"rng = np.random.default_rng({plan.seed})")
        body.append(f"g = g + rng.normal(0, {plan.noise}, len(p))")
    if type(optimiser) in _UPDATES:
        state, update = _UPDATES[type(optimiser)]
        update = update.format(halving=_("Halve the step until the loss falls by enough."))
        before += _constants(optimiser)
    else:
        state = "optimiser = Optimiser()\nstate = optimiser.start(p)"
        update = "direction, state = optimiser.update(g, state)\np = p - rate * direction"
    early = ""
    if run.steps != (total := run.planned_steps):
        note = ngettext("The run stopped here, of {steps} step.", "The run stopped here, of {steps} steps.", total)
        early = "  # " + note.format(steps=total)
    lines = [*before, state, f"for step in range({run.steps}):{early}", _indented(*body, update)]
    return "\n".join(filter(None, lines))


def _indented(*lines: str) -> str:
    return textwrap.indent("\n".join(lines), "    ")


def _constants(optimiser: Optimiser) -> list[str]:
    return [f"{one.name} = {np.asarray(getattr(optimiser, one.name)).tolist()!r}" for one in fields(optimiser)]


def _scheduled(run: Run) -> str:
    """The learning rate at `step`. A schedule with no formula here is written out as a list."""
    factor = _factor(run.plan.schedule, run.planned_steps, "step")
    return f"{run.lr} * {factor}" if factor else f"{tuple(run.rates.tolist())}[step]"


def _factor(schedule: schedules.Schedule, total: int, step: str) -> str | None:
    if schedule == schedules.CONSTANT:
        return "1"
    if type(schedule) is schedules.StepDecay:
        return f"{schedule.factor} ** ({step} // {schedule.every or max(total // 8, 1)})"
    if type(schedule) is schedules.InverseDecay:
        return f"(1 / (1 + {step} / {schedule.half_life or max(total / 10, 1)}))"
    if type(schedule) is schedules.CosineDecay:
        return f"(1 + np.cos(np.pi * min({step} / {schedule.steps or max(total, 1)}, 1))) / 2"
    if type(schedule) is schedules.Warmup:
        length = schedule.length(total)
        later = _factor(schedule.then or schedules.CONSTANT, int(total - length), f"({step} - {length})")
        return later and f"(min(1, ({step} + 1) / {length}) if {step} < {length} else {later})"
    return None


def _batches(run: Run) -> str:
    """A very long table is shuffled in two parts, which gives another order, so that needs the app's own code."""
    plan, count = run.plan, run.problem.rows
    first = next(plan.batches())
    assert first is not None
    if plan.sampling != "shuffle" or (first == np.random.default_rng(plan.seed).permutation(count)[: len(first)]).all():
        return _BATCHES[plan.sampling].format(shuffling=_("Each epoch has every example once, in a new order."))
    return f"{inspect.getsource(shuffle_in_parts)}\n\n{_BATCHES_IN_PARTS}"


def _copied(optimiser: Optimiser) -> str:
    """An optimiser from outside the package, as a class with its own `start` and `update`."""
    if type(optimiser).steer is not Optimiser.steer:
        raise InputError(_("{title} cannot be written as a script.").format(title=_(optimiser.title)))
    try:
        methods = [textwrap.dedent(inspect.getsource(method)) for method in (optimiser.start, optimiser.update)]
    except OSError as error:
        message = _("{title} cannot be written as a script, since its source is not known.")
        raise InputError(message.format(title=_(optimiser.title))) from error
    return "class Optimiser:\n" + _indented(*_constants(optimiser), "", *methods).rstrip()
