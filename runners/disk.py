"""Handling trees that an untrusted command has written: no link is followed and no mode is relied on."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

Stamp = tuple[int, ...]
LONGEST_TEXT = 1 << 20


def status_of(path: Path | str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def is_folder(path: Path | str) -> bool:
    return (status := status_of(path)) is not None and stat.S_ISDIR(status.st_mode)


def stamp(status: os.stat_result | None) -> Stamp:
    """Changes whenever the entry does. What a folder holds is no part of it."""
    if status is None:
        return ()
    if stat.S_ISDIR(status.st_mode):
        return (stat.S_IFDIR,)
    return (status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)


def entries(folder: Path | str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as scan:
            return list(scan)
    except OSError:
        return []


def walk(
    root: Path, skip: Callable[[str], bool] = lambda _: False, *, unlock: bool = False
) -> Iterator[tuple[str, os.stat_result]]:
    """Parents first. `unlock` is for trees of ours, in which a command may have taken away our rights."""
    pending = [""]
    if unlock:
        root.chmod(stat.S_IMODE(root.stat().st_mode) | stat.S_IRWXU)
    while pending:
        folder = pending.pop()
        for entry in entries(f"{root}/{folder}"):
            path = folder + entry.name
            if skip(path) or not (status := status_of(entry.path)):
                continue
            needed = {stat.S_IFDIR: stat.S_IRWXU, stat.S_IFREG: stat.S_IRUSR}.get(stat.S_IFMT(status.st_mode), 0)
            if unlock and status.st_mode & needed != needed:
                Path(entry.path).chmod(stat.S_IMODE(status.st_mode) | needed)
            yield path, status
            if stat.S_ISDIR(status.st_mode):
                pending.append(f"{path}/")


def is_ordinary(status: os.stat_result) -> bool:
    return stat.S_IFMT(status.st_mode) in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)


def remove(path: Path) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        if not is_folder(path):
            path.unlink()
            return
        for inner, status in reversed(list(walk(path, unlock=True))):
            (os.rmdir if stat.S_ISDIR(status.st_mode) else os.unlink)(f"{path}/{inner}")
        path.rmdir()


def prefixes(path: str) -> Iterator[str]:
    """`a`, `a/b` and `a/b/c` for the last of these."""
    yield from (path[:index] for index, character in enumerate(path) if character == "/")
    yield path


def reaches(root: Path, path: str) -> bool:
    """Whether `path` is there without passing through a link."""
    *parents, _ = prefixes(path)
    return all(is_folder(root / parent) for parent in parents) and status_of(root / path) is not None


def make_folder(root: Path, path: str, like: Path) -> None:
    """Replaces whatever else is in the way. The modes come from `like`, since an overlay shows its top layer's."""
    for each in prefixes(path) if path else ():
        if not is_folder(root / each):
            remove(root / each)
            (root / each).mkdir()
            if is_folder(like / each):
                (root / each).chmod(stat.S_IMODE((like / each).stat().st_mode) | stat.S_IRWXU)


def make_room(root: Path, path: str, like: Path) -> Path:
    make_folder(root, path.rpartition("/")[0], like)
    remove(root / path)
    return root / path


def text_of(file: Path) -> str:
    """Of a settings file, up to `LONGEST_TEXT` characters. Empty if it cannot be read."""
    with suppress(OSError):
        if file.is_file():
            with file.open(errors="replace") as stream:
                return stream.read(LONGEST_TEXT)
    return ""
