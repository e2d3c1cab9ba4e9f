"""Finding the encoding in which a file's bytes survive a round trip."""

import codecs

BOM = "\ufeff"
_MARKED = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def detect_encoding(data: bytes) -> str | None:
    """None for a binary file."""
    for mark, encoding in _MARKED:
        if data.startswith(mark) and round_trips(data, encoding):
            return encoding
    if b"\0" in data:
        return None
    return next(encoding for encoding in ("utf-8", "cp1252", "latin-1") if round_trips(data, encoding))


def round_trips(data: bytes, encoding: str) -> bool:
    try:
        return data.decode(encoding).encode(encoding) == data
    except (UnicodeError, LookupError):
        return False
