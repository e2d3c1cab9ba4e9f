"""Results go to stdout; progress and errors go to stderr."""

import sys

from ..core.errors import UserError
from ..core.text import plain, visible


def result(text: str) -> None:
    """Exact in a pipe, so that a diff can be applied; on a terminal, control characters are made visible."""
    shown = visible(text) if sys.stdout.isatty() else text
    sys.stdout.buffer.write(shown.encode(errors="replace"))
    sys.stdout.buffer.flush()


def progress(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def complain(error: UserError) -> None:
    progress("\n".join(filter(None, (f"agent-tui: {error.cause}", error.hint))))
