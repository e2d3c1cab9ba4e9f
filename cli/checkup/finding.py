"""What one check found."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "note", "warning", "failed"]


@dataclass(frozen=True)
class Finding:
    """Only something essential is `failed`. `advice` is in words, and `commands` can be pasted into a shell."""

    name: str
    status: Status
    summary: str
    advice: str = ""
    commands: tuple[str, ...] = ()
