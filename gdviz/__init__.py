"""Gradient descent you can watch, and that explains itself."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from gdviz.analysis.diagnosis import Report
from gdviz.api.run import Run, descend, diagnose
from gdviz.checks import InputError
from gdviz.core.optimisers import AdaGrad, Adam, AdamW, LineSearch, Momentum, Nesterov, Newton, RMSProp
from gdviz.core.parabola import Parabola
from gdviz.core.schedules import CosineDecay, InverseDecay, StepDecay, Warmup
from gdviz.fits.absolute_error import AbsoluteError
from gdviz.fits.least_squares import LeastSquares
from gdviz.fits.logistic import Logistic
from gdviz.fits.network import Network
from gdviz.formula.formula import Formula
from gdviz.formula.function import Function

if TYPE_CHECKING:
    from gdviz.api.check import check, watch
    from gdviz.api.figure import figure
    from gdviz.hosts.notebook.display import show
    from gdviz.tables.reader import read_table

__all__ = [
    "AbsoluteError",
    "AdaGrad",
    "Adam",
    "AdamW",
    "CosineDecay",
    "Formula",
    "Function",
    "InputError",
    "InverseDecay",
    "LeastSquares",
    "LineSearch",
    "Logistic",
    "Momentum",
    "Nesterov",
    "Network",
    "Newton",
    "Parabola",
    "RMSProp",
    "Report",
    "Run",
    "StepDecay",
    "Warmup",
    "check",
    "descend",
    "diagnose",
    "figure",
    "read_table",
    "show",
    "watch",
]


_LATER = {
    "check": "api.check",
    "figure": "api.figure",
    "read_table": "tables.reader",
    "show": "hosts.notebook.display",
    "watch": "api.check",
}


def __getattr__(name: str) -> Any:
    """Load the checker, the figures, the file readers and the player only for those who use them."""
    if name not in _LATER:
        raise AttributeError(f"module 'gdviz' has no attribute {name!r}")
    return getattr(import_module(f"gdviz.{_LATER[name]}"), name)


def load_ipython_extension(shell: Any) -> None:
    """Add `%%gdviz`, which runs a cell and checks its training loop. Importing gdviz in IPython does this."""
    shell.register_magic_function(lambda line, cell: __getattr__("watch")(shell.run_cell, cell), "cell", "gdviz")


if _shell := getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)():
    load_ipython_extension(_shell)
