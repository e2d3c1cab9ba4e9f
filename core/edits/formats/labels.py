"""File names in a reply's prose, headings and fences."""

import re

_BARE_NAMES = re.compile(
    r"(Docker|Make|Gem|Rake|Proc|Just|Jenkins|Vagrant|Pip|Container|Brew)file|LICEN[CS]E|README|CODEOWNERS"
)
_NAME = re.compile(r"(?:[A-Za-z]:[\\/])?[\w@$+~=,.\-/\\\[\]()' ]+")
_EXTENSION = re.compile(r"\.[A-Za-z][\w+-]{0,14}$|\.\d[a-z]\w*$")
_LEAD = re.compile(
    r"(?:#+\s+|[-*>]\s+|\d+[.)]\s+|//\s*|<!--\s*|/\*\s*|#(?=\s*file))*[*_]*"
    r"(?:(?:(?:new|updated|modified|create|edit|update)\s+)?(?:file(?:\s?(?:name|path))?|path)[*_]*\s*[:=][*_]*\s*)?",
    re.IGNORECASE,
)
_TRAIL = re.compile(r"\s\((?:new|updated|modified|complete|full|rewritten)[\w ]*\)|\s*(?:-->|\*/)$", re.IGNORECASE)
_TAG = re.compile(r"<(?:file_?)?path>(.+)</(?:file_?)?path>|<\w+ (?:path|name|file)=\"(.+?)\"[^<>]*>")
_MENTION = re.compile(r"`([^`\n]+)`|\*\*([^*`\n]+)\*\*|([\w@./\\\[\]-]+)")
_MAX_LINE = 500


def label(line: str) -> str | None:
    """The path, if the line is one and little else: bare, in bold or backticks, as a heading, in a tag."""
    text = line.strip()
    if len(text) > _MAX_LINE:
        return None
    if tag := _TAG.fullmatch(text):
        return (tag[1] or tag[2]).strip()
    lead = _LEAD.match(text)
    text = _TRAIL.sub("", text[len(lead[0].rstrip("*_")) :] if lead else text).rstrip(": ")
    name = text.strip("*`\"': ").replace("\\_", "_")
    if " " in name:
        # Without marks around it, only a folder before the first space tells a name from a sentence.
        marked = text.lstrip("*").startswith(("`", '"'))
        if not (
            marked or "/" in name.partition(" ")[0] or (name.count(" ") == 1 and name[0].islower() and "/" in name)
        ):
            return None
    return name if is_path(name) else None


def is_path(name: str) -> bool:
    if not _NAME.fullmatch(name) or name.endswith(")") or re.search(r"\.\w+\(", name):
        return False
    base = re.split(r"[/\\]", name)[-1]
    return bool(
        _EXTENSION.search(base) or _BARE_NAMES.fullmatch(base) or ("/" in name and re.fullmatch(r"[\w-]+", base))
    )


def mentions(line: str) -> list[str]:
    """What may be file names in a sentence."""
    names = (found[1] or found[2] or found[3].rstrip(".") for found in _MENTION.finditer(line[: 4 * _MAX_LINE]))
    return [name for name in names if is_path(name) and name not in ("e.g", "i.e")]


def in_fence_info(info: str) -> str | None:
    """As in ```python:src/a.py, ```src/a.py and ```js title="a.js"."""
    if named := re.search(r"""(?:title|file(?:name|path)?|path|name)=(?:"(.+?)"|'(.+?)'|(\S+))""", info[:_MAX_LINE]):
        return named[1] or named[2] or named[3]
    rest = re.sub(r"^[\w+#-]+(?::\s*|\s+)", "", info.strip())
    return label(rest)
