"""The pages for curves and classes, against scikit-learn and NumPy."""

import re
from collections import Counter

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit
from sklearn.metrics import log_loss

from gdviz.course import lessons
from gdviz.page_parts.blocks import Buttons, Paragraph
from tests.conftest import example
from tests.driver import Driver, unpack
from tests.worlds import as_file, drawn, judged, library_fit, said

CLASSES = "age,score,passed,room\n" + "".join(
    f"{20 + i},{i * 7 % 11},{'yes' if (i > 9) != (i % 6 == 0) else 'no'},{'AB'[i % 2]}\n" for i in range(24)
)


def experiment(name):
    return Driver(lessons.experiments()[name].address)


def readout(tab, name):
    (column,) = next(columns for span, columns in tab.scene["runs"][0]["fields"] if span["text"] == name)
    return unpack(tab.scene["tracks"]["descent"][column])


def test_the_first_curve_overfits_and_the_best_stop_is_marked():
    tab = Driver("/curve-fit")
    (x, y), training = drawn(tab, hollow=True).T, drawn(tab, hollow=False)
    assert sorted(map(tuple, [*np.c_[x, y], *training])) == sorted(map(tuple, np.column_stack(example("few_cars"))))
    centre = float(re.fullmatch(r"w1: weight \(lb\) − (\d+)", tab.table("Results")[7][0])[1])
    losses = np.array([np.mean((np.polyval([*p[-2::-1], p[-1]], x - centre) - y) ** 2) for p in tab.run.path])
    _, held = tab.marks("loss", "trail")
    assert held["y"] == approx(losses[unpack(tab.scene["tracks"]["descent"]["clock"]).astype(int)])
    assert [(one["x"][0], one["y"][0]) for one in tab.marks("loss", "cross")] == [
        (losses.argmin(), approx(losses.min()))
    ]
    assert float({name: own for name, own, _ in tab.table("Results")}["validation loss"]) == approx(
        losses[-1], rel=1e-3
    )
    assert losses[-1] > 2 * losses.min()
    assert said(tab).startswith(f"Overfitting: the validation loss was {losses.min():.3g} at step {losses.argmin()},")
    assert "no clear" in said(tab.cure())
    assert tab.run.status == "converged"
    assert np.mean((np.polyval([*tab.run.params[-2::-1], tab.run.params[-1]], x - centre) - y) ** 2) < losses[-1] / 2


def test_a_held_out_loss_several_times_its_earlier_best_is_overfitting():
    assert said(
        Driver("/curve-fit?degree=12&held_out=0.75&split_seed=224&optimiser=nesterov&l2=0.0001&steps=40000")
    ).startswith("Overfitting: the validation loss was 13.7")


@pytest.mark.parametrize(("degree", "l2"), [(1, 0), (4, 0), (12, 0.02)])
def test_the_curves_weights_and_predictions_are_the_librarys(degree, l2):
    tab = Driver(f"/curve-fit?degree={degree}&l2={l2}&optimiser=newton&steps=2&predict=2500")
    x, y = drawn(tab, hollow=False).T
    model = library_fit(x[:, None], y, degree, l2, centre=tab.run_set.spec.split.centre)
    for curve in tab.marks("data", "line"):  # The exact fit, and the run.
        assert curve["y"][-1] == approx(model.predict(curve["x"].T), abs=0.02)
    axis = tab.panel("landscape")["layout"]["yaxis"]
    ticks = [float(text.replace("−", "-").replace(",", "")) for text in axis["ticktext"]]
    bars = tab.marks("landscape", "segment")[0]["y2"][-1]
    assert (np.searchsorted(axis["tickvals"], bars) == np.searchsorted(ticks, model[-1].coef_)).all()
    assert (bars.argsort() == model[-1].coef_.argsort()).all()
    assert float(tab.table("Predictions")[1][1]) == approx(model.predict([[2500]])[0], rel=1e-5)


@pytest.mark.parametrize("page", ["/curve-fit", "/classify"])
def test_held_out_rows_touch_neither_the_fit_nor_its_scaling(page):
    rng = np.random.default_rng(0)
    x = rng.uniform(5, 9, (40, 1))
    y = 1.0 * (x[:, 0] + rng.normal(size=40) > 7)

    def fitted():
        return Driver(page, as_file(x, y)).set(x="0", y="1", degree="3", held_out="0.4", split_seed="5", steps="50")

    before = fitted()
    out = np.isclose(x, drawn(before, hollow=True)[:, 0]).any(axis=1)
    assert out.sum() == 16
    x[out], y[out] = 1000 * x[out], 1 - y[out]
    assert np.array_equal(fitted().run.points, before.run.points)


@pytest.mark.parametrize("centre", ["0", "1"])
@pytest.mark.parametrize(("low", "high"), [(22_899, 240_000), (1990, 2020), (1.6e9, 1.7e9), (1e-7, 9e-7)])
def test_a_high_degree_works_in_any_units(low, high, centre):
    rng = np.random.default_rng(1)
    x, y, new = np.linspace(low, high, 24), rng.normal(6000, 900, 24), 0.4 * low + 0.6 * high
    tab = Driver("/curve-fit", as_file(x[:, None], y)).set(x="0", y="1", degree="10")
    assert not tab.set(centre=centre).set(predict=repr(new)).failure
    peer = np.polynomial.Polynomial.fit(*drawn(tab, hollow=False).T, 10)
    assert float(tab.table("Predictions")[1][2]) == approx(peer(new), rel=1e-4)


def test_an_edited_point_stays_on_its_side():
    tab = Driver("/curve-fit?points=editable")
    held, path = {*map(tuple, drawn(tab, hollow=True))}, tab.run.path
    row = next(row for row, *place in tab.panel("data")["points"] if tuple(place) in held)
    assert np.array_equal(tab.do(kind="move", row=row, x=9000, y=99).run.path, path)
    assert [9000, 99] in drawn(tab, hollow=True).tolist()
    assert np.array_equal(tab.do(kind="remove", row=row).run.path, path)
    assert [2000, 11] in drawn(tab.do(kind="move", x=2000, y=11), hollow=False).tolist()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.slow
def test_what_is_said_of_overfitting_holds_on_fresh_rows():
    counts = Counter(map(judged, range(1000, 1150)))
    for claim in ("Overfitting", "Underfitting", "Not fully trained"):
        assert counts[claim, True] >= max(5, 5 * counts[claim, False]), counts
    assert not counts["nothing", False]


@pytest.mark.parametrize("l2", [0.3, 1, 3])
def test_a_curve_flattened_by_its_penalty_is_underfitting(l2):
    assert re.match("Underfitting: .* with less L2 regularisation", said(Driver(f"/curve-fit?data=wave&l2={l2}")))


@pytest.mark.parametrize("rows", [12, 16, 30])
def test_a_small_upload_is_judged_when_the_gap_is_glaring(rows):
    x = np.linspace(0, 6, rows)
    tab = Driver("/curve-fit", as_file(x[:, None], (x - 3) ** 2 + np.random.default_rng(0).normal(0, 0.1, rows)))
    assert said(tab.set(x="0", y="1", degree="1")).startswith("Underfitting")
    assert "too few validation examples" in said(tab.set(degree="2"))


def test_a_small_upload_that_is_learnt_by_heart_is_overfitting():
    x = np.arange(16.0)
    tab = Driver("/curve-fit", as_file(x[:, None], x + np.random.default_rng(0).normal(size=16)))
    tab.set(x="0", y="1", degree="11", optimiser="newton", steps="3")
    (x, y), peer = drawn(tab, hollow=True).T, np.polynomial.Polynomial.fit(*drawn(tab, hollow=False).T, 11)
    assert np.mean((peer(x) - y) ** 2) > 1000 * tab.run.loss[-1]
    assert said(tab).startswith("Overfitting")


def test_nothing_is_claimed_from_a_few_rows_or_none():
    assert "too few validation examples (7)" in said(Driver("/curve-fit?held_out=0.1"))
    assert "validation" not in said(Driver("/curve-fit?held_out=0"))
    assert "fitting" not in said(Driver("/curve-fit?data=generated&noise=0&degree=1")).partition("no clear")[0]


@pytest.mark.parametrize("degree", [1, 3])
def test_a_diverging_boundary_stays_where_its_weights_put_it(degree):
    tab = Driver(f"/classify?degree={degree}&l2=1&lr=50&centre=0&optimiser=plain&steps=20")
    (shade,), run = tab.marks("data", "shade"), tab.runs[0]
    assert abs(run.params).max() > 1e35
    blend = shade["blend"].reshape(-1, degree + 1)
    across, up = (np.linspace(shade[name][0], shade[f"{name}2"][0], len(blend)) for name in "xy")
    odds = run.problem.score(run.params, np.stack(np.meshgrid(across, up), -1).reshape(-1, 2))
    drawn = (blend @ shade["values"][-1].reshape(degree + 1, -1).astype(float) @ blend.T).ravel()
    assert drawn / abs(drawn).max() == approx(odds / abs(odds).max(), abs=1e-4)


@pytest.mark.parametrize(("degree", "l2"), [(1, 0), (3, 0.01)])
def test_the_shading_mistakes_and_accuracy_are_the_librarys(degree, l2):
    tab = Driver(f"/classify?degree={degree}&l2={l2}&centre=0&optimiser=newton&steps=15")
    x, y = example("tumours")
    model = library_fit(x[:, :2], y, degree, l2, classes=True)
    (shade,), (rings,) = tab.marks("data", "shade"), [one for one in tab.marks("data", "point") if "only" in one]
    blend = shade["blend"].reshape(-1, degree + 1)
    across, up = (np.linspace(shade[name][0], shade[f"{name}2"][0], len(blend)) for name in "xy")
    odds = model.decision_function(np.stack(np.meshgrid(across, up), -1).reshape(-1, 2))
    square = shade["scale"][-1] * shade["values"][-1].reshape(degree + 1, -1)
    assert (blend @ square @ blend.T).ravel() == approx(odds, abs=1e-3)
    wrong = np.unpackbits(rings["only"][-1].view("u1"), bitorder="little")[: len(y)]
    assert wrong.tolist() == (model.predict(x[:, :2]) != y).tolist()
    assert readout(tab, "% correct")[-1] == approx(100 * model.score(x[:, :2], y), abs=0.05)
    assert readout(tab, "log loss" + " + L2 term" * bool(l2))[-1] == approx(
        log_loss(y, model.predict_proba(x[:, :2])) + l2 * (model[-1].coef_ ** 2).sum()
    )


def test_text_can_be_y_and_the_page_says_what_counts_as_1():
    tab = Driver("/classify", CLASSES.encode()).set(x="0", y="2")
    assert tab.table("Results")[0][-3:] == ["b: intercept", "log loss", "accuracy"]
    assert "▲ yes · ● no" in tab.panel("data")["note"]
    assert any(isinstance(block, Paragraph) and "yes counts as 1 and no as 0" in block.text for block in tab.blocks)
    x, y = np.arange(20.0, 44)[:, None], [",yes," in line for line in CLASSES.splitlines()[1:]]
    exact, _ = tab.marks("data", "line")
    assert exact["y"][0] == approx(library_fit(x, y, 1, 0, True).predict_proba(exact["x"].T)[:, 1], abs=1e-3)
    assert "▲ B · ● A" in tab.set(y="3").panel("data")["note"]
    assert "not a column of classes" in tab.set(x="1", y="0").refusal
    assert "all of one class" in Driver("/classify?held_out=0.99&split_seed=1").failure
    assert "at most 2" in Driver("/classify?x=0,1,2").notices[0]
    assert len(Driver("/classify").set(x="0,1,2").run.problem.x_names) == 3


def test_points_are_added_and_moved_in_their_class():
    tab = Driver("/classify?data=island").do(kind="move", x=0.5, y=0.25)
    assert tab.query["edits"] == "120_0.5_0.25_1"
    tab.set(points="zeros").do(kind="move", x=1, y=1).do(kind="move", row=120, x=-1, y=0)
    assert tab.query["edits"] == "120_-1_0_1~121_1_1_0"
    assert Driver("/classify?x=0").do(kind="move", row=0, x=9, y=0.3).query["edits"] == "0_9_0"
    assert "class 0 or 1" in Driver("/classify?x=0&edits=0_9_0.5").notices[0]


@pytest.mark.parametrize("file", [None, as_file(np.arange(9.0)[:, None], np.array([2, 2, 5, 2, 5, 2, 5, 5, 5.0]))])
def test_the_line_fit_leads_two_valued_data_to_classify(file):
    tab = Driver("/line-fit?data=tumours", file)
    tab.set(x="0", y="1" if file else "4")
    assert "Classify" in said(tab)
    x = tab.run.problem.x
    link = next(block for block in tab.blocks if isinstance(block, Buttons))
    tab.do(**link.buttons[0]["action"])
    assert (tab.page["name"], tab.notices, tab.run.status) == ("classify", [], "converged")
    assert np.array_equal(tab.run.problem.x, x)
    assert "Classify" not in said(Driver("/line-fit"))


@pytest.mark.parametrize("rows", [60, 5000])
@pytest.mark.parametrize("page", ["/classify", "/line-fit"])
def test_a_map_that_reads_rows_is_true_and_owns_up_to_a_sample(page, rows):
    rng = np.random.default_rng(rows)
    x = rng.normal(size=rows)
    y = 1.0 * (rng.random(rows) < expit(2 * x + 1)) if page == "/classify" else 2 * x + rng.normal(size=rows)
    tab = Driver(page, as_file(x[:, None], y))
    tab.set(x="0", y="1", scaling="none", steps="5", **{} if page == "/classify" else {"loss": "absolute"})
    assert ("1,000 sampled examples" in tab.panel("landscape")["note"]) == (rows > 1000)
    tags = tab.marks("landscape", "tag")
    levels = np.array([float(tag["label"]) for tag in tags])
    assert len(tags) >= 5
    for tag, level, gap in zip(tags, levels, np.gradient(levels), strict=True):
        z = tag["x"].T * x + tag["y"].T
        loss = (np.logaddexp(0, z) - y * z if page == "/classify" else abs(z - y)).mean(axis=1)
        assert loss == approx(level, abs=(0.4 if rows > 1000 else 0.15) * gap)


def test_the_penalty_pulls_the_minimum_towards_zero():
    tab = experiment("ridge")
    x, y = drawn(tab, hollow=False).T
    crosses = {one["label"]: [one["x"][0], one["y"][0]] for one in tab.marks("landscape", "cross")}
    for label, l2 in (("minimum", 0.5), ("without L2", 0)):
        assert crosses[label] == approx(
            library_fit(x[:, None], y, 2, l2, centre=tab.run_set.spec.split.centre)[-1].coef_
        )
    assert np.hypot(*crosses["minimum"]) < 0.8 * np.hypot(*crosses["without L2"])


def test_the_experiments_do_what_their_captions_say():
    _, newton, search = experiment("newton-bowl").runs
    assert newton.path[1] == approx([0, 0])
    assert (np.diff(np.sign(search.path[:20, 1])) != 0).sum() > 5
    newton, search = experiment("newton-saddle").runs
    assert (newton.params, abs(search.params)) == (approx([0, 0], abs=1e-6), approx([0, 2], abs=1e-6))
    tab = experiment("absolute")
    assert tab.run.problem.optimum == approx(tab.do(kind="move", row=11, x=2.3, y=-50).run.problem.optimum)
    tab = experiment("underfit")
    assert said(tab).startswith("Underfitting")
    assert "no clear" in said(tab.set(degree="3"))
    tab = experiment("interpolate")
    assert (tab.run.problem.rows, said(tab)[:11]) == (14, "Overfitting")
    assert tab.run.loss[1] < 0.02 * tab.run.loss[0]
    tab = experiment("tamed")
    assert "no clear" in said(tab)
    assert said(tab.set(l2="0")).startswith("Overfitting")
    tab = experiment("separable")
    assert (readout(tab, "% correct")[-1], tab.run.status, tab.cure().run.status) == (100, "unfinished", "converged")
    tab = experiment("island")
    assert readout(tab, "% correct")[-1] > 85 > 70 > readout(tab.set(degree="1"), "% correct")[-1]


@pytest.mark.parametrize("link", ["/curve-fit?l2=0.01&batch_size=4", "/classify?degree=2&held_out=0.2&batch_size=9"])
def test_the_saved_script_repeats_the_run(link):
    tab = Driver(f"{link}&steps=40").do(kind="pin")
    assert len(tab.marks("loss", "ghost")) == 1
    assert tab.ask("step", step=3)["worked"]["rows"]
    assert len(tab.export("csv")[1].splitlines()) == 1 + 2 * 41  # The names, the run and its pin.
    scope = {"__name__": "__main__"}
    exec(tab.export("script")[1], scope)
    assert scope["to_params"](scope["p"]) == approx(tab.run.params)
