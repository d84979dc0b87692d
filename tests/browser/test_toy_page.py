"""The optimiser, problem and page that docs/architecture.md shows, added to the running app from outside."""

import re
import sys

from playwright.sync_api import expect

from tests.conftest import ROOT
from tests.harness import Server

LAUNCHER = """
from dataclasses import dataclass
from pathlib import Path
import numpy as np
from gdviz.core.optimisers import OPTIMISERS, Optimiser, constant
from gdviz.core.problem import Problem
{0}
OPTIMISERS.append(Clipped)
{1}
from gdviz.cache import Key
from gdviz.settings.kinds import Number
from gdviz.settings.setting import Part, Setting, Slider
from gdviz.pages.catalogue import PAGES
from gdviz.settings.run_settings import RUNNING, SHOWING
from gdviz.page_parts.page import Page, ProblemSpec
{2}
Hanging.script = Path(__file__).with_name("page.py")
HANGING = Hanging()
PAGES.append(HANGING)
"""


def test_one_of_each(visit, tmp_path):
    examples = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8"), re.DOTALL
    )
    (tmp_path / "toys.py").write_text(LAUNCHER.format(*examples))
    script = (ROOT / "pages" / "parabola.py").read_text()
    (tmp_path / "page.py").write_text(script.replace("gdviz.pages.parabola", "toys").replace("PARABOLA", "HANGING"))
    code = f"import sys; sys.path.append({str(tmp_path)!r}); import toys; from gdviz import cli; cli.main()"
    with Server([sys.executable, "-c", code, "--no-browser", "--port"]) as server:
        tab = visit("/", at=server)
        tab.page.locator(".gd-card").filter(has_text="Hanging chain").click()
        tab.type("Shift, exact value", "-1.5")
        expect(tab.page.get_by_label("Results")).to_contain_text(re.compile(r"converged.*−1\.(5|499)"))
        tab = visit("/optimisers?racers=clipped&lr_clipped=0.1", at=server)
        with tab.new_run():
            tab.type("Longest step, exact value", "0.25")
        tab.url_has("longest", "0.25")
