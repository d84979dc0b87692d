"""Learning rate schedules: the factor that multiplies the learning rate at each step."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from gdviz.checks import Array, InputError, number, one_of, positive
from gdviz.i18n import N_, _


@dataclass(frozen=True)
class Schedule:
    """A constant rate, and the base of the others."""

    title = N_("Constant")

    def share(self, step: Array, total: int) -> Array:
        return np.ones_like(step)

    @property
    def longest(self) -> float:
        """The most steps that it has a factor for."""
        return np.inf


@dataclass(frozen=True)
class StepDecay(Schedule):
    """Multiply the rate by `factor` once in `every` steps (by default an eighth of the run)."""

    title = N_("Step decay")
    every: float | None = None
    factor: float = 0.5

    def __post_init__(self) -> None:
        number("factor", self.factor, 0, 1)
        _check_length("every", self.every)

    def share(self, step: Array, total: int) -> Array:
        return self.factor ** (step // (self.every or max(total // 8, 1)))


@dataclass(frozen=True)
class InverseDecay(Schedule):
    """rate / (1 + t/τ). The rate has halved after τ = `half_life` steps (by default a tenth of the run)."""

    title = N_("1/t decay")
    half_life: float | None = None

    def __post_init__(self) -> None:
        _check_length("half_life", self.half_life)

    def share(self, step: Array, total: int) -> Array:
        return 1 / (1 + step / (self.half_life or max(total / 10, 1)))


@dataclass(frozen=True)
class CosineDecay(Schedule):
    """rate × (1 + cos(πt/T)) / 2, which is zero after T = `steps` steps (by default the whole run)."""

    title = N_("Cosine decay")
    steps: float | None = None

    def __post_init__(self) -> None:
        _check_length("steps", self.steps)

    def share(self, step: Array, total: int) -> Array:
        return (1 + np.cos(np.pi * np.minimum(step / (self.steps or max(total, 1)), 1))) / 2


@dataclass(frozen=True)
class Warmup(Schedule):
    """rate × min(1, (t + 1) / steps), by default for a tenth of the run. The schedule `then` has the other steps."""

    title = N_("Warm-up")
    steps: float | None = None
    then: Schedule | None = None

    def __post_init__(self) -> None:
        _check_length("steps", self.steps)

    @property
    def longest(self) -> float:
        return (self.steps or 0) + (self.then or CONSTANT).longest

    def length(self, total: int) -> float:
        return self.steps or max(total // 10, 1)

    def share(self, step: Array, total: int) -> Array:
        length = self.length(total)
        later = (self.then or CONSTANT).share(np.maximum(step - length, 0), int(total - length))
        return np.where(step < length, np.minimum(1, (step + 1) / length), later)


@dataclass(frozen=True)
class Listed(Schedule):
    """A factor for each step, as a function gave them. The last one holds from then on."""

    title = N_("Custom schedule")
    factors: bytes = field(repr=False)  # An array's, in a form that can be compared and hashed.

    @property
    def longest(self) -> float:
        return len(np.frombuffer(self.factors))

    def share(self, step: Array, total: int) -> Array:
        return np.frombuffer(self.factors).take(step.astype(int), mode="clip")


def schedule_title(schedule: Schedule) -> str:
    """Its name in English, with that of whatever follows a warm-up."""
    if isinstance(schedule, Warmup) and schedule.then:
        is_cosine = isinstance(schedule.then, CosineDecay)
        return N_("Warm-up, then cosine decay") if is_cosine else N_("Warm-up, then another schedule")
    return schedule.title


def as_schedule(given: Schedule | Callable[[int], float] | str | None, steps: int) -> Schedule:
    """A schedule from itself, its name, or a function of the step number, which is called once for each step."""
    if isinstance(given, Warmup) and given.then is not None:
        return replace(given, then=as_schedule(given.then, steps - int(given.steps or 0)))
    if given is None or isinstance(given, Schedule):
        return given or CONSTANT
    if isinstance(given, str):
        return SCHEDULES[one_of("schedule", given, SCHEDULES)]
    if not callable(given) or isinstance(given, type):
        message = _("schedule must be an object such as gdviz.CosineDecay(), or a function of the step, not {value!r}.")
        raise InputError(message.format(value=given))
    return Listed(np.array([_factor(given, step) for step in range(max(steps, 1))]).tobytes())


def _factor(function: Callable[[int], float], step: int) -> float:
    try:
        factor = np.asarray(function(step)).item()
    except Exception as error:
        raise InputError(_("schedule failed at step {step} with {error!r}.").format(step=step, error=error)) from error
    return number(f"schedule({step})", int(factor) if isinstance(factor, bool) else factor, low=0)


def _check_length(name: str, value: float | None) -> None:
    if value is not None:
        positive(name, value)


CONSTANT = Schedule()
SCHEDULES = {
    "constant": CONSTANT,
    "step": StepDecay(),
    "inverse": InverseDecay(),
    "cosine": CosineDecay(),
    "warmup": Warmup(),
    "warmup_cosine": Warmup(then=CosineDecay()),
}
