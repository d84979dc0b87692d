"""What happens when the server starts, and the cleaning up while it runs."""

import asyncio
import gc
import logging
import os
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from anyio.to_thread import current_default_thread_limiter
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from gdviz import cache, protocol
from gdviz.hosts.streamlit import assets, internals, upload_store
from gdviz.page_parts.benchmark_functions import LANDSCAPES
from gdviz.pages.catalogue import PAGES

SWEEP_SECONDS = 15.0
_THREADS = 1000  # Work waits for its turn in a thread, and a picture must not wait for a thread to be free.
_COLLECTING_SHARE = 0.002  # Of the server's time. A full collection stops everyone: for 0.1 s with 300 visitors.


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Get ready for the first visitor, and clear up after those who leave."""
    internals.check()
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own keeps what a large table has freed.
    sys.setswitchinterval(0.001)  # One visitor's long run gives way to the others sooner.
    threadpool_limits(1)  # The matrices are small, and idle BLAS threads spin on a core that the browser needs.
    current_default_thread_limiter().total_tokens = _THREADS
    assets.page()
    # Each page and landscape is made now, SymPy and all, so that the first visitors do not wait for it.
    for address in [*(page.name for page in PAGES), *(f"optimisers?landscape={name}" for name in LANDSCAPES)]:
        protocol.act_fully({}, {"kind": "open", "address": f"/{address}"})
    gc.freeze()  # What is loaded by now stays, so later collections need not walk it.
    gc.set_threshold(*gc.get_threshold()[:2], 2**31 - 1)  # Full collections are left to `clean_up_forever`.
    cleaning = asyncio.create_task(clean_up_forever())
    yield
    cleaning.cancel()


async def clean_up_forever() -> None:
    """Free unused uploads and memory at intervals. No failure may end this, or uploads would never be freed again."""
    due = 0.0
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        try:
            cache.cancel(None)
            freed, now = upload_store.sweep(time.monotonic()), time.monotonic()
            if freed or now > due:
                gc.collect()
                due = now + (time.monotonic() - now) / _COLLECTING_SHARE
        except Exception:
            logging.getLogger(__name__).exception("Clearing up failed, and will be tried again.")
