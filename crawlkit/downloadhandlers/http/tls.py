"""Whom to trust, and what to tell a site's owner when the handshake fails."""

import re
import ssl
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from crawlkit.errors import OptionError
from crawlkit.outcomes import Fault, FetchError

_PEM = re.compile(rb"-----BEGIN (?:TRUSTED )?CERTIFICATE-----[\w+/=\s]+-----END [A-Z ]+-----")
_OP_LEGACY_SERVER_CONNECT = 0x4  # `ssl` names it from Python 3.12

# By OpenSSL's X509_V_ERR_* codes, since its wording changes between versions.
_CERTIFICATE_FAULTS = {
    9: "the certificate is not valid yet",
    10: "the certificate has expired",
    18: "the certificate is self-signed",
    19: "the certificate is from an authority that is not trusted",
    20: "the certificate is from an unknown authority, or its chain is incomplete",
    21: "the certificate is from an unknown authority, or its chain is incomplete",
    62: "the certificate is for another host",
    64: "the certificate is for another host",
}
_NOT_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG")


class Trust:
    """`ca_file` or `ca_dir` takes the place of the default authorities, as in curl."""

    def __init__(self, verify: bool, ca_file: str | Path | None, ca_dir: str | Path | None) -> None:
        self._verify = verify
        if ca_file or ca_dir:
            self.context = self._new_context()
        if ca_file:
            _load_file(self.context, Path(ca_file).expanduser())
        elif ca_dir:
            _load_folder(self.context, Path(ca_dir).expanduser())

    @cached_property
    def context(self) -> ssl.SSLContext:
        """Reading the default authorities is slow, and a crawl over plain http never needs them."""
        context = self._new_context()
        if self._verify:
            context.load_default_certs()
            with suppress(ImportError, OSError):
                import certifi

                context.load_verify_locations(certifi.where())
        return context

    def _new_context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.set_alpn_protocols(["http/1.1"])
        # Browsers still talk to servers that Python's choice of ciphers and OpenSSL 3's defaults refuse.
        context.set_ciphers("DEFAULT")
        context.options |= _OP_LEGACY_SERVER_CONNECT
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        if not self._verify:
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
        return context


def handshake_failure(error: Exception) -> FetchError:
    if isinstance(error, ssl.SSLCertVerificationError):
        message = _CERTIFICATE_FAULTS.get(error.verify_code)
        message = message or f"the certificate is not valid: {error.verify_message}"
        return FetchError(Fault.TLS, message, transient=False)
    reason = getattr(error, "reason", None) if isinstance(error, ssl.SSLError) else None
    if reason in _NOT_TLS:
        return FetchError(Fault.TLS, "the server does not speak TLS on this port")
    if reason:
        return FetchError(Fault.TLS, f"the TLS handshake failed: {reason.lower().replace('_', ' ')}")
    if isinstance(error, OSError):
        return FetchError(Fault.TLS, "the connection was closed during the TLS handshake")
    return FetchError(Fault.TLS, "the TLS handshake failed")


def _load_file(context: ssl.SSLContext, path: Path) -> None:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise OptionError(f"ca_file: cannot read {path}: {error.strerror}") from None
    if not _load(context, content):
        raise OptionError(f"ca_file: {path} holds no certificate")


def _load_folder(context: ssl.SSLContext, folder: Path) -> None:
    """OpenSSL's own `capath` would see only files that `openssl rehash` has named."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise OptionError(f"ca_dir: cannot read {folder}: {error.strerror}") from None
    loaded = False
    for path in paths:
        with suppress(OSError):
            loaded |= path.is_file() and _load(context, path.read_bytes())
    if not loaded:
        raise OptionError(f"ca_dir: {folder} holds no certificate")


def _load(context: ssl.SSLContext, content: bytes) -> bool:
    """Trust the certificates in a file: PEM, amid any text and in UTF-8 or UTF-16, or else DER."""
    blocks = _PEM.findall(content.replace(b"\0", b""))
    loaded = False
    for certificate in [block.decode() for block in blocks] or [content]:
        with suppress(ssl.SSLError, ValueError, TypeError):
            context.load_verify_locations(cadata=certificate)
            loaded = True
    return loaded
