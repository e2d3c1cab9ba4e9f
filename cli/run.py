"""`agent-tui run`: one turn without the screen."""

import asyncio
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import UsageError, UserError
from ..core.files import FileRefused, Project
from ..core.llm.gateway import Gateway
from ..core.llm.messages import Models
from ..core.session import events
from ..core.session.narration import Narrator, finding_text, questions_text
from ..core.session.session import Listener
from ..core.text import count, visible
from ..core.user_files import decode_text
from ..core.workbench import Workbench
from ..memory.disk import DiskMemory
from .options import add_model_flags, add_session_flags, check_session_flags, current_project, setting_flags
from .output import discard_results, print_diff, progress, result

if TYPE_CHECKING:
    from ..core.settings import Settings

EXAMPLES = """
  agent-tui run "Round VAT half up"              print the diff and leave it pending
  agent-tui run --yes --file shop/tax.py "Add a docstring"
  agent-tui run -c --json "Now add a test" | jq ."""

_NEEDS_CLARIFICATION = 3
_SHOWN_FINDINGS = 10


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", help="what to do, or - to read it from stdin")
    parser.add_argument("--yes", action="store_true", help="write every hunk that is not rejected, if the checks pass")
    parser.add_argument("--json", action="store_true", help="print events, one a line, instead of the diff")
    parser.add_argument("--file", metavar="PATH", action="append", default=[], help="send this file too (repeatable)")
    add_session_flags(parser, picker=False)
    add_model_flags(parser)


def main(options: Namespace) -> int:
    check_session_flags(options)
    task = decode_text(sys.stdin.buffer.read(), "The task") if options.task == "-" else options.task
    if not task.strip():
        raise UsageError("The task is empty.", 'Say what to do, as in: agent-tui run "Add a docstring to tax.py"')
    return asyncio.run(_with_gateway(options, task))


async def _with_gateway(options: Namespace, task: str) -> int:
    # The gateway loads in its own process while the settings and the session load here.
    async with Gateway() as gateway:
        return await run(options, task, gateway)


async def run(options: Namespace, task: str, models: Models) -> int:
    project, memory = current_project(), DiskMemory()
    files = [_existing(project, name) for name in options.file]
    settings = _settings(project, options)
    settings.model_spec()
    resumes = options.latest or options.resume
    log = memory.open(project, options.resume, fork=options.fork) if resumes else memory.create(project)
    async with aclosing(Workbench.open(project, settings, models, log, memory.journal(project))) as bench:
        bench.approve = _ask
        ending = await _turn(bench, task, files, _print_json if options.json else _Reporter().tell)
        return await _conclude(bench, ending, options)


def _existing(project: Project, name: str) -> str:
    try:
        file = project.read(str(Path(name).absolute()))
    except FileRefused as error:
        raise UsageError(f"--file: {error.cause}", error.hint) from None
    if file is None:
        raise UsageError(f"--file {name} does not exist.", "Give the path from the current folder.")
    return file.path


def _settings(project: Project, options: Namespace) -> "Settings":
    from ..core.settings import load_settings

    loaded = load_settings(project.root, setting_flags(options))
    if loaded.untrusted:
        progress(f"! Ignoring {', '.join(loaded.untrusted)} in .agent-tui.toml until you run agent-tui trust.")
    return loaded.settings


async def _turn(bench: Workbench, task: str, files: list[str], report: Listener) -> events.TurnEnded:
    from ..core.agent.agent import Agent

    agent, loop = Agent(bench), asyncio.get_running_loop()

    def tell(event: events.Event) -> None:
        try:
            report(event)
        except BrokenPipeError:
            discard_results()
            loop.call_soon(agent.cancel)

    for event in bench.session.events[bench.session.restored :]:
        tell(event)
    bench.session.listen(tell)
    _on_stop(agent.cancel)
    agent.send(task, files=files)
    return await agent.wait()


async def _conclude(bench: Workbench, ending: events.TurnEnded, options: Namespace) -> int:
    review, resume = bench.review, f"agent-tui --resume {bench.session.id}"
    offered = review.proposal.keeping("pending", "accepted")
    if not options.json:
        print_diff(offered.changes)
    if ending.outcome == "needs_clarification":
        progress(f'Answer with: agent-tui run --resume {bench.session.id} "…"')
        return _NEEDS_CLARIFICATION
    for edit in offered.unplaced:
        progress(edit.explain())
    for hunk in offered.hunks:
        for flag in hunk.flags:
            progress(f"! {hunk.place}: {flag.note}")
    complete = ending.outcome == "done" and not offered.unplaced
    if options.yes and complete and (offered.hunks or options.test):
        complete = await _write_if_proved(bench)
    if left := review.proposal.decided("pending", "accepted"):
        progress(f"{count(len(left), 'hunk')} not written. Review with: {resume}")
    if options.yes and complete and left:
        raise UserError("Flagged hunks are written only from review.")
    return 0 if complete else 1


async def _write_if_proved(bench: Workbench) -> bool:
    from ..core.checks.detect import install_command
    from ..core.checks.proving import check_hunks

    review = bench.review

    def writable() -> tuple[str, ...]:
        review.refresh()
        offered = review.proposal.decided("pending", "accepted")
        return tuple(h.id for h in offered if h.decision == "accepted" or not h.has("clash", "sensitive"))

    recent = reversed(bench.session.events[bench.session.restored :])
    checked = next((event for event in recent if isinstance(event, events.Checked)), None)
    if checked is None or checked.hunks != writable():
        checking = asyncio.create_task(check_hunks(bench, writable()))
        _on_stop(checking.cancel)
        await asyncio.wait([checking])
        if checking.cancelled():
            return False
        checked = checking.result().event()
    if checked.blocks:
        return False
    if checked.hunks != writable():
        raise UserError("Nothing was written: the files changed while they were checked.", "Run again with -c.")
    if checked.hunks:
        review.decide(checked.hunks, "accepted")
        if line := install_command(bench.project, review.write().paths):
            progress(f"! Dependencies may have changed. Install them with: {line}")
    return True


def _on_stop(cancel: Callable[[], object]) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(stop, cancel)


async def _ask(question: str, details: str) -> bool:
    """Only someone at a terminal can say yes."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    # Nothing is left out, so that the yes is to the whole command.
    progress(f"{visible(details)}\n{question} [y/N]")
    loop, typed = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(sys.stdin, typed.set)
    try:
        await typed.wait()
    finally:
        loop.remove_reader(sys.stdin)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _print_json(event: events.Event) -> None:
    result(events.encode(event).decode() + "\n")


class _Reporter:
    def __init__(self) -> None:
        self._narrator = Narrator()

    def tell(self, event: events.Event) -> None:
        if isinstance(event, events.Replied) and event.message.text.strip():
            progress(event.message.text.strip())
        if isinstance(event, events.Asked):
            progress(questions_text(event))
        if step := self._narrator.tell(event):
            progress(str(step))
        if isinstance(event, events.Checked):
            for finding in event.findings[:_SHOWN_FINDINGS]:
                progress(f"    {finding_text(finding)}")
