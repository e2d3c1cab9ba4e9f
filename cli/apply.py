"""`agent-tui apply`: a reply from any chat, straight into the files."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from ..core.edits import MAX_REPLY_BYTES, Staging, decode_reply, parse_reply, stage
from ..core.edits.reply import NO_EDITS
from ..core.errors import UserError
from ..core.review.patch import unified_diff
from ..core.review.proposal import Proposal
from ..core.review.view import Snapshot
from ..core.review.writer import Writer
from ..core.text import count
from ..core.user_files import read_bytes, read_stdin
from ..memory.journal import DiskJournal
from .options import current_project
from .output import print_diff, progress, result

EXAMPLES = """
  agent-tui apply reply.md              all of its edits, or none
  pbpaste | agent-tui apply --review    go through them hunk by hunk
  agent-tui apply --dry-run fix.patch   print the diff only"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", default="-", help="the reply (default: stdin)")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--dry-run", action="store_true", help="print the diff and write nothing")
    how.add_argument("--review", action="store_true", help="open the edits in the workbench's review")
    parser.add_argument("--partial", action="store_true", help="write the edits that fit even if others do not")
    parser.add_argument("--json", action="store_true", help="print what became of each edit as JSON")


def main(options: Namespace) -> int:
    project = current_project()
    edits = parse_reply(decode_reply(_read(options.file)))
    if not edits:
        raise UserError(*NO_EDITS)
    if options.review:
        from .app import open_workbench

        _take_the_terminal_back()
        return open_workbench(project, edits=edits)
    writer = Writer(project, DiskJournal.of(project))
    if not options.dry_run and (recovered := writer.recover()):
        progress(f"! {recovered}")
    files = Snapshot(project)
    staging = stage(edits, files)
    proposal = Proposal().stage(staging, files.read)
    writes = bool(proposal.changes) and not options.dry_run and (options.partial or not staging.unplaced)
    if writes:
        writer.write(proposal.changes)
    if options.json:
        result(json.dumps(_report(staging, proposal, written=writes)) + "\n")
    else:
        _tell(staging, proposal, written=writes, dry_run=options.dry_run)
    return 1 if staging.unplaced else 0


def _read(name: str) -> bytes:
    if name != "-":
        return read_bytes(Path(name), MAX_REPLY_BYTES + 1, may_wait=True)
    if sys.stdin and sys.stdin.isatty():
        progress("Paste the reply, then press Ctrl+D on an empty line.")
    return read_stdin(MAX_REPLY_BYTES + 1)


def _take_the_terminal_back() -> None:
    """The reply may have come down a pipe, but the keys come from the terminal."""
    if not sys.stdin.isatty() and sys.stdout.isatty():
        os.dup2(os.open(os.ttyname(sys.stdout.fileno()), os.O_RDONLY), sys.stdin.fileno())


def _report(staging: Staging, proposal: Proposal, *, written: bool) -> dict[str, object]:
    return {
        "version": 1,
        "written": written,
        "files": [{"path": change.path, "change": change.kind} for change in proposal.changes],
        "placed": [{"path": e.path, "strategy": e.strategy, "lenient": e.lenient} for e in staging.placed],
        "already_applied": [edit.path for edit in staging.already_applied],
        "unplaced": [asdict(edit) for edit in staging.unplaced],
        "flags": [{"place": hunk.place, **asdict(flag)} for hunk in proposal.hunks for flag in hunk.flags],
        "diff": unified_diff(proposal.changes),
    }


def _tell(staging: Staging, proposal: Proposal, *, written: bool, dry_run: bool) -> None:
    if dry_run:
        print_diff(proposal.changes)
    for change in proposal.changes if written else ():
        result(f"{change.kind} {change.path}  +{change.added} -{change.removed}\n")
    for hunk in proposal.hunks if written or dry_run else ():
        for flag in hunk.flags:
            progress(f"! {hunk.place}: {flag.note}")
    for edit in staging.already_applied:
        progress(f"· {edit.path}: an edit was already applied.")
    for edit in staging.unplaced:
        progress(f"✗ {edit.explain()}\n")
    if staging.unplaced:
        failed = f"{count(len(staging.unplaced), 'edit')} could not be placed"
        others = " --partial writes the others." if proposal.changes else ""
        progress(f"{failed}." if written else f"Nothing was written: {failed}. --review lets you pick a place.{others}")
