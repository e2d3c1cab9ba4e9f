"""Tree-sitter grammars, each loaded when its language is first met."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from .file import File

if TYPE_CHECKING:
    from tree_sitter import Language, Tree

_GRAMMARS = {
    "csharp": ("tree_sitter_c_sharp", "language"),
    "go": ("tree_sitter_go", "language"),
    "java": ("tree_sitter_java", "language"),
    "javascript": ("tree_sitter_javascript", "language"),
    "jsx": ("tree_sitter_javascript", "language"),
    "python": ("tree_sitter_python", "language"),
    "ruby": ("tree_sitter_ruby", "language"),
    "rust": ("tree_sitter_rust", "language"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
}


def has_grammar(language: str) -> bool:
    return language in _GRAMMARS


@cache
def grammar(language: str) -> "Language | None":
    if not has_grammar(language):
        return None
    from tree_sitter import Language

    module, function = _GRAMMARS[language]
    grammar: Callable[[], object] = getattr(import_module(module), function)
    return Language(grammar())  # pyright: ignore[reportDeprecated] - only the form that takes an int is


def parse(file: File) -> "Tree | None":
    """The tree of the file's text as UTF-8, or None when its language has no grammar."""
    language = grammar(file.language)
    if language is None:
        return None
    from tree_sitter import Parser

    return Parser(language).parse(file.text.encode())
