"""One request of the person's, from their message until the agent hands back."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from ..edits import Edit, Staging, Unplaced
from ..session.events import Event, Question
from ..workbench import Workbench
from .budget import Budget
from .tool import Tool

Step = Callable[["Turn"], Awaitable[None]]


@dataclass(frozen=True)
class Mode:
    """`name` is also that of its prompt. `edits` says whether it may change files at all."""

    name: str
    tools: tuple[Tool, ...]
    steps: tuple[Step, ...]
    edits: bool = True


@dataclass
class Turn:
    bench: Workbench
    mode: Mode
    budget: Budget
    files: list[str] = field(default_factory=list[str])
    """Sent whole with the request."""
    questions: list[Question] = field(default_factory=list[Question])
    edited: bool = False
    _failed_at: dict[Unplaced, int] = field(default_factory=dict[Unplaced, int])

    def emit(self, event: Event) -> None:
        self.bench.session.emit(event)

    def stage(self, edits: Sequence[Edit]) -> Staging:
        """A new attempt at a file takes the place, in review, of the earlier steps' failures there."""
        review = self.bench.review
        staging = review.stage(edits, self.files)
        tried = {*staging.files, *(each.path for each in (*staging.unplaced, *staging.already_applied))}
        earlier = [each for each, step in self._failed_at.items() if step < self.budget.steps]
        review.dismiss([e for e in earlier if (e.path in tried or not e.candidates) and e not in staging.unplaced])
        self._failed_at |= dict.fromkeys(staging.unplaced, self.budget.steps)
        if staging.files:
            self.edited = True
            self.budget.note_progress()
        return staging
