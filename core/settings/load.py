"""Settings from all their sources, the strongest last: the user, the project, the environment, flags."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..atomic import make_private_folder, replace_file
from ..errors import UserError
from ..folders import config_folder
from ..user_files import read_text
from .layer import VERSION, Layer
from .schema import Settings, is_harmless
from .trust import is_trusted

PROJECT_FILE = ".agent-tui.toml"


@dataclass(frozen=True)
class Loaded:
    settings: Settings
    untrusted: Mapping[str, Any]
    """What the project's file asks for and does not get until the user trusts it."""


def user_file() -> Path:
    return config_folder() / "config.toml"


def load_settings(root: Path, flags: Mapping[str, Any] | None = None) -> Loaded:
    project = Layer.from_file(root / PROJECT_FILE).values
    guarded = guarded_settings(root)
    untrusted = {} if not guarded or is_trusted(root, guarded) else guarded
    layers = (
        Layer.from_file(user_file()).values,
        {key: value for key, value in project.items() if key not in untrusted},
        Layer.from_environment(os.environ).values,
        Layer.from_flags(flags or {}).values,
    )
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            merged[key] = {**merged.get(key, {}), **value} if isinstance(value, dict) else value
    from_project = {key for key in project if not any(key in stronger for stronger in layers[2:])}
    return Loaded(Settings.model_validate(merged).with_project_commands(from_project), untrusted)


def guarded_settings(root: Path) -> dict[str, Any]:
    """The project's settings that need the user's trust."""
    return {key: value for key, value in Layer.from_file(root / PROJECT_FILE).values.items() if not is_harmless(key)}


def save_user_settings(**values: str | bool | None) -> None:
    """Sets these in the user's file, or removes those that are None. Comments and the rest stay."""
    import tomlkit

    path = user_file().resolve()
    document: Any = tomlkit.parse(read_text(path) if path.exists() else f"version = {VERSION}\n")
    for name, value in values.items():
        spelt = next((key for key in document if key.lower().replace("-", "_") == name), name)
        if value is None:
            document.pop(spelt, None)
        else:
            document[spelt] = value
    try:
        make_private_folder(path.parent)
        replace_file(path, document.as_string().encode())
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.", "The choice holds until you quit.") from None
