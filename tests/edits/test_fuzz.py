import runpy
from pathlib import Path
from random import Random

HARNESS = runpy.run_path(str(Path(__file__).parents[2] / "fuzz" / "replies.py"))
SEEDS = HARNESS["SEEDS"]


def mutated(random):
    lines = random.choice(SEEDS).splitlines(keepends=True)
    for _ in range(random.randint(1, 4)):
        at, other = random.randrange(len(lines)), random.choice(random.choice(SEEDS).splitlines(keepends=True))
        line, cut = lines[at], random.randrange(len(lines[at]) + 1)
        lines[at] = random.choice([b"", b"\n", other, other + line, line * 2, line[:cut], line[:cut] + other[cut:]])
    return b"".join(lines)


def test_mutated_replies_never_crash_the_engine(tmp_path):
    check, random = HARNESS["checker"](tmp_path), Random(1)
    changed = sum(check(mutated(random)) for _ in range(1500))
    assert changed > 300, "the inputs no longer get past the parsers"
