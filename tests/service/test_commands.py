import socket
import sys

import pytest

from agent_tui.cli.main import main

from .rig import JOBS, Client, Rig


@pytest.mark.parametrize("command", [["serve"], ["worker"], ["job", "open", "1"]])
def test_without_the_extra(command, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "dbos", None)
    assert main(command) == 2
    assert "pip install '.[service]'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["worker"], 2, "No model is set"),
        (["serve", "--allow-repo", "acme"], 2, "--allow-repo"),
        (["job", "copy", "1", "--database", "mysql://db.example/jobs"], 2, "no database address"),
        (["job", "copy", "1", "--database", "sqlite:///missing/jobs.sqlite"], 1, "cannot be used"),
        (["job", "copy", "1"], 1, "There is no job 1"),
    ],
)
def test_mistakes_are_explained(arguments, status, said, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(arguments) == status
    assert said in capsys.readouterr().err


def test_a_port_in_use(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--port", str(taken.getsockname()[1])]) == 1
    assert "Choose another" in capsys.readouterr().err


@pytest.mark.slow
def test_a_token_is_made_and_shown_once(tmp_path):
    with Rig(tmp_path, AGENT_TUI_TOKEN="") as rig:
        server = rig.start("serve", "--port", 0, "--no-worker")
        token = server.wait_for(r"its token is: (\S+)")
        assert server.url.startswith("http://127.0.0.1:")
        with Client(server.url, token) as client:
            assert client.get(JOBS).status_code == 200
            assert client.get(JOBS, headers={"Authorization": "Bearer"}).status_code == 401
        assert (server.stop(), server.said.count(token)) == (0, 1)
