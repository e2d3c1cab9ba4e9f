"""Files that a message names: `@path`, `@"path with spaces"`, or a bare path."""

import re
from contextlib import suppress

from ..errors import UserError
from ..files import FileView

_MENTION = re.compile(r'(?<![\w@])@"([^"\n]+)"|(?<![\w@])@(\S+)|([\w.\-/]+\.\w+)')
_MAX_LOOKED_UP = 200


def mentions(text: str, view: FileView, *, bare: bool = False) -> list[str]:
    """A `bare` path counts only for a model that cannot read the file by itself."""
    found: list[str] = []
    for quoted, marked, plain in list(dict.fromkeys(_MENTION.findall(text)))[:_MAX_LOOKED_UP]:
        name = quoted or marked or plain * bare
        for path in filter(None, (name, name.rstrip(".,;:!?)`'\""))):
            with suppress(UserError):
                if file := view.read(path):
                    found.append(file.path)
                    break
    return list(dict.fromkeys(found))
