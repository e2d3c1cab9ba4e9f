"""What describes a server, in the settings or in `mcpServers` JSON."""

import json
import os
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal, Self, cast

from pydantic import AliasChoices, BaseModel, Field, ValidationError, model_validator

from ..errors import UsageError
from ..user_files import read_text

_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")
_SEE_MANUAL = "See docs/mcp.md."


def _patterns(*names: str, default: tuple[str, ...] = ()) -> Any:
    return Field(default, validation_alias=AliasChoices(*names))


class Server(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True):
    """An unknown key is an error, because a misspelt `allow` would offer every tool."""

    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    cwd: str = "~"
    """Not the project by default: launchers such as `npx` and `python -m` would run code that they find there."""
    url: str = Field(default="", validation_alias=AliasChoices("url", "serverUrl", "httpUrl"))
    headers: dict[str, str] = {}
    type: Literal["stdio", "http", "streamable-http", "streamableHttp"] | None = None
    description: str = ""
    disabled: bool = False
    allow: tuple[str, ...] = _patterns("allow", "includeTools", default=("*",))
    deny: tuple[str, ...] = _patterns("deny", "excludeTools", "disabledTools")
    approve: tuple[str, ...] = _patterns("approve", "autoApprove", "alwaysAllow")
    read_only: tuple[str, ...] = ()
    timeout: float = Field(default=60, gt=0)
    start_timeout: float = Field(default=20, gt=0)

    @model_validator(mode="after")
    def _has_one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either command or url")
        if self.url and not self.url.startswith(("http://", "https://", "${")):
            raise ValueError("url must begin with https:// or http://")
        return self

    def offers(self, tool: str) -> bool:
        return matches(tool, self.allow) and not matches(tool, self.deny)


def matches(tool: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(tool, pattern) for pattern in patterns)


def parse_server(name: str, table: object) -> Server:
    try:
        return Server.model_validate(table)
    except ValidationError as error:
        problems = "; ".join(
            ": ".join([*map(str, each["loc"]), "unknown key" if each["type"] == "extra_forbidden" else each["msg"]])
            for each in error.errors()
        )
        raise UsageError(
            f"The MCP server {name} is set up wrongly ({problems.replace('Value error, ', '')}).", _SEE_MANUAL
        ) from None


def read_tables(path: Path) -> dict[str, Any]:
    try:
        document: Any = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid JSON: {error}.", "Correct it and try again.") from None
    match document:
        case {"mcpServers": dict()}:
            return cast(dict[str, Any], document["mcpServers"])
        case _:
            raise UsageError(f'{path} has no "mcpServers" object.', _SEE_MANUAL)


def expand(text: str) -> str:
    """Fills in `${NAME}` and `${NAME:-default}`."""

    def value(found: re.Match[str]) -> str:
        given = os.environ.get(found[1]) or found[2]
        if given is None:
            raise UsageError(f"the variable {found[1]} is not set")
        return given

    return _VARIABLE.sub(value, text)
