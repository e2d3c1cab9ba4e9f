"""The examples of docs/python-api.md, run in order as one program."""

import os
import subprocess
import sys

from support.model_server import Say, call
from support.plug_ins import examples

LIGHT = "import sys, agent_tui.api.plugins; assert not {'litellm', 'textual'} & sys.modules.keys()"


def test_the_examples_run_and_load_neither_litellm_nor_textual(workspace, server):
    workspace.write("tax.py", "RATE = 5\n")
    server.script(Say(calls=[call("edit_file", path="tax.py", old="5", new="7")]), "Raised it.")
    settings = {"MODEL": "openai/scripted", "API_BASE": server.url, "SANDBOX": "none", "TEST": "grep 7 tax.py"}
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", "\n".join([*examples("python-api.md"), LIGHT])],
        cwd=workspace.root,
        env=os.environ | {f"AGENT_TUI_{name}": value for name, value in settings.items()},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert workspace.read("tax.py") == "RATE = 7\n"
    for printed in ("turn_ended\nRaised it. diff --git", "Raise the rate to 7 [['tax.py']]", "No edit was found"):
        assert printed in done.stdout
