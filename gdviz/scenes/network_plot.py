"""The network itself: its weights as lines, what each unit responds to, and each layer's error signal."""

from itertools import pairwise

import numpy as np

from gdviz.analysis.training import MEASURED_ROWS
from gdviz.cache import Key
from gdviz.checks import Array
from gdviz.fits.network import Network
from gdviz.i18n import _
from gdviz.number_format import format_number
from gdviz.numerics.features import sample
from gdviz.scenes import plotly_parts
from gdviz.scenes.data_plot import linear_blend
from gdviz.scenes.picture import Picture, Plot
from gdviz.scenes.plotly_parts import pack, pack_bits, pack_near
from gdviz.scenes.tracks import CORNERS, Columns, Place, Track
from gdviz.scenes.types import Mark

MOST_DRAWN = 8  # Units of one layer.
_SIZES = {0.02: 0.6, 0.4: 1.3, 1.2: 2.4, 3.0: 4.0}  # The least size of weight for each width of line.
_KNOTS, _PIXELS = 7, 20  # Along each side of a unit's square.
_TINT = 8  # The shade that a unit's largest response gets.
_BARS = (-0.45, -0.05)  # The heights that the error signal's bars span.
_DECADES = np.arange(-4, 3, 2)  # The powers of ten over those heights, beside the loss of a constant prediction.
_POSITIVE, _NEGATIVE = "@run0", "@run1"


def network_plot(picture: Picture, network: Network) -> Plot:
    """Layer k stands at x = k, and its units between heights 0 and 1. Error signals are bars beneath."""
    track, sizes = picture.focus, network.model.sizes
    counts = [min(size, MOST_DRAWN) for size in sizes]
    heights = [1 - (np.arange(count) + 0.5) / count for count in counts]
    half_height = 0.42 / max(*counts[1:], 4)
    half_width = min(1.1 * half_height * len(sizes), 0.25)
    boxes = [
        [np.array([[x - half_width], [y - half_height], [x + half_width], [y + half_height]]) for y in heights[x]]
        for x in range(1, len(sizes))
    ]
    rows, layers = sample(network.rows, MEASURED_ROWS), np.arange(1.0, len(sizes))
    points = track.points[picture.frames]
    norms = np.array([network.layer_gradients(point, rows) for point in points])
    powers = 10 ** (np.round(np.log10(network.surface.baseline_loss or 1)) + _DECADES)

    def bar_height(values: Array) -> Array:
        return np.interp(np.log(np.nan_to_num(values) + 1e-300), np.log(powers[[0, -1]]), _BARS)

    bars: Place = {"x": layers[None], "y": np.array(_BARS[:1]), "y2": pack_near(bar_height(norms), _BARS)}
    marks = [*_weights(track, points, network, heights, half_width), *_responses(track, points, network, boxes)]
    marks.append(track.mark("segment", {**bars, "x2": bars["x"]}, colour="@slope", width=14))

    def still(background: Columns) -> list[Mark]:
        corners = np.concatenate([np.append(box[[0, 1, 2, 1, 2, 3, 0, 3, 0, 1]], [np.nan] * 2) for box in every_box])
        inputs = {"x": np.array([-0.04]), "y": heights[0][None]}
        return [
            background.mark("line", {"x": corners[None, ::2], "y": corners[None, 1::2]}, colour="@soft", width=1),
            background.mark("point", inputs, colour="@ink", size=5),
        ]

    every_box = [box for layer in boxes for box in layer]
    names = [_("inputs"), *(_("layer {number}").format(number=i) for i in range(1, len(layers))), _("output")]
    x_axis = plotly_parts.axis("", -0.2, len(layers) + half_width + 0.08)
    x_axis |= {"tickvals": list(range(len(sizes))), "ticktext": names, "showgrid": False}
    y_axis = plotly_parts.axis(_("bars: error signal"), _BARS[0], 1.02)
    y_axis |= {"tickvals": bar_height(powers).tolist(), "ticktext": [format_number(power, 1) for power in powers]}
    notes = [_("lines: weights"), _("squares: each unit's output over x")]
    if sizes[0] > 2:
        notes.append(_("only the first two features vary"))
    if max(sizes) > MOST_DRAWN:
        notes.append(_("at most {most} units of a layer are drawn").format(most=MOST_DRAWN))
    layout, key = {"xaxis": x_axis, "yaxis": y_axis}, Key.of(plot="network", sizes=sizes)
    plot = Plot("landscape", _("Network"), layout, key, key, marks, still, note=" · ".join(notes), weight=1.6)
    meaning = _(
        "What backpropagation passes back: the gradient of one example's loss with respect to a layer's weighted sums. "
        "These are its typical sizes, from the first layer to the output."
    )
    plot.fields = [track.field(_("error signal by layer"), meaning, norms)]
    return plot


def _weights(track: Track, points: Array, network: Network, heights: list[Array], half_width: float) -> list[Mark]:
    """A mark has one width and colour, so each weight is shown by the mark that suits it at that step."""
    lines, weights = [], []
    for x, ((W, __), (sources, units)) in enumerate(zip(network.model.layers(points), pairwise(heights), strict=True)):
        lines += [(x + (half_width if x else 0), y, x + 1 - half_width, y2) for y2 in units for y in sources]
        weights.append(W[:, : len(units), : len(sources)].reshape(len(W), -1))
    place, values = dict(zip(CORNERS, np.transpose(lines)[:, None], strict=True)), np.hstack(weights)
    levels = np.sign(values) * np.digitize(abs(values), list(_SIZES))
    return [
        track.mark(
            "segment", {**place, "only": pack_bits(levels == sign * level)}, colour=colour, width=width, opacity=0.7
        )
        for level, width in enumerate(_SIZES.values(), 1)
        for sign, colour in ((1, _POSITIVE), (-1, _NEGATIVE))
    ]


def _responses(track: Track, points: Array, network: Network, boxes: list[list[Array]]) -> list[Mark]:
    """Each unit's output over the range of the data, less its output when its weighted sum is zero."""
    inputs, marks = network.inputs, []
    grid = np.tile(inputs.mean(axis=0), (_KNOTS, _KNOTS, 1))
    for column, side in zip(range(inputs.shape[1]), np.meshgrid(*[np.linspace(0, 1, _KNOTS)] * 2), strict=False):
        grid[..., column] = inputs[:, column].min() + side * np.ptp(inputs[:, column])
    *hidden, output = network.model.outputs(points, grid.reshape(_KNOTS**2, -1))[1:]
    at_rest, blend = network.model.activation.function(np.zeros(1)), pack(linear_blend(_KNOTS, _PIXELS), "f4")
    for outputs, layer in zip([*(one - at_rest for one in hidden), output], boxes, strict=True):
        for unit, box in enumerate(layer):
            values = np.nan_to_num(outputs[:, unit])
            values = values / np.maximum(abs(values).max(axis=1, keepdims=True), 0.5) * _TINT
            place: Place = {
                **dict(zip(CORNERS, box, strict=True)),
                "values": pack_near(values, (-_TINT, _TINT), 0.1),
                "blend": blend,
            }
            marks.append(track.mark("shade", place, colour=_POSITIVE, below=_NEGATIVE, width=0.7))
    return marks
