"""Runs `on_a_small_disk.py` as a user without privileges, for whom a disk of 1 MiB is mounted."""

import subprocess
import sys
from pathlib import Path

import pytest

from support.programs import require


@pytest.mark.skipif(sys.platform != "linux", reason="needs mount namespaces")
def test_full_disks_and_read_only_files(tmp_path, monkeypatch, pytestconfig, tally):
    (disk := tmp_path / "disk").mkdir()
    monkeypatch.setenv("PYTEST_SMALL_DISK", str(disk))
    confined = [require("bwrap"), "--unshare-user", "--uid", "1000", "--cap-drop", "ALL", "--die-with-parent"]
    mounts = ["--dev-bind", "/", "/", "--size", str(1 << 20), "--tmpfs", disk]
    options = [f"--{name}={value}" for name in ("seed", "trials") if (value := pytestconfig.getoption(name))]
    cases = [Path(__file__).with_name("on_a_small_disk.py"), f"--basetemp={tmp_path / 'inner'}", *options]
    command = [*confined, *mounts, sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *cases]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    for times, _, fact in (line.strip().partition(" ") for line in done.stdout.splitlines() if " disk: " in line):
        tally(*[fact] * int(times))
