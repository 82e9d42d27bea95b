import asyncio
import errno
import gc
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest

from crawlkit.downloadhandlers.curl.client import Client
from crawlkit.downloadhandlers.messages import FetchRequest
from crawlkit.errors import OptionError
from crawlkit.urls.addresses import is_private_address, is_private_host
from crawlkit.urls.outcomes import Fault, FetchError
from tests.downloadhandlers.curl.wire import OK, hang_up, reset

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's loopback interface")


async def fetch_all(client, urls):
    return await asyncio.gather(*(client.fetch(FetchRequest(url)) for url in urls))


def test_fresh_takes_a_new_connection(net, serve):
    server = serve(OK)
    for fresh, connections in [(False, 1), (False, 1), (True, 2)]:
        net.fetch(server.url, fresh=fresh)
        assert server.connections == connections


@pytest.mark.parametrize("death", [hang_up, reset])
def test_request_is_sent_again_only_when_asked(net, serve, death):
    server = serve(OK, death, OK, death, OK)
    net.fetch(server.url)
    assert (net.fail(server.url).kind, len(server.requests)) == (Fault.HUNG_UP, 2)
    net.fetch(server.url)
    assert (net.fetch(server.url, resend=True).body, len(server.requests)) == (b"hello", 5)


@pytest.mark.parametrize(("script", "requests"), [(hang_up, 3), ([OK[:20], hang_up], 2), ([], 2)])
def test_resend_is_once_and_only_after_a_silent_death(net, serve, script, requests):
    server = serve(OK, script)
    net.fetch(server.url)
    net.fail(server.url, resend=True, timeout=0.4)
    assert len(server.requests) == requests


@pytest.mark.parametrize("afterwards", [hang_up, b"HTTP/1.1 408 Timeout\r\n\r\n"])
def test_connection_spoilt_while_the_loop_was_busy_is_not_used(net, serve, afterwards):
    answered, spoilt = threading.Event(), threading.Event()
    server = serve([OK, lambda _: answered.wait(10), afterwards, lambda _: spoilt.set()], OK)

    async def twice():
        await net.client.fetch(FetchRequest(server.url))
        answered.set()
        spoilt.wait(10)
        time.sleep(0.01)
        return await net.client.fetch(FetchRequest(server.url))

    assert net.run(twice()).body == b"hello"


def test_cancelling_closes_the_connection(net, serve):
    server = serve([])

    async def start():
        return asyncio.create_task(net.client.fetch(FetchRequest(server.url)))

    task = net.run(start())
    net.until(lambda: server.requests)
    task.cancel()
    net.until(lambda: server.ended)
    assert task.cancelled()


def test_close_fails_what_is_under_way_and_what_follows(net, serve):
    server = serve([], OK)

    async def start():
        return asyncio.create_task(net.client.fetch(FetchRequest(server.url)))

    task = net.run(start())
    net.until(lambda: server.requests)
    net.fetch(server.url)
    net.client.close()
    net.until(lambda: server.ended == 2 and task.done())
    assert isinstance(task.exception(), FetchError)
    assert str(net.fail(server.url)) == "the client was closed"


def test_works_in_another_thread(net, serve):
    with ThreadPoolExecutor() as threads:
        assert threads.submit(net.fetch, serve(OK).url).result().body == b"hello"


def test_connection_refused(net):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        error = net.fail(f"http://127.0.0.1:{unused.getsockname()[1]}/")
    assert (error.kind, str(error), error.transient) == (Fault.CONNECT, "connection refused", True)


def test_unknown_host_is_asked_for_again(net, serve, names):
    url = f"http://site.test:{serve(OK).port}/"
    error = net.fail(url)
    assert (error.kind, str(error)) == (Fault.DNS, "the host name could not be resolved")
    names["site.test"] = ["127.0.0.1"]
    assert net.fetch(url).status == 200


def test_look_ups_are_shared_and_cached(net, serve, names):
    asked = []
    names["site.test"] = lambda: asked.append(1) or ["127.0.0.1"]
    url = f"http://site.test:{serve(OK).port}/"
    net.run(fetch_all(net.client, [url] * 5))
    net.fetch(url, fresh=True)
    assert asked == [1]


def test_stuck_look_up_holds_up_no_other_host(net, serve, names):
    release = threading.Event()
    names.update({"stuck.test": lambda: release.wait(30) and ["127.0.0.1"], "site.test": ["127.0.0.1"]})
    port = serve(OK).port
    assert net.fail(f"http://stuck.test:{port}/", timeout=0.05).kind is Fault.DNS_TEMPORARY
    assert net.fetch(f"http://site.test:{port}/").status == 200
    release.set()
    assert net.fetch(f"http://stuck.test:{port}/").status == 200


def test_stuck_look_up_does_not_hold_up_exit():
    program = """
import asyncio, socket, time
from crawlkit.downloadhandlers.curl.client import Client
from crawlkit.downloadhandlers.messages import FetchRequest
socket.getaddrinfo = lambda *args, **options: time.sleep(600)
asyncio.run(Client().fetch(FetchRequest("http://stuck.test/", timeout=0.05)))
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert b"the name server gave no answer" in ended.stderr


@pytest.mark.parametrize("host", ["localhost", "a.b.localhost", "LocalHost."])
def test_localhost_needs_no_look_up(net, serve, host):
    assert net.fetch(f"http://{host}:{serve(OK).port}/").ip == "127.0.0.1"


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "127.9.9.9",
        "0.0.0.0",
        "10.1.2.3",
        "172.31.0.1",
        "192.168.0.1",
        "169.254.1.1",
        "100.64.0.1",
        "100.127.255.255",
        "::",
        "::1",
        "fd00::1",
        "fe80::1",
        "fe80::1%lo",
        "::ffff:127.0.0.1",
        "::ffff:a00:1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
    ],
)
def test_private_address(address):
    assert is_private_address(address)


@pytest.mark.parametrize(
    "address", ["8.8.8.8", "172.32.0.1", "100.128.0.1", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::808:808"]
)
def test_public_address(address):
    assert not is_private_address(address)


def test_host_is_judged_by_its_spelling():
    assert all(map(is_private_host, ["localhost", "a.localhost.", "127.1", "0x7f000001", "2130706433", "::1"]))
    assert not any(map(is_private_host, ["localhost.test", "notlocalhost", "10.cafe", "8.8.8.8"]))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "site.test", "[::ffff:127.0.0.1]"])
def test_private_host_is_refused_before_connecting(net, serve, names, host):
    names["site.test"] = ["127.0.0.1"]
    server = serve(OK)
    net.use(private_hosts=False)
    error = net.fail(f"http://{host}:{server.port}/")
    assert (error.kind, error.transient, server.connections) == (Fault.PRIVATE, False, 0)


def test_refusal_covers_a_kept_connection(net, serve):
    server = serve(OK)
    net.fetch(server.url)
    net.client.private_hosts = False
    assert net.fail(server.url).kind is Fault.PRIVATE


@pytest.mark.parametrize(
    ("host", "direct", "proxied"),
    [("localhost", True, True), ("site.test", True, False), ("unknown.test", False, False)],
)
def test_is_private(net, names, host, direct, proxied):
    names["site.test"] = ["127.0.0.1"]
    assert net.run(net.client.is_private(f"http://{host}/", False)) is direct
    assert net.run(net.client.is_private(f"http://{host}/", True)) is proxied


@linux_only
@pytest.mark.parametrize(
    ("bind", "peer"), [("127.0.0.7", "127.0.0.7"), ("localhost", "127.0.0.1"), ("lo", "127.0.0.1")]
)
def test_bind(net, serve, bind, peer):
    server = serve(OK)
    net.use(bind=bind)
    net.fetch(server.url)
    assert server.peers == [peer]


@pytest.mark.parametrize(("bind", "why"), [("192.0.2.77", "not an address of"), ("nope0", "not an IP address")])
def test_unusable_bind(bind, why):
    with pytest.raises(OptionError, match=f"bind: .*{why}"):
        Client(bind=bind)


@pytest.mark.parametrize(
    ("error", "fault"),
    [
        (socket.gaierror(socket.EAI_AGAIN, "try again"), Fault.DNS_TEMPORARY),
        (OSError(errno.EMFILE, "Too many open files"), Fault.LOCAL),
    ],
)
def test_failed_look_up_is_not_an_unknown_name(net, names, error, fault):
    names["site.test"] = Mock(side_effect=error)
    assert net.fail("http://site.test/").kind is fault


@linux_only
@pytest.mark.parametrize("spare", [0, 1])
def test_too_many_open_files_is_our_trouble(net, serve, spare):
    import resource

    server, limits = serve(OK), resource.getrlimit(resource.RLIMIT_NOFILE)
    net.fetch(server.url)

    async def starved():
        gc.collect()
        with socket.socket() as first, socket.socket() as second:
            lowest_free = (first.fileno(), second.fileno())
        resource.setrlimit(resource.RLIMIT_NOFILE, (lowest_free[spare], limits[1]))
        try:
            await net.client.fetch(FetchRequest(server.url, fresh=True))
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, limits)

    with pytest.raises(FetchError, match="this machine could not connect: too many open files") as caught:
        net.run(starved())
    assert caught.value.kind is Fault.LOCAL


def test_private_address_among_others_is_not_connected_to(net, serve, names, monkeypatch):
    private, public = serve(OK), "127.0.0.2"
    for module in ("route", "transfer"):
        monkeypatch.setattr(f"crawlkit.downloadhandlers.curl.{module}.is_private_address", public.__ne__)
    names["site.test"] = ["127.0.0.1", public]
    net.use(private_hosts=False)
    assert (net.fail(f"http://site.test:{private.port}/").kind, private.connections) == (Fault.CONNECT, 0)


def test_resolve_takes_the_place_of_a_look_up(net, serve):
    server = serve(OK)
    net.use(resolve={("live.test", server.port): ["127.0.0.1"]}, private_hosts=False)
    assert net.fetch(f"http://live.test:{server.port}/").ip == "127.0.0.1"
    assert b"Host: live.test:" in server.requests[0]
    assert net.fail("http://live.test:1/").kind is Fault.DNS
