"""The installed workbench in a real terminal, beside a bare Textual app: python benchmarks/workbench.py [PART…]"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from agent_tui.core.llm.messages import Message
from agent_tui.core.session import events
from agent_tui.core.session.session import Session
from agent_tui.memory.disk import DiskMemory
from support.model_server import ModelServer, Say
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
PROSE = "Some **bold** words and `code`, in a sentence that goes on for a while.\n\n- one\n- two\n\n"
CODE = "def total(items):\n    return sum(item.price for item in items)\n\n"


class Bench:
    def __init__(self, terminal: Terminal, project: Workspace, server: ModelServer) -> None:
        self.terminal, self.project, self.server = terminal, project, server
        self.flags = ("--model", "openai/scripted", "--api-base", server.url)

    def until(self, text: str, act: Callable[[], object]) -> float:
        """Seconds from an action until the text shows. They include starting tmux's client twice."""
        began = time.perf_counter()
        act()
        while text not in self.terminal.screen():
            if time.perf_counter() - began > 120:
                raise TimeoutError(f"{text!r} never appeared:\n{self.terminal.screen()}")
        return time.perf_counter() - began

    def start(self, *arguments: str, program: str = AGENT_TUI, shows: str = "Ask") -> float:
        """Seconds until typing is echoed."""
        self.terminal.tmux("kill-session", "-t", "app", check=False)
        time.sleep(1)
        began = time.perf_counter()
        self.terminal.launch(*arguments, program=program)
        self.terminal.wait_for(shows)
        self.until("zq", lambda: self.terminal.type("zq"))
        return time.perf_counter() - began

    def typing(self, seconds: float) -> str:
        delays: list[float] = []
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            mark = chr(0x4E00 + len(delays))
            delays.append(self.until(mark, lambda mark=mark: self.terminal.type(mark)))
            time.sleep(0.1)
        return spread(delays)

    def tree(self) -> list[psutil.Process]:
        app = psutil.Process(self.terminal.pid)
        return [app, *app.children(recursive=True)]

    def cpu(self) -> float:
        with suppress(psutil.NoSuchProcess):
            return sum(sum(process.cpu_times()[:2]) for process in self.tree())
        return self.cpu()


def spread(delays: list[float]) -> str:
    return f"p95 {statistics.quantiles(delays, n=20)[-1] * 1000:.0f} ms, worst {max(delays) * 1000:.0f} ms"


def launch(bench: Bench) -> None:
    rounds = [(bench.start("-c", BARE, program=sys.executable), bench.start(*bench.flags)) for _ in range(7)]
    bare, ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"Launch: bare Textual {bare:.2f} s, agent-tui {ours:.2f} s, ratio {ours / bare:.2f}")
    bench.start("-c", BARE, program=sys.executable)
    print(f"Typing in bare Textual: {bench.typing(4)}")
    bench.start(*bench.flags)
    print(f"Typing while the gateway loads: {bench.typing(4)}")
    time.sleep(6)
    before = bench.cpu()
    time.sleep(5)
    sizes = [process.memory_info().rss >> 20 for process in bench.tree()]
    print(f"Idle: {(bench.cpu() - before) * 20:.1f}% CPU, screen {sizes[0]} MiB, tree {sum(sizes)} MiB")


def streaming(bench: Bench) -> None:
    bench.start(*bench.flags)
    bench.server.script("Warmed.")
    bench.until("Warmed.", lambda: bench.terminal.press("Enter"))
    for name, opening, piece, closing_words in (
        ("Markdown", "", PROSE, ""),
        ("one code block", "```python\n", CODE, "```"),
    ):
        text = opening + piece * (80_000 // len(piece)) + f"{closing_words}\n\nEnd of {name}."
        bench.server.script(Say(text, chunk_size=4, delay=0.001))
        before, began = bench.cpu(), time.perf_counter()
        bench.terminal.type("go\r")
        typing = bench.typing(10)
        bench.terminal.wait_for(f"End of {name}.")
        seconds, cpu = time.perf_counter() - began, bench.cpu() - before
        print(f"20,000 chunks of {name}, 1 ms apart: {seconds:.1f} s, {cpu:.1f} s of CPU; typing {typing}")


def review(bench: Bench) -> None:
    reply = Path(bench.project.root.parent / "reply.md")
    blocks: list[str] = []
    for number in range(200):
        bench.project.write(f"many/m{number}.py", "".join(f"value_{n} = {n}\n" for n in range(100)))
        blocks += [f"--- a/many/m{number}.py\n+++ b/many/m{number}.py\n"]
        blocks += [f"@@\n-value_{n} = {n}\n+value_{n} = -{n}\n" for n in range(5, 100, 10)]
    reply.write_text("".join(blocks))
    bench.terminal.launch("apply", "--review", str(reply))
    bench.terminal.wait_for("2000 left")
    time.sleep(6)
    bench.until("^R review", lambda: bench.terminal.press("Escape"))
    opening = bench.until("y accept", lambda: bench.terminal.press("C-r"))
    delays = [bench.until(f" {n} accepted", lambda: bench.terminal.press("y")) for n in range(1, 101)]
    print(f"2,000 hunks in 200 files: review opens in {opening:.2f} s; accepting {spread(delays)}")


def resume(bench: Bench) -> None:
    with closing(DiskMemory().create(bench.project.project)) as log:
        session = Session(log)
        for number in range(2500):
            session.emit(events.Prompted(f"Question {number}"))
            session.emit(events.Replied(Message("assistant", f"{PROSE}```python\n{CODE}```\n\nAnswer {number}.")))
            session.end_turn(events.TurnEnded("done"))
    empty, full = bench.start(*bench.flags, shows="scripted"), bench.start("-c", *bench.flags, shows="Answer 2499.")
    time.sleep(6)
    print(f"Resuming 5,000 messages: {full:.2f} s, against {empty:.2f} s for none; typing {bench.typing(4)}")


def main() -> None:
    parts = {part.__name__: part for part in (launch, streaming, review, resume)}
    with tempfile.TemporaryDirectory() as scratch, ModelServer() as server:
        kept = {"PATH": os.environ["PATH"], "HOME": f"{scratch}/home", "LANG": "C.UTF-8"}
        os.environ.clear()
        os.environ.update(kept)
        project = Workspace(Path(scratch) / "project")
        for number in range(100):
            project.write(f"package{number % 10}/module{number}.py", "x = 1\n")
        project.commit()
        with closing(Terminal(Path(scratch) / "tmux", project.root)) as terminal:
            for name in sys.argv[1:] or parts:
                parts[name](Bench(terminal, project, server))
        time.sleep(1)  # The app may still be writing to the scratch folder as it closes.


if __name__ == "__main__":
    main()
