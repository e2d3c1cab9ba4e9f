"""What the agent can be asked to be."""

from .ask_user import ask_user
from .file_tools import EDITING, READING
from .healing import format_changes, heal_changes, heal_project
from .loop import converse
from .run_tool import run
from .turn import Mode

_TOOLS = (*READING, *EDITING, run, ask_user)

MODES = {
    mode.name: mode
    for mode in (
        Mode("improve", _TOOLS, (converse, format_changes, heal_changes)),
        Mode("heal", _TOOLS, (heal_project,)),
    )
}
