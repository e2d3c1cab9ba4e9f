"""What git thinks of each file in the working tree."""

from pathlib import Path

from .command import GitError, git_paths, has_git


def status_marks(root: Path) -> dict[str, str]:
    """One letter for each changed path: M, A, D, U for a conflict, or ? when it is untracked."""
    try:
        rows = git_paths(root, "status", "--porcelain", "--no-renames", "-uall") if has_git(root) else []
    except GitError:
        return {}
    return {row[3:]: "U" if "U" in row[:2] else row[:2].strip()[0] for row in rows}
