"""Where a worker keeps its clones. Nothing there is needed once the worker is gone."""

import asyncio
import fcntl
import os
import shutil
from collections.abc import AsyncGenerator, Generator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from ..core.atomic import make_private_folder
from ..core.folders import cache_folder


@contextmanager
def worker_folder() -> Generator[Path]:
    """Also removes what killed workers left: a living one holds a lock on its folder."""
    home = make_private_folder(cache_folder() / "workers")
    with ExitStack() as stack:
        with _locked(home, fcntl.LOCK_EX):
            for other in home.iterdir():
                with suppress(OSError), _locked(other, fcntl.LOCK_EX | fcntl.LOCK_NB):
                    shutil.rmtree(other)
            folder = Path(mkdtemp(dir=home))
            stack.enter_context(_locked(folder, fcntl.LOCK_EX))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


@asynccontextmanager
async def job_folder(parent: Path) -> AsyncGenerator[Path]:
    folder = Path(mkdtemp(dir=parent))
    try:
        yield folder
    finally:
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)


@contextmanager
def _locked(folder: Path, how: int) -> Generator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)
