"""A small neural network, trained by the same descent as every other page."""

from dataclasses import replace
from typing import Any, cast

from gdviz import cache
from gdviz.analysis import training_advice
from gdviz.analysis.diagnosis import diagnose
from gdviz.analysis.fixes import Fix
from gdviz.analysis.generalisation import best_stop
from gdviz.analysis.run import Run
from gdviz.checks import InputError
from gdviz.core.optimisers import Newton
from gdviz.fits.network import ACTIVATION_TITLES, INIT_TITLES, MAX_CLASSES, MAX_LAYERS, MAX_UNITS, Network
from gdviz.glossary import with_glossary
from gdviz.i18n import N_, _
from gdviz.jobs import Job
from gdviz.number_format import format_number
from gdviz.page_parts.dataset import choose_data, open_table
from gdviz.page_parts.fit_page import title_of
from gdviz.page_parts.page import ProblemSpec
from gdviz.page_parts.run_set import RunSet
from gdviz.page_parts.uploads import Uploads
from gdviz.page_parts.validation_page import ValidationPage, scored, validation_of
from gdviz.page_parts.validation_split import split_of
from gdviz.scenes.network_plot import network_plot
from gdviz.scenes.picture import Picture, Plot, hints_for
from gdviz.scenes.scene import report_on
from gdviz.scenes.types import Scene
from gdviz.settings import data_settings, run_settings
from gdviz.settings.data_settings import DATA, FEATURES, L2, POINTS, SCALING, SPLIT_SEED, TARGET, VALIDATION_FRACTION
from gdviz.settings.kinds import Choice, Number, Numbers, write
from gdviz.settings.links import Notes
from gdviz.settings.run_settings import BATCH_SIZE, OPTIMISER, PINS, SEEDS, START, VIEW
from gdviz.settings.setting import Part, Setting, Settings, Slider

_SOURCES = {
    "circle": N_("Circle (made up)"),
    "xor": N_("XOR (made up)"),
    "moons": N_("Two moons (made up)"),
    "spiral": N_("Spiral (made up)"),
    "rings": N_("Three rings (made up)"),
    "wave": N_("A noisy wave (made up)"),
    "upload": data_settings.SOURCES["upload"],
}
_TASKS = {"auto": N_("Automatic"), "classify": N_("A class"), "regress": N_("A number")}
_MOST_FOR_NEWTON = 100  # Parameters. Each of its steps takes two gradients for every one.
_GROUP, _UNITS = N_("Network"), Number(1, MAX_UNITS, whole=True)


def _uniform(settings: Settings) -> bool:
    return settings[HIDDEN] is None


# The page has no setting for the start, so a change of shape leaves the learning rate valid.
# fmt: off
TASK = Setting(
    "task", N_("Predict"), Choice(_TASKS), "auto", Part.COLUMNS, Part.TABLE,
    when=lambda settings: settings[DATA] == "upload", help=N_("Whether y is a class or a number."))
UNITS = Setting(
    "units", N_("Hidden units"), _UNITS, 4, Part.LOSS_SURFACE, when=_uniform,
    slider=Slider(1, MAX_UNITS, 1), on_upload=8, help=N_("The number of units in each hidden layer."))
LAYERS = Setting(
    "layers", N_("Hidden layers"), Number(0, MAX_LAYERS, whole=True), 1, Part.LOSS_SURFACE, when=_uniform,
    slider=Slider(0, MAX_LAYERS, 1), help=N_("With none, the model is linear."))
HIDDEN: Setting[tuple[int, ...] | None] = Setting(
    "hidden", N_("Units in each layer"), Numbers(_UNITS, most=MAX_LAYERS), None, Part.LOSS_SURFACE, group=_GROUP,
    help=N_("For layers of different sizes, such as 4, 2. This replaces the two sliders."))
ACTIVATION = Setting(
    "activation", N_("Activation"), Choice(ACTIVATION_TITLES), "tanh", Part.LOSS_SURFACE,
    help=N_("The function that each hidden unit applies to its weighted sum."))
INIT = Setting(
    "init", N_("Initial weights"), Choice(INIT_TITLES), "auto", group=_GROUP,
    help=N_("Small weights are 100 times smaller than usual, and large ones are 10 times larger."))
INIT_SEED = Setting(
    "init_seed", N_("Seed of the weights"), SEEDS, 0, group=_GROUP, when=lambda settings: settings[INIT] != "zeros",
    help=N_("Another seed gives other initial weights."))
# fmt: on


class NetworkPage(ValidationPage):
    name, title = "network", N_("Network")
    lead = N_("A neural network learns by the same gradient descent. Drag the sliders, and watch what it learns.")
    invitation = N_("Train a small neural network, look inside it, and find out why training fails.")
    settings = (
        *(one for one in data_settings.CHOOSING if one not in data_settings.GENERATOR),
        replace(DATA, kind=Choice(_SOURCES), default="circle"),
        *(replace(one, when=TASK.when) for one in (FEATURES, TARGET)),
        TASK, UNITS, LAYERS, HIDDEN, ACTIVATION, INIT, INIT_SEED,
        replace(L2, group=_GROUP, slider=None),
        replace(SCALING, default="standardise"),
        replace(VALIDATION_FRACTION, default=0.3, on_upload=0.25),
        SPLIT_SEED,
        *(one for one in run_settings.RUNNING if one is not START),
        *run_settings.STEPPING,
        replace(BATCH_SIZE, group=N_("Batches")),
        replace(OPTIMISER, on_upload="adam"),
        replace(VIEW, kind=Choice({"pca": N_("Principal components"), "network": N_("Network")}), default="pca"),
        replace(POINTS, kind=Choice({"fixed": N_("Data and fit"), "predictions": N_("Predicted and actual")})),
        data_settings.PREDICT,
        *run_settings.SHOWING,
        replace(PINS, depends_on=Part.AXES_MEANING | Part.LOSS_SURFACE),  # A pin does not record the network's shape.
    )  # fmt: skip
    bar = (DATA, TASK, FEATURES, TARGET, ACTIVATION)
    classes, steps, drag_effort = True, 400, 20_000

    def problem_spec(self, settings: Settings, uploads: Uploads, notes: Notes) -> ProblemSpec:
        classes, y = _task(settings, uploads)
        dataset = choose_data(settings.with_values({TARGET.name: y}), uploads, notes, classes=classes, every_class=True)
        split = split_of(dataset, settings)
        data, hidden = split.training, settings[HIDDEN] or (settings[UNITS],) * settings[LAYERS]
        options: dict[str, Any] = settings.values([ACTIVATION, SCALING, L2, INIT])
        options |= {"hidden": hidden, "seed": settings[INIT_SEED], "task": "classify" if classes else "regress"}
        key = split.key.plus(**options)
        network = cache.remember(
            key,
            lambda: Network(data.x, data.y, x_names=data.x_names, y_name=data.y_name, **options),
            lambda network: 3 * network.x.nbytes,
        )
        if settings[OPTIMISER] == Newton.name and len(network.names) > _MOST_FOR_NEWTON:
            message = _("Newton's method can train at most {most} parameters here, and this network has {count:,}.")
            raise InputError(message.format(most=_MOST_FOR_NEWTON, count=len(network.names)))
        facts = [title_of(dataset, settings)]
        if network.l2:
            facts.append(_("L2 regularisation λ = {l2}").format(l2=format_number(network.l2)))
        if len(split.validation.y):
            fact = _("validation fraction {share} with seed {seed}")
            facts.append(fact.format(share=write(settings[VALIDATION_FRACTION]), seed=settings[SPLIT_SEED]))
        title, hints = _(", ").join(facts), hints_for(network)
        return ProblemSpec(network, key, title, dataset.source, dataset, hints, steps=self.steps, split=split)

    def sliders(self, run_set: RunSet) -> list[Setting[Any]]:
        return [UNITS, LAYERS] if _uniform(run_set.settings) else []

    def landscape(self, run_set: RunSet, picture: Picture) -> Plot:
        if run_set.settings[VIEW] == "network":
            return network_plot(picture, cast(Network, picture.problem))
        return super().landscape(run_set, picture)

    def adjust_scene(self, run_set: RunSet, picture: Picture, scene: Scene) -> None:
        """Overfitting takes the place of the run's own verdict, which knows nothing of the validation examples."""
        if scene["verdict"]["status"] and (found := _overfitting(run_set, picture)):
            scene["verdict"].update({"status": "stalled", "label": _(found.case), "text": with_glossary(found.text)})

    def outcome(self, run_set: RunSet, run: Run) -> str:
        """The same word as the verdict's, which also rests on trials and on the validation examples."""
        assert run_set.spec.split
        rows = scored(run_set.spec.split.validation)
        overfits = training_advice.overfitting(run, rows, *best_stop(run, rows)) if len(rows.y) else None
        return _((overfits or diagnose(run)).case)

    def fix(self, run_set: RunSet, picture: Picture) -> Job[Fix | None]:
        case, validation = (_overfitting(run_set, picture) or report_on(picture)).case, validation_of(run_set, picture)
        fix = yield from training_advice.fixing(picture.focus.run, case, validation.examples if validation else None)
        if fix and _uniform(run_set.settings) and (hidden := fix.changes.get(HIDDEN.name)):  # So the sliders show it.
            others = {name: value for name, value in fix.changes.items() if name != HIDDEN.name}
            return Fix(fix.label, others | {UNITS.name: hidden[0], LAYERS.name: len(hidden)})
        return fix


def _task(settings: Settings, uploads: Uploads) -> tuple[bool, int | None]:
    """Whether to classify, and y. Unless told, it classifies if y, or the last column that could be y, has few values.

    A column with too many classes is never chosen as y for the user, since the whole file would then be refused.
    """
    table, y = open_table(settings, uploads)[1], settings[TARGET]
    few = [at for at in table.labels if table.class_count(at) <= MAX_CLASSES]
    target = max([*few, *table.usable], default=0) if y is None else y
    classes = target in few or (target in table.labels and target not in table.usable)
    if settings[TASK] != "auto" and settings.applies(TASK):
        classes = settings[TASK] == "classify"
    return classes, max(few) if classes and y is None and few and few != table.labels else y


def _overfitting(run_set: RunSet, picture: Picture) -> training_advice.Advice | None:
    validation = validation_of(run_set, picture)
    return training_advice.overfitting(picture.focus.run, *validation) if validation else None


NETWORK = NetworkPage()
