"""What the latest checks say about the hunks as they are chosen now."""

from dataclasses import dataclass

from ...core.review.proposal import Proposal
from ...core.session.events import Blamed, Checked, Event, Written
from ...core.text import plain
from ..keys import key_for

_MARKS = {"passed": "✓", "failed": "✗", "untested": "·"}


@dataclass
class Verdict:
    checked: Checked | None = None
    blamed: tuple[str, ...] = ()
    working: str = ""

    def take(self, event: Event) -> None:
        if isinstance(event, Checked):
            self.checked = event
            self.blamed = () if event.outcome == "passed" and set(self.blamed) <= set(event.hunks) else self.blamed
        elif isinstance(event, Blamed):
            self.blamed = event.hunks
        elif isinstance(event, Written):
            self.checked, self.blamed = None, ()

    def words(self, proposal: Proposal) -> str:
        accepted = {hunk.id for hunk in proposal.decided("accepted")}
        offered = {hunk.id for hunk in proposal.decided("accepted", "pending")}
        if self.working or not offered:
            return self.working
        test = f"{key_for('review.test')} tests"
        if self.checked is None:
            return f"{test} and {key_for('review.write')} writes what is accepted" if accepted else ""
        if set(self.checked.hunks) not in (accepted, offered):
            return f"stale: other hunks were tested · {test} these"
        which = "the accepted hunks" if set(self.checked.hunks) == accepted else "all hunks"
        blame = f" · {key_for('review.blame')} finds the cause" * (self.checked.outcome == "failed" and not self.blamed)
        return f"{_MARKS[self.checked.outcome]} {plain(self.checked.summary)} with {which}{blame}"
