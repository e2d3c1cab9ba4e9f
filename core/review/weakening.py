"""Changes that make the tests ask for less."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from .change import Change
from .hunk import Flag, Hunk

TEST_FILE = re.compile(
    r"(^|/)(tests?|__tests__|spec)/|(^|/)(test_[^/]*|tests|conftest)\.py$|[._](test|spec)\.\w+$|Tests?\.(java|kt|cs)$"
)
_RUNNER_SETTINGS = re.compile(r"(^|/)(pyproject\.toml|(pytest|tox)\.ini|setup\.cfg|package\.json|\w+\.config\.\w+)$")
_COMMENT = re.compile(r"\s*(#(?!\[)|//|/\*|\* )")
_TEST = re.compile(r"\bdef test|\bfunc Test|(?<![.\w])x?(it|test)(\.\w+)*\(|#\[(\w+::)?test\b|@Test\b|\[(Fact|Test)\]")
_ASSERTION = re.compile(r"\bassert|\bAssert\.|\bexpect\(|\b(pytest\.raises|require\.\w+|t\.(Error|Fatal)f?)\(")
_SKIP = re.compile(
    r"\b(mark|pytest|unittest)\.(skip|xfail|importorskip|expectedFailure)|@skip|\b[sS]kipTest\b|\bt\.Skip|#\[ignore"
    r"|\.(skip|only|todo)\b|\b(skip|todo): *true|\bx(it|test|describe)\(|@(Disabled|Ignore)\b|collect_ignore"
    r"|^\s*return;?\s*$|\bor True\b|\|\| *true\b|\bexcept AssertionError"
)
_LEFT_OUT = re.compile(r"--(deselect|ignore\b|passWithNoTests)|testPathIgnorePatterns|norecursedirs|-[km] .?not ")


def weakened_tests(change: Change) -> Iterator[tuple[Hunk, Flag]]:
    before, after = change.before, change.after
    if not before:
        return
    is_test = bool(TEST_FILE.search(before.path)) or (before.path.endswith(".rs") and "#[cfg(test)]" in before.text)
    if not (is_test or _RUNNER_SETTINGS.search(before.path)):
        return
    renamed_away = bool(after and TEST_FILE.search(before.path) and not TEST_FILE.search(after.path))
    now = after.lines if after and not renamed_away else ()
    # Judged on the whole file, so that what only moves within it is no loss.
    fewer_tests = _found(_TEST, now).total() < _found(_TEST, before.lines).total()
    lost = _found(_ASSERTION, before.lines) - _found(_ASSERTION, now)
    for hunk in change.hunks:
        old = [line for splice in hunk.splices for line in splice.old]
        new = [line for splice in hunk.splices for line in splice.new]
        skips = _SKIP if is_test else _LEFT_OUT
        if is_test and fewer_tests and (renamed_away or _found(_TEST, old).total() > _found(_TEST, new).total()):
            yield hunk, Flag("test", "Deletes a test.")
        elif _found(skips, new).total() > _found(skips, old).total():
            yield hunk, Flag("test", "Skips a test.")
        elif is_test and lost & _found(_ASSERTION, old):
            fewer = _found(_ASSERTION, new).total() < _found(_ASSERTION, old).total()
            yield hunk, Flag("test", "Removes an assertion." if fewer else "Changes what a test asserts.")


def _found(pattern: re.Pattern[str], lines: Iterable[str]) -> Counter[str]:
    """The lines of code that match, whatever their spacing and quotes."""
    code = (line for line in lines if pattern.search(line) and not _COMMENT.match(line))
    return Counter(re.sub(r"[\s'\";]", "", line) for line in code)
