"""Exercises, from the student's page to the lecturer's marks."""

import csv
import io
import re

import numpy as np
import pytest

import gdviz
from gdviz import cli
from gdviz.course import grading, homework, lessons
from tests.conftest import ROOT
from tests.driver import Driver

EXERCISES = grading.exercises_in(ROOT / "data" / "homework.toml")
FIRST = EXERCISES[0]


@pytest.mark.parametrize("beat", EXERCISES, ids=lambda beat: beat.title)
def test_each_can_be_solved_for_200_ids_and_none_is_solved_at_the_start(beat):
    students = [f"s{1000 + i}" for i in range(200)]
    assert not any(homework.succeeds(beat, homework.attempt(beat, student, {})) for student in students)
    assert [student for student in students if grading.solve(beat, student) is None] == []
    assert len({str(homework.numbers_for(beat, student)) for student in students}) > 190


def solving_the_first(student):
    """A rate of 1/2a lands on the minimum in one step."""
    tab = Driver(FIRST.address).set(student=student)
    assert tab.scene["verdict"]["status"] == "not yet"
    return tab.set(lr=f"{0.5 / float(tab.query['a']):.3g}")


def line_of(tab):
    return re.search(r">(gdviz.*)<", tab.blocks[1].html())[1].replace("&amp;", "&")


def test_the_goal_is_judged_as_a_students_own_arithmetic_would():
    tab = Driver(FIRST.address).set(student="ab12")
    a, b = float(tab.query["a"]), float(tab.query["b"])
    assert f"a = {a:g} and" in "".join(span["text"] for span in tab.page["lesson"]["text"])
    for lr in np.linspace(0.05, 0.95, 19) / a:
        gap = abs((5 + b / 2 / a) * (1 - 2 * a * lr) ** 5)
        status = tab.set(lr=str(lr)).scene["verdict"]["status"]
        assert status == "goal met" if gap < 1e-5 else status == "not yet" or gap < 4e-3


def test_the_rest_is_locked_and_marks_and_cures_are_hidden():
    tab = Driver(FIRST.address).set(student="ab12")
    before = tab.address
    for action in ({"kind": "set", "changes": {"steps": "500"}}, {"kind": "set", "changes": {"lr": ""}}, {"kind": "start", "x": 0}, {"kind": "three_rates"}):  # fmt: skip
        assert (bool(tab.do(**action).refusal), tab.address) == (True, before)
    assert Driver(before.replace("steps=5", "steps=500").replace("curve=linear", "curve=sweep")).address == before
    (slider,) = tab.page["sliders"]
    assert (slider["scale"]["marks"], tab.page["curable"], tab.marks("landscape", "cross")) == ([], False, [])


def test_the_id_and_the_goals_met_go_from_exercise_to_exercise_and_stay_with_their_student():
    tab = solving_the_first("AB 12")
    assert (tab.scene["verdict"]["status"], bool(tab.page["lesson"]["finishes"])) == ("goal met", True)
    rate, a = tab.query["lr"], tab.query["a"]
    tab.set(lr="9").do(kind="turn", by=1).do(kind="open", address="/")
    assert (tab.do(kind="open", address=FIRST.address).query["lr"], tab.set(student="ab12").query["a"]) == (rate, a)
    assert "work" not in tab.set(student="another").query
    assert tab.set(student="ab12").query["lr"] == rate
    assert "work" in tab.do(kind="open", address=f"{FIRST.address}&student=ab12").query  # As Back would.


def test_a_roster_that_agrees_with_no_line_is_refused(tmp_path):
    with pytest.raises(gdviz.InputError, match="No column"):
        marked(tmp_path, f"ID,Line\n1,{line_of(solving_the_first('s1'))}")


def marked(tmp_path, text, encoding="utf-8"):
    (tmp_path / "in.csv").write_bytes(text.encode(encoding))
    return list(csv.reader(io.StringIO(grading.marks(EXERCISES, tmp_path / "in.csv"))))[1:]


def test_marking_trusts_nothing_but_the_allowed_settings(tmp_path):
    good = solving_the_first("s1")
    link, line = f"http://localhost:8501{good.address}", line_of(good)
    forged = "gdviz?student=s3&steps=5000&work=lesson%3D101%26lr%3D0.01%26steps%3D5000%26a%3D50"
    rows = [
        ("s1", line),
        ("s1", f"Here it is: {link}"),
        ("s2", line),
        ("s3", forged),
        ("s4", "I forgot"),
        ("=1+1", forged),
    ]
    rows += [("s5", "gdviz?student=s5&work=lesson%3D101%26lr%3Dfast|lesson%3D7"), ("", line)]
    marks = marked(tmp_path, "Time,Student ID,Answer\n" + "".join(f'noon,{who},"{what}"\n' for who, what in rows))
    assert [(row[0], row[-2]) for row in marks] == [("s1", "1"), ("s1", "1"), ("s2", "0"), ("s3", "0"), ("s4", ""), ("'=1+1", "0"), ("s5", "0"), ("", "")]  # fmt: skip
    for row, says in (
        (2, "for the ID “s1”"),
        (4, "no gdviz link"),
        (6, "must be a number"),
        (6, "lesson 7"),
        (7, "no ID"),
    ):
        assert says in marks[row][-1]


@pytest.mark.parametrize(
    ("layout", "encoding"),
    [("id,link\ns1,{}\n", "utf-8"), ("ID;Link;Note\r\ns1;{};größer\r\n;;\r\n", "utf-8-sig"), ("{}\n", "utf-8"), ("s1,{}", "utf-8"), ("name\tanswer\nx\t{}\n", "utf-16"),
     ("ID,Email,Student ID,Line\n1,a@b.example,S1,{}\n", "utf-8"), ('Student,ID,Link\n"Last, First",s1,"{}\nThanks"', "utf-8"),
     ("Comment,ID,Line\nIs this ok?,s1,<p>{}.</p>", "utf-8"), ("First Last,s1,{}", "utf-8")],
)  # fmt: skip
def test_submissions_as_people_save_them(tmp_path, layout, encoding):
    tab = solving_the_first("s1").do(kind="turn", by=2)
    tab.set(start=",".join(map(str, np.polyfit(tab.run.problem.x[:, 0], tab.run.problem.y, 1))))
    link = f"https://example.org/course/index.html#{tab.address}"
    ((student, *marks),) = marked(tmp_path, layout.format(link), encoding)
    assert [[student.lower(), *marks]] == [["s1", "1", "0", "1", "0", "0", "0", "2", ""]]


def test_every_link_in_a_key_meets_its_goal():
    links = re.findall(r"^  (/\S+)$", grading.key(EXERCISES, "s77"), re.MULTILINE)
    assert [Driver(link).scene["verdict"]["status"] for link in links] == ["goal met"] * 6
    assert homework.exercises(lessons.course()) == EXERCISES


def test_the_command(tmp_path, capfd):
    (tmp_path / "in.csv").write_text(f"id,answer\ns1,{line_of(solving_the_first('s1'))}\n")
    cli.main(["grade", "homework", str(tmp_path / "in.csv")])
    assert capfd.readouterr().out.splitlines()[1] == "s1,1,0,0,0,0,0,1,"
    cli.main(["grade", str(ROOT / "data" / "homework.toml"), "--key", "s1"])
    assert capfd.readouterr().out.count("One answer") == 6
    with pytest.raises(SystemExit):
        cli.main(["grade", "homework", str(tmp_path / "missing.csv")])
    assert "Cannot read missing.csv" in capfd.readouterr().err


def test_a_goal_that_is_not_met_says_what_is_lacking():
    def said(tab):
        return tab.scene["verdict"]["text"][0]["text"]

    assert said(Driver(FIRST.address)).startswith("The run has not arrived. It must come to rest")
    zigzag = Driver(EXERCISES[1].address)
    assert said(zigzag.set(lr=f"{0.4 / float(zigzag.query['a']):.3g}")).startswith("The run converges. The goal also")
    assert said(Driver(EXERCISES[5].address).set(lr="3")).startswith("The run diverges. Its loss is not near")
    tab = Driver(EXERCISES[2].address).set(student="s7")
    x, y = tab.run.problem.x[:, 0], tab.run.problem.y
    slope, height = np.polyfit(x, y, 1)
    excess = 100 * 0.5**2 / np.mean((slope * x + height - y) ** 2)
    text = said(tab.set(start=f"{slope},{height + 0.5}"))
    assert float(re.match(r"The loss is (\d+)% above the best, and the goal allows 5%", text)[1]) == round(excess)


def test_the_line_to_copy_comes_with_the_first_goal_met():
    assert Driver(FIRST.address).set(student="s7").page["lesson"]["hand_in"] == ""
    tab = solving_the_first("s7")
    assert tab.page["lesson"]["hand_in"] == line_of(tab)
