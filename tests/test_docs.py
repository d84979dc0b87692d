"""The examples in the docs run, and what they list is what exists."""

import doctest
import re

import pytest

import gdviz
from gdviz.course.lesson_file import read_lessons
from gdviz.formula import grammar
from gdviz.pages.catalogue import PAGES
from tests.conftest import ROOT
from tests.driver import Driver

DOCS = {path: path.read_text(encoding="utf-8") for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
MANUAL = "".join(DOCS.values())


def test_the_python_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    result = doctest.testfile(str(ROOT / "docs" / "api.md"), module_relative=False, encoding="utf-8")
    assert result.attempted
    assert not result.failed


def test_every_public_name_is_listed():
    assert not [name for name in gdviz.__all__ if not re.search(rf"`(gdviz\.)?{name}\b", MANUAL)]


def test_the_lesson_file(tmp_path):
    (example,) = re.findall(r"```toml\n(.*?)```", DOCS[ROOT / "docs" / "teaching.md"], re.DOTALL)
    (tmp_path / "mine.toml").write_text(example, encoding="utf-8")
    slides = read_lessons(tmp_path / "mine.toml")
    assert [slide.plays for slide in slides] == [False, True, False, False]
    assert [Driver(slide.address).run.status for slide in slides[::2]] == ["diverged", "converged"]


def test_the_example_links():
    links = re.findall(r"^    (/\S+\?\S+)$", MANUAL, re.MULTILINE)
    assert links
    for link in links:
        tab = Driver(link)
        assert tab.scene["verdict"]["status"] != "diverged"
        assert not tab.notices


def test_every_setting_and_function_is_listed():
    names = {re.sub(r"^lr_.*", "lr_NAME", name) for page in PAGES for name in page.defaults.declared}
    assert not {name for name in (*names, *grammar.FUNCTIONS) if f"`{name}`" not in MANUAL}


@pytest.mark.parametrize("path", DOCS, ids=lambda path: path.name)
def test_links_between_pages_lead_somewhere(path):
    for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", DOCS[path]):
        target = (path.parent / file).resolve() if file else path
        assert target.exists()
        headings = re.findall(r"^#+ (.*)", DOCS.get(target, ""), re.MULTILINE)
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_no_two_classes_share_a_name():
    """So that a search for one finds one thing. The public Run and Check only add display to those of the analysis."""
    sources = [path.read_text(encoding="utf-8") for path in (ROOT / "gdviz").rglob("*.py") if path.parent.name != "api"]
    names = [name for source in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", source)]
    assert len(names) > 100 and [name for name in names if names.count(name) > 1] == []
