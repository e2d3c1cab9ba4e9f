import posixpath
from textwrap import dedent

from agent_tui.core.edits import parse_reply, stage
from agent_tui.core.files import File, FileRefused


class Memory:
    """A project that needs no disk."""

    def __init__(self, files):
        self.files = {path: File(path, d if isinstance(d, bytes) else d.encode()) for path, d in files.items()}

    def resolve(self, path, *, follow=True):
        if not path or posixpath.normpath(path).startswith(("/", "..")):
            raise FileRefused(f"{path} lies outside the project.")
        return posixpath.normpath(path)

    def read(self, path):
        return self.files.get(path)

    def paths(self):
        return sorted(self.files)


def staged(reply, files):
    return stage(parse_reply(reply), Memory(files))


def applied(reply, files):
    """The text of each file that the reply changes. All of its edits must fit."""
    staging = staged(reply, files)
    assert not staging.unplaced, staging.unplaced[0].explain()
    return {path: file and file.text for path, file in staging.files.items()}


def refused(reply, files):
    """The one refusal of a reply that changes nothing."""
    staging = staged(reply, files)
    assert not staging.files
    [unplaced] = staging.unplaced
    return unplaced


def block(old, new, path=""):
    return f"{path}\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


def text(indented):
    return dedent(indented).removeprefix("\n")
