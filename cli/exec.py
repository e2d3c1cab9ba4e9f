"""`agent-tui exec`."""

import asyncio
from argparse import REMAINDER, ArgumentParser, Namespace
from pathlib import Path

from ..core.errors import UsageError
from ..core.files import Project
from ..core.running.choosing import open_runner
from ..core.running.runner import Command, RunResult
from ..core.settings import Settings, load_settings
from .options import current_project
from .output import progress

EXAMPLES = """
  agent-tui exec -- pytest -x              the working tree is not written
  agent-tui exec --timeout 30 -- make      exits with 137 if a limit stops it
  agent-tui exec --network -- bash         look around in the sandbox"""

_SETTINGS = ("timeout", "memory", "sandbox", "network")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--timeout", metavar="S", help="stop it after so many seconds")
    parser.add_argument("--memory", metavar="MB", help="stop it when it uses more")
    parser.add_argument("--sandbox", metavar="NAME", help="auto, bubblewrap, docker, seatbelt or none")
    parser.add_argument("--network", action="store_true", default=None, help="let it use the network")
    parser.add_argument("argv", nargs=REMAINDER, metavar="-- COMMAND", help="a program and its arguments")


def main(options: Namespace) -> int:
    argv = tuple(options.argv[1:] if options.argv[:1] == ["--"] else options.argv)
    if not argv:
        raise UsageError("There is no command to run.", "Put it after --, as in: agent-tui exec -- pytest")
    project = current_project()
    flags = {name: value for name in _SETTINGS if (value := getattr(options, name)) is not None}
    settings = load_settings(project.root, flags).settings
    folder = Path.cwd().relative_to(project.root).as_posix()
    command = Command(argv, folder=folder, limits=settings.limits(), network=settings.network, inherits_stdio=True)
    result = asyncio.run(_run(project, settings, command))
    if result.limit:
        progress(f"agent-tui: stopped at the limit on {result.limit}.")
    return result.status


async def _run(project: Project, settings: Settings, command: Command) -> RunResult:
    runner = await open_runner(settings.sandbox, project, settings.policy())
    try:
        if not runner.isolates:
            progress("agent-tui: running without a sandbox.")
        return await runner.run(command, lambda data: progress(data.decode(errors="replace").rstrip()))
    finally:
        await runner.aclose()
