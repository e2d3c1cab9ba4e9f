import pytest

from agent_tui.core.files import File, FileRefused, FilesDict, Project
from agent_tui.core.files.file import Unencodable


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"\xef\xbb\xbfcaf\xc3\xa9\r\n", b"\xef\xbb\xbfth\xc3\xa9\r\n"),
        ("\ufeffcafé\r\n".encode("utf-16-be"), "\ufeffthé\r\n".encode("utf-16-be")),
        (b"caf\xe9\r\n", b"th\xe9\r\n"),
    ],
)
def test_new_text_keeps_encoding_and_bom(before, after):
    file = File("a.txt", before)
    assert (file.text, file.newline) == ("café\r\n", "\r\n")
    assert file.with_text("thé\r\n").data == after


def test_text_that_the_encoding_lacks_is_refused():
    with pytest.raises(Unencodable, match="has no '中'"):
        File("a.txt", b"caf\xe9\n").with_text("中\n")


def test_only_real_line_endings_split():
    assert File.from_text("a", "a\x0cb\u2028c\r\nd").lines == ("a\x0cb\u2028c\r\n", "d")


def test_files_dict_is_immutable():
    files = FilesDict([File.from_text("a.py", "1\n")])
    assert list(files.with_files(File.from_text("b.py", "2\n")).without("a.py")) == ["b.py"]
    assert list(files) == ["a.py"]
    assert (files["a.py"].language, files["a.py"].source) == ("python", "model")


@pytest.mark.parametrize("path", ["../x", "/etc/hostname", "a/../../x", ".git/config", "sub/.GIT/x", "out/x", ""])
def test_paths_never_leave_the_project_or_enter_git(workspace, tmp_path, path):
    (workspace.root / "out").symlink_to(tmp_path)
    with pytest.raises(FileRefused):
        workspace.project.resolve(path)


def test_a_link_names_its_target(workspace):
    workspace.write("real.py", "1\n")
    (workspace.root / "link.py").symlink_to("real.py")
    assert workspace.project.read("link.py").path == "real.py"
    with pytest.raises(FileRefused, match="symbolic link"):
        workspace.project.resolve("link.py", follow=False)


def test_a_subfolder_or_worktree_finds_its_top(workspace, tmp_path):
    workspace.write("sub/a.py", "1\n")
    workspace.commit()
    workspace.git("worktree", "add", "-q", str(tmp_path / "linked"))
    assert Project.find(workspace.root / "sub").root == workspace.root
    assert Project.find(tmp_path / "linked/sub").root == tmp_path / "linked"
