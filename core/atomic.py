"""Replacing a file so that a crash leaves the old bytes or the new, never a mixture."""

import os
from pathlib import Path


def replace_file(
    path: Path, data: bytes, *, mode: int = 0o600, scratch: Path | None = None, durable: bool = True
) -> None:
    """Put `data` at `path`. Name the `scratch` file to be able to clear it up after a crash.

    A `durable` file outlasts a power cut too, at the price of a wait for the disk.
    """
    scratch = scratch or path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with os.fdopen(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as stream:
            stream.write(data)
            stream.flush()
            _copy_owner(path, stream.fileno())
            os.fchmod(stream.fileno(), mode)
            if durable:
                os.fsync(stream.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def make_private_folder(path: Path) -> Path:
    """Create `path` and its missing parents for this user alone."""
    if not path.is_dir():
        make_private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def _copy_owner(path: Path, descriptor: int) -> None:
    try:
        current = path.stat()
        os.fchown(descriptor, current.st_uid, current.st_gid)
    except OSError:
        pass  # The file is new, or only root could give it away.
