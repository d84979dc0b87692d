"""Each shipped language has every text, with the same placeholders, and changes nothing but the words."""

import csv
import io
import re
from functools import cache
from string import Formatter

import pytest
from babel.messages import Catalog

from gdviz import glossary, i18n
from gdviz.course import answer_key, grading, homework, lessons
from gdviz.page_parts.blocks import Paragraph
from gdviz.pages.catalogue import PAGES
from gdviz.settings.kinds import write
from tests import catalogue
from tests.driver import Driver

CODES = sorted(folder.name for folder in catalogue.LOCALE.iterdir() if folder.is_dir())
template, read = cache(catalogue.template), cache(catalogue.read)


def placeholders(text):
    """Each field's name, format and conversion."""
    return {field[1:] for field in Formatter().parse(text) if field[1] is not None}


def faults(translated, source):
    """What is wrong with a catalogue, as pairs of a fault and the English text."""
    entries, wanted = ({one.id: one for one in each if one.id} for each in (translated, source))
    found = [("missing", text) for text in wanted if text not in entries]
    for text, entry in entries.items():
        english, forms = catalogue.forms(text), catalogue.forms(entry.string)
        allowed = [placeholders(one) for one in english]
        if text not in wanted:
            found.append(("stale", text))
        elif not all(forms):
            found.append(("missing", text))
        elif entry.fuzzy:
            found.append(("fuzzy", text))
        elif placeholders(forms[-1]) != allowed[-1] or any(placeholders(one) not in allowed for one in forms):
            found.append(("placeholders", text))
    return found


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"id": "{n:,} rows", "string": "{n:,} 行"}, []),
        ({"id": "{n:,} rows", "string": ""}, ["missing"]),
        ({"id": "{n:,} rows", "string": "{n:,} 行", "flags": ["fuzzy"]}, ["fuzzy"]),
        ({"id": "{n:,} lines", "string": "{n:,} 行"}, ["missing", "stale"]),
        ({"id": "{n:,} rows", "string": "{n} 行"}, ["placeholders"]),
        ({"id": "{n:,} rows", "string": "{m:,} 行"}, ["placeholders"]),
        ({"id": "{n:,} rows", "string": "行"}, ["placeholders"]),
    ],
)
def test_each_kind_of_fault_is_found(entry, expected):
    source, translated = Catalog(), Catalog("zh")
    source.add("{n:,} rows")
    translated.add(**entry)
    assert [fault for fault, _text in faults(translated, source)] == expected


def test_every_catalogue_is_offered():
    assert sorted(i18n.LANGUAGES.keys() - {i18n.ENGLISH}) == CODES
    assert i18n.language_names()["zh"] == "中文"


@pytest.mark.slow
@pytest.mark.parametrize("code", CODES)
def test_the_catalogue_matches_the_source(code):
    assert faults(read(code), template()) == [], "Run `make words`, and translate what is left."


@pytest.mark.parametrize("code", CODES)
def test_the_compiled_catalogue_is_up_to_date(code):
    is_current = catalogue.po_file(code).with_suffix(".mo").read_bytes() == catalogue.compiled(read(code))
    assert is_current, "Run `make words`."


def test_a_chinese_sentence_has_the_glossary_terms_of_its_english():
    def meanings(text):
        return {span["meaning"] for span in glossary.with_glossary(re.sub(r"\{.*?\}", "", text)) if "meaning" in span}

    lacking = []
    for entry in read("zh"):
        if any(file.startswith("gdviz/analysis/") and "checking" not in file for file, _line in entry.locations):
            wanted = meanings(catalogue.forms(entry.id)[-1])
            with i18n.in_language("zh"):
                if set(map(i18n._, wanted)) - meanings(catalogue.forms(entry.string)[-1]):
                    lacking.append(entry.id)
    assert lacking == []


@pytest.mark.slow
@pytest.mark.parametrize("code", CODES)
@pytest.mark.parametrize(
    "address",
    [
        *(f"/{page.name}" for page in PAGES),
        *(slide.address for slide in (*lessons.course(), *lessons.experiments().values())),
    ],
    ids=lambda address: address[:40],
)
def test_every_page_lesson_and_exercise_opens(code, address):
    tab = Driver(address, lang=code)
    assert tab.scene and not tab.failure and not tab.refusal
    with i18n.in_language(code):
        shown = [
            tab.scene["verdict"],
            tab.page.get("lesson"),
            *(one for one in tab.blocks if isinstance(one, Paragraph)),
        ]
    assert re.findall(r"\{[a-z_]+(?:[:!][^{}]*)?\}", str(shown)) == []


@pytest.mark.slow
@pytest.mark.parametrize("code", CODES)
def test_homework_gets_the_same_marks_as_in_english(code, tmp_path):
    exercises = homework.exercises(lessons.course())
    solved = {slide.address: answer_key.solve(slide, "s1") for slide in exercises[::2]}

    def hand_in(lang):
        tab = Driver(exercises[0].address, lang=lang).set(student="s1")
        for address, answer in solved.items():
            tab.do(kind="open", address=address).set(**{name: write(value) for name, value in answer.items()})
        return tab.page["lesson"]["line"]

    line = hand_in(code)
    assert line == hand_in(i18n.ENGLISH)
    (path := tmp_path / "lines.txt").write_text(line, encoding="utf-8")
    expected = [int(slide.address in solved) for slide in exercises]
    for lang in (code, i18n.ENGLISH):
        with i18n.in_language(lang):
            _header, row = csv.reader(io.StringIO(grading.marks(exercises, path)))
        assert row == ["s1", *map(str, expected), str(len(solved)), ""]
