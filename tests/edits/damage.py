"""True edits to the sample files, and the ways in which models get them wrong."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from edits.helpers import block

SAMPLES = {f"src/{path.stem}": path.read_text() for path in sorted((Path(__file__).parent / "samples").iterdir())}


def margin(line):
    return line[: len(line) - len(line.lstrip())]


def is_comment(line):
    return line.lstrip().startswith(("#", "//"))


def joined(lines):
    return "".join(f"{line}\n" for line in lines)


@dataclass(frozen=True)
class Case:
    """The line `at` gives way to `added`. The reply quotes `above`, `removed` and `below`."""

    path: str
    lines: list
    at: int
    above: list
    removed: list
    added: list
    below: list
    dialect: str

    @classmethod
    def draw(cls, random, samples=SAMPLES):
        path = random.choice(sorted(samples))
        lines = samples[path].splitlines()
        bare = [line.strip() for line in lines]
        at = random.choice(
            [
                n
                for n, line in enumerate(bare)
                if sum(map(str.isalnum, line)) > 12 and bare.count(line) == 1 and not is_comment(line)
            ]
        )
        line = lines[at]
        changed, fresh = re.sub(r"(\w+)(\W*)$", r"\1Next\2", line), f"{margin(line)}audit(step{at})"
        added = random.choice([[changed], [changed], [changed, fresh], [line, fresh], [fresh, line], []])
        above, below = lines[max(at - random.randint(2, 4), 0) : at], lines[at + 1 : at + random.randint(3, 5)]
        return cls(path, lines, at, above, [line], added, below, random.choice(["block", "diff", "envelope"]))

    @property
    def before(self):
        return joined(self.lines)

    @property
    def after(self):
        return joined(self.lines[: self.at] + self.added + self.lines[self.at + 1 :])

    def reply(self, **changes):
        case = replace(self, **changes)
        old, new = (case.above + middle + case.below for middle in (case.removed, case.added))
        if case.dialect == "block":
            return f"{case.path}\n```{block(joined(old), joined(new))}```\n"
        middle = [f"-{line}" for line in case.removed] + [f"+{line}" for line in case.added]
        if len(case.removed) == 1 and case.removed[0] in case.added:
            middle = [("+", " ")[line in case.removed] + line for line in case.added]
        hunk = joined([f" {line}" for line in case.above] + middle + [f" {line}" for line in case.below])
        if case.dialect == "diff":
            return f"```diff\n--- {case.path}\n+++ {case.path}\n@@ ... @@\n{hunk}```\n"
        return f"*** Begin Patch\n*** Update File: {case.path}\n@@\n{hunk}*** End Patch\n"

    def comment(self, words):
        return f"{margin(self.removed[0])}{'#' if self.path.endswith(('.py', '.rb')) else '//'} {words}"

    def trial(self, **changes):
        return self.reply(**changes), self.before, self.after

    def restyled(self, change, parts=("above", "removed", "added", "below")):
        return {part: [change(line) for line in getattr(self, part)] for part in parts}


# Each gives a reply, the file that it meets and the only right result; or None if it does not suit the case.


def undamaged(case, random):
    return case.trial()


def _context_changed(case, random, change):
    side = random.choice(["above", "below"])
    lines = list(getattr(case, side))
    if len(lines) < 2:
        return None
    change(lines, random.randrange(len(lines) - 1))
    return case.trial(**{side: lines})


def context_left_out(case, random):
    return _context_changed(case, random, list.pop)


def context_added(case, random):
    return _context_changed(case, random, lambda lines, at: lines.insert(at + 1, case.comment("Check this first.")))


def context_reordered(case, random):
    return _context_changed(case, random, lambda lines, at: lines.insert(at + 1, lines.pop(at)))


def invented_body(case, random):
    body = [f"{margin(case.removed[0])}{line}" for line in ("outcome = prepare(input)", "return finish(outcome)")]
    return case.reply(removed=body, below=[]), case.before, case.before


def other_indentation(case, random):
    unit = margin(next(line for line in case.lines if margin(line)))
    other = random.choice([width for width in ("\t", "  ", "    ") if width != unit])
    return case.trial(**case.restyled(lambda line: margin(line).replace(unit, other) + line.lstrip()))


def lost_indentation(case, random):
    common = min((margin(line) for line in case.above + case.removed + case.below if line), key=len)
    return case.trial(**case.restyled(lambda line: line.removeprefix(common))) if common else None


def uneven_indentation(case, random):
    return case.trial(**case.restyled(lambda line: " " * random.randint(0, 2) + line, ("above", "below")))


def blank_lines(case, random):
    above, below = ([line for line in side if line] for side in (case.above, case.below))
    return case.trial(above=[*above[:1], "", *above[1:]] if len(above) > 1 else above, below=below)


def already_applied(case, random):
    return case.reply(), case.after, case.after


def quotes_and_semicolons(case, random):
    swap = str.maketrans("'\"", "\"'", ";")
    parts = ("above", "below") if case.removed[0] in case.added else ("above", "removed", "below")
    trial = case.trial(**case.restyled(lambda line: line.translate(swap), parts))
    return trial if trial != case.trial() else None


def line_wrapping(case, random):
    [line] = case.removed
    if ", " not in line or line in case.added:
        return None
    return case.trial(removed=line.replace(", ", f",\n{margin(line)}    ").split("\n"))


def part_of_a_line(case, random):
    part = case.removed[0].strip().partition(" ")[2]
    if len(case.added) != 1 or len(part) < 8 or case.before.count(part) > 1:
        return None
    return case.trial(
        dialect="block", above=[], below=[], removed=[part], added=[case.added[0].strip().split(" ", 1)[1]]
    )


def stale_line(case, random):
    [line] = case.removed
    word = random.choice(list(re.finditer(r"\w+", line)))
    now = line[: word.start()] + "latest" + line[word.end() :]
    file = case.before.replace(line, now)
    return None if line in case.added else (case.reply(), file, file)


def foreign_path(case, random):
    return case.trial(path=random.choice(["/repo/", "a/", "./", "/home/me/shop/", "shop/"]) + case.path)


def missing_file(case, random):
    return case.reply(path=case.path.replace("src/", "src/old_")), case.before, case.before


def cut_off(case, random):
    reply = case.reply()
    end = reply.index({"block": ">>>>>>>", "diff": "\n```\n", "envelope": "*** End"}[case.dialect])
    return reply[: random.randrange(end)], case.before, case.before


def broken_markers(case, random):
    right, wrong = random.choice(
        [
            ("<<<<<<< SEARCH", "<<<<< SEARCH"),
            ("=======", "========="),
            (">>>>>>> REPLACE", ">>>>>>>"),
            (">>>>>>> REPLACE\n", ""),
            (">>>>>>> REPLACE", "=======\n>>>>>>> REPLACE"),
            (">>>>>>> REPLACE", "```\n>>>>>>> REPLACE"),
            ("=======", "```\n=======\n```"),
        ]
    )
    return case.reply(dialect="block").replace(right, wrong), case.before, case.after


def repeated_block(case, random):
    return case.reply() + case.reply(above=case.above[1:]), case.before, case.after


def chained_blocks(case, random):
    between = [f"{margin(case.removed[0])}halfway(done)"]
    return case.reply(added=between) + case.reply(removed=between), case.before, case.after


def name_in_prose_or_missing(case, random):
    lead = random.choice(
        [f"The fix belongs in `{case.path}`, like so:", f"Open {Path(case.path).name} and do:", "Try:"]
    )
    return lead + case.reply(path="", dialect="block"), case.before, case.after


def whole_file(case, random):
    return f"{case.path}\n```\n{case.after}```\n", case.before, case.after


def _passage(case):
    return case.above + case.added + case.below if any(case.above) and any(case.below) else None


def snippet(case, random):
    passage = _passage(case)
    return passage and (f"{case.path}\n```\n{joined(passage)}```\n", case.before, case.after)


def rest_unchanged(case, random):
    passage = _passage(case)
    gap = case.comment(random.choice(["... existing code ...", "rest of the file unchanged", "..."]))
    return passage and (f"{case.path}\n```\n{joined([gap, *passage, gap])}```\n", case.before, case.after)


def target_removed(case, random):
    file = joined(case.lines[: case.at - len(case.above)] + case.lines[case.at + 1 + len(case.below) :])
    return case.reply(), file, file


def target_duplicated(case, random):
    file = case.before + joined(["", *case.above, *case.removed, *case.below])
    return case.reply(), file, file
