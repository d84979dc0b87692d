"""A lesson's words follow the request's language. Its answers, marks and stored progress do not."""

import gettext
import re

import pytest

from gdviz import i18n
from gdviz.course import answer_key, homework, lessons
from gdviz.folders import DATA
from tests import pseudo
from tests.catalogue import translatable_texts
from tests.driver import Driver

FILE = """
[[lesson]]
unit = "Steps"
title = "Too   fast"
link = "/parabola?start=0&lr=1.1&steps=12"
question = '''What will
  happen?'''
choices = ["It rises", "It grows", "0.5"]
right = "It grows"
answer = "My own {words}."
code = "x = 1"
"""


class Catalogue(gettext.NullTranslations):
    def __init__(self, words):
        super().__init__()
        self.gettext = lambda text: words.get(text, text)


class Tab(Driver):
    def says(self, part):
        return "".join(span["text"] for span in self.page["lesson"][part])


@pytest.fixture(autouse=True)
def language(monkeypatch):
    monkeypatch.setitem(i18n.LANGUAGES, pseudo.CODE, pseudo.Circled())


@pytest.fixture
def own_file(tmp_path, monkeypatch):
    monkeypatch.setattr(lessons, "_course", [])
    (path := tmp_path / "mine.toml").write_text(FILE, encoding="utf-8")
    lessons.use_lessons(path)
    return path


def test_the_texts_of_a_file_are_listed_as_they_are_looked_up(own_file):
    expected = ["Steps", "Too fast", "What will happen?", "It rises", "It grows", "My own {words}."]
    assert list(translatable_texts(own_file)) == expected


def test_a_text_outside_the_catalogue_shows_as_written_and_choices_are_judged_untranslated(own_file, monkeypatch):
    words = {"What will happen?": "会怎样", "It rises": "变大", "It grows": "变大"}
    monkeypatch.setitem(i18n.LANGUAGES, "xx", Catalogue(words))
    tab = Tab(lessons.course()[0].address, lang="xx")
    assert tab.says("text") == "会怎样"
    assert [one["label"] for one in tab.page["lesson"]["choices"]] == ["变大", "变大", "0.5"]
    assert "which is right" not in tab.do(kind="guess", text="0").says("remark")
    assert tab.says("text") == "My own {words}."
    assert "which is right" in tab.do(kind="turn", by=-1).do(kind="guess", text="1").says("remark")


@pytest.mark.slow
def test_a_catalogue_of_the_listed_texts_translates_every_shipped_caption(monkeypatch):
    texts = [text for path in (*lessons.SHIPPED, DATA / "presets.toml") for text in translatable_texts(path)]
    monkeypatch.setitem(i18n.LANGUAGES, "xx", Catalogue({text: pseudo.Circled().gettext(text) for text in texts}))
    with i18n.in_language("xx"):
        for slide in (*lessons.course(), *lessons.experiments().values()):
            shown = [homework.text_for(slide, "s1"), *map(i18n._, (slide.unit, slide.title, *slide.question.choices))]
            assert not re.search("[A-Za-z]{2}", " ".join(shown))


@pytest.mark.slow
@pytest.mark.parametrize("slide", homework.exercises(lessons.course())[:2], ids=lambda slide: str(slide.lesson))
@pytest.mark.parametrize("languages", [("en", pseudo.CODE), (pseudo.CODE, "en"), (pseudo.CODE, pseudo.CODE)])
def test_homework_is_the_same_when_the_language_changes_half_way(slide, languages):
    changes = {name: str(value) for name, value in answer_key.solve(slide, "s1").items()}
    english = Tab(slide.address, lang="en").set(student="s1").set(**changes)
    tab = Tab(slide.address, lang=languages[0]).set(student="s1")
    tab.lang = languages[1]
    tab.set(**changes)
    assert tab.scene["verdict"]["status"] == homework.MET
    assert tab.reply["state"] == english.reply["state"]
    assert all(tab.page["lesson"][part] == english.page["lesson"][part] != "" for part in ("line", "finishes"))
    assert re.findall(r"[\d.{]+", tab.says("text")) == re.findall(r"[\d.]+", english.says("text"))
