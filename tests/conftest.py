import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=2000)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent
REAL_FILES = ROOT.parent / "shared" / "real-files"


def example(name):
    """The x and y of a shipped dataset, read without gdviz."""
    table = np.loadtxt(ROOT / "data" / f"{name}.csv", delimiter=",", skiprows=1, encoding="utf-8")
    return table[:, :-1], table[:, -1]


def real_file(name):
    if not (REAL_FILES / name).exists():
        pytest.skip("needs third-party files that the project does not ship")
    return REAL_FILES / name


def real_cases():
    """What is known of the third-party files, where they are present."""
    listing = REAL_FILES / "expected.json"
    return json.loads(listing.read_text(encoding="utf-8")) if listing.exists() else []


def random_fit(seed, rows=30, features=1, noise=1.0):
    rng = np.random.default_rng(seed)
    x = rng.normal(rng.uniform(-2, 2, features), rng.uniform(0.5, 2, features), (rows, features))
    return x, x @ rng.uniform(1, 3, features) + rng.uniform(2, 5) + rng.normal(0, noise, rows)
