"""Finding paths from a few typed letters, or from a glob."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, compress, islice
from operator import methodcaller

from .globs import glob_matcher


class PathFilter:
    """Build it once for a listing, in a thread if that is large, and ask it at each key. Letter case is ignored."""

    def __init__(self, paths: Iterable[str]) -> None:
        # Of equally good matches the shortest path is best, so with this order no query has to sort.
        self._paths = sorted(paths, key=len)
        self._folded = [path if path.islower() else path.lower() for path in self._paths]
        self._all = range(len(self._paths))
        self._latest: tuple[str, Sequence[int]] = ("", self._all)

    def matching(self, query: str, limit: int | None = None) -> list[str]:
        """Best first. A query with `*` or `?` is a glob; otherwise each word's letters must appear in order."""
        query = query.strip().lower().replace("\\", "/")
        if "*" in query or "?" in query:
            return list(islice(compress(self._paths, map(glob_matcher(query), self._folded)), limit))
        return [self._paths[index] for index in islice(self._ranked(query.removeprefix("./")), limit)]

    def _ranked(self, query: str) -> Iterator[int]:
        *others, last = query.split() or [""]
        seen: set[int] = set()
        for index in chain.from_iterable(self._best_first(" ".join(others), last)):
            if index not in seen:
                seen.add(index)
                yield index

    def _best_first(self, others: str, last: str) -> Iterator[Iterable[int]]:
        """Each is worked out only if the ones before it are too few."""
        word, whole = re.escape(last), self._holding(last, self._spelling(others) if others else self._all)
        if last:
            in_name = list(self._where(re.compile(f"{word}[^/]*+$").search, whole))
            begins = f"{word}(?<![^/]{word})"  # Looking back, since a pattern that opens with text is found faster.
            yield self._where(re.compile(f"{begins}$").search, self._where(methodcaller("endswith", last), in_name))
            yield self._where(re.compile(rf"{begins}\.[^/]*+$").search, self._holding(f"{last}.", in_name))
            yield self._where(re.compile(f"{begins}[^/]*+$").search, in_name)
            yield in_name
        yield whole
        found = self._spelling(f"{others} {last}".strip())
        yield self._where(re.compile(f"(?:.*/)?+{_in_order(last)}").match, found)
        yield found

    def _spelling(self, query: str) -> Sequence[int]:
        """One more letter can only narrow what the latest query found."""
        earlier, found = self._latest if query.startswith(self._latest[0]) else ("", self._all)
        for word in set(query.split()) - set(earlier.split()):
            found = list(self._where(re.compile(_in_order(word)).match, found))
        self._latest = (query, found)
        return found

    def _holding(self, text: str, among: Sequence[int]) -> list[int]:
        folded = self._folded
        return [index for index in among if text in folded[index]]

    def _where(self, matches: Callable[[str], object], among: Iterable[int]) -> Iterator[int]:
        return (index for index in among if matches(self._folded[index]))


def _in_order(word: str) -> str:
    return "".join(f"[^{letter}]*+{letter}" for letter in map(re.escape, word))
