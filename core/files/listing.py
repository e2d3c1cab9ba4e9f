"""Listing a project's files."""

from pathlib import Path


def list_files(root: Path) -> list[str]:
    found = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    return sorted(path.as_posix() for path in found if ".git" not in path.parts)
