"""The steps after a proposal: format it, check it, and repair it until the checks pass."""

from contextlib import suppress

from ..checks.formatting import format_hunks
from ..checks.proving import check_hunks, checks_for
from ..checks.verdict import Verdict
from ..errors import UserError
from ..review.proposal import Proposal
from ..running.output import excerpt
from ..running.runner import RunnerUnavailable
from ..session.events import Briefed, Notice
from ..text import count
from .attempts import Attempt, Attempts
from .loop import converse
from .templates import render
from .turn import Turn

_REPORTED = 8


async def format_changes(turn: Turn) -> None:
    pending = turn.bench.review.proposal.decided("pending")
    if new := {hunk.id for hunk in pending} - {hunk.id for hunk in turn.inherited.hunks}:
        with suppress(RunnerUnavailable):  # The checks say so.
            await format_hunks(turn.bench, new)


async def heal_changes(turn: Turn) -> None:
    """After a turn that changed something, in a project that has checks."""
    offered = _offered(turn)
    if offered.hunks and offered.files != turn.inherited.files and await checks_for(turn.bench, offered):
        await _heal(turn, strict=False)


async def heal_project(turn: Turn) -> None:
    """Old failures too."""
    verdict = await _heal(turn, strict=True)
    if verdict.outcome == "untested" and (verdict.obstacle or not verdict.trials):
        raise UserError("There are no checks that can be run.", verdict.obstacle or "Name one with --test.")


async def _heal(turn: Turn, *, strict: bool) -> Verdict:
    """Raises UserError if the checks stay red, with the best attempt left in review."""
    bench = turn.bench
    attempts: Attempts | None = None
    while True:
        bench.review.refresh()
        offered = _offered(turn)
        verdict = await check_hunks(bench, [hunk.id for hunk in offered.hunks], strict=strict)
        if verdict.outcome != "failed":
            return verdict
        cost = turn.budget.spent.cost or 0
        attempts = attempts or Attempts(bench.settings, cost)
        latest = Attempt(offered, verdict)
        setback = attempts.add(latest)
        stop = attempts.reason_to_stop(verdict.cause, setback, cost)
        restarted = bool(stop or setback) and _go_back(turn, latest, attempts.best)
        verdict = attempts.best.verdict if restarted else verdict
        if stop:
            cause = f"The checks still fail after {count(attempts.repairs.total(), 'repair')}: {stop}."
            raise UserError(cause, "The proposal is kept. Review it, or send a hint.")
        attempts.repairs[verdict.cause] += 1
        turn.emit(Briefed(f"what failed ({verdict.summary})", _report(verdict, offered, setback)))
        turn.edited_by_tool = False
        await converse(turn)
        if turn.questions:
            return verdict
        await format_changes(turn)


def _offered(turn: Turn) -> Proposal:
    return turn.bench.review.proposal.keeping("pending", "accepted")


def _go_back(turn: Turn, latest: Attempt, best: Attempt) -> bool:
    review = turn.bench.review
    if best.proposal.files == latest.proposal.files or not review.go_back(best.proposal):
        return False
    turn.emit(Notice(f"Went back to the best attempt ({best.verdict.summary})."))
    turn.emit(best.verdict.event())
    turn.emit(Briefed("that its later edits were taken back", render("restarted", paths=list(latest.proposal.files))))
    return True


def _report(verdict: Verdict, offered: Proposal, setback: str) -> str:
    failures = [
        {
            "name": each.name,
            "place": each.place,
            "message": excerpt(each.message, 2000),
            "trace": excerpt(each.trace, 1500),
        }
        for each in verdict.failures[:_REPORTED]
    ]
    return render(
        "repair",
        command=verdict.trials[-1].check.line,
        summary=verdict.summary,
        failures=failures,
        more=len(verdict.failures) - len(failures),
        old=len(verdict.excused),
        paths=list(offered.files),
        cause=verdict.cause,
        setback=setback,
    )
