"""The update rule, with each term in the colour of the mark it means: in symbols, or with one step's numbers."""

from gdviz.analysis.run import Run
from gdviz.analysis.worked_step import Step
from gdviz.core.optimisers import Momentum
from gdviz.core.parabola import Parabola
from gdviz.glossary import meaning_of
from gdviz.i18n import _, ngettext
from gdviz.number_format import digits_apart, format_number, format_operand
from gdviz.scenes.rescaling import CARRIED, rescaling
from gdviz.scenes.types import Span, Worked

_DIGITS, _MOST_DIGITS = 4, 9
_MOST_LISTED = 4  # Row numbers that fit in a heading.


def _update(point: str, before: str, rate: str, direction: str, colour: str) -> list[Span]:
    return [
        {"text": point, "colour": colour},
        {"text": " ← "},
        {"text": before, "colour": colour},
        {"text": " − "},
        {"text": rate, "colour": "@accent", "meaning": meaning_of("learning rate")},
        {"text": " × "},
        {"text": direction, "colour": "@slope"},
    ]


def update_rule(run: Run, colour: str) -> list[list[Span]]:
    """The optimiser's own lines, and then the step."""
    problem, optimiser = run.problem, run.plan.optimiser
    names = problem.point_names
    point = names[0] if len(names) == 1 else f"({', '.join(names)})" if len(names) <= 2 else "p"
    direction = optimiser.direction.replace("{point}", point)
    if " " in direction and direction[0] != "(":
        direction = f"({direction})"
    explained = bool(optimiser.rule or run.plan.noise)
    step = _update(point, point, "η", direction if explained else _("gradient"), colour)
    meaning = _("The update direction that this optimiser computes from the gradient, g.")
    step[-1]["meaning"] = meaning if optimiser.rule else meaning_of("gradient")
    first = _("g ← gradient + noise") if run.plan.noise else _("g ← gradient")
    lines = [first, *map(_, optimiser.rule)] if explained else []
    return [*([Span(text=line)] for line in lines), step]


def worked_step(run: Run, number: int, step: Step, shown: list[int], colour: str) -> Worked:
    """One row for each parameter in `shown`. Where the gradient is the direction, it needs no column of its own."""
    problem, rows = run.problem, []
    terms = step.terms if run.plan.optimiser.rule or run.plan.noise else {}
    if isinstance(run.plan.optimiser, Momentum):  # Nesterov takes β·v of the new velocity, and momentum of the old.
        terms = terms | {CARRIED: step.direction - terms["g"]}
        order = ("g", "v", CARRIED) if CARRIED in run.plan.optimiser.direction else ("g", CARRIED, "v")
        terms = {name: terms[name] for name in order}
    if scaled := rescaling(run.plan.optimiser, step):
        terms = terms | {scaled.factor_name: scaled.factor}
    if run.plan.noise:
        exact = problem.gradient_at(step.before, step.rows)
        terms = {_("gradient"): exact, _("noise"): step.terms["g"] - exact} | terms
    for i in shown:
        before, after = step.before[i], step.after[i]
        digits = digits_apart([before], [after], most=_MOST_DIGITS)
        name, direction = problem.point_names[i], format_operand(step.direction[i], _DIGITS)
        update = _update(name, format_number(before, digits), format_number(step.rate), direction, colour)
        update += [{"text": " = "}, {"text": format_number(after, digits), "colour": colour}]
        rows.append([*([Span(text=format_number(values[i], 3))] for values in terms.values()), update])
    if not terms and isinstance(problem, Parabola):
        sign, b = "−" if problem.b < 0 else "+", format_number(abs(problem.b))
        sum_ = f"2 × {format_operand(problem.a)} × {format_operand(step.before[0])} {sign} {b}"
        result: Span = {"text": format_number(step.terms["g"][0]), "colour": "@slope"}
        rows.insert(0, [[{"text": _("gradient = {sum} = ").format(sum=sum_)}, result]])
    return {"heading": _heading(number, step), "columns": list(terms), "rows": rows}


def _heading(number: int, step: Step) -> str:
    batch = () if step.rows is None else step.rows
    if not len(batch):
        sentence = _("Step {step:,} → {next:,}")
    elif len(batch) <= _MOST_LISTED:
        sentence = ngettext(
            "Step {step:,} → {next:,}, from example {rows}",
            "Step {step:,} → {next:,}, from examples {rows}",
            len(batch),
        )
    else:
        sentence = ngettext(
            "Step {step:,} → {next:,}, from {count:,} example",
            "Step {step:,} → {next:,}, from {count:,} examples",
            len(batch),
        )
    listed = ", ".join(f"{row + 1:,}" for row in batch[:_MOST_LISTED])
    return sentence.format(step=number, next=number + 1, rows=listed, count=len(batch))
