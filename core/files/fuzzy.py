"""Finding paths from a few typed letters, or from a glob."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, islice

from .globs import glob_matcher


class PathFilter:
    """Build it once for a listing, in a thread if that is large, and ask it at each key. Letter case is ignored."""

    def __init__(self, paths: Iterable[str]) -> None:
        # Of equally good matches the shortest path is best, so with this order no query has to sort.
        self._paths = sorted(paths, key=len)
        self._folded = [path.lower() for path in self._paths]
        self._names = [path.rpartition("/")[2] for path in self._folded]
        self._latest: tuple[str, Sequence[int]] = ("", range(len(self._paths)))

    def matching(self, query: str, limit: int | None = None) -> list[str]:
        """Best first. A query with `*` or `?` is a glob; otherwise each word's letters must appear in order."""
        query = query.strip().lower().replace("\\", "/")
        if "*" in query or "?" in query:
            return list(islice(compress(self._paths, map(glob_matcher(query), self._folded)), limit))
        return [self._paths[index] for index in islice(self._ranked(query.removeprefix("./")), limit)]

    def _ranked(self, query: str) -> Iterator[int]:
        found = self._candidates(query)
        if not query:
            yield from found
            return
        word, names, paths = query.split()[-1], self._names, self._folded
        whole = [index for index in found if word in paths[index]]
        endings = (f"/{word}", f"/{word}.")
        best_first = chain(
            (i for i in whole if paths[i].endswith(endings[0]) or paths[i] == word or names[i].startswith(f"{word}.")),
            (i for i in whole if names[i].startswith(word) or endings[1] in paths[i]),
            (i for i in whole if word in names[i]),
            whole,
            _spelling(word, names, found),
            found,
        )
        seen: set[int] = set()
        for index in best_first:
            if index not in seen:
                seen.add(index)
                yield index

    def _candidates(self, query: str) -> Sequence[int]:
        """One more letter can only narrow what the latest query found."""
        earlier, found = self._latest
        if not query.startswith(earlier):
            found = range(len(self._paths))
        for word in query.split():
            found = list(_spelling(word, self._folded, found))
        self._latest = (query, found)
        return found


def _spelling(word: str, texts: Sequence[str], among: Sequence[int]) -> Iterator[int]:
    """The indexes of the texts that hold the word's letters in order."""
    match = re.compile("".join(f"[^{letter}]*+{letter}" for letter in map(re.escape, word))).match
    return compress(among, map(match, map(texts.__getitem__, among)))
