"""What a newcomer sees first is plain descent, and numbers that the plots agree with."""

import numpy as np
import pytest
from pytest import approx

from gdviz.course.lessons import course
from tests.driver import Driver


def test_the_home_page_opens_on_plain_descent_with_one_slider():
    tab = Driver("/")
    assert [slider["name"] for slider in tab.page["sliders"]] == ["lr"]
    assert tab.run.path[2] == approx(np.array([-5, 0.9]) * (1 - 0.02 * np.array([2, 24])) ** 2)


def test_a_released_link_to_the_home_page_keeps_its_momentum():
    tab = Driver("/?start=-4,0&lr=0.01&beta=0.8")
    first, second = 2 * -4, 2 * -3.92
    assert tab.run.path[2] == approx([-3.92 - 0.01 * (0.8 * first + second), 0])
    assert [slider["name"] for slider in tab.page["sliders"]] == ["lr", "beta"]


def test_the_first_curve_has_a_falling_training_loss_and_an_exact_fit_within_the_plot():
    run = Driver("/curve-fit").run
    assert (np.diff(run.loss) < 0).all()
    x, y = run.problem.x[:, 0], run.problem.y
    exact = np.polynomial.Polynomial.fit(x, y, 6).linspace(200)[1]
    assert 5 < exact.min() < exact.max() < 50


def test_the_caption_names_no_run_that_is_not_shown():
    def caption(link):
        return "".join(span["text"] for span in Driver(link).page["lead"]).lower()

    assert "stochastic" in caption("/variants")
    assert "stochastic" not in caption("/variants?racers=batch,minibatch")


def test_a_link_with_only_a_lesson_opens_that_lessons_run():
    slide = next(one for one in course() if one.lesson == 27)
    assert Driver("/network?lesson=27").address == Driver(slide.address).address


def test_a_run_and_its_pin_both_name_the_setting_in_which_they_differ():
    tab = Driver("/line-fit?optimiser=momentum&beta=0.5&lr=0.1").do(kind="pin").set(beta="0.25")
    assert [row[0] for row in tab.table("Results")[1:3]] == [
        "Momentum β: 0.25",
        "Pinned 1: Momentum β: 0.5",
    ]


def test_one_experiment_after_another_loses_nothing():
    tab = Driver("/parabola")
    for index in range(3):
        assert not tab.do(**tab.page["experiments"][index]["action"]).notices
    assert tab.set(lr="0.123").do(**tab.page["experiments"][0]["action"]).page["undo"]


@pytest.mark.parametrize("query", ["", "formula=x^4", "formula=(w-3)^2", "a=-1", "schedule=cosine", "formula=abs(x)"])
def test_the_parabolas_hint_names_the_sliders_marks_only_if_it_has_them(query):
    page = Driver(f"/parabola?{query}").page
    hint = "".join(span["text"] for span in page["lead"])
    assert ("“limit”" in hint) == bool(page["sliders"][0]["scale"]["marks"])
