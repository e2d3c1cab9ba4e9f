"""Where a session is kept."""

from typing import Protocol

from .events import Event


class SessionLog(Protocol):
    """One session, held by one process. Each method raises UserError if the storage fails."""

    @property
    def id(self) -> str: ...

    def read(self) -> tuple[list[Event], int]:
        """Every stored event in order, those of a reply that never ended too, and the number of damaged records."""
        ...

    def append(self, event: Event) -> None:
        """The event survives the death of this process once this returns."""
        ...

    def put_blob(self, data: bytes) -> str:
        """Returns its SHA-256, in hex."""
        ...

    def get_blob(self, digest: str) -> bytes: ...

    def close(self) -> None: ...
