"""Files as each version of the formats stored them. Never rewrite a sample: add a folder for a new version."""

import json
import shutil
from pathlib import Path

import pytest

from agent_tui.core.files.selection import load_selection
from agent_tui.core.folders import config_folder, project_folder
from agent_tui.core.llm.keys import stored_key
from agent_tui.core.llm.messages import Usage
from agent_tui.core.session import events
from agent_tui.core.session.narration import transcript
from agent_tui.core.settings import Settings, load_settings
from agent_tui.memory.disk import DiskMemory
from support.reviewing import LINES, open_review, shout

SAMPLES = Path(__file__).with_name("v1")


@pytest.fixture(autouse=True)
def installed(workspace):
    shutil.copytree(SAMPLES / "project", project_folder(workspace.root))
    shutil.copytree(SAMPLES / "config", config_folder())
    workspace.write("a.txt", shout(LINES, 3))


def test_session(workspace):
    session, _ = open_review(workspace.project, resume=True)
    state = session.state
    assert [event.text for event in session.events if isinstance(event, events.Notice)] == ["Hello"]
    assert [message.role for message in state.messages] == ["user", "assistant", "tool", "user", "assistant"]
    assert (state.messages[1].tool_calls[0].name, state.messages[-1].text) == ("read_file", "Half a")
    assert (state.selection, state.queue, state.usage) == (("a.txt",), ("And then?",), Usage(100, 20, 10, 0.01))


def test_checkpoint(workspace):
    _, review = open_review(workspace.project, resume=True)
    assert [(hunk.place, hunk.decision, hunk.comment, hunk.has("syntax")) for hunk in review.proposal.hunks] == [
        ("a.txt:12", "accepted", "", False),
        ("a.txt:25", "pending", "Why?", False),
        ("b.py", "pending", "", True),
    ]
    assert [each.kind for each in review.proposal.unplaced] == ["missing"]
    review.write()
    assert workspace.read("a.txt") == shout(LINES, 3, 12)


def test_journal(workspace):
    open_review(workspace.project)[1].take_back("undo")
    assert workspace.files() == {"a.txt": LINES.encode(), "old.txt": b"caf\xe9\r\n"}


def test_selection(workspace):
    assert load_selection(DiskMemory().selection_file(workspace.project), workspace.project) == (["a.txt"], [])


def test_unsent_message(workspace):
    assert DiskMemory().unsent(workspace.project).read() == "Half a thöught\nand more"


def test_settings_and_trust(workspace):
    workspace.write(".agent-tui.toml", "max_steps = 7\n")
    assert load_settings(workspace.root).settings == Settings(model="openai/scripted", theme="light", max_steps=7)


def test_keys():
    assert stored_key("openai") == "made-up"


def test_commands_and_checks():
    stored = [events.decode(line) for line in (SAMPLES / "events/checks.jsonl").read_bytes().splitlines()]
    assert list(transcript(stored)) == [
        "- ✗ $ make test  exit 2  1.0s",
        "- ✗ checks on 2 hunks  1 failed",
        "- ✗ traced the failure to 1 hunk  3 runs",
    ]
    assert stored[2].blocks and stored[2].findings == (events.Finding("test_vat", "assert 1 == 2", "test_tax.py", 4),)


def test_every_kind_of_event_has_a_sample_that_opens_whole():
    lines = [line for file in SAMPLES.rglob("*.jsonl") for line in file.read_bytes().splitlines() if line]
    stored = [(record, events.decode(line)) for line in lines if (record := json.loads(line))["type"] != "session"]
    assert {type(event) for _, event in stored} == set(events.Event.__subclasses__())
    for record, event in stored:
        assert record.keys() <= json.loads(events.encode(event)).keys()
