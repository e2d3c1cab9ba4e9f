"""Finding the encoding in which a file's bytes survive a round trip."""

import codecs
import re
from collections.abc import Iterator

BOM = "\ufeff"
_MARKED = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# Rarer code pages are left out: each one more makes a wrong guess likelier.
_LEGACY = ("cp1252", "cp1250", "cp1251", "koi8_r", "cp1253", "cp1254", "cp1255", "cp1256", "cp874")
_EAST_ASIAN = ("cp932", "euc_jp", "gb18030", "cp950", "cp949")
_SAMPLE_BYTES = 64 * 1024
_DECLARED = re.compile(rb"(?:.*\n)?[ \t]*#.*?coding[:=][ \t]*([-\w.]+)")  # As Python and Ruby read it.


def detect_encoding(data: bytes) -> str | None:
    """None for a binary file."""
    return next((encoding for encoding in _guesses(data) if round_trips(data, encoding)), None)


def is_damaged_utf8(data: bytes) -> bool:
    """Whether it is UTF-8 but for a few bytes, so that no one encoding is right for it."""
    text = data.decode(errors="replace")
    broken = text.count("\ufffd")
    return 0 < 2 * broken < len(text) - len(text.encode("ascii", "ignore"))


def round_trips(data: bytes, encoding: str) -> bool:
    try:
        return data.decode(encoding).encode(encoding) == data
    except (UnicodeError, LookupError):
        return False


def _guesses(data: bytes) -> Iterator[str]:
    yield from (encoding for mark, encoding in _MARKED if data.startswith(mark))
    if b"\0" in data:
        yield from filter(lambda encoding: _is_wide_text(data, encoding), ("utf-16-le", "utf-16-be"))
        return
    yield "utf-8"
    if not is_damaged_utf8(data):
        if declared := _DECLARED.match(data[:1024]):
            yield declared[1].decode()
        yield from _legacy_guesses(data)
    yield from ("cp1252", "latin-1")


def _is_wide_text(data: bytes, encoding: str) -> bool:
    """UTF-16 without a BOM shows itself by being mostly ASCII, for a line or a few words."""
    text = data[:_SAMPLE_BYTES].decode(encoding, "replace")
    mostly_ascii = 2 * len(text.encode("ascii", "ignore")) > len(text)
    return mostly_ascii and ("\n" in text or len(text) > 7) and not re.search(r"[\0-\x08\x0e-\x1f]", text)


def _legacy_guesses(data: bytes) -> list[str]:
    from charset_normalizer import from_bytes

    # The code around them would drown the few words that tell the language.
    words = b" ".join([word for word in data.split() if not word.isascii()][:2000])
    matches = from_bytes(words, cp_isolation=[*_LEGACY, *_EAST_ASIAN], preemptive_behaviour=False)
    return [match.encoding for match in matches]
