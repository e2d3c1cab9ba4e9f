"""The parts that one conversation works with."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from .files import Project
from .llm.messages import Models
from .review.journal import Journal
from .review.review import Review
from .session.log import SessionLog
from .session.session import Session

if TYPE_CHECKING:
    from .settings import Settings


@dataclass
class Workbench:
    project: Project
    settings: "Settings"
    models: Models
    session: Session
    review: Review
    toolless: set[str] = field(default_factory=set[str])
    """Models that turned out to take no tools."""

    @classmethod
    def open(cls, project: Project, settings: "Settings", models: Models, log: SessionLog, journal: Journal) -> Self:
        session = Session(log)
        return cls(project, settings, models, session, Review(project, session, journal))

    async def aclose(self) -> None:
        self.session.log.close()
