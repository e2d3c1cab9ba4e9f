import os
import sys
from pathlib import Path

import pytest

from agent_tui.core.agent.agent import Agent
from agent_tui.core.settings import Settings
from agent_tui.core.workbench import Workbench
from agent_tui.memory.disk import DiskMemory
from support.programs import require


@pytest.fixture
def tools(monkeypatch):
    """Commands in the sandbox find the pytest and ruff that these tests run with."""
    require("bwrap")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return {"sandbox": "bubblewrap", "readable": (sys.prefix,), "variables": ("PYTEST_DISABLE_PLUGIN_AUTOLOAD",)}


@pytest.fixture
async def open_bench(workspace, tools):
    opened = []

    def open_one(models=None, **given):
        memory, project = DiskMemory(), workspace.project
        settings = Settings(**tools | given)
        opened.append(Workbench.open(project, settings, models, memory.create(project), memory.journal(project)))
        return opened[-1]

    yield open_one
    for bench in opened:
        await bench.aclose()


@pytest.fixture
def turn(open_bench, server, gateway):
    """One whole turn with exactly these replies. Gives the workbench and how the turn ended."""

    async def taken(*replies, mode="improve", approve=None, **settings):
        server.script(*replies)
        bench = open_bench(gateway, **{"model": "openai/scripted", "api_base": server.url, "retries": 0} | settings)
        bench.approve = approve or bench.approve
        agent = Agent(bench)
        agent.send("Go", mode=mode)
        ending = await agent.wait()
        assert not server.replies and "no reply left" not in ending.cause, ending
        return bench, ending

    return taken
