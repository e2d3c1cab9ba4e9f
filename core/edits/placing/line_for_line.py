"""Places where every quoted line stands, in order and with nothing but blank lines between."""

from itertools import islice

from ..edit import Patch
from .document import BLANK, Document
from .indentation import is_even
from .lines import indent, tokens
from .match import MAX_MATCHES, Match, Strategy, solid_indexes


def line_for_line(patch: Patch, document: Document) -> list[Match]:
    quoted = solid_indexes(patch.old)
    passage = document.encode(patch.old).replace(BLANK, "")
    ranks = list(islice(document.ranks_of(passage), MAX_MATCHES))
    crowded = len(ranks) == MAX_MATCHES
    if crowded and patch.line is not None:
        numbered = document.rank_at(document.follow(patch.line))
        ranks = sorted({*ranks, *islice(document.ranks_of(passage, numbered), 1)})
    matches: list[Match] = []
    for first in document.lines_at(ranks):
        pairs = dict(zip(quoted, document.solid_lines(first), strict=False))
        # In a crowd no place may win by being the closest of the few that were looked at.
        strategy = Strategy.INDENTATION if crowded else _grade(patch, pairs, document)
        if strategy is not None:
            matches.append(Match(patch, pairs, strategy))
    return matches


def _grade(patch: Patch, pairs: dict[int, int], document: Document) -> Strategy | None:
    first = min(pairs)
    start = pairs[first] - first
    window = document.lines[max(start, 0) : start + len(patch.old)]
    if tuple(window) == patch.old:
        return Strategy.EXACT
    if [line.rstrip() for line in window] == [line.rstrip() for line in patch.old]:
        return Strategy.TRAILING_SPACE
    both = [(patch.old[index].rstrip(), document.lines[line].rstrip()) for index, line in pairs.items()]
    if all(quoted == real for quoted, real in both):
        return Strategy.BLANK_LINES
    if all(quoted.lstrip() == real.lstrip() for quoted, real in both):
        even = is_even([(indent(quoted), indent(real)) for quoted, real in both])
        return Strategy.INDENTATION if even else Strategy.UNEVEN_INDENTATION
    return Strategy.PUNCTUATION if all(tokens(quoted) == tokens(real) for quoted, real in both) else None
