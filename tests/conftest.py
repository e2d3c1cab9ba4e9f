import os

import pytest

from support.model_server import ModelServer
from support.workspace import Workspace

KEPT_VARIABLES = ("PATH", "CI", "TMPDIR", "PYTEST_", "COV_", "COVERAGE_", "UPDATE_SNAPSHOTS")


@pytest.fixture(scope="session", autouse=True)
def cleared_environment(tmp_path_factory):
    """No test sees the real keys, settings or keyring of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if not name.startswith(KEPT_VARIABLES)]:
            patch.delenv(name)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("LANG", "C.UTF-8")
        patch.setenv("TZ", "UTC")
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(folder))
    return folder


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "shop")


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture(scope="session")
async def gateway(cleared_environment):
    """Shared, because it takes seconds to start."""
    from agent_tui.core.llm.gateway import Gateway

    async with Gateway() as shared:
        yield shared
