"""`agent-tui demo`: a tour that needs no key and no network."""

from argparse import Namespace

from .app import require_terminal
from .options import add_setting_flags, setting_flags
from .parser import Parser

EXAMPLES = """
  agent-tui demo   # review, test, write and undo, on a scratch project
  agent-tui demo --sandbox docker"""


def add_arguments(parser: Parser) -> None:
    add_setting_flags(parser, "sandbox")


def main(options: Namespace) -> int:
    require_terminal()
    from ..tui.demo.tour import run_tour

    return run_tour(setting_flags(options))
