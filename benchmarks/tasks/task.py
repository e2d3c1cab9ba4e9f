"""The tasks, each read from a file in set/."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Language:
    program: str
    test_arguments: str
    test_pattern: str
    """Matches each test in a file."""
    success: str
    """What the command prints when so many have passed."""


PYTHON = Language("python3", "-m unittest discover -s tests", r"def test_", r"^Ran {} tests? .*\s+OK$")
JAVASCRIPT = Language("node", "--test --test-reporter=tap tests/*.mjs", r"(?m)^test\(", r"^# pass {}$")


@dataclass(frozen=True)
class Task:
    name: str
    prompt: str
    hidden: Mapping[str, str]
    answer: Sequence[Mapping[str, str]]
    """Edits that solve it, each with `path`, `new` and, unless it is a whole file, `old`. No model sees them."""
    slip: Sequence[Mapping[str, str]]
    """Further edits that turn the answer into a plausible wrong one."""
    files: Mapping[str, str] = field(default_factory=dict[str, str])
    """Without any, the task is a new project."""
    mode: str | None = None
    encoding: str = "utf-8"
    newline: str = "\n"

    @property
    def language(self) -> Language:
        return JAVASCRIPT if any(path.endswith(".mjs") for path in self.hidden) else PYTHON

    @property
    def tests(self) -> dict[str, str]:
        """The visible ones as they were given, and the hidden ones."""
        return {**{path: text for path, text in self.files.items() if path.startswith("tests/")}, **self.hidden}

    def all_passed(self, output: str) -> bool:
        """An exit status would not do, since code that exits early ends the tests with 0."""
        count = sum(len(re.findall(self.language.test_pattern, text)) for text in self.tests.values())
        return bool(re.search(self.language.success.format(count), output, re.MULTILINE))

    def write(self, root: Path, files: Mapping[str, str]) -> None:
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text, encoding=self.encoding, newline=self.newline)


TASKS = {
    path.stem: Task(path.stem, **tomllib.loads(path.read_text(encoding="utf-8")))
    for path in sorted(Path(__file__).with_name("set").glob("*.toml"))
}
