"""The function that an edit was written for is gone, and one much like it is still there."""

import ast
import importlib
import inspect
from itertools import permutations
from random import Random

import pytest
from edits.damage import Case, joined, margin
from edits.helpers import applied, block, refused, staged, text
from rapidfuzz.fuzz import ratio

EXPORT = text("""
    def export_orders(path):
        rows = load(Order)
        with open(path, "w") as stream:
            writer = csv.writer(stream)
            writer.writerows(rows)
        return len(rows)
    """)
TWIN = {"a.py": EXPORT.replace("orders", "refunds").replace("Order", "Refund")}
HEAD, LOAD, OPEN, WRITER, WRITE, RETURN = EXPORT.splitlines(keepends=True)


def diff(scope, *lines):
    return f"--- a.py\n+++ a.py\n@@ -2,4 +2,4 @@ {scope}\n" + "".join(lines)


@pytest.mark.parametrize("new", [WRITER + "        writer.writerow(HEAD)\n", WRITER.replace("csv", "tsv"), ""])
@pytest.mark.parametrize("above", [LOAD + OPEN, HEAD + LOAD + OPEN])
def test_a_quoted_line_that_the_twin_contradicts_refuses_the_edit(above, new):
    reply = block(above + WRITER + WRITE + RETURN, above + new + WRITE + RETURN, "a.py")
    assert applied(reply, {"a.py": EXPORT}) == {"a.py": EXPORT.replace(WRITER, new)}
    assert "load(Refund)" in refused(reply, TWIN).explain()


def test_an_exact_match_is_refused_if_the_function_in_the_header_is_gone():
    reply = diff("def export_orders(path):", f" {WRITE}", f"-{RETURN}", "+    return rows\n", " \n")
    assert "export_orders" in refused(reply, TWIN).reason


def test_a_header_that_names_the_function_outweighs_a_misquoted_line():
    reply = diff("def export_refunds(path):", f" {LOAD}", f" {OPEN}", f"-{WRITER}", f" {WRITE}", f" {RETURN}")
    assert applied(reply, TWIN) == {"a.py": TWIN["a.py"].replace(WRITER, "")}


def twins(module):
    """Pairs of functions of the standard library, as lines, that are as long as each other and much alike."""
    source = inspect.getsource(importlib.import_module(module))
    lines = source.splitlines()
    nodes = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef))
    bodies = [lines[node.lineno - 1 : node.end_lineno] for node in nodes]
    return [(a, b) for a, b in permutations(bodies, 2) if len(a) == len(b) > 6 and ratio(joined(a), joined(b)) > 85]


@pytest.mark.parametrize("module", ["ipaddress", "codecs", "fractions", "mailbox"])
def test_no_edit_lands_in_a_twin_whose_code_differs_from_the_quote(module):
    random, tried = Random(module), 0
    for gone, twin in twins(module):
        known = {"".join(line.split()) for line in twin}
        for at, line in enumerate(gone[3:-3], 3):
            foreign = (each for each in gone[at - 3 : at + 4] if "".join(each.split()) not in known)
            if line.strip() and any("#" not in each and sum(map(str.isalnum, each)) > 6 for each in foreign):
                added = random.choice([[line, f"{margin(line)}audit(step)"], [f"{line} + 1"], []])
                case = Case("a.py", gone, at, gone[at - 3 : at], [line], added, gone[at + 1 : at + 4], "diff")
                assert not staged(case.reply(), {"a.py": joined(twin)}).files, case.reply()
                tried += 1
    assert tried
