"""SEARCH/REPLACE blocks in their dialects."""

import re
from dataclasses import replace

from ..edit import Edit, Patch, Readings, Unreadable, cut_off
from .cursor import Cursor, Fence
from .labels import PROSE_FILES, label

OPENING = re.compile(r"(\s*)(?:<diff>)?(?:<{3,}|-{3,}) ?(?:SEARCH|ORIGINAL)>?(?:[ :]+(\S.*?))?\s*", re.IGNORECASE)
_CLOSING = re.compile(r"\s*(?:>{3,}|\+{3,}|<{3,}|={3,}) ?(?:REPLACE|UPDATED)\s*(?:(`{3,})|</diff>)?\s*", re.IGNORECASE)
_BARE_CLOSING = re.compile(r"\s*>{5,9}\s*")
_DIVIDER = re.compile(r"={3,12}\s*")
_MAX_DIVIDERS = 20


def read_search_replace(cursor: Cursor) -> list[Edit] | None:
    opening = OPENING.fullmatch(cursor.peek()[:300])
    named = opening and opening[2] and label(opening[2])
    if not opening or (opening[2] and not named) or (cursor.peek().lstrip()[0] == "-" and "SEARCH" not in opening[0]):
        return None
    cursor.take()
    path = named or cursor.label or cursor.previous
    body = _body(cursor, prose=(path or "".join(cursor.mentions[-1:])).endswith(PROSE_FILES))
    if body is None:
        return [cut_off(path)]
    body = [line.removeprefix(opening[1]) for line in body]
    line = None
    if len(body) > 1 and (numbered := re.fullmatch(r":start_line:\s*(\d{1,9})", body[0])) and body[1].startswith("---"):
        line, body = int(numbered[1]) - 1, body[2:]
    dividers = _dividers(body)
    if not dividers:
        return [Unreadable(path, "A block has no ======= line between its two halves.", "Send it again.")]
    readings = (_patch(path, body[:at], body[at + 1 :]) for at in reversed(dividers[:_MAX_DIVIDERS]))
    patches = tuple(replace(patch, line=line, mentions=tuple(cursor.mentions)) for patch in readings)
    return [patches[0] if len(patches) == 1 else Readings(path, patches)]


def _body(cursor: Cursor, *, prose: bool) -> list[str] | None:
    """The lines between the markers. None if nothing shows that the block is complete."""
    start = cursor.at
    while not cursor.done and not OPENING.fullmatch(cursor.peek()[:300]):
        if closing := _CLOSING.fullmatch(cursor.take()[:300]):
            cursor.fence = None if closing[1] else cursor.fence
            return _without_last_divider(cursor.lines[start : cursor.at - 1], prose=prose)
    body = cursor.lines[start : cursor.at]
    dividers = _dividers(body)
    for end in range(dividers[0] + 1, len(body)) if dividers else ():
        closes_fence = cursor.fence and cursor.fence.is_closed_by(body[end]) and not prose
        if closes_fence or _BARE_CLOSING.fullmatch(body[end]):
            cursor.at = start + end + (not closes_fence)
            return _without_last_divider(body[:end], prose=prose)
        if Fence.of(body[end]):
            break
    return None


def _without_last_divider(body: list[str], *, prose: bool) -> list[str]:
    """Models sometimes close a block with a second divider."""
    dividers = _dividers(body)
    conflict = any(line.startswith("<<<<<<<") for line in body)
    return body[:-1] if len(dividers) == 2 and dividers[-1] == len(body) - 1 and not (prose or conflict) else body


def _dividers(body: list[str]) -> list[int]:
    proper = [index for index, line in enumerate(body) if line.rstrip() == "======="]
    return proper or [index for index, line in enumerate(body) if _DIVIDER.fullmatch(line.lstrip())]


def _patch(path: str, old: list[str], new: list[str]) -> Patch:
    if not path.endswith(PROSE_FILES):
        old, new = _without_stray_fences(old), _without_stray_fences(new)
    # An empty search adds to the end of the file, or creates it.
    return replace(Patch.between(path, old, new), at_end=not old)


def _without_stray_fences(lines: list[str]) -> list[str]:
    """A half may be wrapped in a fence of its own, or the block's fence may close too early."""
    fences = [index for index, line in enumerate(lines) if line.startswith("```") and Fence.of(line)]
    return [line for line in lines if not line.startswith("```")] if set(fences) <= {0, len(lines) - 1} else lines
