"""The `agent-tui` command. A subcommand's module is imported only when it is chosen."""

import argparse
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path

from ..core.errors import UsageError, UserError
from .output import complain, discard_results

COMMANDS = {
    "demo": "Take a tour of the workbench. Needs no key and no network.",
    "run": "Ask for a change without the screen, and print its diff.",
    "new": "Generate a project, run it in the sandbox, and offer it for review.",
    "apply": "Apply the edits in a model's reply. Needs no model and no git.",
    "undo": "Take back this project's latest write.",
    "exec": "Run a command in the sandbox, and pass on its output and exit status.",
    "pr": "Go from a requirement to a tested pull request.",
    "serve": "Serve the HTTP API for such jobs.",
    "worker": "Work on the service's jobs, on any machine.",
    "job": "Open a job of the service in the workbench.",
    "mcp": "Offer the sandbox, the checks and the edit engine to other agents, over MCP.",
    "trust": "Let this project's .agent-tui.toml set more than harmless things.",
    "stats": "Show figures from your own sessions, and what telemetry would send.",
    "sessions": "List, show, export, rewind or purge stored conversations.",
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    try:
        status = _dispatch(arguments)
        sys.stdout.flush()
        return status
    except UserError as error:
        complain(error)
        return error.exit_status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        discard_results()
        return 141
    except Exception as error:
        from ..core.crash import log_crash

        complain(log_crash(error))
        return 1


def parser_for(name: str | None) -> argparse.ArgumentParser:
    """The parser of a subcommand, or of the workbench itself."""
    command = import_module(f".{name or 'app'}", __package__)
    listing = "\n".join(f"  {each:<10}{summary}" for each, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog=f"agent-tui {name}" if name else "agent-tui",
        description=COMMANDS[name] if name else "A coding agent for people who read what they merge.",
        epilog=("" if name else f"commands:\n{listing}\n\n") + f"examples:{command.EXAMPLES}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.add_arguments(parser)
    parser.set_defaults(main=command.main)
    return parser


def _dispatch(arguments: list[str]) -> int:
    name = arguments.pop(0) if arguments and arguments[0] in COMMANDS else None
    if name is None and arguments and arguments[0].isalpha() and not Path(arguments[0]).exists():
        for guess in get_close_matches(arguments[0], COMMANDS, 1):
            raise UsageError(f"{arguments[0]} is neither a folder nor a command.", f"Did you mean {guess}?")
    options = parser_for(name).parse_args(arguments)
    return options.main(options)
