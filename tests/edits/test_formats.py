import json

import pytest
from edits.helpers import applied, block, refused, staged, text

from agent_tui.core.edits import parse_reply

PATH = "src/tax.js"
OLD, NEW = "  const rate = 0.19;\n", "  const rate = 0.07;\n"
BEFORE = f"function tax(net) {{\n{OLD}  return net * rate;\n}}\n"
AFTER = BEFORE.replace(OLD, NEW)
FILES = {PATH: BEFORE, "notes.txt": "one\n"}
HUNK = f" function tax(net) {{\n-{OLD}+{NEW}   return net * rate;\n"
HEADER = f"--- a/{PATH}\n+++ b/{PATH}\n"
DIFF = f"{HEADER}@@ -1,3 +1,3 @@\n{HUNK}"
BLOCK = block(OLD, NEW).lstrip()
ENVELOPE = f"*** Begin Patch\n*** Update File: {PATH}\n@@\n{HUNK}*** End Patch\n"
CALL = {"path": PATH, "old": OLD, "new": NEW}
STR_REPLACE = {"command": "str_replace", "path": f"/repo/{PATH}", "old_str": "0.19", "new_str": "0.07"}


def listed(reply):
    return "1. Change the rate:\n\n" + "".join(f"   {line}" for line in reply.splitlines(keepends=True))


REPLIES = {
    "git diff": f"diff --git a/{PATH} b/{PATH}\nindex 1a2b3c4..5d6e7f8 100644\n{DIFF}",
    "fenced diff": f"Like this:\n\n```diff\n{DIFF}```\n\n- The rate is lower now.\n",
    "diff before prose": f"{DIFF}\nThis lowers the rate.\n- It is safe.\n",
    "diff with wrong numbers": f"{HEADER}@@ -70,9 +81,2 @@\n{HUNK}",
    "diff with counts that are too small": f"{HEADER}@@ -1 +1 @@\n{HUNK}",
    "diff without numbers": f"{HEADER}@@ ... @@\n{HUNK}",
    "diff without a hunk header": f"```diff\n{HEADER}{HUNK}```\n",
    "diff with a blank line under its header": f"```diff\n{HEADER}\n{HUNK}```\n",
    "diff under a name": f"**{PATH}**\n```diff\n{HUNK}```\n",
    "diff under a sentence": f"Change `{PATH}` like this:\n```diff\n{HUNK}```\n",
    "diff that starts with a comment naming the file": f"```diff\n// {PATH}\n{HUNK}```\n",
    "diff that starts without a sign": f"{PATH}\n```diff\n{HUNK[1:]}```\n",
    "diff with a space after each sign": f"{PATH}\n```diff\n- {OLD}+ {NEW}```\n",
    "diff with an ellipsis": f"{PATH}\n```diff\n ...\n-{OLD}+{NEW} ...\n```\n",
    "diff in patch tags": f"<patch>\n{DIFF}</patch>\n",
    "diff with dates": f"--- {PATH}.orig\t2020-01-01 10:00\n+++ {PATH}\t2020-01-02 10:00\n@@ -1,3 +1,3 @@\n{HUNK}",
    "diff in a here-document": f"```bash\ngit apply <<'EOF'\n{DIFF}EOF\nnpm test\n```\n",
    "diff in a list": listed(f"```diff\n{DIFF}```\n"),
    "mailed patch": f"Subject: [PATCH] Lower the rate\n\n---\n {PATH} | 2 +-\n\n{DIFF}-- \n2.40.0\n",
    "path before the fence": f"{PATH}\n```js\n{BLOCK}```\n",
    "path inside the fence": f"```js\n{PATH}\n{BLOCK}```\n",
    "path in a fence of its own": f"```\n{PATH}\n```\n```js\n{BLOCK}```\n",
    "block in a list": listed(f"{PATH}\n```js\n{BLOCK}```\n"),
    "original and updated": f"{PATH}\n" + BLOCK.replace("SEARCH", "ORIGINAL").replace("REPLACE", "UPDATED"),
    "diff that names no file": f"```diff\n{HUNK}```\n",
    "block that a diff sums up": f"{PATH}\n{BLOCK}In short:\n```diff\n-the old rate\n+the new rate\n```\n",
    "cline": f"<replace_in_file>\n<path>{PATH}</path>\n<diff>\n------- SEARCH\n{OLD}=======\n{NEW}+++++++ REPLACE\n"
    "</diff>\n</replace_in_file>\n",
    "markers against tags": f"<path>{PATH}</path>\n<diff>{BLOCK.rstrip()}</diff>\n",
    "block with a start line": f"{PATH}\n" + BLOCK.replace("SEARCH\n", "SEARCH\n:start_line:2\n-------\n"),
    "agentless": f"```python\n### {PATH}\n{BLOCK}```\n",
    "envelope": ENVELOPE,
    "envelope in a here-document": f"```bash\napply_patch <<'EOF'\n{ENVELOPE}EOF\n```\n",
    "envelope in a list": listed(f"```\n{ENVELOPE}```\n"),
    "envelope in a call": json.dumps({"cmd": ["apply_patch", ENVELOPE]}),
    "str_replace": json.dumps(STR_REPLACE),
    "str_replace, fenced": f"```json\n{json.dumps(STR_REPLACE, indent=2)}\n```\n",
    "own call": f"<tool_call>{json.dumps({'name': 'edit_file', 'arguments': CALL})}</tool_call>",
    "call with encoded arguments": json.dumps([{"function": {"name": "edit_file", "arguments": json.dumps(CALL)}}]),
    "call that writes": json.dumps({"name": "write_file", "input": {"path": PATH, "content": AFTER}}),
    "cline's whole file": f"<write_to_file>\n<path>{PATH}</path>\n<content>\n{AFTER}</content>\n</write_to_file>\n",
    "whole file in tags": f'<file path="{PATH}">\n{AFTER}</file>\n',
    "whole file fenced in tags": f'<file path="{PATH}">\n```js\n{AFTER}```\n</file>\n',
    "whole file in a list": listed(f"`{PATH}`\n```js\n{AFTER}```\n"),
    "whole file with its name in a comment": f"```js\n// {PATH}\n{AFTER}```\n",
    "whole file named twice": f"{PATH}\n```js\n{PATH}\n{AFTER}```\n",
    "whole file after its old version": f"{PATH}\nBefore:\n```js\n{BEFORE}```\nAfter:\n```js\n{AFTER}```\n",
    "after thinking": f"<think>\n{block(OLD, '', PATH)}No, keep it.\n</think>\n{PATH}\n{BLOCK}",
}
NAMES = [
    "{}",
    "{}:",
    "## {}",
    "### `{}`",
    "**{}**",
    "**`{}`**:",
    "File: {}",
    "**File:** `{}`",
    "1. **{}** (updated)",
    "### 2. Update `{}`",
    "### 📄 {}",
    "--- {} ---",
    "**{}** – lower the rate",
    "Here is the updated `{}`:",
    "Here's the complete {} with the lower rate.",
    "Here is `{}`:",
    "Replace the original contents of `{}` with this:",
    "Here is the corrected `{}`, which fixes the error in `net.total`:",
    "### {}\n\nThe rate is lower now:",
]


@pytest.mark.parametrize("name", REPLIES)
def test_every_format_makes_the_same_change(name):
    assert applied(REPLIES[name], FILES) == {PATH: AFTER}


@pytest.mark.parametrize("name", NAMES)
def test_a_whole_file_is_named_above_its_fence(name):
    assert applied(f"{name.format(PATH)}\n\n```js\n{AFTER}```\n", FILES) == {PATH: AFTER}


@pytest.mark.parametrize("info", ["{}", "js:{}", "js {}", 'js title="{}"', "js filename={}"])
def test_a_whole_file_is_named_in_its_fence(info):
    assert applied(f"```{info.format(PATH)}\n{AFTER}```\n", FILES) == {PATH: AFTER}


def test_formats_mix_in_one_reply():
    reply = f"```diff\n{DIFF}```\nThen:\n" + block("one\n", "two\n", "notes.txt") + "\nnew.py\n```python\nx = 1\n```\n"
    assert applied(reply, FILES) == {PATH: AFTER, "notes.txt": "two\n", "new.py": "x = 1\n"}


@pytest.mark.parametrize(
    "reply",
    [
        "--- /dev/null\n+++ b/lib/new.py\n@@ -0,0 +1 @@\n+x = 1\n",
        "*** Begin Patch\n*** Add File: lib/new.py\n+x = 1\n*** End Patch\n",
        block("", "x = 1\n", "lib/new.py"),
        block("\n", "x = 1\n", "lib/new.py"),
        "Create lib/new.py\n```python\nx = 1\n```\n",
        "### lib/new.py\nThis holds the rate:\n```python\nx = 1\n```\n",
        "Create `lib/new.py`:\n```python\nx = 1\n```\n",
        '{"command": "create", "path": "lib/new.py", "file_text": "x = 1"}',
    ],
)
def test_a_file_is_created(reply):
    assert applied(reply, FILES) == {"lib/new.py": "x = 1\n"}


@pytest.mark.parametrize(
    "reply",
    [
        "--- a/notes.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-one\n",
        "diff --git a/notes.txt b/notes.txt\ndeleted file mode 100644\n",
        "*** Begin Patch\n*** Delete File: notes.txt\n*** End Patch\n",
        '{"name": "delete_file", "arguments": {"path": "notes.txt"}}',
    ],
)
def test_a_file_is_deleted(reply):
    assert applied(reply, FILES) == {"notes.txt": None}


@pytest.mark.parametrize(
    "reply",
    [
        f"diff --git a/{PATH} b/vat.js\nrename from {PATH}\nrename to vat.js\n--- a/{PATH}\n+++ b/vat.js\n@@\n{HUNK}",
        ENVELOPE.replace("@@", "*** Move to: vat.js\n@@"),
    ],
)
def test_a_file_is_renamed_and_changed(reply):
    assert applied(reply, FILES) == {PATH: None, "vat.js": AFTER}
    assert staged(reply, FILES).renames == {"vat.js": PATH}


def test_a_mode_changes():
    [file] = staged(f"diff --git a/{PATH} b/{PATH}\nold mode 100644\nnew mode 100755\n", FILES).files.values()
    assert (file.executable, file.text) == (True, BEFORE)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("--- /dev/null\n+++ b/notes.txt\n@@ -0,0 +1 @@\n+two\n", "already exists"),
        ("--- a/notes.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-other\n", "does not hold"),
        (f"diff --git a/notes.txt b/{PATH}\nrename from notes.txt\nrename to {PATH}\n", "already exists"),
        ("diff --git a/a.png b/a.png\nBinary files a/a.png and b/a.png differ\n", "Binary"),
        (f"{PATH}\n<<<<<<< SEARCH\n{OLD}>>>>>>> REPLACE\n", "no ======="),
        ('{"name": "edit_file", "arguments": {"path": "notes.txt", "old": "one"}}', "not with what"),
        ('{"command": "str_replace", path: 1}\nDone.\n', "not valid JSON"),
    ],
)
def test_an_edit_that_cannot_be_carried_out_says_why(reply, reason):
    assert reason in refused(reply, FILES).reason


@pytest.mark.parametrize(
    "reply",
    [
        "Run this:\n```bash\nnode src/tax.js\n```\n",
        f"{PATH}\n```console\n$ node tax.js\n```\n",
        f"For example, `{PATH}` could be used like so:\n```js\ntax(100);\n```\n",
        f"The current code in `{PATH}` is:\n```js\n{BEFORE}```\n",
        f"### {PATH}\nYou can call it so:\n```js\ntax(100);\n```\n",
        "```diff\n \nnothing changes\n```\n",
        "```diff\n--- SEARCH for it\n```\n",
        "python\n```\nprint(1)\n```\n",
        "**Node.js**\n```js\nconsole.log(1);\n```\n",
        "The layout:\n```\nsrc/tax.js\nsrc/net.js\n```\n",
        'It answers:\n```json\n{"path": "a.txt", "content": "x"}\n```\n',
    ],
)
def test_illustrations_are_not_edits(reply):
    assert parse_reply(reply) == []


@pytest.mark.parametrize("remark", ["It then reads:", "Usage:", f"So `{PATH}` now has:", f"The updated `{PATH}`:"])
def test_code_shown_after_an_edit_only_explains_it(remark):
    reply = f"### {PATH}\n```js\n{BLOCK}```\n{remark}\n```js\n{NEW}```\n"
    assert applied(reply, FILES) == {PATH: AFTER}


@pytest.mark.parametrize(
    ("path", "language", "content"),
    [
        (".gitignore", "gitignore", ".env\nbuild/\n"),
        ("requirements.in", "pip", "ruamel.yaml\nrich\n"),
        ("my docs/a.py", "python", "x = 1\n"),
        ("Dockerfile", "dockerfile", "FROM scratch\n"),
        ("run.sh", "bash", "#!/bin/sh\nls\n"),
        ("test_patch.py", "python", f'PATCH = """\n{DIFF}"""\n'),
        ("tools.js", "js", 'const tools = [\n  {"name": "write_file"},\n];\n'),
        ("doc.py", "python", 'HELP = """\n```python\nrun()\n```\n"""\n'),
    ],
)
def test_a_whole_file_may_look_like_something_else(path, language, content):
    assert applied(f"{path}\n```{language}\n{content}```\n", {}) == {path: content}


def test_a_comment_that_names_the_file_stays_if_the_file_has_it():
    named = f"// {PATH}\n"
    assert applied(f"```js\n{named}{AFTER}```\n", {PATH: named + BEFORE}) == {PATH: named + AFTER}


@pytest.mark.parametrize("fence", ["```", "````", "~~~"])
def test_fences_nest_and_a_path_inside_one_names_nothing(fence):
    content = text("""
        # Tax

        src/tax.js
        ```js
        tax(1);
        ```

        Run:

        ```
        npm test
        ```
        """)
    assert applied(f"README.md\n{fence}markdown\n{content}{fence}\n\nThat is all.\n", FILES) == {"README.md": content}


def test_a_path_that_git_quoted_is_unquoted():
    name = r"gr\303\266\303\237e \"1\".js"
    reply = f'diff --git "a/{name}" "b/{name}"\n--- "a/{name}"\n+++ "b/{name}"\n@@ -1,3 +1,3 @@\n{HUNK}'
    assert applied(reply, FILES | {'größe "1".js': BEFORE}) == {'größe "1".js': AFTER}
