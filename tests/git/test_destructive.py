import pytest

from agent_tui.core.git.destructive import work_at_risk

DISCARDING = [
    "git reset --hard HEAD~1",
    "make && /usr/bin/git -C 'my dir' --no-pager restore .",
    "sh -c 'git checkout -- a.txt'",
    "git checkout -b topic -f main",
    "git -c core.quotepath=off \\\n clean -fdx",
    "git stash",
    "git switch --discard-changes main",
    "git rm -rf src",
]
HARMLESS = ["git status", "git log --grep reset", "git checkout -b topic", "git stash list", "git push; rm -f x"]


@pytest.mark.parametrize("line", DISCARDING)
def test_a_command_that_discards_names_the_work(workspace, line):
    workspace.git("init", "-q")
    workspace.write("mine.txt", "")
    risk = work_at_risk(workspace.root, line, ["new.py"])
    assert risk == "At risk: your uncommitted work in mine.txt; the proposed changes to new.py."


@pytest.mark.parametrize("rest", ["-f", "origin main --force-with-lease", "origin +main", "origin :topic"])
def test_a_forced_push_is_recognised(workspace, rest):
    assert "remote" in work_at_risk(workspace.root, f"git push {rest}", [])


@pytest.mark.parametrize("line", HARMLESS)
def test_other_commands_are_let_through(workspace, line):
    assert not work_at_risk(workspace.root, line, ["new.py"])
