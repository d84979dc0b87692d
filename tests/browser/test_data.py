import csv
import io
import re

import pytest
from playwright.sync_api import expect

import gdviz
from tests.conftest import sample_files
from tests.test_tables import workbook

FILE = "Title\nid;größe;alter;preis\n1;1,5;9;3\n2;2,5;4;5\n3;?;7;6\n4;4;1;8\n5;6;3;12\n".encode()


def test_an_upload_converges_is_reported_and_follows_the_visitor(visit):
    tab = visit("/line-fit?lr=5")
    tab.upload("häuser.csv", FILE)
    expect(tab.status).to_have_text("converged")
    expect(tab.page.get_by_text("4 used, 1 left out. Separator: semicolon")).to_be_visible()
    expect(tab.page.get_by_label("Rows left out")).to_contain_text("5“größe” is missing (?)")
    tab.choose("x", "alter")
    expect(tab.page.get_by_text("5 used, 0 left out")).to_be_visible()
    for title in ("Parabola", "Variants"):
        tab.go_to(title)
    expect(tab.plot("data")).to_contain_text("alter")
    tab.upload("notes.pdf", b"%PDF-1.4 and so on")
    expect(tab.page.get_by_role("alert").filter(has_text="looks like a PDF")).to_be_visible()
    expect(tab.plot("data")).to_contain_text("alter")

    other = visit(f"/variants?{tab.page.url.partition('?')[2]}", wait=False)
    expect(other.page.get_by_text("This link was made with the file “häuser.csv”")).to_be_visible()
    expect(other.player).to_have_count(0)
    other.upload("häuser.csv", FILE)
    expect(other.plot("data")).to_contain_text("alter")


def test_an_upload_survives_a_reload_and_the_back_button(visit):
    tab = visit("/line-fit")
    tab.upload("häuser.csv", FILE)
    tab.url_has("data", "upload")
    tab.type("Learning rate", "0.2")
    tab.url_has("lr", "0.2")
    left = tab.page.url
    tab.page.reload()
    expect(tab.plot("data")).to_contain_text("größe")
    tab.go_to("Variants")
    tab.page.wait_for_url(re.compile(r"/variants\?"))
    tab.page.go_back()
    expect(tab.page.get_by_role("heading", name="Line fit", exact=True)).to_be_visible()
    expect(tab.page.get_by_label("Learning rate", exact=True)).to_have_value("0.2")
    expect(tab.plot("data")).to_contain_text("größe")
    assert tab.page.url == left


def test_pasted_cells_with_doubtful_dates_are_asked_about(visit):
    tab = visit("/line-fit")
    tab.choose("data", "Your own data")
    box = tab.page.get_by_label("Paste cells")
    box.fill("日期\t销量\n01/02/2024\t3\n01/03/2024\t5\n01/05/2024\t9")
    box.blur()
    expect(tab.page.get_by_text("is the day or the month first")).to_be_visible()
    tab.choose("dates", "Day first")
    expect(tab.status).to_have_text("converged")
    expect(tab.plot("data")).to_contain_text(re.compile("Mar.*销量"))


def test_a_workbooks_sheet_can_be_chosen(visit):
    tab = visit("/line-fit")
    tab.upload("book.xlsx", workbook(one=[["a", "b"], [2, 2], [3, 5]], two=[["c", "depth"], [2, 1], [4, 7], [5, 9]]))
    tab.choose("sheet", "two")
    expect(tab.plot("data")).to_contain_text("depth")


def test_several_features(visit):
    tab = visit("/variants?data=two_features&scaling=standardise")
    expect(tab.page.get_by_text("the third is held at its best")).to_be_visible()
    tab.type("New inputs", "1,3; 3,2")
    expect(tab.page.get_by_label("Predictions")).to_contain_text(re.compile(r"1, 3.*8.*3, 2.*11"))
    tab.button("Columns").click()
    tab.page.get_by_role("combobox", name="Contour, up").click()
    tab.page.get_by_role("option", name="b: intercept").click()
    expect(tab.plot("landscape")).to_contain_text("b′ (intercept")


def test_names_stay_text_everywhere(visit, tmp_path):
    names = ["<img src=x onerror=alert(1)>", "$x$ :smile:", "[a](b) </script>", "=1+1"]
    text = io.StringIO()
    csv.writer(text).writerows([names, [2, 5, 1, 3], [3, "?", 4, 5], [5, 2, 2, 9], [6, 1, 9, 12], [9, 7, 3, 15]])
    tab = visit("/line-fit")
    tab.upload("*b*<i>.csv", text.getvalue().encode())
    expect(tab.page.get_by_text("*b*<i>.csv: 5 rows")).to_be_visible()
    for name in (names[1], names[2], names[0]):
        tab.choose("x", name)
        expect(tab.plot("data").locator(".xtitle")).to_have_text(name)
        expect(tab.page.get_by_label("The fit beside")).to_contain_text(name)
    expect(tab.page.get_by_label("The first rows")).to_contain_text("".join(names))
    expect(tab.page.locator("img[src=x], a[href=b]")).to_have_count(0)
    tab.choose("y", names[2])
    expect(tab.plot("data").locator(".ytitle")).to_have_text(names[2])
    tab.save("Web page").save_as(tmp_path / "run.html")
    expect(visit((tmp_path / "run.html").as_uri()).plot("data")).to_contain_text(names[0] + names[2])


@pytest.mark.parametrize("case", sample_files(), ids=lambda case: case["file"])
def test_sample_files_converge_untouched(visit, case):
    tab, table = visit("/line-fit"), gdviz.read_table(case["path"])
    tab.upload(case["file"], case["path"].read_bytes())
    expect(tab.page.get_by_text("How the file was read")).to_be_visible()
    for name, title in (("y", ".ytitle"), ("x", ".xtitle")):
        column = table.names[table.position(case[name])]
        if tab.plot("data").locator(title).text_content() != column:
            tab.choose(name, column)
        expect(tab.plot("data").locator(title)).to_have_text(column)
    expect(tab.page.get_by_text(f"{case['rows']:,} used, {case['dropped']} left out")).to_be_visible()
    expect(tab.status).to_have_text("converged")
    tab.go_to("Variants")
    settled = "Batch.*converged.*Stochastic.*(hovering|converged).*Mini-batch.*(hovering|converged)"
    expect(tab.page.get_by_label("How each variant did")).to_contain_text(re.compile(settled))
