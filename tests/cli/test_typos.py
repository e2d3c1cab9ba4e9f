from agent_tui.cli.main import main


def test_a_mistyped_command_is_named(workspace, monkeypatch, capsys):
    monkeypatch.chdir(workspace.root)
    assert main(["rnu", "Add a test"]) == 2
    assert "Did you mean run?" in capsys.readouterr().err
