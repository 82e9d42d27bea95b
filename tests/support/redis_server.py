"""A real redis-server on loopback, which a test can stop and start again."""

import importlib.util
import socket
import subprocess
import time

from tests.support import missing, need


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class RedisServer:
    """`with RedisServer(folder) as server:` gives `server.url` and `server.client`."""

    def __init__(self, folder, persistent=False, password=None):
        program = need("redis-server", "apt install redis-server")
        if not importlib.util.find_spec("redis"):
            missing("the redis package is not installed: pip install redis")
        import redis

        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.port, self.process = folder, free_port(), None
        self.url = f"redis://{f':{password}@' if password else ''}127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url, protocol=2)
        self._not_ready = redis.ConnectionError
        settings = {
            "port": self.port,
            "bind": "127.0.0.1",
            "dir": folder,
            "logfile": "redis.log",
            "save": "",
            "appendonly": "yes" if persistent else "no",
            "requirepass": password or "",
        }
        self._command = [program, *(word for name, value in settings.items() for word in (f"--{name}", str(value)))]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.client.close()
        self.kill()

    def start(self):
        self.process = subprocess.Popen(self._command)
        deadline = time.monotonic() + 30
        while True:
            try:
                self.client.ping()
                return
            except self._not_ready:
                if self.process.poll() is not None or time.monotonic() > deadline:
                    self.kill()
                    raise
                time.sleep(0.02)

    def stop(self):
        """Shut down in good order, which writes out the append-only file."""
        self.process.terminate()
        self.process.wait()

    def kill(self):
        self.process.kill()
        self.process.wait()
