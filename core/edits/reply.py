import re

from .edit import Edit, Replace

MAX_REPLY_BYTES = 16 * 1024 * 1024
_BLOCK = re.compile(r"^(\S+)\n(?:```\w*\n)?<{7} SEARCH\n(.*?)^={7}\n(.*?)^>{7} REPLACE", re.M | re.S)


def decode_reply(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def parse_reply(text: str) -> list[Edit]:
    return [Replace(path, old, new) for path, old, new in _BLOCK.findall(text)]
