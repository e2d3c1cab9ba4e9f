"""One way to lay a patch over a file."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

from ..edit import Patch

# A passage that occurs more often than this is not looked at place by place.
MAX_MATCHES = 100


class Strategy(IntEnum):
    """From strict to lenient."""

    EXACT = 0
    TRAILING_SPACE = 1
    BLANK_LINES = 2
    INDENTATION = 3
    UNEVEN_INDENTATION = 4
    PUNCTUATION = 5
    LINE_WRAPPING = 6
    PART_OF_A_LINE = 7
    CONTEXT_DIFFERS = 8

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True)
class Match:
    """`pairs` gives the file's line for each quoted line that was found. A strategy may have reworded `patch`."""

    patch: Patch
    pairs: Mapping[int, int]
    strategy: Strategy

    @property
    def start(self) -> int:
        return min(self.pairs.values())

    @property
    def end(self) -> int:
        return max(self.pairs.values()) + 1

    def overlaps(self, other: "Match") -> bool:
        return self.start < other.end and other.start < self.end


def solid_indexes(lines: tuple[str, ...]) -> list[int]:
    return [index for index, line in enumerate(lines) if line.strip()]
