"""`agent-tui mcp`: an MCP server on stdin and stdout."""

import asyncio
from argparse import ArgumentParser, Namespace
from contextlib import aclosing
from pathlib import Path

from ..core.files import Project
from .options import add_model_flags, current_project, setting_flags

EXAMPLES = """
  {"mcpServers": {"agent-tui": {"command": "agent-tui", "args": ["mcp", "/path/to/project"]}}}"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", nargs="?", type=Path, help="the project's folder (default: this one)")
    add_model_flags(parser)


def main(options: Namespace) -> int:
    asyncio.run(_serve(Project.find(options.path) if options.path else current_project(), options))
    return 0


async def _serve(project: Project, options: Namespace) -> None:
    from ..core.llm.gateway import Gateway
    from ..core.review.writer import Writer
    from ..core.settings import load_settings
    from ..core.workbench import Workbench
    from ..memory.disk import DiskMemory
    from ..service.mcp_server import mcp_server

    settings, memory = load_settings(project.root, setting_flags(options)).settings, DiskMemory()
    gateway, journal = Gateway(), memory.journal(project)  # The gateway starts only if a plan is asked for.
    try:
        async with aclosing(Workbench.open(project, settings, gateway, memory.create(project), journal)) as bench:
            await mcp_server(bench, Writer(project, journal)).run_stdio_async()
    finally:
        await gateway.close()
