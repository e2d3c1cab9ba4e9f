"""pre-commit's hooks, as a lint."""

from collections.abc import Iterator

from ..language import Check, Language, Tree
from ..parsers.compilers import pre_commit

_CONFIGURATION = ".pre-commit-config.yaml"


def _program(tree: Tree) -> str | None:
    usable = tree.has(_CONFIGURATION) and tree.has(".git")
    return tree.program("pre-commit", ".venv/bin", "venv/bin") if usable else None


def _checks(tree: Tree) -> Iterator[Check]:
    if program := _program(tree):
        # --all-files would miss the files that a change creates. Hooks from other repositories need the network.
        yield Check("lint", f"git ls-files -zco --exclude-standard | xargs -0 {program} run --files", optional=True)


PACK = Language(
    _checks,
    (pre_commit,),
    install=lambda tree: f"{program} install-hooks" if (program := _program(tree)) else None,
    manifests=(_CONFIGURATION,),
)
