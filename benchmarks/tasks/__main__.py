"""Small tasks with hidden tests, against a model of your choice. Further flags go to `agent-tui run`."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import report
from attempt import Result, Stopped, attempt, check_sandbox
from task import TASKS, Task


def parse() -> tuple[Namespace, list[Task], list[str]]:
    parser = ArgumentParser(
        "python benchmarks/tasks",
        usage="%(prog)s --model NAME [--api-base URL] [--json] [--keep DIR] [TASK ...] [--FLAG VALUE ...]",
        description=__doc__,
        epilog=f"TASK is any of {', '.join(TASKS)} (default: all).",
        allow_abbrev=False,
    )
    parser.add_argument("--model", metavar="NAME", required=True, help="a LiteLLM model name")
    parser.add_argument("--api-base", metavar="URL", help="the address of the model's server")
    parser.add_argument("--sandbox", metavar="NAME", help="for the model's commands and the hidden tests")
    parser.add_argument("--json", action="store_true", help="print one object instead of the table")
    parser.add_argument("--keep", metavar="DIR", type=Path, help="a new folder to leave the projects and sessions in")
    options, rest = parser.parse_known_args()
    flags = [f"--model={options.model}", *([f"--api-base={options.api_base}"] if options.api_base else [])]
    names: list[str] = []
    for word in rest:
        is_value = flags[-1].startswith("-") and "=" not in flags[-1]
        (flags if is_value or word.startswith("-") else names).append(word)
    if unknown := [name for name in names if name not in TASKS]:
        parser.error(f"no such task: {', '.join(unknown)}. There are: {', '.join(TASKS)}")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists. Give --keep a new folder")
    return options, [TASKS[name] for name in dict.fromkeys(names or TASKS)], flags


def main() -> int:
    options, tasks, flags = parse()
    if options.sandbox:
        os.environ["AGENT_TUI_SANDBOX"] = options.sandbox
    table = sys.stderr if options.json else sys.stdout
    results: list[Result] = []
    with nullcontext(options.keep) if options.keep else TemporaryDirectory() as scratch:
        folder = Path(scratch).absolute()
        try:
            check_sandbox(tasks, folder / "sandbox-check")
            for task in tasks:
                results.append(attempt(task, flags, folder / task.name))
                if len(results) == 1:
                    print(report.HEADING, file=table)
                print(report.line(report.row(results[-1])), file=table, flush=True)
        except (Stopped, OSError, KeyboardInterrupt) as error:
            print(f"Stopped after {len(results)} of {len(tasks)} tasks. {error}".rstrip(), file=sys.stderr)
            return 1
    total = report.total(results)
    print(report.line(total), file=table)
    if options.json:
        print(json.dumps({"model": options.model, "tasks": list(map(report.row, results)), "total": total}))
    return 0


if __name__ == "__main__":
    sys.exit(main())
