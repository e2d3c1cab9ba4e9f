"""What people have written for agents: AGENTS.md files, and their own /commands."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..errors import UserError
from ..files import Project
from ..folders import config_folder
from ..running.output import excerpt
from ..text import shorten
from ..user_files import decode_text, read_text

_NAMES = ("AGENTS.md", "CLAUDE.md")
_MAX_CHARACTERS = 32_000
_COMMANDS = ".agent-tui/commands"
_FRONT_MATTER = re.compile(r"\s*---\n(.*?)\n---\n", re.DOTALL)


def instructions_for(project: Project, paths: Iterable[str]) -> dict[str, str]:
    """The user's own, the project's, and those of the folders that hold these paths. The nearest come last."""
    own = config_folder() / _NAMES[0]
    found = {"the user's AGENTS.md": read_text(own)} if own.is_file() else {}
    folders = {PurePosixPath(), *(folder for path in paths for folder in PurePosixPath(path).parents)}
    for folder in sorted(folders):
        texts = ((str(folder / name), _project_text(project, str(folder / name))) for name in _NAMES)
        found.update([(name, text) for name, text in texts if text.strip()][:1])
    return {name: excerpt(text.strip(), _MAX_CHARACTERS) for name, text in found.items()}


@dataclass(frozen=True)
class CustomCommand:
    summary: str
    text: str


def custom_commands(project: Project) -> dict[str, CustomCommand]:
    """By name, with its slash. The project's replace the user's."""
    texts = {file: read_text(file) for file in _markdown_in(config_folder() / "commands")}
    texts |= {file: _project_text(project, str(file)) for file in _markdown_in(project.root / _COMMANDS)}
    return {f"/{file.stem.lower().replace(' ', '-')}": _command(text) for file, text in texts.items() if text.strip()}


def expanded(message: str, project: Project) -> str:
    """The message, or the prompt that it stands for if it names a custom command."""
    name, *rest = message.split(maxsplit=1) or [""]
    command = custom_commands(project).get(name) if name.startswith("/") else None
    if command is None:
        return message
    if "$ARGUMENTS" in command.text:
        return command.text.replace("$ARGUMENTS", "".join(rest))
    return "\n\n".join([command.text, *rest])


def _command(text: str) -> CustomCommand:
    head = _FRONT_MATTER.match(text)
    body = text[head.end() if head else 0 :].strip()
    described = re.search(r"(?im)^description\s*:\s*(.+)", head[1]) if head else None
    return CustomCommand(shorten(described[1].strip("\"' ") if described else body, 60), body)


def _markdown_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("*") if file.suffix.lower() == ".md" and file.is_file())


def _project_text(project: Project, path: str) -> str:
    """Through the project, so that a link cannot lead to a secret or outside."""
    with suppress(UserError):
        if file := project.read(path):
            return decode_text(file.text.encode(), path).replace("\r\n", "\n")
    return ""
