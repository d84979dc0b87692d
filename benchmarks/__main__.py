"""Run every benchmark, or those named: baseline, upload, features, engine."""

import sys

from benchmarks import browser, engine

parts = sys.argv[1:] or ["baseline", "upload", "features", "engine"]
browser.main(parts)
if "engine" in parts:
    engine.main()
