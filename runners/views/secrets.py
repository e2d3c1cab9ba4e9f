"""What in a project no command may read."""

import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ...core.files.listing import ARTEFACTS
from ...core.files.secret_files import secret_test
from ..disk import entries, status_of

_CLOCK_TICK_NS = 20_000_000
_LOGIN = re.compile(r"(?<=://)[^/\s]*@")
_TOKEN_LINE = re.compile(r"^.*(?:extraheader|_auth|_password|password\s*=|token\s*[=:]).*\n?", re.I | re.M)
SETTINGS_WITH_LOGINS = (".git/config", ".npmrc", ".yarnrc.yml")


def without_logins(text: str) -> str:
    return _LOGIN.sub("", _TOKEN_LINE.sub("", text))


class _Folder(NamedTuple):
    changed: int
    secrets: list[str]
    folders: list[str]


class SecretFinder:
    """Reads again only the folders that have changed, since it is asked before every command."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._test: Callable[[str], bool] | None = None
        self._folders: dict[str, _Folder] = {}

    def find(self) -> set[str]:
        if (test := secret_test(self._root)) is not self._test:
            self._test, self._folders = test, {}
        found: set[str] = set()
        pending, root = [""], os.fspath(self._root)
        while pending:
            folder = pending.pop()
            if not (status := status_of(f"{root}/{folder}")):
                continue
            known = self._folders.get(folder)
            if not known or known.changed != status.st_ctime_ns:
                # A second change within one tick of the clock would leave the same time.
                settled = time.time_ns() - status.st_ctime_ns > _CLOCK_TICK_NS
                known = self._folders[folder] = self._read(folder, status.st_ctime_ns if settled else 0, test)
            found.update(known.secrets)
            pending += known.folders
        return found

    def _read(self, folder: str, changed: int, is_secret: Callable[[str], bool]) -> _Folder:
        read = _Folder(changed, [], [])
        for entry in entries(self._root / folder):
            path = folder + entry.name + "/" * entry.is_dir(follow_symlinks=False)
            if entry.name in ARTEFACTS:
                continue
            if is_secret(path):
                read.secrets.append(folder + entry.name)
            elif path.endswith("/"):
                read.folders.append(path)
        return read
