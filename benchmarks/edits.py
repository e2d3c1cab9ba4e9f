"""The edit engine against its speed targets. Exits with 1 if one is missed."""

import os
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from agent_tui.core.edits import parse_reply, stage
from agent_tui.core.files import Project

Workload = Callable[[int], tuple[str, str]]
"""From a number of lines to a file of that length and a reply that edits it."""


def function(number: int) -> str:
    return f"def step_{number}(order):\n    # Part {number}.\n    price = order.rate({number})\n    return price\n\n"


def module(lines: int) -> str:
    return "".join(map(function, range(lines // 5)))


def block(old: str, new: str) -> str:
    return f"big.py\n```python\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n```\n"


def hunks(damage: Callable[[str], str]) -> Workload:
    def workload(lines: int) -> tuple[str, str]:
        quotes = (damage(function(number)) for number in range(0, lines // 5, 50))
        return module(lines), "".join(block(quote, quote.replace("price = ", "price = 2 * ")) for quote in quotes)

    return workload


NEAR_MISSES: dict[str, Workload] = {
    "other indentation": hunks(lambda quote: quote.replace("    ", "\t")),
    "other context": hunks(lambda quote: quote.replace("# Part", "# Stage")),
    "stale lines": hunks(lambda quote: quote.replace("rate(", "cost(")),
    "parts of lines": hunks(lambda quote: quote.splitlines(keepends=True)[2].replace("price = order", "order")),
    "nothing alike": hunks(lambda quote: quote.upper()),
}
OTHERS: dict[str, Workload] = {
    "repetitive file": lambda n: ("x = 1\ny = 2\n" * (n // 2), block("x = 1\ny = 2\n", "x = 3\n") * (n // 250)),
    "repetitive quote": lambda n: ("x = 1\n" * n, block("x = 1\n" * (n // 10) + "y = 2\n", "x = 3\n")),
    "one block with many changes": lambda n: (module(n), block(module(n // 10), module(n // 10).replace(":", ":\n"))),
    "whole file": lambda n: (module(n), f"big.py\n```\n{module(n).replace('00)', '00, 1)')}```\n"),
    "repetitive whole file": lambda n: ("x = 1\n" * n, "big.py\n```\n" + ("x = 1\n" * 99 + "y\n") * (n // 100) + "```"),
    "unclosed fences": lambda n: ("", "```python\n@@\n" * (n // 10)),
}


def seconds(action: Callable[[], object], repeats: int) -> float:
    """The best of several runs, which other work on the machine disturbs least."""
    times: list[float] = []
    for _ in range(repeats):
        start = perf_counter()
        action()
        times.append(perf_counter() - start)
    return min(times)


def placing(root: Path, workload: Workload, lines: int) -> float:
    content, reply = workload(lines)
    (root / "big.py").write_text(content)
    return seconds(lambda: stage(parse_reply(reply), Project(root)), 3)


def start_up(root: Path, home: str) -> float:
    reply = "".join(block(function(n), function(n).replace("rate", "cost")) for n in (3, 30, 50))

    def run(*command: str | Path) -> None:
        (root / "big.py").write_text(module(300))
        environment = {"HOME": home, "PATH": os.defpath}
        subprocess.run(command, input=reply.encode(), cwd=root, env=environment, check=True, capture_output=True)

    program = Path(sys.executable).with_name("agent-tui")
    return seconds(lambda: run(program, "apply"), 15) - seconds(lambda: run(sys.executable, "-c", "pass"), 15)


def meets(name: str, figure: float, limit: float, unit: str) -> bool:
    print(f"{name:<56}{figure:6.2f}{unit}  (at most {limit:g}){'' if figure <= limit else '  MISSED'}", flush=True)
    return figure <= limit


def main() -> int:
    ArgumentParser("python benchmarks/edits.py", description=__doc__).parse_args()
    with TemporaryDirectory() as folder, TemporaryDirectory() as home:
        root = Path(folder)
        met = [meets("apply, over a bare Python", start_up(root, home), 0.15, " s")]
        for name, workload in (NEAR_MISSES | OTHERS).items():
            small, large = (placing(root, workload, lines) for lines in (5_000, 50_000))
            if name in NEAR_MISSES:
                met.append(meets(f"200 hunks on 50,000 lines: {name}", large, 2, " s"))
            met.append(meets(f"ten times the input: {name}", large / small, 15, " x"))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
