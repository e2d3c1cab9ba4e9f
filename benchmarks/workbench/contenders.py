"""The programs that are timed, each set up to talk to the scripted server and to nothing else."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from support.terminal import AGENT_TUI

PEERS = ("aider", "vibe")

_BARE_APP = """
from textual.app import App
from textual.widgets import Footer, TextArea
class Bare(App):
    def compose(self):
        yield TextArea(placeholder="Ask")
        yield Footer()
Bare().run()
"""
_VIBE_SETTINGS = """
active_model = "scripted"
enable_telemetry = false
enable_update_checks = false
enable_auto_update = false
[[providers]]
name = "loopback"
api_base = "{url}/v1"
api_key_env_var = "OPENAI_API_KEY"
[[models]]
name = "scripted"
provider = "loopback"
alias = "scripted"
"""


@dataclass(frozen=True)
class Contender:
    name: str
    command: tuple[str, ...]
    prompt: str
    """What the screen shows once the program takes typing."""


BARE = Contender("bare Textual", (sys.executable, "-c", _BARE_APP), "Ask")


def ours(url: str) -> Contender:
    return Contender("agent-tui", (AGENT_TUI, "--model", "openai/scripted", "--api-base", url), "Ask")


def peers(url: str) -> list[Contender]:
    """Those that are on PATH."""
    found: list[Contender] = []
    if aider := shutil.which("aider"):
        variables = ("env", "LITELLM_LOCAL_MODEL_COST_MAP=True", f"OPENAI_API_BASE={url}/v1")
        quiet = ("--analytics-disable", "--no-check-update", "--no-show-release-notes", "--no-gitignore")
        found.append(Contender("aider", (*variables, aider, "--model", "openai/gpt-4o", *quiet), "\n>"))
    if vibe := shutil.which("vibe"):
        settings = Path(os.environ["HOME"], ".vibe", "config.toml")
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(_VIBE_SETTINGS.format(url=url))
        found.append(Contender("Vibe", (vibe, "--trust"), "\n>"))
    return found
