"""Keeps keys out of the gateway's messages and log: providers like to quote them back."""

import logging
import os
import re

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_IN_ADDRESS = re.compile(r"(?<=://)[^/\s@]+(?=@)|(?<=[?&]key=)[^&\s'\"]+")
_SHORTEST = 8  # Anything shorter is a placeholder such as "none", and hiding it would garble ordinary words.

_given: set[str] = set()


def remember(key: str | None) -> None:
    _given.add((key or "").strip())


def hide(text: str) -> str:
    keys = _given | {value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name)}
    for key in sorted(keys, key=len, reverse=True):
        if len(key) >= _SHORTEST:
            text = text.replace(key, "[hidden]")
    return _IN_ADDRESS.sub("[hidden]", text)


class SecretFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return hide(super().format(record))
