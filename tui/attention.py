"""Telling someone who has looked away that the workbench needs them."""

import asyncio
import shutil
from contextlib import suppress

from textual.dom import DOMNode

from .reporting import app_of

LONG_TURN = 20


async def call_for_attention(node: DOMNode, words: str) -> None:
    """`words` are ours, never the model's: they reach a script and other people's eyes."""
    app_of(node).bell()
    commands = (("notify-send", "agent-tui", words), ("osascript", "-e", f'display notification "{words}"'))
    if command := next((each for each in commands if shutil.which(each[0])), None):
        with suppress(OSError):
            quiet = asyncio.subprocess.DEVNULL
            await (await asyncio.create_subprocess_exec(*command, stdin=quiet, stdout=quiet, stderr=quiet)).wait()
