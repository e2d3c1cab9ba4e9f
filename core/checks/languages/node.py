"""Node: the scripts of package.json, by the project's own package manager."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ..language import Check, Formatter, Language, Tree
from ..parsers import node

_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_SOURCES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".css", ".json", ".vue")
_TEST_FILE = re.compile(r"\.test\.[cm]?js$")


def _manager(tree: Tree) -> str:
    return next((name for lock, name in _LOCKS.items() if tree.has(lock)), "npm")


def _script(tree: Tree, name: str) -> str | None:
    try:
        script: Any = json.loads(tree.text("package.json"))["scripts"][name]
    except (ValueError, LookupError, TypeError):
        return None
    return f"{_manager(tree)} run {name}" if script and "no test specified" not in str(script) else None


def _checks(tree: Tree) -> Iterator[Check]:
    for name in ("lint", "typecheck"):
        if line := _script(tree, name):
            yield Check("lint", line)
    if line := _script(tree, "test"):
        yield Check("test", line)
    elif any("node:test" in tree.text(path) for path in tree.paths if _TEST_FILE.search(path)):
        yield Check("test", "node --test")


def _formatter(tree: Tree) -> Formatter | None:
    if tree.has("biome.json", "biome.jsonc") and (biome := tree.program("biome", "node_modules/.bin")):
        return Formatter(f"{biome} format --write {{files}}", _SOURCES)
    wanted = '"prettier"' in tree.text("package.json") or tree.has(".prettierrc", ".prettierrc.json")
    prettier = tree.program("prettier", "node_modules/.bin") if wanted else None
    return Formatter(f"{prettier} --write {{files}}", _SOURCES) if prettier else None


def _start(tree: Tree) -> str | None:
    files = (f"node {name}" for name in ("index.js", "server.js", "main.js") if tree.has(name))
    return _script(tree, "start") or _script(tree, "dev") or next(files, None)


PACK = Language(
    _checks,
    (node.jest, node.vitest, node.node_test, node.eslint),
    _formatter,
    _start,
    lambda tree: f"{_manager(tree)} install" if tree.has("package.json") else None,
    manifests=("package.json", "package-lock.json", *_LOCKS),
    # Without CI, some test runners wait for changes for ever.
    environment={"CI": "true", "npm_config_update_notifier": "false"},
)
