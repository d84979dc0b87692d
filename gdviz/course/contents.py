"""The rest of the home page: a card for each page, with a sketch drawn from its own runs, and the lessons."""

import base64
from functools import cache
from html import escape
from itertools import groupby

import numpy as np

from gdviz.checks import Array
from gdviz.course.beats import Beat
from gdviz.course.lessons import course
from gdviz.course.showing import progress_key
from gdviz.topics.blocks import Block, Heading, Markup
from gdviz.topics.catalogue import TOPICS
from gdviz.topics.common import PRESENT
from gdviz.topics.race import descend_all, line_up
from gdviz.topics.topic import Topic
from gdviz.words import app as words

_COLOURS = ("#d9620f", "#2b8fd0", "#0f9f78")
_GREY, _SIZE = "#8a97a8", np.array([240, 80])


def contents() -> list[Block]:
    """Links are relative, and the player follows them itself, so they work in every host."""
    cards = "".join(map(_card, TOPICS[1:]))
    openings = [beat for beat in course() if beat.number == 1]
    everything = openings[0].topic.address(openings[0].settings.with_values({PRESENT.name: True}))
    listed = "".join(_unit(name, list(beats)) for name, beats in groupby(openings, lambda beat: beat.unit))
    heading = Heading(words.LESSONS).html() + _link(everything, words.PRESENT_ALL)
    onward = "".join(  # The player shows only the first that is unfinished.
        f'<div data-lesson="{progress_key(beat)}">{_link(beat.address, words.ONWARD[i > 0])}</div>'
        for i, beat in enumerate(openings)
    )
    parts = {"onward": onward, "cards": cards, "lessons-heading": heading, "lessons": listed}
    return [Markup("".join(f'<div class="gd-{kind}">{inner}</div>' for kind, inner in parts.items()))]


def _unit(name: str, openings: list[Beat]) -> str:
    """The player ticks each lesson that this browser has finished, by its key."""
    items = "".join(
        f'<li data-lesson="{progress_key(beat)}">{_link(beat.address, beat.title)}</li>' for beat in openings
    )
    return f"<section>{f'<h3>{escape(name)}</h3>' * bool(name)}<ol>{items}</ol></section>"


def _card(topic: Topic) -> str:
    text = f"<b>{escape(topic.title)}</b><span>{escape(topic.invitation)}</span>"
    return f'<a class="gd-card" href="{topic.name}">{_sketch(topic)}{text}</a>'


def _link(address: str, text: str) -> str:
    return f'<a href="{escape(address[1:])}">{escape(text)}</a>'


@cache
def _sketch(topic: Topic) -> str:
    """An <img> of the ground in grey and the paths in colour."""
    sketch = topic.sketch(descend_all(line_up(topic, topic.defaults, {}).racers))
    everything = np.vstack([*sketch.ground, *sketch.paths, sketch.dots])

    def placed(points: Array) -> Array:
        share = (points - everything.min(axis=0)) / np.ptp(everything, axis=0)
        return (4 + abs([0, 1] - share) * (_SIZE - 8)).round(1)

    def line(points: Array, colour: str, width: float) -> str:
        listed = " ".join(f"{x},{y}" for x, y in placed(points))
        return f'<polyline points="{listed}" fill="none" stroke="{colour}" stroke-width="{width}"/>'

    shapes = [line(points, f"{_GREY}99", 1) for points in sketch.ground]
    shapes += [f'<circle cx="{x}" cy="{y}" r="1.8" fill="{_GREY}"/>' for x, y in placed(sketch.dots)]
    shapes += [line(points, colour, 1.8) for points, colour in zip(sketch.paths, _COLOURS, strict=False)]
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_SIZE[0]} {_SIZE[1]}">{"".join(shapes)}</svg>'
    return f'<img alt="" src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}">'
