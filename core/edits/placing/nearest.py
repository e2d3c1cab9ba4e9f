"""The real lines to show when a quote is not in the file."""

from ..edit import Patch
from ..outcome import Candidate
from .anchored import alignments
from .document import Document
from .lines import loose
from .match import solid_indexes

_SHOWN = 3
# Each reads every line of the file, and after this many failures more examples help nobody.
_MAX_FUZZY_SEARCHES = 10


def nearest(patch: Patch, document: Document) -> tuple[Candidate, ...]:
    found = alignments(patch, document)
    spans = [alignment.span for alignment in found if alignment.weight >= max(1, found[0].weight - 1)]
    spans = spans or _by_longest_line(patch, document)
    apart: list[tuple[int, int]] = []
    for start, end in spans:
        if all(end <= other_start or other_end <= start for other_start, other_end in apart):
            apart.append((start, end))
    return tuple(document.candidate(*span) for span in apart[:_SHOWN])


def _by_longest_line(patch: Patch, document: Document) -> list[tuple[int, int]]:
    from rapidfuzz import fuzz, process

    document.fuzzy_searches += 1
    if document.fuzzy_searches > _MAX_FUZZY_SEARCHES:
        return []
    index = max(solid_indexes(patch.old), key=lambda index: len(patch.old[index].strip()))
    keys = [key for key, code in document.vocabulary.items() if document.counts[code]]
    similar = process.extract(loose(patch.old[index])[:500], keys, scorer=fuzz.ratio, limit=_SHOWN, score_cutoff=55)
    lines = (document.codes.find(document.vocabulary[key]) for key, _, _ in similar)
    return [(line - index, line - index + len(patch.old)) for line in lines]
