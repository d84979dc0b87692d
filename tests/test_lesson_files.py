"""The format that lecturers write."""

import pytest

import gdviz
from gdviz.course import lessons
from gdviz.topics.common import RATE

LESSON = '[[lesson]]\ntitle = "T"\nlink = "http://localhost:8501/parabola?lr=1"\nquestion = "Q"\nanswer = "A"\n'
EXERCISE = LESSON.replace("lr=1", "steps=5") + 'goal = {status = "converged"}\nchange = ["lr"]\n'
THEN = LESSON.replace('[[lesson]]\ntitle = "T"', "[[lesson.then]]")


def test_the_shipped_files_pass_the_same_checks():
    assert [beat for path in lessons.SHIPPED for beat in lessons.read_lessons(path)] == lessons.course()
    assert len(lessons.read_lessons(lessons.SHIPPED[0].with_name("presets.toml"))) == len(lessons.experiments())


def test_backslashes_tabs_and_a_mail_programs_parameters_can_be_meant(tmp_path):
    text = LESSON.replace('"Q"', r"'Is \theta small?'").replace('"A"', '"""Yes,\n\tthat it is."""')
    (file := tmp_path / "mine.toml").write_text(text.replace("lr=1", "lr=1&utm_source=mail"))
    assert [beat.text for beat in lessons.read_lessons(file)] == [r"Is \theta small?", "Yes, that it is."]


def test_a_lecturers_file(tmp_path):
    (file := tmp_path / "mine.toml").write_bytes(("\ufeff" + LESSON).replace("\n", "\r\n").encode())
    assert [(beat.topic.name, beat.settings[RATE], beat.text) for beat in lessons.read_lessons(file)] == [
        ("parabola", 1, "Q"),
        ("parabola", 1, "A"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"no \[\[lesson\]\]"),
        ("title = ", "TOML"),
        (LESSON + "right = “Out”\n", "“right = “Out”” is not valid TOML.*straight quotes"),
        (LESSON + "play = False\n", "small letters"),
        (LESSON + 'answer = "Again"\n', r"given twice: is a \[\[lesson.then"),
        (LESSON + '[lesson.then]\nanswer = "More"\n', r"\[\[lesson.then\]\] for a further part, not “\[lesson.then\]”"),
        ("format = 3\n" + LESSON, "format 3"),
        (LESSON.replace("lr=1", "lr=fast"), "part 1 of lesson 1: In the link, lr must be a number"),
        (LESSON.replace("parabola", "nowhere"), "must lead to"),
        (LESSON + LESSON.replace('answer = "A"', ""), "part 1 of lesson 2: it needs answer"),
        (LESSON + 'anser = "x"', "anser"),
        ("lesson = [1]", "needs title"),
        (LESSON.replace("lr=1", "rate=1"), "part 1 of lesson 1: the link sets “rate”.*lr"),
        (LESSON + THEN.replace("lr=1", "formula=x^2%2B"), "part 2 of lesson 1: The formula ends too soon"),
        (LESSON + LESSON + THEN + THEN.replace("lr=1", "start=1,2"), "part 3 of lesson 2: start needs one number"),
        (
            LESSON.replace("parabola?lr=1", "line-fit?data=upload&file=a.csv"),
            "part 1 of lesson 1: the link is to an upload",
        ),
        (LESSON.replace("[[lesson]]", "[[lessons]]"), r"part 1 of lesson 1: write \[\[lesson\]\]"),
        (LESSON + LESSON.replace("[[lesson]]", "[[lessons]]"), "part 1 of lesson 2: write"),
        (LESSON + THEN + THEN.replace("lesson.then", "then"), "part 3 of lesson 1: write.*not “then”"),
        (LESSON + 'play = "false"', "part 1 of lesson 1: play must be true or false, without quotes"),
        (LESSON + THEN.replace('"Q"', r'"What is \theta?"'), "part 2 of lesson 1: a backslash"),
        (LESSON + THEN.replace('"Q"', r'"What is \nabla f?"'), "part 2 of lesson 1: a backslash"),
        (LESSON + LESSON.replace('"Q"', r'"What is \alpha?"'), "part 1 of lesson 2: a backslash"),
        (LESSON + 'panels = ["data"]', "panels has “data”, which is not one of landscape, loss"),
        (LESSON + 'controls = ["rate"]', "controls has “rate”"),
        (LESSON + 'choices = ["a", "b"]\nright = "c"', "right has “c”"),
        (LESSON + 'number = 1\nclick = "loss"', "only one of"),
        (LESSON + 'goal = {status = "converged"}\nchange = ["lr"]', "fixed number of steps"),
        (LESSON + "id = 20270102", "id must be between 1 and 10,000"),
        (LESSON.replace("lr=1", "steps=10") + "stop = 500", "only 10 steps"),
        (LESSON.replace('"Q"', r'"Is \tanh flat?"'), "a backslash"),
        (EXERCISE.replace('status = "converged"', 'case = "zigzag"'), "case must be one of.*zigzagging"),
        (EXERCISE.replace('"Q"', '"{A}?"') + "vary = {a = [1, 2]}", "vary has no such"),
        (EXERCISE + "vary = {lr = [1, 2]}", "both vary and change"),
        (LESSON + LESSON + "id = 1", "part 1 of lesson 2: id 1"),
    ],
)
def test_a_faulty_file_is_named(tmp_path, text, message):
    (file := tmp_path / "mine.toml").write_text(text)
    with pytest.raises(gdviz.InputError, match=message):
        lessons.read_lessons(file)
