import subprocess
from pathlib import Path

from agent_tui.core.files import Project


class Workspace:
    """A scratch project, handled as its user would."""

    def __init__(self, root: Path):
        root.mkdir(parents=True, exist_ok=True)
        self.project = Project(root)
        self.root = self.project.root

    def write(self, path, content):
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content if isinstance(content, bytes) else content.encode())
        return target

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def files(self):
        found = {path.relative_to(self.root): path for path in self.root.rglob("*") if path.is_file()}
        return {name.as_posix(): path.read_bytes() for name, path in found.items() if ".git" not in name.parts}

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "init.defaultBranch=main"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.root, capture_output=True, text=True, check=True)
        return done.stdout

    def commit(self):
        self.git("init", "-q")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Save")
