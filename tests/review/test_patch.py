import subprocess
from dataclasses import replace

import pytest
from unidiff import PatchSet

from agent_tui.core.files import File
from agent_tui.core.review.change import Change
from agent_tui.core.review.patch import git_patch, unified_diff
from support.programs import require
from support.reviewing import LINES, shout

TEXT = File("a.txt", LINES.encode())


def edited(before, after, path="a.txt"):
    return File(path, before), File(path, after)


CASES = {
    "hunks": (TEXT, TEXT.with_text("top\n" + shout(LINES, 8, 15, 30))),
    "created": (None, TEXT),
    "created empty": (None, File("a.txt", b"")),
    "deleted": (TEXT, None),
    "emptied": (TEXT, TEXT.with_text("")),
    "moved": (TEXT, replace(TEXT, path="b/c.txt")),
    "moved and edited": (TEXT, File("b.txt", shout(LINES, 3).encode())),
    "mode": (TEXT, replace(TEXT, executable=True)),
    "gains last newline": edited(b"a\nb", b"a\nb\n"),
    "loses last newline": edited(b"a\nb\n", b"a\nc"),
    "crlf": edited(b"a\r\nb\r\n", b"a\r\nc\r\n"),
    "cr": edited(b"a\rb\r", b"a\rc\r"),
    "form feed": edited(b"a\x0cb\nc\n", b"a\x0cb\nd\n"),
    "bom": edited(b"\xef\xbb\xbfa\nb\n", b"\xef\xbb\xbftop\na\nb\n"),
    "cp1252": edited(b"caf\xe9\nb\n", b"caf\xe9\nth\xe9\n"),
    "spaces in the name": edited(b"a\n", b"b\n", "my café.txt"),
    "quotes in the name": edited(b"a\n", b"b\n", 'a "b".txt'),
}


@pytest.mark.parametrize("case", CASES)
def test_git_applies_our_patch(workspace, case):
    before, after = CASES[case]
    if before:
        workspace.write(before.path, before.data)
    patch = git_patch([Change.between(before, after)])
    subprocess.run([require("git"), "apply", "--whitespace=nowarn"], cwd=workspace.root, input=patch, check=True)
    assert [workspace.project.read(path) for path in workspace.files()] == [after] * bool(after)


@pytest.mark.parametrize("case", CASES)
def test_unidiff_reads_our_diff(case):
    change = Change.between(*CASES[case])
    (file,) = PatchSet(unified_diff([change]))
    assert (file.added, file.removed) == (sum(h.added for h in change.hunks), sum(h.removed for h in change.hunks))
