import pytest

from crawlkit.urls.outcomes import Fault
from tests.downloadhandlers.curl.wire import OK, endless, hang_up, reset, response

CHUNKED = b"Transfer-Encoding: chunked"
CHUNKS = b"2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n"

# Each of these says 200 and "hello", and leaves the connection fit for another request.
ODD_ANSWERS = {
    "bare line feeds": b"HTTP/1.1 200 OK\nContent-Length: 5\n\nhello",
    "no reason": b"HTTP/1.1 200\r\nContent-Length: 5\r\n\r\nhello",
    "interim answers": b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early\r\nLink: </a>\r\n\r\n" + OK,
    "1.0 kept alive": b"HTTP/1.0 200 OK\r\nConnection: Keep-Alive\r\nContent-Length: 5\r\n\r\nhello",
    "repeated length": response(b"hello", b"Content-Length: 5", b"Content-Length: 5, 5"),
    "upgrade offer": response(b"hello", b"Upgrade: h2,h2c", b"Connection: Upgrade"),
    "chunked": response(CHUNKS, CHUNKED, length=False),
    "chunked and a length": response(CHUNKS, b"Transfer-Encoding: Chunked", length=2),
    "trailers": response(b"5; a=b\r\nhello\r\n0\r\nA: b\r\n\r\n", CHUNKED, length=False),
    "sloppy chunks": response(b"2 \r\nhe\r\n3\nllo\n0\n\n", CHUNKED, length=False),
}


@pytest.mark.parametrize("raw", ODD_ANSWERS.values(), ids=ODD_ANSWERS)
def test_odd_answer(net, serve, raw):
    server = serve(raw)
    for _ in range(2):
        answer = net.fetch(server.url)
        assert (answer.status, answer.body, answer.partial) == (200, b"hello", False)
        assert b"Link" not in answer.headers
    assert server.connections == 1


def test_headers(net, serve):
    long = b"x" * 90_000
    lines = (b"set-COOKIE: a", b"Set-Cookie:b ", b"Fold: a", b"\t b: c", b"Name: \xe9\x85", b"Csp: " + long)
    assert net.fetch(serve(response(b"", *lines)).url).headers == {
        b"Set-Cookie": [b"a", b"b"],
        b"Fold": [b"a b: c"],
        b"Name": [b"\xe9\x85"],
        b"Csp": [long],
        b"Content-Length": [b"0"],
    }


@pytest.mark.parametrize("status", [299, 306, 600, 999])
def test_odd_status(net, serve, status):
    assert net.fetch(serve(response(b"x", status=status)).url).status == status


@pytest.mark.parametrize(
    "script",
    [
        [b"HTTP/1.0 200 OK\r\n\r\nhel", 0.01, b"lo", hang_up],
        b"HTTP/1.0 200 OK\r\nContent-Length: 5\r\n\r\nhello",
        response(b"hello", b"Connection: close"),
        OK + b"surplus",
        [b"HTTP/1.1 200 OK\r\ncontent-length : 5\r\n\r\nhel", 0.01, b"lo"],
    ],
)
def test_answer_that_ends_its_connection(net, serve, script):
    server = serve(script)
    assert [net.fetch(server.url).body for _ in range(2)] == [b"hello", b"hello"]
    assert server.connections == 2


@pytest.mark.parametrize(("method", "status"), [("GET", 204), ("GET", 304), ("HEAD", 200)])
@pytest.mark.parametrize("stray", [[], [0.02, b"stray"]])
def test_answer_that_has_no_body(net, serve, method, status, stray):
    server = serve([response(status=status, length=5), *stray], OK)
    answer = net.fetch(server.url, method=method)
    assert (answer.status, answer.body) == (status, b"")
    assert net.fetch(server.url).body == b"hello"


@pytest.mark.parametrize(
    ("script", "kind", "status", "message"),
    [
        (hang_up, Fault.HUNG_UP, None, "the connection was closed without an answer"),
        (reset, Fault.HUNG_UP, None, "the connection was reset without an answer"),
        ([OK[:20], hang_up], Fault.CUT_OFF, None, "the connection was closed in the middle of the headers"),
        ([OK[:-1], hang_up], Fault.CUT_OFF, 200, "the body was cut off"),
        ([response(CHUNKS[:-5], CHUNKED), hang_up], Fault.CUT_OFF, 200, "the body was cut off"),
        ([response(b"he", length=False), 0.1, reset], Fault.CUT_OFF, 200, "the body was cut off"),
    ],
)
def test_failure(net, serve, script, kind, status, message):
    error = net.fail(serve(script).url)
    assert (error.kind, error.status, str(error), error.transient) == (kind, status, message, True)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (b"SSH-2.0-OpenSSH\r\n", "HTTP/0.9"),
        (b"\xef\xbb\xbf" + OK, "HTTP/0.9"),
        (b"\r\n\r\n" + OK, "status line"),
        (b"HTTP/1.1 2000 OK\r\n\r\n", "status line"),
        (response(b"hello", b"no colon"), "without colon"),
        (response(b"hello", b"Content-Length: 4"), "Content-Length"),
        (response(b"", b"Csp: " + b"x" * 500_000), "too large"),
        ([OK[:17], endless(b"A: b\r\n" * 999)], "too large"),
        (endless(response(status=100) * 999), "too large"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_head_that_cannot_be_parsed_comes_with_the_reason(net, serve, script, reason):
    error = net.fail(serve(script).url)
    assert (error.kind, error.status, reason in str(error)) == (Fault.BAD_HEAD, None, True), error


@pytest.mark.parametrize("chunks", [b"2\r\nhello\r\n0\r\n\r\n", b"zz\r\n", b"1" * 99_999], ids=len)
def test_chunk_size_that_is_wrong(net, serve, chunks):
    assert net.fail(serve(response(chunks, CHUNKED, length=False)).url).kind is Fault.PROTOCOL


def test_timeout_without_an_answer(net, serve):
    error = net.fail(serve([]).url, timeout=0.05)
    assert (error.kind, error.status, str(error)) == (Fault.TIMEOUT, None, "no answer within 0.05 s")


def test_timeout_covers_a_dripping_body(net, serve):
    error = net.fail(serve([response(length=500), *[b"x", 0.01] * 500]).url, timeout=0.4)
    assert (error.kind, error.status, str(error)) == (Fault.TIMEOUT, 200, "no complete answer within 0.4 s")
