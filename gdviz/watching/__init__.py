"""Running somebody's unchanged code on their own machine, and checking its training loop. No host imports this."""

import runpy
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from gdviz.analysis.checking import Check
from gdviz.checks import InputError
from gdviz.i18n import _
from gdviz.watching.judging import judge
from gdviz.watching.pytorch import TorchWatcher
from gdviz.watching.tracer import NOT_THEIRS, Tracer


def watch(function: Callable[..., object], /, *args: Any, **kwargs: Any) -> Check:
    """Call `function`, and check the training loop that it runs. If it raises, its traceback is printed."""
    if not callable(function):
        raise InputError(_("watch needs the function itself and then its arguments, as in watch(train, x, y)."))
    torch, raised = TorchWatcher(), False
    tracer = Tracer(torch.has_taken_over)
    try:
        with tracer:
            result = function(*args, **kwargs)
        raised = getattr(result, "error_in_exec", None) is not None  # IPython has shown a cell's traceback itself.
    except SystemExit:
        pass
    except (Exception, KeyboardInterrupt) as error:
        frames, raised = error.__traceback__, True
        while frames and frames.tb_frame.f_code.co_filename.startswith(NOT_THEIRS):
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
    finally:
        torch.detach()
    return torch.verdict() or judge(tracer, raised)


def watch_script(script: Path, arguments: Sequence[str] = ()) -> Check:
    """Run a script as `python script arguments` would, and check its training loop."""
    if not script.is_file() or script.suffix == ".ipynb":
        message = _("{file} is not a Python script. In a notebook, start the cell with %%gdviz.")
        raise InputError(message.format(file=script))
    before = sys.argv, sys.path
    sys.argv, sys.path = [str(script), *arguments], [str(script.resolve().parent), *sys.path]
    try:
        return watch(runpy.run_path, str(script), run_name="__main__")
    finally:
        sys.argv, sys.path = before
