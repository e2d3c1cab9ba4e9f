"""The tools of a turn. Ours come through the same entry points as a plug-in's."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from ..session.events import Notice
from ..workbench import Workbench
from .ask_user import ask_user
from .file_tools import EDITING, READING
from .run_tool import run
from .tool import Tool
from .turn import Turn

ToolSource = Sequence[Tool] | Callable[[Workbench], Awaitable[Sequence[Tool]]]
"""What an entry point in the group `agent_tui.tools` names. The second form is ours alone, like the Workbench."""


async def basic_tools(_: Workbench) -> Sequence[Tool]:
    return (*READING, *EDITING, run, ask_user)


async def tools_for(turn: Turn) -> dict[str, Tool]:
    allowed = turn.bench.settings.tools
    offered = await asyncio.gather(*(_from(source, turn.bench) for source in sources()))
    usable = [
        tool
        for tools in offered
        for tool in tools
        if (turn.mode.edits or not tool.acts) and (allowed is None or tool.spec.name in allowed)
    ]
    return {tool.spec.name: tool for tool in (*usable, *turn.mode.tools)}


@cache
def sources() -> list[EntryPoint]:
    """In a fixed order, so that every request begins alike and a provider can cache it."""
    return sorted(entry_points(group="agent_tui.tools"), key=lambda source: source.name)


async def _from(source: EntryPoint, bench: Workbench) -> Sequence[Tool]:
    try:
        named: ToolSource = source.load()
        tools = await named(bench) if callable(named) else named
        if any(type(each) is not Tool for each in tools):
            raise TypeError(f"{source.value} is not a list of tools.")
        return tools
    except Exception as error:  # A broken plug-in must not stop the turn.
        bench.session.emit(Notice(f"The tools of {source.name} are left out: {error}", "warning"))
        return ()
