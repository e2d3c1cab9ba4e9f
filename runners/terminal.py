"""Lending our terminal to a command through a relay, so that it can neither keep it nor type into it."""

import asyncio
import os
import select
import sys
import termios
import tty
from collections.abc import AsyncGenerator, Callable
from contextlib import asynccontextmanager, suppress
from threading import Event

from .waiting import to_the_end

CHUNK = 1 << 16


def is_terminal() -> bool:
    return os.isatty(0) and os.isatty(1)


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        select.select([], [descriptor], [])
        with suppress(BlockingIOError):
            data = data[os.write(descriptor, data) :]


@asynccontextmanager
async def forward_input(
    send: Callable[[bytes], object], resize: Callable[[tuple[int, int]], object]
) -> AsyncGenerator[None]:
    """`send` gets our stdin, and then no bytes at its end. On a terminal it gets every key as typed."""
    over = Event()
    modes = termios.tcgetattr(0) if is_terminal() else None

    def forward() -> None:
        size, data = None, b"start"
        with suppress(OSError, termios.error):
            while data and not over.is_set():
                if modes and size != (size := termios.tcgetwinsize(1)):
                    resize(size)
                if select.select([0], [], [], 0.05)[0]:
                    send(data := os.read(0, 1024))

    sys.stdout.flush()
    if modes:
        tty.setraw(0, termios.TCSADRAIN)
    forwarding = asyncio.create_task(asyncio.to_thread(forward))
    try:
        yield
    finally:
        over.set()
        if modes:
            with suppress(termios.error):
                termios.tcsetattr(0, termios.TCSADRAIN, modes)
        await to_the_end(asyncio.wait([forwarding], timeout=1))
