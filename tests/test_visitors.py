import gc
import time
import weakref

import pytest

import gdviz
from gdviz import cli, settings
from gdviz.scenes.scene import make_scene
from gdviz.server import turns, visitors
from gdviz.study import memo
from gdviz.study.study import Study
from gdviz.study.uploads import Upload

FILE = b"a,b,c\n1,5,2\n2,3,4.5\n3,9,5\n4,1,9"


def uploader():
    visitor = visitors.admit("session")
    visitor.resume("line-fit")
    visitor.change({"lr": "9", "start": "1,1"})
    visitor.take(Upload("mine.csv", FILE))
    return visitor


def study(visitor):
    return Study(*visitor.state()[:2], visitor.upload)


def test_an_upload_starts_standardised_with_the_automatic_rate():
    query = uploader().state()[1]
    assert [query[name] for name in ("scaling", "lr", "start")] == ["standardise", "auto", "auto"]


def test_the_data_and_columns_follow_the_visitor_and_come_back():
    visitor = uploader()
    visitor.change({"x": "1", "y": "2"})
    for page in ("parabola", "variants"):
        visitor.resume(page)
    assert study(visitor).data.x_names == ["b"]
    visitor.change({"data": "iris"})
    visitor.change({"data": "upload"})
    assert (study(visitor).data.x_names, study(visitor).data.y_name) == (["b"], "c")


def test_a_link_asks_for_its_file_and_keeps_its_settings():
    lecturer = uploader()
    lecturer.change({"lr": "0.3"})
    student = visitors.admit("another")
    student.open("line-fit", settings.load("line-fit", settings.for_link(*lecturer.state()[:2]))[0])
    with pytest.raises(gdviz.InputError, match=r"mine\.csv"):
        study(student)
    student.take(Upload("renamed.csv", FILE))
    assert study(student).run(0).lr == 0.3


def test_an_upload_is_freed_after_its_visitor_leaves():
    visitor = uploader()
    make_scene(study(visitor))
    held = [weakref.ref(part) for part in (visitor.upload, study(visitor).problem, study(visitor).dataset.table)]
    visitors.sweep(lambda _: False, time.monotonic() + 60)
    assert visitors.find(visitor.token) is visitor
    visitors.sweep(lambda _: False, time.monotonic() + 121)
    gc.collect()
    assert visitors.find(visitor.token) is None
    assert [ref() for ref in held] == [None] * 3


def test_the_cache_is_bounded():
    made = []
    for key in [*range(10), 0]:
        memo.remember((None, "big", key), lambda: made.append(1), lambda _: memo.BUDGET // 5)
    assert len(made) == 11


def test_classroom_mode_needs_a_network():
    with pytest.raises(gdviz.InputError, match="needs a network"):
        cli.classroom_config([])


def test_a_study_descends_once_even_if_the_cache_forgets():
    visitor = uploader()
    made = study(visitor)
    first = made.run(0)
    memo.forget(visitor.upload.id)
    assert made.run(0) is first


def test_a_long_job_waits_only_while_there_is_a_quick_one(monkeypatch):
    naps = []
    monkeypatch.setattr(time, "sleep", naps.append)
    turns.give_way()
    assert not naps
    with turns.job():
        turns.give_way()
    assert naps
