"""What the tests of this folder have to do differently on Windows, and under Wine."""

import ctypes
import os
import signal
import subprocess
import sys

from tests.support import runs

IS_WINDOWS = sys.platform == "win32"
IS_WINE = IS_WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")

# Windows sends Ctrl-C to every process of a console, and only from within it.
_PRESS_CTRL_C = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""


def start_in_a_terminal(command, cwd):
    """Start a command so that `press_ctrl_c` reaches it and its children, and nothing else."""
    if IS_WINDOWS:
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)  # a child inherits the ignoring of Ctrl-C
    apart = {"creationflags": subprocess.CREATE_NO_WINDOW} if IS_WINDOWS else {"start_new_session": True}
    return runs.start(command, cwd=cwd, stdin=subprocess.DEVNULL, **apart)


def press_ctrl_c(process):
    if IS_WINDOWS:
        subprocess.run([sys.executable, "-c", _PRESS_CTRL_C, str(process.pid)], check=True)
    else:
        os.killpg(process.pid, signal.SIGINT)
