"""A network namespace with nothing but loopback, since real sites link outwards and some peers follow."""

import fcntl
import os
import socket
import struct
import subprocess
import sys

from harness import BenchmarkError
from harness.command import need

_MARK = "BENCHMARK_ISOLATED"
_SIOCGIFFLAGS, _SIOCSIFFLAGS, _IFF_UP = 0x8913, 0x8914, 1
_IFREQ = struct.Struct("16sH22x")


def isolate() -> None:
    """Start this program again in a new namespace. Returns only in there, so install things first."""
    if _MARK not in os.environ:
        rights = [] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]
        unshare = [need("unshare", "util-linux"), *rights, "--net"]
        trial = subprocess.run([*unshare, "true"], capture_output=True, text=True)
        if trial.returncode:
            raise BenchmarkError(f"crawlers only run in a network namespace of their own: {trial.stderr.strip()}")
        os.execve(unshare[0], [*unshare, sys.executable, *sys.argv], {**os.environ, _MARK: "1"})
    with socket.socket() as control:
        if others := [name for _, name in socket.if_nameindex() if name != "lo" and _flags(control, name) & _IFF_UP]:
            raise BenchmarkError(f"crawlers only run where loopback is the one interface, and {others[0]} is up")
        fcntl.ioctl(control, _SIOCSIFFLAGS, _IFREQ.pack(b"lo", _flags(control, "lo") | _IFF_UP))


def _flags(control: socket.socket, name: str) -> int:
    return int(_IFREQ.unpack(fcntl.ioctl(control, _SIOCGIFFLAGS, _IFREQ.pack(name.encode(), 0)))[1])
