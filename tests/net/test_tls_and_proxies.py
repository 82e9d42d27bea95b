import ssl

import pytest

from crawlkit.downloadhandlers.http.client import Client
from crawlkit.errors import OptionError
from crawlkit.outcomes import Fault
from tests.net.wire import OK, hang_up, response, tunnel_to
from tests.support.certificates import make_certificate

LOGIN = (b"Proxy-Authorization", b"Basic c2VjcmV0")


def test_https_is_kept_alive(net, serve, certificate):
    server = serve(response(bytes(999_999)), certificate=certificate)
    net.use(ca_file=certificate[0])
    assert [len(net.fetch(server.url).body) for _ in range(3)] == [999_999] * 3
    assert server.connections == 1


def test_trailing_dot_is_left_out_of_the_handshake_only(net, serve, certificate, names):
    names["site.test."] = ["127.0.0.1"]
    server = serve(OK, certificate=certificate)
    net.use(ca_file=certificate[0])
    net.fetch(f"https://site.test.:{server.port}/")
    assert server.server_names == ["site.test"]
    assert b"Host: site.test.:" in server.requests[0]


@pytest.mark.parametrize("goodbye", [hang_up, ssl.SSLSocket.unwrap], ids=["abrupt", "close_notify"])
def test_body_that_ends_with_the_connection(net, serve, certificate, goodbye):
    server = serve([response(bytes(999_999), length=False), goodbye], certificate=certificate)
    net.use(verify_tls=False)
    assert len(net.fetch(server.url).body) == 999_999


@pytest.mark.parametrize(
    ("host", "expired", "trusted", "message"),
    [
        ("127.0.0.1", False, False, "the certificate is self-signed"),
        ("127.0.0.1", True, True, "the certificate has expired"),
        ("other.test", False, True, "the certificate is for another host"),
    ],
)
def test_bad_certificate(net, serve, tmp_path, host, expired, trusted, message):
    certificate = make_certificate(tmp_path, [host], expired)
    server = serve(OK, certificate=certificate)
    net.use(ca_file=certificate[0] if trusted else None)
    error = net.fail(server.url)
    assert (error.kind, str(error), error.transient, server.requests) == (Fault.TLS, message, False, [])
    net.use(verify_tls=False)
    assert net.fetch(server.url).status == 200


@pytest.mark.parametrize(
    ("script", "kind", "message"),
    [
        (OK, Fault.TLS, "the server does not speak TLS on this port"),
        (hang_up, Fault.TLS, "the connection was closed during the TLS handshake"),
        ([], Fault.TIMEOUT, "no answer within 0.4 s"),
    ],
)
def test_failed_handshake(net, serve, script, kind, message):
    server = serve(script)
    net.use(verify_tls=False)
    error = net.fail(f"https://127.0.0.1:{server.port}/", timeout=0.4)
    assert (error.kind, str(error), error.transient) == (kind, message, True)
    net.until(lambda: server.ended)


def test_system_store_is_read_at_first_use(net, serve, certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate[0]))
    assert net.fetch(serve(OK, certificate=certificate).url).status == 200


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda pem: ("Autorité\n" + pem).replace("\n", "\r\n").encode("utf-8-sig"),
        lambda pem: pem.encode("utf-16"),
        ssl.PEM_cert_to_DER_cert,
    ],
    ids=["plain", "notepad", "utf-16", "der"],
)
def test_ca_dir_takes_files_as_they_are_saved(net, serve, certificate, tmp_path, save):
    (tmp_path / "ours.crt").write_bytes(save(certificate[0].read_text()))
    (tmp_path / "README").write_text("Not a certificate")
    net.use(ca_dir=tmp_path)
    assert net.fetch(serve(OK, certificate=certificate).url).status == 200


def test_ca_file_wins_over_ca_dir(net, serve, certificate, tmp_path):
    net.use(ca_file=make_certificate(tmp_path, ["other.test"])[0], ca_dir=certificate[0].parent)
    assert net.fail(serve(OK, certificate=certificate).url).kind is Fault.TLS


@pytest.mark.parametrize("option", ["ca_file", "ca_dir"])
@pytest.mark.parametrize("name", ["missing", "empty", "."])
def test_unusable_authorities(tmp_path, option, name):
    (tmp_path / "empty").touch()
    with pytest.raises(OptionError, match=f"^{option}: [^\n]*$"):
        Client(**{option: tmp_path / name})


def test_http_through_a_proxy(net, serve):
    proxy = serve(OK)
    net.fetch("http://site.test/a|b?", proxy=proxy.url, headers=[LOGIN])
    net.fetch("http://site.test/", proxy=f"me:p%40ss@127.0.0.1:{proxy.port}")
    assert proxy.requests[0].startswith(b"GET http://site.test/a|b? HTTP/1.1\r\nHost: site.test\r\n")
    assert b"Proxy-Authorization: Basic c2VjcmV0\r\n" in proxy.requests[0]
    assert b"Proxy-Authorization: Basic bWU6cEBzcw==\r\n" in proxy.requests[1]


@pytest.mark.parametrize("proxy_has_tls", [False, True])
def test_tunnel_keeps_each_secret_from_the_other_party(net, serve, certificate, proxy_has_tls):
    server = serve(OK, certificate=certificate)
    proxy = serve(tunnel_to(server), certificate=certificate if proxy_has_tls else None)
    net.use(ca_file=certificate[0])
    for _ in range(2):
        answer = net.fetch("https://site.test/a", proxy=proxy.url, headers=[LOGIN, (b"Cookie", b"a=b")])
        assert answer.body == b"hello"
    assert proxy.requests == [b"CONNECT site.test:443 HTTP/1.1\r\nHost: site.test:443\r\n%b: %b\r\n\r\n" % LOGIN]
    assert server.requests[1].startswith(b"GET /a HTTP/1.1\r\nHost: site.test\r\nCookie: a=b\r\n")
    assert b"Proxy" not in b"".join(server.requests)


def test_certificate_is_checked_through_a_tunnel(net, serve, certificate):
    proxy = serve(tunnel_to(serve(OK, certificate=certificate)))
    net.use(ca_file=certificate[0])
    assert str(net.fail("https://other.test/", proxy=proxy.url)) == "the certificate is for another host"


@pytest.mark.parametrize(
    ("script", "why"),
    [
        (response(b"no", status=407), "it answered 407 when asked for a tunnel"),
        (hang_up, "the connection was closed without an answer"),
    ],
)
def test_proxy_failure(net, serve, script, why):
    error = net.fail("https://site.test/", proxy=serve(script).url)
    assert (error.kind, str(error)) == (Fault.PROXY, f"the proxy failed: {why}")


def test_other_kind_of_proxy_is_refused(net, serve):
    error = net.fail("http://site.test/", proxy=f"socks5://127.0.0.1:{serve(OK).port}")
    assert (error.kind, error.transient) == (Fault.PROXY, False)


def test_through_a_proxy_only_the_spelling_makes_a_host_private(net, serve):
    proxy = serve(OK)
    net.use(private_hosts=False)
    assert net.fetch("http://site.test/", proxy=proxy.url).status == 200
    assert net.fail(f"http://a.localhost:{proxy.port}/", proxy=proxy.url).kind is Fault.PRIVATE
    assert len(proxy.requests) == 1
