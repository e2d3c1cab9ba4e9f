"""On a busy machine, the screen comes before our other processes."""

import os
from contextlib import suppress
from pathlib import Path


def step_back(niceness: int) -> None:
    os.nice(niceness)
    # Linux shares time among sessions first, so alone in one, a process gives up nothing by its own niceness.
    if os.getsid(0) == os.getpid():
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(niceness))
