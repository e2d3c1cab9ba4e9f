"""Python: pytest or unittest, ruff or flake8, black or ruff's formatter."""

import re
import shlex
from collections.abc import Iterator

from ..language import Check, Formatter, Language, Tree
from ..parsers import python

_VENVS = (".venv", "venv", "env")
_CONFIGURATION = ("pyproject.toml", "setup.cfg", "tox.ini")
_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|tests|[^/]*_test)\.py$")
_SAMPLED_TESTS = 20


def _venv(tree: Tree) -> str | None:
    return next((folder for folder in _VENVS if tree.has(f"{folder}/pyvenv.cfg")), None)


def _python(tree: Tree) -> str:
    venv = _venv(tree)
    # A venv that was made in the sandbox is only there.
    return f"{venv}/bin/python" if venv else 'PATH="$PWD/.venv/bin:$PATH" python3'


def _tool(tree: Tree, name: str, *own_files: str) -> str | None:
    """How to call a tool that the project has both configured and installed."""
    configured = tree.has(*own_files) or re.search(rf"^\[(tool\.)?{name}\b", tree.text(*_CONFIGURATION), re.M)
    return tree.program(name, *(f"{venv}/bin" for venv in _VENVS)) if configured else None


def _ruff(tree: Tree) -> str | None:
    return _tool(tree, "ruff", "ruff.toml", ".ruff.toml")


def _checks(tree: Tree) -> Iterator[Check]:
    if ruff := _ruff(tree):
        yield Check("lint", f"{ruff} check --no-fix --no-cache --output-format concise")
    elif flake8 := _tool(tree, "flake8", ".flake8"):
        yield Check("lint", f"{flake8} --extend-exclude {','.join(_VENVS)}")
    tests = [path for path in tree.paths if _TEST_FILE.search(path)]
    named = tree.has("pytest.ini", "conftest.py") or "pytest" in tree.text(*_CONFIGURATION)
    installed = tree.has(*(f"{venv}/bin/pytest" for venv in _VENVS))
    if tests and tree.has("manage.py") and not named:
        yield Check("test", f"{_python(tree)} manage.py test")
    elif named or (tests and (installed or not all("TestCase" in tree.text(path) for path in tests[:_SAMPLED_TESTS]))):
        yield Check("test", f"{_python(tree)} -m pytest -q")
    elif tests:
        folder = tests[0].rpartition("/")[0]
        start = f" -s {shlex.quote(folder)}" if folder and not tree.has(f"{folder.split('/')[0]}/__init__.py") else ""
        yield Check("test", f"{_python(tree)} -m unittest discover{start}")


def _formatter(tree: Tree) -> Formatter | None:
    if black := _tool(tree, "black"):
        return Formatter(f"{black} -q {{files}}", (".py", ".pyi"))
    ruff = _ruff(tree)
    return Formatter(f"{ruff} format --no-cache --force-exclude {{files}}", (".py", ".pyi")) if ruff else None


def _install(tree: Tree) -> str | None:
    for lock, line in (("uv.lock", "uv sync"), ("poetry.lock", "poetry install"), ("Pipfile", "pipenv install --dev")):
        if tree.has(lock):
            return line
    lists = [path for path in tree.paths if re.fullmatch(r"requirements[\w./-]*\.txt", path)]
    wanted = [f"-r {path}" for path in lists]
    if tree.has("setup.py") or re.search(r"^\[(project|build-system)\]", tree.text("pyproject.toml"), re.M):
        wanted.append("-e .")
    venv = _venv(tree)
    pip = f"{venv}/bin/python -m pip" if venv else "python3 -m venv .venv && .venv/bin/python -m pip"
    return f"{pip} install {' '.join(wanted)}" if wanted else None


def _start(tree: Tree) -> str | None:
    if tree.has("manage.py"):
        return f"{_python(tree)} manage.py runserver"
    if script := next((name for name in ("main.py", "app.py", "__main__.py") if tree.has(name)), None):
        return f"{_python(tree)} {script}"
    packages = (re.fullmatch(r"(?:src/)?(\w+)/__main__\.py", path) for path in tree.paths)
    return next((f"{_python(tree)} -m {found[1]}" for found in packages if found), None)


PACK = Language(
    _checks,
    (python.pytest, python.unittest),
    _formatter,
    _start,
    _install,
    manifests=(
        "pyproject.toml",
        "setup.{py,cfg}",
        "requirements*.txt",
        "requirements/",
        "{uv,poetry}.lock",
        "Pipfile*",
    ),
    environment={
        # A run that stopped at an old failure would hide the new ones behind it.
        "PYTEST_ADDOPTS": "--maxfail=0 --continue-on-collection-errors"
        f" --junitxml=$AGENT_TUI_REPORTS/{python.PYTEST_REPORT} -o junit_family=xunit1"
    },
    coverage='export PYTEST_ADDOPTS="$PYTEST_ADDOPTS --cov=. --cov-report=lcov:$AGENT_TUI_REPORTS/python.lcov"',
)
