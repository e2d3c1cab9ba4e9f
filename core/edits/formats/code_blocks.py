"""Fenced blocks: a wrapper around other edits, a whole file, or mere illustration."""

import re

from ..edit import Edit, Write, cut_off, joined
from .cursor import Cursor, Fence
from .envelope import opens_envelope
from .labels import in_fence_info, label, mentions
from .search_replace import OPENING
from .tool_calls import opens_call
from .unified import opens_diff

_SHELLS = ("bash", "sh", "shell", "zsh", "console", "terminal", "powershell", "cmd", "shell-session", "output")
_SCRIPTS = re.compile(r"\.(sh|bash|zsh|ps1|bat|cmd|env)$|(^|/)\.?[\w-]+$")
_NESTING_FILES = (".md", ".mdx", ".markdown")
_CREATES = re.compile(r"\b(create|new file|save (this|it|the following)|(file|module) (called|named))\b", re.IGNORECASE)
_CHANGES = re.compile(
    r"\b(updated?|change|replace|add|modif(y|ied)|rewrit\w+|fixed|corrected|revised|complete|full|new version)\b",
    re.IGNORECASE,
)
_ILLUSTRATES = re.compile(r"\b(example|currently|current|original|before|usage|output|run|error)\b", re.IGNORECASE)


def read_code_block(cursor: Cursor) -> list[Edit] | None:
    fence = Fence.of(cursor.peek())
    if fence is None:
        return None
    cursor.take()
    if cursor.fence and not fence.info:
        cursor.fence = None
        return []
    cursor.label = in_fence_info(fence.info) or cursor.label
    end = _closing(cursor, fence)
    if _wraps_edits(cursor, fence, end):
        cursor.fence = fence
        return []
    body = [line.removeprefix(fence.indent) for line in cursor.lines[cursor.at : end]]
    write = _whole_file(cursor, fence, body)
    cursor.at, cursor.fence, cursor.label, cursor.prose = end + 1, None, "", ""
    if write is None:
        return []
    return [write if end < len(cursor.lines) else cut_off(write.path)]


def _closing(cursor: Cursor, fence: Fence) -> int:
    """The line that closes the fence, or the end of the reply. A fence with a language opens a nested block."""
    depth = 0
    markdown = cursor.label.endswith(_NESTING_FILES) or fence.language in ("md", "markdown")
    for index in range(cursor.at, len(cursor.lines)):
        line = cursor.lines[index]
        inner = Fence.of(line)
        if index - cursor.at < 3 and OPENING.fullmatch(line[:300]):
            return index + 1
        if inner is None or not inner.marks.startswith(fence.marks) or inner.indent > fence.indent:
            continue
        if inner.info or (markdown and not depth and len(fence.marks) == 3 and _opens_bare_block(cursor.lines, index)):
            depth += 1
        elif depth:
            depth -= 1
        else:
            return index
    return len(cursor.lines)


def _opens_bare_block(lines: list[str], index: int) -> bool:
    """In Markdown, a bare fence after a blank line or a colon, with text right below, opens rather than closes."""
    above, below = lines[index - 1].strip(), lines[index + 1].strip() if index + 1 < len(lines) else ""
    return bool(below) and not label(below) and (not above or above.endswith(":") or above.startswith("#"))


def _wraps_edits(cursor: Cursor, fence: Fence, end: int) -> bool:
    if cursor.label.endswith((".patch", ".diff")):
        return False
    if fence.language in ("diff", "patch", "udiff"):
        return True
    # A document may well quote edits, further down.
    reach = min(end - cursor.at, 3) if cursor.label.endswith((*_NESTING_FILES, ".rst", ".txt")) else end - cursor.at
    for ahead in range(reach):
        line = cursor.peek(ahead).removeprefix(fence.indent)
        if OPENING.fullmatch(line[:300]) or opens_envelope(line) or opens_diff(line, cursor.peek(ahead + 1).lstrip()):
            return True
    return not cursor.label.endswith(".json") and opens_call(cursor)


def _whole_file(cursor: Cursor, fence: Fence, body: list[str]) -> Write | None:
    path = cursor.label
    first = body[0].strip() if body else ""
    if (named := label(first)) and (
        named == first or (not path and re.match(r"#|//|<!--|/\*", first) and first[1] != "!")
    ):
        is_text = fence.language in ("", "text", "txt") and named == first
        if not (is_text and (path or len(body) < 2 or label(body[1]))) and fence.language not in _SHELLS:
            path, body = named, body[1:]
    if path:
        runs = fence.language in _SHELLS and not _SCRIPTS.search(path)
        return None if runs else Write(path, joined(body), "shows")
    names = list(dict.fromkeys(mentions(cursor.prose)))
    if len(names) != 1 or (not cursor.prose.rstrip("*").endswith(":") and not cursor.prose.startswith(("#", "**"))):
        return None
    words = cursor.prose.replace(names[0], "")
    if _ILLUSTRATES.search(words) or (fence.language in _SHELLS and not names[0].endswith(".sh")):
        return None
    if _CREATES.search(words) or cursor.prose.startswith("#"):
        return Write(names[0], joined(body), "shows")
    return Write(names[0], joined(body), "mentions") if _CHANGES.search(words) else None
