import os
import sys

import psutil
import pytest

from agent_tui.core.files.search import search_files
from agent_tui.core.git.status import status_marks
from support.programs import require

VISIBLE = [".agent-tui-ignore", ".gitignore", "crlf.txt", "logo.png", "src/.gitignore", "src/café.py", "src/keep.log"]


@pytest.fixture(params=["no repository", "no programs", "empty repository", "git", "rg"])
def project(request, workspace, tmp_path, monkeypatch):
    for path in ("src/café.py", "src/keep.log", "out.log", "build/x.py", ".env", "private/notes.txt"):
        workspace.write(path, "needle\n")
    workspace.write("crlf.txt", "hay\r\nneedle\r\n")
    workspace.write("logo.png", b"\0\nneedle\n")
    workspace.write(".gitignore", "*.log\nbuild/\n")
    workspace.write("src/.gitignore", "!keep.log\n")
    workspace.write(".agent-tui-ignore", "private/\n")
    if request.param == "empty repository":
        workspace.git("init", "-q")
    elif request.param != "no repository":
        deleted = workspace.write("deleted.txt", "needle\n")
        workspace.commit()
        deleted.unlink()
    programs = {"no programs": [], "rg": ["git", "rg"]}.get(request.param, ["git"])
    (folder := tmp_path / "bin").mkdir()
    for program in programs:
        (folder / program).symlink_to(require(program))
    monkeypatch.setenv("PATH", str(folder))
    return workspace.project


def test_ignored_and_secret_files_are_not_listed(project):
    assert project.paths() == VISIBLE


@pytest.mark.parametrize("pattern", ["ne+dle", "^needle$", "(?<!x)needle"])
async def test_every_way_of_searching_finds_the_same_lines(project, pattern):
    found = await search_files(project, pattern, staged={})
    assert [(match.path, match.line) for match in found] == [("crlf.txt", 2), ("src/café.py", 1), ("src/keep.log", 1)]


def test_git_marks(workspace):
    workspace.write("changed.txt", "")
    workspace.commit()
    workspace.write("changed.txt", "x")
    workspace.write("new/café.txt", "")
    assert status_marks(workspace.root) == {"changed.txt": "M", "new/café.txt": "?"}


@pytest.mark.skipif(sys.platform != "linux", reason="a Mac refuses such names")
async def test_a_name_that_is_not_utf8_is_passed_over(project, workspace):
    workspace.write(os.fsdecode(b"caf\xe9.txt"), "needle\n")
    assert project.paths() == VISIBLE
    assert len(await search_files(project, "needle", staged={})) == 3


def test_asking_git_leaves_no_file_open(workspace):
    workspace.commit()
    before = psutil.Process().num_fds()
    for _ in range(20):
        status_marks(workspace.root)
    assert psutil.Process().num_fds() < before + 10
