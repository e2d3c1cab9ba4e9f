import os
import time
from contextlib import closing

import pytest

from agent_tui.core.session.events import Prompted, ProposalChanged
from agent_tui.core.settings import Settings
from agent_tui.memory.disk import DiskMemory
from agent_tui.memory.retention import tidy


@pytest.fixture
def aged(store):
    def made(days, *events, header=b'"version":1'):
        log = store(Prompted("x" * 400_000), *events)
        path = log.folder / "events.jsonl"
        path.write_bytes(path.read_bytes().replace(b'"version":1', header))
        os.utime(path, (time.time() - days * 86_400,) * 2)
        return log.id

    return made


@pytest.mark.parametrize(
    ("limits", "left"), [({}, 4), ({"keep_days": 25}, 3), ({"keep_mb": 1}, 2), ({"keep_days": 5, "keep_mb": 1}, 1)]
)
def test_the_oldest_go_first(aged, limits, left):
    ids, memory = [aged(days) for days in (0, 10, 20, 30)], DiskMemory()
    assert tidy(memory, Settings(**limits), keep="") == 4 - left
    assert [session.id for session in memory.sessions()] == ids[:left]


def test_what_is_never_deleted(aged, workspace):
    memory = DiskMemory()
    named, busy, unwritten = aged(9), aged(9), aged(9, ProposalChanged("", 1, 1))
    newer = aged(9, header=b'"version":99')
    aged(9, ProposalChanged("", 1, 1), ProposalChanged("", 0, 0))
    with closing(memory.open(workspace.project, busy)):
        assert tidy(memory, Settings(keep_days=1, keep_mb=0.01), keep=named) == 1
    assert {session.id for session in memory.sessions()} == {named, busy, unwritten, newer}
