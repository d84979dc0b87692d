"""How a network's training ended. A network has no single optimum, so all of this is measured on the run itself.

Losses are compared with the baseline, which is the loss of the best prediction that ignores x.
"""

from functools import cached_property

import numpy as np

from gdviz.analysis.record import Record
from gdviz.checks import Array
from gdviz.fits.network import Network
from gdviz.numerics.features import sample

POOR = 0.25  # Above this share of the baseline, a fit is poor enough to look for a cause.
BLOWN_UP = 3  # A loss that ends so many times above both the baseline and its start has diverged.
SWING = 0.05  # A loss that climbs back by this share of the baseline in the last quarter is oscillating.
LEVEL, FAST = 0.01, 0.1  # Falls in the last quarter, as shares of the loss: less is level, and more is fast.
FEWEST_STEPS = 20  # A shorter run shows no trend.
FLAT = 0.1  # A unit is saturated where its derivative is below this share of its largest.
MOSTLY = 0.7  # The share of a layer that must be dead or saturated for the layer to be blamed.
VANISHED = 50  # How many times smaller than at the output the error signal must be at the first layer.
UNLEARNT = 0.9  # Vanishing gradients are blamed only while the loss is above this share of the baseline.
UNMOVED = 0.1  # And only if no weight of the first layer has changed by this much. Inputs are near 1 in size.
MEASURED_ROWS = 500


class Training:
    """The measurements of one run of a network."""

    def __init__(self, record: Record, network: Network) -> None:
        self.record, self.network = record, network
        self.baseline = self.network.surface.baseline_loss or 1.0
        self.recent = record.loss[-1 - record.steps // 4 :]
        self._rises = self.recent - np.minimum.accumulate(self.recent)  # Each loss above the lowest before it.
        self.loss = float(record.loss[-1] - self.network.penalty(record.points[-1]))
        self.is_poor = self.loss > POOR * self.baseline
        self.has_diverged = record.beyond is not None or record.loss[-1] > BLOWN_UP * max(record.loss[0], self.baseline)
        self._rows = sample(self.network.rows, MEASURED_ROWS)

    @cached_property
    def kind(self) -> str:
        """The first of the `TRAINING` endings that applies."""
        record, is_relu = self.record, self.network.activation == "relu"
        if self.has_diverged:
            return "diverged"
        if record.steps < FEWEST_STEPS:
            return "too short"
        if self.identical_layer:
            return "identical units"
        if self.is_poor and self.inactive(-1).max(initial=0) >= MOSTLY and not self.has_fallen(FAST):
            return "dead units" if is_relu else "saturated"
        if self._rises.max() > SWING * self.baseline:
            return "oscillating"
        moved = abs(self.network.model.layers(record.points[-1] - record.points[0])[0][0]).max()
        if self.loss > UNLEARNT * self.baseline and moved < UNMOVED and self.shrinkage > VANISHED:
            return "vanishing gradients"
        # At a small learning rate the fall is slight, but it is still a good part of the whole run's.
        steady = FAST * (record.loss[0] / record.loss[-1] - 1) if record.loss[-1] else 0
        return "still learning" if self.has_fallen(min(LEVEL, abs(steady))) else "levelled off"

    def has_fallen(self, share: float) -> bool:
        """Whether the loss fell by this share in the last quarter, and by more than its noise and its rounding."""
        noise = 2 * np.median(self._rises) + 1e-9 * self.baseline
        return bool(self.recent[0] - self.recent[-1] > max(share * self.recent[-1], noise))

    @cached_property
    def identical_layer(self) -> int:
        """The first hidden layer, counted from 1, whose units all began and ended with the same weights. Else 0."""
        for number, (W, b) in enumerate(self.network.model.layers(self.record.points[[0, -1]])[:-1], 1):
            if W.shape[1] > 1 and all(np.allclose(one, one[:, :1], rtol=1e-6, atol=1e-12) for one in (W, b)):
                return number
        return 0

    def inactive(self, step: int) -> Array:
        """For each hidden layer, the share of its ReLUs that are 0 on every example, or of its outputs saturated."""
        network, at, (function, derivative) = self.network, self.record.points[step], self.network.model.activation
        if network.activation == "relu":
            blocks = np.array_split(network.inputs, 1 + network.rows // MEASURED_ROWS)
            active = [[one.any(axis=1) for one in network.model.outputs(at, X)[1:-1]] for X in blocks]
            return np.array([np.mean(~np.any(layer, axis=0)) for layer in zip(*active, strict=True)])
        steepest, hidden = derivative(function(np.zeros(1))), network.model.outputs(at, network.inputs[self._rows])
        return np.array([np.mean(derivative(one) < FLAT * steepest) for one in hidden[1:-1]])

    @cached_property
    def shrinkage(self) -> float:
        """How many times smaller the error signal ∂ℓ/∂z is at the first layer than at the output."""
        sizes = self.network.layer_gradients(self.record.points[-1], self._rows)
        return float(sizes[-1] / max(sizes[0], 1e-300))


def training_of(record: Record) -> Training | None:
    """The measurements of a network's run, or None for any other run."""
    return Training(record, record.problem) if isinstance(record.problem, Network) else None
