"""The parts that one conversation works with."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .files import Project
from .llm.messages import Models
from .review.review import Review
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
