import pytest

from agent_tui.api import File, FilesDict, UsageError, place

FILES = FilesDict([File("shop/tax.py", b"RATE = 5\n"), File("twice.py", b"x = 1\ny = 2\nx = 1\n")])


def block(path, old, new):
    return f"{path}\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n"


def test_a_project_and_its_files_in_memory_give_the_same_placement(workspace):
    for file in FILES.values():
        workspace.write(file.path, file.data)
    reply = block("tax.py", "RATE = 5", "RATE = (") + block("twice.py", "x = 1", "x = 3")
    placement = place(reply, FILES)
    assert placement == place(reply, workspace.root) == place(reply, str(workspace.root))
    [hunk], [unplaced] = placement.hunks, placement.unplaced
    assert (hunk.path, hunk.start, hunk.end, hunk.diff) == ("shop/tax.py", 0, 1, placement.diff)
    assert [flag.kind for flag in hunk.flags] == ["lenient", "syntax"]
    assert (unplaced.kind, [each.start for each in unplaced.candidates]) == ("ambiguous", [0, 2])
    assert workspace.files() == {file.path: file.data for file in FILES.values()}


def test_a_move_is_a_new_file_and_a_deleted_one():
    placement = place("diff --git a/twice.py b/b.py\nrename from twice.py\nrename to b.py\n", FILES)
    assert (list(placement.changed), placement.deleted, placement.placed) == (["b.py"], ("twice.py",), ())


@pytest.mark.parametrize("path", ["../a.py", "shop/../../a.py", "/srv/a.py", ".Git/hooks/a.py"])
def test_no_path_leads_out_of_files_in_memory(path):
    placement = place(f"--- /dev/null\n+++ {path}\n@@ -0,0 +1 @@\n+x = 1\n", FILES)
    assert (dict(placement.changed), [each.kind for each in placement.unplaced]) == ({}, ["refused"])


def test_a_missing_folder_is_an_error(tmp_path):
    with pytest.raises(UsageError, match="is not a folder"):
        place(block("a.py", "a", "b"), tmp_path / "gone")
