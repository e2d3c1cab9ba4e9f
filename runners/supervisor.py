"""A script that runs a command and ends all that it started, once it exits or the app is gone.

Arguments: a pipe that closes when the app is gone, 1 if stdin is the command's own terminal, and the command.
"""

import ctypes
import os
import signal
import sys
import threading
from contextlib import suppress

_SET_CHILD_SUBREAPER = 36


def become(argv: list[str], *, terminal: bool) -> None:
    if terminal:
        os.login_tty(os.dup(0))
    else:
        os.setsid()
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvp(argv[0], argv)
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        print(f"{argv[0]}: {'not found' if missing else error.strerror}", file=sys.stderr, flush=True)
        os._exit(127 if missing else 126)


def kill(pid: int) -> None:
    for target in (-pid, pid):
        with suppress(OSError):
            os.kill(target, signal.SIGKILL)


def kill_orphans() -> None:
    """Only Linux hands us those that have left the process group."""
    with suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            for pid in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208 - pathlib is slow to import
                with suppress(OSError), open(f"/proc/{pid}/stat", "rb") as status:  # noqa: PTH123
                    if int(status.read().rpartition(b")")[2].split()[1]) == os.getpid():
                        kill(int(pid))


def main(lifeline: int, terminal: bool, argv: list[str]) -> int:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    os.set_inheritable(lifeline, False)
    if not (child := os.fork()):
        become(argv, terminal=terminal)
    threading.Thread(target=lambda: (os.read(lifeline, 1), kill(child)), daemon=True).start()
    while (ended := os.wait())[0] != child:
        pass
    with suppress(OSError):
        os.killpg(child, signal.SIGKILL)
    kill_orphans()
    status = os.waitstatus_to_exitcode(ended[1])
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    os._exit(main(int(sys.argv[1]), sys.argv[2] == "1", sys.argv[3:]))
