"""`agent-tui [PATH]`: the workbench."""

import sys
from argparse import Action, ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ..core.errors import UsageError
from ..core.files import Project
from .options import add_model_flags, add_session_flags, check_session_flags, current_project, setting_flags

EXAMPLES = """
  agent-tui                     open the workbench in this repository
  agent-tui -c                  carry on where you left off
  agent-tui --model ollama_chat/qwen3-coder"""


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"agent-tui {version('agent-tui-workbench')}")
        parser.exit()


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", nargs="?", type=Path, help="the project's folder (default: this one)")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    add_session_flags(parser, picker=True)
    add_model_flags(parser)


def main(options: Namespace) -> int:
    check_session_flags(options)
    if options.path and not options.path.exists():
        raise UsageError(f"{options.path} is neither a folder nor a command.", "See agent-tui --help.")
    project = Project.find(options.path) if options.path else current_project()
    return open_workbench(
        project, flags=setting_flags(options), latest=options.latest, resume=options.resume, fork=options.fork
    )


def open_workbench(project: Project, **wishes: Any) -> int:
    require_terminal()
    from ..tui.launch import Launch
    from ..tui.main import run_app

    return run_app(Launch(project, **wishes))


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("The workbench needs a terminal.", "In a script, use agent-tui run or agent-tui apply.")
