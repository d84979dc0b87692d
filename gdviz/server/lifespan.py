"""What happens when the server starts, and the housekeeping while it runs."""

import asyncio
import gc
import os
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.formparsers import MultiPartParser
from streamlit import runtime

from gdviz import settings
from gdviz.scenes.scene import make_scene
from gdviz.server import assets, visitors
from gdviz.study.study import Study
from gdviz.tables.limits import MAX_MEGABYTES

_SWEEP_SECONDS = 15


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Get ready for the first visitor, and clear up after those who leave."""
    MultiPartParser.spool_max_size = 2 * MAX_MEGABYTES * 2**20  # Above this, Starlette would spool an upload to disk.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own keeps what a large table has freed.
    sys.setswitchinterval(0.001)  # One visitor's long run gives way to the others sooner.
    assets.version()
    for page in ("parabola", "line-fit", "variants"):
        make_scene(Study(page, settings.defaults(page)))
    gc.freeze()  # What is loaded by now stays, so later collections need not walk it.
    housekeeping = asyncio.create_task(_keep_house())
    yield
    housekeeping.cancel()


async def _keep_house() -> None:
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        server = runtime.get_instance()
        for session in visitors.sweep(server.is_active_session, time.monotonic()):
            server.close_session(session)  # Its menus still hold the names of the visitor's columns.
        if visitors.untidy.is_set():
            visitors.untidy.clear()
            gc.collect()
            if arrow := sys.modules.get("pyarrow"):
                arrow.default_memory_pool().release_unused()
