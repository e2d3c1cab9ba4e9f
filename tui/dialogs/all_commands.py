"""The palette: every pane and command, found by a few words."""

from typing import TYPE_CHECKING

from ..commands import COMMANDS, run_command, summaries
from ..keys import key_for
from .picker import Choice, Picker

if TYPE_CHECKING:
    from ..app import WorkbenchApp


async def pick_and_run(app: "WorkbenchApp") -> None:
    panes = {pane.id or "": pane.BORDER_TITLE.lower() for pane in app.panes}
    choices = [
        Choice(name, f"Go to {title}", key_for("back" if name == "chat" else name)) for name, title in panes.items()
    ]
    choices += [
        Choice(name, COMMANDS[name].usage if name in COMMANDS else name, summary)
        for name, summary in summaries(app).items()
    ]
    if not (chosen := await Picker("Commands", choices).answer(app)):
        return
    if chosen in panes:
        app.action_enter(chosen)
    elif chosen in COMMANDS and not COMMANDS[chosen].needs_words:
        await run_command(app, chosen)
    else:
        app.action_enter("chat")
        app.chat.prompt.put(f"{chosen} {app.chat.prompt.text}")
