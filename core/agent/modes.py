"""What the agent can be asked to be."""

from .ask_user import ask_user
from .file_tools import EDITING, READING
from .loop import converse
from .run_tool import run
from .turn import Mode

MODES = {mode.name: mode for mode in (Mode("improve", (*READING, *EDITING, run, ask_user), (converse,)),)}
