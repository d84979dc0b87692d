import csv
import datetime
import io
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import gdviz
from tests.conftest import sample_files

X, Y = [1.5, -0.2, 3.25], [1200, 85300, 7]


def read(text, **options):
    return gdviz.read_table(text.encode(), **options)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


FORMS = {
    "plain": "a,b\n1.5,1200\n-0.2,85300\n3.25,7",
    "old Mac line ends": "a,b\r1.5,1200\r-0.2,85300\r3.25,7\r",
    "spaces after commas": 'a, b\n1.5, "1,200"\n-.20, "85,300"\n3.25, 7',
    "European": "a;b\n1,5;1.200\n−0,2;85.300\n3,25;7",
    "money": "a;b\n$1,50;1 200 €\n-$0,20;85\u00a0300 €\n$3,25;7 €",
    "accounts": 'a,b\n1.5%,"$1,200"\n(0.2%),"$85,300"\n3.25%,$7',
    "full-width digits": "a,b\n１．５,１２００\n－０．２,85300\n3.25,7",
    "quoted decimal commas": 'a,b\n"1,5",1200\n"-0,2",85300\n"3,25",7',
    "bars": "| a | b |\n|---|---|\n| 1.5 | 1200 |\n| -0.2 | 85300 |\n| 3.25 | 7 |",
    "aligned": "   a \t  b\n  1.5\t\t1200 \n -0.2  85300\n 3.25 \t 7\n",
    "commented header": "# made by a script\n# a b\n1.5 1200\n-0.2 85300\n3.25 7",
    "sep line": "sep=;\na;b\n1.5;1200\n-0.2;85300\n3.25;7",
    "title and notes": "Survey of 2020, part 2\n\na,b\n1.5,1200\n\n-0.2,85300\n,\n3.25,7\n,\nSource: the 2020 survey\n",
    "padded title": "Survey,,\n,,\na,b,\n1.5,1200,\n-0.2,85300,\n3.25,7,\n,,\n",
    "units": "a,b\n(m),kg\n1.5,1200\n-0.2,85300\n3.25,7",
    "two header rows": "a,b\nlength,weight\n1.5,1200\n-0.2,85300\n3.25,7",
    "settings above": "rate,100\ngain,2\n\na,b\n1.5,1200\n-0.2,85300\n3.25,7",
    "unnamed index": ",a,b\n0,1.5,1200\n1,-0.2,85300\n2,3.25,7",
    "R": '"a" "b"\n"1" 1.5 1200\n"2" -0.2 85300\n"3" 3.25 7',
    "R with labels": "a,b\nash,1.5,1200\nelm,-0.2,85300\noak,3.25,7",
    "trailing separators": "a,b\n1.5,1200,\n-0.2,85300,\n3.25,7,",
    "quoted text": 'n,a,b\n"x, y; z",1.5,1200\n"two\nlines",-0.2,85300\n"say ""hi""",3.25,7',
    "short rows": "a,b,note\n1.5,1200\n-0.2,85300,odd\n3.25,7",
    "numbered labels": "n\ta\tb\nWeek 1\t1.5\t1200\nWeek 2\t-0.2\t85300\nQ3 2020\t3.25\t7",
    "numbered labels and commas": "n, a, b\nWeek 1, 1.5, 1200\nWeek 2, -0.2, 85300\nWeek 3, 3.25, 7",
    "colours": "n,a,b\n#ff0000,1.5,1200\n#00ff00,-0.2,85300\nblue,3.25,7",
    "ranks": "n,a,b\n#1,1.5,1200\n#2,-0.2,85300\n#3,3.25,7",
    "prices without cents": "a;b\n1,5;1.200,-\n-0,2;85.300,-\n3,25;7,-",
    "Fortran": "a b\n1.5D+00 1200\n-2.0D-01 85300\n3.25D+00 7",
    "doubled carriage returns": "a,b\r\r\n1.5,1200\r\r\n-0.2,85300\r\r\n3.25,7\r\r\n",
    "full-width commas": "a，b\n1.5，1200\n-0.2，85300\n3.25，7",
    "unnamed remarks": "a,b\n1.5,1200,ok\n-0.2,85300,ok\n3.25,7,bad",
    "a setting just above": "Channels,2\na,b\n1.5,1200\n-0.2,85300\n3.25,7",
    "date and time under one name": "when a b\n2020-01-01 10:00 1.5 1200\n2020-01-01 11:00 -0.2 85300\n2020-01-02 9:00 3.25 7",
    "a commented-out row": "n,a,b\n1,1.5,1200\n# 2,9,9\n3,-0.2,85300\n4,3.25,7",
    "comment between": "a,b\n1.5,1200\n# moved the probe\n-0.2,85300\n3.25,7",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_numbers(form):
    data = read(FORMS[form]).select("a", "b")
    assert (data.x.tolist(), data.y.tolist(), data.dropped) == (X, Y, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gbk"])
def test_chinese_names(encoding):
    table = gdviz.read_table("地区,人均收入,消费支出\n北京,1.5,2\n天津,2.5,3\n河北,4,7\n".encode(encoding))
    assert table.names == ["地区", "人均收入", "消费支出"]


def test_windows_1252_and_the_override():
    raw = "année;température\n1;2,5\n2;3,5\n".encode("cp1252")
    assert gdviz.read_table(raw, encoding="cp1252").names == ["année", "température"]
    assert gdviz.read_table(raw).select(0, 1).y.tolist() == [2.5, 3.5]


def test_rows_are_left_out_only_for_chosen_columns_and_by_line():
    table = read('Title\nx,y,z\nNA,1,1\n1,2,?\n\n"2",4,"a\nb"\n3\n4,***,1\n5,ten,1\n1,234,5,6\n6,12,-\nTotal,19,3')
    data = table.select("x", "y")
    assert data.x.tolist() == [1, 2, 6]
    assert [line for line, _ in data.dropped] == [3, 8, 9, 10, 11, 13]
    assert "“ten”" in data.dropped[3].reason
    assert "4 values for 3 columns" in data.dropped[4].reason


def test_line_numbers_hold_across_a_long_file():
    rows = [f'"a\nb",{i},{2 * i}' if i % 1000 == 999 else f"a,{i},{2 * i}" for i in range(200_000)]
    rows[150_000] = "a,?"
    data = read("n,x,y\n" + "\n".join(rows) + "\n\nThe end").select("x", "y")
    assert np.array_equal(data.x, np.delete(np.arange(200_000), 150_000))
    assert [line for line, _ in data.dropped] == [1 + 150_001 + 150]


def test_a_summary_row_is_not_data():
    data = read("n,x,y\na,1,2\nb,2,4\nc,3,5\nTotal,6,11").select("x", "y")
    assert (data.x.tolist(), data.dropped[0].line) == ([1, 2, 3], 5)


@pytest.mark.parametrize(
    ("text", "x", "lines"),
    [
        ("n,x,y\nAnn,absent,absent\nBo,1,2\nCy,2,4\nDi,3,7\nEd,absent,absent", [1, 2, 3], [2, 6]),
        ("x,y\nblank,<0.01\n1,4\n2,6\n3,9", [1, 2, 3], [2]),
        ("n,x,y\n1,1,10\n2,2,21\n3,3,29\nMean,2,20\nSD,1,9.5\nMin,1,10\nMax,3,29", [1, 2, 3], [5, 6, 7, 8]),
        ("n,x,y\nAnn,1,10\nMin,2,21\nMax,3,29\nTotal sales,6,60", [1, 2, 3], [5]),
        ("x,y\n1,2\n2,4\n3,6\n\nt,v\n10,200\n20,400", [1, 2, 3], [6, 7, 8]),
        ("x,y\n1,2\n2,4\n\nx,y\n3,6\n4,9", [1, 2, 3, 4], [5]),
    ],
)
def test_what_is_not_data_is_reported_and_the_rest_kept(text, x, lines):
    data = read(text).select("x", "y")
    assert (data.x.tolist(), [line for line, _ in data.dropped]) == (x, lines)


@pytest.mark.parametrize(
    ("separator", "cells", "values"),
    [
        ("\t", ["950", "1.050", "1.200"], [950, 1050, 1200]),
        ("\t", ["950", "1,051", "1,203"], [950, 1051, 1203]),
        ("\t", ["$1,200", "$1,350"], [1200, 1350]),
        ("\t", ["1.234", "2", "3.125"], [1.234, 2, 3.125]),
        (";", ["101,325", "102", "103,125"], [101.325, 102, 103.125]),
    ],
)
def test_three_digits_after_a_mark(separator, cells, values):
    text = f"x{separator}y\n" + "\n".join(f"{i + 5}{separator}{cell}" for i, cell in enumerate(cells))
    assert read(text).select("x", "y").y.tolist() == values


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (["15/01/65", "15/01/71"], ["1965-01-15", "1971-01-15"]),
        (["15-Jan-70", "15-Jan-02"], ["1970-01-15", "2002-01-15"]),
        (["Dec-19", "Jan-20"], ["2019-12-01", "2020-01-01"]),
        (["202012", "202101"], ["2020-12-01", "2021-01-01"]),
        (["2020-Q4", "2021M02"], ["2020-10-01", "2021-02-01"]),
        (["2011-12", "2012-13"], ["2011-01-01", "2012-01-01"]),
        (["2023-02-28", "2023-02-29", "2024-02-29"], ["2023-02-28", "2024-02-29"]),
        (["1/13/2020 6:00 PM", "1/13/2020 12:30 am"], ["2020-01-13T18:00", "2020-01-13T00:30"]),
    ],
)
def test_calendar_forms(cells, dates):
    data = read("date,y\n" + "\n".join(f"{cell},{i}.5" for i, cell in enumerate(cells))).select("date", "y")
    assert data.x * 1440 == approx(np.array(dates, "datetime64[m]").astype(float), abs=1e-3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("area,price\n850,250,000\n900,275,000\n1200,380,000", "names 2 columns, but the rows have 3"),
        ("year sales\n2019 1 200\n2020 1 350\n2021 1 500", "names 2 columns, but the rows have 3"),
        ("x,1,2,3,4,5\ny,2.1,3.9,6.2,8.1,9.7", "run across the page"),
        ("h\tw\n170 cm\t65\n180 cm\t80", "text such as “170 cm”"),
        ("d,y\n23-01-05,1\n23-01-06,2\n23-01-07,4", "four digits"),
    ],
)
def test_a_doubtful_file_names_its_cause(text, cause):
    with pytest.raises(gdviz.InputError, match=cause):
        read(text).select()


def test_a_gap_between_spaces_is_not_guessed():
    data = read("a b c\n1 2 3\n4   6\n7 8 9\n2 2 2").select("a", "b")
    assert (data.y.tolist(), data.dropped[0].line) == ([2, 8, 2], 3)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1,2\n3,4", ["column 1", "column 2"]),
        ("a,a,\n1,2,3\n4,5,6", ["a", "a (2)", "column 3"]),
        ("land,2019,2020\nash,1.5,2\nelm,3,4\noak,5,6", ["land", "2019", "2020"]),
        ("in,,out,\nlow,high,low,high\n1,2,3,4\n5,6,7,8", ["in low", "in high", "out low", "out high"]),
        ("n,code,zone,2019,2020\nA,a,p,5,6\nB,b,p,7,9\nC,c,p,1,2", ["n", "code", "zone", "2019", "2020"]),
        ("land,2020,2010\nash,1.5,2\nelm,3,4\noak,5,6", ["land", "2020", "2010"]),
        ("time,10,20\n0,1.5,2\n1,3,4\n2,5,6", ["time", "10", "20"]),
        ("0,1\n0.3745401,0.9507143\n0.7319939,0.5986584\n0.1560186,0.1559945", ["0", "1"]),
        ("0,1\n0.1,1.105\n0.2,1.221\n0.3,1.35", ["column 1", "column 2"]),
        ("1850,1900,2000\n1500,1400,1700\n1200,1000,1400\n2200,2300,2100", ["column 1", "column 2", "column 3"]),
        ('"Height\n(cm)","Weight\n(kg)"\n170,65\n180,80', ["Height (cm)", "Weight (kg)"]),
        ("# of rooms,price\n2,65\n3,80", ["# of rooms", "price"]),
        ("=1+1,<b>$x$</b>\n1,2\n3,4", ["=1+1", "<b>$x$</b>"]),
    ],
)
def test_names(text, names):
    assert read(text).names == names


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-02-01", "2024-02-13"),
        ("2024/2/1", "2024/2/13"),
        ("01/02/2024", "13/02/2024"),
        ("2/1/24", "2/13/24"),
        ("1.2.2024", "13.2.2024"),
        ("1 Feb 2024", "13-Feb-24"),
        ('"February 1, 2024"', '"February 13, 2024"'),
        ("2024年2月1日", "2024年2月13日"),
        ("2/1/2024 12:00 AM", "2/13/2024 12:00 AM"),
        ("20240201", "20240213"),
        ('"Thursday, February 1, 2024"', "Tue 13th Feb 2024"),
        ("2024-02-01T00:00:00Z", "2024-02-13T01:00:00+01:00"),
    ],
)
def test_dates_are_days(dates):
    data = read("when,y\n{},1\n{},2".format(*dates)).select()
    first = (datetime.date(2024, 2, 1) - datetime.date(1970, 1, 1)).days
    assert (data.x.tolist(), data.x_is_date) == ([first, first + 12], [True])


@pytest.mark.parametrize(
    ("text", "asks", "answer", "span"),
    [
        ("d,y\n01/02/2024,1\n01/03/2024,2", "day or the month", {"day_first": True}, 29),
        ("d\ty\n1,234\t1\n2,234\t2", "decimals or thousands", {"decimal": "."}, 1000),
        ("d;y\n1.234;1\n15;2", "decimals or thousands", {"decimal": ","}, 1219),
        ("d\ty\n250.000 €\t1\n251.000 €\t2", "decimals or thousands", {"decimal": ","}, 1000),
        ("d;y\n1.234;1\n2.234;2", "decimals or thousands", {"decimal": ","}, 1000),
    ],
)
def test_what_is_ambiguous_is_asked(text, asks, answer, span):
    with pytest.raises(gdviz.InputError, match=f"line 2.*{asks}"):
        read(text).select(0, 1)
    assert np.ptp(read(text, **answer).select(0, 1).x) == span


def test_the_header_and_separator_can_be_chosen():
    assert read("1,2\n3,4\n5,6", header=1).names == ["1", "2"]
    assert read("a,b\n3,4\n5,6", header=0).names == ["column 1", "column 2"]
    assert read("1,5 2\n3,5 4", separator=" ").select(0, 1).x.tolist() == [1.5, 3.5]


def test_suggestions_skip_index_constant_and_text_columns():
    data = read("id,who,noise,size,price,unit\n1,a,5,1.5,3,1\n2,b,1,2.5,5,1\n3,c,6,4,8,1\n4,d,2,5,10,1").select()
    assert (data.x_names, data.y_name) == (["size"], "price")


def test_workbooks():
    day = datetime.date(1970, 1, 2)
    raw = workbook(
        notes=[["Read me"]], 数据=[[], [None, "d", "y"], [None, day, 1.234], [None, "?", 2], [None, day, "2,5"]]
    )
    table = gdviz.read_table(raw)
    data = table.select("d", "y")
    assert (table.reading.sheets, table.reading.sheet) == (["notes", "数据"], "数据")
    assert (data.x.tolist(), data.y.tolist(), data.dropped[0].line) == ([1, 1], [1.234, 2.5], 4)
    with pytest.raises(gdviz.InputError, match="No numbers"):
        gdviz.read_table(raw, sheet="notes")


def rezipped(raw, change):
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(raw)) as old,
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if "sheet1" in name else old.read(name))
    return packed.getvalue()


SMALL = workbook(one=[[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"", "empty"),
        (lambda: b"a,b\nc,d", "No numbers"),
        (lambda: b"a,b\n1,2", "one row"),
        (lambda: b"a\n1\n2\n3", "two columns"),
        (lambda: b"x,y\n1,5,2,5\n2,5,3,5", "names 2 columns"),
        (lambda: b'n,x,y\na,1,2\n"b,2,3\nc,3,4\nd,4,5', "Line 3 opens a quotation"),
        (lambda: b"%PDF-1.7\n1 0 obj", "PDF"),
        (lambda: b"<!DOCTYPE html>\n1,2\n3,4", "web page"),
        (lambda: b'[{"x": 1, "y": 2}]', "JSON"),
        (lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (lambda: SMALL[:200], "not a workbook"),
        (lambda: b"1,2\n" * 2_000_001, "limit is 2,000,000 rows"),
        (lambda: (b"1," * 500 + b"1\n") * 3, "limit is 500 columns"),
        (lambda: bytes(201 * 2**20), "limit is 200 MB"),
        (lambda: rezipped(SMALL, lambda xml: xml + b" " * 501 * 2**20), "unpacks to"),
        (lambda: rezipped(SMALL, lambda xml: xml.replace(b'r="B2"', b'r="SF1000000"')), "spans"),
    ],
)
def test_refusals_name_the_cause(make, message):
    with pytest.raises(gdviz.InputError, match=message):
        gdviz.read_table(make()).select()


@given(st.data())
def test_random_tables_in_random_forms_read_back(data):
    draw = data.draw
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows, columns = draw(st.integers(4, 30)), draw(st.integers(2, 5))
    values = (rng.normal(size=(rows, columns)) * 10.0 ** rng.integers(0, 6, columns)).round(2)
    separator, decimal = draw(st.sampled_from(",;\t| ")), draw(st.sampled_from(".,"))
    group = draw(st.sampled_from(["", " ", "," if decimal == "." else "."]))
    sign = draw(st.sampled_from(["{}", "${}", "{}%"]))
    marks = str.maketrans({",": group, ".": decimal, "-": draw(st.sampled_from("-−"))})
    cells = [[sign.format(f"{value:,.2f}".translate(marks)) for value in row] for row in values]
    hole = draw(st.none() | st.integers(1, rows - 1))
    if hole:
        cells[hole][0] = draw(st.sampled_from(["NA", "?", "***", "-", ""]))
    labelled, named = draw(st.booleans()), draw(st.booleans())
    cells = [[f"item {'abc'[i % 3]}"] * labelled + row for i, row in enumerate(cells)]
    text = io.StringIO()
    end = draw(st.sampled_from(["\n", "\r\n"]))
    above = draw(st.sampled_from([[], ["# logged, by hand", "#"], ["Results of the third trial run in spring", ""]]))
    text.write("".join(line + end for line in above))
    if separator == " " and hole and not cells[hole][labelled]:
        cells[hole][labelled] = "NA"
    writer = csv.writer(text, delimiter=separator, lineterminator=end)
    writer.writerows([["label"] * labelled + [f"v{i}" for i in range(columns)]] * named + cells)
    text.write(draw(st.sampled_from(["", end * 2, f"{end}Source: nobody{end}"])))

    table = gdviz.read_table(text.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))))
    got = table.select([labelled + i for i in range(columns - 1)], labelled + columns - 1)
    assert np.c_[got.x, got.y] == approx(np.delete(values, [hole] if hole else [], axis=0))
    assert [line for line, _ in got.dropped] == ([len(above) + named + hole + 1] if hole else [])


PIECES = [
    *',,;\t| \n\n\n"\r.-#%$/',
    "1",
    "23",
    "456",
    "1,2\n",
    "x",
    "NA",
    "2020-01-02",
    "1/2/03",
    "1e999",
    "中",
    "²",
    "\0",
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=50).map(lambda parts: "".join(parts).encode())
    | st.binary(max_size=100)
    | st.builds(lambda at, junk: SMALL[:at] + junk + SMALL[at + len(junk) :], st.integers(0, len(SMALL)), st.binary()),
    st.sampled_from([{}, {}, {"header": 1}, {"header": 0}, {"separator": " "}, {"decimal": ","}]),
)
def test_only_input_errors_come_out(raw, options):
    try:
        table = gdviz.read_table(raw, **options)
        data = table.select()
    except gdviz.InputError as error:
        assert str(error)
    else:
        assert np.isfinite(np.c_[data.x, data.y]).all()
        assert table.preview()
        assert all(reason for _, reason in data.dropped)


@pytest.mark.parametrize("case", sample_files(), ids=lambda case: case["file"])
def test_sample_files(case):
    data = gdviz.read_table(case["path"]).select(case["x"], case["y"])
    assert (len(data.y), len(data.dropped)) == (case["rows"], case["dropped"])
    assert np.polyfit(data.x, data.y, 1) == approx([case["slope"], case["intercept"]], rel=1e-8)
