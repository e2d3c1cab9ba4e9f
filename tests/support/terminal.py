"""The installed command in a real terminal: a tmux server of its own."""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

AGENT_TUI = str(Path(sys.executable).with_name("agent-tui"))


class Terminal:
    def __init__(self, socket: Path, folder: Path, size=(120, 40)):
        self.socket, self.folder, self.size = socket, folder, size

    def tmux(self, *arguments, check=True, text=None):
        command = ["tmux", "-u", "-f", os.devnull, "-S", str(self.socket), *arguments]
        # Importing readline sets COLUMNS behind the back of os.environ.
        return subprocess.run(command, capture_output=True, text=True, check=check, input=text, env=os.environ).stdout

    def launch(self, *arguments, program=AGENT_TUI):
        noting_pid = ["sh", "-c", 'echo $$ > "$0"; exec "$@"', f"{self.socket}.pid"]
        self.shell(shlex.join([*noting_pid, program, *arguments]))

    def shell(self, line):
        self.tmux("kill-session", "-t", "app", check=False)
        width, height = map(str, self.size)
        script = f'export COLORTERM=truecolor; {line}; echo "status $?"; read -r _'
        start = ("start-server", ";", "set", "-g", "exit-empty", "off", ";")
        session = ("new-session", "-d", "-s", "app", "-x", width, "-y", height, "-c", str(self.folder))
        self.tmux(*start, "set", "-g", "status", "off", ";", *session, script)

    @property
    def pid(self):
        return int(Path(f"{self.socket}.pid").read_text())

    def press(self, *keys):
        self.tmux("send-keys", "-t", "app", *keys)

    def type(self, text):
        self.press("-l", text)

    def paste(self, text):
        self.tmux("load-buffer", "-", text=text)
        self.tmux("paste-buffer", "-p", "-t", "app")

    def screen(self, colours=False):
        return self.tmux("capture-pane", "-p", "-t", "app", *["-e", "-N"] * colours)

    def wait_for(self, text, timeout=60):
        deadline = time.monotonic() + timeout
        while text not in (screen := self.screen()):
            assert time.monotonic() < deadline, f"{text!r} never appeared:\n{screen}"
            time.sleep(0.02)
        return screen

    def close(self):
        self.tmux("kill-server", check=False)
