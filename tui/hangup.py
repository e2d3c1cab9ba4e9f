"""Outliving the terminal for long enough to end in good order."""

import os
import sys
from typing import Any, TextIO

from textual.drivers.linux_driver import LinuxDriver


class OutlivingDriver(LinuxDriver):
    """Textual's writing thread dies with the terminal. The app would then wait for it for ever, holding its session."""

    def start_application_mode(self) -> None:
        assert sys.__stderr__
        self._file: Any = _Output(sys.__stderr__)
        super().start_application_mode()


class _Output:
    def __init__(self, file: TextIO) -> None:
        self._file, self.fileno = file, file.fileno

    def write(self, text: str) -> None:
        try:
            self._file.write(text)
        except OSError:
            self._discard()

    def flush(self) -> None:
        try:
            self._file.flush()
        except OSError:
            self._discard()

    def _discard(self) -> None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
