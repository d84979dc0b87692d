"""Optimisers: rules that turn gradients into a direction to step against.

Each has two pure methods. `start` gives the state before any step; `update` takes a gradient and the
state and returns the direction and the next state. The loop then does p ← p − rate × direction.
"""

from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

import numpy as np

from gdviz.checks import LARGEST, Array, number
from gdviz.core.problem import Problem
from gdviz.i18n import N_

EPSILON = 1e-8  # Keeps a gradient of zero from being divided by zero.
ENOUGH = 1e-4  # A line search needs this share of the decrease that the gradient predicts.
FRACTION = (0, 0.999999)  # At 1, an average would never change.
HALVINGS = 60  # After so many, a step is lost in rounding.
_KEPT = N_("The fraction of the previous velocity that is kept at each step.")
_MEAN = N_("The decay factor of the moving average of gradients. Nearer 1, it averages over more steps.")
_SQUARES = N_("The decay factor of the moving average of squared gradients. Nearer 1, it averages over more steps.")


def constant(default: float, label: str, meaning: str, low: float = 0, high: float = LARGEST) -> Any:
    """Declare one of an optimiser's constants: a number from `low` to `high`."""
    return field(default=default, metadata={"label": label, "help": meaning, "range": (low, high)})


def fraction(default: float, label: str, meaning: str) -> Any:
    """Declare a constant that is at least 0 and less than 1, such as a decay rate."""
    return constant(default, label, meaning, *FRACTION)


@dataclass(frozen=True)
class Optimiser:
    """The base class. A new one needs a `name`, a `title` and an `update`."""

    name: ClassVar[str] = "custom"  # As it appears in a link.
    title: ClassVar[str] = N_("Custom optimiser")
    rule: ClassVar[tuple[str, ...]] = ()  # How the state changes, a line for each quantity.
    direction: ClassVar[str] = "g"  # What the rate multiplies. {point} stands for the parameters.
    stride: ClassVar[float | None] = None  # If the rate is a step length: a good one, as a share of the distance.
    usual_rate: ClassVar[float | None] = None  # Where one rate suits every problem.
    boldness: ClassVar[float] = 1.0  # Otherwise: its usual rate, against plain descent's.
    reads: ClassVar[str | None] = None  # What `steer` asks of the problem: "loss" or "curvature".
    effort: ClassVar[float] = 1.0  # How long its step takes, against a plain one.
    stacks: ClassVar[bool] = False  # True when it treats each number alone, so many runs can step as one array.
    weight_decay = 0.0  # If each step also shrinks the parameters: by this much, times the rate.

    def __post_init__(self) -> None:
        for each in fields(self):
            if "range" in each.metadata:
                number(each.name, getattr(self, each.name), *each.metadata["range"])

    def start(self, point: Array) -> Any:
        return np.zeros_like(point)

    def update(self, gradient: Array, state: Any) -> tuple[Array, Any]:
        return gradient, state

    def steer(self, direction: Array, problem: Problem, point: Array, rate: Array) -> Array:
        """Adjust the direction, for a method that uses more of the problem than its gradient."""
        return direction

    def terms(self, gradient: Array, state: Any, direction: Array) -> tuple[Array, ...]:
        """The value of each line of `rule`."""
        return state if isinstance(state, tuple) else (state,)

    @property
    def remembers(self) -> bool:
        """Whether a step depends on the gradients before it."""
        return type(self).update is not Optimiser.update

    @property
    def momentum(self) -> float:
        """The share of its velocity that it keeps from one step to the next."""
        return 0.0

    def on_a_bowl(self, pull: Any) -> tuple[Any, Any] | None:
        """On a quadratic, (a, b) if next error = a × error − b × previous error. `pull` is rate × curvature.

        The stability limit and the best rate follow from this. Without it, neither is quoted.
        """
        return None

    @property
    def is_linear(self) -> bool:
        """Whether its steps are known to be in proportion to the gradients, so that it has a stability limit."""
        return self.on_a_bowl(0.0) is not None

    def gain(self, state: Any, steps: int) -> Array | None:
        """If it scales each gradient: the factor that it will scale by, after so many more steps with zero gradient."""
        return None


@dataclass(frozen=True)
class Plain(Optimiser):
    """Step against the gradient itself."""

    name, title, stacks = "plain", N_("Plain descent"), True

    def on_a_bowl(self, pull: Any) -> tuple[Any, Any]:
        return 1 - pull, 0.0


@dataclass(frozen=True)
class Momentum(Optimiser):
    """Keep a velocity, so that steps which agree add up and steps which zigzag cancel."""

    name, title, stacks = "momentum", N_("Momentum"), True
    rule, direction = ("v ← β·v + g",), "v"
    beta: float = fraction(0.9, N_("Momentum β"), _KEPT)

    def update(self, gradient: Array, velocity: Array) -> tuple[Array, Array]:
        velocity = self.beta * velocity + gradient
        return velocity, velocity

    @property
    def momentum(self) -> float:
        return self.beta

    def on_a_bowl(self, pull: Any) -> tuple[Any, Any]:
        return 1 + self.beta - pull, self.beta


@dataclass(frozen=True)
class Nesterov(Momentum):
    """Momentum that looks one step ahead."""

    name, title = "nesterov", N_("Nesterov")
    direction = "(g + β·v)"

    def update(self, gradient: Array, velocity: Array) -> tuple[Array, Array]:
        velocity = self.beta * velocity + gradient
        return gradient + self.beta * velocity, velocity

    def on_a_bowl(self, pull: Any) -> tuple[Any, Any]:
        return (1 + self.beta) * (1 - pull), self.beta * (1 - pull)


@dataclass(frozen=True)
class AdaGrad(Optimiser):
    """Divide each parameter's gradient by the size of all its gradients so far."""

    name, title, stacks = "adagrad", N_("AdaGrad"), True
    stride = 0.3
    rule, direction = ("s ← s + g²",), "g / √s"

    def update(self, gradient: Array, squares: Array) -> tuple[Array, Array]:
        squares = squares + gradient * gradient
        return gradient / (np.sqrt(squares) + EPSILON), squares

    def gain(self, squares: Array, steps: int) -> Array:
        return 1 / (np.sqrt(squares) + EPSILON)


@dataclass(frozen=True)
class RMSProp(Optimiser):
    """AdaGrad that forgets old gradients, so its steps do not keep shrinking."""

    name, title, stacks = "rmsprop", N_("RMSProp"), True
    stride = 0.015
    rule, direction = ("s ← ρ·s + (1 − ρ)·g²",), "g / √s"
    decay: float = fraction(0.9, N_("RMSProp ρ"), _SQUARES)

    def update(self, gradient: Array, squares: Array) -> tuple[Array, Array]:
        squares = self.decay * squares + (1 - self.decay) * gradient * gradient
        return gradient / (np.sqrt(squares) + EPSILON), squares


@dataclass(frozen=True)
class Adam(Optimiser):
    """RMSProp with an average of the gradients too. Both begin at zero; m̂ and ŝ are bias-corrected."""

    name, title, stacks = "adam", N_("Adam"), True
    stride = 0.04
    rule = ("m ← β₁·m + (1 − β₁)·g", "s ← β₂·s + (1 − β₂)·g²", "m̂ ← m / (1 − β₁ᵗ)", "ŝ ← s / (1 − β₂ᵗ)")
    direction = "m̂ / √ŝ"
    beta1: float = fraction(0.9, N_("Adam β₁"), _MEAN)
    beta2: float = fraction(0.999, N_("Adam β₂"), _SQUARES)

    def start(self, point: Array) -> tuple[Array, Array, int]:
        return np.zeros_like(point), np.zeros_like(point), 0

    def update(self, gradient: Array, state: tuple[Array, Array, int]) -> tuple[Array, tuple[Array, Array, int]]:
        mean, squares, t = state
        t += 1
        mean = self.beta1 * mean + (1 - self.beta1) * gradient
        squares = self.beta2 * squares + (1 - self.beta2) * gradient * gradient
        size = np.sqrt(squares / (1 - self.beta2**t))
        return mean / (1 - self.beta1**t) / (size + EPSILON), (mean, squares, t)

    def terms(self, gradient: Array, state: tuple[Array, Array, int], direction: Array) -> tuple[Array, ...]:
        mean, squares, t = state
        return mean, squares, mean / (1 - self.beta1**t), squares / (1 - self.beta2**t)

    def gain(self, state: tuple[Array, Array, int], steps: int) -> Array | None:
        _, squares, t = state
        size = np.sqrt(squares * self.beta2**steps / (1 - self.beta2 ** (t + steps)))
        return (1 - self.beta1) / (1 + self.beta1) / (size + EPSILON)


@dataclass(frozen=True)
class AdamW(Adam):
    """Adam with decoupled weight decay: each step also takes rate × weight_decay of every parameter away."""

    name, title = "adamw", N_("AdamW")
    direction = "m̂ / √ŝ + wd·{point}"
    weight_decay: float = constant(0.01, N_("Weight decay"), N_("wd: how strongly each parameter is pulled towards 0."))

    def steer(self, direction: Array, problem: Problem, point: Array, rate: Array) -> Array:
        return direction + self.weight_decay * point

    def gain(self, state: tuple[Array, Array, int], steps: int) -> Array | None:
        return None if self.weight_decay else super().gain(state, steps)  # Weight decay moves it even with no gradient.


@dataclass(frozen=True)
class Newton(Optimiser):
    """Divide the gradient in each direction by the curvature. At rate 1 that jumps to the minimum of a quadratic.

    It goes to any stationary point, so to saddles and maxima too. Where there is no curvature, it takes no step.
    """

    name, title, reads = "newton", N_("Newton"), "curvature"
    usual_rate, effort = 1.0, 10.0
    rule, direction = ("d ← H⁻¹·g",), "d"

    def steer(self, direction: Array, problem: Problem, point: Array, rate: Array) -> Array:
        values, vectors = problem.curvature(point)
        return (vectors @ direction / np.where(values == 0, np.inf, values)) @ vectors

    def terms(self, gradient: Array, state: Any, direction: Array) -> tuple[Array, ...]:
        return (direction,)


@dataclass(frozen=True)
class LineSearch(Optimiser):
    """Backtracking line search: halve the step until the loss falls by enough. If it never does, take no step."""

    name, title, reads = "linesearch", N_("Line search"), "loss"
    boldness, effort = 10.0, 8.0
    rule, direction = (N_("t ← the first of 1, ½, ¼, … that lowers the loss enough"),), "t·g"

    def steer(self, direction: Array, problem: Problem, point: Array, rate: Array) -> Array:
        here, step = problem.loss_at(point), direction
        for __ in range(HALVINGS):
            promised = (rate * step) @ direction
            if here - promised == here:
                break
            if here - problem.loss_at(point - rate * step) >= ENOUGH * promised:
                return step
            step = step / 2
        return 0 * step

    def terms(self, gradient: Array, state: Any, direction: Array) -> tuple[Array, ...]:
        return (np.full_like(gradient, abs(direction).max() / (abs(gradient).max() or 1)),)


OPTIMISERS: list[type[Optimiser]] = [Plain, Momentum, Nesterov, AdaGrad, RMSProp, Adam, Newton, LineSearch, AdamW]
