"""Where the app's files are: inside the package when installed, and beside it in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parent
ROOT = PACKAGE if (PACKAGE / "app.py").exists() else PACKAGE.parent
DATA = ROOT / "data"
PLAYER = PACKAGE / "player"
