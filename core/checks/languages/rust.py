"""Rust, through cargo."""

import re
from collections.abc import Iterator

from ..language import Check, Formatter, Language, Tree
from ..parsers.native import cargo_test


def _checks(tree: Tree) -> Iterator[Check]:
    if tree.has("Cargo.toml"):
        if tree.has("clippy.toml", ".clippy.toml") or "lints.clippy" in tree.text("Cargo.toml"):
            yield Check("lint", "cargo clippy --all-targets")
        yield Check("test", "cargo test --no-fail-fast")


def _formatter(tree: Tree) -> Formatter | None:
    edition = re.search(r'^edition\s*=\s*"(\d+)"', tree.text("Cargo.toml"), re.M)
    line = f"rustfmt --edition {edition[1] if edition else 2015} {{files}}"
    return Formatter(line, (".rs",)) if tree.has("Cargo.toml") else None


PACK = Language(
    _checks,
    (cargo_test,),
    _formatter,
    start=lambda tree: "cargo run" if tree.has("Cargo.toml") and tree.has("src/main.rs") else None,
    install=lambda tree: "cargo fetch" if tree.has("Cargo.toml") else None,
    manifests=("Cargo.toml", "Cargo.lock"),
)
