"""Losses: how wrong a model's output z is for one example whose target is y."""

from abc import ABC, abstractmethod

import numpy as np

from gdviz.checks import Array, InputError
from gdviz.i18n import N_, _
from gdviz.numerics import NUDGE


class Loss(ABC):
    """A new loss needs only `value` and `derivative`. Each takes many examples at once."""

    name = N_("loss")  # For an axis or a column.
    title = ""  # The name of its mean, for a caption.
    classifies = False  # y is the number of a class. With two, z is the log odds that it is 1.
    convex = False
    smooth = True  # The derivative has no jump.
    bounded_derivative = False

    @abstractmethod
    def value(self, z: Array, y: Array) -> Array:
        """ℓ(z, y)."""

    @abstractmethod
    def derivative(self, z: Array, y: Array) -> Array:
        """∂ℓ/∂z."""

    def second_derivative(self, z: Array, y: Array) -> Array:
        """∂²ℓ/∂z². The default is a central difference."""
        h = NUDGE * np.maximum(abs(z - y), NUDGE * np.maximum(abs(z), 1))
        return (self.derivative(z + h, y) - self.derivative(z - h, y)) / (2 * h)

    def prediction(self, z: Array) -> Array:
        """What an output says about y: z itself or, for two classes, the probability σ(z)."""
        return np.exp(-np.logaddexp(0, -z)) if self.classifies else z

    def predicted_class(self, z: Array) -> Array:
        """For a loss that classifies, the number of the likeliest class. A probability of exactly ½ counts as 1."""
        return (z >= 0).astype(int)

    def scores(self, z: Array, y: Array) -> dict[str, float | None]:
        """Evaluation metrics for outputs z and targets y, by name. By default only a classifier has any."""
        if not self.classifies:
            return {}
        return {self.name: float(self.value(z, y).mean()), N_("accuracy"): float((self.predicted_class(z) == y).mean())}

    def check(self, y: Array) -> None:  # noqa: B027
        """Refuse targets that this loss cannot use."""


class Squared(Loss):
    """ℓ = (z − y)²."""

    title, convex = N_("mean squared error"), True

    def value(self, z: Array, y: Array) -> Array:
        return (z - y) ** 2

    def derivative(self, z: Array, y: Array) -> Array:
        return 2 * (z - y)


class Absolute(Loss):
    """ℓ = |z − y|. The derivative has the same size for any error, so an outlier has little effect."""

    title, convex, smooth, bounded_derivative = N_("mean absolute error"), True, False, True

    def value(self, z: Array, y: Array) -> Array:
        return abs(z - y)

    def derivative(self, z: Array, y: Array) -> Array:
        return np.sign(z - y)

    def second_derivative(self, z: Array, y: Array) -> Array:
        return np.zeros_like(z)

    def scores(self, z: Array, y: Array) -> dict[str, float | None]:
        return {N_("mean |error|"): float(self.value(z, y).mean())}


class Log(Loss):
    """ℓ = −log of the probability of the true class, where the probability that y is 1 is σ(z) = 1 / (1 + e⁻ᶻ)."""

    name = title = N_("log loss")
    classifies = convex = bounded_derivative = True

    def value(self, z: Array, y: Array) -> Array:
        """log(1 + eᶻ) − yz, arranged so that it cannot overflow."""
        return np.log1p(np.exp(-abs(z))) + (np.maximum(z, 0) - y * z)

    def derivative(self, z: Array, y: Array) -> Array:
        """σ(z) − y. Written with tanh, σ cannot overflow."""
        return 0.5 * np.tanh(0.5 * z) + 0.5 - y

    def second_derivative(self, z: Array, y: Array) -> Array:
        """σ(z) · (1 − σ(z))."""
        odds = np.exp(-abs(z))
        return odds / (1 + odds) ** 2

    def check(self, y: Array) -> None:
        if not ((y == 0) | (y == 1)).all():
            raise InputError(_("For logistic regression, every y must be 0 or 1."))
        if not np.ptp(y):
            message = _("Logistic regression needs examples of both classes, but every y is {y:g}.")
            raise InputError(message.format(y=y[0]))


class CrossEntropy(Loss):
    """Log loss for more than two classes. An example has a z for each class, and y is the number of its class."""

    name = title = N_("log loss")
    classifies = convex = bounded_derivative = True

    def value(self, z: Array, y: Array) -> Array:
        """log Σ eᶻ − z of the true class. Subtracting the largest z changes nothing, and prevents overflow."""
        z = z - z.max(axis=-1, keepdims=True)
        return np.log(np.exp(z).sum(axis=-1)) - z[..., np.arange(len(y)), y.astype(int)]

    def derivative(self, z: Array, y: Array) -> Array:
        """Each class's probability, less 1 for the true class."""
        return self.prediction(z) - (y[:, None] == np.arange(z.shape[-1]))

    def prediction(self, z: Array) -> Array:
        """softmax(z) = eᶻ / Σ eᶻ."""
        odds = np.exp(z - z.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)

    def predicted_class(self, z: Array) -> Array:
        return z.argmax(axis=-1)
