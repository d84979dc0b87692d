"""The shipped course as a student meets it: questions that keep their secret, and guesses that count."""

import re

from playwright.sync_api import expect
from pytest import approx

from gdviz.course.lessons import course
from tests.browser.conftest import centre
from tests.browser.test_lecture import FITS
from tests.conftest import example

SLIDES = [slide for slide in course() if not slide.exercise]
TELLING = ".gd-diagnosis, .gd-worked, .gd-slider-marks button, .gd-table"
# `drawn()` gives the words that stand on the plots' canvases just now, and "dashes" if a dashed line does.
WATCH = """() => {
    const pen = CanvasRenderingContext2D.prototype, { clearRect, fillText, setLineDash } = pen;
    pen.clearRect = function (...box) { this.canvas.holds = []; clearRect.call(this, ...box); };
    pen.fillText = function (text, ...at) { this.canvas.holds?.push(text); fillText.call(this, text, ...at); };
    pen.setLineDash = function (gaps) { if (gaps.length) this.canvas.holds?.push("dashes"); setLineDash.call(this, gaps); };
    window.drawn = () => [...document.querySelectorAll(".gd-panel canvas")].flatMap((canvas) => canvas.holds ?? []);
}"""
PAINTED = """(before) => {
    const { run, plots } = document.querySelector(".gd-player")?.dataset ?? {};
    const behind = [...document.querySelectorAll(".gd-stale, .gd-early")].some((plot) => plot.offsetParent);
    return run && !behind && `${run} ${plots}` !== before && `${run} ${plots}`;
}"""
# Streamlit takes the player out of the page for a moment when it changes page, so this is waited for, and read in one go.
SEEN = """() => {
    const text = document.querySelector(".gd-lesson-text");
    return text?.offsetHeight && [drawn(), Math.round(text.offsetHeight / parseFloat(getComputedStyle(text).lineHeight))];
}"""


def slide_of(lesson, number):
    return next(slide for slide in SLIDES if (slide.lesson, slide.number) == (lesson, number))


def arrive(tab, slide):
    expect(tab.page.locator(".gd-lesson-text")).to_have_text(slide.text)
    tab.page.wait_for_function(FITS)


def turn_to(tab, here, there):
    for slide in SLIDES[SLIDES.index(here) + 1 : SLIDES.index(there) + 1]:
        tab.page.keyboard.press("PageDown")
        arrive(tab, slide)


def test_no_question_shows_its_answer(visit):
    tab, in_answers, told, painted = visit(SLIDES[1].address), set(), 0, ""
    tab.page.evaluate(WATCH)
    tab.page.keyboard.press("PageUp")  # So that the first question too is drawn while watched.
    telling, title = tab.page.locator(TELLING).locator("visible=true"), tab.page.locator(".gd-lesson-title")
    for slide in SLIDES:
        arrive(tab, slide)
        painted = tab.page.wait_for_function(PAINTED, arg=painted).json_value()
        drawn, lines = tab.page.wait_for_function(SEEN).json_value()
        assert lines <= 2, slide.text
        if slide.is_question:
            expect(tab.player).to_have_attribute("data-step", "0")
            expect(title).not_to_contain_text(slide.title)
            expect(telling).to_have_count(0)
            expect(tab.player).not_to_contain_text("dotted")
            assert not [one for one in drawn if one in ("dashes", "minimum") or re.search("best|answer", one)], (
                slide.text
            )
        else:
            expect(title).to_contain_text(slide.title)
            if slide.stop:
                expect(tab.player).to_have_attribute("data-step", str(slide.stop))
            in_answers, told = in_answers | set(drawn), told + telling.count()
        tab.page.keyboard.press("PageDown")
    assert told  # So the same looks would have found them in a question.
    assert {"dashes", "minimum", "best early stop: step 38", "answer: 14.8"} <= in_answers


def test_each_kind_of_guess_plays_the_answer_and_a_finished_lesson_is_ticked(visit, server):
    tab = visit(slide_of(15, 1).address, playing=True)
    tab.page.evaluate(WATCH)
    remark, box = tab.page.locator(".gd-remark"), tab.page.get_by_label("Your guess")

    def answers(lesson):
        arrive(tab, slide_of(lesson, 2))
        expect(tab.player).not_to_have_attribute("data-step", "0")

    tab.type("Your guess", "steep")
    expect(tab.page.locator(".gd-lesson .gd-refusal")).to_be_visible()
    box.fill("3.5")
    tab.button("Answer").click(delay=300)  # Long enough for a reply to arrive while the button is down.
    answers(15)
    expect(remark).to_have_text("You said 3.5; the answer is 2.06.")
    tab.page.wait_for_function("() => drawn().includes('your guess')")

    turn_to(tab, slide_of(15, 2), slide_of(3, 1))
    box.fill("0.40")
    box.press("PageDown")
    expect(remark).to_have_text("You said 0.4, which is right.")

    turn_to(tab, slide_of(3, 2), slide_of(16, 1))
    tab.button("They grow").click()
    answers(16)
    expect(remark).to_have_text("You said “They grow”; the answer is “They shrink”.")

    turn_to(tab, slide_of(16, 2), slide_of(14, 1))
    expect(tab.player).to_have_attribute("data-step", "0")
    tab.page.wait_for_function("() => document.querySelector('.gd-plot')._fullLayout.xaxis.range[0] < -2")
    tab.page.mouse.click(*tab.pixel("landscape", -1, 5))
    answers(14)
    place = [float(number) for number in tab.url_has("guess").split(",")]
    assert place == approx([-1, 5], abs=0.1)
    assert tab.is_inked("landscape", *place)

    turn_to(tab, slide_of(14, 2), slide_of(2, 1))
    tab.page.goto(server.url)
    ticked = "(link) => getComputedStyle(link.parentElement).listStyleType.includes('✓')"
    tab.page.wait_for_selector("[data-run]")
    links = {n: tab.page.get_by_role("link", name=slide_of(n, 1).title, exact=True) for n in (1, 15, 3, 16, 14, 2)}
    assert [lesson for lesson, link in links.items() if link.evaluate(ticked)] == [15, 3, 16, 14]


def test_the_home_page_leads_to_the_first_unfinished_lesson(visit, server):
    tab = visit("/")
    onward = tab.page.get_by_role("link", name="the course")
    expect(onward).to_have_text("Start the course")
    onward.click()
    arrive(tab, SLIDES[0])
    turn_to(tab, SLIDES[0], SLIDES[1])
    tab.page.goto(server.url)
    expect(onward).to_have_text("Continue the course")
    onward.click()
    arrive(tab, SLIDES[2])


def test_an_arrowhead_stands_where_its_path_leaves_the_plot(visit):
    tab = visit(slide_of(24, 2).address)
    tab.page.wait_for_function(PAINTED, arg="")
    right, top, pixel = tab.page.evaluate(
        """() => { const { xaxis, yaxis } = document.querySelector('[data-panel="landscape"] .gd-plot')._fullLayout;
                   return [xaxis.p2c(xaxis._length - 12), yaxis.p2c(8), yaxis.p2c(0) - yaxis.p2c(1)]; }"""
    )
    x, y = example("melt")
    height = right * y.mean() / (x[:, 0] * y).mean()  # Every step repeats the gradient at (0, 0).
    assert not tab.is_inked("landscape", right, top)
    assert tab.is_inked("landscape", right, height + 3 * pixel)  # Beside the line, and wider than it.


def test_a_phone_shows_the_plot_that_is_to_be_clicked(visit):
    tab = visit(slide_of(2, 1).address, size=(390, 844), has_touch=True)
    expect(tab.plot("landscape")).to_be_visible()
    tab.page.wait_for_function(PAINTED, arg="")
    place = tab.pixel("landscape", 2, 2)
    tab.page.touchscreen.tap(*place)
    tab.page.wait_for_timeout(200)
    tab.page.touchscreen.tap(*place)  # The second half of a double tap does not move the start.
    tab.page.wait_for_timeout(700)
    expect(tab.page.locator(".gd-remark")).to_contain_text("Your guess is")
    assert [float(number) for number in tab.url_has("guess").split(",")] == approx([2, 2], abs=0.2)
    expect(tab.plot("landscape")).to_be_visible()


def test_play_stops_at_the_step_that_the_answer_names(visit):
    here = slide_of(10, 2)
    tab = visit(f"{here.address}&present=1", playing=True)
    for slide, step in ((here, "100"), (slide_of(10, 4), "2")):
        turn_to(tab, here, slide)
        expect(tab.player).to_have_attribute("data-step", step)
        expect(tab.button("Play")).to_be_visible()
        expect(tab.player).to_have_attribute("data-step", step)
        here = slide
    tab.button("Play").click()
    expect(tab.player).not_to_have_attribute("data-step", "2")


def test_a_half_typed_guess_outlasts_streamlit_changing_page_late(visit):
    tab = visit(slide_of(15, 2).address)
    tab.page.evaluate("() => { window.rerun = gdvizStreamlit.rerun; gdvizStreamlit.rerun = () => {}; }")
    turn_to(tab, slide_of(15, 2), slide_of(3, 1))
    box = tab.page.get_by_label("Your guess")
    box.press_sequentially("0.")
    sidebar = tab.page.get_by_test_id("stSidebarUserContent")
    of_the_old_page = sidebar.text_content()
    tab.page.evaluate("rerun()")
    expect(sidebar).not_to_have_text(of_the_old_page)
    expect(box).to_be_focused()
    tab.page.keyboard.type("4")
    tab.page.keyboard.press("PageDown")
    expect(tab.page.locator(".gd-remark")).to_have_text("You said 0.4, which is right.")


def test_a_typed_guess_is_sent_only_when_asked_and_a_double_tap_turns_one_page(visit):
    tab = visit(slide_of(1, 1).address, has_touch=True)
    tab.page.get_by_label("Your guess").fill("3")
    tab.drag(centre(tab.page.locator(".gd-handle:visible").first), (300, 200))
    tab.url_has("start", differing_from="0,2")
    assert (tab.query["beat"], tab.page.get_by_label("Your guess").input_value()) == ("1", "3")
    for name, slide in (("Answer", slide_of(1, 2)), ("Next", slide_of(15, 1))):
        expect(tab.button(name)).to_be_enabled()
        place = centre(tab.button(name))
        for _ in range(2):
            tab.page.touchscreen.tap(*place)
        arrive(tab, slide)
        tab.page.wait_for_timeout(700)
        arrive(tab, slide)
    expect(tab.page.get_by_label("Your guess")).to_have_value("")


def test_on_a_phone_the_slider_of_a_task_is_on_the_first_screen(visit, server):
    tab = visit("/parabola", size=(390, 844), has_touch=True)
    for slide in (slide for slide in course() if slide.exercise and slide.exercise.change != ("start",)):
        tab.page.goto(server.url + slide.address)
        for control in slide.exercise.change:
            expect(tab.player.locator(f'.gd-sliders [data-setting="{control}"]')).to_be_in_viewport(ratio=1)
