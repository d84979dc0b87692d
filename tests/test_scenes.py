"""From a link to what the player is sent."""

import json
import re

import numpy as np
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from pytest import approx

import gdviz
from gdviz.core.optimisers import OPTIMISERS
from gdviz.page_parts.blocks import Paragraph, TextTable
from gdviz.pages.catalogue import PAGES
from gdviz.scenes.tracks import kept_steps
from gdviz.settings.kinds import Choice, Choices, Switch, query_of
from tests.conftest import example
from tests.driver import Driver, scene_of, unpack


def melt_loss(w, b, scaling="none"):
    x, y = example("melt")
    x = (x - x.mean()) / x.std() if scaling == "standardise" else x
    return np.mean((np.multiply.outer(w, x[:, 0]) + np.asarray(b)[..., None] - y) ** 2, axis=-1)


@pytest.mark.parametrize("scaling", ["none", "standardise"])
def test_a_contour_cell_is_the_loss_at_its_own_place(scaling):
    (contour,) = Driver(f"/line-fit?scaling={scaling}").panel("landscape")["background"]["traces"]
    ws, bs, loss = (unpack(contour[name]) for name in ("x", "y", "customdata"))
    assert len(ws) != len(bs)
    assert loss == approx(melt_loss(*np.meshgrid(ws, bs), scaling))
    assert np.array_equal(np.argsort(loss[7]), np.argsort(unpack(contour["z"])[7]))


@pytest.mark.parametrize(
    ("link", "loss"),
    [
        ("/line-fit", melt_loss),
        ("/optimisers?narrowness=7", lambda x, y: x**2 + 7 * y**2),
        ("/optimisers?landscape=himmelblau", lambda x, y: (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2),
        ("/optimisers?formula=x^2-y^2%2B1000", lambda x, y: x**2 - y**2 + 1000),
    ],
)
def test_the_value_written_on_a_contour_is_the_loss_there(link, loss):
    tags = Driver(link).marks("landscape", "tag")
    assert len(tags) >= 6
    levels = np.array([float(tag["label"].replace(",", "").replace("−", "-")) for tag in tags])
    for tag, level, gap in zip(tags, levels, np.gradient(levels), strict=True):
        assert loss(tag["x"], tag["y"]) == approx(level, abs=0.15 * gap)


def test_the_gradient_field_points_straight_downhill():
    arrows = Driver("/optimisers?narrowness=3&field=1").marks("landscape", "arrow")[0]
    drawn = (arrows["x2"] - arrows["x"]) + 1j * (arrows["y2"] - arrows["y"])
    assert np.angle(drawn / -(arrows["x"] + 3j * arrows["y"])) == approx(0, abs=1e-9)


@pytest.mark.parametrize(("link", "stretched"), [("/line-fit?start=-30,9", False), ("/line-fit?data=classic", True)])
def test_the_window_holds_the_start_and_the_minimum_and_owns_up_to_stretching(link, stretched):
    tab = Driver(link)
    layout = tab.panel("landscape")["layout"]
    for axis, *places in zip(("xaxis", "yaxis"), tab.run.path[0], tab.run.problem.optimum, strict=True):
        low, high = layout[axis]["range"]
        assert low < min(places) <= max(places) < high
    assert ("axis scales differ" in tab.panel("landscape")["note"], "scaleanchor" not in layout["yaxis"]) == (
        stretched,
    ) * 2


def test_thinning_keeps_early_steps_and_a_zigzags_envelope():
    path = gdviz.descend(gdviz.Parabola(), lr=0.99999, steps=100_000).path[:, 0]
    kept = kept_steps([path])
    assert len(kept) < 1000
    assert kept[:200].tolist() == list(range(200))
    assert kept[-1] == 100_000
    late = path[kept[kept > 50_000]]
    assert min((late > 2).sum(), (late < 2).sum()) > 30


def test_play_is_paced_by_movement():
    times = Driver("/line-fit?data=classic&lr=0.0001&steps=1000").scene["timeline"]["times"]
    assert times[len(times) // 2] < 10
    assert (np.diff(times) > 0).all()


def test_a_log_plot_has_no_floor_and_says_when_a_run_goes_below_it():
    tab = Driver("/parabola?b=0&c=0&start=1&lr=0.4&steps=40&curve=log")
    assert tab.marks("loss", "trail")[0]["y"] == approx(0.04 ** np.arange(41), rel=1e-9, abs=0)
    assert "below the scale" in tab.panel("loss")["note"]


def test_the_readout_holds_a_huge_gradient_whole():
    scene = Driver("/parabola?lr=1.5&steps=200").scene
    (column,) = scene["runs"][0]["fields"][-1][1]
    assert unpack(scene["tracks"]["descent"][column])[-1] == approx(-4 * 2.0**200)


def test_a_drag_shows_the_true_opening_of_a_long_run():
    tab = Driver("/parabola?steps=50000&schedule=cosine&lr=0.0001")
    scene = tab.ask("act", dragging=True, action={"kind": "set", "changes": {"lr": "0.0002"}, "on": tab.stamp})["scene"]
    drawn, (column,) = scene["tracks"]["descent"], scene["runs"][0]["fields"][0][1]
    whole = gdviz.descend(gdviz.Parabola(), lr=0.0002, steps=50_000, schedule=gdviz.CosineDecay())
    assert unpack(drawn[column]).tolist() == whole.path[unpack(drawn["clock"]).astype(int), 0].tolist()


@pytest.mark.parametrize("config", ["rmsprop", "nesterov"])
def test_a_click_on_the_sweep_gives_the_run_that_its_dot_stands_for(config):
    tab = Driver(f"/optimisers?landscape=beale&racers={config}&curve=sweep")
    (dots,) = tab.panel("loss")["background"]["traces"]
    for rate, text in list(zip(unpack(dots["x"]), dots["text"], strict=True))[::3]:
        run = tab.do(kind="rate", x=1.02 * rate).run
        assert text == ("diverged" if run.status == "diverged" else f"{run.loss[-1]:.4g}")


@pytest.mark.parametrize(
    "link", ["/parabola?curve=sweep", "/line-fit?view=3d", "/variants?band=1&data=iris&steps=50", "/optimisers"]
)
def test_figures_are_valid_plotly(link):
    for shown in Driver(link).scene["panels"]:
        figure = json.dumps({"data": shown["background"]["traces"], "layout": shown["layout"]})
        assert len(go.Figure(json.loads(re.sub(r'"@[\w/.]+"', '"red"', figure))).data) == len(
            shown["background"]["traces"]
        )


def test_a_bare_run_can_be_drawn():
    run = gdviz.descend(gdviz.LeastSquares(*example("melt")), steps=50)
    scene = scene_of(run)
    assert [panel["name"] for panel in scene["panels"]] == ["data", "landscape", "loss"]
    (trail,) = scene["panels"][2]["marks"]
    assert unpack(scene["tracks"][trail["track"]][trail["place"]["y"]]) == approx(melt_loss(*run.path.T))


@pytest.mark.parametrize("optimiser", [kind.name for kind in OPTIMISERS])
def test_the_worked_step_checks_out_on_paper(optimiser):
    tab = Driver(f"/line-fit?optimiser={optimiser}&batch_size=2&schedule=inverse&steps=9")
    rows = tab.ask("step", step=min(3, tab.run.steps - 1))["worked"]["rows"]
    for cells, after in zip(rows, tab.run.points[min(4, tab.run.steps)], strict=True):
        text = "".join(span["text"] for span in cells[-1]).translate(str.maketrans({"−": "-", "×": "*", ",": ""}))
        assert [eval(side) for side in text.partition("←")[2].strip().split(" = ")] == approx(
            [after] * 2, rel=2e-3, abs=2e-3
        )


def test_predictions():
    tab = Driver("/variants?data=two_features&predict=1,3; (2, 2)")
    assert [(row[0], row[-1]) for row in tab.table("Predictions")[1:]] == [("1, 3", "8"), ("2, 2", "9")]
    assert (
        "is not 2 values" in [block for block in tab.set(predict="1").blocks if isinstance(block, Paragraph)][-1].text
    )


@pytest.mark.parametrize(
    ("file", "typed", "predicted", "heading"),
    [
        (b"day,y\n2024-01-01,1\n2024-01-03,5\n2024-01-06,11", "2024-01-11", ["21"], "w: day (per day)"),
        (b"x;y\n1,5;3\n2;4\n4,25;8,5", "2,5; 3, 4", ["5", "6", "8"], "w: x"),
        (b"at,y\n08:00,16\n09:30,19\n11:15,22.5", "10:30", ["21"], "w: at (per hour)"),
        (b"h,y\n150 cm,15\n160 cm,16\n185 cm,18.5", "170 cm; 190", ["17", "19"], "w: h (per cm)"),
    ],
)
def test_predictions_take_the_files_own_forms(file, typed, predicted, heading):
    tab = Driver("/line-fit", file).set(predict=typed)
    assert [row[-1] for row in tab.table("Predictions")[1:]] == predicted
    assert heading in tab.table("Results")[0]


def test_the_whole_list_of_lines_left_out_can_be_seen():
    tab = Driver("/line-fit", b"a,b\n" + b"1,2\n3,?\n4,9\n" * 450)
    pages = [tab.set(list_from=str(first)).table("Lines left out")[1:] for first in (1, 201, 401)]
    assert [int(row[0].replace(",", "")) for page in pages for row in page] == list(range(3, 1351, 3))


def test_long_column_names_can_be_told_apart():
    names = [
        f"Answer to the question of how {word} the lecture was, from one to ten" for word in ("long", "good", "hard")
    ]
    tab = Driver("/line-fit", ("\t".join(names) + "\n1\t5\t2\n2\t3\t4\n7\t9\t5\n4\t1\t9").encode())
    assert len({option["label"] for option in tab.page["bar"][-1]["options"]}) == 3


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
    assert Driver(link).runs[0].params == approx(end, abs=1e-6)


NUMBERS = ["0", "1", "2", "-1", "0.5", "0.999999", "1e-300", "1e-12", "1e12", "1e50", "-1e50", "40", "nan", "", "1,2"]
TEXTS = {
    "formula": ["", "x", "ln(x)", "sqrt(-x^2-1)", "1/x", "tan(x y)", "exp(x^2)", "abs(x)+abs(y)", "-x^2", "0x", "1e50x^99", "x^"],
    "start": ["0", "1e50", "1e50,-1e50", "0,0", "1e-300,0", "-1,2,3", "0.1"],
    "steps": ["0", "1", "2", "17", "1600"],
    "rows": ["2", "3", "700"],
    "edits": ["0_1e50_1", "1~2~3", "0_1_1~1_1_1", "x", "99_0_0"],
    "ghost": ["lr=5&steps=9", "start=1,2,3", "lr=no", "scaling=standardise&steps=0|racers=adam", "focus=nobody"],
    "cure": ["lr=5&steps=9", "start=1,2,3", "focus=momentum&lr=no", "focus=stochastic&scaling=standardise&batch_size=3"],
    "x_range": ["0,0", "1e12,1e12", "1e9,1000000001", "0,1e-300", "auto"],
    "predict": ["1", "1,2;3", "1e50", ","],
}  # fmt: skip


def texts_for(setting):
    if isinstance(setting.kind, Choice | Choices):
        return list(setting.kind.options)
    return ["0", "1"] if isinstance(setting.kind, Switch) else TEXTS.get(setting.name, NUMBERS)


@st.composite
def extreme_links(draw):
    page = draw(st.sampled_from(PAGES))
    declared, often = page.defaults.declared, ["data", "landscape", "formula", "lr", "start", "curve", "view", "optimiser", "steps"]  # fmt: skip
    chosen = draw(st.lists(st.sampled_from([name for name in [*declared, *often * 3] if name in declared]), max_size=9))
    return f"/{page.name}?" + query_of((name, draw(st.sampled_from(texts_for(declared[name])))) for name in chosen)


@hypothesis_settings(max_examples=5 * hypothesis_settings().max_examples)
@given(extreme_links())
@pytest.mark.slow
def test_any_link_gives_a_sound_scene_or_a_message(link):
    tab = Driver(link)
    assert Driver(tab.address).address == tab.address
    if tab.failure:
        return
    worked = tab.ask("step", step=tab.run.steps - 1)["worked"] if tab.run.steps else None
    tables = [block.rows for block in tab.blocks if isinstance(block, TextTable)]
    assert not re.search(r"\b(nan|inf)\b", str([tab.scene["verdict"], tables, worked]))
    for shown in tab.scene["panels"]:
        for axis in ("xaxis", "yaxis"):
            low, high = shown["layout"].get(axis, {"range": [0, 1]})["range"]
            assert low < high


@pytest.mark.parametrize("steps", [10, 61, 300])
def test_a_diverging_line_crosses_the_plot_where_its_parameters_put_it(steps):
    tab = Driver(f"/line-fit?data=melt&lr=0.5&steps={steps}&start=0,0")
    (w, b), line = tab.run.params, tab.marks("data", "segment")[-1]
    (x, y, x2, y2), heights = (
        (np.ravel(line[name])[-1] for name in ("x", "y", "x2", "y2")),
        tab.panel("data")["layout"]["yaxis"]["range"],
    )
    assert max(abs(y), abs(y2)) < 1e8  # Or the player's pixels would lose x beside y.
    assert np.sign(y2 - y) == np.sign(w)
    for height in heights:
        assert x + (height - y) * (x2 - x) / (y2 - y) == approx((height - b) / w, abs=1e-4)


def test_a_diverging_loss_is_seen_to_climb_before_it_leaves():
    tab = Driver("/parabola?start=1&lr=1.5&steps=40")
    low, high = tab.panel("loss")["layout"]["yaxis"]["range"]
    assert low < -9 < (1 - 2) ** 2 * 4**2 - 9 < high  # The minimum, and step 2.
