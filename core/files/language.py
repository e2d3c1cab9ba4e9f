"""A file's language, by its name. The names are Pygments' own."""

from pathlib import PurePosixPath

_SUFFIXES = {
    "bash": ".sh .bash .zsh",
    "c": ".c .h",
    "cpp": ".cc .cpp .cxx .hpp .hh",
    "csharp": ".cs",
    "css": ".css .tcss",
    "dart": ".dart",
    "elixir": ".ex .exs",
    "go": ".go",
    "haskell": ".hs",
    "html": ".html .htm .vue .svelte",
    "ini": ".ini .cfg",
    "java": ".java",
    "javascript": ".js .mjs .cjs",
    "json": ".json",
    "jsx": ".jsx",
    "kotlin": ".kt .kts",
    "lua": ".lua",
    "make": ".mk makefile gnumakefile",
    "docker": "dockerfile containerfile",
    "markdown": ".md .markdown",
    "perl": ".pl .pm",
    "php": ".php",
    "python": ".py .pyi",
    "rst": ".rst",
    "ruby": ".rb .rake gemfile rakefile",
    "rust": ".rs",
    "scala": ".scala",
    "scss": ".scss",
    "sql": ".sql",
    "swift": ".swift",
    "toml": ".toml",
    "tsx": ".tsx",
    "typescript": ".ts .mts .cts",
    "xml": ".xml .svg .csproj",
    "yaml": ".yaml .yml",
}
_LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def language_of(path: str) -> str:
    name = PurePosixPath(path.lower())
    return _LANGUAGES.get(name.suffix or name.name, "text")
