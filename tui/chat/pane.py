"""The Chat pane: the history above, the prompt below."""

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.widgets import Input, Log

from ..pane import Pane, RunCommand

if TYPE_CHECKING:
    from ...core.session.events import Event


class ChatPane(Pane):
    BORDER_TITLE = "Chat"

    def compose(self) -> ComposeResult:
        yield Log()
        yield Input(placeholder="Ask…")

    def enter(self) -> None:
        self.query_one(Input).focus()

    def show(self, event: "Event") -> None:
        self.query_one(Log).write(getattr(event, "text", "\n"))

    def draft(self, text: str) -> None:
        self.query_one(Input).value = text

    def last_reply(self) -> str:
        messages = self.agent.bench.session.state.messages if self.agent else []
        return next((each.text for each in reversed(messages) if each.role == "assistant"), "")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.input.clear()
        if event.value.startswith("/"):
            self.post_message(RunCommand(event.value))
        elif self.agent:
            self.agent.send(event.value)
