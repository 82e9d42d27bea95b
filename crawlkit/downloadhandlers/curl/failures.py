"""From libcurl's error codes to a `Fault`, and a message that is the same from run to run."""

import errno
import os
import re

import pycurl

from crawlkit.downloadhandlers.curl.route import Route
from crawlkit.text import printable
from crawlkit.urls.outcomes import Fault, FetchError

# Codes that pycurl has no names for: https://curl.se/libcurl/c/libcurl-errors.html
_HTTP2_STREAM = 92
_SOCKS_FAILED = 97
_CLIENT_CERTIFICATE_REQUIRED = 98
_TOO_LARGE = 100
# By libcurl's CURLPX_* codes.
_SOCKS_REPORTS = {
    19: (Fault.UNREACHABLE, "the proxy reports that the connection was refused"),
    21: (Fault.UNREACHABLE, "the proxy reports that the host cannot be reached"),
    24: (Fault.TIMEOUT, "the proxy got no answer from the host in time"),
}
_TUNNEL_REPORTS = {500: Fault.UNREACHABLE, 502: Fault.UNREACHABLE, 503: Fault.UNREACHABLE, 504: Fault.TIMEOUT}
_OUR_ERRNOS = (
    *(errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT),
    *(errno.ENETDOWN, errno.ENETUNREACH, errno.EACCES, errno.EPERM),
    *(10013, 10024, 10048),  # Winsock's own EACCES and EMFILE, and its way to say that no port is left
)
_OUR_CODES = (
    *(pycurl.E_OUT_OF_MEMORY, pycurl.E_INTERFACE_FAILED, pycurl.E_FAILED_INIT),
    *(pycurl.E_SSL_CACERT_BADFILE, pycurl.E_SSL_CERTPROBLEM),
)
_LOST = (pycurl.E_GOT_NOTHING, pycurl.E_RECV_ERROR, pycurl.E_SEND_ERROR, pycurl.E_PARTIAL_FILE)
_NO_PROXY_REACHED = (pycurl.E_COULDNT_CONNECT, pycurl.E_COULDNT_RESOLVE_PROXY, pycurl.E_URL_MALFORMAT)
_INCOMPLETE_CHAIN = (Fault.TLS_CHAIN, "the certificate is from an unknown authority, or its chain is incomplete")
# By OpenSSL's X509_V_ERR_* codes, since its wording changes between versions.
_CERTIFICATE_FAULTS = {
    9: (Fault.TLS, "the certificate is not valid yet"),
    10: (Fault.TLS, "the certificate has expired"),
    18: (Fault.TLS, "the certificate is self-signed"),
    19: (Fault.TLS, "the certificate is from an authority that is not trusted"),
    20: _INCOMPLETE_CHAIN,
    21: _INCOMPLETE_CHAIN,
}
# Schannel, on Windows, gives no code. It has one wording for Windows's own authorities, and one for `ca_file`.
_SCHANNEL_CERTIFICATE_FAULTS = {
    "SEC_E_CERT_EXPIRED|is not time valid": (Fault.TLS, "the certificate has expired, or is not valid yet"),
    "SEC_E_WRONG_PRINCIPAL|CERT_E_CN_NO_MATCH|failed to match|name verification": (
        Fault.TLS,
        "the certificate is for another host",
    ),
    "SEC_E_UNTRUSTED_ROOT|untrusted root": (Fault.TLS, "the certificate is from an authority that is not trusted"),
    "CERT_E_CHAINING|chain is incomplete": _INCOMPLETE_CHAIN,
}
_SCHANNEL_REASON = re.compile(r"schannel: .*InitializeSecurityContext failed: (\w+)")
# `os.strerror` knows none of Winsock's numbers.
_WINSOCK_ERRORS = {
    10013: "permission denied",
    10024: "too many open files",
    10047: "address family not supported by protocol",
    10048: "address already in use",
    10049: "cannot assign requested address",
    10050: "network is down",
    10051: "network is unreachable",
    10054: "connection reset by peer",
    10055: "no buffer space available",
    10060: "connection timed out",
    10061: "connection refused",
    10065: "no route to host",
}
_OPENSSL_REASON = re.compile(r"SSL routines:[^:]*:([^,]+)")
_NOT_TLS = ("wrong version number", "record layer failure", "packet length too long", "SEC_E_INVALID_TOKEN")
_FINE_FOR_BROWSERS = ("unsafe legacy renegotiation disabled", "dh key too small")


def timed_out(seconds: float, started: bool) -> FetchError:
    return FetchError(Fault.TIMEOUT, f"no {'complete ' if started else ''}answer within {seconds:g} s")


def hung_up(how: str = "closed") -> FetchError:
    return FetchError(Fault.HUNG_UP, f"the connection was {how} without an answer")


def bad_head(reason: str) -> FetchError:
    return FetchError(Fault.BAD_HEAD, f"the answer's head cannot be read: {_without_numbers(reason)}")


def private_address() -> FetchError:
    return FetchError(Fault.PRIVATE, "the host is on a private address")


def local_failure(reason: str) -> FetchError:
    return FetchError(Fault.LOCAL, f"this machine could not connect: {reason}")


def unexpected(error: Exception) -> FetchError:
    """Explain a failure of our own, in libcurl's or pycurl's words if it has some."""
    reason = type(error).__name__
    if isinstance(error, pycurl.error):
        reason = "libcurl: " + " ".join(str(part) for part in error.args if part != "")
    return FetchError(Fault.LOCAL, f"the request failed ({printable(reason)})")


def proxy_failed(reason: str) -> FetchError:
    return FetchError(Fault.PROXY, f"the proxy failed: {printable(reason)}")


def before_sending(curl: pycurl.Curl, route: Route, code: int, reason: str) -> FetchError:
    """Explain a failure to connect, through any proxy and the TLS handshake."""
    number = curl.getinfo(pycurl.OS_ERRNO)
    if code == pycurl.E_COULDNT_CONNECT and number:
        reason = _WINSOCK_ERRORS.get(number) or os.strerror(number).lower()
    if code in _OUR_CODES or (code == pycurl.E_COULDNT_CONNECT and number in _OUR_ERRNOS):
        return local_failure(reason)
    if route.proxy and (failure := _proxy_failure(curl, route, code, reason)):
        return failure
    if code == pycurl.E_COULDNT_CONNECT:
        return FetchError(Fault.CONNECT, reason if number else "no address of the host could be reached")
    if code == pycurl.E_URL_MALFORMAT:
        return FetchError(Fault.DNS, "the host name is not valid", transient=False)
    for signs, (fault, message) in _SCHANNEL_CERTIFICATE_FAULTS.items():
        if reason.startswith("schannel: ") and re.search(signs, reason):
            return FetchError(fault, message, transient=False)
    if code == pycurl.E_PEER_FAILED_VERIFICATION:
        wrong_host = "subject name" in reason or not reason  # Schannel gives none for a wrong IP address
        other = "the certificate is for another host" if wrong_host else f"the certificate is not valid: {reason}"
        fault, message = _CERTIFICATE_FAULTS.get(curl.getinfo(pycurl.SSL_VERIFYRESULT), (Fault.TLS, other))
        return FetchError(fault, printable(message), transient=False)
    if route.origin.scheme == "https" and code in (pycurl.E_SSL_CONNECT_ERROR, _CLIENT_CERTIFICATE_REQUIRED, *_LOST):
        return _handshake_failure(reason)
    return FetchError(Fault.CONNECT, printable(reason))


def before_the_body(curl: pycurl.Curl, code: int, reason: str, began: bool) -> FetchError:
    """Explain a failure after the request was sent. `began` says whether any of the head had come."""
    if code == _CLIENT_CERTIFICATE_REQUIRED or (code in _LOST and " alert " in reason):
        return _handshake_failure(reason)  # in TLS 1.3, the server's verdict on our certificate comes this late
    if code == pycurl.E_OK or (code in _LOST and _is_disconnection(code, reason)):
        how = "reset" if code == pycurl.E_RECV_ERROR and curl.getinfo(pycurl.OS_ERRNO) == errno.ECONNRESET else "closed"
        if began:
            return FetchError(Fault.CUT_OFF, f"the connection was {how} in the middle of the headers")
        return hung_up(how)
    return bad_head("a header is too large" if code == _TOO_LARGE else reason)


def in_the_body(code: int, reason: str) -> FetchError:
    """Explain a failure after the head had come."""
    if code in (pycurl.E_HTTP2, _HTTP2_STREAM) or (code in _LOST and _is_disconnection(code, reason)):
        return FetchError(Fault.CUT_OFF, "the body was cut off")
    return FetchError(Fault.PROTOCOL, f"the body cannot be read: {_without_numbers(reason)}")


def is_abrupt_tls_end(code: int, reason: str) -> bool:
    """Whether the server left out TLS's goodbye. Many do after a body of no stated length, and browsers allow it."""
    return code == pycurl.E_RECV_ERROR and ("unexpected eof" in reason or "close_notify" in reason)


def _is_disconnection(code: int, reason: str) -> bool:
    """Whether the connection was lost. E_RECV_ERROR also stands for malformed chunks and oversized heads."""
    return code != pycurl.E_RECV_ERROR or not re.search("chunk|too large", reason, re.IGNORECASE)


def _proxy_failure(curl: pycurl.Curl, route: Route, code: int, reason: str) -> FetchError | None:
    """Explain what went wrong at the proxy. None if it did its part."""
    status = curl.getinfo(pycurl.HTTP_CONNECTCODE)
    if code == _SOCKS_FAILED:
        if report := _SOCKS_REPORTS.get(curl.getinfo(pycurl.PROXY_ERROR)):
            return FetchError(*report)
    elif fault := _TUNNEL_REPORTS.get(status):
        return FetchError(fault, f"the proxy could not reach the host: it answered {status}")
    elif status >= 300:
        reason = f"it answered {status} when asked for a tunnel"
    elif status or (route.proxy and route.proxy.scheme.startswith("socks") and code not in _NO_PROXY_REACHED):
        return None
    if code in (pycurl.E_COULDNT_RESOLVE_PROXY, pycurl.E_URL_MALFORMAT):  # libcurl's reason quotes the password
        reason = "its URL is not valid, or its host name could not be resolved"
    return proxy_failed(reason)


def _handshake_failure(reason: str) -> FetchError:
    match = _OPENSSL_REASON.search(reason) or _SCHANNEL_REASON.search(reason)
    if not match or "unexpected eof" in match[1]:
        return FetchError(Fault.TLS, "the connection was closed during the TLS handshake")
    if match[1] in _NOT_TLS:
        return FetchError(Fault.TLS, "the server does not speak TLS on this port")
    if "certificate required" in match[1]:
        return FetchError(Fault.TLS_TERMS, "the server asks for a client certificate", transient=False)
    fault = Fault.TLS_TERMS if match[1] in _FINE_FOR_BROWSERS else Fault.TLS
    return FetchError(fault, f"the TLS handshake failed: {match[1]}")


def _without_numbers(reason: str) -> str:
    """Take out the stream's number and the byte counts, which differ from run to run."""
    return printable(re.sub(r"(?<=stream) \d+|: \d+ > \d+", "", reason))
