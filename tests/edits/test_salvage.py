import pytest
from edits.damage import SAMPLES
from edits.helpers import Memory, applied, block, refused, staged, text

from agent_tui.core.edits import parse_reply, place_at, replace_text, stage

CART = text("""
    def total(items):
        # Prices are in cents.
        price = sum(item.price for item in items)
        price += shipping(items, "standard")
        return round(price)


    def shipping(items, speed):
        weight = sum(item.weight for item in items)
        return RATES[speed] * weight
    """)
FILES = {"src/cart.py": CART}
ROUND, INT = "    return round(price)\n", "    return int(price)\n"
SUM, SHIP = CART.splitlines(keepends=True)[2:4]
FIXED = {"src/cart.py": CART.replace(ROUND, INT)}
TWINS = {"a.py": "def first():\n    save(order)\n\n\ndef second():\n    save(order)\n"}


def edit(old, new):
    return block(old, new, "src/cart.py")


@pytest.mark.parametrize(
    ("context", "strategy"),
    [
        (SUM + SHIP, "exact"),
        (SUM + SHIP.replace("\n", "  \n"), "trailing space"),
        (f"{SUM}\n{SHIP}", "blank lines"),
        (f"  {SUM}{SHIP}", "uneven indentation"),
        (SHIP.replace('"', "'").replace("\n", ";\n"), "punctuation"),
        ('    price += shipping(\n        items,\n        "standard",\n    )\n', "line wrapping"),
        (f"def total(items):\n{SUM}{SHIP}", "context differs"),
        (SHIP.replace("\n", "  # Postage.\n"), "context differs"),
        (f"{SUM}    # Add the postage.\n{SHIP}", "context differs"),
        (f"def total(items):\n{SUM}    # Prices are in cents.\n{SHIP}", "context differs"),
    ],
)
def test_context_keeps_the_files_own_text_and_the_strategy_is_named(context, strategy):
    reply = edit(context + ROUND, context + INT)
    assert applied(reply, FILES) == FIXED
    [placed] = staged(reply, FILES).placed
    assert (placed.strategy, placed.lenient) == (strategy, strategy not in ("exact", "trailing space"))


def test_an_invented_body_is_refused():
    head = "def shipping(items, speed):\n"
    assert refused(edit(f"{head}    return 5 * len(items)\n", f"{head}    return 0\n"), FILES).kind == "missing"


def test_spaces_are_written_as_the_files_tabs():
    reply = block("    if ok {\n        run()\n", "    if ok {\n        for {\n            run()\n        }\n", "a.go")
    files = {"a.go": "func f() {\n\tif ok {\n\t\trun()\n\t}\n}\n"}
    assert applied(reply, files) == {"a.go": "func f() {\n\tif ok {\n\t\tfor {\n\t\t\trun()\n\t\t}\n\t}\n}\n"}


def test_an_applied_edit_is_reported_and_lets_the_others_through():
    reply = edit(SUM, "    check(items)\n" + SUM)
    once = applied(reply, FILES)
    staging = staged(reply + edit(ROUND, INT), once)
    assert len(staging.already_applied) == 1
    assert staging.files["src/cart.py"].text == once["src/cart.py"].replace(ROUND, INT)


def test_a_search_may_be_part_of_a_line_but_not_of_a_word():
    assert applied(edit("round(price)\n", "int(price)\n"), FILES) == FIXED
    assert refused(block("x = 1\n", "x = 2\n", "a.py"), {"a.py": "max = 10\n"}).kind == "missing"
    assert refused(edit("    round(price)\n", "    int(price)\n"), FILES).kind == "missing"


def test_a_part_of_a_line_that_is_already_changed_is_left_alone():
    assert staged(edit("round(price)\n", "int(price)\n"), FIXED).already_applied


def test_a_stale_line_is_refused_and_the_real_one_shown():
    assert ROUND.rstrip() in refused(edit(f"{SHIP}    return round(price, 2)\n", SHIP + INT), FILES).explain()


@pytest.mark.parametrize(
    ("old", "real"),
    [
        ('label = "a, b"', 'label = "a b"'),
        ('label = "a;b"', 'label = "ab"'),
        ('glue = ", "', 'glue = ","'),
        ("retries = limit", "retries = limit + 1"),
        ("connect(host)", "# connect(host)"),
        ("connect(host)", "await connect(host)"),
    ],
)
def test_a_line_that_means_something_else_is_not_overwritten(old, real):
    reply = block(f"def start(host):\n    {old}\n    done()\n", "def start(host):\n    other()\n    done()\n", "a.py")
    assert refused(reply, {"a.py": f"def start(host):\n    {real}\n    done()\n"}).kind == "missing"


@pytest.mark.parametrize("path", ["/repo/src/cart.py", "a/src/cart.py", "cart.py", "C:\\shop\\src\\cart.py"])
def test_a_foreign_path_resolves_to_one_file(path):
    assert applied(block(ROUND, INT, path), FILES) == FIXED


@pytest.mark.parametrize(
    ("path", "reason"), [("src/basket.py", "does not exist"), ("cart.py", "may mean"), ("../src/cart.py", "outside")]
)
def test_a_path_that_is_not_one_file_is_refused(path, reason):
    assert reason in refused(block(ROUND, INT, path), FILES | {"old/cart.py": CART}).reason


@pytest.mark.parametrize(
    "rest",
    [
        f"src/cart.py\n<<<<<<< SEARCH\n{SUM}=======\n    price = su",
        f"```diff\n--- src/cart.py\n+++ src/cart.py\n@@ -3,2 +3,2 @@\n-{SUM}",
        f"--- src/cart.py\n+++ src/cart.py\n@@ -2,6 +2,5 @@\n     # Prices are in cents.\n-{SUM} {SHIP[:12]}",
        f"*** Begin Patch\n*** Update File: src/cart.py\n@@\n-{SUM}",
        '{"command": "create", "path": "new.py", "file_text": "x = 1',
        "new.py\n```python\nx = 1\n",
    ],
)
def test_nothing_of_a_block_that_is_cut_off_applies(rest):
    staging = staged(edit(ROUND, INT) + rest, FILES)
    assert {path: file.text for path, file in staging.files.items()} == FIXED
    assert "smaller pieces" in staging.unplaced[0].explain()


def test_the_file_settles_which_divider_divides():
    files = {"a.rst": "Install\n=======\nUse pip.\n"}
    reply = block(files["a.rst"], "Install\n=======\nUse uv.\n", "a.rst")
    assert applied(reply, files) == {"a.rst": "Install\n=======\nUse uv.\n"}


def test_conflict_markers_can_be_resolved():
    conflict = "<<<<<<< HEAD\nrate = 1\n=======\nrate = 2\n>>>>>>> topic\n"
    assert applied(block(conflict, "rate = 2\n", "a.py"), {"a.py": f"{conflict}go()\n"}) == {"a.py": "rate = 2\ngo()\n"}


def test_blocks_build_on_one_another():
    assert applied(edit(ROUND, "    return price\n") + edit("    return price\n", INT), FILES) == FIXED


def test_blocks_may_overlap_in_their_context_but_not_in_their_changes():
    first = edit(SHIP + ROUND, "    price += 5\n" + ROUND)
    assert applied(first + edit(SHIP + ROUND, SHIP + INT), FILES) == {
        "src/cart.py": CART.replace(SHIP + ROUND, "    price += 5\n" + INT)
    }
    assert len(staged(first + edit(SHIP + ROUND, "    price += 9\n" + ROUND), FILES).unplaced) == 1


def test_an_unnamed_edit_goes_to_the_one_file_that_is_meant():
    both = FILES | {"src/old.py": CART}
    assert applied(block(ROUND, INT), FILES | TWINS) == FIXED
    assert applied("In `cart.py`, do this:\n" + block(ROUND, INT), both) == FIXED
    assert list(stage(parse_reply(block(ROUND, INT)), Memory(both), focus=["src/old.py"]).files) == ["src/old.py"]
    assert "names no file" in refused(block(ROUND, INT), both).reason


def test_equal_matches_are_refused_and_listed():
    unplaced = refused(block("    save(order)\n", "    drop(order)\n", "a.py"), TWINS)
    assert (unplaced.kind, [place.start for place in unplaced.candidates]) == ("ambiguous", [1, 5])


@pytest.mark.parametrize("header", ["@@ -6 +6 @@", "@@ def second():"])
def test_the_edit_may_single_out_one_match(header):
    reply = f"--- a.py\n+++ a.py\n{header}\n-    save(order)\n+    drop(order)\n"
    assert applied(reply, TWINS) == {"a.py": "def first():\n    save(order)\n\n\ndef second():\n    drop(order)\n"}


def test_a_hunk_may_begin_with_an_added_line():
    reply = "--- src/cart.py\n+++ src/cart.py\n@@ -40,7 +40,9 @@\n+@cache\n def shipping(items, speed):\n"
    assert applied(reply, FILES) == {"src/cart.py": CART.replace("def shipping", "@cache\ndef shipping")}


def test_a_tool_replaces_one_occurrence_or_every_one():
    assert stage([replace_text("a.py", "save", "drop")], Memory(TWINS)).unplaced[0].kind == "ambiguous"
    every = stage([replace_text("a.py", "save", "drop", every=True)], Memory(TWINS))
    assert every.files["a.py"].text == TWINS["a.py"].replace("save", "drop")


def test_a_placeholder_is_never_written():
    assert "left out" in refused(edit(SUM + SHIP, "    # ... existing code ...\n"), FILES).reason


def test_a_person_picks_one_of_several_places_even_after_it_has_moved():
    unplaced = refused(block("    save(order)\n", "    drop(order)\n", "a.py"), TWINS)
    picked = place_at(unplaced, unplaced.candidates[1], Memory(TWINS))
    assert picked.files["a.py"].text == "def first():\n    save(order)\n\n\ndef second():\n    drop(order)\n"
    moved = place_at(unplaced, unplaced.candidates[1], Memory({"a.py": "if ok:\n    save(order)\n"}))
    assert moved.files["a.py"].text == "if ok:\n    drop(order)\n"
    assert "has changed" in place_at(unplaced, unplaced.candidates[1], Memory({"a.py": "pass\n"})).unplaced[0].reason


def test_a_person_overrules_a_stale_line():
    unplaced = refused(edit(f"{SHIP}    return round(price, 2)\n", SHIP + INT), FILES)
    assert place_at(unplaced, unplaced.candidates[0], Memory(FILES)).files["src/cart.py"].text == FIXED["src/cart.py"]


def between(path, first, last):
    source = SAMPLES[path]
    return source[source.index(first) : source.index(last) if last else None]


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("src/stock.py", between("src/stock.py", "    def ship", "\n    def running")),
        ("src/stock.py", "class Stock:\n    # ...\n\n" + between("src/stock.py", "    def ship", "\n    def running")),
        ("src/stock.py", between("src/stock.py", "log = ", "")),
        ("src/queue.ts", between("src/queue.ts", "export interface", "")),
        ("src/queue.ts", between("src/queue.ts", "import", "  async") + "  // retry stays the same\n}\n// ...\n"),
        ("src/routes.js", between("src/routes.js", "const express", "\nmodule.exports")),
        ("src/routes.js", "// ... other handlers\n" + between("src/routes.js", "function rename", "\nrouter.get")),
        ("src/store.go", between("src/store.go", "func Save", "")),
        ("src/Invoice.cs", between("src/Invoice.cs", "        public decimal", "")),
        ("src/loan.rb", "# (unchanged code above)\n" + between("src/loan.rb", "    def fine", "")),
    ],
)
def test_a_snippet_is_merged_and_the_rest_stays(path, shown):
    def changed(source):
        for word in ("shipped", "'added'", "trim()", "0o600", "tax {0}", "'fined'"):
            source = source.replace(word, word.upper())
        return source

    assert applied(f"{path}\n```\n{changed(shown)}```\n", SAMPLES) == {path: changed(SAMPLES[path])}


@pytest.mark.parametrize(
    "remark",
    [
        "// ...",
        "/* ... */",
        "// ... add() as above ...",
        "// (add is unchanged)",
        "// Keep the existing add method",
        "// add() remains the same",
        "// [previous methods]",
        "// same as before",
        "// your code here",
        "// ... (no changes)",
        "// snip",
        "// etc.",
        "add(id: string): Job { ... }",
        "add(id: string): Job { /* unchanged */ }",
        "...",
    ],
)
def test_no_remark_takes_the_place_of_code(remark):
    method = between("src/queue.ts", "  add(id", "\n  async")
    after = SAMPLES["src/queue.ts"].replace("250", "500")
    staging = staged(f"src/queue.ts\n```ts\n{after.replace(method, f'  {remark}' + chr(10))}```\n", SAMPLES)
    assert staging.unplaced or staging.files["src/queue.ts"].text == after


@pytest.mark.parametrize("shown", ["print(total([]))\n", "# ... rest unchanged ...\n    price *= 2\n# ...\n"])
def test_a_snippet_without_anchors_is_refused(shown):
    assert "only a part" in refused(f"src/cart.py\n```python\n{shown}```\n", FILES).reason


@pytest.mark.parametrize(
    ("path", "gone"),
    [
        ("src/stock.py", between("src/stock.py", "    def ship", "    def running")),
        ("src/stock.py", between("src/stock.py", '"""Stock', "import csv")),
        ("src/routes.js", 'router.put("/notes/:id", renameNote);\n'),
    ],
)
def test_a_whole_file_may_delete_code(path, gone):
    after = SAMPLES[path].replace(gone, "")
    assert applied(f"{path}\n```\n{after}```\n", SAMPLES) == {path: after}


@pytest.mark.parametrize(
    ("path", "left_out"),
    [
        ("src/Invoice.cs", between("src/Invoice.cs", "using", "namespace")),
        ("src/routes.js", between("src/routes.js", "function findNote", "function rename")),
        ("src/stock.py", between("src/stock.py", "\n\ndef load", "")),
        ("src/store.go", between("src/store.go", "\nfunc Save", "")),
    ],
)
def test_code_that_may_have_been_left_out_in_silence_is_not_deleted(path, left_out):
    assert "only a part" in refused(f"{path}\n```\n{SAMPLES[path].replace(left_out, '')}```\n", SAMPLES).reason


def test_the_top_of_a_file_is_not_merged_when_it_may_be_all_that_is_to_remain():
    top = between("src/stock.py", '"""', "    def running").replace("shipped", "sent")
    assert "only a part" in refused(f"src/stock.py\n```\n{top}```\n", SAMPLES).reason


def test_a_comment_that_heads_new_code_is_no_placeholder():
    new = f"    # Other cases\n    check(price)\n{ROUND}"
    assert applied(edit(ROUND, new), FILES) == {"src/cart.py": CART.replace(ROUND, new)}


def test_a_file_is_not_taken_for_its_namesake_in_another_folder():
    files = {"cart.py": CART, "tests/test_tax.py": ""}
    assert applied(f"web/cart.py\n```python\n{CART}```\n", files) == {"web/cart.py": CART}
    assert "does not exist" in refused(block(ROUND, INT, "tests/cart.py"), files).reason


def test_some_keys_of_a_json_file_do_not_replace_the_others():
    files = {"a.json": '{\n  "name": "a",\n  "version": 1,\n  "scripts": {\n    "b": 1\n  }\n}\n'}
    assert "only a part" in refused('a.json\n```\n{\n  "scripts": {\n    "t": 2\n  }\n}\n```\n', files).reason


def test_a_whole_file_keeps_its_tabs_unless_it_changes_nothing_else():
    path, before = "src/store.go", SAMPLES["src/store.go"]
    after = before.replace("0o600", "0o644")
    assert applied(f"{path}\n```go\n{after.expandtabs(2)}```\n", SAMPLES) == {path: after}
    assert applied(f"{path}\n```go\n{before.expandtabs(2)}```\n", SAMPLES) == {path: before.expandtabs(2)}


def test_an_empty_search_appends_unless_it_brings_the_whole_file():
    assert applied(edit("", "check()\n"), FILES) == {"src/cart.py": CART + "check()\n"}
    assert applied(edit("", FIXED["src/cart.py"]), FILES) == FIXED


def test_no_break_spaces_do_not_reach_the_file():
    assert applied(edit(ROUND, INT).replace("    ", "\xa0 \xa0 "), FILES) == FIXED


def test_a_result_that_holds_its_search_twice_is_not_applied_again():
    after = "save(order)\ncheck(order)\nsave(order)\n"
    assert applied(block("save(order)\n", after, "a.py"), {"a.py": after}) == {}


def test_many_parts_of_lines_are_found_also_in_lines_that_an_earlier_edit_wrote():
    source = "".join(f"total = order.rate({n})\n" for n in range(40))
    blocks = [block(f"order.rate({n})\n", f"order.cost_{n}()\n", "a.py") for n in range(30)]
    blocks += [block(f"order.cost_{n}()\n", f"order.fee({n})\n", "a.py") for n in range(30)]
    assert applied("".join(blocks), {"a.py": source}) == {"a.py": source.replace("rate", "fee", 30)}
