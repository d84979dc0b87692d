"""Checking the examples that a fit is given."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from gdviz.checks import Array, InputError, numbers
from gdviz.i18n import _, ngettext

MAX_FEATURES = 100


class Examples:
    """A table x of features and a column y of targets. Names that are not given come from pandas, or are x and y."""

    def __init__(
        self, x: ArrayLike, y: ArrayLike, x_names: Sequence[str] | None = None, y_name: str | None = None
    ) -> None:
        self.x, self.y = _checked(numbers("x", x), numbers("y", y))
        count = self.x.shape[1]
        self.x_names = tuple(map(str, own_names(x) or numbered("x", count) if x_names is None else x_names))
        self.y_name = (own_names(y) or ["y"])[0] if y_name is None else y_name
        if len(self.x_names) != count:
            message = _("x_names needs one name for each column of x: {wanted}, not {given}.")
            raise InputError(message.format(wanted=count, given=len(self.x_names)))


def _checked(x: Array, y: Array) -> tuple[Array, Array]:
    if x.ndim == 1:
        x = x[:, None]
    if y.ndim == 2 and y.shape[1] == 1:
        y = y[:, 0]
    if x.ndim != 2 or y.ndim != 1:
        raise InputError(_("x must be a column or a table of numbers, and y a single column."))
    if len(x) != len(y):
        message = ngettext("x has {x:,} row but y has {y:,}.", "x has {x:,} rows but y has {y:,}.", len(x))
        raise InputError(message.format(x=len(x), y=len(y)))
    if len(y) < 2:
        raise InputError(_("A fit needs at least two examples."))
    if not 1 <= x.shape[1] <= MAX_FEATURES:
        message = _("A fit takes 1 to {most} features, not {count}.")
        raise InputError(message.format(most=MAX_FEATURES, count=x.shape[1]))
    return x, y


def numbered(letter: str, count: int) -> tuple[str, ...]:
    """x alone, or x1, x2 and so on."""
    return (letter,) if count == 1 else tuple(f"{letter}{i + 1}" for i in range(count))


def own_names(data: object) -> list[str]:
    """The names of a data frame's columns, or of a series. Numbers do not count as names."""
    is_table = getattr(data, "ndim", 2) == 2 and hasattr(data, "columns")
    names: list[Any] = list(getattr(data, "columns", ())) if is_table else [getattr(data, "name", None)]
    return names if all(isinstance(name, str) and name for name in names) else []


def new_inputs(x: ArrayLike, count: int) -> Array:
    """Inputs to predict from, with `count` features along the last axis."""
    new = numbers("x", x)
    if count == 1 and new.ndim < 2:
        new = new[..., None]
    if new.shape[-1:] != (count,):
        message = ngettext(
            "Each new input needs {count} number.", "Each new input needs {count} numbers, one for each feature.", count
        )
        raise InputError(message.format(count=count))
    return new


def new_examples(x: ArrayLike, y: ArrayLike, count: int) -> tuple[Array, Array]:
    """Inputs with `count` features, and a target for each."""
    inputs, targets = new_inputs(x, count), numbers("y", y).ravel()
    if inputs.shape[:-1] != targets.shape or not targets.size:
        raise InputError(_("x and y need the same number of rows, and at least one."))
    return inputs, targets
