"""What a release is made of, built from the working tree, and the tools that people install it with."""

import ast
import os
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.workspace import Workspace

CHECKOUT = Path(__file__).parents[2]
TOOLS = Path(sys.executable).parent
OUTSIDE = dict(os.environ)  # Read on import, before the tests clear it.
REACHING_THE_INDEX = ("PIP_", "UV_", "SSL_CERT_", "REQUESTS_CA_BUNDLE", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


def pytest_addoption(parser):
    parser.addoption("--release", type=Path, help="a folder with the wheel and the sdist to test, in place of new ones")


@dataclass(frozen=True)
class Release:
    files: list[str]
    wheel: Path
    sdist: Path
    git: str


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def pyproject(pytestconfig):
    return tomllib.loads(pytestconfig.inipath.read_text())


@pytest.fixture(scope="session")
def index_settings(pytestconfig):
    """How this machine reaches its package index, as variables, since the installers get a scratch home."""
    settings = {"UV_CACHE_DIR": str(pytestconfig.cache.mkdir("uv")), "UV_PYTHON_DOWNLOADS": "never"}
    for line in output_of(sys.executable, "-m", "pip", "config", "list", env=OUTSIDE).splitlines():
        key, _, value = line.partition("=")
        section, _, name = key.rpartition(".")
        if section in ("global", "install"):
            settings[f"PIP_{name.upper().replace('-', '_')}"] = ast.literal_eval(value)
    settings |= {name: value for name, value in OUTSIDE.items() if name.upper().startswith(REACHING_THE_INDEX)}
    if (own := Path(OUTSIDE.get("XDG_CONFIG_HOME") or Path(OUTSIDE["HOME"], ".config"), "uv/uv.toml")).exists():
        settings.setdefault("UV_CONFIG_FILE", str(own))
    elif "PIP_INDEX_URL" in settings:
        settings.setdefault("UV_INDEX_URL", settings["PIP_INDEX_URL"])
    return settings


@pytest.fixture(scope="session")
def release(pytestconfig, tmp_path_factory, index_settings):
    source = Workspace(tmp_path_factory.mktemp("source"))
    listing = ("git", "-c", "safe.directory=*", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    files = [name for name in output_of(*listing, cwd=CHECKOUT).split("\0") if (CHECKOUT / name).is_file()]
    for name in files:
        (source.root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, source.root / name)
    source.commit()
    if not (built := pytestconfig.getoption("release")):
        built = tmp_path_factory.mktemp("dist")
        output_of(TOOLS / "uv", "build", "--out-dir", built, cwd=source.root, env=os.environ | index_settings)
    [wheel], [sdist] = built.glob("*.whl"), built.glob("*.tar.gz")
    return Release(files, wheel, sdist, f"git+{source.root.as_uri()}")


@pytest.fixture
def install(index_settings, tmp_path_factory):
    """Installs as docs/install.md says, with the newest dependencies as a user would get. Gives the command's path."""
    folder = tmp_path_factory.mktemp("installed")
    places = {"UV_TOOL_DIR": "uv", "UV_TOOL_BIN_DIR": "bin", "PIPX_HOME": "pipx", "PIPX_BIN_DIR": "bin"}
    variables = os.environ | index_settings | {name: str(folder / place) for name, place in places.items()}
    commands = {"uv": ("tool", "install"), "pipx": ("install", "--backend=pip", "--pip-args=--no-compile")}

    def installed(tool, source, python):
        output_of(TOOLS / tool, *commands[tool], "--python", python, source, cwd=folder, env=variables)
        return str(folder / "bin/agent-tui")

    yield installed
    shutil.rmtree(folder)  # Hundreds of megabytes, which pytest would keep.
