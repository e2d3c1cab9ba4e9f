"""A proposal as blobs in its session."""

from collections.abc import Sequence
from weakref import ref

import msgspec

from ..edits import Unplaced
from ..errors import UserError
from ..files import File
from ..files.file import Source
from ..session.events import Decided, Event, ProposalChanged
from ..session.log import SessionLog
from ..user_files import check_version
from .change import Change
from .hunk import Decision, Hunk
from .proposal import Proposal

_VERSION = 1


class _File(msgspec.Struct):
    path: str
    blob: str
    executable: bool
    source: Source
    encoding: str | None
    permissions: int | None


class _Change(msgspec.Struct):
    before: _File | None
    after: _File | None
    hunks: tuple[Hunk, ...]


class _Proposal(msgspec.Struct):
    version: int
    changes: list[str]
    unplaced: tuple[Unplaced, ...]


class Checkpoints:
    """Each file's change is its own blob, so a step stores only what it touched."""

    def __init__(self, log: SessionLog) -> None:
        self._log = log
        self._stored: dict[str, tuple[ref[Change], str]] = {}

    def save(self, proposal: Proposal) -> str:
        return self._put(
            _Proposal(_VERSION, [self._save_change(change) for change in proposal.changes], proposal.unplaced)
        )

    def restore(self, events: Sequence[Event]) -> Proposal:
        """The proposal as it stood after these events."""
        decisions: list[Decided] = []
        for event in reversed(events):
            if isinstance(event, Decided):
                decisions.append(event)
            elif isinstance(event, ProposalChanged):
                proposal = self.load(event.checkpoint)
                latest: dict[str, Decision] = {
                    hunk: each.decision for each in reversed(decisions) for hunk in each.hunks
                }
                for decision in set(latest.values()):
                    proposal = proposal.decide([hunk for hunk in latest if latest[hunk] == decision], decision)
                return proposal
        return Proposal()

    def load(self, digest: str) -> Proposal:
        try:
            stored = msgspec.json.decode(self._log.get_blob(digest), type=_Proposal)
            check_version(stored.version, _VERSION, "Their record")
            changes = [msgspec.json.decode(self._log.get_blob(each), type=_Change) for each in stored.changes]
        except msgspec.DecodeError as error:
            raise UserError(f"Its record is damaged: {error}.") from None
        loaded = (Change(self._load_file(each.before), self._load_file(each.after), each.hunks) for each in changes)
        return Proposal(tuple(loaded), stored.unplaced)

    def _save_change(self, change: Change) -> str:
        known = self._stored.get(change.path)
        if known is None or known[0]() is not change:
            digest = self._put(_Change(self._save_file(change.before), self._save_file(change.after), change.hunks))
            known = self._stored[change.path] = (ref(change), digest)
        return known[1]

    def _save_file(self, file: File | None) -> _File | None:
        if file is None:
            return None
        blob = self._log.put_blob(file.data)
        return _File(file.path, blob, file.executable, file.source, file.encoding, file.permissions)

    def _load_file(self, file: _File | None) -> File | None:
        if file is None:
            return None
        data = self._log.get_blob(file.blob)
        return File(file.path, data, file.executable, file.source, file.encoding, file.permissions)

    def _put(self, value: object) -> str:
        return self._log.put_blob(msgspec.json.encode(value))
