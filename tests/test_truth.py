"""Every verdict and cure is a claim. These hold them to an oracle, and to runs that are easy to misjudge."""

import os
import re
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import gdviz
from gdviz.analysis.endings import Verdict
from gdviz.analysis.plan import make_plan
from gdviz.analysis.rates import automatic_rate, automatic_steps
from gdviz.jobs import finish
from tests import oracle, worlds
from tests.conftest import random_fit

ROSENBROCK = gdviz.Formula("(1 - x)^2 + 100(y - x^2)^2")
BEALE = gdviz.Formula("(1.5 - x + xy)^2 + (2.25 - x + xy^2)^2 + (2.625 - x + xy^3)^2")


@pytest.mark.parametrize("seed", range(int(os.environ.get("GDVIZ_CASES", 100))))
@pytest.mark.slow
def test_statuses_and_cures_are_true_of_random_runs(seed):
    _, checks = oracle.examine(seed)
    assert all(checks.values()), checks


@pytest.mark.parametrize("family", ["lines", "models"])
@pytest.mark.slow
def test_the_oracle_catches_false_statuses(family):
    caught = 0
    for seed in range(20):
        case, run = oracle.random_run(seed, family)
        liar = replace(run)
        liar.__dict__["verdict"] = Verdict("steps" if run.status == "converged" else "optimum")
        caught += not oracle.is_true(case, liar)
    assert caught >= 18


@pytest.mark.parametrize("offset", [1000, -1e7])
def test_a_fit_is_judged_by_the_spread_of_y_and_given_enough_steps(offset):
    x, y = np.arange(20, 51, 5), offset + np.array([0, 0.06, 0.13, 0.18, 0.24, 0.31, 0.36])
    problem = gdviz.LeastSquares(x, y, scaling="standardise")
    plan = make_plan(problem)
    run = gdviz.descend(problem, steps=automatic_steps(plan, automatic_rate(plan)))
    assert (run.status, problem.scores(run.params)["R²"]) == ("converged", approx(np.corrcoef(x, y)[0, 1] ** 2))
    assert gdviz.descend(problem, steps=50).status == "unfinished"
    statuses = [gdviz.descend(problem, steps=run.decided_at + more).status for more in (-1, 0)]
    assert statuses == ["unfinished", "converged"]


@pytest.mark.parametrize(
    ("text", "given", "outcome"),
    [
        ("(x^2+y^2-1)^2", {"start": (2, 1.5)}, "converged"),
        ("(x^2+y^2-1)^2", {"start": (0.1, 0)}, "converged"),
        ("(x^2+y^2-1)^2", {"start": (0, 0)}, "stalled (maximum)"),
        ("(xy-1)^2", {"start": (2, 1.5)}, "converged"),
        ("abs(x-1)+abs(x+1)", {"start": 2, "lr": 0.1}, "converged"),
        ("abs(x-1)+abs(x+1)+y^2", {"start": (2, 1), "lr": 0.1}, "converged"),
        ("abs(x)", {"start": 2, "lr": 0.5}, "converged"),
        ("sqrt(x^2+y^2)", {"start": (2, 0), "lr": 0.5}, "converged"),
        ("abs(x)+abs(y-x)", {"start": (2, 1), "lr": 0.05, "schedule": gdviz.CosineDecay()}, "converged"),
        ("x^1.5", {"start": 1, "lr": 0.01, "steps": 131}, "stalled (edge of domain)"),
        ("1e12 + sin(x)^2", {"start": 1}, "converged"),
        ("(x-1e6)^2 + (x-1e6)^4", {"start": 1e6 + 1}, "converged"),
        ("(x-1e6)^2", {"start": 1e6 + 1, "lr": 1e-6}, "unfinished"),
        ("(1e6x-1)^2", {"lr": 1e-18}, "unfinished"),
        ("100abs(y-x^2) + (1-x)^2", {"start": (0.5, 0.25), "lr": 1e-6}, "unfinished"),
        ("1e9(y-x^2)^2 + (1-x)^2", {"start": (0.9, 0.8), "lr": 1e-10}, "unfinished"),
        ("x^2 + exp(-y)", {"start": (1, 20), "lr": 0.1}, "unfinished"),
        ("exp(x)", {"start": 2, "lr": 200}, "stalled (plateau)"),
        ("abs(x) - abs(x-1)", {"start": 3}, "stalled (plateau)"),
        ("x^2 - y^6", {"start": (1, 0)}, "stalled (saddle)"),
        ("xy", {}, "stalled (saddle)"),
        ("x^4 - 2x^2 + x/2", {"start": 2}, "converged (local minimum)"),
        ("1e-9(x^4 - 2x^2 + x/2)", {"start": 2}, "converged (local minimum)"),
        ("exp(x^2)", {"start": 1, "lr": 5}, "diverged"),
        ("-exp(x)", {"lr": 1}, "diverged (no minimum)"),
    ],
)
def test_awkward_ground(text, given, outcome):
    assert gdviz.descend(gdviz.Formula(text), **given).outcome == outcome


def test_passing_through_a_minimum_is_not_converging():
    for steps in (200, 201):
        assert gdviz.diagnose(gdviz.descend(gdviz.Formula("abs(x)"), 2, 0.1, steps)).case == "bouncing"
    swing = gdviz.descend(gdviz.Parabola(), lr=0.25, steps=2, optimiser=gdviz.Momentum(0.5))
    assert (swing.params.tolist(), swing.status) == ([2], "unfinished")


def test_hopping_between_two_points_is_bouncing():
    assert gdviz.diagnose(gdviz.descend(BEALE, (0.7, 1.4), 0.015, 400, optimiser=gdviz.RMSProp())).case == "bouncing"


def test_hovering_is_never_worse_than_a_flat_line():
    x, y = random_fit(0, noise=1.5)
    problem = gdviz.LeastSquares(x, y, scaling="standardise")
    runs = [gdviz.descend(problem, lr=lr, batch_size=1, sampling="random") for lr in np.geomspace(0.01, 1, 40)]
    hovering = [np.mean((run.predict(x) - y) ** 2) for run in runs if run.status == "hovering"]
    assert len(hovering) > 10
    assert max(hovering) < y.var()


def cure(problem, **given):
    run = gdviz.descend(problem, **given)
    report = gdviz.diagnose(run)
    return report.advice, report.fix, report.fix.apply(run)


def test_where_only_the_divergence_can_be_stopped_the_button_says_so():
    advice, fix, with_fix = cure(gdviz.Formula("x^4"), start=2, lr=0.5)
    assert fix.label.startswith("Only stop the divergence")
    assert "minimum is very flat" in advice
    assert "minimum is very flat" in gdviz.diagnose(with_fix).advice
    assert "minimum is very flat" not in gdviz.diagnose(gdviz.descend(gdviz.Formula("x^4 + x^2"), 2, 1e-4)).advice


def told(text, *given, **more):
    return gdviz.diagnose(gdviz.descend(gdviz.Formula(text), *given, steps=200, **more))


@pytest.mark.parametrize(
    ("text", "start", "lr", "case", "says"),
    [
        (
            "x^2/(1+x^2)",
            0.5,
            50,
            "thrown",
            "from 0.5 to −31.5, because the learning rate 50 was too large. The gradient is much smaller there",
        ),
        (
            "-exp(-x^2-y^2)",
            (1, 0),
            50,
            "plateau",
            "Step 1 overshot and went uphill, from (1, 0) to (−35.79, 0), because the learning rate 50 was too large",
        ),
        ("1/x", -1, None, "pole", "near 0, where f falls to −∞. That is not a minimum. The run jumped over it"),
        ("ln((x-3)^2)", 1, 0.1, "pole", "pole near 3,"),
        ("tan(x)", 1, 0.1, "pole", "jumped over it"),
        ("-1/(x^2+y^2)", (1, 2), 0.5, "pole", "pole near (0, 0)"),
        ("-ln(x)", 2, None, "no minimum ahead", "only decreases"),
        ("ln(1+exp(-x))", 2, None, "no minimum ahead", "to about 0 at"),
        ("x^2 + exp(-y)", (1, 1), None, "no minimum ahead", "only decreases"),
        ("3x^4 - 4x^3", -1, None, "no minimum ahead", "almost flat ahead, near 0."),
        ("x/1000 - ln(x)", 2, 0.1, "crawling", "Progress is slow: not converged"),
        ("(x + abs(x))^2", 2, 1e-4, "crawling", "Progress is slow: not converged"),
        ("-1/(x^2 + 1e-6)", 1, 1e-6, "flat ground", "on the way to 0."),
        ("x ln(x)", 100, 1e-3, "crawling", "Progress is slow: not converged"),
        ("sqrt(x)", 2, 1e-3, "crawling", "Progress is slow: not converged"),
        ("x + 1/x", 500, 1e-3, "crawling", "Progress is slow: not converged"),
        ("x^3-3x", 3, 1, "no minimum", "With learning rate 1, the run jumped past the minimum near 1,"),
        ("x^3-3x+y^2", (3, 1), 0.4, "no minimum", "past the minimum near (1, 0),"),
        ("x^3-3x", -3, 1, "no minimum", "There is no minimum in this direction"),
        ("x^2-y^4", (3, 0.1), 0.1, "no minimum", "There is no minimum in this direction"),
    ],
)
def test_the_ground_is_told_as_it_is(text, start, lr, case, says):
    report = told(text, start, lr)
    assert (report.case, says in report.advice) == (case, True), report.advice


@pytest.mark.parametrize("far", [10, 20, -70, 400])
def test_lower_ground_is_found_far_off_and_from_any_start(far):
    for start in (0.1, -1, 3):
        verdict = told(f"x^2 (x - {far})^2 - x/({far})", start).run.verdict
        assert verdict.lower == approx([far], rel=1e-3)
    assert "about 1,000 away in each direction found no lower point" in told(f"x^2 (x - {far})^2 + x/({far})", 1).advice


@pytest.mark.parametrize("text", ["-exp(-x^2)", "-exp(-abs(x))", "-1/(1+x^4)", "-exp(-x^2-4y^2)", "1-1/cosh(3x)"])
@pytest.mark.parametrize("start", [2, 3, 4, 6])
def test_the_automatic_rate_is_safe_for_steeper_ground_ahead(text, start):
    formula = gdviz.Formula(text)
    origin = np.array([start, start / 3][: len(formula.names)])
    rate = gdviz.descend(formula, origin, steps=0).lr
    inside = gdviz.descend(formula, origin / start / 2, rate, 200)
    assert inside.loss.max() == inside.loss[0] > inside.loss[-1]


@pytest.mark.parametrize(("text", "start"), [("abs(x)", 1), ("abs(x-1)", 3), ("abs(x)+abs(y)", (1, 2))])
def test_a_cure_needs_no_luck_and_follows_its_verdict(text, start):
    report = told(text, start, 0.1)
    with_fix = report.fix.apply(report.run)
    nearby = gdviz.descend(
        with_fix.problem, np.add(start, 0.0123), with_fix.lr, with_fix.steps, schedule=with_fix.plan.schedule
    )
    assert (with_fix.lr <= 0.1, nearby.loss[-1] < 1e-3) == (True, True)


def test_a_place_and_its_value_belong_together():
    report = told("sqrt(abs(x))", 2)
    assert "at 0, where f = 0. " in gdviz.diagnose(report.fix.apply(report.run)).advice
    assert "at 12,345.6, where" in told("cosh(x - 12345.6)", 12345).advice


def test_the_line_search_starts_bold():
    bowl = gdviz.Formula("x^2 + 500y^2")
    bold, timid = (gdviz.descend(bowl, (2, 1.5), lr, 1500, optimiser=gdviz.LineSearch()) for lr in (None, 0.01))
    assert bold.lr >= 0.5
    assert bold.loss[-1] < timid.loss[-1]


def test_rosenbrock_is_cured_and_its_valley_named():
    _, _, with_fix = cure(ROSENBROCK, start=(-1.5, 2), lr=0.01)
    assert with_fix.params == approx([1, 1], abs=1e-3)
    report = gdviz.diagnose(gdviz.descend(ROSENBROCK, (-1.5, 2), 0.001))
    assert (report.case, report.marks) == ("narrow valley", {})


def test_a_stochastic_run_that_tol_stopped_is_cured():
    problem = gdviz.LeastSquares([5, 10, 20, 30, 45], [8, 9, 13, 14, 19], loss="half_mse")
    _, fix, with_fix = cure(problem, batch_size=1, lr=0.002, tol=1e-3, steps=5000)
    assert "tol off" in fix.label
    assert with_fix.loss[-1] < 2 * problem.best_loss


def test_the_cheapest_cure_is_offered():
    problem = gdviz.LeastSquares([20, 30, 40, 50], [7, 9, 10, 13])
    advice, fix, with_fix = cure(problem, lr=0.01)
    assert "not scaled" in advice
    assert (set(fix.changes), with_fix.decided_at < 50) == ({"scaling", "lr"}, True)
    advice, fix, _ = cure(gdviz.Parabola(), lr=0.1, steps=18)
    assert ("13 more steps" in advice, fix.changes) == (True, {"steps": 40})


def test_without_scaling_a_long_cure_is_worked_out():
    run = gdviz.descend(gdviz.LeastSquares([20, 30, 40, 50], [7, 9, 10, 13]), lr=0.01)
    fix = finish(gdviz.diagnose(run).fixing(scalable=False))
    assert (set(fix.changes), fix.apply(run).status) == ({"lr", "steps"}, "converged")


def test_correlated_features_are_named():
    age, feet, error = np.random.default_rng(0).normal(size=(3, 50))
    x = np.c_[feet, age, feet + error / 20]
    problem = gdviz.LeastSquares(x, x @ [1, 2, 3], scaling="standardise", x_names=["feet", "age", "{metres}"])
    advice, _, with_fix = cure(problem, steps=100)
    assert "“feet” and “{metres}”" in advice
    assert float(re.search(r"r = ([\d.]+)", advice)[1]) == approx(np.corrcoef(x.T)[0, 2], abs=1e-3)
    assert with_fix.params[:3] == approx([1, 2, 3], rel=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_the_marks_are_the_limit_and_the_quickest_rate(seed):
    x, y = random_fit(seed)
    problem = gdviz.LeastSquares(x + seed, y)
    marks = gdviz.diagnose(gdviz.descend(problem)).marks
    best, *others = (
        gdviz.descend(problem, lr=lr, steps=6000).decided_at
        for lr in (marks["best"], *marks["limit"] * np.array([0.5, 0.8, 0.9, 0.97, 0.995]))
    )
    assert best <= 1.1 * min(others)
    assert gdviz.descend(problem, lr=1.01 * marks["limit"], steps=3000).loss[-1] > 1e10


def test_no_mark_is_made_where_it_would_be_false():
    bowl, fit = gdviz.Formula("x^2 + 10y^2"), gdviz.LeastSquares(*random_fit(0))
    runs = [
        gdviz.descend(bowl, (1, 0)),
        gdviz.descend(bowl, (1, 1), schedule=gdviz.CosineDecay()),
        gdviz.descend(fit, batch_size=1),
    ]
    assert [gdviz.diagnose(run).marks for run in runs] == [{}] * 3


@pytest.mark.parametrize("optimiser", [None, gdviz.Momentum(0.99), gdviz.Nesterov(0.5)])
def test_the_steps_left_are_about_right(optimiser):
    short, long = (gdviz.descend(gdviz.Formula("x^2 + 4y^2"), (2, 1), 0.01, n, optimiser=optimiser) for n in (30, 9000))
    left = int(re.search(r"about ([\d,]+) more", gdviz.diagnose(short).advice)[1].replace(",", ""))
    assert left == approx(long.decided_at - 30, rel=0.15)


@pytest.mark.parametrize("family", [*oracle.AWKWARD, *oracle.KINDS])
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.slow
def test_statuses_causes_and_cures_are_true_of_awkward_cases(family, seed):
    _, checks = oracle.examine(seed, family)
    assert all(checks.values()), checks


@pytest.mark.parametrize("seed", range(8))
def test_the_first_run_on_an_upload_to_classify_converges(seed):
    assert worlds.first_classification(seed)[1]


@pytest.mark.parametrize("judge", [worlds.skewed_classification, worlds.validated_fix])
@pytest.mark.parametrize("seed", range(6))
def test_the_fixes_on_the_pages_for_models_do_no_harm(judge, seed):
    assert judge(seed)[1]


def test_a_loss_that_keeps_rising_is_bouncing_even_while_the_run_drifts():
    fit = gdviz.Logistic([*range(1, 10), 500], [0, 0, 0, 1, 0, 1, 1, 1, 1, 1], scaling="standardise")
    run = gdviz.descend(fit, lr=12, steps=1000)
    assert ((np.diff(run.loss) > 0).sum() > 400, gdviz.diagnose(run).case) == (True, "bouncing")


def test_the_automatic_rate_goes_down_from_a_curved_kink():
    run = gdviz.descend(gdviz.Formula("(1-x)^2+10abs(y-x^2)"), (-1, 1))
    assert run.loss[-1] < run.loss[0] / 4


@pytest.mark.parametrize("outlier", [1e3, 1e6, -1e10])
def test_an_outlier_does_not_widen_the_tolerance_of_absolute_error(outlier):
    x = np.arange(10.0)
    problem = gdviz.AbsoluteError(x, np.append(2 * x[:-1] + 1, outlier))
    assert problem.optimum == approx([2, 1])
    assert gdviz.descend(problem, (2.435, -0.646), lr=1e-9, steps=5).status == "unfinished"
    assert cure(problem)[2].params == approx([2, 1], rel=1e-3)


@pytest.mark.parametrize("start", [None, (0, 0)])
def test_absolute_error_is_cured_far_from_zero(start):
    x = np.arange(11.0)
    problem = gdviz.AbsoluteError(x, 1e6 + 2 * x + (x == 5))
    assert cure(problem, start=start)[2].params - [0, 1e6] == approx([2, 0], abs=0.01)
    assert gdviz.descend(problem.surface.standardised).params[0] == approx(2, abs=0.5)


def test_a_start_on_a_kink_gets_a_useful_rate():
    run = gdviz.descend(gdviz.Formula("(x-2)^2+abs(x)"), 0)
    assert (run.status, run.params[0]) == ("converged", approx(1.5))


def test_a_cone_bounces_on_its_tip():
    assert "oscillates across a sharp corner" in told("sqrt(x^2+y^2)", (2, 1.5), 0.3).advice


@pytest.mark.parametrize(("steps", "case"), [(1, "overshooting"), (10, "overshooting"), (300, "local minimum")])
def test_a_jump_over_a_lower_valley_is_named(steps, case):
    report = gdviz.diagnose(gdviz.descend(gdviz.Formula("x*cos(0.15*pi*x)"), 10, 2, steps))
    assert (report.case, "With learning rate 2, step 1 jumped over a valley near 7.27," in report.advice) == (
        case,
        True,
    )


def test_a_loss_that_stays_above_zero_does_not_fall_for_ever():
    function = gdviz.Function(lambda p: 1e-9 - 3e-30 * np.arctan(p[0] / 1e20) * 1e20, lambda p: [-3e-30])
    assert gdviz.descend(function, 1, 50, 10).status == "unfinished"


@pytest.mark.parametrize("unit", [0.01, 1, 100])
def test_a_penalty_keeps_separable_classes_apart(unit):
    x, y = unit * np.arange(1, 7), [0, 0, 0, 0, 1, 1]
    with_fix = cure(gdviz.Logistic(x, y))[2]
    assert (with_fix.status, with_fix.predict(x).round().tolist()) == ("converged", y)
