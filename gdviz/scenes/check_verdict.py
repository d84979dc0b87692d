"""What a check found, as the verdict and the rule of a scene."""

import numpy as np

from gdviz.analysis.checking import Check, WrongStep
from gdviz.glossary import with_glossary
from gdviz.i18n import N_, _, ngettext
from gdviz.number_format import digits_apart, format_apart, format_number, format_operand
from gdviz.scenes.types import Span, VerdictView


def verdict_of(found: Check, notes: list[str], code: str = "") -> VerdictView:
    """The finding, from the first frame on, with what was inferred and any faulty `code`."""
    text: list[Span] = with_glossary(found.finding)
    if notes:
        text += [{"text": " "}, {"text": _("How it was read"), "meaning": " ".join(notes), "colour": "@accent"}]
    if code:
        text.append({"text": f"\n{code}", "code": True})
    status = ""  # An uncertain finding has no status, since its first words say that it is uncertain.
    if found.ok is not None and not found.provisional:
        status = N_("right") if found.ok else N_("wrong")
    return {"status": status, "label": _(status), "text": text, "at": 0}


def shown_step(found: Check) -> WrongStep | None:
    """The step that is worth working out. A history of one array holds no real step."""
    return None if found.mistake == "same array" else found.working


def both_ways(found: Check, names: tuple[str, ...], colours: list[str]) -> list[list[Span]] | None:
    """The first wrong step as it should be and as it was, for the parameter that is furthest out."""
    if (step := shown_step(found)) is None:
        return None
    i = int(np.nan_to_num(abs(step.expected - step.theirs)).argmax())
    ends, gradients = format_apart(step.expected[i], step.theirs[i]), (step.gradient[i], step.their_gradient[i])
    digits = digits_apart(gradients[:1], gradients[1:], most=12)
    before = format_number(step.before[i], digits)

    def line(label: str, gradient: float, end: str, colour: str) -> list[Span]:
        working = f"{names[i]} ← {before} − {format_number(step.rate)} × {format_operand(gradient, digits)} = "
        if step.updates > 1:
            working = ngettext(
                "{name} after {updates:,} update from {before}: ",
                "{name} after {updates:,} updates from {before}: ",
                step.updates,
            ).format(name=names[i], updates=step.updates, before=before)
        return [{"text": working}, {"text": label.format(value=end), "colour": colour}]

    title = _("Step {step:,} is the first wrong one")
    if found.ok is None:
        title = _("Step {step:,} is not plain gradient descent")
    heading: Span = {"text": title.format(step=step.step), "colour": "@soft"}
    return [[heading], *map(line, (_("{value} expected"), _("{value} recorded")), gradients, ends, colours)]
