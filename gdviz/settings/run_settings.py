"""The settings that pages share. An optimiser's own constants are declared from its class."""

from collections.abc import Callable
from dataclasses import Field, fields, replace
from typing import Any, cast

from gdviz.analysis.plan import MAX_STEPS
from gdviz.core.optimisers import FRACTION, OPTIMISERS, Momentum, Optimiser
from gdviz.core.schedules import SCHEDULES, schedule_title
from gdviz.glossary import TERMS
from gdviz.i18n import N_
from gdviz.scenes.loss_plot import CURVES
from gdviz.settings.kinds import Choice, Number, Numbers, Overlay, Overlays, Switch, Text
from gdviz.settings.setting import Part, Setting, Settings, Slider

MOST_PINS = 4
SEEDS = Number(0, 2**32 - 1, whole=True)
OPTIMISER_TITLES = {kind.name: kind.title for kind in OPTIMISERS}
_SAMPLINGS = {"shuffle": N_("Shuffle each epoch"), "random": N_("Random, with replacement"), "in_order": N_("In order")}


def never(__: Settings) -> bool:
    """Always False: the predicate for a setting that is left out of links unless it is in use."""
    return False


def rate_setting(name: str, label: str, **more: Any) -> Setting[float | None]:
    """A learning rate. It means nothing for another optimiser or on another problem."""
    kind = Number(above_zero=True, blank=N_("auto"))
    depends_on = Part.AXES_MEANING | Part.METHOD
    return Setting(name, label, kind, None, depends_on=depends_on, help=TERMS["learning rate"], **more)


def own_rate(name: str, title: str, when: Callable[[Settings], bool] = lambda __: True) -> Setting[float | None]:
    """The learning rate of one run alone."""
    label = N_("{title} learning rate")
    return rate_setting(f"lr_{name}", label, run_title=title, when=lambda on: name in on[ROLES] and when(on))


def stepping_with(settings: Settings) -> set[str]:
    """The names of the optimisers in use."""
    return set(settings[ROLES]) | ({settings[OPTIMISER]} if OPTIMISER in settings else set())


def _constant(name: str, field: Field[Any]) -> Setting[float]:
    users = {kind.name for kind in OPTIMISERS if field in fields(kind)}
    default, (low, high) = cast(float, field.default), field.metadata["range"]
    if (low, high) == FRACTION:
        slider = Slider(0, 0.99, 0.01) if default < 0.99 else Slider(0.9, 0.999, 0.001)
    else:
        reach = max(2 * abs(default), 1)
        slider = Slider(max(low, default - reach), min(high, default + reach), reach / 100)
    return Setting(
        name, field.metadata["label"], Number(low, high), default, help=field.metadata["help"],
        group=N_("Optimiser"), slider=slider, when=lambda settings: bool(users & stepping_with(settings)),
    )  # fmt: skip


def _all_constants() -> dict[Field[Any], Setting[float]]:
    """An inherited constant is one setting. Another constant of the same name gets its optimiser's name in front."""
    found: dict[Field[Any], Setting[float]] = {}
    for kind in OPTIMISERS:
        for field in fields(kind):
            if field.metadata and field not in found:
                is_taken = any(one.name == field.name for one in found.values())
                found[field] = _constant(f"{kind.name}_{field.name}" if is_taken else field.name, field)
    return found


def constants_of(kind: type[Optimiser]) -> dict[str, Setting[float]]:
    """The setting for each of an optimiser's constants, under the constant's own name."""
    declared = [field for field in fields(kind) if field.metadata]
    return {field.name: _CONSTANTS.get(field) or _constant(field.name, field) for field in declared}


def _sampled(settings: Settings) -> bool:
    return settings[BATCH_SIZE] is not None or ROLES in settings


# fmt: off
RATE = rate_setting("lr", N_("Learning rate"))
START: Setting[tuple[float, ...] | None] = Setting(
    "start", N_("Start"), Numbers(), None, depends_on=Part.AXES_MEANING, group=N_("Run"), chip=False,
    help=N_("One number for each parameter. Or click the plot."))
STEPS: Setting[int | None] = Setting(
    "steps", N_("Steps"), Number(0, MAX_STEPS, whole=True, blank=N_("auto")), None, depends_on=Part.AXES_MEANING,
    group=N_("Run"),
    help=N_("How many updates to make. If it is empty, there are enough for the automatic learning rate."))
TOL: Setting[float | None] = Setting(
    "tol", N_("Stopping rule (tol)"), Number(low=0, blank=N_("off")), None, group=N_("Run"),
    help=N_("Stop after the first step that changes the loss by less than this."))
SCHEDULE = Setting(
    "schedule", N_("Schedule"), Choice({name: schedule_title(one) for name, one in SCHEDULES.items()}), "constant",
    group=N_("Run"),
    help=N_("How the learning rate changes as the run goes on."))

OPTIMISER = Setting(
    "optimiser", N_("Optimiser"), Choice(OPTIMISER_TITLES), OPTIMISERS[0].name, Part.METHOD, group=N_("Optimiser"),
    help=N_("The rule that turns a gradient into a step."))
_CONSTANTS = _all_constants()
CONSTANTS = list(_CONSTANTS.values())
BETA = constants_of(Momentum)["beta"]
BATCH_SIZE: Setting[int | None] = Setting(
    "batch_size", N_("Batch size"), Number(1, 10**7, whole=True, blank=N_("all")), None, slider=Slider(1, 10**7),
    help=N_("How many examples each step uses."))
SAMPLING = Setting(
    "sampling", N_("Sampling"), Choice(_SAMPLINGS), "shuffle", group=N_("Batches"), when=_sampled,
    help=N_("How the examples of each batch are chosen."))
SEED = Setting("seed", N_("Seed"), SEEDS, 0, group=N_("Batches"), when=_sampled,
    help=N_("Another seed chooses other batches."))
NOISE = Setting("gradient_noise", N_("Gradient noise"), Number(low=0), 0.0, group=N_("Run"),
    help=N_("The standard deviation of random noise added to each gradient, as in stochastic gradient descent."))
NOISE_SEED = replace(SEED, group=N_("Run"), when=lambda settings: settings[NOISE] > 0,
    help=N_("Another seed gives other noise."))

# A page that compares several runs replaces these two by its own.
ROLES: Setting[tuple[str, ...]] = Setting(
    "racers", N_("Runs to compare"), Text(0), (), group=N_("Comparison"), chip=False,
    help=N_("The methods that are run and shown together."))
FOCUS = Setting("focus", N_("Selected run"), Text(40), "", Part.VIEW)

CURVE = Setting("curve", N_("What the loss plot shows"), Choice(CURVES), "linear", Part.VIEW)
SURFACE_VIEWS = {
    "auto": N_("auto"), "contour": N_("Contour plot"), "pca": N_("Principal components"), "3d": N_("3-D surface")}
VIEW = Setting("view", N_("What the loss surface plot shows"), Choice(SURFACE_VIEWS), "auto", Part.VIEW)
FIELD = Setting("field", N_("Gradients"), Switch(), False, Part.VIEW, when=never,
    help=N_("Arrows that show the negative gradient: the direction of steepest descent."))
FAN = Setting(
    "fan", N_("Show each example's gradient"), Switch(), False, Part.VIEW, group=N_("Show"), chip=False,
    help=N_("The direction in which each single example would move the selected run."))
BAND = Setting(
    "band", N_("Show the spread over 20 seeds"), Switch(), False, Part.VIEW, group=N_("Show"), chip=False,
    help=N_("How much the loss curve depends on the random choice of batches."))
PINS: Setting[tuple[Overlay, ...]] = Setting("ghost", N_("Pinned runs"), Overlays(MOST_PINS), (), Part.VIEW,
    Part.AXES_MEANING)
FIXES: Setting[tuple[Overlay, ...]] = Setting("cure", N_("Fixes"), Overlays(20), (),
    depends_on=Part.PROBLEM | Part.METHOD)

PRESENT = Setting("present", N_("Presenter mode"), Switch(), False, Part.VIEW, when=never)
# fmt: on

RUNNING: tuple[Setting[Any], ...] = (START, RATE, STEPS, TOL, SCHEDULE, FIXES)
STEPPING: tuple[Setting[Any], ...] = (BATCH_SIZE, SAMPLING, SEED, OPTIMISER, *CONSTANTS)
SHOWING: tuple[Setting[Any], ...] = (CURVE, PINS, PRESENT)
MAPPING: tuple[Setting[Any], ...] = (VIEW, FIELD)
