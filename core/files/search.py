import re
from collections.abc import Mapping
from dataclasses import dataclass

from .file import File
from .project import Project


@dataclass(frozen=True)
class Match:
    path: str
    line: int
    text: str


async def search_files(
    project: Project,
    pattern: str,
    *,
    staged: Mapping[str, File | None],
    under: str = "",
    glob: str = "",
    ignore_case: bool = False,
    limit: int = 100,
) -> list[Match]:
    files = {path: project.read(path) for path in project.paths()} | dict(staged)
    lines = ((path, n, line) for path, file in files.items() if file for n, line in enumerate(file.lines, 1))
    return [Match(path, n, line.rstrip()) for path, n, line in lines if re.search(pattern, line)][:limit]
