"""Every claim in the experiments."""

import numpy as np
import pytest
from pytest import approx

from gdviz.course import lessons
from tests.conftest import ROOT
from tests.driver import Driver


@pytest.mark.parametrize("name", lessons.experiments())
def test_an_experiment_that_falls_short_says_so(name):
    experiment = lessons.experiments()[name]
    tab = Driver(experiment.address)
    status = tab.run.status
    assert not tab.notices
    assert (f"ends {status}" in experiment.text and "lesson" in experiment.text) == (status != "converged")


def test_the_textbook_presets_are_the_textbook_runs():
    def run(name):
        return Driver(lessons.experiments()[name].address).run

    assert run("parabola").path[4999, 0] == approx(1.99991, abs=1e-6)
    assert run("classic").params == approx([1.4777440851894448, 0.08893651993741346])
    assert run("batch").steps == 21_982
    assert [run(name).plan.batch_size for name in ("stochastic", "minibatch")] == [1, 2]


def test_adaptive_methods_leave_the_saddle_soonest():
    runs = Driver(lessons.experiments()["escape"].address).runs
    plain, momentum, *adaptive = (np.argmax(abs(run.path[:, 1]) > 0.5) for run in runs)
    assert 0 < max(adaptive) < min(plain, momentum)


@pytest.mark.parametrize("name", ["parabola", "classic", "recipe", "batch", "stochastic", "minibatch"])
def test_a_textbook_experiments_numpy_gives_its_run(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    experiment, names = lessons.experiments()[name], {}
    exec(experiment.code, names)
    tab = Driver(experiment.address)
    assert np.atleast_1d(names["p"]) == approx(tab.run.params, rel=1e-9)
    assert experiment.code.splitlines()[-1].strip() in tab.blocks[1].html()
