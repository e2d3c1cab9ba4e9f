"""The commands that a project is checked, formatted, installed and started with."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from ..files import FileView
from ..files.globs import glob_matcher
from .language import Check, Formatter, Kind, Tree, languages

if TYPE_CHECKING:
    from ..settings import Settings


def find_checks(settings: "Settings", untouched: FileView, changed: FileView) -> list[Check]:
    """Lint first. Those of the untouched project count too, so that a change cannot do away with its own checks."""
    trees = (Tree(untouched), Tree(changed))

    def of_kind(kind: Kind, given: str | None) -> list[Check]:
        if given is not None:
            return [Check(kind, given)] if given.strip() else []
        for fallback in (False, True):
            packs = (pack for pack in languages() if pack.fallback == fallback)
            found: list[Check] = []
            for pack in packs:
                offers = ([check for check in pack.checks(tree) if check.kind == kind] for tree in trees)
                found += next(filter(None, offers), ())
            if found:
                return found
        return []

    if not settings.checks:
        return []
    return [*of_kind("lint", settings.lint), *of_kind("test", settings.test)]


def find_formatters(settings: "Settings", view: FileView) -> list[Formatter]:
    if settings.format is not None:
        return [Formatter(settings.format)] if settings.format.strip() else []
    tree = Tree(view)
    return [formatter for pack in languages() if (formatter := pack.formatter(tree))]


def install_command(view: FileView, changed_paths: Collection[str]) -> str | None:
    """What installs the dependencies for real, if these paths declare any."""
    tree = Tree(view)
    packs = (p for p in languages() if any(any(map(glob_matcher(glob), changed_paths)) for glob in p.manifests))
    return " && ".join(filter(None, (pack.install(tree) for pack in packs))) or None


def start_command(view: FileView) -> str | None:
    """What starts the project's program."""
    tree = Tree(view)
    packs = sorted(languages(), key=lambda pack: pack.fallback)
    return next(filter(None, (pack.start(tree) for pack in packs)), None)
