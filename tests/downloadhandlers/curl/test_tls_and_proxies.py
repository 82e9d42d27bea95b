import socket
import ssl
import time
from types import SimpleNamespace

import pycurl
import pytest

from crawlkit.downloadhandlers.curl import tls
from crawlkit.downloadhandlers.curl.client import Client
from crawlkit.downloadhandlers.curl.route import ProxyRules
from crawlkit.errors import OptionError
from crawlkit.urls.outcomes import Fault
from tests.downloadhandlers.curl.wire import OK, hang_up, response, tunnel_to
from tests.support.certificates import make_certificate

LOGIN = (b"Proxy-Authorization", b"Basic c2VjcmV0")


def test_https_is_kept_alive(net, serve, certificate):
    server = serve(response(bytes(999_999)), certificate=certificate)
    net.use(ca_file=certificate[0])
    assert [len(net.fetch(server.url).body) for _ in range(3)] == [999_999] * 3
    assert server.connections == 1
    for fresh in (False, True):
        expires = net.fetch(server.url, fresh=fresh).certificate_expires
        assert expires == pytest.approx(time.time() + 30 * 86400, abs=999)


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


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda pem: ("Autorité\n" + pem).replace("\n", "\r\n").encode("utf-8-sig"),
        lambda pem: pem.encode("utf-16"),
        ssl.PEM_cert_to_DER_cert,
        lambda pem: pem.encode("utf-8-sig"),
        lambda pem: ("Autorité\n" + pem).encode("cp1252"),
        lambda pem: pem.replace("CERTIFICATE", "TRUSTED CERTIFICATE").encode(),
    ],
    ids=["plain", "notepad", "utf-16", "der", "bom", "cp1252", "trusted"],
)
@pytest.mark.parametrize("option", ["ca_file", "ca_dir"])
def test_authorities_are_read_as_they_are_saved(net, serve, certificate, tmp_path, save, option):
    make_certificate(tmp_path, ["other.test"])  # and its key
    (tmp_path / "ours.crt").write_bytes(save(certificate[0].read_text()))
    (tmp_path / "README").write_text("Not a certificate")
    (tmp_path / "picture.png").write_bytes(bytes(range(256)))
    (tmp_path / "empty").touch()
    net.use(**{option: tmp_path if option == "ca_dir" else tmp_path / "ours.crt"})
    assert net.fetch(serve(OK, certificate=certificate).url).status == 200


def test_a_file_that_is_cut_short_is_no_authority(net, serve, certificate, tmp_path):
    pem = certificate[0].read_text()
    (tmp_path / "half.crt").write_text(pem[:200])
    (tmp_path / "ours.crt").write_text(pem)
    with pytest.raises(OptionError, match=r"half\.crt holds no certificate"):
        Client(ca_file=tmp_path / "half.crt")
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
    (connect,) = proxy.requests
    assert connect.startswith(b"CONNECT site.test:443 ") and b"%b: %b" % LOGIN in connect and b"Cookie" not in connect
    assert server.requests[1].startswith(b"GET /a HTTP/1.1\r\nHost: site.test\r\nCookie: a=b\r\n")
    assert b"Proxy" not in b"".join(server.requests)


def test_certificate_is_checked_through_a_tunnel(net, serve, certificate):
    proxy = serve(tunnel_to(serve(OK, certificate=certificate)))
    net.use(ca_file=certificate[0])
    assert str(net.fail("https://other.test/", proxy=proxy.url)) == "the certificate is for another host"


def test_through_a_proxy_only_the_spelling_makes_a_host_private(net, serve):
    proxy = serve(OK)
    net.use(private_hosts=False)
    assert net.fetch("http://site.test/", proxy=proxy.url).status == 200
    assert net.fail(f"http://a.localhost:{proxy.port}/", proxy=proxy.url).kind is Fault.PRIVATE
    assert len(proxy.requests) == 1


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"])
@pytest.mark.parametrize("beside_another", [False, True])
def test_authorities_from_the_environment(net, serve, certificate, monkeypatch, tmp_path, variable, beside_another):
    if beside_another:
        monkeypatch.setenv("CURL_CA_BUNDLE", str(make_certificate(tmp_path, ["other.test"])[0]))
    monkeypatch.setenv(variable, str(certificate[0]))
    net.use()
    assert net.fetch(serve(OK, certificate=certificate).url).status == 200


def test_macos_trusts_its_keychain_and_asks_no_authority(monkeypatch):
    for name in ("CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(tls, "sys", SimpleNamespace(platform="darwin"))
    options = tls.trust_options(True, None, None)
    wanted = pycurl.SSLOPT_NATIVE_CA | pycurl.SSLOPT_NO_REVOKE
    assert options[pycurl.SSL_OPTIONS] == options[pycurl.PROXY_SSL_OPTIONS] == wanted


def test_incomplete_chain_is_told_from_other_failures(net, serve, tmp_path):
    root = make_certificate(tmp_path, ["root.test"])
    intermediate = make_certificate(tmp_path, ["intermediate.test"], issuer=root)
    net.use(ca_file=root[0])
    server = serve(OK, certificate=make_certificate(tmp_path, ["127.0.0.1"], issuer=intermediate))
    assert net.fail(server.url).kind is Fault.TLS_CHAIN


def test_unusable_client_certificate(certificate, tmp_path):
    other = make_certificate(tmp_path, ["other.test"])
    for cert, key, why in [
        (tmp_path / "missing", None, "client_cert: cannot read"),
        (certificate[1], None, "client_cert: .* no PEM certificate"),
        (certificate[0], None, "client_key: .* no PEM private key"),
        (certificate[0], other[1], "client_key: .* does not hold the key of"),
    ]:
        with pytest.raises(OptionError, match=why):
            Client(client_cert=cert, client_key=key)


def socks_reply(code):
    return b"\5\0", b"\5%c\0\1\0\0\0\0\0\0" % code


@pytest.mark.parametrize(
    ("scheme", "scripts", "fault", "why"),
    [
        ("http", [response(b"no", status=407)], Fault.PROXY, "it answered 407 when asked for a tunnel"),
        ("http", [response(b"no", status=403)], Fault.PROXY, "it answered 403 when asked for a tunnel"),
        ("http", [hang_up], Fault.PROXY, "the proxy failed"),
        ("http", [response(b"no", status=502)], Fault.UNREACHABLE, "could not reach the host: it answered 502"),
        ("http", [response(b"no", status=504)], Fault.TIMEOUT, "it answered 504"),
        ("http", [response(length=False), hang_up], Fault.TLS, "closed during the TLS handshake"),
        ("socks5h", [b"\5\xff"], Fault.PROXY, "the proxy failed"),
        ("socks5h", socks_reply(2), Fault.PROXY, "the proxy failed"),
        ("socks5h", socks_reply(4), Fault.UNREACHABLE, "the host cannot be reached"),
        ("socks5h", socks_reply(5), Fault.UNREACHABLE, "the connection was refused"),
        ("ftp", [OK], Fault.PROXY, "scheme is not one of"),
    ],
)
def test_proxy_that_fails_is_told_from_a_site_that_does(net, serve, scheme, scripts, fault, why):
    error = net.fail("https://site.test/", proxy=f"{scheme}://me:secret@127.0.0.1:{serve(*scripts).port}")
    assert (error.kind, why in str(error), "secret" in str(error)) == (fault, True, False), error


@pytest.mark.parametrize("proxy", ["http://me:secret@127.0.0.1:{}", "socks5h://127.0.0.1:{}", "me:secret@127.0.0.1:x"])
def test_proxy_that_cannot_be_reached(net, proxy):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        error = net.fail("http://site.test/", proxy=proxy.format(unused.getsockname()[1]))
    assert (error.kind, "secret" in str(error)) == (Fault.PROXY, False)


def test_resolve_holds_through_a_proxy(net, serve):
    server = serve(OK)
    proxy = serve(tunnel_to(server))
    net.use(proxy=proxy.url, resolve={("live.test", 80): ["127.0.0.9"]})
    net.fetch("http://live.test/a")
    assert proxy.requests[0].startswith(b"CONNECT 127.0.0.9:80 ")
    assert server.requests[0].startswith(b"GET /a HTTP/1.1\r\nHost: live.test\r\n")


@pytest.mark.parametrize(
    ("environment", "host", "proxy"),
    [
        ({"ALL_PROXY": "all"}, "a.test", "all"),
        ({"ALL_PROXY": "all", "http_proxy": "own", "https_proxy": "other"}, "a.test", "own"),
        ({"HTTP_PROXY": "unsafe"}, "a.test", ""),
        ({"all_proxy": "all", "NO_PROXY": "b.test, .A.test"}, "www.a.test", ""),
        ({"all_proxy": "all", "no_proxy": "a.test"}, "nota.test", "all"),
        ({"all_proxy": "all", "no_proxy": "10.0.0.0/8"}, "10.2.3.4", ""),
        ({"all_proxy": "all", "no_proxy": "10.0.0.0/16,3.4"}, "10.2.3.4", "all"),
        ({"all_proxy": "all", "no_proxy": "fd00::/8"}, "fd00::7", ""),
        ({"all_proxy": "all", "no_proxy": "*"}, "a.test", ""),
    ],
)
def test_proxy_from_the_environment(monkeypatch, environment, host, proxy):
    monkeypatch.setattr("os.environ", environment)
    assert ProxyRules(None).url_for("http", host, 80) == proxy
