"""go test and cargo test."""

import re

from ..report import Failure, Printed, Report
from .common import first_place, gist, sections, total
from .compilers import diagnostics


def go_test(printed: Printed) -> Report:
    """Without -v it names no test that passes, so packages are counted."""
    failures: list[Failure] = []
    packages = list(re.finditer(r"^(ok  |FAIL|\?   )\t(\S+)(.*)", printed.text, re.M))
    start = 0
    for package in packages:
        text, start = printed.text[start : package.start()], package.end()
        tests = list(sections(text, r"^ *--- FAIL: (\S+) .*$", r"^(?:FAIL|=== | *--- (?:PASS|SKIP))"))
        for test, body in tests:
            if body or not any(other[1].startswith(f"{test[1]}/") for other, _ in tests):
                message = re.sub(r"(?m)^\S+\.go:\d+: ", "", gist(body, r"^goroutine "))
                failures.append(Failure(f"{package[2]}.{test[1]}", message, *first_place(body), body))
        if package[1] == "FAIL" and not tests and "failed]" not in package[3]:
            failures.append(Failure(package[2], gist(text, r"^goroutine "), *first_place(text), text))
    if any("failed]" in package[3] for package in packages):
        failures += diagnostics(Printed(re.sub(r"(?m)^\s.*", "", printed.text))).failures
    passed = printed.text.count("--- PASS: ") or sum(package[1] == "ok  " for package in packages)
    return Report(tuple(failures), passed if packages else None)


def cargo_test(printed: Printed) -> Report:
    failures: list[Failure] = []
    for test, body in sections(printed.text, r"^---- (.+) stdout ----$", r"^failures:$"):
        panic = re.split(r"^thread '.*panicked at .*:$", body, maxsplit=1, flags=re.M)[-1]
        message = gist(panic, r"^(?:note: run with|stack backtrace:)")
        failures.append(Failure(re.sub(r" \(line \d+\)", "", test[1]), message, *first_place(body), body))
    crashes = re.findall(r"process didn't exit successfully: `\S*?(\w+)-\w+`.*(\(signal.*)", printed.text)
    failures += (Failure(name, message) for name, message in crashes)
    return Report(tuple(failures), total(printed.text, r"^test result: \w+\. (\d+) passed"))
