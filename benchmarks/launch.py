"""Launch until typing is echoed, against a bare Textual app in the same run: python benchmarks/launch.py"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.terminal import AGENT_TUI, Terminal
from support.workspace import Workspace

BARE = """
from textual.app import App
from textual.widgets import Footer, TextArea
class Bare(App):
    def compose(self):
        yield TextArea(placeholder="Ask")
        yield Footer()
Bare().run()
"""
ROUNDS = 9


def seconds_to_echo(terminal: Terminal, program: str, *arguments: str) -> float:
    began = time.perf_counter()
    terminal.launch(*arguments, program=program)
    terminal.wait_for("Ask")
    terminal.type("zq")
    terminal.wait_for("zq")
    seconds = time.perf_counter() - began
    terminal.tmux("kill-session", "-t", "app")
    time.sleep(1)
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        kept = {"PATH": os.environ["PATH"], "HOME": scratch, "LANG": "C.UTF-8"}
        os.environ.clear()
        os.environ.update(kept)
        project = Workspace(Path(scratch) / "project")
        for number in range(100):
            project.write(f"package{number % 10}/module{number}.py", "x = 1\n")
        project.commit()
        terminal = Terminal(Path(scratch) / "tmux", project.root)
        programs = ((sys.executable, "-c", BARE), (AGENT_TUI, "--model", "openai/none"))
        try:
            rounds = [[seconds_to_echo(terminal, *program) for program in programs] for _ in range(ROUNDS)]
        finally:
            terminal.close()
    bare, ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"bare Textual {bare:.2f} s, agent-tui {ours:.2f} s, ratio {ours / bare:.2f}")


if __name__ == "__main__":
    main()
