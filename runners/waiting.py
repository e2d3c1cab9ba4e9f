"""Work that must not be left half done."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


async def to_the_end(work: Awaitable[T]) -> T:
    """A cancellation takes effect once the work is over."""
    task = asyncio.ensure_future(work)
    cancelled: asyncio.CancelledError | None = None
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError as error:
            cancelled = error
    if cancelled:
        task.exception()
        raise cancelled
    return task.result()


async def in_thread(work: Callable[[], T]) -> T:
    return await to_the_end(asyncio.to_thread(work))


def in_own_thread(work: Callable[[], T]) -> "asyncio.Future[T]":
    """For waiting as long as a command runs, which would use up a shared pool."""
    pool = ThreadPoolExecutor(1)
    future = asyncio.wrap_future(pool.submit(work))
    pool.shutdown(wait=False)
    return future
