import re
from pathlib import Path

from agent_tui.core.agent import toolbox
from agent_tui.core.agent.agent import Agent
from support.model_server import Say, call

MANUAL = Path(__file__).parents[2] / "docs/mcp.md"


async def test_the_manuals_plug_in_is_found_and_used(desk, server, gateway, tmp_path, monkeypatch, request):
    info = tmp_path / "site/word_tools-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: word-tools\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[agent_tui.tools]\nwords = word_tools:tools\n")
    (info.parent / "word_tools.py").write_text(re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1])
    monkeypatch.syspath_prepend(info.parent)
    toolbox.sources.cache_clear()
    request.addfinalizer(toolbox.sources.cache_clear)

    server.script(Say(calls=[call("count_words", text="one two three")]), "Done")
    agent = Agent(desk(models=gateway, model="openai/scripted", api_base=server.url).bench)
    agent.send("Go")
    assert (await agent.wait()).outcome == "done"
    assert [each["content"] for each in server.requests[-1]["messages"] if each["role"] == "tool"] == ["3"]
