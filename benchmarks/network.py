"""A small network against scikit-learn, PyTorch and TensorFlow Playground's best rate, and its verdicts."""

import tempfile
import time
import warnings
from importlib.util import find_spec
from pathlib import Path

from playwright.sync_api import sync_playwright
from sklearn.datasets import make_moons
from sklearn.neural_network import MLPClassifier

import gdviz
from benchmarks.browser import opened, repaint, typing
from benchmarks.published import LIVE
from benchmarks.report import heading, milliseconds, row
from gdviz.page_parts.builtin_datasets import load_example
from gdviz.protocol import Slice, answer
from tests.browser.published import publish, serving
from tests.driver import Driver
from tests.harness import Server, launch
from tests.network_faults import BUILT, tally

EPOCHS, BATCH, RATE = 300, 10, 0.03
PLAYGROUND = 60  # Epochs a second at best: it trains one for each frame that it draws.
X, Y = load_example("circle").numbers[:, :2], load_example("circle").numbers[:, 2]
STEPS = EPOCHS * len(Y) // BATCH
LINK = f"/network?hidden=4,2&held_out=0&batch_size={BATCH}&steps={STEPS}&lr={RATE}"
SEEDS = range(1000, 1040)  # No threshold was chosen on these.


def ours():
    """Every step's weights, the loss on all the examples at every step, and the status."""
    run = gdviz.descend(gdviz.Network(X, Y), lr=RATE, steps=STEPS, batch_size=BATCH)
    return run.path, run.loss, run.status


def scikit_learn():
    options = {"solver": "sgd", "momentum": 0, "alpha": 0, "learning_rate_init": RATE, "n_iter_no_change": EPOCHS}
    with warnings.catch_warnings(action="ignore"):
        MLPClassifier((4, 2), "tanh", batch_size=BATCH, max_iter=EPOCHS, **options).fit(X, Y)


def torch_loop():
    """It records nothing."""
    import torch
    from torch import nn

    inputs, targets = torch.tensor(X, dtype=torch.float32), torch.tensor(Y[:, None], dtype=torch.float32)
    model = nn.Sequential(nn.Linear(2, 4), nn.Tanh(), nn.Linear(4, 2), nn.Tanh(), nn.Linear(2, 1))
    optimiser, loss = torch.optim.SGD(model.parameters(), RATE), nn.BCEWithLogitsLoss()
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(Y)).split(BATCH):
            optimiser.zero_grad()
            loss(model(inputs[rows]), targets[rows]).backward()
            optimiser.step()


def training():
    heading("A 2–4–2–1 network on 250 points, at batch size 10")
    peers = [("MLPClassifier", scikit_learn, 2), *([("torch.optim", torch_loop, 5)] if find_spec("torch") else [])]
    for name, peer, target in peers:
        own, theirs = (1000 * EPOCHS / milliseconds(work, 3) for work in (ours, peer))
        row(f"Recorded training, against {name}", own, theirs, "epochs/s", target)


def in_the_browser():
    heading("The Network page, against Playground's 60 epochs a second")
    with tempfile.TemporaryDirectory() as folder, serving(folder) as files:
        publish(Path(folder), check=True)
        with sync_playwright() as playwright, Server() as app:
            browser = launch(playwright)
            for name, home, target in (("App", app.url, 10), ("Published copy", f"{files.url}/#", 3)):
                with opened(browser, home + LINK) as page:
                    page.evaluate(LIVE)
                    wait = repaint(page, typing(page, "Learning rate"), (0.02, 0.04, 0.05, 0.06, 0.07))
                row(f"{name}: a new rate to {EPOCHS} epochs", 1000 * EPOCHS / wait, PLAYGROUND, "epochs/s", target)
                with opened(browser, f"{home}/network") as page:
                    page.evaluate(LIVE)
                    page.evaluate("probes.drag('lr', 1000)")  # A published copy fetches its contour tracer now.
                    page.wait_for_timeout(3000)
                    runs = page.evaluate("probes.drag('lr', 3000)")
                row(f"{name}: dragging the rate", runs, 60, "runs/s", floor=20 if name == "App" else 0)


def large_upload():
    """A change is answered in slices. The longest is how long progress, or cancelling, can be kept waiting."""
    x, y = make_moons(20_000, noise=0.2, random_state=0)
    lines = ["a,b,class", *(f"{a:.4f},{b:.4f},{label}" for (a, b), label in zip(x, y, strict=True))]
    tab = Driver("/network", "\n".join(lines).encode())
    action = {"kind": "set", "changes": {"hidden": "32,32"}, "on": tab.reply["stamp"]}
    message, slices = {"ask": "act", "state": tab.reply["state"], "action": action}, []
    while True:
        began, reply = time.perf_counter(), answer(message, tab.uploads, Slice())
        slices.append(time.perf_counter() - began)
        if "working" not in reply:
            break
        message = {"ask": "act", "state": reply["state"]}
    print(f"\nTwo layers of 32 on 20,000 rows: {sum(slices):.1f} s in {len(slices)} slices.")
    print(f"The longest slice took {max(slices):.2f} s.")


def verdicts():
    print(f"\n| Built to be | Named rightly, of {len(SEEDS)} | Named instead | Fixes offered |\n|---|---|---|---|")
    for name, (right, *_) in BUILT.items():
        cases, offered, _ = tally(name, SEEDS)
        others = ", ".join(f"{case} ({count})" for case, count in cases.items() if case not in right)
        print(f"| {name} | {sum(cases[case] for case in right)} | {others} | {offered} |", flush=True)


def main() -> None:
    training()
    in_the_browser()
    large_upload()
    verdicts()


if __name__ == "__main__":
    main()
