"""A network namespace with only loopback, since real applications link outwards and phone home."""

import os
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

from tests.support import missing, need, runs


class Namespace(ExitStack):
    """`with Namespace() as namespace:` runs commands and servers in it, and ends the servers afterwards."""

    def __enter__(self):
        need("ip", "apt install iproute2")
        is_root = os.geteuid() == 0
        unshare = [need("unshare", "apt install util-linux"), "--net", *([] if is_root else ["--map-root-user"])]
        holding = ["sh", "-c", "ip link set lo up && echo up && exec cat"]  # until its input is closed
        holder = self.enter_context(runs.start([*unshare, *holding], stdin=subprocess.PIPE))
        if (said := holder.stdout.readline()) != "up\n":
            self.close()
            missing(f"a network namespace cannot be made: {said}")
        rights = [] if is_root else ["--user", "--preserve-credentials"]
        self._enter = ["nsenter", f"--target={holder.pid}", "--net", *rights]
        return self

    def command(self, *words):
        """The command line that runs `words` inside."""
        return [*self._enter, *map(str, words)]

    def run(self, *words, env=None, stdin=""):
        """The output of a command that must succeed."""
        done = subprocess.run(
            self.command(*words), env=runs.environment(env), input=stdin, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def serve(self, *words, port, log, env=None):
        """Start a server, and wait until it listens on `port`. What it prints goes to the file `log`."""
        with log.open("a") as file:
            server = runs.start(self.command(*words), env, stdout=file, start_new_session=True)
        self.callback(server.wait)
        self.callback(_end, server)
        runs.wait_until(lambda: server.poll() is not None or self.run("ss", "-Hltn", f"sport = {port}"))
        assert server.poll() is None, log.read_text()

    def crawl(self, url, out, *, env=None, **options):
        """Run `scrapy crawl site` inside, and return its `Run`."""
        command = self.command(*runs.scrapy_command({"url": url, "out": out} | options))
        return runs.finish(runs.start(command, env), Path(out), timeout=500)


def _end(server):
    if server.poll() is None:
        os.killpg(server.pid, signal.SIGKILL)  # its workers too
