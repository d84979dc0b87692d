"""From a link to what the player is sent."""

import base64
import json
import re
from urllib.parse import urlencode

import numpy as np
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from pytest import approx

import gdviz
from gdviz import settings
from gdviz.fields import Choice, Choices, Switch
from gdviz.scenes import results, rules
from gdviz.scenes.arithmetic import worked_step
from gdviz.scenes.scene import make_scene
from gdviz.scenes.tracks import kept_steps
from gdviz.study.gestures import changes_for
from gdviz.study.lessons import read_link
from gdviz.study.study import Study
from gdviz.study.uploads import Upload
from tests.conftest import example


def study_of(link, upload=None):
    page, query = read_link(link)
    return Study(page, query | (upload.choices if upload else {}), upload)


def unpack(packed):
    values = np.frombuffer(base64.b64decode(packed["bdata"]), packed["dtype"])
    return values.reshape([int(size) for size in packed["shape"].split(",")])


def panel(scene, name):
    return next(one for one in scene["panels"] if one["name"] == name)


def after(study, **gesture):
    return Study(study.page, settings.changed(study.page, study.query, changes_for(study, gesture)), study.upload)


@pytest.mark.parametrize("scaling", ["none", "standardise"])
def test_a_contour_cell_is_the_loss_at_its_own_place(scaling):
    contour = panel(make_scene(study_of(f"/line-fit?scaling={scaling}")), "landscape")["figure"]["data"][0]
    ws, bs, loss = (unpack(contour[name]) for name in ("x", "y", "customdata"))
    x, y = example("melt")
    x = (x - x.mean()) / x.std() if scaling == "standardise" else x
    assert len(ws) != len(bs)
    assert loss == approx(np.array([[np.mean((w * x[:, 0] + b - y) ** 2) for w in ws] for b in bs]))
    assert np.array_equal(np.argsort(loss[7]), np.argsort(unpack(contour["z"])[7]))


@pytest.mark.parametrize(("link", "stretched"), [("/line-fit?start=-30,9", False), ("/line-fit?data=classic", True)])
def test_the_window_holds_the_start_and_the_minimum_and_owns_up_to_stretching(link, stretched):
    study = study_of(link)
    shown = panel(make_scene(study), "landscape")
    layout = shown["figure"]["layout"]
    for i, axis in enumerate(("xaxis", "yaxis")):
        low, high = layout[axis]["range"]
        assert low < min(study.run(0).path[0, i], study.problem.optimum[i])
        assert high > max(study.run(0).path[0, i], study.problem.optimum[i])
    assert ("stretched" in shown["note"], "scaleanchor" not in layout["yaxis"]) == (stretched, stretched)


def test_thinning_keeps_early_steps_and_a_zigzags_envelope():
    path = gdviz.descend(gdviz.Parabola(), lr=0.99999, steps=100_000).path
    kept = kept_steps(path)
    assert len(kept) < 1000
    assert kept[:200].tolist() == list(range(200))
    assert kept[-1] == 100_000
    late = path[kept[kept > 50_000], 0]
    assert min((late > 2).sum(), (late < 2).sum()) > 30


def test_play_is_paced_by_movement():
    times = make_scene(study_of("/line-fit?data=classic&lr=0.0001&steps=1000"))["timeline"]["times"]
    assert times[len(times) // 2] < 10
    assert (np.diff(times) > 0).all()


def test_a_perfect_fit_stays_on_a_log_axis():
    scene = make_scene(study_of("/line-fit?data=generated&noise=0&curve=log&steps=2000"))
    shown = panel(scene, "loss")
    low, high = 10 ** np.array(shown["figure"]["layout"]["yaxis"]["range"])
    heights = unpack(scene["tracks"]["descent"][shown["marks"][0]["y"]])
    assert 0 < low <= heights.min() < heights.max() <= high


@pytest.mark.parametrize(
    "link", ["/parabola?curve=sweep", "/line-fit?view=3d", "/variants?band=1&data=iris&steps=50", "/optimisers"]
)
def test_figures_are_valid_plotly(link):
    for shown in make_scene(study_of(link))["panels"]:
        figure = json.loads(re.sub(r'"@[\w/.]+"', '"red"', json.dumps(shown["figure"])))
        assert go.Figure(figure).data


def test_gestures_are_turned_into_the_datas_units():
    study = study_of("/line-fit?data=classic&scaling=standardise")
    assert after(study, kind="start", x=3, y=40).run(0).points[0] == approx([3, 40], rel=2e-3)
    assert after(study, kind="line", x=40, y=50, x2=60, y2=90).run(0).path[0] == approx([2, -30])


def test_points_can_be_moved_added_and_removed():
    study = study_of("/line-fit?data=dozen")
    for gesture in (
        {"kind": "move", "row": 0, "x": -2, "y": 9},
        {"kind": "move", "x": 1, "y": 1},
        {"kind": "remove", "row": 3},
    ):
        study = after(study, **gesture)
    x, y = example("dozen")
    y[0] = 9
    assert study.problem.optimum == approx(np.polyfit([*np.delete(x, 3), 1], [*np.delete(y, 3), 1], 1))


def test_a_pinned_run_stays_while_the_settings_change():
    study = study_of("/line-fit?lr=0.3&steps=20")
    later = after(after(study, kind="pin"), kind="set", changes={"lr": "0.01", "scaling": "standardise"})
    assert later.ghost().run(0).path == approx(study.run(0).path)


@pytest.mark.parametrize(
    "link",
    [
        "/line-fit?data=classic&lr=0.0001&steps=1000",
        "/variants?data=classic",
        "/variants?lr=0.6",
        "/parabola?lr=1&tol=0.1",
    ],
)
def test_the_fix_button_works_through_the_settings(link):
    study = study_of(link)
    fixed = after(study, kind="set", changes=make_scene(study)["diagnosis"]["fix"]["changes"])
    assert study.run(study.focus).status not in ("converged", "hovering")
    assert {run.status for run in fixed.runs()} <= {"converged", "hovering"}


@pytest.mark.parametrize("optimiser", settings.OPTIMISERS)
def test_the_worked_step_checks_out_on_paper(optimiser):
    run = study_of(f"/line-fit?optimiser={optimiser}&batch_size=2&schedule=inverse").run(0)
    for i, line in enumerate(worked_step(run, 3, [0, 1])["lines"]):
        for part in line[1:]:
            sides = re.sub(r"^\w+ (=|←) ", "", part).translate(str.maketrans({"−": "-", "×": "*", "²": "**2", ",": ""}))
            sides = re.sub(r"√([\d.e-]+)", r"√(\1)", sides).replace("√", "np.sqrt")
            values = [eval(side) for side in sides.split(" = ")]
            assert values == approx([values[-1]] * len(values), rel=1e-3, abs=1e-4)
        assert values[-1] == approx(run.points[4, i], rel=1e-4)


def test_predictions():
    study = study_of("/variants?data=two_features&predict=1,3; (2, 2)")
    assert [(row[0], row[-1]) for row in results.prediction_table(study)[1:]] == [("1, 3", "8"), ("2, 2", "9")]
    with pytest.raises(gdviz.InputError, match="needs 2"):
        results.prediction_table(study_of("/variants?data=two_features&predict=1"))


def test_dates_are_fitted_in_days_and_shown_as_dates():
    study = study_of(
        "/line-fit?predict=2024-01-11", Upload("d.csv", b"day,y\n2024-01-01,1\n2024-01-03,5\n2024-01-06,11")
    )
    assert panel(make_scene(study), "data")["figure"]["layout"]["xaxis"]["type"] == "date"
    assert results.prediction_table(study)[1][-1] == "21"


def test_a_bad_value_in_a_link_is_named_and_the_rest_loads():
    query, problems = settings.load("line-fit", {"lr": "-1", "steps": "30", "scaling": "x", "utm_source": "mail"})
    assert (query["lr"], query["steps"], list(problems)) == ("auto", "30", ["lr", "scaling"])
    assert "lr must be above 0" in problems["lr"]
    assert "start needs one number for each of w, b" in study_of("/line-fit?start=1,2,3").problems["start"]


@pytest.mark.parametrize(
    ("link", "end"),
    [
        ("/parabola?a=2&b=-4&c=0&start=3&lr=0.125&steps=2", [1.5]),
        ("/optimisers?formula=0.1x^2%2B2y^2&racers=momentum&beta=0.5&start=-5,-2&lr_momentum=0.6&steps=20", [0.007188, 0.002553]),
        ("/line-fit?data=generated&slope=2&offset=1&noise=0&rows=9&x_range=0,1&data_seed=3&scaling=standardise&steps=300", [2, 1]),
        ("/variants?data=four_rows&racers=minibatch&batch_size=2&intercept=0&loss=half_sse&sampling=in_order&start=1,1&lr=0.01&steps=1", [1.52, 2.51]),
    ],
)  # fmt: skip
def test_links_that_users_have_saved_keep_their_meaning(link, end):
    assert study_of(link).run(0).params == approx(end, abs=1e-6)


NUMBERS = ["0", "1", "2", "-1", "0.5", "0.999999", "1e-300", "1e-12", "1e12", "1e50", "-1e50", "40", "nan", "", "1,2"]
TEXTS = {
    "formula": ["", "x", "ln(x)", "sqrt(-x^2-1)", "1/x", "tan(x y)", "exp(x^2)", "abs(x)+abs(y)", "-x^2", "0x", "1e50x^99", "x^"],
    "start": ["0", "1e50", "1e50,-1e50", "0,0", "1e-300,0", "-1,2,3", "0.1"],
    "steps": ["0", "1", "2", "17", "1600"],
    "rows": ["2", "3", "700"],
    "edits": ["0_1e50_1", "1~2~3", "0_1_1~1_1_1", "x", "99_0_0"],
    "ghost": ["lr=5&steps=9", "start=1,2,3", "lr=no", "scaling=standardise&steps=0"],
    "x_range": ["0,0", "1e12,1e12", "1e9,1000000001", "0,1e-300", "auto"],
    "predict": ["1", "1,2;3", "1e50", ","],
}  # fmt: skip


def texts_for(setting):
    if isinstance(setting.type, Choice | Choices):
        return list(setting.type.options)
    return ["0", "1"] if isinstance(setting.type, Switch) else TEXTS.get(setting.name, NUMBERS)


@st.composite
def extreme_links(draw):
    page = draw(st.sampled_from(list(settings.PAGES)))
    often = ["data", "landscape", "formula", "lr", "start", "curve", "view", "optimiser", "steps"]
    names = [name for name in [*settings.SETTINGS[page], *often * 3] if name in settings.SETTINGS[page]]
    chosen = draw(st.lists(st.sampled_from(names), max_size=9))
    return page, {name: draw(st.sampled_from(texts_for(settings.SETTINGS[page][name]))) for name in chosen}


@hypothesis_settings(max_examples=5 * hypothesis_settings().max_examples)
@given(extreme_links())
def test_any_link_gives_a_sound_scene_or_a_message(link):
    page, given = link
    query, _ = settings.load(page, given)
    assert read_link(f"/{page}?{urlencode(settings.for_link(page, query))}") == (page, query)
    try:
        study = Study(page, query)
        scene = make_scene(study)
        tables = [results.fit_table(study), results.race_table(study), rules.definitions(study)]
    except gdviz.InputError as error:
        assert str(error)
        return
    json.dumps(scene, allow_nan=False)
    run = study.run(study.focus)
    worked = worked_step(run, run.steps - 1, study.axes) if run.steps else None
    assert not re.search(r"\b(nan|inf)\b", str([scene["diagnosis"], tables, worked]))
    for shown in scene["panels"]:
        for axis in ("xaxis", "yaxis"):
            low, high = shown["figure"]["layout"].get(axis, {"range": [0, 1]})["range"]
            assert low < high
