import tarfile
import zipfile

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def folders(pyproject):
    return tuple(f"{folder}/" for folder in pyproject["tool"]["setuptools"]["package-dir"].values())


def test_the_wheel_holds_every_source_and_data_file_under_one_name_and_nothing_else(release, folders):
    with zipfile.ZipFile(release.wheel) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert held == {f"agent_tui/{name}" for name in release.files if name.startswith(folders)}
    assert {"agent_tui/tui/app.tcss", "agent_tui/core/agent/prompts/system.md", "agent_tui/core/py.typed"} <= held


def test_the_sdist_holds_the_source_and_the_manual_and_nothing_else(release, folders):
    with tarfile.open(release.sdist) as sdist:
        held = {each.name.partition("/")[2] for each in sdist if each.isfile() and ".egg-info/" not in each.name}
    top = {"MANIFEST.in", "PKG-INFO", "README.md", "constraints.txt", "pyproject.toml", "setup.cfg"}
    assert held == top | {name for name in release.files if name.startswith((*folders, "docs/"))}


def test_the_image_is_built_from_every_source_folder(pytestconfig, folders):
    rules = (pytestconfig.rootpath / ".dockerignore").read_text().splitlines()
    assert {f"!{folder.rstrip('/')}" for folder in folders} <= set(rules)
