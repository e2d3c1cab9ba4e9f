"""Providers' keys: the environment first, then the system keyring, then a file that only the user can read."""

import json
import os
from pathlib import Path

from ..atomic import make_private_folder, replace_file
from ..errors import UserError
from ..folders import config_folder
from ..redaction import hold

_SERVICE = "agent-tui"
_IN_KEYRING = ""


def key_variable(provider: str) -> str:
    return f"{provider.upper()}_API_KEY"


def has_key(provider: str) -> bool:
    return bool(os.environ.get(key_variable(provider))) or provider in _stored()


def stored_key(provider: str) -> str | None:
    """The keyring is asked only for a key that we put there, since asking can open a dialog."""
    key = None if os.environ.get(key_variable(provider)) else _stored().get(provider)
    if key != _IN_KEYRING:
        return key
    import keyring
    from keyring.errors import KeyringError

    try:
        return keyring.get_password(_SERVICE, provider)
    except KeyringError:
        return None


def stored_keys() -> list[str]:
    return [key for key in map(stored_key, _stored()) if key]


def store_key(provider: str, key: str) -> str:
    """Returns where it is kept."""
    import keyring
    from keyring.errors import KeyringError

    hold(key)
    try:
        keyring.set_password(_SERVICE, provider, key)
        key = _IN_KEYRING
    except KeyringError:
        pass
    try:
        make_private_folder(_file().parent)
        replace_file(_file(), json.dumps({"version": 1, "keys": {**_stored(), provider: key}}, indent=2).encode())
    except OSError as error:
        hint = f"Set {key_variable(provider)} instead."
        raise UserError(f"{_file()} cannot be written: {error.strerror}.", hint) from None
    return "the system keyring" if key == _IN_KEYRING else str(_file())


def _stored() -> dict[str, str]:
    try:
        return dict(json.loads(_file().read_bytes())["keys"])
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def _file() -> Path:
    return config_folder() / "keys.json"
