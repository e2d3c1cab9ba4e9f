"""Files that no model, search or sandbox may see."""

import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

IGNORE_FILE = ".agent-tui-ignore"
_USUAL = re.compile(
    r"(?:^|/)(?:\.env(?:\.(?!example$|sample$|template$|dist$|defaults$)[^/]*)?|\.envrc|\.netrc|\.pypirc|\.pgpass"
    r"|\.git-credentials|id_(?:rsa|dsa|ecdsa|ed25519)|[^/]*\.(?:p12|pfx|jks|keystore|tfstate)|\.aws/credentials)$",
    re.IGNORECASE,
)


def secret_test(root: Path) -> Callable[[str], bool]:
    """The usual secret files, and whatever the project's ignore file names. Ask again to see a changed file."""
    try:
        status = (root / IGNORE_FILE).stat()
    except OSError:
        return _is_usual
    return _with_rules(root / IGNORE_FILE, (status.st_mtime_ns, status.st_size))


def _is_usual(path: str) -> bool:
    return _USUAL.search(path, max(path.rfind("/") - 5, 0)) is not None


@lru_cache(maxsize=16)
def _with_rules(file: Path, _stamp: tuple[int, int]) -> Callable[[str], bool]:
    from ..user_files import read_text
    from .listing import ignore_rules

    # A near miss must hide too much rather than too little, so neither letter case nor a backslash matters.
    rules = ignore_rules(re.sub(r"\\(?=[\w*])", "/", read_text(file).lower()))
    return lambda path: _is_usual(path) or rules.match_file(path.lower())
