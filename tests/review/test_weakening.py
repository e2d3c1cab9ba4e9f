import pytest

from agent_tui.core.files import File
from agent_tui.core.review.change import Change
from agent_tui.core.review.flags import with_flags

TEST = "def test_a():\n    assert vat(1) == 'a'\n"


@pytest.mark.parametrize(
    ("path", "before", "after", "note"),
    [
        ("test_a.py", TEST, None, "Deletes a test."),
        ("test_a.py", TEST, TEST.replace("test_a", "old_a"), "Deletes a test."),
        ("test_a.py", TEST, "@pytest.mark.skip\n" + TEST, "Skips a test."),
        ("test_a.py", TEST, TEST.replace("assert", "pass  \n    # assert"), "Removes an assertion."),
        ("test_a.py", TEST, TEST.replace("== 'a'", "is not None"), "Changes what a test asserts."),
        ("a.test.js", "it('a', f);\n", "it.skip('a', f);\n", "Skips a test."),
        ("a_test.go", "func TestA() {\n}\n", "func TestA() {\nt.Skip()\n}\n", "Skips a test."),
        ("src/a.rs", "#[cfg(test)]\n#[test]\n", "#[cfg(test)]\n#[test]\n#[ignore]\n", "Skips a test."),
        ("pytest.ini", "addopts = -q\n", "addopts = -q --deselect a\n", "Skips a test."),
        ("test_a.py", TEST, TEST.replace("test_a", "test_b").replace("'", '"'), None),
        ("test_a.py", TEST, TEST + "    assert vat(2)\n", None),
        ("tax.py", TEST, "", None),
    ],
)
def test_a_hunk_that_asks_less_is_flagged(path, before, after, note):
    change = Change.between(File.from_text(path, before), None if after is None else File.from_text(path, after))
    notes = [flag.note for hunk in with_flags(change).hunks for flag in hunk.flags if flag.kind == "test"]
    assert notes == ([note] if note else [])
