"""`agent-tui demo`: a tour that needs no key and no network."""

from argparse import ArgumentParser, Namespace

from .app import require_terminal
from .options import setting_flags

EXAMPLES = """
  agent-tui demo                    review, test, write and undo, on a scratch project
  agent-tui demo --sandbox docker"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--sandbox", metavar="NAME", help="auto, bubblewrap, docker, seatbelt, or none for no isolation"
    )


def main(options: Namespace) -> int:
    require_terminal()
    from ..tui.demo.tour import run_tour

    return run_tour(setting_flags(options))
