"""Flags that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ..core.errors import UsageError
from ..core.files import Project

# Each sets the setting of the same name, which also checks its value.
_MODEL_FLAGS = {
    "model": ("NAME", "a LiteLLM model name, such as anthropic/claude-sonnet-4-5"),
    "api_base": ("URL", "the address of the model's server"),
    "edit_mode": ("MODE", "auto, tools or text"),
    "test": ("CMD", "the test command, which must pass"),
    "sandbox": ("NAME", "auto, bubblewrap, docker, seatbelt, or none for no isolation"),
    "install": ("WHEN", "ask, always or never: installing dependencies in the sandbox, with network"),
    "profile": ("NAME", "a named set of settings"),
    "candidates": ("N", "make N proposals at once, and rank them"),
    "max_steps": ("N", "model requests in one turn"),
    "max_cost": ("USD", "what one turn may cost"),
}


def add_model_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    for name, (value, summary) in _MODEL_FLAGS.items():
        group.add_argument(f"--{name.replace('_', '-')}", metavar=value, help=summary)


def setting_flags(options: Namespace) -> dict[str, Any]:
    return {name: value for name in _MODEL_FLAGS if (value := getattr(options, name, None)) is not None}


def add_result_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="write every hunk that is not rejected, if the checks pass")
    parser.add_argument("--json", action="store_true", help="print events, one a line, instead of the result")


def add_session_flags(parser: ArgumentParser, *, picker: bool) -> None:
    group = parser.add_argument_group("conversation")
    which = group.add_mutually_exclusive_group()
    which.add_argument("-c", "--continue", dest="latest", action="store_true", help="continue this project's latest")
    if picker:
        which.add_argument("--resume", metavar="ID", nargs="?", const="", help="continue that one, or pick one")
    else:
        which.add_argument("--resume", metavar="ID", help="continue that one")
    group.add_argument("--fork", action="store_true", help="continue in a copy, and leave the original as it is")


def check_session_flags(options: Namespace) -> None:
    if options.fork and not (options.latest or options.resume):
        raise UsageError("--fork needs a conversation to copy.", "Add -c or --resume ID.")


def current_project() -> Project:
    try:
        return Project.find(Path.cwd())
    except FileNotFoundError:
        raise UsageError("The current folder no longer exists.", "Change to your project's folder.") from None
