"""A NumPy script that repeats runs, to within rounding."""

import io
import textwrap
import zipfile
from collections.abc import Sequence

import numpy as np

from gdviz.analysis.run import Run
from gdviz.checks import Array
from gdviz.exports import loops
from gdviz.exports.problem_code import source_of
from gdviz.i18n import N_, _

MOST_NUMBERS = 2000  # A longer array goes in a file beside the script.
_IMPORTS = (  # Each with the text that calls for it. Copied source names types that the script does not import.
    ("from __future__ import annotations", ") -> "),
    ("import itertools", "itertools."),
    ("import numpy as np", "np."),
)
_DOCSTRING = N_(
    "Gradient descent, as run in gdviz. Prints where each run ends.\n\n"
    "The numbers agree with the app's to within rounding. A run that never settles can magnify the rounding."
)


def script_file(runs: Sequence[tuple[str, Run]]) -> tuple[str, bytes]:
    """The name and content of run.py, or of a zip of it with its data. A title is only ever a quoted string."""
    blocks, files, arrays = list[str](), dict[str, Array](), dict[str, Array]()
    defined: list[str] = []  # The blocks that the last run used, which the next need not repeat.
    for title, run in runs:
        source = source_of(run.problem, bool(run.plan.batch_size))
        new = {name: array for name, array in source.arrays if not np.array_equal(array, arrays.get(name, ()))}
        if new:
            blocks.append("\n".join(f"{name} = {_array(name, array, files)}" for name, array in new.items()))
            arrays, defined = arrays | new, []
        loop = loops.loop(run)
        needed = [*source.setup, source.gradient, *loops.definitions(run)]
        needed += [code for call, code in (("loss(", source.loss), ("hessian(", source.hessian)) if call in loop]
        end = "to_params(p)" if run.problem.point_names != run.problem.names else "p"
        blocks += [block for block in needed if block not in defined]
        blocks.append(f"{loop}\nprint({title + ':'!a}, {end}.tolist())")
        defined = needed
    code = "\n\n\n".join(blocks)
    imports = [line for line, use in _IMPORTS if use in code]
    script = "\n\n".join([f'"""{_(_DOCSTRING)}\n"""', *imports, code + "\n"]).encode()
    if not files:
        return "run.py", script
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("run.py", script)
        for name, array in files.items():
            with archive.open(name, "w", force_zip64=True) as part:
                np.save(part, array)
    return "run.zip", packed.getvalue()


def _array(name: str, array: Array, files: dict[str, Array]) -> str:
    """Source for an array. One that is too long to write out is added to `files`."""
    if array.size > MOST_NUMBERS:
        files[file := f"{name}{len(files) + 1}.npy"] = array
        return f'np.load(__file__.removesuffix("run.py") + "{file}")'
    items = repr(array.tolist())[1:-1]
    if len(items) > 90:
        items = "\n" + textwrap.indent(textwrap.fill(items, 110, break_on_hyphens=False), "    ") + "\n"
    return f"np.array([{items}])"
