"""Showing runs in whichever way suits the program that asks."""

import sys
import tempfile
import webbrowser
from html import escape
from importlib.util import find_spec
from pathlib import Path

from gdviz import view
from gdviz.exports.figure import Options, figure_of, framed
from gdviz.exports.svg import image, svg
from gdviz.i18n import _
from gdviz.page_parts.page import Page
from gdviz.page_parts.run_set import build_runs
from gdviz.pages.notebook import page_for
from gdviz.protocol import export
from gdviz.state import State


def show(*runs: object) -> None:
    """Play some runs together, or the result of `check`: under the cell in a notebook, and otherwise in a browser."""
    if (marimo := sys.modules.get("marimo")) and marimo.running_in_notebook():
        marimo.output.append(for_marimo(*runs))
    elif in_jupyter():
        from IPython.display import display

        still, *player = _outputs(page_for(*runs))
        display({"text/html": still, "text/plain": "\n".join(map(repr, runs))}, raw=True)
        display(*player)
    else:
        _in_a_browser(page_for(*runs))


def in_jupyter() -> bool:
    """Whether this is the kernel of a notebook, and not a script or a terminal."""
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


def for_marimo(*runs: object) -> object:
    marimo, (still, *player) = sys.modules["marimo"], _outputs(page_for(*runs))
    return marimo.vstack([marimo.Html(still), *player], gap=0)


def _outputs(page: Page) -> list[object]:
    """The picture, then the player if its library is here. They are two, since a lost widget has no fallback."""
    if not find_spec("anywidget"):
        return [still_html(page, _("To play and drag this picture, install the player with: pip install anywidget"))]
    from gdviz.hosts.notebook.widget import PlayerWidget

    return [
        still_html(page, _("This is the last frame. The player needs a kernel, and comes back when the cell is run.")),
        PlayerWidget(page),
    ]


def still_html(page: Page, hint: str) -> str:
    """The last frame and the verdict, in HTML that an untrusted notebook shows too. A live player hides it."""
    wanted = Options(caption=False)
    picture, scene = view.draw(framed(build_runs(page, page.defaults, {}), wanted))
    figure, verdict = figure_of(picture, scene, wanted), scene["verdict"]
    # A span with both a colour and a meaning only labels a tooltip, which a still picture cannot show.
    text = "".join(span["text"] for span in verdict["text"] if not (span.get("colour") and span.get("meaning")))
    rule = "<br>".join(escape("".join(span["text"] for span in line)) for line in scene["rule"])
    return (
        f'<div class="gd-{page.name}">{image(svg(figure), scene["caption"])}'
        f"<p><b>{escape(verdict['label'])}</b> {escape(text)}</p><p>{rule}</p>"
        f"<p><small>{escape(hint)}</small></p></div>"
    )


def _in_a_browser(page: Page) -> None:
    """The file is left behind, since the browser reads it after the script has ended."""
    __, content = export({"state": State(page, page.defaults).packed(), "kind": "html"}, {})
    with tempfile.NamedTemporaryFile(prefix="gdviz-", suffix=".html", delete=False) as file:
        file.writelines(content)
    if not webbrowser.open(Path(file.name).as_uri()):
        print(_("No browser could be opened. The page is {path}").format(path=file.name))
