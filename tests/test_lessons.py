"""Every claim in the shipped lessons, worked out again here without gdviz.

A claim gets its part's words and the runs on screen. It returns the answer, which the file's `right` or `number` must be.
"""

from itertools import combinations, groupby, pairwise

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression, Ridge

import gdviz
from gdviz.course import lessons
from gdviz.course.lesson_file import read_lessons
from gdviz.fits.network import Network
from gdviz.page_parts.builtin_datasets import load_example
from tests.conftest import example
from tests.driver import Driver

SLIDES = read_lessons(lessons.SHIPPED[0])
ANSWERS = {(slide.lesson, slide.number // 2): slide for slide in SLIDES if not slide.is_question}
QUESTIONS = {(slide.lesson, slide.number // 2 + 1): slide for slide in SLIDES if slide.is_question}
CLAIMS = {}


def claim(lesson, part=1):
    return lambda check: CLAIMS.setdefault((lesson, part), check)


def says(text, *phrases):
    assert not [phrase for phrase in phrases if phrase.replace("-", "−") not in text.replace("-", "−")], text


def the(**choices):
    """The one choice that is true."""
    (true,) = [choice.replace("_", " ") for choice, holds in choices.items() if holds]
    return true


def walk(gradient, start, rate, steps, beta=0.0, nesterov=False):
    """The path of descent. `rate` may be one for each step."""
    path, velocity = [np.array(start, float)], 0.0
    for each in np.broadcast_to(rate, steps):
        slope = gradient(path[-1])
        velocity = beta * velocity + slope
        path.append(path[-1] - each * (slope + beta * velocity if nesterov else velocity))
    return np.array(path)


def shown(run, path):
    """A path that was worked out here, once it is seen to be the one on screen."""
    np.testing.assert_allclose(run.path, path, rtol=1e-6, atol=1e-6)
    return path


class Squares:
    """The mean squared error of X @ p against y, where X is the columns and then ones."""

    def __init__(self, columns, y):
        self.X, self.y = np.column_stack([columns, np.ones(len(y))]), y
        self.best = np.linalg.lstsq(self.X, y)[0]
        self.curvatures = np.linalg.eigvalsh(2 * self.X.T @ self.X / len(y))

    def loss(self, p):
        return np.mean((p @ self.X.T - self.y) ** 2, axis=-1)

    def excess(self, p):
        return self.loss(p) - self.loss(self.best)

    def gradient(self, p, rows=slice(None)):
        return 2 * (self.X[rows] @ p - self.y[rows]) @ self.X[rows] / len(self.y[rows])

    def in_batches(self, size):
        """A gradient that takes the next rows of each shuffled epoch."""
        rng = np.random.default_rng(0)
        batches = (rows for _ in range(999) for rows in rng.permutation(len(self.y)).reshape(-1, size))
        return lambda p: self.gradient(p, next(batches))


MELT, CLASSIC = Squares(*example("melt")), Squares(*example("classic"))


def standardised(columns, by=None):
    by = columns if by is None else by
    return (columns - by.mean(axis=0)) / by.std(axis=0)


def on_the_parabola(run, start, rate, steps):
    """The path on x² − 4x − 5, and the share of the gap to the minimum that each of its first steps leaves."""
    x = shown(run, walk(lambda x: 2 * x - 4, [start], rate, steps))[:, 0]
    return x, (x[1] - 2) / (x[0] - 2)


def manner(left):
    return the(
        Oscillate_for_ever=left == -1,
        Converge_smoothly=0 < left < 1,
        Diverge=left < -1,
        Zigzag_and_converge=-1 < left < 0,
    )


def valley(p):
    return p * [2, 50]


def saddle(p):
    return np.array([p[0], p[1] * (p[1] ** 2 - 4) / 4])


# Going downhill.


@claim(1)
def _(text, run):
    loss = MELT.loss(MELT.best)
    says(text, f"below {np.floor(loss * 100) / 100}", "slope {:.1f} and intercept {:.1f}".format(*MELT.best))
    assert run.params == approx(MELT.best, rel=2e-3)
    return loss


@claim(15)
def _(text, run):
    x, y = run.problem.x[:, 0], run.problem.y
    says(text, f"{x @ y / (x @ x):.2f}, where")
    assert run.params == approx([x @ y / (x @ x)], rel=1e-3)
    return x @ y / (x @ x)


@claim(3)
def _(text, run):
    x, _ = on_the_parabola(run, 0, 0.1, 40)
    says(text, f"At {x[1]:g}.", f"slope is {2 * x[0] - 4:g}", "x = 0 at learning rate 0.1")
    return x[1]


@claim(16)
def _(text, run):
    lengths = np.diff(on_the_parabola(run, -0.5, 0.1, 40)[0])
    ratios = lengths[1:] / lengths[:-1]
    says(text, "stays at 0.1", *(f"{1 - ratio:.0%} shorter" for ratio in ratios))
    return the(They_grow=all(ratios > 1), They_shrink=all(ratios < 1), No_change=all(ratios == 1))


@claim(14)
def _(text, run):
    quartic = np.poly1d([1, 0, -2, 0.5, 0])
    left, _, right = sorted(quartic.deriv().roots)
    says(text, f"minimum at {right:.2f}", f"lower one at {left:.2f}")
    assert shown(run, walk(quartic.deriv(), [1.7], 0.02, 100))[-1] == approx(right, rel=1e-3)
    assert quartic(left) < quartic(right)


@claim(2)
def _(text, run):
    says(text, "(−1, 5)", "({:.1f}, {:.1f})".format(*MELT.best))
    assert shown(run, walk(MELT.gradient, [-1, 5], 0.05, 100))[-1] == approx(MELT.best, rel=1e-3)


# The learning rate.


@claim(4, 1)
def _(text, run):
    x, left = on_the_parabola(run, 0, 0.01, 30)
    says(text, "rate 0.01", f"covers {1 - left:.0%}", f"30 steps get only to {x[30]:.2f}")
    return x[30]


@claim(4, 2)
def _(text, run):
    x, left = on_the_parabola(run, 0, 0.5, 5)
    says(text, "rate 0.5", f"= {x[1]:g}.")
    assert left == 0
    return x[1]


@claim(4, 3)
def _(text, run):
    _, left = on_the_parabola(run, 0, 0.9, 40)
    says(text, "rate 0.9", f"{1 + left:.0%} nearer")
    return manner(left)


@claim(4, 4)
def _(text, run):
    x, left = on_the_parabola(run, 0, 1, 12)
    says(text, "rate 1?", f"between {x.min():g} and {x.max():g}", *(f"stays at {f:g}" for f in x * x - 4 * x - 5))
    return manner(left)


@claim(4, 5)
def _(text, run):
    _, left = on_the_parabola(run, 1, 1.1, 12)
    says(text, "rate 1.1", f"{-1 - left:.0%} further", "limit of 1,")
    return manner(left)


@claim(5)
def _(text, run):
    wide, narrow = np.poly1d([1, 1.5]) ** 2, 4 * np.poly1d([1, -1]) ** 2
    x = shown(run, walk(lambda x: min(wide, narrow, key=lambda f: f(x[0])).deriv()(x), [1.25], 0.27, 30))[:, 0]
    left, right = wide.deriv(2)(0), narrow.deriv(2)(0)
    says(text, f"is {left:g} in the left", f"{right:g} in the right", f"{2 / left:g} on the left, but {2 / right:g} on")
    assert narrow(x[0]) < wide(x[0])
    return the(In_the_left=abs(x[-1] + 1.5) < 1e-3, In_the_right=abs(x[-1] - 1) < 1e-3)


@claim(6)
def _(text, run):
    path = shown(run, walk(lambda p: p * [2, 20], [-4, 2], 0.01, 600))
    step, aim = path[1] - path[0], -path[0]
    says(text, "ten times", f"points {np.degrees(np.arccos(step @ aim / np.hypot(*step) / np.hypot(*aim))):.0f}°")


@claim(7)
def _(text, run):
    path = shown(run, walk(CLASSIC.gradient, [0, 0], 1e-4, 1000))
    loss, intercept = CLASSIC.loss(path), path[-1, 1]
    says(text, f"{loss[0]:,.0f} to {loss[-1]:.0f}", f"best is {CLASSIC.best[1]:.2f}", f"Only {intercept:.3f}")
    assert loss[20] == approx(loss[-1], rel=1e-3)
    flat, steep = 1e-4 * CLASSIC.curvatures
    assert 850_000 < np.log(1e-3) / np.log(1 - flat) < 1_000_000
    assert 5 * steep > 2  # A rate only five times as large would diverge.
    return intercept


@claim(8)
def _(text, run):
    x, y = example("classic")
    scaled = Squares(standardised(x), y)
    w, b = walk(scaled.gradient, [0, 0], 0.1, 50).T
    path = shown(run, np.column_stack([w / x.std(), b - w * x.mean() / x.std()]))
    misses = np.std(np.outer(path[:, 0] - CLASSIC.best[0], x), axis=1), (path - CLASSIC.best) @ [x.mean(), 1]
    arrived = np.argmax((abs(path / CLASSIC.best - 1).max(axis=1) < 1e-3) & (np.hypot(*misses) < 1e-3 * y.std()))
    assert f"after {arrived} steps" in gdviz.diagnose(run).advice  # The verdict stands on the same screen.
    before, after = (fit.curvatures[1] / fit.curvatures[0] for fit in (CLASSIC, scaled))
    says(text, f"{arrived}. Scaling", f"from {before:,.0f} to {after:.3g},")
    assert np.ptp(w[1:] / b[1:]) < 1e-9
    assert ANSWERS[8, 1].stop == arrived
    return f"{round(arrived, -1)}"


# Other ways to step.


@claim(9)
def _(text, run):
    shown(run, walk(MELT.in_batches(1), [2.4, 0.8], 0.02, 300))
    start, bottom = (np.array([MELT.gradient(p, [row]) for row in range(48)]) for p in (run.path[0], MELT.best))
    assert start.mean(axis=0) == approx(MELT.gradient(run.path[0]))
    assert bottom.mean(axis=0) == approx(0, abs=1e-9)
    quadrants = len(np.unique(bottom > 0, axis=0))
    return the(All_zero=abs(bottom).max() < 1e-6, All_the_same=quadrants == 1, Different=quadrants == 4)


def place_of_batch(runs, updates):
    """By loss, among the three variants, after so many updates each."""
    paths = [
        shown(run, walk(MELT.in_batches(size), [0, 0], run.lr, 400)) for run, size in zip(runs, (48, 1, 8), strict=True)
    ]
    losses = [MELT.loss(path[count]) for path, count in zip(paths, updates, strict=True)]
    return ["First", "Second", "Last"][sum(loss < losses[0] for loss in losses)]


@claim(10, 1)
def _(text, *runs):
    says(text, f"all {len(MELT.y)} examples", "mini-batch 8", f"after {ANSWERS[10, 1].stop} steps")
    return place_of_batch(runs, [100] * 3)


@claim(10, 2)
def _(text, *runs):
    updates = [ANSWERS[10, 2].stop * 48 // size for size in (48, 1, 8)]
    says(text, "only {0} steps, while mini-batch has made {2} and stochastic {1}".format(*updates))
    return place_of_batch(runs, updates)


@claim(11, 1)
def _(text, run):
    excess = MELT.excess(shown(run, walk(MELT.in_batches(1), [0, 0], 0.05, 960)))
    ratio = excess[640:].mean() / excess[320:640].mean()
    assert MELT.excess(walk(MELT.in_batches(1), [0, 0], 0.05, 9600))[-1000:].mean() > excess[640:].mean() / 2
    return the(Much_smaller=ratio < 0.5, About_the_same=2 / 3 < ratio < 1.5, Much_larger=ratio > 2)


@claim(11, 2)
def _(text, run):
    decayed = shown(run, walk(MELT.in_batches(1), [0, 0], 0.025 * (1 + np.cos(np.pi * np.arange(960) / 960)), 960))
    gain = MELT.excess(walk(MELT.in_batches(1), [0, 0], 0.05, 960)[-1]) / MELT.excess(decayed[-1])
    says(text, "over 100 times")
    return the(Further_away=gain < 1, Much_nearer=gain > 100)


@claim(12)
def _(text, *runs):
    plain, heavy = (
        shown(run, walk(valley, [-4, 1.5], 0.039, 60, beta)) for run, beta in zip(runs, (0, 0.5), strict=True)
    )
    slow, quick = (path[ANSWERS[12, 1].stop] ** 2 @ [1, 25] for path in (plain, heavy))
    says(text, "adds half", f"After 20 steps its loss is {quick:.3f}", f"still {slow:.1f}")
    assert all(plain[1:, 1] * plain[:-1, 1] < 0)  # It crosses the valley at every step.
    assert all(heavy[2:21, 0] > plain[2:21, 0])
    lasts = [np.flatnonzero(abs(path[:, 1]) > 0.1)[-1] for path in (plain, heavy)]
    return the(Less_time=lasts[1] < lasts[0] / 2, More_time=lasts[1] > lasts[0])


def adaptive(name, rate, steps):
    """The path in the narrow valley, by each method's published rule."""
    path, mean, squares = [np.array([-4, 1.5])], 0, 0
    for t in range(1, steps + 1):
        g = valley(path[-1])
        keep, add = {"AdaGrad": (1, 1), "RMSProp": (0.9, 0.1), "Adam": (0.999, 0.001)}[name]
        mean, squares = 0.9 * mean + 0.1 * g, keep * squares + add * g**2
        top, bottom = (mean / (1 - 0.9**t), squares / (1 - 0.999**t)) if name == "Adam" else (g, squares)
        path.append(path[-1] - rate * top / (np.sqrt(bottom) + 1e-8))
    return np.array(path)


@claim(17, 1)
def _(text, run):
    path = shown(run, adaptive("Adam", 1, 150))
    says(text, "gradient is ({:g}, {:g})".format(*valley(path[0])), "At ({:g}, {:g})".format(*path[1]))


@claim(17, 2)
def _(text, *runs):
    paths = {name: adaptive(name, 0.1, 150) for name in ("AdaGrad", "RMSProp", "Adam")}
    for run, path in zip(runs, paths.values(), strict=True):  # RMSProp's rattle magnifies rounding.
        assert run.path[:40] == approx(path[:40], abs=1e-4)
        assert np.hypot(*run.params) == approx(np.hypot(*path[-1]), abs=0.1)
    away = {name: np.hypot(*path.T) for name, path in paths.items()}
    assert away["AdaGrad"][-1] / away["AdaGrad"][0] == approx(0.5, abs=0.05)
    assert away["Adam"][-10:].max() < 0.01 < away["RMSProp"][-10:].min() < 0.2
    return max(away, key=lambda name: away[name][-1])


@claim(18)
def _(text, run):
    x, y = shown(run, walk(saddle, [-3, 0.001], 0.1, 150)).T
    says(text, f"At ({abs(x[-1]):.0f}, {y[-1]:.3g})", "step 30 to 50 the loss stays at 1", "by 10% a step")
    assert (x**2 / 2 + (y**2 - 4) ** 2 / 16)[30:51] == approx(1, abs=0.01)
    assert y[1:51] / y[:50] == approx(1.1, abs=1e-3)


@claim(19, 1)
def _(text, plain, newton):
    return np.argmax(~shown(newton, walk(lambda p: valley(p) / [2, 50], [-4, 1.5], 1, 60)).any(axis=1))


@claim(19, 2)
def _(text, run):
    path = shown(run, walk(lambda p: saddle(p) / [1, (3 * p[1] ** 2 - 4) / 4], [-3, 0.6], 1, 8))
    says(text, "(−3, 0.6)", "at ({:g}, {:g})".format(*abs(path[-1].round(6))))


# Fitting in practice.


def with_the_outlier():
    x, y = example("dozen")
    return np.append(x[:11], 2.3), np.append(y[:11], -2.5)


@claim(13, 1)
def _(text, run):
    x, y = with_the_outlier()
    says(text, f"slope to {np.polyfit(x, y, 1)[0]:.2g},")
    assert run.params == approx(np.polyfit(x, y, 1), abs=2e-3)
    assert np.polyfit(x[:11], y[:11], 1)[0] == approx(1, abs=0.1)
    return np.polyfit(x, y, 1)[0]


@claim(13, 2)
def _(text, run):
    """Some line through two of the points is always among the best."""
    x, y = with_the_outlier()
    lines = [np.polyfit(x[[*pair]], y[[*pair]], 1) for pair in combinations(range(12), 2)]
    for heights in (y - 100 * (np.arange(12) == 11), y):
        least = min(abs(np.polyval(line, x) - heights).mean() for line in lines)
        assert abs(np.polyval(run.params, x) - heights).mean() == approx(least, abs=1e-4)
        assert np.ptp([line[0] for line in lines if abs(np.polyval(line, x) - heights).mean() < least + 1e-9]) < 1e-9
    says(text, f"{run.params[0]:.2f}. The")
    return run.params[0]


def wave(run, l2):
    """The error on the fitted rows and on the held-out ones at each step, and the last weights."""
    x, y = example("wave")
    powers, fitted = x ** np.arange(1, 13), np.random.default_rng(30).permutation(40) >= 28
    solid, hollow = (Squares(standardised(powers[rows], powers[fitted]), y[rows]) for rows in (fitted, ~fitted))
    path = walk(lambda p: solid.gradient(p) + 2 * l2 * np.append(p[:-1], 0), np.zeros(13), 0.05, 5000, 0.99, True)
    if run:
        np.testing.assert_allclose(run.points, path, atol=1e-5)
    if l2:
        assert path[-1, :-1] == approx(Ridge(12 * l2).fit(solid.X[:, :-1], solid.y).coef_, abs=1e-3)
    return solid.loss(path), hollow.loss(path), path[-1, :-1]


@claim(20)
def _(text, run):
    solid, hollow, _ = wave(run, 0)
    says(text, f"the {run.problem.rows} solid", f"lowest, {hollow.min():.2f}, at step {hollow.argmin()}")
    says(text, f"falls to {solid[-1]:.3f}", f"rises to {hollow[-1]:.1f}")
    return {(True, True): "Fall, then rise"}[hollow[0] > 2 * hollow.min(), hollow[-1] > 2 * hollow.min()]


@claim(21)
def _(text, run):
    (solid, hollow, weights), (free_solid, free_hollow, free_weights) = wave(run, 0.01), wave(None, 0)
    says(text, f"from {free_solid[-1]:.3f} to {solid[-1]:.2f}", f"from {free_hollow[-1]:.1f} to {hollow[-1]:.1f}")
    says(text, f"or {solid[-1] + 0.01 * weights @ weights:.3f} with the L2 term")
    assert abs(free_weights).max() > 5 * abs(weights).max()
    better = solid[-1] < free_solid[-1], hollow[-1] < free_hollow[-1]
    return the(
        Training=better == (True, False), Validation=better == (False, True), Both=all(better), Neither=not any(better)
    )


@claim(22)
def _(text, run):
    x, y = example("tumours")
    model = LogisticRegression(C=1e12, tol=1e-10).fit(x[:, :1], y)
    even = -model.intercept_[0] / model.coef_[0, 0]
    says(text, f"At {even:.1f}.")
    assert -run.params[1] / run.params[0] == approx(even, abs=0.01)
    assert model.score(x[:, :1], y) < 1
    return even


@claim(23)
def _(text, run):
    x, y = example("penguins")
    X = np.column_stack([standardised(x[:, 1:3]), np.ones(len(y))])
    path = walk(lambda p: (1 / (1 + np.exp(-X @ p)) - y) @ X / len(y), np.zeros(3), 2, 2000)
    np.testing.assert_allclose(run.points, path, atol=1e-6)
    all_right = ((path @ X.T > 0) == y).all(axis=1)
    assert all_right[1000:].all()
    growth = np.diff(abs(path[all_right.argmax() :, :2]), axis=0)
    return the(Keep_growing=(growth > 0).all(), Stay_the_same=not growth.any(), Shrink_again=(growth < 0).all())


@claim(24, 1)
def _(text, right, buggy):
    path = shown(buggy, walk(lambda _: MELT.gradient(np.zeros(2)), [0, 0], 0.05, 16))
    loss, steps = MELT.loss(path), np.diff(path, axis=0)
    assert loss.min() < loss[0] < loss[-1]
    return the(Never_move=not steps.any(), Never_turn=steps.any() and np.allclose(steps, steps[0]))


@claim(24, 2)
def _(text, right, buggy):
    shown(buggy, walk(MELT.gradient, [0, 0], 0.02, 80, beta=1))
    excess = MELT.excess(walk(MELT.gradient, [0, 0], 0.02, 5000, beta=1))
    late = excess[-100:].max() / excess[0]
    return the(Converge_sooner=late < 0.01, Diverge=late > 10, Oscillate_for_ever=0.5 < late < 2)


@claim(24, 3)
def _(text, right, buggy):
    X, y = MELT.X, MELT.y
    says(text, str((X @ np.zeros((2, 1))).shape), str(y.shape))
    path = shown(buggy, walk(lambda p: 2 * (X @ p[:, None] - y).mean(axis=1) @ X / len(y), [0, 0], 0.05, 80))
    assert path[-1] == approx([0, y.mean()], abs=0.01)
    return path[-1, 0]


# Neural networks.


def trained(run, hidden, activation, start=None):
    """PyTorch's own descent on the run's data. Returns the path, the loss as a function, and the model."""
    torch = pytest.importorskip("torch")
    nn, x, y, sizes = torch.nn, run.problem.x, run.problem.y, (2, *hidden, 1)
    parts = [part for pair in pairwise(sizes) for part in (nn.Linear(*pair), getattr(nn, activation)())]
    model = nn.Sequential(*parts[:-1]).double()
    start = Network(x, y, hidden).start if start is None else start

    def loss(params, rows=x, classes=y):
        nn.utils.vector_to_parameters(torch.tensor(params), model.parameters())
        model.zero_grad()
        return nn.BCEWithLogitsLoss()(model(torch.tensor(standardised(rows, x)))[:, 0], torch.tensor(classes))

    def gradient(params):
        loss(params).backward()
        return np.concatenate([one.grad.numpy().ravel() for one in model.parameters()])

    path = walk(gradient, start, run.lr, run.steps)
    return path, loss, model


@claim(25)
def _(text, run):
    line, loss, _ = trained(run, (), "Tanh")
    bent, bent_loss, _ = trained(run, (4,), "Tanh")
    end = loss(shown(run, line)[-1]).item()
    says(text, f"guessing is {np.log(2):.2f}", f"stays at {end:.2f}", f"falls to {bent_loss(bent[-1]).item():.2f}")
    return f"About {end:.2f}"


@claim(26)
def _(text, run):
    weights = shown(run, trained(run, (4,), "Sigmoid", np.zeros(17))[0])[-1, :8].reshape(4, 2)
    assert abs(weights).min() > 0.1
    return {1: "One", 4: "Four"}[len(np.unique(weights.round(6), axis=0))]


@claim(27)
def _(text, run):
    path, loss, model = trained(run, (4,) * 4, "Sigmoid")
    sizes = []
    for layer in model[::2]:
        layer.register_forward_hook(
            lambda _, x, z: z.register_hook(lambda dz: sizes.insert(0, dz.norm().item())) and None
        )
    (end := loss(shown(run, path)[-1])).backward()
    with_tanh, tanh_loss, _ = trained(run, (4,) * 4, "Tanh")
    says(text, f"{round(sizes[-1] / sizes[0], -1):.0f} times", f"stays at {end.item():.2f}")
    says(text, f"falls to {tanh_loss(with_tanh[-1]).item():.2f}")
    return the(First_layer=np.argmin(sizes) == 0, Output=np.argmin(sizes) == 4)


@claim(28)
def _(text, run):
    path, loss, _ = trained(run, (16, 16), "Tanh")
    rows = load_example("circle").numbers
    held = rows[~(rows[:, None, :2] == run.problem.x).all(axis=2).any(axis=1)]
    hollow = np.array([loss(params, held[:, :2], held[:, 2]).item() for params in shown(run, path)])
    says(text, f"{path.shape[1]} parameters", f"the {len(rows) - len(held)} solid", f"rises to {hollow[-1]:.2f}")
    says(text, f"lowest, {hollow.min():.2f}, at step {hollow.argmin()}")
    return {(True, True): "Fall, then rise"}[hollow[0] > 2 * hollow.min(), hollow[-1] > 1.5 * hollow.min()]


@pytest.mark.parametrize("part", ANSWERS, ids=str)
def test_lesson_claims(part):
    answer, asked = ANSWERS[part], ANSWERS[part].question
    tab = Driver(answer.address)
    assert not tab.notices
    found = CLAIMS[part](f"{QUESTIONS[part].text} {answer.text}", *tab.runs)
    if asked.number is not None:
        assert asked.number == round(found, len(f"{asked.number:g}".partition(".")[2]))
    else:  # Where a click is right is tested in test_guesses.py.
        assert found == (asked.right if asked.choices else None)


def test_the_course_is_five_short_units_that_begin_with_only_the_data():
    units = [{slide.lesson for slide in slides} for _, slides in groupby(SLIDES, lambda slide: slide.unit)]
    assert [4 <= len(unit) <= 7 for unit in units] == [True] * 5
    assert (SLIDES[0].panels, SLIDES[0].controls) == (("data",), ())
    assert CLAIMS.keys() == ANSWERS.keys()


@pytest.mark.parametrize("part", QUESTIONS, ids=str)
def test_every_question_takes_a_guess(part):
    asked = QUESTIONS[part].question
    guess = {"x": 1, "y": 1} if asked.click else {"text": "1"}
    tab = Driver(QUESTIONS[part].address).do(kind="guess", **guess)
    assert tab.query["beat"] == str(ANSWERS[part].number)
    marked = [mark for panel in tab.scene["panels"] for mark in panel["marks"] if mark.get("label") == "your guess"]
    assert len(marked) == bool(asked.click or asked.along)
    assert tab.page["lesson"]["remark"]


def test_neither_its_place_nor_its_length_gives_a_choice_away():
    asked = [slide.question for slide in QUESTIONS.values() if slide.question.choices]
    places = np.bincount([one.choices.index(one.right) for one in asked])
    longest = [all(len(one.right) > len(other) for other in set(one.choices) - {one.right}) for one in asked]
    assert max(places.max(), sum(longest)) <= len(asked) / 2


def test_released_lessons_keep_their_numbers_and_parts():
    pages = {"line-fit": (1, 2, 7, 8, 13), "parabola": (3, 4, 5, 14), "optimisers": (6, 12), "variants": (9, 10, 11)}
    for page, numbers in pages.items():
        for number in numbers:
            parts = range(1, {4: 5, 10: 2, 11: 2}.get(number, 1) + 1)
            assert {ANSWERS[number, part].page.name for part in parts} == {page}


@pytest.mark.parametrize(("guess", "said"), [("2.74", "is right"), ("2.8", "is close"), ("2.877", "is close"), ("3", "; the answer is")])  # fmt: skip
def test_a_guess_within_a_twentieth_is_close(guess, said):
    (remark,) = Driver(QUESTIONS[1, 1].address).do(kind="guess", text=guess).page["lesson"]["remark"]
    assert said in remark["text"]


def test_the_true_number_is_marked_and_cures_are_kept_back_until_the_run_is_changed():
    def state(tab):
        return [mark["x"][0] for mark in tab.marks("landscape", "rule")], tab.page["offers_fixes"]

    assert state(Driver(QUESTIONS[4, 1].address)) == ([], False)
    assert state(tab := Driver(ANSWERS[4, 1].address)) == ([0.91], False)
    assert state(tab.set(lr="0.02")) == ([], True)


def test_a_lesson_without_the_rule_hides_the_gradient_and_no_other_number():
    def shown_in(part):
        return [span["text"] for span, _ in Driver(ANSWERS[part].address).scene["runs"][0]["fields"]]

    assert (shown_in((1, 1))[-1], shown_in((20, 1))[-1], shown_in((3, 1))[-1]) == (
        "loss",
        "validation loss",
        "gradient",
    )


def test_a_lesson_leaves_the_visitors_own_settings_and_data_as_they_were():
    tab = Driver("/line-fit").set(data="iris").do(kind="open", address="/parabola").set(lr="0.3")
    own = tab.address
    for part in ((4, 2), (15, 1), (6, 1)):
        tab.do(kind="open", address=ANSWERS[part].address)
    assert tab.do(kind="open", address="/optimisers").scene["run"] == Driver("/optimisers").scene["run"]
    assert tab.do(kind="open", address="/parabola").address == own
    assert tab.do(kind="open", address="/variants").query["data"] == "iris"
