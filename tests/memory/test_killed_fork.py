import subprocess
import sys

import pytest

from agent_tui.core.session.events import Prompted
from agent_tui.core.session.session import Session
from agent_tui.memory.disk import DiskMemory

DIES_BEFORE_THE_EVENTS_ARE_IN_PLACE = """
import os, sys
from agent_tui.core.files import Project
from agent_tui.memory.disk import DiskMemory
sys.addaudithook(lambda name, given: name == "os.rename" and str(given[1]).endswith("events.jsonl") and os._exit(9))
DiskMemory().open(Project(sys.argv[1]), fork=True)
"""


@pytest.mark.parametrize(("purges", "copies"), [(True, 0), (False, 2)])
def test_what_a_killed_fork_left_goes_with_the_next_fork_or_purge(workspace, purges, copies):
    memory, project = DiskMemory(), workspace.project
    session = Session(memory.create(project))
    session.emit(Prompted("Go"))
    blob = session.log.put_blob(b"private code")
    session.log.close()
    assert subprocess.run([sys.executable, "-c", DIES_BEFORE_THE_EVENTS_ARE_IN_PLACE, project.root]).returncode == 9
    [stored] = memory.sessions()
    assert len(list(memory.folder.rglob(blob))) == 2
    memory.purge(stored) if purges else memory.open(project, fork=True).close()
    assert len(list(memory.folder.rglob(blob))) == copies
