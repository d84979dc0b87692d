"""What a tab shows: `gdviz.view`, with the changes that a lesson or an exercise makes. Hosts call these functions."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from html import escape

from gdviz import view
from gdviz.analysis.run import Run
from gdviz.checks import InputError
from gdviz.course import home_contents, homework, lessons, slide_view
from gdviz.course.slides import LESSON, WORK
from gdviz.course.state import CourseState
from gdviz.i18n import _
from gdviz.jobs import Progress, quietly
from gdviz.page_parts import controls
from gdviz.page_parts.blocks import Block, Button, Control, Controls, Heading, Markup, control
from gdviz.page_parts.run_set import RunSet
from gdviz.page_parts.uploads import Uploads
from gdviz.scenes.picture import Picture
from gdviz.scenes.types import Scene
from gdviz.settings.data_settings import GENERATOR
from gdviz.settings.run_settings import RATE


class CoursePageView(view.PageView):
    """Everything round the plots, with the lesson's caption and the page's experiments."""

    lesson: slide_view.SlideView | None
    experiments: list[Button]


def _is_asking(now: CourseState) -> bool:
    """Whether a question or an exercise is open, so that nothing may give its answer away."""
    return now.slide is not None and (now.slide.is_question or bool(now.slide.exercise))


def draw(
    now: CourseState,
    run_set: RunSet,
    progress: Progress = quietly,
    have: Collection[str] = (),
    dragging: bool = False,
    aspect: float = 0,
) -> tuple[Picture, Scene]:
    """The scene. A question shows no step at all, and an exercise has its goal in place of the verdict."""
    if (slide := now.slide) is None:
        return view.draw(run_set, progress, have, dragging, aspect)
    staging = view.Staging(_is_asking(now), slide.is_question, partial(slide_view.staged, slide, now.position, run_set))
    picture, scene = view.draw(run_set, progress, have, dragging, aspect, staging)
    if slide.is_question:
        scene["verdict"] = {"status": "", "text": [], "at": 0}
        scene["caption"] = picture.title  # The full one would describe a run of no steps.
    elif slide.exercise and scene["verdict"]["status"]:
        lacks = homework.shortfall(slide, run_set)
        met_before = lacks and any(homework.is_answer_to(slide, one) for one in now.position[WORK])
        kept = _("You met this goal earlier, and that answer is kept.") if met_before else ""
        text = " ".join(filter(None, [lacks, kept, slide_view.score(now.position)]))
        status = homework.NOT_MET if lacks else homework.MET
        scene["verdict"] = {"status": status, "label": _(status), "text": [{"text": text}], "at": 0}
    slide_view.trim_readout(slide, scene)
    return picture, scene


def page_view(
    now: CourseState, run_set: RunSet | None, picture: Picture | None, failure: InputError | None = None
) -> CoursePageView:
    """There is no `run_set` when the settings give nothing to run, and no `picture` until it has been run."""
    page, inner = view.page_view(now.inner, run_set, picture, failure), now.inner
    lesson = slide_view.caption(now.slide, now, picture) if now.slide else None
    is_as_taught = lesson and lesson["place"] is not None and not lesson["changed"]  # A fix would undo the lesson.
    page["offers_fixes"] &= not _is_asking(now) and not is_as_taught
    if run_set:
        page["sliders"] = sliders_of(now, run_set, picture)
    if _is_asking(now):
        page["titles"] = {}
    is_own_run = not lesson or lesson["changed"]  # Only then is there anything to lose.
    experiments = [
        Button(label=_(one.title), action={"kind": "open", "address": one.address, "replacing": is_own_run})
        for one in lessons.experiments().values()
        if one.page is inner.page
    ]
    return {**page, "lesson": lesson, "experiments": experiments}


def sliders_of(now: CourseState, run_set: RunSet | None, picture: Picture | None) -> list[Control]:
    """The sliders that the lesson allows. In an exercise, a setting with no slider gets a control of its own kind."""
    sliders, slide = view.sliders_of(run_set, picture), now.slide
    if run_set and slide and slide.exercise:
        named, settings = {one["name"]: one for one in sliders}, run_set.settings
        own = [named.get(name) or control(settings.declared[name], settings) for name in slide.changeable]
        return [{**one, "automatic": None} if "automatic" in one else one for one in own]
    if slide and slide.controls is not None:
        return [one for one in sliders if (RATE.name if "automatic" in one else one["name"]) in slide.controls]
    return sliders


def sidebar(now: CourseState, run_set: RunSet | None) -> list[Controls]:
    """The other settings. A lesson's generator and automatic values are left out, since they can be its answers."""
    groups = controls.sidebar(now.inner.page, now.inner.settings, run_set)
    if not now.position[LESSON]:
        return groups
    secret = {one.name for one in GENERATOR}
    groups = [
        replace(group, controls=[{**one, "placeholder": ""} for one in group.controls if one["name"] not in secret])
        for group in groups
    ]
    return [group for group in groups if group.controls]


def beneath(now: CourseState, uploads: Uploads, run_set: RunSet | None, runs: Sequence[Run]) -> list[Block]:
    """What stands under the player."""
    if now.inner.page.bare:
        return home_contents.contents()
    blocks = view.beneath(now.inner, uploads, run_set, [] if _is_asking(now) else runs)
    if (slide := now.slide) and slide.code and not slide.is_question:
        code = Markup(f'<pre class="gd-code" tabindex="0">{escape(slide.code)}</pre>')
        return [Heading(_("The same run in NumPy")), code, *blocks]
    return blocks
