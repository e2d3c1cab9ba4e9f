"""From launch to the first key, and to the first request."""

import statistics
import subprocess
import sys
import time

from bench import Bench
from contenders import BARE
from stopwatch import spread

_BARE_REQUEST = """
import os, sys
os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="true", LITELLM_OFFLINE_MODE="true")
import litellm
list(litellm.completion("openai/scripted", [{"role": "user", "content": "Hello"}], api_base=sys.argv[1], stream=True))
"""


def launch(bench: Bench) -> None:
    terminal, contenders = bench.terminal, [BARE, bench.ours, *bench.peers]
    for files in (100, 100_000):
        bench.enter(files)
        rounds = [[bench.launch(each) for each in contenders] for _ in range(5)]
        medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
        for each, seconds in zip(contenders, medians, strict=True):
            print(f"Launch in {files:,} files, {each.name}: {seconds:.2f} s, {seconds / medians[0]:.2f} times bare")
    terminal.start(*bench.ours.command)
    terminal.send("typed before the first frame")
    terminal.until("Chat")
    terminal.settle()
    print(f"Keys typed during launch are kept: {'typed before the first frame' in terminal.screen()}")


def loading(bench: Bench) -> None:
    terminal = bench.terminal
    bench.launch(BARE)
    print(f"Typing in bare Textual: {spread(terminal.typing(4))}")
    for files in (100, 100_000):
        bench.enter(files)
        delays: list[float] = []
        for _ in range(3):
            bench.launch(bench.ours)
            delays += terminal.typing(4)
        print(f"Typing while the gateway loads, in {files:,} files: {spread(delays)}")
        terminal.settle()
        before = terminal.cpu()
        terminal.pause(10)
        load, sizes = (terminal.cpu() - before) * 10, terminal.memory()
        print(f"Idle in {files:,} files: {load:.1f}% CPU, screen {sizes[0]:.0f} MiB, tree {sum(sizes):.0f} MiB")


def headless(bench: Bench) -> None:
    project, (program, *flags) = bench.enter(), bench.ours.command

    def until_request(*command: str) -> float:
        bench.arrivals.clear()
        began = time.perf_counter()
        subprocess.run(command, cwd=project.root, capture_output=True, check=True, stdin=subprocess.DEVNULL)
        return bench.arrivals[0] - began

    commands = ((sys.executable, "-c", _BARE_REQUEST, bench.server.url), (program, "run", *flags, "Hello"))
    rounds = [[until_request(*command) for command in commands] for _ in range(5)]
    bare, ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"Headless, until the first request: {ours:.2f} s, {ours / bare:.2f} times bare LiteLLM ({bare:.2f} s)")
