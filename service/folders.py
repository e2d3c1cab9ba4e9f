"""Where a worker keeps its clones. Nothing there is needed once the worker is gone."""

import asyncio
import shutil
from collections.abc import AsyncGenerator, Generator
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path
from tempfile import mkdtemp

from ..runners.scratch import Scratch


@contextmanager
def worker_folder() -> Generator[Path]:
    with closing(Scratch("workers")) as scratch:
        yield scratch.root


@asynccontextmanager
async def job_folder(parent: Path) -> AsyncGenerator[Path]:
    folder = Path(mkdtemp(dir=parent))
    try:
        yield folder
    finally:
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
