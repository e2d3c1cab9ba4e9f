"""pytest and unittest."""

import re
from xml.etree.ElementTree import Element

from ..report import Failure, Printed, Report
from .common import gist, last_place, sections, total
from .files import junit

PYTEST_REPORT = "pytest.junit"


def pytest(printed: Printed) -> Report:
    """From its report file, else from its summary: tox and the like do not pass our options on."""
    if PYTEST_REPORT in printed.files:
        return junit(printed.files[PYTEST_REPORT], _pytest_failure)
    text = printed.text
    passed = total(text, r"^=* ?(?:\d+ failed, )?(?:(\d+) passed|\d+ (?:failed|errors?)|no tests ran).* in [\d.]+s")
    if passed is None:
        return Report()
    traces = {found[1].split()[-1]: body for found, body in sections(text, r"^_{2,} (.+) _{2,}$", r"^(?:={3}|-{3})")}
    failures: list[Failure] = []
    for name, message in re.findall(r"^(?:FAILED|ERROR) (\S+\.py.*?)(?: - (.*))?$", text, re.M):
        trace = traces.get(".".join(name.split("::")[1:]) or name, "")
        failures.append(Failure(name, _raised(trace) or message, *_place(trace, name.split("::")[0]), trace))
    return Report(tuple(failures), passed)


def _pytest_failure(case: Element, message: str, trace: str) -> Failure:
    path, name, owner = case.get("file", ""), case.get("name", ""), case.get("classname", "")
    if not owner:  # The module could not be collected.
        return Failure(path or name, _raised(trace) or message, *_place(trace, path), trace)
    module = path.removesuffix(".py").replace("/", ".")
    # An inherited test is filed under the module that defines it.
    inside = f"{owner}.".startswith(f"{module}.")
    parts = [path, *owner.removeprefix(module).split(".")] if inside else [owner]
    return Failure("::".join(filter(None, (*parts, name))), message, *_place(trace, path), trace)


def _raised(trace: str) -> str:
    lines = "\n".join(re.findall(r"^E +(.*)", trace, re.M))
    start = re.search(r"^[\w.]*(?:Error|Exception)\b", lines, re.M)
    return lines[start.start() if start else 0 :]


def _place(trace: str, test_file: str) -> tuple[str, int]:
    frames = re.findall(r'^(?:\S+:\d+:|E +File ".+", line \d+)', trace, re.M)
    path, line = last_place("\n".join(frames))
    return path or test_file, line


def unittest(printed: Printed) -> Report:
    ran = total(printed.text, r"^Ran (\d+) tests? in ")
    if ran is None:
        return Report()
    failures: list[Failure] = []
    for found, body in sections(printed.text, r"^={70}\n(?:FAIL|ERROR): (.+)\n(?:.*\n)?-{70}$", r"^-{70}\nRan "):
        raised = re.split(r"^  File .*\n(?:    .*\n)*", body, flags=re.M)[-1]
        failures.append(Failure(found[1], gist(raised), *last_place(body), body))
    skipped = total(printed.text, r"^(?:OK|FAILED) \(.*skipped=(\d+)") or 0
    return Report(tuple(failures), max(ran - skipped - len({each.name.split(")")[0] for each in failures}), 0))
