"""What the analysis says is translated sentence by sentence, in the language of the request. Its keys are not."""

import gettext
import re

import numpy as np
import pytest

import gdviz
from gdviz import i18n
from gdviz.analysis.diagnosis import CASES
from gdviz.analysis.endings import STATUSES

X = np.linspace(0, 100, 20)
LINE = gdviz.LeastSquares(X, 2 * X + 10 * np.sin(X))


class Bracketed(gettext.NullTranslations):
    """A language that brackets each text, and shows the count by which a plural was chosen."""

    def gettext(self, message):
        return f"⟦{message}⟧"

    def ngettext(self, one, many, count):
        return f"⟦{count}|{many}⟧"


@pytest.fixture
def bracketed(monkeypatch):
    monkeypatch.setitem(i18n.LANGUAGES, "xx", Bracketed())
    with i18n.in_language("xx"):
        yield


def untranslated(text):
    while (outside := re.sub("⟦[^⟦⟧]*⟧", "", text)) != text:
        text = outside
    return text.strip(" ·")


@pytest.mark.parametrize(
    ("problem", "given"),
    [
        (LINE, {"lr": 1}),
        (LINE, {"tol": 1e-3}),
        (LINE, {"batch_size": 1, "steps": 200}),
        (gdviz.Formula("x^2 - y^2"), {"start": (1, 1), "lr": 1, "optimiser": gdviz.Newton(), "steps": 5}),
        (gdviz.Formula("x^4 - 3x^2 + x"), {"start": 2}),
        (gdviz.Formula("abs(x)"), {"start": 1, "lr": 0.3, "steps": 100}),
    ],
)
def test_every_word_is_translated_and_no_key_is(bracketed, problem, given):
    run = gdviz.descend(problem, **given)
    report = gdviz.diagnose(run)
    texts = [run.outcome, run.reason, report.advice, report.fix.label if report.fix else ""]
    assert [untranslated(text) for text in texts] == ["", "", "", ""]
    assert run.status in STATUSES
    assert report.case in CASES


def test_the_language_chooses_the_plural(bracketed):
    assert "⟦21|It ended at" in gdviz.descend(LINE, steps=21).reason


@pytest.mark.parametrize(("steps", "ending"), [(1, "after 1 step."), (1200, "after 1,200 steps.")])
def test_english_plurals(steps, ending):
    assert gdviz.descend(LINE, steps=steps).reason.endswith(ending)
