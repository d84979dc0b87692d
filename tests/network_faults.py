"""Runs of a network that are built to have one fault, or none, on data that scikit-learn generates from a seed."""

from collections import Counter

import numpy as np
from sklearn import datasets

import gdviz
from gdviz.analysis import generalisation, training_advice
from gdviz.analysis.generalisation import ExampleSet
from gdviz.fits.network import Network
from gdviz.jobs import finish

ADAM = {"optimiser": gdviz.Adam(), "lr": 0.02}


def rings(seed, rows=300, noise=0.1):
    return datasets.make_circles(rows, noise=noise, factor=0.4, random_state=seed)


def any_data(seed):
    if seed % 3 == 2:
        return datasets.make_blobs(300, centers=4, cluster_std=1.5, random_state=seed)
    return rings(seed) if seed % 3 else datasets.make_moons(300, noise=0.2, random_state=seed)


def mislabelled(seed):
    x, y = datasets.make_moons(260, noise=0.2, random_state=seed)
    return x, np.where(np.arange(260) % 7, y, 1 - y)


def dead_start(network):
    start = network.start.copy()
    network.model.layers(start)[0][1][:] = -20
    return start


# The cases that count as right, the data, the network's options, and those of the descent.
BUILT = {
    "healthy, plain": (training_advice.HEALTHY, any_data, {"hidden": (6,)}, {}),
    "healthy, ReLU in batches": (training_advice.HEALTHY, any_data, {"hidden": (8, 8), "activation": "relu"}, {"batch_size": 20}),
    "still learning": (["still learning"], any_data, {"hidden": (6,)}, {"lr": 0.002}),
    "levelled off": (["levelled off"], any_data, {"hidden": (8,), "l2": 1e-3}, ADAM | {"steps": 4000}),
    "diverged": (["diverged"], any_data, {"hidden": (6,), "task": "regress"}, {"lr": 30}),
    "identical units": (["identical units"], any_data, {"hidden": (4,), "init": "zeros", "activation": "sigmoid"}, {}),
    "dead units": (["dead units"], any_data, {"hidden": (6, 6), "activation": "relu"}, {"start": dead_start}),
    "saturated": (["saturated"], lambda seed: (500 * rings(seed)[0], rings(seed)[1]), {"hidden": (6,), "scaling": "none"}, {"lr": 0.03}),
    "vanishing gradients": (["vanishing gradients"], rings, {"hidden": (4,) * 4, "activation": "sigmoid"}, {}),
    "too small": (["too small"], rings, {"hidden": (2,)}, ADAM),
    "overfitting": (["overfitting"], mislabelled, {"hidden": (16, 16)}, ADAM),
}  # fmt: skip


def diagnosed(name, seed):
    """The run, its case as the page would give it, and its validation examples."""
    _, data, options, descent = BUILT[name]
    x, y = data(seed)
    rows = 60 if name == "overfitting" else 200
    network, held = Network(x[:rows], y[:rows], seed=seed, **options), ExampleSet(x[rows:], y[rows:])
    descent = {key: value(network) if key == "start" else value for key, value in descent.items()}
    run = gdviz.descend(network, **{"steps": 400, "seed": seed} | descent)
    overfits = training_advice.overfitting(run, held, *generalisation.best_stop(run, held))
    return run, (overfits or gdviz.diagnose(run)).case, held


def tally(name, seeds):
    """How often each case was named, how many runs got a fix, and how many of those lowered the validation loss."""
    cases, offered, helped = Counter(), 0, 0
    for seed in seeds:
        run, case, held = diagnosed(name, seed)
        cases[case] += 1
        if fix := finish(training_advice.fixing(run, case, held)):
            fixed = fix.apply(run)
            offered += 1
            with np.errstate(all="ignore"):
                helped += not fixed.problem.loss_on(fixed.params, *held) >= run.problem.loss_on(run.params, *held)
    return cases, offered, helped
