"""Batch, stochastic and mini-batch descent from one start."""

from collections.abc import Collection
from dataclasses import replace

from gdviz.i18n import N_, _
from gdviz.page_parts.fit_page import FitPage
from gdviz.page_parts.page import RunRole
from gdviz.page_parts.run_set import RunSet
from gdviz.settings import run_settings
from gdviz.settings.data_settings import AXES, CHOOSING, DATA, FEATURES, FIT_PLOTS, FITTING, POINTS, PREDICT, TARGET
from gdviz.settings.kinds import Choice, Choices
from gdviz.settings.run_settings import BAND, BATCH_SIZE, CURVE, FAN, MAPPING, RATE, RUNNING, SHOWING, STEPPING
from gdviz.settings.setting import Part, Setting, Settings

VARIANTS = {"batch": N_("Batch"), "stochastic": N_("Stochastic"), "minibatch": N_("Mini-batch")}
_ROWS_A_STEP: dict[str, dict[str, int | None]] = {
    "batch": {BATCH_SIZE.name: None},
    "stochastic": {BATCH_SIZE.name: 1},
    "minibatch": {},
}

# fmt: off
ROLES = replace(run_settings.ROLES, kind=Choices(VARIANTS), default=tuple(VARIANTS))
RATES = Setting(
    "rates", N_("Learning rates"), Choice({"one": N_("Shared"), "each": N_("Separate")}), "one", group=N_("Comparison"),
    on_upload="each",
    chip=False,
    help=N_("Whether all the runs use the same learning rate."))
OWN_RATES = {
    name: run_settings.own_rate(name, title, lambda settings: settings[RATES] == "each")
    for name, title in VARIANTS.items()
}
CLOCK = Setting(
    "clock", N_("Measure time in"), Choice({"updates": N_("Steps"), "epochs": N_("Epochs")}), "updates", Part.VIEW,
    help=N_("An epoch is one pass through the data. Smaller batches take more steps in each epoch."))
# fmt: on


class Variants(FitPage):
    name, title = "variants", N_("Batch sizes")
    lead = N_(
        "For each step, batch descent uses all the examples, stochastic (SGD) uses one, and mini-batch a few. Try "
        "measuring in epochs."
    )
    invitation = N_("Compare batch, stochastic and mini-batch gradient descent from the same start.")
    settings = (
        *CHOOSING, ROLES, RATES, *OWN_RATES.values(), *FITTING, *RUNNING, *STEPPING, *MAPPING, *SHOWING,
        replace(BATCH_SIZE, default=8), replace(CURVE, default="excess"),
        replace(run_settings.FOCUS, kind=Choice(VARIANTS), default="stochastic", on_upload="batch"),
        CLOCK, AXES, FAN, BAND, PREDICT,
        replace(POINTS, kind=Choice({"fixed": N_("Data and line")} | FIT_PLOTS)),
    )  # fmt: skip
    bar = (DATA, FEATURES, TARGET, CLOCK)

    def lead_for(self, run_set: RunSet | None) -> str:
        if run_set and len(run_set.configs) < len(VARIANTS):
            return N_("Each step uses the gradient of one batch of examples. Try measuring time in epochs.")
        return self.lead

    def roles(self, settings: Settings) -> list[RunRole]:
        return [
            RunRole(name, _(title), style, _ROWS_A_STEP[name], OWN_RATES[name] if settings[RATES] == "each" else RATE)
            for style, (name, title) in enumerate(VARIANTS.items())
            if name in settings[ROLES]
        ]

    def in_epochs(self, settings: Settings) -> bool:
        return settings[CLOCK] == "epochs"

    def implied(self, settings: Settings, given: Collection[str]) -> Settings:
        has_own = RATES.name not in given and any(rate.name in given for rate in OWN_RATES.values())
        return settings.with_values({RATES.name: "each"} if has_own else {})


VARIANTS_PAGE = Variants()
