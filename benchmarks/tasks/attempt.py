"""One task through the installed `agent-tui` command, and the hidden tests' verdict on what it wrote."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

from task import Task

TEST_SECONDS = 60


class Stopped(Exception):
    """Something failed that says nothing about the model's skill."""


@dataclass(frozen=True)
class Result:
    task: str
    solved: bool
    note: str
    seconds: float
    stats: dict[str, Any]


@dataclass(frozen=True)
class Scratch:
    """A project of its own, with agent-tui's state beside it."""

    folder: Path

    @property
    def project(self) -> Path:
        return self.folder / "project"

    def create(self) -> "Scratch":
        self.project.mkdir(parents=True, exist_ok=True)
        # Otherwise a repository around the folder would be taken for the project.
        subprocess.run([_installed("git"), "init", "-q"], cwd=self.project, check=True)
        return self

    def agent_tui(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [_installed("agent-tui"), *arguments],
            cwd=self.project,
            env=os.environ | {"AGENT_TUI_HOME": str(self.folder / "state")},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )


def _installed(program: str) -> str:
    if found := shutil.which(program, path=Path(sys.executable).parent) or shutil.which(program):
        return found
    raise Stopped(f"{program} is neither beside {sys.executable} nor on PATH. Install it as README.md says.")


def check_sandbox(tasks: Sequence[Task], folder: Path) -> None:
    """Before any request is paid for."""
    scratch = Scratch(folder).create()
    for program in sorted({task.language.program for task in tasks}):
        done = scratch.agent_tui("exec", "--", program, "--version")
        if done.returncode == 127:
            needing = ", ".join(task.name for task in tasks if task.language.program == program)
            raise Stopped(f"The sandbox has no {program}. Install it, or name tasks other than {needing}.")
        if done.returncode:
            raise Stopped(f"The sandbox cannot run {program}.\n{done.stderr.strip()}")


def attempt(task: Task, flags: Sequence[str], folder: Path) -> Result:
    scratch = Scratch(folder).create()
    task.write(scratch.project, task.files)
    # Every file is sent, or a model without tools could not see them.
    command = ["run", *(f"--file={path}" for path in task.files)] if task.files else ["new", "."]
    mode = [f"--mode={task.mode}"] if task.mode else []
    began = perf_counter()
    done = scratch.agent_tui(*command, task.prompt, *mode, "--yes", "--json", *flags)
    seconds = round(perf_counter() - began, 1)
    ending = _ending(done)
    stats = scratch.agent_tui("stats", "--json")
    if stats.returncode:
        raise Stopped(stats.stderr.strip())
    solved = passes(task, scratch.project, folder / "judged")
    return Result(task.name, solved, "" if solved else _why_not(ending, done), seconds, json.loads(stats.stdout))


def passes(task: Task, project: Path, folder: Path) -> bool:
    """Tests a copy, in which ours are the only tests."""
    copy = Scratch(folder)
    shutil.copytree(project, copy.project, symlinks=True, ignore=shutil.ignore_patterns("tests", ".*"))
    task.write(copy.create().project, task.tests)
    line = f"{task.language.program} {task.language.test_arguments} 2>&1"
    done = copy.agent_tui("exec", f"--timeout={TEST_SECONDS}", "--", "sh", "-c", f"echo Testing; {line}")
    if not done.stdout:
        raise Stopped(f"The sandbox did not start the hidden tests.\n{done.stderr.strip()}")
    (folder / "tests.log").write_text(done.stdout + done.stderr, encoding="utf-8")
    return done.returncode == 0 and task.all_passed(done.stdout)


def _ending(done: subprocess.CompletedProcess[str]) -> dict[str, Any]:
    """The event that ended the turn. Raises Stopped unless the model had its say."""
    events = [json.loads(line) for line in done.stdout.split("\n") if line]
    ending = next((event for event in reversed(events) if event["type"] == "turn_ended"), None)
    if ending is None or ending["outcome"] == "cancelled":
        raise Stopped(done.stderr.strip() or f"agent-tui was interrupted, with status {done.returncode}.")
    exchange = [event for event in events if event["type"] in ("prompted", "requested", "replied", "ranked")]
    answered = (
        exchange and exchange[-1]["type"] in ("replied", "ranked") and exchange[-1].get("ending") != "interrupted"
    )
    if ending["outcome"] == "failed" and not answered:
        raise Stopped(f"{ending['cause']} {ending['hint']}")
    return ending


def _why_not(ending: dict[str, Any], done: subprocess.CompletedProcess[str]) -> str:
    if ending["outcome"] == "needs_clarification":
        return "The model asked a question."
    return ending["cause"] or ("Not every edit was written." if done.returncode else "The hidden tests fail.")
