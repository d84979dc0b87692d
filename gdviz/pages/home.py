"""The live descent that the home page opens on."""

from dataclasses import replace

import numpy as np

from gdviz.i18n import N_
from gdviz.page_parts.page import Page, ProblemSpec, RunRole
from gdviz.page_parts.run_set import RunSet
from gdviz.page_parts.uploads import Uploads
from gdviz.pages.optimisers import bowl_spec
from gdviz.scenes.picture import Picture, Plot, PlotHints, Window
from gdviz.settings.links import Notes
from gdviz.settings.run_settings import BETA, OPTIMISER, RATE, START
from gdviz.settings.setting import Setting, Settings

# A released link to this page has momentum. Otherwise it is plain descent.
_BETA: Setting[float] = replace(BETA, default=0.0, when=lambda settings: settings[_BETA] > 0)
_WIDE = PlotHints(Window(np.array([-2.2, 0.0]), np.array([3.3, 1.35])))


class Home(Page):
    name, title = "", N_("Watch gradient descent at work")
    lead = N_(
        "Each contour line joins points with the same loss. The path shows the search for the lowest loss. "
        "Drag the start ○, or change the learning rate."
    )
    settings = (START, RATE, _BETA)
    bare, offers_fixes = True, False

    def problem_spec(self, settings: Settings, uploads: Uploads, notes: Notes) -> ProblemSpec:
        return replace(bowl_spec(12.0), hints=_WIDE, start=(-5, 0.9), steps=120, rates={"descent": 0.02})

    def roles(self, settings: Settings) -> list[RunRole]:
        return [RunRole(overrides={OPTIMISER.name: "momentum" if settings[_BETA] else "plain"})]

    def plots(self, run_set: RunSet, picture: Picture) -> list[Plot]:
        return [self.landscape(run_set, picture)]

    def address(self, settings: Settings) -> str:
        return "/" if settings == self.defaults else super().address(settings)


HOME = Home()
