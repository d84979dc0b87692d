"""What a state looks like: the controls round the plots, the scene, and the tables beneath."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

import numpy as np

from gdviz.analysis.run import Run
from gdviz.checks import InputError
from gdviz.glossary import with_glossary
from gdviz.i18n import _, ngettext
from gdviz.jobs import Progress, quietly
from gdviz.page_parts import controls
from gdviz.page_parts.blocks import Block, Button, Control, Option, control, setting_to
from gdviz.page_parts.file_report import file_report, reading_choices
from gdviz.page_parts.run_set import RunSet, first_steps, picture_of
from gdviz.page_parts.uploads import NoUploadError, Uploads
from gdviz.pages.catalogue import read_address
from gdviz.scenes.picture import Picture, Plot
from gdviz.scenes.scene import make_scene, report_on
from gdviz.scenes.types import Scene, Span
from gdviz.settings import run_settings
from gdviz.settings.data_settings import DATA, DIGEST, FILE, uses_data
from gdviz.settings.kinds import write
from gdviz.settings.setting import Part, Settings
from gdviz.state import State
from gdviz.tables import limits


class PageView(TypedDict):
    """Everything round the plots."""

    name: str
    title: str
    lead: list[Span]
    bare: bool
    offers_fixes: bool
    present: bool
    bar: list[Control]
    most_bytes: int  # The largest file it takes, or 0 if it takes none.
    has_rows: bool  # It is fitting rows, which can be saved with their predictions.
    pasting: bool  # It is waiting for data.
    reading_choices: list[Button]  # The answers to a question that the file has raised.
    undo: Button | None  # Brings back what the last action dropped.
    chips: list[Button]
    compare: list[Button]
    sliders: list[Control]
    titles: dict[str, list[Control]]


@dataclass(frozen=True)
class Staging:
    """How the plots are to differ from the page's usual ones."""

    hides_answers: bool = False
    only_start: bool = False
    plots: Callable[[Picture, Sequence[Plot]], Sequence[Plot]] = lambda _picture, plots: plots


@np.errstate(all="ignore")  # A diverging run overflows on its way off the plot.
def draw(
    run_set: RunSet,
    progress: Progress = quietly,
    have: Collection[str] = (),
    dragging: bool = False,
    aspect: float = 0,
    staging: Staging | None = None,
) -> tuple[Picture, Scene]:
    """The scene of a page's runs. While `dragging`, long runs are cut short."""
    staging = staging or Staging()
    shown = run_set
    if staging.only_start or dragging:
        shown = first_steps(run_set, 0 if staging.only_start else run_set.page.drag_effort)
    picture = replace(picture_of(shown, progress, staging.hides_answers, aspect), dragging=dragging)
    scene = make_scene(picture, staging.plots(picture, run_set.page.plots(run_set, picture)), have, dragging)
    if shown.focus.steps < run_set.focus.steps:
        text = ngettext(
            "This is the first {shown:,} step. Release to see all {steps:,}.",
            "These are the first {shown:,} steps. Release to see all {steps:,}.",
            shown.focus.steps,
        ).format(shown=shown.focus.steps, steps=run_set.focus.steps)
        scene["verdict"] = {"status": "", "text": [{"text": text}], "at": 0}
    run_set.page.adjust_scene(run_set, picture, scene)
    return picture, scene


def page_view(
    state: State, run_set: RunSet | None, picture: Picture | None, failure: InputError | None = None
) -> PageView:
    """There is no `run_set` when the settings give nothing to run, and no `picture` until it has been run."""
    page, settings = state.page, state.settings
    return {
        "name": page.name,
        "title": _(page.title),
        "lead": with_glossary(_(page.lead_for(run_set))),
        "bare": page.bare,
        "offers_fixes": page.offers_fixes,
        "present": settings[run_settings.PRESENT],
        "bar": [_with_files(one, state) for one in controls.bar(page, settings, run_set)],
        "most_bytes": limits.MAX_MEGABYTES * 2**20 if uses_data(settings) or page.bare else 0,
        "has_rows": bool(run_set and run_set.spec.dataset),
        "pasting": isinstance(failure, NoUploadError),
        "reading_choices": reading_choices(failure),
        "undo": Button(label=_("Undo"), action={"kind": "open", "address": state.undo}) if state.undo else None,
        "chips": controls.chips(page, settings, run_set),
        "compare": _compare(settings, picture) if picture and run_settings.PINS in settings else [],
        "sliders": sliders_of(run_set, picture) if run_set or not failure else _boxes(settings, failure),
        "titles": controls.in_titles(run_set, picture) if run_set and picture else {},
    }


def sliders_of(run_set: RunSet | None, picture: Picture | None) -> list[Control]:
    marks = report_on(picture).marks if run_set and picture and not (picture.asking or run_set.page.bare) else {}
    return controls.sliders(run_set, marks) if run_set else []


def _boxes(settings: Settings, failure: InputError) -> list[Control]:
    """With nothing to run, a slider has no range. Its setting may be the cause, so it can still be typed."""
    sliders = [one for one in settings.deciding(Part.PROBLEM) if one.slider and settings.applies(one)]
    return [] if isinstance(failure, NoUploadError) else [control(one, settings) for one in sliders]


def beneath(state: State, uploads: Uploads, run_set: RunSet | None, runs: Sequence[Run]) -> list[Block]:
    """The tables and notes under the player."""
    tables = state.page.tables(run_set, runs) if run_set and runs else []
    return [*tables, *file_report(state.settings, uploads, run_set)]


def _with_files(menu: Control, state: State) -> Control:
    """If it is the menu of data, the tab's own files are added to it."""
    if menu["name"] != DATA.name:
        return menu
    names = {digest: read_address(address)[1][FILE] for digest, address in state.files.items()}
    if state.settings[DIGEST]:
        names[state.settings[DIGEST]] = state.settings[FILE]
    files = [
        Option(value=digest, label=name, action={"kind": "file", "digest": digest, "name": name})
        for digest, name in names.items()
    ]
    return {**menu, "options": menu["options"] + files, "value": state.settings[DIGEST] or menu["value"]}


def _compare(settings: Settings, picture: Picture) -> list[Button]:
    pins = settings[run_settings.PINS]
    buttons = [
        Button(label=_("Pin this run"), action={"kind": "pin"}),
        Button(label=_("Compare three learning rates"), action={"kind": "three_rates"}),
    ]
    for i, entry in enumerate(picture.pinned):
        rest = {run_settings.PINS.name: write(pins[:i] + pins[i + 1 :])}
        buttons.append(Button(label=_("Remove “{title}”").format(title=entry.title), action=setting_to(rest)))
    if len(pins) > 1:
        buttons.append(Button(label=_("Remove all"), action=setting_to({run_settings.PINS.name: ""})))
    return buttons
