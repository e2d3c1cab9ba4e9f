"""Reading the sessions that are stored."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from ..core.files import Project
from ..core.session.events import Event, encode
from ..core.session.narration import transcript
from ..memory import disk


class StoredSession:
    """A conversation on disk. It can be read while it is open elsewhere."""

    def __init__(self, stored: disk.StoredSession) -> None:
        self._stored = stored

    @property
    def id(self) -> str:
        return self._stored.id

    @property
    def project(self) -> Path:
        return self._stored.project

    @property
    def updated(self) -> datetime:
        return self._stored.updated

    @property
    def title(self) -> str:
        return self._stored.summary().title

    def events(self) -> list[dict[str, Any]]:
        return [as_record(event) for event in self._stored.events()]

    def transcript(self) -> str:
        """As Markdown."""
        return "\n".join(transcript(self._stored.events()))


def stored_sessions(project: Path | str | None = None) -> list[StoredSession]:
    """Latest first: those of the project that holds this folder, or of every project."""
    found = disk.DiskMemory().sessions(None if project is None else Project.find(Path(project)))
    return [StoredSession(each) for each in found]


def as_record(event: Event) -> dict[str, Any]:
    """Events leave us in their stored form, so that there is one format to keep, and secrets are redacted."""
    return json.loads(encode(event))
