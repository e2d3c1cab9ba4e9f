"""The run log: each step, with its time and outcome."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.strip import Strip

from ..core.text import plain
from .drawing import hanging
from .feed import Block, Feed
from .palette import Palette
from .pane import Pane

if TYPE_CHECKING:
    from ..core.agent.agent import Agent
    from ..core.session.events import Event
    from ..core.session.narration import Step


@dataclass(eq=False)
class _Entry(Block):
    step: "Step"
    time: float

    def draw(self, width: int, palette: Palette) -> list[Strip]:
        from ..core.session.narration import MARKS, duration

        step = self.step
        clock = time.strftime("%H:%M:%S " if width > 60 else "%H:%M ", time.localtime(self.time))
        lead = Text.assemble((clock, palette.faint), (f"{MARKS[step.tone]} ", palette.tone(step.tone)))
        details = "  ".join(filter(None, (plain(step.outcome), duration(step.seconds))))
        return hanging(lead, Text.assemble(plain(step.title), (f"  {details}".rstrip(), palette.muted)), width)


class RunLogPane(Pane):
    BORDER_TITLE = "Run log"

    def compose(self) -> ComposeResult:
        self._feed = Feed("Each step is listed here, with its time and outcome.")
        yield self._feed

    def attach(self, agent: "Agent") -> None:
        from ..core.session.narration import Narrator

        super().attach(agent)
        self._narrator = Narrator()
        self._feed.reset([entry for event in agent.bench.session.events for entry in self._entries(event)])

    def show(self, event: "Event") -> None:
        if entries := self._entries(event):
            self._feed.add(*entries)

    def enter(self) -> None:
        self.screen.set_focus(self._feed)

    def _entries(self, event: "Event") -> list[Block]:
        step = self._narrator.tell(event)
        return [_Entry(step, event.time)] if step else []
