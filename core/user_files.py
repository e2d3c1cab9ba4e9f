"""Reading the files that people write for us, however their editor saved them."""

import re
from pathlib import Path
from typing import Any

from .errors import UsageError
from .files import File

MAX_USER_FILE_BYTES = 4 * 1024 * 1024


def read_text(path: Path) -> str:
    """With LF line endings and no BOM, whatever the encoding."""
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_USER_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.", "Check its name and permissions.") from None
    if len(data) > MAX_USER_FILE_BYTES:
        raise UsageError(f"{path} is over the limit of {MAX_USER_FILE_BYTES >> 20} MiB.", "Make it shorter.")
    return decode_text(data, str(path))


def decode_text(data: bytes, name: str) -> str:
    file = File(name, data)
    if file.binary:
        raise UsageError(f"{name} is not text.", "Save it as UTF-8.")
    return re.sub(r"\r\n", "\n", file.text) if "\n" in file.text else file.text.replace("\r", "\n")


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = (
            "Put a path with backslashes in 'single quotes'." if "'\\'" in str(error) else "Correct it and try again."
        )
        raise UsageError(f"{path} is not valid TOML: {error}.", hint) from None
    except RecursionError:
        raise UsageError(f"{path} is nested too deeply.", "Correct it and try again.") from None


def place_of(key: str, text: str, path: Path) -> str:
    """`path:line` of the line that sets `key`, for a message."""
    name = "[-_]".join(map(re.escape, re.split("[-_]", key)))
    found = re.search(rf"""^[ \t]*[\["']*{name}\b""", text, re.MULTILINE | re.IGNORECASE)
    return f"{path}:{text.count(chr(10), 0, found.start()) + 1}" if found else str(path)


def check_version(version: object, newest: int, path: object) -> None:
    if not isinstance(version, int) or version < 1:
        raise UsageError(f"{path} has the unknown version {version!r}.", f"Set version = {newest}.")
    if version > newest:
        raise UsageError(f"{path} was written by a newer agent-tui.", "Upgrade to use it.")
