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
        self._folded = [path if path.islower() else path.lower() for path in self._paths]
        self._names = [path.rpartition("/")[2] for path in self._folded]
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
        among, names, paths = self._spelling(others) if others else self._all, self._names, self._folded
        folder, slash, name = last.rpartition("/")
        if name:
            begun = [index for index in among if names[index].startswith(name)]
            begun = [index for index in begun if folder + slash + name in paths[index]] if slash else begun
            stem = f"{name}."
            yield (index for index in begun if names[index] == name)
            yield (index for index in begun if names[index].startswith(stem))
            yield begun
            yield (index for index in among if last in names[index])
        yield (index for index in among if last in paths[index])
        found = self._spelling(f"{others} {last}".strip())
        yield _spelt(last, names, found)
        yield found

    def _spelling(self, query: str) -> Sequence[int]:
        """One more letter can only narrow what the latest query found."""
        earlier, found = self._latest if query.startswith(self._latest[0]) else ("", self._all)
        for word in set(query.split()) - set(earlier.split()):
            found = list(_spelt(word, self._folded, found))
        self._latest = (query, found)
        return found


def _spelt(word: str, texts: Sequence[str], among: Sequence[int]) -> Iterator[int]:
    """The indexes of the texts that hold the word's letters in order."""
    match = re.compile("".join(f"[^{letter}]*+{letter}" for letter in map(re.escape, word))).match
    return compress(among, map(match, map(texts.__getitem__, among)))
