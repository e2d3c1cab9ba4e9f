"""jest, vitest, node:test and eslint."""

import re

from ..report import Failure, Printed, Report
from .common import first_place, gist, sections, total

_FRAMES = r"^\s*(?:at |❯ |>? *\d+ ?\|)"


def jest(printed: Printed) -> Report:
    text = re.sub(r"(?s)^Summary of all failing tests$.*?(?=^Test Suites:)", "", printed.text, flags=re.M)
    failures: list[Failure] = []
    for suite, inside in sections(text, r"^ ?FAIL +(\S+).*$", r"^(?: ?PASS |Test Suites:)"):
        for test, body in sections(inside, r"^  ● (?!Console$)(.+)$", r"^  ● Console$"):
            path, line = first_place(body)
            failures.append(Failure(f"{suite[1]} › {test[1]}", gist(body, _FRAMES), path or suite[1], line, body))
    passed = total(text, r"^Tests: +(?:.*?(\d+) passed, )?.*total$")
    return Report() if passed is None else Report(tuple(failures), passed)


def vitest(printed: Printed) -> Report:
    passed = total(printed.text, r"^ +Tests  (?:.*?(\d+) passed|.*failed|no tests)")
    failures: list[Failure] = []
    body = ""
    # Tests that fail alike are listed together, above one trace.
    for test, own in reversed(list(sections(printed.text, r"^ FAIL  +(.+)$", r"^⎯"))):
        body = own or body
        path, line = first_place(body)
        failures.append(Failure(test[1].strip(), gist(body, _FRAMES), path or test[1].split()[0], line, body))
    unhandled = sections(printed.text, r"^⎯+ (Unhandled Rejection|Uncaught Exception) ⎯+$", r"^⎯")
    failures[:0] = (Failure(found[1], gist(own, _FRAMES), *first_place(own), own) for found, own in unhandled)
    return Report() if passed is None else Report(tuple(reversed(failures)), passed)


def node_test(printed: Printed) -> Report:
    """Both of its formats: TAP and spec."""
    text = printed.text
    passed = total(text, r"^[#ℹ] pass (\d+)$")
    if passed is None:
        return Report()
    failures: list[Failure] = []
    for test, body in sections(text, r"^ *not ok \d+ - (?!.*# TODO)(.+)$", r"^ *\.\.\.$"):
        if "subtestsFailed" not in body:
            error = re.search(r"^( *)error: (?:\|-\n)?(.*(?:\n(?:\1 .*)?(?=\n))*)", body, re.M)
            message = gist(error[2]).strip("'\"") if error else "failed"
            trace = body.partition("stack:")[2]
            if "exitCode:" in body:  # The file did not load, and what it printed comes before.
                trace = _comments_before(text[: test.start()])
                message = _thrown(trace) or message
            failures.append(Failure(test[1], message, *first_place(f"{trace}\n{body}"), f"{message}\n{trace}"))
    before, _, listed = text.partition("✖ failing tests:")
    for test, body in sections(listed, r"^test at (.+)\n✖ (.+?)(?: \([\d.]+ms\))?$", r"^\S"):
        trace = before if gist(body) == "'test failed'" else body
        message = _thrown(trace) if trace is before else gist(body, _FRAMES)
        failures.append(Failure(test[2], message or gist(body), *first_place(f"{trace}\n{test[1]}"), trace))
    return Report(tuple(failures), passed)


def _comments_before(text: str) -> str:
    since = re.split(r"^ *\.\.\.$", text, flags=re.M)[-1]
    return "\n".join(re.findall(r"^# (?!Subtest)(.*)", since, re.M))


def _thrown(trace: str) -> str:
    return next(iter(re.findall(r"^\w*Error\b.*", trace, re.M)), "")


def eslint(printed: Printed) -> Report:
    files = sections(printed.text, r"^(\S+\.\w+)$(?=\n +\d+:\d+ )", r"^\S")
    return Report(
        tuple(
            Failure(file[1], " ".join(message.split()), file[1], int(line))
            for file, body in files
            for line, message in re.findall(r"^ +(\d+):\d+ +error +(.+)", body, re.M)
        )
    )
