"""The profile as data. Nothing here runs it."""

from pathlib import Path

from agent_tui.runners.seatbelt import profile


def rules(project="/Users/me/shop", network=False):
    paths = {"readable": [Path("/Users/me/.pyenv")], "writable": [Path("/Users/me/out")], "own": [Path("/cache/copy")]}
    return profile(**paths, project=Path(project), network=network).splitlines()


def allowing(operation, lines):
    return " ".join(line for line in lines if line.startswith("(allow") and operation in line)


def test_only_the_view_and_grants_are_open():
    lines = rules()
    assert lines[:2] == ["(version 1)", "(deny default)"]
    assert allowing("file-write", lines).count("subpath") == 2
    assert '(subpath "/Users/me/out") (subpath "/cache/copy")' in allowing("file-write", lines)
    assert allowing("file-read*", lines).count('"/Users') == 2


def test_no_grant_overrides_the_ban_on_the_working_tree():
    assert [line for line in rules() if "file-write" in line][-1] == (
        '(deny file-read-data file-write* (subpath "/Users/me/shop"))'
    )


def test_the_network_is_a_grant():
    assert '"*:*"' not in allowing("network", rules())
    assert "mDNSResponder" not in allowing("network", rules())
    assert '(remote ip "*:*")' in allowing("network", rules(network=True))


def test_a_path_cannot_add_a_rule():
    lines = rules('/a"))\n(allow default)\\')
    assert len(lines) == len(rules())
    assert r'(subpath "/a\"))\n(allow default)\\")' in "".join(lines)
