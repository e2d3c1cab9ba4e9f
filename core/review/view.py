"""The project as it would be with the proposal written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..files import File, FileView


@dataclass(frozen=True)
class StagedView:
    """`files` laid over `under`, with None for a deleted file."""

    under: FileView
    files: Mapping[str, File | None] = field(default_factory=dict[str, File | None])

    def resolve(self, path: str, *, follow: bool = True) -> str:
        return self.under.resolve(path, follow=follow)

    def read(self, path: str) -> File | None:
        path = self.resolve(path)
        return self.files[path] if path in self.files else self.under.read(path)

    def paths(self) -> Sequence[str]:
        unchanged = (path for path in self.under.paths() if path not in self.files)
        return sorted([*unchanged, *(path for path, file in self.files.items() if file)])


@dataclass(frozen=True)
class Snapshot:
    """Each file as it was first read, so that a save between placing an edit and staging it is not taken back."""

    under: FileView
    _read: dict[str, File | None] = field(default_factory=dict[str, File | None])

    def resolve(self, path: str, *, follow: bool = True) -> str:
        return self.under.resolve(path, follow=follow)

    def read(self, path: str) -> File | None:
        path = self.resolve(path)
        if path not in self._read:
            self._read[path] = self.under.read(path)
        return self._read[path]

    def paths(self) -> Sequence[str]:
        return self.under.paths()
