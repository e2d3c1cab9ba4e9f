"""The /commands. Importing a module of them registers them."""

from . import basic, memory, modes, publishing, running
from .registry import COMMANDS, run_command, summaries

__all__ = ["COMMANDS", "basic", "memory", "modes", "publishing", "run_command", "running", "summaries"]
