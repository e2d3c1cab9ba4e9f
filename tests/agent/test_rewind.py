import pytest

from agent_tui.cli.main import main
from agent_tui.core.session.events import Prompted
from agent_tui.memory.disk import DiskMemory
from support.model_server import Say, call


@pytest.mark.parametrize(
    ("only", "prompts", "content"),
    [((), ["one"], "one\n"), (("--only", "chat"), ["one"], "two\n"), (("--only", "files"), ["one", "two"], "one\n")],
)
async def test_rewinding_keeps_the_original(start, server, workspace, monkeypatch, only, prompts, content):
    agent = start()
    review = agent.bench.review
    for word in ("one", "two"):
        server.script(Say(calls=[call("write_file", path="word.txt", content=f"{word}\n")]), "Done.")
        agent.send(word)
        await agent.wait()
        review.decide([hunk.id for hunk in review.proposal.hunks], "accepted")
        review.write()
    await agent.bench.aclose()
    monkeypatch.chdir(workspace.root)

    assert main(["sessions", "rewind", "--turn", "2", *only]) == 0

    sessions = DiskMemory().sessions(workspace.project)
    assert [[e.text for e in each.events() if isinstance(e, Prompted)] for each in sessions] == [
        prompts,
        ["one", "two"],
    ]
    assert workspace.read("word.txt") == content
