"""Which file a plain code block holds, if it holds one."""

import re

from ...files.language import language_of
from ..edit import Write, joined
from .cursor import Cursor, Fence
from .labels import is_surely_a_file, label, mentions

SHELLS = ("bash", "sh", "shell", "zsh", "console", "terminal", "powershell", "cmd", "shell-session", "output")
_PROGRAMS = ("python", "javascript", "typescript", "ruby", "go", "rust", "java", "csharp")
_FAMILIES = {"jsx": "javascript", "tsx": "typescript"}
_SCRIPTS = re.compile(r"\.(sh|bash|zsh|ps1|bat|cmd|env)$|(^|/)\.?[\w-]+$")
_CREATES = re.compile(r"\b(create|new file|save (this|it|the following)|(file|module) (called|named))\b")
_REWRITES = re.compile(r"\b(updated|replace|modified|rewrit\w+|fixed|corrected|revised|complete|full|new version)\b")
_CHANGES = re.compile(r"\b(update|change|add|modify|refactored|here is|here['’]s)\b")
_ILLUSTRATES = re.compile(r"\b(example|usage|output|you can)\b")
_LOOKS_BACK = re.compile(r"\b(currently|current|original|old|before|run|error|problem)\b")


def whole_file(cursor: Cursor, fence: Fence, body: list[str]) -> Write | None:
    path, caption = cursor.label, ""
    if named := _named_by_first_line(path, fence, body):
        path, caption, body = named, body[0], body[1:]
    if not path:
        return _introduced(cursor, fence, joined(body))
    if fence.language in SHELLS and not _SCRIPTS.search(path):
        return None
    # A heading such as `user.save` over a program names no file, unless the project has one of that name.
    doubtful = not is_surely_a_file(path) and _language(fence) in _PROGRAMS
    return Write(path, joined(body), "mentions" if doubtful else "shows", caption)


def _named_by_first_line(path: str, fence: Fence, body: list[str]) -> str | None:
    first = body[0].strip() if body else ""
    named = label(first)
    if not named or fence.language in SHELLS:
        return None
    if path:
        return path if first == path else None
    if named == first:
        is_listing = fence.language in ("", "text", "txt") and len(body) > 1 and label(body[1])
        return named if len(body) > 1 and not is_listing and is_surely_a_file(named) else None
    return named if re.match(r"#(?!!)|//|<!--|/\*", first) and is_surely_a_file(named) else None


def _introduced(cursor: Cursor, fence: Fence, content: str) -> Write | None:
    """By the sentence above it."""
    prose = cursor.prose
    names = list(dict.fromkeys(mentions(prose)))
    names = list(filter(is_surely_a_file, names)) or ([] if cursor.heading else names)
    words = (prose.replace(names[0], "") if names else prose).lower()
    if _ILLUSTRATES.search(words) or (_LOOKS_BACK.search(words) and not _REWRITES.search(words)):
        return None
    if not names and _suits(fence, cursor.heading):
        is_new = _CREATES.search(words) or words.startswith(("this ", "a "))
        return Write(cursor.heading, content, "shows" if is_new else "mentions")
    if len(names) != 1 or (fence.language in SHELLS and not names[0].endswith(".sh")):
        return None
    [name] = names
    is_title = prose.startswith(("#", f"**{name}**", f"**`{name}`**"))
    leads_in = prose.rstrip("*`").endswith((":", name)) or prose.startswith("**")
    if is_title or (leads_in and _CREATES.search(words)):
        return Write(name, content, "shows" if is_surely_a_file(name) else "mentions")
    changes = _REWRITES.search(words) or (leads_in and _CHANGES.search(words))
    return Write(name, content, "mentions") if changes and (leads_in or _suits(fence, name)) else None


def _suits(fence: Fence, path: str) -> bool:
    given, real = (_FAMILIES.get(language, language) for language in (_language(fence), language_of(path)))
    return given == real != language_of("")


def _language(fence: Fence) -> str:
    """A fence gives a language by its name or by its extension."""
    by_extension = language_of(f"file.{fence.language}")
    return fence.language if by_extension == language_of("") else by_extension
