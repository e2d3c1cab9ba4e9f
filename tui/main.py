"""Running the workbench in this terminal."""

import os
import sys
from typing import TYPE_CHECKING

from .launch import Launch
from .pacing import favour_the_screen, lasting

if TYPE_CHECKING:
    from ..core.llm.messages import Models


def run_app(launch: Launch, models: "Models | None" = None) -> int:
    favour_the_screen()
    with lasting():
        from .app import WorkbenchApp

    app = WorkbenchApp(launch, models)
    app.run()
    if app.failure:
        raise app.failure
    if app.opened.is_set() and (app.desk.bench.session.state.messages or app.desk.bench.review.proposal):
        _say_last(launch.farewell)
    return app.return_code or 0


def _say_last(text: str) -> None:
    try:
        print(text, flush=True)
    except OSError:
        # The terminal was closed, and what stays in the buffer would fail again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
