"""The tool with which the model hands a question to the person."""

from ..session.events import Question
from .tool import Result, tool
from .turn import Turn


@tool("ask")
async def ask_user(turn: Turn, question: str, options: tuple[str, ...] = ()) -> Result:
    """Ask when the request is vague or contradicts itself. Say what is at stake, and offer concrete options."""
    turn.questions.append(Question(question, options))
    return Result("The user's answer follows in their next message.", "waiting for your answer")
