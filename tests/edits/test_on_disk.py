import os

import pytest
from edits.helpers import block

from agent_tui.cli.main import main
from agent_tui.core.files.project import MAX_FILE_BYTES

OLD, NEW = "rate = 1\n", "rate = 2\n"


@pytest.fixture
def apply(workspace, tmp_path, monkeypatch, capsys):
    def run(reply, *flags):
        (tmp_path / "reply.md").write_text(reply)
        status = main(["apply", str(tmp_path / "reply.md"), *flags])
        return status, *capsys.readouterr()

    monkeypatch.chdir(workspace.root)
    return run


@pytest.mark.parametrize("path", ["my docs/read me.py", "app/[id]/(shop)/page.py", "größe/在庫.py"])
@pytest.mark.parametrize("name", ["{}", "**{}**", "Change `{}` like so:"])
def test_an_unusual_path_is_taken_literally(workspace, apply, path, name):
    workspace.write(path, OLD)
    workspace.write("other.py", OLD)
    apply(block(OLD, NEW, name.format(path)))
    assert workspace.files() == {path: NEW.encode(), "other.py": OLD.encode()}


def test_a_link_is_written_through_only_inside_the_project(workspace, apply, tmp_path):
    (workspace.root / "in.py").symlink_to(workspace.write("real.py", OLD))
    (outside := tmp_path / "outside.py").write_text(OLD)
    (workspace.root / "out.py").symlink_to(outside)
    _, _, told = apply(block(OLD, NEW, "in.py") + block(OLD, NEW, "out.py"), "--partial")
    assert (workspace.read("real.py"), outside.read_text()) == (NEW, OLD)
    assert (workspace.root / "in.py").is_symlink()
    assert "outside the project" in told


def test_mode_and_hard_links_survive(workspace, apply):
    workspace.write("a.py", OLD).chmod(0o750)
    os.link(workspace.write("b.py", OLD), workspace.root / "twin.py")
    apply(block(OLD, NEW, "a.py") + block(OLD, NEW, "b.py"))
    assert workspace.read("a.py") == workspace.read("twin.py") == NEW
    assert (workspace.root / "a.py").stat().st_mode & 0o777 == 0o750


def test_a_read_only_file_is_neither_written_nor_reported_as_written(workspace, apply):
    workspace.write("a.py", OLD).chmod(0o444)
    status, written, told = apply("I have changed it.\n" + block(OLD, NEW, "a.py"))
    assert (status, written, workspace.read("a.py")) == (1, "", OLD)
    assert "read-only" in told


def test_good_edits_are_kept_beside_a_failed_one(workspace, apply):
    workspace.write("a.py", OLD)
    reply = block(OLD, NEW, "a.py") + block(OLD, NEW, "gone.py")
    status, written, told = apply(reply)
    assert (status, written, workspace.read("a.py")) == (1, "", OLD)
    assert "gone.py does not exist" in told
    assert apply(reply, "--partial")[0] == 1
    assert workspace.read("a.py") == NEW


@pytest.mark.parametrize(
    ("path", "before", "old", "new", "flag"),
    [
        ("a.py", OLD, OLD, "rate = (\n", "Breaks the syntax"),
        ("a.ts", "let rate = 1;\n", "let rate = 1;\n", "let rate = (;\n", "Breaks the syntax"),
        ("a.py", OLD, OLD, "", "Empties"),
        ("a.py", OLD + "go()\n" * 30, "go()\n" * 30, "", "from 31 lines to 1"),
        ("a.py", OLD, "rate=1;\n", NEW, "leniently (punctuation)"),
    ],
)
def test_a_doubtful_change_is_flagged(workspace, apply, path, before, old, new, flag):
    workspace.write(path, before)
    assert flag in apply(block(old, new, path), "--dry-run")[2]


def test_a_file_over_the_size_limit_is_refused(workspace, apply):
    os.truncate(workspace.write("a.py", OLD), MAX_FILE_BYTES + 1)
    assert "32 MiB" in apply(block(OLD, NEW, "a.py"))[2]
