"""A job's events, as server-sent events."""

import asyncio
from collections.abc import AsyncIterator

from .store import ENDINGS, Store

_POLL_SECONDS = 0.2
_POLLS_BETWEEN_PINGS = 75


async def follow(store: Store, job_id: str, after: int, closing: asyncio.Event) -> AsyncIterator[str]:
    """Ends when the job does, or waits for an answer, or the server is `closing`."""
    quiet = 0
    while not closing.is_set():
        # Read first: whatever led to this status is then among the events.
        job = await asyncio.to_thread(store.get, job_id)
        while batch := await asyncio.to_thread(store.events, job_id, after):
            yield "".join(f"id: {number}\nevent: {kind}\ndata: {data}\n\n" for number, kind, data in batch)
            after, quiet = batch[-1][0], 0
        if job.status in ENDINGS:
            return
        quiet += 1
        if quiet % _POLLS_BETWEEN_PINGS == 0:
            yield ": ping\n\n"  # Proxies close a silent connection.
        await asyncio.sleep(_POLL_SECONDS)
