import pytest

from agent_tui.core.edits import replace_text, write_file
from agent_tui.core.errors import UserError
from agent_tui.core.git.committing import commit, uncommitted_writes
from agent_tui.core.review.review import Review
from agent_tui.core.session.session import Session
from agent_tui.memory.disk import DiskMemory

TEXT = "".join(f"line {number}.\n" for number in range(40))


@pytest.fixture
def commit_ours(workspace, home):
    """Writes the edits as the workbench would, then commits."""
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    workspace.write("a.txt", TEXT)
    workspace.commit()
    memory, project = DiskMemory(), workspace.project
    session = Session(memory.create(project))
    review = Review(project, session, memory.journal(project))

    def run(*edits):
        for edit in edits:
            review.stage_pasted([edit])
            review.decide([hunk.id for hunk in review.proposal.hunks], "accepted")
            review.write()
        return commit(project, uncommitted_writes(session.events, memory.journal(project)), "Ours")

    return run


def added(workspace, *arguments):
    return [line for line in workspace.git(*arguments).splitlines() if line[:1] == "+" and line[:3] != "+++"]


def test_staged_and_unstaged_work_in_the_same_file_stays_as_it_was(workspace, commit_ours):
    workspace.write("a.txt", TEXT.replace("line 1.", "staged"))
    workspace.write("theirs.txt", "theirs\n")
    workspace.git("add", "-A")
    workspace.write("a.txt", workspace.read("a.txt").replace("line 38.", "unstaged"))

    commit_ours(replace_text("a.txt", "line 20.", "ours"), write_file("[new] *.txt", "new\n"))

    assert added(workspace, "show") == ["+new", "+ours"]
    assert added(workspace, "diff", "--cached") == ["+staged", "+theirs"]
    assert added(workspace, "diff") == ["+unstaged"]


def test_a_change_to_an_uncommitted_line_is_refused(workspace, commit_ours):
    workspace.write("a.txt", TEXT.replace("line 20.", "theirs"))
    with pytest.raises(UserError, match="tangled"):
        commit_ours(replace_text("a.txt", "theirs", "ours"))


def test_a_failing_hook_is_shown_and_changes_nothing(workspace, commit_ours):
    workspace.write(".git/hooks/pre-commit", "#!/bin/sh\necho Not today\nexit 1\n").chmod(0o755)
    with pytest.raises(UserError, match="Not today"):
        commit_ours(write_file("new.txt", "new\n"))
    assert workspace.git("status", "--short") == "?? new.txt\n"


def test_line_endings_follow_the_repositorys_attributes(workspace, commit_ours):
    workspace.write(".gitattributes", "*.txt text eol=crlf\n")
    workspace.write("a.txt", TEXT.replace("\n", "\r\n"))
    workspace.commit()
    commit_ours(replace_text("a.txt", "line 20.", "ours"))
    assert added(workspace, "show") == ["+ours"]
    assert workspace.git("status", "--short") == ""


@pytest.mark.parametrize(
    ("command", "message"),
    [(("switch", "--detach"), "git switch -c"), (("update-ref", "MERGE_HEAD", "HEAD"), "merge is in progress")],
)
def test_an_odd_state_gets_a_next_step(workspace, commit_ours, command, message):
    workspace.git(*command)
    with pytest.raises(UserError, match=message):
        commit_ours(write_file("new.txt", "new\n"))


def test_the_first_commit_of_a_branch(workspace, commit_ours):
    workspace.git("switch", "--orphan", "fresh")
    commit_ours(write_file("new.txt", "new\n"))
    assert workspace.git("ls-files") == "new.txt\n"
