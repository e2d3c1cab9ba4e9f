"""The model's way to run commands."""

import asyncio

from .. import staged_commands
from ..errors import UserError
from ..redaction import PLACEHOLDER
from ..review.scope import is_allowed
from ..session.narration import ending_of
from ..text import excerpt
from .tool import Result, tool
from .turn import Turn

_SHOWN_CHARACTERS = 8000
_JOB_STARTS = 2


@tool("run", acts=True)
async def run(turn: Turn, command: str, background: bool = False, install: bool = False, timeout: float = 0) -> Result:
    """Run a shell command in a sandbox that has your edits and no network. Files that it changes are staged.
    `background` leaves a server running for later commands. `install` asks for network, to install dependencies."""
    bench = turn.bench
    if PLACEHOLDER.search(command):
        raise UserError("The command holds the placeholder of a secret.", "Secrets are not available to commands.")
    isolated = (await bench.sandbox.open()).isolates
    if not (isolated or await bench.approve("Let the model run this without a sandbox?", command)):
        raise UserError("The user did not allow this command, which would run without a sandbox.")
    if background and not install:
        done = await bench.sandbox.start(command, bench.review.proposal.files, "job")
        await asyncio.wait([done.task], timeout=_JOB_STARTS)
        if not done.task.done():
            note = f"[Running as job {done.id}, on the files as they are now.]"
            return Result(f"{excerpt(done.text, _SHOWN_CHARACTERS)}\n{note}", f"job {done.id}")
        if done.task.cancelled():
            raise UserError("The user stopped this job.")
    elif install:
        done = await staged_commands.install(bench, command)
    else:
        done = await staged_commands.run_on_staged(bench, command, "model", seconds=timeout if timeout > 0 else None)
    result = done.result
    staged = [path for path in result.changed if is_allowed(path, bench.settings.allowed_paths)]
    if staged:
        turn.budget.note_progress()
    ending = ending_of(result.status, result.limit) or "exit 0"
    changed = f" Changed: {', '.join(staged[:30])}" * bool(staged)
    return Result(
        f"{excerpt(done.text, _SHOWN_CHARACTERS)}\n[{ending}.{changed}]".lstrip(), ending, ok=not result.status
    )
