"""A new optimiser, problem, loss or model, defined outside the package, gets everything that the built-in ones have."""

import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import approx_fprime, curve_fit, least_squares, minimize

import gdviz
from gdviz import cache
from gdviz.analysis.plan import make_plan
from gdviz.analysis.rates import automatic_steps, rate_range, usual_start
from gdviz.analysis.sweeps import sweeping
from gdviz.analysis.worked_step import working
from gdviz.core.fit import Fit
from gdviz.core.losses import Log, Loss, Squared
from gdviz.core.models import Model
from gdviz.core.optimisers import Optimiser, constant
from gdviz.core.problem import Problem
from gdviz.exports.script import script_file
from gdviz.fits.linear import LinearFit
from gdviz.jobs import finish
from gdviz.numerics.examples import Examples
from gdviz.page_parts.blocks import Markup
from gdviz.page_parts.page import Page, ProblemSpec
from gdviz.pages.catalogue import PAGES
from gdviz.scenes.data_plot import data_plots
from gdviz.settings.run_settings import RUNNING, SHOWING, STEPPING
from tests.conftest import ROOT, random_fit
from tests.driver import Driver
from tests.test_script import printed_ends


@dataclass(frozen=True)
class Clipped(Optimiser):
    name, title = "clipped", "Clipped"
    longest: float = constant(0.5, "Longest", "The longest gradient allowed.")

    def update(self, gradient, state):
        return gradient * min(1, self.longest / (np.linalg.norm(gradient) + 1e-300)), state


class Curved(Optimiser):
    """Newton's method."""

    def steer(self, direction, problem, point, rate):
        values, directions = problem.curvature(point)
        return (directions @ direction / values) @ directions


@dataclass
class Springs(Problem):
    """Only a loss, in three variables."""

    names = ("a", "b", "c")

    def loss_at(self, point):
        return np.cosh(point - [1, -1, 0.5]).sum(axis=-1)


class HuberLoss(Loss):
    """It has no exact solver, and no second derivative."""

    title, convex, bounded_derivative = "mean Huber loss", True, True

    def value(self, z, y):
        return np.where(abs(z - y) <= 1, (z - y) ** 2 / 2, abs(z - y) - 0.5)

    def derivative(self, z, y):
        return (z - y).clip(-1, 1)


class Huber(LinearFit):
    loss_function = HuberLoss()


class Growth(Model):
    """z = a·exp(k·x)."""

    names = ("a", "k")

    def predict(self, params, X):
        return params[0] * np.exp(params[1] * X[:, 0])

    def backward(self, params, X, dz):
        growth = np.exp(params[1] * X[:, 0])
        return np.array([dz @ growth, dz @ (params[0] * X[:, 0] * growth)])

    def start(self):
        return np.array([1.0, 0.0])


class Network(Model):
    """One hidden layer of tanh units."""

    def __init__(self, features, units, seed=0):
        self.shape, self.seed = (features, units), seed
        self.names = tuple(f"p{i}" for i in range((features + 2) * units + 1))

    def layers(self, params):
        W, b, v, c = np.split(params, np.cumsum([np.prod(self.shape), self.shape[1], self.shape[1]]))
        return W.reshape(self.shape), b, v, c

    def predict(self, params, X):
        W, b, v, c = self.layers(params)
        return np.tanh(X @ W + b) @ v + c

    def backward(self, params, X, dz):
        W, b, v, _ = self.layers(params)
        hidden = np.tanh(X @ W + b)
        inner = np.outer(dz, v) * (1 - hidden**2)
        return np.concatenate([(X.T @ inner).ravel(), inner.sum(axis=0), dz @ hidden, [dz.sum()]])

    def start(self):
        return np.random.default_rng(self.seed).normal(0, 0.7, len(self.names))


def huber():
    x, y = random_fit(1)
    y[0] += 40
    return Huber(x, y)


def growth():
    x = np.linspace(0, 2, 30)
    return Fit(Growth(), Squared(), Examples(x, 2 * np.exp(0.7 * x) + np.random.default_rng(0).normal(0, 0.1, 30)))


def wave(seed=0, units=8):
    x = np.linspace(0, 6, 40)
    y = np.sin(x) + np.random.default_rng(seed).normal(0, 0.1, 40)
    return Fit(Network(1, units, seed), Squared(), Examples(x, y), "standardise")


def island(seed=0, units=6):
    x = np.random.default_rng(seed).normal(size=(60, 2))
    return Fit(Network(2, units, seed), Log(), Examples(x, np.hypot(*x.T) < 1.1), l2=1e-3)


def test_an_optimiser_from_outside(tmp_path):
    problem = gdviz.Formula("(x - 3)^2 + 2y^2")
    run = gdviz.descend(problem, (0, 1), optimiser=Clipped(), steps=200)
    report = gdviz.diagnose(run)
    assert (run.status, report.stability_limit, report.marks) == ("converged", None, {})
    assert finish(working(run, 2)).after.tolist() == run.points[3].tolist()
    assert finish(sweeping(run.plan, np.array([0.01, run.lr]), 200))[0][1].tolist() == run.points[-1].tolist()
    assert printed_ends([("Clipped", run)], tmp_path) == [run.params.tolist()]
    slow = gdviz.descend(problem, (0, 1), 1e-4, optimiser=Clipped())
    assert gdviz.diagnose(slow).fix.apply(slow).params == approx([3, 0], abs=3e-3)


def test_an_optimiser_can_use_the_curvature():
    run = gdviz.descend(gdviz.LeastSquares(*random_fit(0)), lr=1, steps=5, optimiser=Curved())
    assert (run.status, run.decided_at) == ("converged", 1)
    assert gdviz.descend(gdviz.Formula("x^2 - y^2"), (1, 1), 1, 5, optimiser=Curved()).outcome == "stalled (saddle)"


def test_a_problem_from_outside():
    problem = Springs()
    run = gdviz.descend(problem, usual_start(problem))
    assert (run.status, run.params) == ("converged", approx([1, -1, 0.5]))
    assert gdviz.descend(problem, lr=run.lr, steps=automatic_steps(run.plan, run.lr)).status == "converged"
    low, high = rate_range(make_plan(problem), run.lr)
    assert finish(sweeping(run.plan, np.array([low, high]), 50))[1].tolist() == [False, True]
    wild = gdviz.descend(problem, lr=high)
    assert gdviz.diagnose(wild).fix.apply(wild).status == "converged"
    with pytest.raises(gdviz.InputError, match="cannot be written as a script"):
        script_file([("Springs", run)])


def test_a_constant_can_be_any_size_in_its_range():
    assert Clipped(longest=50).longest == 50
    for bad in (lambda: Clipped(longest=-1), lambda: gdviz.Momentum(beta=1)):
        with pytest.raises(gdviz.InputError, match="must be between"):
            bad()


def test_a_constant_is_not_shared_with_another_of_the_same_name():
    """Settings are declared on import, so this needs a Python of its own."""
    code = """
import subprocess
import sys
from dataclasses import dataclass
from gdviz.core.optimisers import OPTIMISERS, Momentum, constant
@dataclass(frozen=True)
class Lion(Momentum):
    name, title = "lion", "Lion"
    beta2: float = constant(7, "Lion β₂", "Its own.")
OPTIMISERS.append(Lion)
from tests.driver import Driver
for query in ("", "&beta2=0.9&lion_beta2=3&beta=0.5"):
    adam, lion = (run.plan.optimiser for run in Driver("/optimisers?racers=adam,lion" + query).runs)
    print(adam.beta2, lion.beta2, lion.beta)
"""
    printed = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert np.array(printed.split(), float).tolist() == [0.999, 7, 0.9, 0.9, 3, 0.5]


def test_a_run_begins_at_the_problems_own_start():
    class Far(Springs):
        start = (4, 5, 6)

    assert gdviz.descend(Far(), steps=0).params.tolist() == usual_start(Far()).tolist() == [4, 5, 6]
    assert gdviz.descend(wave(3), steps=0).params.tolist() == Network(1, 8, 3).start().tolist()


def test_a_loss_with_no_exact_solver():
    fit = huber()
    best = least_squares(lambda p: p[0] * fit.x[:, 0] + p[1] - fit.y, [0, 0], loss="huber", xtol=1e-14, ftol=1e-14).x
    run = gdviz.descend(fit)
    assert (fit.optimum, run.status, run.params) == (None, "converged", approx(best, rel=1e-3))
    inside = fit.inputs[abs(fit.inputs @ best - fit.y) < 1]
    assert gdviz.diagnose(run).condition_number == approx(np.linalg.cond(inside.T @ inside), rel=1e-3)
    unscaled = gdviz.descend(Huber(fit.x + 30, fit.y), steps=300)
    fixed = gdviz.diagnose(unscaled).fix.apply(unscaled)
    assert (unscaled.status, fixed.problem.scaling) == ("unfinished", "standardise")
    assert fixed.predict(fit.x + 30) == approx(run.predict(fit.x), abs=0.02)


def test_a_model_that_is_not_linear():
    fit = growth()
    best = curve_fit(lambda x, a, k: a * np.exp(k * x), fit.x[:, 0], fit.y, [1, 0])[0]
    run = gdviz.descend(fit, steps=5000)
    assert (run.status, run.params) == ("converged", approx(best, rel=1e-3))
    for lr in (0.5, 5):  # The first steps make k so negative that the loss no longer depends on it.
        wild = gdviz.descend(fit, lr=lr)
        assert (wild.loss[-1] > wild.loss[0], gdviz.diagnose(wild).case) == (True, "thrown")
        assert gdviz.diagnose(wild).fix.apply(wild).params == approx(best, rel=2e-3)


@pytest.mark.parametrize("make", [huber, growth, wave, island])
def test_the_gradient_is_that_of_the_loss(make):
    fit = make()
    points = np.random.default_rng(0).normal(0, 0.5, (2, len(fit.names)))
    assert fit.gradient_at(points)[1] == approx(approx_fprime(points[1], fit.loss_at), abs=1e-5)
    assert fit.row_gradients(points, np.arange(fit.rows)).mean(axis=1) == approx(fit.gradient_at(points))


@pytest.mark.parametrize("kind", [gdviz.LeastSquares, gdviz.AbsoluteError, gdviz.Logistic])
def test_the_fast_linear_fits_are_the_textbook_ones(kind):
    x, y = random_fit(0, rows=300, features=2)
    fast = kind(x, y > y.mean(), l2=0.1)
    plain = Fit(fast.model, fast.loss_function, Examples(fast.inputs, fast.y), l2=0.1)
    assert gdviz.descend(plain, lr=0.01, steps=20).path == approx(gdviz.descend(fast, lr=0.01, steps=20).path)
    assert plain.loss([1, 2, 3]) == approx(fast.loss([1, 2, 3]))


@pytest.mark.parametrize("make", [wave, island])
@pytest.mark.parametrize("given", [{}, {"lr": 0.1}, {"batch_size": 10}, {"optimiser": gdviz.Adam()}])
@pytest.mark.slow
def test_a_network_gets_no_false_claims(make, given):
    run = gdviz.descend(make(), steps=80, **given)
    report = gdviz.diagnose(run)
    assert minimize(run.problem.loss_at, run.params, jac=run.problem.gradient_at).fun < 0.99 * run.loss[-1]
    assert run.loss[-1] < 0.9 * run.loss[0]
    assert (run.status, report.condition_number, report.marks) == ("unfinished", None, {})
    assert "valley" not in report.advice


@pytest.mark.parametrize(
    ("make", "title"),
    [(huber, "Data and line"), (growth, "Data and curve"), (wave, "Data and curve"), (island, "Data and boundary")],
)
@pytest.mark.slow
def test_a_fit_from_outside_draws_its_data_on_a_page(make, title):
    fit = make()

    class Own(Page):
        name, title, lead = "own", "Own fit", "Drag the start."
        settings = (*RUNNING, *STEPPING, *SHOWING)

        def problem_spec(self, settings, uploads, notes):
            return ProblemSpec(fit, cache.Key.of(own=make.__name__), "own")

        def plots(self, run_set, picture):
            return [*data_plots(picture), *super().plots(run_set, picture)]

    PAGES.append(Own())
    try:
        assert any(isinstance(block, Markup) and "Own fit" in block.html() for block in Driver("/").blocks)
        tab = Driver("/own?batch_size=8").set(batch_size="")
        assert (tab.failure, tab.panel("data")["title"]) == (None, title)
        assert tab.run.outcome in np.ravel(tab.table("Results"))
        dots = [mark for mark in tab.marks("data", "point") if mark["track"] == "background"]
        assert np.sort(np.hstack([mark["x"][0] for mark in dots])) == approx(np.sort(fit.x[:, 0]), abs=1e-3)
        if title == "Data and curve":
            (curve,) = tab.marks("data", "line")
            assert curve["y"][-1] == approx(tab.run.predict(curve["x"][0]), abs=0.01)
        if title == "Data and boundary":
            (shade,) = tab.marks("data", "shade")
            side = round(shade["values"].shape[1] ** 0.5)
            blend = shade["blend"].reshape(-1, side)
            pixels = [np.linspace(shade[a].item(), shade[f"{a}2"].item(), len(blend)) for a in "xy"]
            drawn = blend @ shade["values"][-1].reshape(side, side) @ blend.T
            true = tab.run.predict(np.stack(np.meshgrid(*pixels), axis=-1).reshape(-1, 2))
            assert ((drawn.ravel() > 0) == (true > 0.5)).mean() > 0.99
        assert tab.run.params.tolist() == gdviz.descend(fit, lr=tab.run.lr, steps=tab.run.steps).params.tolist()
        assert tab.export("csv")[1].count(b"\n") == tab.run.steps + 2
    finally:
        PAGES.pop()
    assert gdviz.descend(fit, steps=20).figure().layout.annotations[0].text == title


class Exponential(Loss):
    classifies = convex = True

    def value(self, z, y):
        return np.exp((1 - 2 * y) * z)

    def derivative(self, z, y):
        return (1 - 2 * y) * self.value(z, y)


class Hinge(Exponential):
    def value(self, z, y):
        return np.maximum(1 + (1 - 2 * y) * z, 0)

    def derivative(self, z, y):
        return (1 - 2 * y) * (self.value(z, y) > 0)


def separable(loss, x=(0, 1, 2, 3)):
    return type("Own", (LinearFit,), {"loss_function": loss})(x, [0, 0, 1, 1])


def test_a_classifier_from_outside_predicts_probabilities():
    fit = separable(Exponential())
    assert fit.predict(np.array([2.0, -3]), [0, 3]) == approx(1 / (1 + np.exp([3, -3])))
    assert fit.scores(np.array([2.0, -1]))["accuracy"] == 0.75


def test_a_loss_that_only_underflows_has_no_minimum_but_a_flat_floor_is_one():
    for size in np.arange(1400, 1520, 4.0):  # The loss is about exp(-size / 2), and floats end at exp(-745).
        start = [size, -1.5 * size]
        assert gdviz.descend(separable(Exponential()), start=start, lr=0.1, steps=50).status != "converged"
        assert gdviz.descend(separable(Hinge()), start=start, lr=0.1, steps=50).status == "converged"


@pytest.mark.parametrize("size", [1e3, 3e3, 6e3, 1.2e4, 1.46e4])
def test_nor_is_there_one_in_a_narrow_valley_between_separable_classes(size):
    fit = separable(Exponential(), x=(0, 1.45, 1.55, 3))
    assert gdviz.descend(fit, start=[size, -1.5 * size], lr=0.1, steps=50).status != "converged"
