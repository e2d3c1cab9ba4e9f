"""Fenced blocks: a wrapper around other edits, a whole file, or mere illustration."""

from collections.abc import Iterator

from ..edit import Edit, cut_off
from .cursor import Cursor, Fence
from .envelope import opens_envelope
from .labels import PROSE_FILES, in_fence_info, label
from .naming import SHELLS, whole_file
from .search_replace import OPENING
from .tool_calls import opens_call
from .unified import opens_diff

_NESTING_FILES = (".md", ".mdx", ".markdown")


def read_code_block(cursor: Cursor) -> list[Edit] | None:
    fence = Fence.of(cursor.peek())
    if fence is None:
        return None
    cursor.take()
    if cursor.fence and not fence.info:
        cursor.fence = None
        return []
    cursor.label = in_fence_info(fence.info) or cursor.label
    body: list[str] = []
    for line in _body(cursor, fence):
        if _opens_edit(cursor, fence, len(body)):
            cursor.fence = fence
            return []
        body.append(line.removeprefix(fence.indent))
    end = cursor.at + len(body)
    write = whole_file(cursor, fence, body)
    cursor.at, cursor.fence, cursor.label, cursor.prose = end + 1, None, "", ""
    if write is None:
        return []
    return [write if end < len(cursor.lines) else cut_off(write.path)]


def _body(cursor: Cursor, fence: Fence) -> Iterator[str]:
    """The lines up to the closing fence, or the end of the reply. A fence with a language opens a nested block."""
    depth = 0
    markdown = cursor.label.endswith(_NESTING_FILES) or fence.language in ("md", "markdown")
    for index in range(cursor.at, len(cursor.lines)):
        line = cursor.lines[index]
        inner = Fence.of(line)
        if inner and inner.marks.startswith(fence.marks) and inner.indent <= fence.indent:
            may_open = markdown and not depth and len(fence.marks) == 3
            depth += 1 if inner.info or (may_open and _opens_bare_block(cursor.lines, index)) else -1
        if depth < 0:
            return
        yield line


def _opens_bare_block(lines: list[str], index: int) -> bool:
    """In Markdown, a bare fence after a blank line or a colon, with text right below, opens rather than closes."""
    above, below = lines[index - 1].strip(), lines[index + 1].strip() if index + 1 < len(lines) else ""
    return bool(below) and not label(below) and (not above or above.endswith(":") or above.startswith("#"))


def _opens_edit(cursor: Cursor, fence: Fence, ahead: int) -> bool:
    """Whether this line of the block shows it to be a wrapper around edits."""
    name, line = cursor.label, cursor.peek(ahead).removeprefix(fence.indent)
    if name.endswith((".patch", ".diff")):
        return False
    is_call = not ahead and not name.endswith(".json") and opens_call(cursor)
    if is_call or fence.language in ("diff", "patch", "udiff"):
        return True
    # Further down, a document may well quote any edit, and a program a diff.
    is_document = name.endswith(PROSE_FILES)
    if OPENING.fullmatch(line[:300]):
        return ahead < 3 or not is_document
    if not (opens_envelope(line) or opens_diff(line, cursor.peek(ahead + 1).lstrip())):
        return False
    is_program = bool(name) and fence.language not in ("", *SHELLS)
    above = (cursor.peek(n) for n in range(min(ahead, 3)))
    return not (is_document or is_program) or all(label(text) or not text.strip() for text in above)
