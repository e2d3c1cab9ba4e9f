"""File names in a reply's prose, headings and fences."""

import re

from ...files.language import language_of

PROSE_FILES = (".md", ".mdx", ".markdown", ".rst", ".txt")
_BARE_NAMES = re.compile(
    r"(Docker|Make|Gem|Rake|Proc|Just|Jenkins|Vagrant|Pip|Container|Brew)file|LICEN[CS]E|README|CODEOWNERS"
)
_NAME = re.compile(r"(?:[A-Za-z]:[\\/])?[\w@$+~=,.\-/\\\[\]()' ]+")
_EXTENSION = re.compile(r"\.[A-Za-z][\w+-]{0,14}$|\.\d[a-z]\w*$")
_LEAD = re.compile(
    r"(?:#+\s+|[-*>]\s+|[-=]{3,}\s+|\d+[.)]\s+|//\s*|<!--\s*|/\*\s*|#(?=\s*file))*[*_]*"
    r"(?:(?:(?:new|updated|modified|create|edit|update)\s+)?(?:file(?:\s?(?:name|path))?|path)[*_]*\s*[:=][*_]*\s*)?",
    re.IGNORECASE,
)
_TRAIL = re.compile(
    r"\s\((?:new|updated|modified|complete|full|rewritten)[\w ]*\)|\s*(?:-->|\*/)$|\s[-=]{3,}$", re.IGNORECASE
)
_TAG = re.compile(r"<(?:file_?)?path>(.+)</(?:file_?)?path>|<\w+ (?:path|name|file)=\"(.+?)\"[^<>]*>")
_MENTION = re.compile(r"`([^`\n]+)`|\*\*([^*`\n]+)\*\*|([\w@./\\\[\]-]+)")
_PRODUCT = re.compile(r"(Node|Next|Nuxt|Nest|Vue|React|Express|Three|D3|Angular|Ember)\.js|(ASP|VB)?\.NET")
_SPACED_FOLDER = re.compile(r"(?!(?:in|to|for|from|and|then|see|open|edit|update|create|file) )[a-z]\w* \w+/\S+$")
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
        if not (marked or "/" in name.partition(" ")[0] or _SPACED_FOLDER.match(name)):
            return None
    return name if is_path(name) else None


def is_path(name: str) -> bool:
    if not _NAME.fullmatch(name) or _PRODUCT.fullmatch(name) or name.endswith(")") or re.search(r"\.\w+\(", name):
        return False
    base = re.split(r"[/\\]", name)[-1]
    return bool(
        _EXTENSION.search(base) or _BARE_NAMES.fullmatch(base) or ("/" in name and re.fullmatch(r"[\w-]+", base))
    )


def is_surely_a_file(name: str) -> bool:
    """Unlike `user.name` or `Input/Output`, which have the form of a path too."""
    base = name.rpartition("/")[2]
    known = language_of(name) != language_of("") or _BARE_NAMES.fullmatch(base) or base.startswith(".")
    return bool(known or ("/" in name and ("." in base or name.islower())))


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
