"""Links and lesson files as released versions wrote them. Add to these; never change one."""

import numpy as np
import pytest
from pytest import approx

from gdviz.study.lessons import read_lessons, read_link
from gdviz.study.study import Study

LINKS = {
    "/parabola?formula=x%5E4-2x%5E2%2Bx%2F2&start=1.7&lr=0.02&steps=20&tol=off&curve=linear&ghost=lr%3D0.01": [[0.9484031]],
    "/line-fit?data=dozen&x=auto&y=auto&edits=11_2.4_-2.5~3&scaling=centre&loss=mse&intercept=1&start=auto&lr=0.05&steps=20&tol=off&batch_size=all&optimiser=nesterov&beta=0.9&schedule=constant&view=contour&curve=linear&points=editable": [[0.48872325, 0.51544671]],
    "/variants?data=generated&x=auto&y=auto&slope=1.5&offset=2&noise=1&rows=100&x_range=-2,3&data_seed=0&scaling=none&loss=mse&intercept=1&racers=batch,stochastic,minibatch&start=auto&lr=0.02&rates=one&steps=30&tol=off&batch_size=8&sampling=random&seed=4&optimiser=plain&schedule=step&focus=stochastic&clock=epochs&view=contour&curve=excess&fan=0&band=0": [[0.96488894, 0.57248843], [1.50886483, 0.73922988], [1.13461751, 0.60278896]],
    "/optimisers?landscape=beale&racers=adagrad,rmsprop,adam&start=1,1&lr=auto&lr_adagrad=0.5&lr_rmsprop=0.01&lr_adam=0.1&steps=30&tol=off&decay=0.9&beta1=0.9&beta2=0.999&schedule=constant&focus=momentum&view=contour&curve=log": [[2.62319144, 0.38406904], [1.44944926, 0.64655335], [2.15989208, 0.10693443]],
}  # fmt: skip

FORMAT_1 = """
format = 1
[[lesson]]
title = "T"
link = "http://localhost:8501/parabola?lr=0.5"
question = "Q1"
answer = "A1"
[[lesson.then]]
link = "/line-fit?steps=7"
question = "Q2"
answer = "A2"
play = false
"""


@pytest.mark.parametrize("link", LINKS, ids=lambda link: link.partition("?")[0])
def test_a_stored_link_gives_the_same_run(link):
    study = Study(*read_link(link))
    assert np.array([run.params for run in study.runs()]) == approx(np.array(LINKS[link]), abs=1e-7)
    assert not study.problems


def test_a_lesson_file_of_format_1(tmp_path):
    (tmp_path / "old.toml").write_text(FORMAT_1, encoding="utf-8")
    beats = read_lessons(tmp_path / "old.toml")
    assert [(beat.text, beat.page, beat.plays) for beat in beats] == [
        ("Q1", "parabola", False),
        ("A1", "parabola", True),
        ("Q2", "line-fit", False),
        ("A2", "line-fit", False),
    ]
    assert (beats[0].query["lr"], beats[2].query["steps"]) == ("0.5", "7")
