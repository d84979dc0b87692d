"""The caption of a saved picture, which names everything that decides its runs."""

import re
from collections.abc import Iterator
from dataclasses import fields
from numbers import Real

from gdviz.analysis.run import Run
from gdviz.core.fit import fit_in
from gdviz.core.schedules import CONSTANT, schedule_title
from gdviz.i18n import N_, _, ngettext
from gdviz.number_format import format_number
from gdviz.scenes.picture import Picture

_DIGITS = 6  # Enough for β = 0.999999, which is the largest allowed.
_GAP = "[:,] |[：，]"  # Between the phrases of a title.
_SCALINGS = {"none": N_("x not scaled"), "centre": N_("x centred"), "standardise": N_("x standardised")}
_BATCHES = {
    "shuffle": N_("batches of {size:,} shuffled with seed {seed}"),
    "random": N_("batches of {size:,} drawn at random with seed {seed}"),
    "in_order": N_("batches of {size:,} in order"),
}


def caption(picture: Picture) -> str:
    """The problem, then what all the runs share, then what is each run's own."""
    named = picture.named_runs
    facts = [[*_about_the_fit(run, picture), *_about_the_descent(run)] for __, run in named]
    if len(named) == 1:
        return " · ".join(filter(None, [picture.title, _(", ").join(facts[0])]))
    facts = [_not_in(title, run, listed) for (title, run), listed in zip(named, facts, strict=True)]
    shared = [fact for fact in facts[0] if all(fact in others for others in facts)]
    parts = [picture.title, _(", ").join(shared)]
    for (title, __), listed in zip(named, facts, strict=True):
        own = _(", ").join(fact for fact in listed if fact not in shared)
        parts.append(f"{title} ({own})" if own else title)
    return " · ".join(filter(None, parts))


def _not_in(title: str, run: Run, facts: list[str]) -> list[str]:
    """The facts that a run's title does not give. A title may end with the learning rate, in other words."""
    rate = format_number(run.lr, _DIGITS)
    given = _("learning rate {rate}").format(rate=rate) if title.endswith(f" {rate}") else None
    return [fact for fact in facts if fact != given and not re.search(_as_phrase(fact), title, re.IGNORECASE)]


def _as_phrase(fact: str) -> str:
    """A pattern for a fact in a title, where "β = 0.5" may stand as "Momentum β: 0.5"."""
    name, __, value = map(re.escape, fact.partition(" = "))
    return f"{name}( = |{_GAP}){value}($|{_GAP})" if value else f"(^|{_GAP}){name}($|{_GAP})"


def _about_the_fit(run: Run, picture: Picture) -> Iterator[str]:
    """A page's title already has the degree and the regularisation of the run in focus."""
    if not (fit := fit_in(run.problem)):
        return
    yield from (_(fit.loss_title), _(_SCALINGS[fit.scaling]), *fit.surface.details())
    if fit.surface.degree > 1 and not picture.title:
        yield _("degree {degree}").format(degree=fit.degree)
    if fit.l2 != (picture.problem.surface.l2 if picture.title else 0):
        yield _("L2 regularisation λ = {l2}").format(l2=format_number(fit.l2, _DIGITS))


def _about_the_descent(run: Run) -> Iterator[str]:
    plan = run.plan
    yield _(plan.optimiser.title)
    for constant in fields(plan.optimiser):
        if label := constant.metadata.get("label"):
            symbol = _(label) if label.isascii() else label.split()[-1]  # "Momentum β" is written as β.
            yield f"{symbol} = {format_number(getattr(plan.optimiser, constant.name), _DIGITS)}"
    yield _("learning rate {rate}").format(rate=format_number(run.lr, _DIGITS))
    if plan.schedule != CONSTANT:
        yield _(schedule_title(plan.schedule))
        for option in fields(plan.schedule):
            if isinstance(value := getattr(plan.schedule, option.name), Real) and value != option.default:
                yield f"{option.name} = {value}"
    if plan.batch_size:
        yield _(_BATCHES[plan.sampling]).format(size=plan.batch_size, seed=plan.seed)
    if plan.noise:
        yield _("gradient noise {noise} with seed {seed}").format(noise=format_number(plan.noise), seed=plan.seed)
    yield plan.problem.surface.describe_start(plan.start, _DIGITS)
    if run.tol is not None:
        yield _("tol = {tol}").format(tol=format_number(run.tol, _DIGITS))
    if run.steps == run.planned_steps:
        yield ngettext("{steps:,} step", "{steps:,} steps", run.steps).format(steps=run.steps)
    else:
        yield _("stopped at step {step:,} of {steps:,}").format(step=run.steps, steps=run.planned_steps)
