"""Results go to stdout; progress and errors go to stderr."""

import os
import sys
from collections.abc import Iterable

from ..core.errors import UserError
from ..core.review.change import Change
from ..core.review.patch import git_patch, unified_diff
from ..core.text import plain, visible


def result(text: str) -> None:
    """Exact in a pipe; on a terminal, control characters are made visible."""
    shown = visible(text) if sys.stdout.isatty() else text
    sys.stdout.buffer.write(shown.encode(errors="replace"))
    sys.stdout.buffer.flush()


def print_diff(changes: Iterable[Change]) -> None:
    """Readable on a terminal, and fit for `git apply` in a pipe."""
    if sys.stdout.isatty():
        result(unified_diff(changes))
    else:
        sys.stdout.buffer.write(git_patch(changes))
        sys.stdout.buffer.flush()


def discard_results() -> None:
    """For when the reader of the pipe has left."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def progress(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def complain(error: UserError) -> None:
    progress("\n".join(filter(None, (f"agent-tui: {error.cause}", error.hint))))
