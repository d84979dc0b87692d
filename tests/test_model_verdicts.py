"""What is said of runs on the other fits, and of Newton's method and the line search."""

import re

import numpy as np
import pytest
from pytest import approx

import gdviz
from gdviz.analysis.worked_step import working
from gdviz.core.optimisers import OPTIMISERS
from gdviz.jobs import finish
from tests import oracle
from tests.conftest import random_fit

NEWTON, SEARCH = gdviz.Newton(), gdviz.LineSearch()


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.slow
def test_statuses_and_cures_are_true_of_random_runs(seed):
    _, checks = oracle.examine(seed, "models")
    assert all(checks.values()), checks


@pytest.mark.parametrize("kind", OPTIMISERS)
@pytest.mark.parametrize("x", [[1, 2, 3, 4], [1, 2, 2, 3]], ids=["apart", "touching"])
def test_separable_classes_never_converge_without_a_penalty(x, kind):
    run = gdviz.descend(gdviz.Logistic(x, [0, 0, 1, 1]), steps=200, optimiser=kind())
    report = gdviz.diagnose(run)
    assert (run.outcome, report.case) == ("unfinished (separable)", "separable")
    assert f"L2 regularisation, λ = {report.fix.changes['l2']}" in report.fix.label
    assert report.fix.apply(run).status == "converged"


def test_log_loss_explodes_only_through_its_penalty():
    x, y = [10, 20, 30, 40, 50], [0, 1, 0, 1, 1]
    assert gdviz.descend(gdviz.Logistic(x, y), lr=1e6).status == "unfinished"
    assert gdviz.descend(gdviz.Logistic(x, y, l2=0.1), lr=9.9).status == "unfinished"
    report = gdviz.diagnose(gdviz.descend(gdviz.Logistic(x, y, l2=0.1), lr=10.1))
    assert (report.case, "above 10, the stability limit set by L2 regularisation" in report.advice) == (
        "diverged",
        True,
    )


def test_absolute_error_bounces_on_its_kink_until_the_rate_decays():
    run = gdviz.descend(gdviz.AbsoluteError(*random_fit(0, 31), scaling="standardise"))
    report = gdviz.diagnose(run)
    assert (report.case, "sharp corner" in report.advice, report.stability_limit) == ("bouncing", True, None)
    assert (report.fix.label, report.fix.apply(run).status) == ("Use learning rate decay", "converged")


def test_adams_usual_rate_ignores_a_polynomials_vast_exact_weights():
    x = np.random.default_rng(0).uniform(46, 230, 100)
    run = gdviz.descend(gdviz.LeastSquares(x, np.sin(x / 9), scaling="standardise", degree=10), optimiser=gdviz.Adam())
    assert run.loss[-1] < run.loss[0]


def test_a_high_degree_is_named_as_the_cause():
    x = np.linspace(0, 1, 50)
    run = gdviz.descend(gdviz.LeastSquares(x, np.sin(9 * x), scaling="standardise", degree=8))
    report = gdviz.diagnose(run)
    assert "Degree 8 is ill-conditioned" in report.advice
    assert (report.fix.changes["optimiser"], report.fix.apply(run).status) == (NEWTON, "converged")
    assert "l2" in finish(report.fixing()).changes


@pytest.mark.parametrize(
    "problem", [gdviz.LeastSquares(*random_fit(0, 30, 3)), gdviz.Formula("(x - 1)^2 + 900(x + y)^2")]
)
def test_newton_finishes_a_bowl_in_one_step(problem):
    run = gdviz.descend(problem, optimiser=NEWTON, steps=5)
    assert (run.lr, run.status, run.decided_at, run.path[1]) == (1, "converged", 1, approx(problem.optimum))
    assert gdviz.descend(problem, lr=2.1, optimiser=NEWTON, steps=50).status == "diverged"


@pytest.mark.parametrize("lr", [1, 0.5])
def test_newton_walks_to_a_saddle(lr):
    run = gdviz.descend(gdviz.Formula("x^2 + (y^2 - 1)^2"), (1, 0.2), lr, 60, optimiser=NEWTON)
    report = gdviz.diagnose(run)
    assert (run.outcome, "Newton moves towards" in report.advice) == ("stalled (saddle)", True)
    assert abs(report.fix.apply(run).params) == approx([0, 1], abs=1e-3)


@pytest.mark.parametrize(
    "problem",
    [gdviz.Formula("x^2 + y"), gdviz.AbsoluteError(*random_fit(0)), gdviz.Function(lambda p: p[0] ** 2 + p[1])],
)
def test_newton_says_when_the_hessian_is_singular(problem):
    run = gdviz.descend(problem, (1, 1), optimiser=NEWTON, steps=20)
    assert run.outcome == "stalled (singular Hessian)"
    assert "The Hessian is singular" in gdviz.diagnose(run).advice


def test_newton_swinging_wider_and_wider_is_not_following_a_fall():
    run = gdviz.descend(gdviz.Formula("x^3 - 3x"), 2, 5.1, optimiser=NEWTON)
    assert (run.ending, run.outcome) == ("overflow", "diverged")


def test_a_tail_that_has_faded_to_nothing_is_no_floor_however_far_away():
    assert gdviz.descend(gdviz.Formula("exp(1000x)"), 0, 1000, 50).outcome == "stalled (plateau)"


def test_a_line_search_halves_until_the_loss_falls():
    run = gdviz.descend(gdviz.Parabola(1, 0, 0), 1, lr=3, steps=40, optimiser=SEARCH)
    assert (run.path[1, 0], finish(working(run, 0)).terms["t"][0], run.status) == (-0.5, 0.25, "converged")
    run = gdviz.descend(gdviz.Formula("(1 - x)^2 + 100(y - x^2)^2"), (-1.2, 1), 1e6, 100, optimiser=SEARCH)
    assert (np.diff(run.loss) < 0).all()


def test_a_verdict_quotes_scaled_values_by_their_own_names():
    x = np.random.default_rng(0).normal(5, [1, 30], (60, 2))
    fit = gdviz.Logistic(x, 1.0 * (x[:, 0] + 2 * np.sin(x[:, 1]) > 5), scaling="standardise")
    run = gdviz.descend(fit, lr=0.01, steps=20)
    name, value = re.search(r"So far (\S+) is (\S+) and", gdviz.diagnose(run).advice).groups()
    assert float(value.replace("−", "-")) == pytest.approx(run.points[-1, fit.point_names.index(name)], rel=1e-3)
    thrown = gdviz.descend(fit, lr=500, steps=4, schedule=gdviz.StepDecay(1, 0.001))
    assert "from (w1′, …) = (0, 0, 0) to" in gdviz.diagnose(thrown).advice
