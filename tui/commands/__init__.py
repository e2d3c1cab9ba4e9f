"""The /commands. Importing a module of them registers them."""

from . import basic, running
from .registry import COMMANDS, run_command

__all__ = ["COMMANDS", "basic", "run_command", "running"]
