"""What is drawn is what was worked out, and what is on screen is what is saved."""

import csv
import io

import numpy as np
import pytest
from pytest import approx

import gdviz
from gdviz.core.optimisers import OPTIMISERS
from gdviz.scenes.path_marks import clearest_rows
from gdviz.scenes.picture import Window
from gdviz.scenes.plotly_parts import pack_near, within_reach
from gdviz.scenes.still import placed, strokes_of
from tests.conftest import example
from tests.driver import Driver, scene_of, unpack

PINNED = "/line-fit?lr=0.1&steps=5&ghost=lr%3D0.01|lr%3D0.01%26optimiser%3Dmomentum%26beta%3D0.5"


def moves(arrow):
    return np.column_stack([arrow["x2"] - arrow["x"], arrow["y2"] - arrow["y"]])


def number(cell):
    return float("".join(span["text"] for span in cell).replace("−", "-"))


@pytest.mark.parametrize("name", [kind.name for kind in OPTIMISERS])
def test_every_optimisers_arrow_is_its_step(name):
    tab = Driver(f"/optimisers?landscape=himmelblau&racers={name}&steps=6")
    step, *terms = map(moves, tab.marks("landscape", "arrow"))
    assert step[:-1] == approx(np.diff(tab.run.path, axis=0))
    assert not terms or sum(terms) == approx(step)


@pytest.mark.parametrize("name", ["momentum", "nesterov"])
def test_the_momentum_arrows_are_the_terms_of_the_worked_step(name):
    tab = Driver(f"/optimisers?narrowness=3&racers={name}&lr_{name}=0.05&beta=0.8&schedule=inverse&steps=20")
    _, carried, pulled = map(moves, tab.marks("landscape", "arrow"))
    velocity = np.zeros(2)
    for step in range(5):
        rate, gradient = 0.05 / (1 + step / 2), tab.run.path[step] * [2, 6]
        old, velocity = velocity, 0.8 * velocity + gradient
        term = 0.8 * (old if name == "momentum" else velocity)
        assert carried[step] == approx(-rate * term)
        assert pulled[step] == approx(-rate * gradient)
        worked = tab.ask("step", step=step)["worked"]
        assert [number(row[worked["columns"].index("β·v")]) for row in worked["rows"]] == approx(term, rel=5e-3)


def test_on_a_curve_the_arrow_is_the_change_in_x():
    (arrow,) = Driver("/parabola?formula=cosh(0.5x)&start=10&lr=1").marks("landscape", "arrow")
    assert moves(arrow)[0] == approx([-np.sinh(5) / 2, 0])


@pytest.mark.parametrize("offset", [0, 1e12])
@pytest.mark.parametrize("far", [0.9, 7, -1e20, 1e200])
def test_no_place_is_clipped(far, offset):
    values = offset + np.array([0.25, np.nan, far])
    assert unpack(pack_near(values, (offset, offset + 1))) - offset == approx(
        values - offset, rel=1e-6, abs=1e-4, nan_ok=True
    )


def test_an_outliers_gradient_keeps_its_direction_in_the_fan():
    x, y = np.arange(-10.0, 10), np.append(np.zeros(19), 1000)
    tab = Driver("/variants?fan=1", "\n".join(["x,y", *(f"{a},{b}" for a, b in zip(x, y, strict=True))]).encode())
    (fan,) = tab.set(fan="1", scaling="none", start="0.1,0.1").marks("landscape", "segment")
    assert (fan["x2"][0, -1] - 0.1) / (fan["y2"][0, -1] - 0.1) == approx(x[-1], rel=1e-4)


def test_a_diverging_curve_keeps_its_shape():
    tab = Driver("/curve-fit?data=wave&degree=3&centre=0&optimiser=plain&lr=50&steps=20")
    line = tab.marks("data", "line")[-1]
    drawn, true = line["y"][-1].astype(float), np.polyval(np.roll(tab.run.params, 1)[::-1], line["x"][0])
    assert abs(true).max() > 1e30
    assert drawn / abs(drawn).max() == approx(true / abs(true).max(), abs=1e-5)


def test_pinned_runs_are_in_the_results_and_the_csv():
    tab, (x, y) = Driver(PINNED).set(predict="0"), example("melt")
    X, ends = np.column_stack([x, np.ones(len(y))]), []
    for rate, beta in [(0.1, 0), (0.01, 0), (0.01, 0.5)]:
        p = v = np.zeros(2)
        for _ in range(5):
            v = beta * v + 2 * X.T @ (X @ p - y) / len(y)
            p = p - rate * v
        ends.append(p)
    results = tab.table("Results")[1:4]
    assert np.array([row[4:6] for row in results], float) == approx(np.array(ends), rel=1e-5)
    assert np.array(tab.table("Predictions")[1][1:4], float) == approx(np.array(ends)[:, 1], rel=1e-5)
    last = [row for row in csv.reader(io.StringIO(tab.export("csv")[1].decode("utf-8-sig"))) if row[1] == "5"]
    assert [row[0] for row in last] == [row[0] for row in results]
    assert np.array([row[3:5] for row in last], float) == approx(np.array(ends))


@pytest.mark.parametrize(
    "change",
    [
        "beta=0.5",
        "optimiser=nesterov",
        "lr=0.0100001",
        "scaling=centre",
        "loss=sse",
        "loss=absolute",
        "intercept=0",
        "seed=1",
        "sampling=random",
        "batch_size=5",
        "schedule=cosine",
        "start=1,1",
        "steps=31",
        "tol=1e-9",
        "cure=scaling%3Dstandardise",
        "ghost=beta%3D0.3",
    ],
)
def test_whatever_changes_a_run_changes_its_caption(change):
    usual = {"optimiser": "momentum", "lr": "0.01", "steps": "30", "batch_size": "4"}
    name, value = change.split("=")
    links = ["&".join(map("=".join, one.items())) for one in (usual, usual | {name: value})]
    before, after = (Driver(f"/line-fit?{link}").scene["caption"] for link in links)
    assert before != after


def test_a_caption_does_not_repeat_a_title_or_write_a_coefficient_of_one():
    assert Driver("/parabola?lr=0.05&ghost=lr%3D0.2%26start%3D3").scene["caption"] == (
        "x² − 4x − 5 · Plain descent, 50 steps · from 0, learning rate 0.05 · Pinned 1: from 3, learning rate 0.2"
    )


def test_a_caption_does_not_repeat_a_constant_that_a_title_gives():
    caption = Driver("/parabola?optimiser=momentum&beta=0.8&lr=0.1&ghost=optimiser%3Dmomentum%26beta%3D0.5").scene[
        "caption"
    ]
    assert [caption.count(beta) for beta in ("0.8", "0.5")] == [1, 1]


def test_a_caption_says_once_what_its_runs_share():
    x, y = example("melt")
    raw, scaled = gdviz.LeastSquares(x, y), gdviz.LeastSquares(x, y, scaling="standardise", l2=0.5)
    runs = gdviz.descend(raw, lr=0.1, steps=9), gdviz.descend(scaled, lr=0.1, steps=9, optimiser=gdviz.Momentum(0.8))
    assert scene_of(*runs)["caption"] == (
        "mean squared error, learning rate 0.1, from (0, 0), 9 steps · Plain descent (x not scaled) · "
        "Momentum (x standardised, L2 regularisation λ = 0.5, β = 0.8)"
    )


@pytest.mark.parametrize(("page", "score"), [("curve-fit", "R²"), ("classify", "accuracy")])
def test_training_figures_say_so_beside_validation_figures(page, score):
    def names(share):
        return {cell for row in Driver(f"/{page}?degree=2&held_out={share}").table("Results") for cell in row}

    assert {score, f"training {score}"} & names(0.3) == {f"training {score}"}
    assert {score, f"training {score}"} & names(0) == {score}


def test_a_label_rests_away_from_the_lines_between_other_paths_points():
    own = np.array([[-0.9, 0.9], [0, 0.01], [0.6, 0.4], [0.9, -0.9]])
    across = np.array([[-0.9, 0], [0.9, 0]])
    assert clearest_rows([own, across], Window(np.zeros(2), np.ones(2)))[0] == 2


def strokes(tracks, panel):
    return [one for mark, at in placed(tracks, panel) if not mark.get("hold") for one in strokes_of(mark, at, panel)]


def test_a_still_boundary_is_where_the_score_is_zero():
    tab = Driver("/classify?data=island&degree=2&centre=0&steps=50")
    (border,) = (one for one in strokes(tab.scene["tracks"], tab.panel("data")) if not one.radius)
    places = np.column_stack([border.x, border.y])[np.isfinite(border.x)]
    assert len(places) > 100
    assert tab.run.predict(places) == approx(0.5, abs=1e-3)


def test_a_step_that_leaves_a_curves_plot_points_at_where_it_lands():
    tab = Driver("/parabola?formula=x^2&start=1&lr=2.5&steps=3")
    *_, path, _ = strokes(tab.scene["tracks"], tab.panel("landscape"))
    assert (path.x, path.y) == (approx([1, -4, 16, -64]), approx([1, 16, 256, 4096]))


def test_a_boundary_is_straight_however_small_its_log_odds():
    tab = Driver("/network?data=xor&layers=0&held_out=0&optimiser=plain&lr=1&steps=400")
    (border,) = (one for one in strokes(tab.scene["tracks"], tab.panel("data")) if not one.radius)
    places = np.column_stack([border.x, border.y])[np.isfinite(border.x)]
    along, across = np.linalg.svd(places - places.mean(axis=0))[1]
    assert len(places) > 100 and across < 1e-4 * along


def test_ten_classes_have_their_own_colours_and_true_boundaries():
    rng, y = np.random.default_rng(0), np.arange(300) % 10
    x = 3 * np.column_stack([np.cos(y * np.pi / 5), np.sin(y * np.pi / 5)]) + rng.normal(0, 0.3, (300, 2))
    run = gdviz.descend(gdviz.Network(x, y, hidden=()), lr=1, steps=100)
    scene = scene_of(run)
    marks = scene["panels"][0]["marks"]
    assert len({mark["colour"] for mark in marks[-10:] if mark["kind"] == "tag"}) == 10  # Over all the rest.
    borders = [one for one in strokes(scene["tracks"], scene["panels"][0]) if not one.radius]
    places = np.hstack([[one.x, one.y] for one in borders]).T
    second, first = np.sort(np.log(run.predict(places[np.isfinite(places[:, 0])])))[:, -2:].T
    assert np.quantile(first - second, 0.95) < 0.01


def test_a_curve_that_is_mostly_off_the_plot_is_true_where_it_is_on_it():
    heights = np.array([[0.2, 0.7, 1e8, -1e30, 1e200]])
    assert within_reach(heights, (0, 1))[0, :3] == approx(heights[0, :3])


@pytest.mark.parametrize(("link", "first"), [("/line-fit?scaling=standardise", ["w", "b", "(w′, b′)"]), ("/network?layers=0", ["log loss"])])  # fmt: skip
def test_the_readout_names_scaled_parameters_and_none_of_a_networks(link, first):
    labels = [label["text"] for label, _ in Driver(link).scene["runs"][0]["fields"]]
    assert labels[: len(first)] == first
