"""Numbers as they are written in a sentence, and `fill`, which puts them in one."""

import math
from collections.abc import Iterable
from string import Formatter
from typing import Any

import numpy as np


def format_number(value: float, digits: int = 4) -> str:
    """Write a number to a few significant digits, with an exponent only where it helps."""
    rounded = float(f"{value:.{digits}g}") + 0.0
    text = f"{rounded:,.{max(digits, 10)}g}" if 10 ** min(digits, 4) <= abs(rounded) < 1e9 else f"{rounded:.{digits}g}"
    if 1e9 <= abs(rounded) < math.inf:
        text = np.format_float_scientific(rounded, trim="-")
    mantissa, _, exponent = text.partition("e")
    return (f"{mantissa}e{int(exponent)}" if exponent else mantissa).replace("-", "−")


def digits_apart(first: Iterable[float], second: Iterable[float], fewest: int = 4, most: int = 16) -> int:
    """The digits that it takes to tell two points apart as written. It is the `fewest` if fewer than `most` cannot."""
    return next((n for n in range(fewest, most) if format_point(first, n) != format_point(second, n)), fewest)


def format_apart(first: float, second: float, digits: int = 4) -> tuple[str, str]:
    """Write two numbers with as many more digits as it takes to tell them apart."""
    digits = digits_apart([first], [second], digits)
    return format_number(first, digits), format_number(second, digits)


def format_operand(value: float, digits: int = 4) -> str:
    """Write a number that follows an operator, in brackets if it is negative."""
    return f"({format_number(value, digits)})" if value < 0 else format_number(value, digits)


def format_point(values: Iterable[float], digits: int = 4, most: int = 4) -> str:
    """Write one coordinate bare and several in brackets, where only the coordinates have commas between them."""
    parts = [format_number(value, digits) for value in values]
    if len(parts) == 1:
        return parts[0]
    return f"({', '.join(part.replace(',', '') for part in parts[:most])}{', …' if len(parts) > most else ''})"


class _NumberFormatter(Formatter):
    def format_field(self, value: Any, spec: str) -> str:
        if isinstance(value, str):
            return value
        return f"{value:,}" if isinstance(value, int) else format_point(np.atleast_1d(value), int(spec or 4))


def fill(sentence: str, /, **values: Any) -> str:
    """Like `str.format`, but `{x}` writes a float or a point to four significant digits, and `{x:2}` to two."""
    return _NumberFormatter().format(sentence, **values)
