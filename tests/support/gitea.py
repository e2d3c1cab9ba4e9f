"""A real Gitea on loopback. For the `gitea` fixture, import it in a conftest.py: `from support.gitea import gitea`."""

import itertools
import os
import pwd
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from support.programs import require

AUTHOR, REVIEWER, LABEL = "author", "reviewer", "bot"
CONFIGURATION = """\
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
"""
_numbers = itertools.count(1)


class Gitea:
    """Give the product `url` as the setting `gitea_url`, and `token` as GITEA_TOKEN."""

    def __init__(self, url, token):
        self.url, self.token = url, token

    def api(self, method, path, **body):
        headers = {"Authorization": f"token {self.token}"}
        response = httpx.request(method, f"{self.url}/api/v1{path}", json=body or None, headers=headers, timeout=60)
        return response.raise_for_status().json() if response.content else None

    def host(self, workspace):
        """Makes a private repository of the workspace's commits, with a label and a reviewer. Gives its address."""
        name = f"shop{next(_numbers)}"
        address = self.api("POST", "/user/repos", name=name, private=True, default_branch="main")["clone_url"]
        self.api("PUT", f"/repos/{AUTHOR}/{name}/collaborators/{REVIEWER}", permission="write")
        self.api("POST", f"/repos/{AUTHOR}/{name}/labels", name=LABEL, color="#336699")
        self.git(workspace, "push", address, "HEAD:refs/heads/main")
        while self.api("GET", self._path(address))["empty"]:  # Gitea takes a push in after it has ended.
            time.sleep(0.1)
        return address

    def git(self, workspace, *arguments):
        return workspace.git("-c", f"http.extraHeader=Authorization: token {self.token}", *arguments)

    def pulls(self, address):
        return self.api("GET", f"{self._path(address)}/pulls?state=all&limit=50")

    def branches(self, address):
        return sorted(ref["ref"].removeprefix("refs/heads/") for ref in self._heads(address))

    def _heads(self, address):
        return self.api("GET", f"{self._path(address)}/git/refs/heads")

    def _path(self, address):
        return f"/repos{address.removeprefix(self.url).removesuffix('.git')}"


@contextmanager
def running_gitea(program):
    with tempfile.TemporaryDirectory(prefix="gitea-") as name, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        folder, port = Path(name), probe.getsockname()[1]
        probe.close()
        (folder / "app.ini").write_text(CONFIGURATION.format(folder=folder, port=port))
        account = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")  # Gitea refuses to be root.
        how = {"cwd": folder, "env": {"PATH": os.defpath, "HOME": name, "USER": account.pw_name}}
        if not os.getuid():
            how |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
            for path in (folder, folder / "app.ini"):
                os.chown(path, account.pw_uid, account.pw_gid)
        command = [os.path.realpath(program), "--config", str(folder / "app.ini")]

        def administer(line):
            return subprocess.run([*command, *line.split()], check=True, capture_output=True, text=True, **how).stdout

        administer("migrate")
        for user in (AUTHOR, REVIEWER):
            account_flags = f"--email {user}@example.invalid --random-password --must-change-password=false"
            administer(f"admin user create --username {user} {account_flags}")
        token = administer(f"admin user generate-access-token --username {AUTHOR} --scopes all --raw").split()[-1]
        with (
            (folder / "web.log").open("wb") as log,
            subprocess.Popen([*command, "web"], stdout=log, stderr=log, **how) as server,
        ):
            try:
                while not _is_healthy(port):
                    assert server.poll() is None, (folder / "web.log").read_text()
                    time.sleep(0.1)
                yield Gitea(f"http://127.0.0.1:{port}", token)
            finally:
                server.kill()


def _is_healthy(port):
    with suppress(httpx.TransportError):
        return httpx.get(f"http://127.0.0.1:{port}/api/healthz").is_success
    return False


@pytest.fixture(scope="session")
def gitea(cleared_environment):
    with running_gitea(require("gitea")) as running:
        yield running
