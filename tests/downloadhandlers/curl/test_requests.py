import pickle

import pytest

from crawlkit.urls.outcomes import Fault
from tests.downloadhandlers.curl.wire import OK, response


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("/a[1]|b?c=[|]", b"/a[1]|b?c=[|]"),
        ("/a?", b"/a?"),
        ("/a;", b"/a;"),
        ("//a/../%7e%2f%", b"//a/../%7e%2f%"),
        ("/a#top of it", b"/a"),
        ("/@a:b", b"/@a:b"),
        ("", b"/"),
        ("?q", b"/?q"),
    ],
)
def test_target_is_sent_as_written(net, serve, written, sent):
    server = serve(OK)
    net.fetch(f"http://user:secret@127.0.0.1:{server.port}{written}")
    assert server.requests == [
        b"GET %b HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nAccept-Encoding: gzip, deflate, br, zstd\r\n\r\n"
        % (sent, server.port)
    ]


def test_given_headers_win_except_over_framing(net, serve):
    server = serve(OK)
    headers = [
        (b"host", b"other"),
        (b"accept-encoding", b"identity"),
        (b"Content-Length", b"99"),
        (b"Proxy-Authorization", b"secret"),
    ]
    net.fetch(server.url, method="POST", headers=headers, body=b"a=1")
    assert server.requests == [
        b"POST / HTTP/1.1\r\nHost: other\r\naccept-encoding: identity\r\nContent-Length: 3\r\n\r\na=1"
    ]


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("", {"headers": [(b"A", b"secret\r\nB: c")]}),
        ("", {"headers": [(b"A", b"secret\n")]}),
        ("", {"headers": [(b"A\r\nB", b"c")]}),
        ("", {"method": "GET / HTTP/1.1\r\n"}),
        ("a b", {}),
        ("a\n", {}),
        ("é", {}),
    ],
)
def test_unsendable_request_is_refused(net, serve, path, fields):
    server = serve(OK)
    error = net.fail(server.url + path, **fields)
    assert (error.kind, error.transient, server.connections) == (Fault.PROTOCOL, False, 0)
    assert "secret" not in str(error)


@pytest.mark.parametrize("url", ["", "ftp://localhost/", "http:///", "http://localhost:99999/", "http://[/"])
def test_bad_url(net, url):
    assert str(net.fail(url)) == "not a valid http or https URL"


def test_answer_describes_the_exchange(net, serve):
    server = serve([0.02, OK])
    sent = []
    answer = net.fetch(server.url, on_sent=lambda: sent.append(True))
    assert (answer.status, answer.body, answer.body_read, answer.partial) == (200, b"hello", True, False)
    assert (answer.wire_bytes, answer.ip, sent) == (len(OK), "127.0.0.1", [True])
    assert answer.seconds >= 0.02


def test_failing_callback_becomes_a_fetch_error(net, serve):
    error = net.fail(serve(OK).url, on_sent=lambda: 1 / 0)
    assert isinstance(error.__cause__, ZeroDivisionError)


def test_error_survives_pickling(net, serve):
    error = pickle.loads(pickle.dumps(net.fail(serve(response(b"abc")).url, max_bytes=2)))
    assert (error.kind, error.status, error.transient) == (Fault.TOO_LARGE, 200, False)
    assert str(error) == "the body is larger than 2 bytes"


def test_ipv6_literal(net, serve):
    try:
        server = serve(OK, host="::1")
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    assert net.fetch(server.url).ip == "::1"
    assert b"Host: [::1]:%d\r\n" % server.port in server.requests[0]
