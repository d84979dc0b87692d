"""The shape of a scene, as the player receives it."""

from typing import Any, Literal, NotRequired, TypedDict

Plotly = dict[str, Any]  # A piece of a Plotly figure. Colours are names such as "@ink", which the player fills in.
Changes = dict[str, str]  # Settings as typed, under their names.


class Packed(TypedDict):
    """An array in plotly.js's binary form. With a `step`, it holds levels counted from `low`."""

    dtype: str
    bdata: str
    shape: str
    low: NotRequired[float]
    step: NotRequired[float]


class Look(TypedDict, total=False):
    """How a mark is drawn."""

    colour: str
    below: str  # A shade's colour where its values are negative.
    shape: str
    width: float
    size: float
    opacity: float
    dash: bool
    ring: bool  # An outline, not filled.
    hold: bool  # It jumps from row to row, and does not glide.
    paused: bool  # Shown only while a step is being looked at.
    raised: int  # An arrow is drawn this many lines of text above its place.
    label: str
    rest: int  # The row at which a trail's label stops following its head.
    depth: float  # How far down a rule its label stands, as a share.
    leaves: str  # A trail ends where it first leaves the plot, and this is written there.
    tip: list[str]  # What hovering calls its x and y.


class Mark(Look):
    """Something drawn. Its places name columns of its track, which have a row for each kept step.

    Points with an `only` are drawn where its bits are set. A shade fills the box from (x, y) to (x2, y2): it has a
    small square of `values` to be multiplied by any `scale`, and each of its pixels along a side is a `blend` of those
    along that side. The largest of any squares called `rival0`, `rival1` and so on is taken from each pixel.
    """

    kind: Literal["trail", "ghost", "point", "cross", "line", "segment", "ties", "arrow", "rule", "tag", "shade"]
    track: str
    place: dict[str, str]


class Background(TypedDict):
    """The unmoving part of a plot: marks for the canvas, and traces for Plotly, which a drag may leave out."""

    columns: dict[str, Packed]
    marks: list[Mark]
    traces: NotRequired[list[Plotly]]


class Panel(TypedDict):
    """One plot."""

    name: str
    title: str
    note: str
    hint: str  # What can be done to it, which a saved picture leaves out.
    weight: float  # Its share of the width.
    layout: Plotly
    view: str  # While this stays the same, so does the visitor's zoom.
    key: str  # Names the background, which is left out if the player has it.
    background: NotRequired[Background]
    marks: list[Mark]
    click: NotRequired[str]  # The kind of gesture that a click makes.
    start: NotRequired[Mark]  # Where the start's handle goes.
    line: NotRequired[Mark]  # Where the two handles of a fitted line go.
    points: NotRequired[list[tuple[int, float, float]]]  # Points that can be dragged: row, x and y.


class Span(TypedDict):
    """A piece of text, perhaps with the colour of the mark that it means, or an explanation."""

    text: str
    colour: NotRequired[str]
    meaning: NotRequired[str]
    code: NotRequired[bool]


Field = tuple[Span, list[str]]  # A label in the readout, and the columns that hold its numbers.


class Readout(TypedDict):
    """A run's numbers: what each is called, and the columns it comes from."""

    track: str
    title: str
    colour: str
    shape: str
    step: str
    fields: list[Field]


class Timeline(TypedDict):
    """Clock readings at even intervals of play."""

    times: list[float]
    seconds: float


class VerdictView(TypedDict):
    """How the run in focus ended and why, to be shown once the clock reads `at`."""

    status: str  # In English, as a key.
    label: NotRequired[str]  # The status as it is shown.
    text: list[Span]
    at: float


class Scene(TypedDict):
    """Everything about some runs that the player draws."""

    run: str
    caption: str  # What was run, for saved pictures.
    panels: list[Panel]
    tracks: dict[str, dict[str, Packed]]
    runs: list[Readout]
    focus: int
    timeline: Timeline
    rule: list[list[Span]]
    verdict: VerdictView


class Worked(TypedDict):
    """One step with its numbers filled in: a row of cells for each parameter."""

    heading: str
    columns: list[str]
    rows: list[list[list[Span]]]
