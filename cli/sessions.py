"""`agent-tui sessions`."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from datetime import datetime

from ..core.errors import UsageError
from ..core.session.events import encode
from ..core.session.narration import transcript
from ..core.text import count, plain
from ..memory.disk import DiskMemory, StoredSession
from .options import current_project
from .output import progress, result

EXAMPLES = """
  agent-tui sessions list --all --search "half up"
  agent-tui sessions export > conversation.jsonl
  agent-tui sessions purge --until 2026-01-01"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(act=_list, all=False, since=None, until=None, search="", json=False)
    actions = parser.add_subparsers(metavar="list|show|export|rewind|purge")
    listing = actions.add_parser("list", help="latest first")
    listing.add_argument("--json", action="store_true", help="one object a line")
    showing = actions.add_parser("show", help="one conversation as Markdown")
    exporting = actions.add_parser("export", help="one conversation's events, one JSON object a line")
    rewinding = actions.add_parser("rewind", help="undo the writes since a turn, and go back to it in a copy")
    rewinding.add_argument("--turn", metavar="N", type=int, default=-1, help="from 1, or from the end as -1 (default)")
    rewinding.add_argument("--only", choices=("chat", "files"), help="leave the other as it is")
    rewinding.set_defaults(act=_rewind)
    purging = actions.add_parser("purge", help="delete conversations for good")
    purging.add_argument("id", metavar="ID", nargs="?", help="only this one")
    purging.add_argument("--yes", action="store_true", help="delete them; without it they are only listed")
    for each, act in ((listing, _list), (showing, _show), (exporting, _export), (purging, _purge)):
        each.set_defaults(act=act)
    for each in (showing, exporting, rewinding):
        each.add_argument("id", metavar="ID", nargs="?", help="default: this project's latest")
    for each in (listing, purging):
        each.add_argument("--all", action="store_true", help="of every project")
        each.add_argument("--since", metavar="DATE", type=date_argument, help="last used on or after it")
        each.add_argument("--until", metavar="DATE", type=date_argument, help="last used before it")
        each.add_argument("--search", metavar="TEXT", default="", help="whose messages hold these words")


def main(options: Namespace) -> int:
    options.act(DiskMemory(), options)
    return 0


def date_argument(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a date such as 2026-03-31") from None


def _chosen(memory: DiskMemory, options: Namespace) -> list[StoredSession]:
    project = None if options.all else current_project()
    return memory.sessions(project, since=options.since, until=options.until, text=options.search)


def _line(session: StoredSession, *, with_project: bool) -> str:
    summary = session.summary()
    waiting = f"({count(summary.unwritten_hunks, 'hunk')} unwritten)" if summary.unwritten_hunks else ""
    parts = (
        session.id,
        f"{session.updated:%Y-%m-%d %H:%M}",
        str(session.project) * with_project,
        summary.title,
        waiting,
    )
    return plain("  ".join(filter(None, parts))) + "\n"


def _record(session: StoredSession) -> str:
    summary = session.summary()
    record = {"id": session.id, "project": str(session.project), "updated": session.updated.isoformat()}
    return json.dumps({**record, "title": summary.title, "unwritten_hunks": summary.unwritten_hunks}) + "\n"


def _list(memory: DiskMemory, options: Namespace) -> None:
    sessions = _chosen(memory, options)
    for session in sessions:
        result(_record(session) if options.json else _line(session, with_project=options.all))
    if not sessions:
        progress("No sessions." if options.all else "No sessions here. Add --all for every project's.")


def _show(memory: DiskMemory, options: Namespace) -> None:
    result("\n".join(transcript(memory.find(current_project(), options.id).events())).strip() + "\n")


def _export(memory: DiskMemory, options: Namespace) -> None:
    for event in memory.find(current_project(), options.id).events():
        result(encode(event).decode() + "\n")


def _rewind(memory: DiskMemory, options: Namespace) -> None:
    from ..core.rewind import rewind, turns

    project = current_project()
    begun = turns(memory.find(project, options.id).events())
    number: int = options.turn
    if not 0 < abs(number) <= len(begun):
        raise UsageError(f"There is no turn {options.turn}.", f"This session has {count(len(begun), 'turn')}.")
    with memory.forking(project, options.id) as log:
        undone = rewind(project, log, memory.journal(project), begun[number - (number > 0)], options.only or "both")
        result(f"{log.id}\n")
    for written in undone:
        progress(plain(f"Undid the write to {', '.join(written.paths)}. agent-tui undo --redo puts it back."))
    progress(f"Rewound in a copy. Carry on with: agent-tui --resume {log.id}")


def _purge(memory: DiskMemory, options: Namespace) -> None:
    sessions = [memory.find(current_project(), options.id)] if options.id else _chosen(memory, options)
    if sessions and not (options.yes or options.id):
        for session in sessions:
            progress(_line(session, with_project=options.all).rstrip())
        raise UsageError(f"This would delete {count(len(sessions), 'session')} for good.", "Add --yes to do it.")
    kept = [session for session in sessions if not memory.purge(session)]
    for session in kept:
        progress(f"! {session.id} is open, and was kept.")
    result(f"Purged {count(len(sessions) - len(kept), 'session')}.\n")
