"""What a runner adds to a repeated command that does nothing. Exits with 1 if the overlay misses its target."""

import asyncio
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from agent_tui.core.files import File, Project
from agent_tui.core.running.runner import Command, Policy, Runner
from agent_tui.runners.bubblewrap import BubblewrapRunner

TARGET_MS = 50
COMMAND = Command(("true",), {"part0/file0.py": File("part0/file0.py", b"staged = True\n")}, collects_changes=True)


def fill(root: Path, files: int) -> None:
    for number in range(files):
        folder = root / f"part{number // 100}"
        folder.mkdir(exist_ok=True)
        (folder / f"file{number}.py").touch()


def bare_seconds() -> float:
    began = perf_counter()
    subprocess.run(COMMAND.argv, check=True)
    return perf_counter() - began


async def seconds(runner: Runner) -> float:
    began = perf_counter()
    result = await runner.run(COMMAND, sys.stderr.buffer.write)
    assert result.status == 0
    return perf_counter() - began


async def added_ms(root: Path, *, overlay: bool) -> float:
    runner = BubblewrapRunner(Project(root), Policy(), overlay=overlay)
    try:
        await runner.check()
        if runner.overlay != overlay:
            sys.exit("Overlays do not work here.")
        return 1000 * median([await seconds(runner) - bare_seconds() for _ in range(41 if overlay else 3)])
    finally:
        await runner.aclose()


def main() -> int:
    missed = False
    for files in (100, 100_000):
        with TemporaryDirectory() as folder:
            fill(Path(folder), files)
            for overlay in (True, False) if "--copy" in sys.argv else (True,):
                added = asyncio.run(added_ms(Path(folder), overlay=overlay))
                missed |= overlay and added > TARGET_MS
                print(f"{'overlay' if overlay else 'copy':<8}{files:>8,} files {added:8.0f} ms", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
