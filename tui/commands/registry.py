"""The one list of /commands, which the prompt, the palette and the help all read."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING

from ...core.errors import UserError

if TYPE_CHECKING:
    from ..app import WorkbenchApp

Run = Callable[["WorkbenchApp", str], Awaitable[None] | None]


@dataclass(frozen=True)
class Command:
    usage: str
    summary: str
    run: Run


COMMANDS: dict[str, Command] = {}


def command(usage: str, summary: str) -> Callable[[Run], Run]:
    def register(run: Run) -> Run:
        COMMANDS[usage.split()[0]] = Command(usage, summary, run)
        return run

    return register


async def run_command(app: "WorkbenchApp", line: str) -> None:
    name, *rest = line.split(maxsplit=1)
    if name not in COMMANDS:
        guess = get_close_matches(name, COMMANDS, 1)
        app.chat.prompt.give_back(line)
        raise UserError(f"There is no command {name}.", f"Did you mean {guess[0]}?" if guess else "Type / for a list.")
    if inspect.isawaitable(work := COMMANDS[name].run(app, "".join(rest))):
        await work
