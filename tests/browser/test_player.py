import re

import pytest
from playwright.sync_api import expect
from pytest import approx

from tests.browser.conftest import centre
from tests.conftest import example


def numbers(text):
    return [float(part) for part in text.split(",")]


def test_it_plays_on_arrival_and_the_transport_moves_one_timeline(visit):
    tab = visit("/parabola?lr=0.1&steps=40", playing=True)
    expect(tab.button("Pause")).to_be_visible()
    tab.page.keyboard.press("Space")
    expect(tab.button("Play")).to_be_visible()
    tab.button("Restart").click()
    expect(tab.player).to_have_attribute("data-step", "0")
    expect(tab.diagnosis).to_be_hidden()
    expect(tab.page.get_by_text("Changing a setting cancels this")).to_be_hidden()
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        tab.page.keyboard.press(key)
    expect(tab.page.locator(".gd-numbers")).to_have_text("step 2x 0.72f(x) −7.362gradient −2.56")
    expect(tab.page.locator(".gd-worked")).to_contain_text("x ← 0.72 − 0.1 × (−2.56) = 0.976")
    assert tab.is_inked("landscape", 0.72, -7.3616)
    assert tab.is_inked("loss", 2, -7.3616)
    assert not tab.is_inked("loss", 20, -9)
    tab.page.get_by_label("Position in the run").fill("1000")
    expect(tab.player).to_have_attribute("data-step", "40")
    expect(tab.diagnosis).to_be_visible()


def test_reduced_motion_shows_the_finished_run(visit):
    tab = visit("/line-fit?steps=60")
    expect(tab.button("Play")).to_be_visible()
    expect(tab.player).to_have_attribute("data-step", "60")
    expect(tab.page.get_by_label("Results")).to_contain_text("Exact answer2.475433.29272")


def test_a_changed_control_keeps_the_plot_and_its_zoom(visit):
    tab = visit("/line-fit", device_scale_factor=2)
    tab.drag(tab.pixel("landscape", 1, 2), tab.pixel("landscape", 4, 5))
    read_range = "plot => [plot.kept ??= Math.random(), ...plot._fullLayout.xaxis.range]"
    zoomed = tab.plot("landscape").evaluate(read_range)
    assert zoomed[1] > 0
    with tab.new_run():
        tab.type("Learning rate", "0.2")
    tab.open_settings()
    with tab.new_run():
        tab.choose("loss", "½ mean squared error")
    assert tab.plot("landscape").evaluate(read_range)[0] == zoomed[0]
    assert tab.plot("landscape").evaluate(read_range)[1] > 0
    assert tab.is_inked("landscape", 2.475, 3.293)
    assert (tab.url_has("loss", "half_mse"), tab.query["lr"]) == ("half_mse", "0.2")


def test_the_path_follows_the_start_during_a_drag(visit):
    tab = visit("/line-fit")
    with tab.new_run():
        tab.drag(centre(tab.page.get_by_test_id("gdviz-start")), tab.pixel("landscape", 5, 1), release=False)
    assert tab.url_has("start") == "auto"
    tab.page.mouse.up()
    assert numbers(tab.url_has("start", differing_from="auto")) == approx([5, 1], abs=0.05)
    tab.page.mouse.click(*tab.pixel("landscape", -1, 5))
    before = tab.url_has("start", differing_from=tab.query["start"])
    assert numbers(before) == approx([-1, 5], abs=0.05)
    tab.page.get_by_test_id("gdviz-start").press("ArrowRight")
    assert numbers(tab.url_has("start", differing_from=before))[0] > -0.95
    run = tab.player.get_attribute("data-run")
    tab.page.reload()
    expect(tab.player).to_have_attribute("data-run", run)


def test_the_rate_slider_and_its_marks(visit):
    tab = visit("/parabola")
    slider = tab.page.get_by_label("Learning-rate slider")
    box = slider.bounding_box()
    tab.drag(centre(slider), (box["x"] + box["width"], centre(slider)[1]), release=False)
    expect(tab.status).to_have_text("diverged")
    tab.page.mouse.up()
    expect(tab.page.get_by_label("Learning rate", exact=True)).to_have_value(tab.url_has("lr", differing_from="auto"))
    tab.button("limit").click()
    expect(tab.diagnosis).to_contain_text("oscillates for ever")
    tab.menu("Compare", "Pin this run")
    tab.button("best").click()
    expect(tab.diagnosis).to_contain_text("after 1 step")
    tab.url_has("lr", "0.5")
    assert "lr=1" in tab.query["ghost"]


def test_one_click_cures_the_classic_fit(visit):
    tab = visit("/line-fit")
    tab.menu("Experiments", "classic")
    expect(tab.diagnosis).to_contain_text("b is 0.08894 and should be 7.991")
    expect(tab.page.get_by_text("on purpose")).to_be_visible()
    tab.button("Standardise and use").click()
    expect(tab.diagnosis).to_contain_text("(1.322, 7.991)")
    expect(tab.page.locator(".gd-numbers")).to_contain_text("(w′, b′)")
    tab.button("Reset Fix · Scaling: Standardised").click()
    expect(tab.status).to_have_text("unfinished")


def test_the_line_and_the_points_can_be_dragged(visit):
    tab = visit("/line-fit?data=dozen&start=0,1&steps=0")
    tab.drag(tab.pixel("data", 0.1, 1), tab.pixel("data", 0.1, 2))
    assert numbers(tab.url_has("start", differing_from="0,1")) == approx([0, 2], abs=0.05)
    tab.page.get_by_label("What the data plot shows").select_option("editable")
    tab.url_has("points", "editable")
    expect(tab.page.locator(".gd-editing")).to_be_visible()
    expect(tab.page.locator(".gd-early")).to_have_count(0)
    x, y = (float(column.flat[0]) for column in example("dozen"))
    tab.drag(tab.pixel("data", x, y), tab.pixel("data", -2, 4))
    assert [float(part) for part in tab.url_has("edits").split("_")] == approx([0, -2, 4], abs=0.06)
    tab.page.mouse.click(*tab.pixel("data", 2, -2))
    expect(tab.page.get_by_text("drag; click")).to_be_visible()
    assert "~12_" in tab.url_has("edits", differing_from=tab.query["edits"])
    expect(tab.page.get_by_text("changes made by hand to the points (2)")).to_be_visible()
    tab.button("Reset 2 edited by hand").click()
    expect(tab.page.get_by_text("by hand")).to_have_count(0)


def test_hover_finds_the_path_while_paused(visit):
    tab = visit("/parabola?lr=0.1")
    tab.page.mouse.move(*tab.pixel("landscape", 0.4, -6.44))
    expect(tab.page.locator(".gd-tip").first).to_have_text(re.compile(r"step 1\s+x 0.4"))


def test_a_click_on_the_sweep_sets_the_rate(visit):
    tab = visit("/line-fit?curve=sweep")
    tab.page.mouse.click(*tab.pixel("loss", 0.01, 1e-3))
    assert float(tab.url_has("lr", differing_from="auto")) == approx(0.01, rel=0.08)


def test_the_3d_camera_stays_through_play_and_a_new_run(visit):
    tab = visit("/optimisers?view=3d")
    eye = "plot => Object.values(plot._fullLayout.scene._scene.getCamera().eye)"
    before, (x, y) = tab.plot("landscape").evaluate(eye), centre(tab.plot("landscape"))
    tab.drag((x, y), (x + 90, y))
    tab.page.wait_for_timeout(700)
    turned = tab.plot("landscape").evaluate(eye)
    with tab.new_run():
        tab.type("Learning rate", "0.02")
    tab.button("Play").click()
    expect(tab.player).not_to_have_attribute("data-step", re.compile("^(0|300)$"))
    assert tab.plot("landscape").evaluate(eye) == approx(turned, abs=0.05)
    assert turned != approx(before, abs=0.2)


def test_each_racer_has_its_own_rate_and_one_diverging_spoils_nothing(visit):
    tab = visit("/optimisers?landscape=rosenbrock")
    ranges = "plot => plot._fullLayout.xaxis.range"
    before = tab.plot("landscape").evaluate(ranges)
    tab.player.get_by_role("button", name="Plain descent").click()
    expect(tab.page.locator(".gd-whose").first).to_have_text("Plain descent")
    tab.type("Learning rate", "0.5")
    expect(tab.page.get_by_label("Results")).to_contain_text(re.compile("diverged.*Adam.*converged"))
    assert tab.plot("landscape").evaluate(ranges) == before


def test_bad_values_get_a_message_beside_their_control(visit):
    tab = visit("/parabola?lr=0.2&steps=2e6&a=2")
    expect(tab.page.get_by_role("alert").filter(has_text="steps must be between 0 and 1,000,000")).to_be_visible()
    run = tab.player.get_attribute("data-run")
    tab.type("Learning rate", "fast")
    expect(tab.page.locator(".gd-rate")).to_contain_text("must be a number")
    tab.type("f(x) =", "x^2 + foo")
    expect(tab.page.locator('[data-setting="formula"]')).to_contain_text("Unknown name “foo”")
    assert (tab.player.get_attribute("data-run"), tab.query["lr"], tab.query["a"]) == (run, "0.2", "2")
    tab.type("f(x) =", "x^4 - 2x^2 + x/2")
    expect(tab.diagnosis).to_contain_text("too steep for learning rate 0.2")
    tab.button("auto").click()
    expect(tab.diagnosis).to_contain_text("local minimum")


def test_a_long_run_shows_progress_and_a_new_setting_cancels_it(visit):
    tab = visit("/variants?optimiser=adam&seed=77")
    tab.open_settings()
    tab.type("Steps", "1000000")
    expect(tab.page.get_by_role("progressbar")).to_be_visible()
    tab.type("Steps", "33")
    expect(tab.player).to_have_attribute("data-step", "33")
    expect(tab.page.get_by_role("progressbar")).to_have_count(0)


def test_a_thumb_can_drag_the_start(visit):
    tab = visit("/line-fit", size=(390, 844), has_touch=True, is_mobile=True)
    expect(tab.page.locator(".gd-panel:visible")).to_have_count(1)
    tab.button("Contour plot").tap()
    expect(tab.page.get_by_test_id("gdviz-start")).to_be_visible()
    touch = tab.page.context.new_cdp_session(tab.page)
    for kind, (x, y) in (("touchStart", tab.pixel("landscape", 0, 0)), ("touchMove", tab.pixel("landscape", 4, 5))):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    dragged = tab.url_has("start", differing_from="auto")
    assert numbers(dragged) == approx([4, 5], abs=0.1)
    tab.page.touchscreen.tap(*tab.pixel("landscape", 0, 1))
    assert numbers(tab.url_has("start", differing_from=dragged)) == approx([0, 1], abs=0.1)
    assert tab.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390
    assert tab.page.get_by_label("Results").evaluate("table => table.scrollWidth <= table.clientWidth")
    tab.page.get_by_test_id("stExpandSidebarButton").tap()
    tab.page.get_by_role("link", name="Parabola").tap()
    expect(tab.page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
    expect(tab.page.get_by_role("heading", name="Parabola")).to_be_visible()


@pytest.mark.parametrize(
    "link",
    [
        "/parabola?a=1e50&b=-1e50&start=1e50&lr=1e50&curve=excess",
        "/parabola?formula=sqrt(x)&lr=3&curve=sweep",
        "/line-fit?data=generated&rows=2&x_range=1e9,1000000001&noise=0&curve=log&steps=0",
        "/variants?data=iris&lr=1e9&clock=epochs&fan=1&band=1&view=3d",
        "/optimisers?formula=ln(x y)&racers=plain,adagrad,rmsprop,nesterov&lr=1e-300",
    ],
)
def test_extremes_leave_no_blank_plot_and_no_nan(visit, link):
    tab = visit(link)
    tab.button("Step back").click()
    expect(tab.page.get_by_role("heading").first).to_be_visible()
    assert not re.search(r"\b(NaN|nan|Infinity|inf|undefined)\b", tab.page.inner_text("body"))
    assert all(plot.locator(".xtick, .gl-container canvas").count() for plot in tab.page.locator(".gd-plot").all())


@pytest.mark.parametrize(
    ("page", "label", "setting"),
    [("parabola", "b", "b"), ("variants", "Batch size", "batch_size"), ("optimisers", "Momentum β", "beta"), ("optimisers", "Condition number", "narrowness"), ("?beta=0.8", "Momentum β", "beta")],
)  # fmt: skip
def test_the_picture_follows_each_slider_by_pointer_and_by_keyboard(visit, page, label, setting):
    tab = visit(f"/{page}")
    slider, box = tab.page.get_by_role("slider", name=label, exact=True), tab.page.get_by_label(f"{label}, exact value")
    before, (x, y) = box.input_value(), centre(slider)
    with tab.new_run():
        tab.drag((x + 20, y), (x - 10, y), release=False)
    assert tab.query.get(setting, before) == before
    tab.page.mouse.up()
    expect(box).to_have_value(dragged := tab.url_has(setting, differing_from=before))
    for _ in range(12):
        slider.press("ArrowRight")
    assert float(tab.url_has(setting, differing_from=dragged)) > float(dragged)


def test_a_start_dropped_outside_the_domain_goes_back(visit):
    tab = visit("/parabola?formula=x*ln(x)")
    run, handle = tab.player.get_attribute("data-run"), centre(tab.page.get_by_test_id("gdviz-start"))
    with tab.new_run():
        tab.drag(handle, tab.pixel("landscape", 1, 0), release=False)
    tab.page.mouse.move(*tab.pixel("landscape", -1, 0))
    tab.page.mouse.up()
    expect(tab.page.get_by_role("alert").filter(has_text="no finite value")).to_be_visible()
    expect(tab.player).to_have_attribute("data-run", run)


def test_a_box_follows_the_run_after_its_own_value_is_retyped(visit):
    tab = visit("/parabola?lr=0.2")
    tab.type("Learning rate", "0.2")
    tab.button("best").click()
    expect(tab.page.get_by_label("Learning rate", exact=True)).to_have_value("0.5")


def test_share_holds_a_rate_typed_just_before_and_copies_it(visit):
    tab = visit("/parabola", permissions=["clipboard-read"])
    tab.page.get_by_label("Learning rate", exact=True).fill("0.321")
    tab.button("Share").click()
    expect(tab.page.get_by_label("Link")).to_have_value(re.compile("lr=0.321&"))
    tab.button("Copy").first.click()
    assert tab.page.evaluate("navigator.clipboard.readText()") == tab.page.url


def test_two_variables_lead_to_the_page_that_can_draw_them(visit):
    tab = visit("/parabola")
    tab.type("f(x) =", "x1^2 + 3 x2^2")
    expect(tab.plot("landscape").locator(".ytitle")).to_have_text("x2")
    expect(tab.page.get_by_label("Results")).to_contain_text("Adam")


def test_a_plus_in_a_link_is_a_plus(visit):
    tab = visit("/parabola?formula=x^4-2x^2+x/2&start=1")
    expect(tab.page.get_by_label("f(x) =")).to_have_value("x^4-2x^2+x/2")
    expect(tab.page.get_by_label("Step log")).to_contain_text("1.0000000.500000-0.500000")


@pytest.mark.parametrize("size", [(1280, 720), (1366, 680)])
@pytest.mark.parametrize("link", ["/parabola", "/line-fit?lesson=2&beat=2", "/variants", "/optimisers?focus=adam"])
def test_the_plots_fill_most_of_the_screen_and_one_can_fill_it_alone(visit, link, size):
    tab = visit(link, size=size)
    tab.button("Step back").click()
    expect(tab.page.locator(".gd-worked")).to_be_visible()
    plots, report = (tab.page.locator(part).bounding_box() for part in (".gd-panels", ".gd-worked"))
    assert plots["height"] > 0.6 * size[1]
    assert report["y"] + report["height"] <= size[1]
    tab.page.locator('[data-panel="landscape"]').get_by_role("button", name="Enlarge").click()
    tab.page.wait_for_function(
        "() => document.querySelector('[data-panel=landscape] .nsewdrag').getBBox().width > 1100"
    )


def test_a_diverging_racer_stops_at_the_edge(visit):
    def inked(link):
        canvas = visit(link).page.locator('[data-panel="landscape"] .gd-moving')
        return canvas.evaluate("c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.filter((v, i) => i % 4 == 3 && v).length")  # fmt: skip

    assert inked("/optimisers?racers=plain&lr_plain=0.03") < inked("/optimisers?racers=plain")


def test_terms_explain_themselves_and_a_gap_in_the_map_says_nothing(visit):
    tab = visit("/optimisers?formula=sqrt(x)%2By^2")
    tab.page.locator(".gd-numbers").get_by_text("gradient").hover()
    expect(tab.page.get_by_role("tooltip")).to_contain_text("rises fastest")
    tab.page.mouse.move(*tab.pixel("landscape", 3, -2), steps=3)
    expect(tab.plot("landscape").locator(".hovertext")).to_have_count(1)
    tab.page.mouse.move(*tab.pixel("landscape", -3, -2), steps=3)
    expect(tab.plot("landscape").locator(".hovertext")).to_have_count(0)


def test_a_sidebar_widget_never_undoes_a_change_made_elsewhere(visit):
    tab = visit("/line-fit")
    expect(tab.page.get_by_label("Results")).to_be_visible()
    # Streamlit's answers come late, so its widgets still hold the old values when the upload has it rerun again.
    tab.page.context.new_cdp_session(tab.page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
    for i in range(3):
        tab.upload(f"{i}.csv", f"a,b\n1,{i}\n2,5\n4,9".encode())
        expect(tab.page.get_by_text(f"{i}.csv: 4 lines")).to_be_visible()
        assert tab.query["scaling"] == "standardise"
        tab.button("Reset Scaling").click()
        tab.url_has("scaling", "none")


def test_every_slider_keeps_room_to_be_dragged_among_six_racers_and_the_sidebar(visit):
    tab = visit("/optimisers?racers=plain,momentum,nesterov,adagrad,rmsprop,adam&focus=adam")
    tab.open_settings()
    tab.type("Steps", "77")
    expect(tab.player).to_have_attribute("data-step", "77")
    expect(tab.page.get_by_role("textbox", name="Steps", exact=True)).to_be_focused()
    assert min(slider.bounding_box()["width"] for slider in tab.page.locator(".gd-slider [type=range]").all()) > 50


def test_the_player_stays_on_screen_and_takes_keys_while_the_page_changes(visit):
    tab = visit("/")
    card = tab.page.locator(".gd-card").filter(has_text="Line fit")
    card.wait_for()
    tab.page.evaluate("""() => {
        const player = document.querySelector("[data-testid=gdviz-player]");
        window.removals = 0;
        new MutationObserver(() => (window.removals += !player.isConnected)).observe(document.body, { childList: true, subtree: true });
    }""")
    card.click()
    tab.page.wait_for_url("**/line-fit*")
    tab.page.get_by_role("textbox", name="Learning rate", exact=True).select_text()
    tab.page.keyboard.type("0.0001234" + "0" * 40 + "\n", delay=12)
    expect(tab.page.get_by_label("Results")).to_contain_text("0.0001234")
    assert tab.page.evaluate("window.removals") == 0


def test_back_closes_a_dialog_about_the_run_that_was_left(visit):
    tab = visit("/")
    tab.page.locator(".gd-card").filter(has_text="Line fit").click()
    tab.page.get_by_role("button", name="Share", exact=True).click()
    expect(tab.page.locator("dialog[open]")).to_be_visible()
    tab.page.go_back()
    expect(tab.page.locator("dialog[open]")).to_have_count(0)
