import pytest

from agent_tui.cli.commands import COMMANDS, parser_for

TAKING_A_SANDBOX = [
    parser.prog.split()[1:]
    for name in (None, *COMMANDS)
    for parser in parser_for(name).family()
    if any(argument.dest == "sandbox" for argument in parser.arguments)
]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("rnu Go", "Did you mean run?"),
        ("help rnu", "Did you mean run?"),
        ("run --yse Go", "Did you mean --yes?"),
        ("sessions list --sinc 2026-01-01", "Did you mean --since?"),
        ("run Add a test", "Put quotes around a sentence"),
        ("--model x run Go", "run comes before any flag"),
        ("pr", "This needs TASK"),
        ("job", "This needs open or copy"),
        ("mcp gone", "gone does not exist"),
        ("apply --review --json", "takes neither"),
    ],
)
def test_a_slip_is_named(cli, line, words):
    done = cli(*line.split())
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr


@pytest.mark.parametrize("command", TAKING_A_SANDBOX, ids=" ".join)
def test_a_misspelt_sandbox_is_refused_at_once(cli, command):
    done = cli(*command, "--sandbox", "dokcer")
    assert done.returncode == 2 and "There is no sandbox dokcer" in done.stderr
