import asyncio
import os
import socket

import pytest

from crawlkit.downloadhandlers.curl import resolver
from crawlkit.downloadhandlers.curl.client import Client
from crawlkit.downloadhandlers.messages import FetchRequest
from crawlkit.urls.outcomes import FetchError
from tests.downloadhandlers.curl.wire import Server
from tests.support.certificates import make_certificate


class Harness:
    """Drives clients on one event loop from plain test functions."""

    def __init__(self, runner):
        self.run = runner.run
        self.clients = []
        self.use()

    def use(self, **options):
        self.client = Client(**options)
        self.clients.append(self.client)

    def fetch(self, url, **fields):
        return self.run(self.client.fetch(FetchRequest(url, **{"timeout": 10, **fields})))

    def fail(self, url, **fields):
        with pytest.raises(FetchError) as caught:
            self.fetch(url, **fields)
        return caught.value

    def until(self, condition):
        async def wait():
            async with asyncio.timeout(10):
                while not condition():
                    await asyncio.sleep(0.005)

        self.run(wait())


@pytest.fixture(params=["asyncio", "uvloop"])
def net(request, monkeypatch):
    for name in [name for name in os.environ if name.upper().endswith(("_PROXY", "_CA_BUNDLE")) or "SSL_CERT" in name]:
        monkeypatch.delenv(name)
    factory = pytest.importorskip("uvloop").new_event_loop if request.param == "uvloop" else None
    unhandled = []
    with asyncio.Runner(loop_factory=factory) as runner:
        runner.get_loop().set_exception_handler(lambda _loop, context: unhandled.append(context))
        harness = Harness(runner)
        yield harness
        for client in harness.clients:
            client.close()
        runner.run(asyncio.sleep(0))
    assert not unhandled


@pytest.fixture
def serve():
    servers = []

    def start(*scripts, **options):
        servers.append(Server(*scripts, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """The only host names that resolve, so that no test asks a real name server."""
    table = {}

    def look_up(host):
        if host not in table:
            raise socket.gaierror(socket.EAI_NONAME, "unknown host")
        return tuple(table[host]() if callable(table[host]) else table[host])

    monkeypatch.setattr(resolver, "look_up", look_up)
    return table


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"), ["127.0.0.1", "site.test"])
