"""The rest of the home page: a card for each page, with a thumbnail drawn from its own runs, and the lessons."""

from functools import cache
from html import escape
from itertools import groupby

import numpy as np

from gdviz.course.lessons import course
from gdviz.course.slide_view import progress_key
from gdviz.course.slides import Slide, with_position
from gdviz.exports.svg import image, thumbnail
from gdviz.i18n import _
from gdviz.page_parts.blocks import Block, Heading, Markup
from gdviz.page_parts.page import Page
from gdviz.page_parts.run_set import build_runs, picture_of
from gdviz.pages.catalogue import PAGES
from gdviz.scenes.scene import panel_of
from gdviz.settings.run_settings import PRESENT


def contents() -> list[Block]:
    """Links are relative, and the player follows them itself, so they work in every host."""
    cards = "".join(map(_card, PAGES[1:]))
    openings = [slide for slide in course() if slide.number == 1]
    first = openings[0]
    everything = with_position(first.page.address(first.saved.with_values({PRESENT.name: True})), first.position)
    listed = "".join(_unit(name, list(slides)) for name, slides in groupby(openings, lambda slide: slide.unit))
    heading = Heading(_("Lessons: predict, then watch")).html() + _link(everything, _("Present all lessons"))
    start, carry_on = _("Start the course"), _("Continue the course")
    onward = "".join(  # The player shows only the first that is unfinished.
        f'<div data-lesson="{progress_key(slide)}">{_link(slide.address, start if slide is first else carry_on)}</div>'
        for slide in openings
    )
    parts = {"onward": onward, "cards": cards, "lessons-heading": heading, "lessons": listed}
    return [Markup("".join(f'<div class="gd-{kind}">{inner}</div>' for kind, inner in parts.items()))]


def _unit(name: str, openings: list[Slide]) -> str:
    """The player ticks each lesson that this browser has finished, by its key."""
    items = "".join(
        f'<li data-lesson="{progress_key(slide)}">{_link(slide.address, _(slide.title))}</li>' for slide in openings
    )
    heading = f"<h3>{escape(_(name))}</h3>" if name else ""
    return f"<section>{heading}<ol>{items}</ol></section>"


def _card(page: Page) -> str:
    text = f"<b>{escape(_(page.title))}</b><span>{escape(_(page.invitation))}</span>"
    return f'<a class="gd-card" href="{page.name}">{_thumbnail(page)}{text}</a>'


def _link(address: str, text: str) -> str:
    return f'<a href="{escape(address[1:])}">{escape(text)}</a>'


@cache
@np.errstate(all="ignore")
def _thumbnail(page: Page) -> str:
    """The page's first plot or, if it compares runs, their paths."""
    run_set = build_runs(page, page.defaults, {})
    picture = picture_of(run_set)
    plot = page.landscape(run_set, picture) if len(run_set.configs) > 1 else page.plots(run_set, picture)[0]
    return image(thumbnail(picture.tracks, panel_of(plot, (), dragging=True)))
