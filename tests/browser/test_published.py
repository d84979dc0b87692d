"""The published copy, as a folder on a plain file server and as one file on the disk, with every other host blocked."""

import base64
import os
import re
import shutil
from contextlib import ExitStack
from html import unescape

import pytest
from playwright.sync_api import expect
from pytest import approx

from gdviz import protocol
from gdviz.course import lessons, view
from gdviz.course.state import CourseState, act
from gdviz.hosts.static import runtime
from gdviz.page_parts.blocks import TextTable
from gdviz.page_parts.run_set import build_runs, run_all
from gdviz.page_parts.uploads import Upload
from gdviz.pages.catalogue import PAGES
from gdviz.settings.run_settings import STEPS
from gdviz.state import State
from tests.browser.conftest import MARKS, STARTING, centre, require
from tests.browser.published import find_firefox, firefox, publish
from tests.harness import GDVIZ, PLAYER, ROOT, Server
from tests.test_stored import LINKS

SAMPLES = [path for path in sorted((ROOT / "tests" / "samples").iterdir()) if path.is_file() and path.suffix != ".json"]
NO_ICON = '<link rel="icon" href="data:,">'
NUMBER = re.compile(r"[-−]?\d[\d,]*\.?\d*(?:e[-−+]?\d+)?")

# Once Python is live, and so answers everything: goes to an address or takes a file, and gives the tables' rows.
TABLES_AFTER = """async ({ address, name, content }) => {
  const one = (selector) => document.querySelector(selector), deadline = performance.now() + 120000;
  const until = async (done) => {
    while (!done()) {
      if (performance.now() > deadline) throw new Error(`Stuck at ${address ?? name}: ${document.body.innerText}`);
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  };
  await until(() => one("[data-live]") && !one("#beneath[aria-busy]"));
  one("#beneath").ariaBusy = "true";
  if (address) location.hash = address;
  else {
    const files = new DataTransfer();
    files.items.add(new File([Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0))], name));
    Object.assign(one("input[type=file]"), { files: files.files }).dispatchEvent(new Event("change"));
  }
  await until(() => !one("#beneath[aria-busy]"));
  const rows = [...document.querySelectorAll("#beneath .gd-table tr")];
  return { address: location.hash.slice(1), rows: rows.map((row) => [...row.cells].map((cell) => cell.textContent)) };
}"""


def live(tab):
    tab.page.wait_for_selector(f"{PLAYER}[data-live]")
    return tab


def result(tab, column):
    return tab.page.locator(f'#beneath td[data-name^="{column}"]').first


def on_the_server(address, uploads):
    state = act(CourseState(), {"kind": "open", "address": address}, uploads).state
    run_set = build_runs(state.inner.page, state.inner.settings, uploads)
    tables = [
        one for one in view.beneath(state, uploads, run_set, run_all(run_set.configs)) if isinstance(one, TextTable)
    ]
    return [[cell if isinstance(cell, str) else cell["label"] for cell in row] for one in tables for row in one.rows]


def assert_same(shown, expected, where):
    """The words exactly, and the numbers to the rounding of the last digits shown."""

    def apart(rows):
        text = "\n".join(" | ".join(row) for row in rows)
        return NUMBER.sub("#", text), [float(one.replace("−", "-").replace(",", "")) for one in NUMBER.findall(text)]

    (text, numbers), (expected_text, expected_numbers) = apart(shown), apart(expected)
    assert text == expected_text, where
    assert numbers == approx(expected_numbers, rel=1e-4, abs=1e-9), where


@pytest.mark.parametrize("kind", ["folder", "file"])
@pytest.mark.parametrize("name", ["Chromium", "Firefox"])
def test_pages_links_lessons_and_files_give_the_servers_numbers(copies, opening, name, kind, monkeypatch):
    monkeypatch.setattr(lessons, "_course", lessons.read_lessons(copies.course) if kind == "file" else [])
    answered = [slide.address for slide in lessons.course() if not slide.is_question and not slide.exercise]
    with ExitStack() as stack:
        if name == "Chromium":
            page = opening(copies.urls[kind], offline=kind == "file").page
        else:
            require(find_firefox(), "Firefox")
            page = stack.enter_context(firefox(copies.server))
            page.goto(copies.urls[kind])
        compared = 0
        for address in [*(page.address(page.defaults) for page in PAGES[1:]), *LINKS, *answered]:
            rows = page.evaluate(TABLES_AFTER, {"address": address})["rows"]
            assert_same(rows, on_the_server(address, lessons.with_lesson_files({})), address)
            compared += bool(rows)
        assert compared > len(answered)
        page.evaluate(TABLES_AFTER, {"address": "/line-fit?steps=50"})
        for path in SAMPLES:
            upload = Upload(path.read_bytes())
            shown = page.evaluate(TABLES_AFTER, {"name": path.name, "content": base64.b64encode(upload.raw).decode()})
            assert f"digest={upload.digest}" in shown["address"]
            assert_same(shown["rows"], on_the_server(shown["address"], {upload.digest: upload}), path.name)
        assert not getattr(page, "faults", [])


def test_what_is_written_and_said(copies):
    assert copies.whole.stat().st_size <= 25e6
    assert (copies.site / "CNAME").exists()
    assert not (copies.site / "assets" / "core.0123456789ab.bin").exists()
    assert "includes the data file “marks.csv”" in (copies.folder / "said").read_text()
    licences = (copies.site / "LICENCES.txt").read_text()
    for owner in ("NumPy Developers", "SymPy Development Team", "Plotly", "Mozilla Public", "Python Software", "Adobe"):
        assert owner in licences
    for credit in ("Quinlan", "10.24432/C5859H", "Wolberg", "10.24432/C5DW2B", "creativecommons.org/licenses/by/4.0"):
        assert credit in licences
    assert re.search(r"latex2mathml .*\n=+\n\n.*\n\nCopyright .* Ronie Martinez\n\nPermission is hereby", licences)


def test_it_plays_at_once_and_an_early_gesture_is_not_lost(copies, opening):
    held = []
    tab = opening(
        copies.urls["folder"] + "#/line-fit",
        lambda page: page.context.route("**/core.*", lambda route: held.append(route)),
    )
    tab.page.wait_for_selector(f"{PLAYER}[data-run]")
    expect(result(tab, "status")).to_have_text("converged")
    expect(tab.page.locator("#status")).to_contain_text("Starting Python")
    x, y = centre(tab.page.get_by_test_id("gdviz-start"))
    tab.drag((x, y), (x + 40, y - 30))
    tab.type("Learning rate", "5")
    assert tab.player.get_attribute("data-live") is None
    while not held:
        tab.page.wait_for_timeout(50)
    held[0].continue_()
    expect(result(live(tab), "status")).to_have_text("diverged")
    assert re.search(r"start=[\d.]+,[\d.]+&lr=5&", tab.page.url)
    expect(tab.page.locator("#status")).to_be_empty()
    tab.page.locator(".gd-diagnosis .gd-fix").click()
    expect(result(tab, "status")).to_have_text("converged")


def test_little_is_fetched_at_first_and_nothing_the_second_time(copies, opening):
    sent = copies.server.sent
    sent.clear()
    tab = live(opening(copies.urls["folder"] + "#/variants"))
    assert sum(path.stat().st_size for path in sent) <= 10e6
    tab.type("Learning rate", "0.03")
    expect(result(tab, "learning rate")).to_have_text("0.03")
    assert not {path.name.partition(".")[0] for path in sent} & {"sympy", "chardet", "python_calamine"}
    sent.clear()
    tab.page.goto("about:blank")
    tab.page.goto(copies.urls["folder"] + "#/variants?lr=0.04")
    expect(result(live(tab), "learning rate")).to_have_text("0.04")
    assert sent == []


def test_replies_made_ahead_do_not_forget_a_students_id(copies, opening):
    first, second = [slide for slide in lessons.course() if slide.exercise][:2]
    tab = live(opening(f"{copies.urls['folder']}#{first.address}"))
    tab.page.locator(".gd-entries input").fill("s123")
    tab.page.keyboard.press("Enter")
    expect(tab.page).to_have_url(re.compile("student=s123"))
    tab.page.goto("about:blank")
    tab.page.goto(f"{copies.urls['folder']}#{second.address}")
    expect(tab.page).to_have_url(re.compile(f"(?=.*student=s123).*lesson={second.lesson}"), timeout=STARTING)


def test_the_home_page_keeps_its_lessons_once_python_makes_it(copies, opening):
    tab = opening(copies.urls["folder"] + "#/parabola?lr=0.3")  # Only Python can answer this address.
    tab.page.wait_for_selector(f"{PLAYER}[data-live]")
    tab.page.get_by_role("link", name="gdviz", exact=True).click()
    expect(tab.page.locator(".gd-card")).to_have_count(8)


def test_without_webassembly_the_lessons_play(copies, opening):
    tab = opening(copies.urls["file"], lambda page: page.add_init_script("delete globalThis.WebAssembly"))
    expect(tab.page.locator("#note")).to_contain_text("cannot run Python")
    tab.page.get_by_role("link", name="Present all lessons").click()
    slides = lessons.read_lessons(copies.course)
    for slide in slides:
        expect(tab.page.locator(".gd-lesson-text")).to_have_text(slide.text)
        if slide.is_question and slide.question.choices:
            tab.page.get_by_role("group", name="Your prediction").get_by_role("button").last.click()
        else:
            tab.page.keyboard.press("PageDown")
    tab.page.keyboard.press("Escape")
    expect(result(tab, "w")).to_have_text("2")
    tab.type("Learning rate", "0.01")
    expect(tab.player.get_by_role("alert").filter(has_text="nothing can be changed")).to_be_visible()
    assert tab.player.get_attribute("data-live") is None


def test_settings_long_work_saving_and_a_table_in_a_link(copies, opening):
    tab = live(opening(copies.urls["folder"] + "#/line-fit"))
    page = tab.page
    tab.upload("large.csv", b"1,2\n" * 6_000_000)
    expect(page.get_by_text("the limit is 20 MB")).to_be_visible()
    tab.upload("<b>marks.csv", MARKS)
    expect(page.get_by_text(re.compile("Up to 20 MB.*never leaves"))).to_be_visible(timeout=STARTING)
    page.get_by_role("button", name="Settings", exact=True).click()
    tab.type("Steps", "many")
    refusal = page.locator("#sidebar").get_by_role("alert").filter(has_text="many")
    expect(refusal).to_be_visible()
    expect(page.locator("#beneath")).not_to_have_attribute("aria-busy", "true")  # The sidebar has been drawn again.
    expect(refusal).to_be_visible()
    expect(page.get_by_role("textbox", name="Steps", exact=True)).to_have_value("many")
    page.get_by_role("button", name="Help for Steps").click()
    expect(page.get_by_role("tooltip")).to_have_text(STEPS.help)

    tab.type("Learning rate", "1e-7")
    expect(refusal).to_have_count(0)
    tab.type("Steps", "100000")
    page.wait_for_function("document.querySelector('.gd-player > progress:not([hidden])')?.value > 0")
    tab.type("Steps", "900")
    tab.type("Learning rate", "0.2")
    expect(result(tab, "learning rate")).to_have_text("0.2")
    expect(result(tab, "w")).to_have_text("2")

    state, upload = State().packed() | {"address": page.url.partition("#")[2]}, Upload(MARKS)
    script = b"".join(protocol.export({"state": state, "kind": "script"}, {upload.digest: upload})[1]).decode()
    assert_same([[tab.save("NumPy script").path().read_text()]], [[script]], "the script")
    assert len(tab.save("Every step").path().read_text().splitlines()) == 1 + 901
    shutil.copy(tab.save("Web page").path(), replay := copies.folder / "replay.html")
    opening(replay.as_uri()).page.wait_for_selector(f"{PLAYER}[data-run]")

    tab.button("Share").click()
    expect(page.get_by_text("does not hold your data")).to_be_visible()
    assert "table=" not in page.get_by_label("Link", exact=True).input_value()
    page.get_by_label("Put the table in the link").check()
    expect(page.get_by_text("Anyone with the link can read it")).to_be_visible()
    (copies.folder / "slides.html").write_text(NO_ICON + (snippet := page.get_by_label("Embed").input_value()))
    assert unescape(snippet).startswith(f'<iframe src="{copies.urls["folder"]}#/line-fit?')
    frame = opening(f"{copies.server.url}/slides.html").page.frame_locator("iframe")
    expect(frame.locator(".gd-presenting .gd-status")).to_have_text("converged", timeout=STARTING)
    expect(frame.locator(".gd-numbers")).to_contain_text(re.compile(r"w\s*2\s*b\s*1.5"))


def test_one_file_works_in_a_course_sites_sandbox_and_a_folder_on_the_disk_says_why_not(copies, opening, browser):
    (copies.folder / "course-site.html").write_text(
        NO_ICON + '<iframe sandbox="allow-scripts" src="course.html#/line-fit?lr=0.3">'
    )
    frame = opening(f"{copies.server.url}/course-site.html").page.frame_locator("iframe")
    expect(frame.locator('td[data-name="learning rate"]').first).to_have_text("0.3", timeout=STARTING)
    with browser.new_page() as page:
        page.goto((copies.site / "index.html").as_uri())
        expect(page.locator("#note")).to_contain_text("gdviz publish course.html")


def test_a_given_runtime_needs_neither_npm_nor_node(copies, opening):
    done = publish(copies.folder / "plain", "--runtime", runtime.pyodide(None, print), env=os.environ | {"PATH": ""})
    assert "slower to start" in done.stdout, done.stderr
    tab = opening(f"{copies.server.url}/plain/index.html#/line-fit?lr=0.07")
    expect(result(live(tab), "learning rate")).to_have_text("0.07")


def test_the_app_teaches_from_a_lessons_data_and_shares_the_published_copy(copies, visit):
    options = ["--lessons", str(copies.course), "--share-url", "https://uni.example/gd/"]
    with Server([*GDVIZ[:-1], *options, "--port"]) as app:
        address = lessons.read_lessons(copies.course)[-1].address
        tab = visit(address, at=app)
        expect(tab.page.get_by_text("marks.csv: 4 lines")).to_be_visible()
        tab.button("Share").click()
        expect(tab.page.get_by_label("Link", exact=True)).to_have_value(f"https://uni.example/gd/#{address}")
        tab.page.close()


def test_the_app_opens_a_table_from_a_link(visit):
    sender = visit("/line-fit")
    sender.upload("marks.csv", MARKS)
    sender.url_has("file", "marks.csv")
    sender.button("Share").click()
    sender.page.get_by_label("Put the table in the link").check()
    expect(sender.page.get_by_text("Anyone with the link can read it")).to_be_visible()
    link = sender.page.get_by_label("Link", exact=True).input_value()
    address = link[link.index("/line-fit") :]
    expect(visit(address).page.get_by_text("marks.csv: 4 lines")).to_be_visible()
    expect(visit(address[:-9], wait=False).page.get_by_text("table in this link is damaged")).to_be_visible()
