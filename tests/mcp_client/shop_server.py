"""A real SDK server. Run as a program, it speaks over stdio."""

import asyncio
import json
import os
import subprocess
import sys

from mcp.server import MCPServer
from mcp.types import ToolAnnotations


def shop():
    server = MCPServer("shop", log_level="CRITICAL")

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def echo(text: str, times: int = 1) -> str:
        """Says it back."""
        return text * times

    @server.tool(name="orders.cancel")
    def cancel() -> str:
        raise ValueError("no such order")

    @server.tool()
    async def hang() -> str:
        await asyncio.Event().wait()

    return server


if __name__ == "__main__":
    server = shop()
    helper = subprocess.Popen(["sleep", "300"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)

    @server.tool()
    def about() -> str:
        return json.dumps({"pids": [os.getpid(), helper.pid], "env": dict(os.environ), "cwd": os.path.realpath(".")})

    @server.tool()
    def die() -> str:
        os._exit(1)

    print("chatter on stderr", file=sys.stderr, flush=True)
    print("a banner that is not JSON", flush=True)
    server.run()
