"""Where the app's files are: in a folder of the package when installed, and beside it in a checkout."""

from importlib.util import find_spec
from pathlib import Path

PACKAGE = Path(__file__).parent
ROOT = PACKAGE / "installed" if (PACKAGE / "installed").exists() else PACKAGE.parent
DATA = ROOT / "data"
PLAYER = PACKAGE / "player"


def of_package(name: str) -> Path:
    """The folder of an installed package, found without importing it."""
    spec = find_spec(name)
    assert spec and spec.origin
    return Path(spec.origin).parent
