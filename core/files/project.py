"""The working tree: the one place where a path from outside becomes a path on disk."""

import os
import re
import stat
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

from ..errors import UsageError, UserError
from .file import File
from .secret_files import IGNORE_FILE, secret_test

MAX_FILE_BYTES = 32 * 1024 * 1024
_NOT_IN_NAMES = re.compile("[\0\ud800-\udfff]")


class FileRefused(UserError):
    """A path or file that we will not read or change."""


class FileView(Protocol):
    """Files to read: the working tree, or the working tree with a proposal laid over it."""

    def resolve(self, path: str, *, follow: bool = True) -> str:
        """The one project-relative name of `path`, which need not exist. Raises FileRefused.

        To delete or move a file pass `follow=False`, which refuses a link instead of naming its target.
        """
        ...

    def read(self, path: str) -> File | None:
        """None when there is no such file. Raises FileRefused."""
        ...

    def paths(self) -> Sequence[str]:
        """Every file that is not ignored, sorted. Slow in a large project: ask only when needed."""
        ...


@dataclass(frozen=True)
class Project:
    root: Path

    def __post_init__(self) -> None:
        object.__setattr__(self, "root", Path(self.root).resolve())

    @classmethod
    def find(cls, start: Path) -> Self:
        """The repository or worktree that holds `start`; without one, that folder itself."""
        if not start.is_dir():
            raise UsageError(f"{start} is not a folder.", "Name the folder of your project.")
        start = start.resolve()
        # A repository of dotfiles in the home folder is not the project of everything below it.
        above = (folder for folder in start.parents if folder != Path.home().resolve())
        return cls(next((folder for folder in (start, *above) if (folder / ".git").exists()), start))

    def resolve(self, path: str, *, follow: bool = True) -> str:
        if not path or _NOT_IN_NAMES.search(path):
            raise FileRefused(f"{path!r} is not a file name.")
        given = self.root / path
        real = Path(os.path.realpath(given))
        if not real.is_relative_to(self.root):
            raise FileRefused(f"{path} lies outside the project.", "Use a path relative to the project's top folder.")
        relative = real.relative_to(self.root)
        if any(part.casefold() == ".git" for part in relative.parts):
            raise FileRefused(f"{path} is inside .git, which is never read or changed.")
        if not follow and os.path.islink(given):  # noqa: PTH114 - unlike Path's, it never raises
            raise FileRefused(f"{path} is a symbolic link.", "Links have to be moved or deleted by hand.")
        if secret_test(self.root)(relative.as_posix()):
            raise FileRefused(f"{path} is a secret file, or is listed in {IGNORE_FILE}.", "Change it by hand.")
        return relative.as_posix()

    def read(self, path: str) -> File | None:
        path = self.resolve(path)
        try:
            status = (self.root / path).stat()
            if not stat.S_ISREG(status.st_mode):
                raise FileRefused(f"{path} is {'a folder' if stat.S_ISDIR(status.st_mode) else 'not a regular file'}.")
            if status.st_size > MAX_FILE_BYTES:
                raise FileRefused(f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MiB for one file.")
            data = (self.root / path).read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise FileRefused(f"{path} cannot be read: {error.strerror}.") from None
        return File(path, data, bool(status.st_mode & stat.S_IXUSR), permissions=stat.S_IMODE(status.st_mode))

    def paths(self) -> Sequence[str]:
        from .listing import list_files

        is_secret = secret_test(self.root)
        return [path for path in list_files(self.root) if not is_secret(path)]
