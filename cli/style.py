"""Colour, for a terminal that wants it. It only ever repeats what a mark or a word says."""

import os
import re
from typing import TextIO

BOLD, DIM, RED, GREEN, YELLOW, CYAN = "1", "2", "31", "32", "33", "36"
_MARKS = {"✓": GREEN, "✗": RED, "!": YELLOW, "·": DIM}
_MARK = re.compile(f"^[{''.join(_MARKS)}](?= )", re.MULTILINE)
_DIFF_LINES = {"+": GREEN, "-": RED, "@": CYAN}


def takes_escapes(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM", "dumb") != "dumb"


def takes_colour(stream: TextIO) -> bool:
    return takes_escapes(stream) and not os.environ.get("NO_COLOR")


def paint(text: str, style: str) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if text and style else text


def paint_marks(text: str) -> str:
    return _MARK.sub(lambda mark: paint(mark[0], _MARKS[mark[0]]), text)


def paint_diff(text: str) -> str:
    def style(line: str) -> str:
        return BOLD if line.startswith(("diff ", "--- ", "+++ ")) else _DIFF_LINES.get(line[:1], "")

    return "\n".join(paint(line, style(line)) for line in text.split("\n"))
