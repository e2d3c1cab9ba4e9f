"""What the events of a session add up to."""

from dataclasses import dataclass, field

from ..llm.messages import Message, Usage
from . import events


@dataclass
class State:
    messages: list[Message] = field(default_factory=list[Message])
    selection: tuple[str, ...] = ()
    queue: tuple[str, ...] = ()
    usage: Usage = field(default_factory=Usage)
    context_tokens: int = 0
    context_window: int | None = None
    in_turn: bool = False
    streamed: list[events.Streamed] = field(default_factory=list[events.Streamed])
    # Held until the next request, so that nothing comes between a tool call and its result.
    briefings: list[str] = field(default_factory=list[str])

    def apply(self, event: events.Event) -> None:
        match event:
            case events.Streamed():
                self.streamed.append(event)
            case events.Prompted():
                self.in_turn = True
                self.messages.append(Message("user", "\n\n".join([*self.briefings, event.text]), images=event.images))
                self.briefings = []
            case events.Briefed():
                self.briefings.append(event.text)
            case events.Requested():
                self.messages = self.history()
                self.briefings = []
                self.context_tokens, self.context_window = event.estimated_tokens, event.context_window
            case events.Retrying():
                self.streamed = []
            case events.Replied():
                self.streamed = []
                self.messages.append(event.message)
                self.usage += event.usage
                self.context_tokens = event.usage.input_tokens + event.usage.output_tokens or self.context_tokens
            case events.ToolFinished():
                self.messages.append(Message("tool", event.output, tool_call_id=event.call_id))
            case events.Compacted():
                self.messages = [Message("user", event.summary), *self.messages[event.replaced :]]
                self.usage += event.usage
                self.context_tokens = 0
            case events.Ranked() | events.Drafted():
                self.usage += event.usage
            case events.Selected():
                self.selection = event.paths
            case events.Queued():
                self.queue = event.prompts
            case events.TurnEnded():
                self.in_turn = False
            case _:
                pass

    def history(self) -> list[Message]:
        """The conversation as the next request tells it."""
        said = self.briefings
        return [*self.messages, Message("user", "\n\n".join(said))] if said else self.messages
