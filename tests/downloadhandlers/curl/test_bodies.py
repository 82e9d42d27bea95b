import gzip
import random
import sys
import tracemalloc
import zlib

import brotli
import pytest

from crawlkit.downloadhandlers.messages import Read
from crawlkit.urls.outcomes import Fault
from tests.downloadhandlers.curl.wire import HTML, OK, endless, hang_up, response

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PAGE = b"<!doctype html><html>" + random.Random(1).randbytes(2000).hex().encode() * 80
GZIP = b"Content-Encoding: gzip"

CODED = {
    "gzip": (b"gzip", gzip.compress(PAGE)),
    "x-gzip": (b"X-GZip", gzip.compress(PAGE)),
    "members": (b"gzip", gzip.compress(PAGE[:9]) + gzip.compress(PAGE[9:])),
    "zlib": (b"deflate", zlib.compress(PAGE)),
    "raw deflate": (b"deflate", zlib.compress(PAGE, wbits=-15)),
    "brotli": (b"br", brotli.compress(PAGE, quality=4)),
    "zstd": (b"zstd", zstd.compress(PAGE)),
    "frames": (b"zstd", zstd.compress(PAGE[:9]) + zstd.compress(PAGE[9:])),
    "stacked": (b"gzip, identity,br", brotli.compress(gzip.compress(PAGE))),
    "repeated": (b"zstd\r\nContent-Encoding: gzip", gzip.compress(zstd.compress(PAGE))),
}
each_coding = pytest.mark.parametrize(("coding", "data"), CODED.values(), ids=CODED)


@each_coding
def test_coding_is_undone(net, serve, coding, data):
    server = serve(response(data, b"Content-Encoding: " + coding))
    answer = net.fetch(server.url, read=Read.PAGES, max_bytes=len(PAGE))
    assert (answer.body, answer.size) == (PAGE, len(PAGE))
    assert b"Content-Encoding" not in answer.headers


@pytest.mark.parametrize("coding", [b"gzip", b"deflate", b"br", b"zstd"])
def test_false_label(net, serve, coding):
    label = b"Content-Encoding: " + coding
    server = serve(response(b"\xff" * 99, label), response(b"", label))
    assert net.fail(server.url).kind is Fault.DECODING
    assert net.fetch(server.url).body == b""


@pytest.mark.parametrize("name", ["gzip", "zlib", "raw deflate", "brotli", "zstd"])
def test_half_a_stream_in_a_whole_answer(net, serve, name):
    coding, data = CODED[name]
    assert net.fail(serve(response(data[: len(data) // 2], b"Content-Encoding: " + coding)).url).kind is Fault.DECODING


def test_unknown_coding_is_passed_through(net, serve):
    answer = net.fetch(serve(response(gzip.compress(b"hello"), b"Content-Encoding: utf-8, gzip")).url)
    assert (answer.body, answer.headers[b"Content-Encoding"]) == (b"hello", [b"utf-8"])


@pytest.mark.parametrize(
    "script",
    [
        response(length=10**12),
        [response(length=False), endless(b"x" * 9999)],
        [response(b"", b"Transfer-Encoding: chunked", length=False), endless(b"1\r\nx\r\n" * 999)],
        [response(b"", GZIP, length=False), endless(gzip.compress(bytes(10**6)))],
        [response(b"", GZIP, length=False), endless(gzip.compress(b"") * 999)],
        response(gzip.compress(gzip.compress(b"") * 99_999), b"Content-Encoding: gzip, gzip"),
    ],
    ids=["announced", "endless", "chunked", "bomb", "padding", "inner padding"],
)
def test_too_large(net, serve, script):
    error = net.fail(serve(script).url, max_bytes=5000)
    assert (error.kind, error.status, error.transient) == (Fault.TOO_LARGE, 200, False)


@pytest.mark.parametrize("raw", [response(PAGE), response(gzip.compress(PAGE), GZIP)], ids=["plain", "gzip"])
def test_truncate(net, serve, raw):
    server = serve(raw)
    answer = net.fetch(server.url, max_bytes=100, truncate=True)
    assert (answer.body, answer.partial) == (PAGE[:100], True)
    assert not net.fetch(server.url, max_bytes=len(PAGE), truncate=True).partial


@pytest.mark.parametrize(
    "script", [[response(PAGE)[:999], hang_up], [response(gzip.compress(PAGE), GZIP)[:999], hang_up]]
)
def test_keep_partial(net, serve, script):
    answer = net.fetch(serve(script).url, keep_partial=True)
    assert answer.partial and answer.body and PAGE.startswith(answer.body)


@pytest.mark.parametrize("read", [Read.EVERYTHING, Read.PAGES])
@pytest.mark.parametrize(
    "script",
    [
        [response(b"not gzip", GZIP, status=404)],
        [response(b"short", status=404, length=9), hang_up],
        [response(b"stalls", status=404, length=9)],
        [response(PAGE, status=404)],
    ],
)
def test_error_status_stands_whatever_the_body(net, serve, script, read):
    assert net.fetch(serve(script).url, read=read, max_bytes=100, timeout=0.4).status == 404


@pytest.mark.parametrize(
    ("status", "content_type", "body", "least"),
    [
        (200, b"Text/HTML; charset=x", b"x" * 32_769, Read.MARKUP),
        (203, b"application/xhtml+xml", b"x" * 32_769, Read.MARKUP),
        (200, b"text/html", b"x" * 32_768, Read.NOTHING),
        (200, None, PAGE[:2000], Read.MARKUP),
        (200, b"", b"<html>", Read.MARKUP),
        (200, b"text/css", b"x", Read.PAGES),
        (200, b"text/plain", b"<html>", Read.SUCCESS),
        (200, None, b"%PDF-" * 999, Read.SUCCESS),
        (200, None, b"%PDF-", Read.SUCCESS),
        (404, b"text/html", b"<html>", Read.EVERYTHING),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_which_bodies_are_read(net, serve, status, content_type, body, least):
    headers = [] if content_type is None else [b"Content-Type: " + content_type]
    server = serve(response(body, *headers, status=status))
    for read in Read:
        answer = net.fetch(server.url, read=read)
        assert (answer.body_read, answer.body) == ((True, body) if read.value >= least.value else (False, b""))
    assert server.connections == 1


@pytest.mark.parametrize(
    "script",
    [
        [response(b"", b"Content-Type: video/mp4", length=10**12)],
        [response(b"stalls", b"Content-Type: image/png", length=99)],
        [response(b"short", b"Content-Type: image/png", length=99), hang_up],
        [response(b"", b"Transfer-Encoding: chunked", length=False), endless(b"1\r\n\0\r\n" * 999)],
        [response(length=10**12), endless(bytes(9999))],
    ],
)
def test_unwanted_body_is_never_a_failure(net, serve, script):
    server = serve(script)
    answer = net.fetch(server.url, read=Read.PAGES, max_bytes=2, timeout=1000)
    assert (answer.status, answer.body_read, answer.partial) == (200, False, False)
    net.until(lambda: server.ended == 1)


def test_small_unwanted_body_is_drained_to_keep_the_connection(net, serve, monkeypatch):
    monkeypatch.setattr("crawlkit.downloadhandlers.curl.transfer.DRAIN_SECONDS", 10)
    server = serve([response(b"", HTML, length=50_000), 0.02, bytes(50_000)], OK)
    assert not net.fetch(server.url, read=Read.NOTHING).body_read
    assert (net.fetch(server.url).body, server.connections) == (b"hello", 1)


@pytest.mark.parametrize(
    ("script", "body"),
    [
        ([response(gzip.compress(b"small"), HTML, GZIP)], b"small"),
        ([response(gzip.compress(bytes(9_000_000)), HTML, GZIP)], b""),
        ([response(b"not gzip", HTML, GZIP)], b""),
        ([response(b"stalls", HTML, length=99)], b"stalls"),
        ([response(b"short", HTML, length=99), hang_up], b"short"),
        ([response(b"", HTML, length=False), endless(bytes(9999))], b""),
    ],
)
def test_a_page_that_is_read_only_for_a_challenge_is_never_a_failure(net, serve, monkeypatch, script, body):
    monkeypatch.setattr("crawlkit.downloadhandlers.curl.transfer.OPTIONAL_BODY_SECONDS", 0.5)
    answer = net.fetch(serve(script).url, read=Read.NOTHING, max_bytes=2, timeout=1000)
    assert (answer.status, answer.body) == (200, body)


def test_bytes_after_gzip_data_are_ignored(net, serve):
    assert net.fetch(serve(response(gzip.compress(PAGE) + b"<!-- cached -->", GZIP)).url).body == PAGE


@pytest.mark.parametrize("coding", ["gzip", "br", "zstd"])
def test_bomb_is_not_inflated_past_the_limit(net, serve, coding):
    compress = {"gzip": gzip.compress, "br": lambda data: brotli.compress(data, quality=2), "zstd": zstd.compress}
    server = serve(response(compress[coding](bytes(20_000_000)), b"Content-Encoding: " + coding.encode()))
    net.fail(server.url, max_bytes=100_000)  # imports the decoder
    tracemalloc.start()
    error = net.fail(server.url, max_bytes=100_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert error.kind is Fault.TOO_LARGE and peak < 3_000_000


@pytest.mark.parametrize(
    ("script", "size"),
    [
        (response(b"", length=2_500_000), 2_500_000),
        (response(b"2\r\nhe\r\n0\r\n\r\n", b"Transfer-Encoding: chunked", length=False), 2),
        ([response(length=False), endless(bytes(9999))], None),
    ],
)
def test_size_of_a_body_that_is_not_read(net, serve, script, size):
    assert net.fetch(serve(script).url, read=Read.NOTHING).size == size


def test_half_a_gzip_stream_is_no_page(net, serve):
    error = net.fail(serve(response(gzip.compress(PAGE)[:999], GZIP)).url)
    assert (error.kind, error.status) == (Fault.DECODING, 200)
