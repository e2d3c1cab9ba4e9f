"""The time to a working project: `agent-tui new --yes` for each example, with a model that answers at once."""

import os
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

ROOT = Path(__file__).resolve().parents[1]
ROUNDS = 3


def seconds(example: Path) -> tuple[float, float]:
    """By the clock, and of processor time, which depends less on the machine's load."""
    model = [sys.executable, ROOT / "tests/support/model_server.py", example / "replies.json"]
    with TemporaryDirectory() as home, subprocess.Popen(model, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            flags = ["--yes", "--model=openai/scripted", f"--api-base={server.stdout.readline().strip()}"]
            command = [Path(sys.executable).with_name("agent-tui"), "new", *flags, "project", "-"]
            environment = {"PATH": os.environ["PATH"], "HOME": home, "LANG": "C.UTF-8"}
            prompt = (example / "prompt").read_text(encoding="utf-8")
            began, used = perf_counter(), processor_seconds()
            done = subprocess.run(command, input=prompt, cwd=home, env=environment, capture_output=True, text=True)
            if done.returncode:
                sys.exit(f"{example.name} was not generated.\n{done.stderr}")
            return perf_counter() - began, processor_seconds() - used
        finally:
            server.terminate()


def processor_seconds() -> float:
    return os.times().children_user + os.times().children_system


def main() -> None:
    ArgumentParser("python benchmarks/new_project.py", description=__doc__).parse_args()
    for script in sorted(ROOT.glob("examples/*/replies.json")):
        clock, processor = zip(*(seconds(script.parent) for _ in range(ROUNDS)), strict=True)
        spread = f"{median(clock):.1f} s ({min(clock):.1f} to {max(clock):.1f})"
        load = f"load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores"
        print(f"{script.parent.name:<14}{spread}, {median(processor):.1f} s of processor time, {load}", flush=True)


if __name__ == "__main__":
    main()
