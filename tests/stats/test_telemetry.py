import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from agent_tui.cli.main import main
from agent_tui.core.settings import Settings
from agent_tui.core.stats import telemetry
from agent_tui.memory.disk import DiskMemory


class Collector(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())
        self.send_response(302 if self.path == "/moved" else 204)
        self.send_header("Location", "/")
        self.end_headers()

    do_GET = do_POST


@pytest.fixture
def collector():
    with HTTPServer(("127.0.0.1", 0), Collector) as server:
        server.received, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


async def test_nothing_is_sent_without_both_settings(collector, story):
    await telemetry.report(Settings(telemetry_endpoint=collector.url), story)
    await telemetry.report(Settings(telemetry=True), story)
    assert not collector.received


async def test_the_preview_is_what_is_sent(collector, story, store, workspace, monkeypatch, capsys):
    store(*story)
    monkeypatch.chdir(workspace.root)
    monkeypatch.setenv("AGENT_TUI_TELEMETRY", "true")
    monkeypatch.setenv("AGENT_TUI_TELEMETRY_ENDPOINT", collector.url)
    assert main(["stats", "--telemetry"]) == 0
    preview = capsys.readouterr()
    assert collector.url in preview.err
    assert not collector.received
    events = DiskMemory().find(workspace.project).events()
    await telemetry.report(Settings(telemetry=True, telemetry_endpoint=collector.url), events)
    assert collector.received == [preview.out.strip()]
    assert "PRIVATE" not in preview.out


def test_the_manual_has_every_field(story):
    manual = (Path(__file__).parents[2] / "docs/sessions.md").read_text()
    assert [name for name in json.loads(telemetry.payload(story)) if f"`{name}`" not in manual] == []


async def test_a_redirect_is_not_followed(collector, story):
    await telemetry.report(Settings(telemetry=True, telemetry_endpoint=f"{collector.url}/moved"), story)
    assert len(collector.received) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("listening", [False, True])
async def test_a_refusing_or_silent_endpoint_is_given_up(listening, story, monkeypatch):
    monkeypatch.setattr(telemetry, "_SECONDS", 0.1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listening:
            ours.listen()
        endpoint = f"http://127.0.0.1:{ours.getsockname()[1]}"
        await telemetry.report(Settings(telemetry=True, telemetry_endpoint=endpoint), story)
