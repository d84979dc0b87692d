"""Printing results as the rows of a Markdown table."""

import time
from collections.abc import Callable
from statistics import median


def heading(title: str) -> None:
    print(f"\n{title}\n\n| What | gdviz | Peer | Ratio | Target |\n|---|---|---|---|---|", flush=True)


def row(what: str, ours: float, peer: float, unit: str, target: float = 0, floor: float = 0) -> None:
    """The ratio says how many times better gdviz is. A `floor` is a rate that must be reached as well."""
    ratio = ours / peer if unit.endswith("/s") else peer / ours
    wanted = [f"{floor:g} {unit}"] * bool(floor) + [f"{target:.2g}×"] * bool(target)
    verdict = "" if not wanted else ": met" if ratio >= target and ours >= floor else ": **missed**"
    sizes = " | ".join(f"{value:,.{0 if value >= 20 else 1}f} {unit}" for value in (ours, peer))
    print(f"| {what} | {sizes} | {ratio:.{0 if ratio >= 20 else 2}f}× | {' and '.join(wanted)}{verdict} |", flush=True)


def milliseconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median time that some work takes."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - began))
    return median(times)


def big_csv(rows: int, seed: int = 5) -> bytes:
    """A clean file of two columns."""
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng(seed)
    x = rng.normal(170, 9, rows)
    table = pd.DataFrame({"height": x, "weight": 0.9 * x - 80 + rng.normal(0, 8, rows)})
    return table.round(3).to_csv(index=False).encode()
