"""The user's yes to a project's settings. It holds for exactly the values that they saw."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from ..atomic import make_private_folder, replace_file
from ..folders import project_folder


def is_trusted(root: Path, values: Mapping[str, Any]) -> bool:
    try:
        return json.loads(_file(root).read_bytes()) == _record(values)
    except (OSError, ValueError):
        return False


def trust(root: Path, values: Mapping[str, Any]) -> None:
    make_private_folder(_file(root).parent)
    replace_file(_file(root), json.dumps(_record(values)).encode())


def revoke(root: Path) -> None:
    _file(root).unlink(missing_ok=True)


def describe(values: Mapping[str, Any]) -> str:
    return "\n".join(f"{key} = {json.dumps(value)}" for key, value in _as_given(values).items())


def _as_given(values: Mapping[str, Any]) -> dict[str, Any]:
    return to_jsonable_python(values, exclude_none=True)


def _record(values: Mapping[str, Any]) -> dict[str, Any]:
    return {"version": 1, "sha256": hashlib.sha256(json.dumps(_as_given(values), sort_keys=True).encode()).hexdigest()}


def _file(root: Path) -> Path:
    return project_folder(root) / "trust.json"
