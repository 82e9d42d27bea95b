"""libcurl's options for whom to trust, and for the certificate that we show."""

import logging
import os
import re
import ssl
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import pycurl

from crawlkit.errors import OptionError

logger = logging.getLogger(__name__)

_PEM = re.compile(rb"-----BEGIN (?:TRUSTED )?CERTIFICATE-----[\w+/=\s]+-----END [A-Z ]+-----")
_BUNDLE_VARIABLES = ("CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE")
_SYSTEM_BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem")
_FOR_PROXY = {
    pycurl.SSL_VERIFYPEER: pycurl.PROXY_SSL_VERIFYPEER,
    pycurl.SSL_VERIFYHOST: pycurl.PROXY_SSL_VERIFYHOST,
    pycurl.SSL_OPTIONS: pycurl.PROXY_SSL_OPTIONS,
    pycurl.CAINFO: pycurl.PROXY_CAINFO,
    pycurl.CAINFO_BLOB: pycurl.PROXY_CAINFO_BLOB,
    pycurl.CAPATH: pycurl.PROXY_CAPATH,
}

CurlOptions = dict[int, Any]


def trust_options(verify: bool, ca_file: str | Path | None, ca_dir: str | Path | None) -> CurlOptions:
    """`ca_file` or `ca_dir` takes the place of the default authorities, as in curl.

    A lone CAINFO file is read once. With CAPATH or a blob, libcurl reads the authorities for every connection.
    """
    options: CurlOptions = {pycurl.CAINFO: None, pycurl.CAPATH: None}
    if ca_file:
        options |= _file_options(Path(ca_file).expanduser())
    elif ca_dir:
        options |= _folder_options(Path(ca_dir).expanduser())
    elif verify:
        options |= _environment_options() or _system_options()
    if not verify:
        options |= {pycurl.SSL_VERIFYPEER: 0, pycurl.SSL_VERIFYHOST: 0}
    return options | {_FOR_PROXY[option]: value for option, value in options.items()}


def client_certificate_options(certificate: str | Path, key: str | Path | None) -> CurlOptions:
    """The key may be in the certificate's file."""
    paths = {"client_cert": Path(certificate).expanduser(), "client_key": Path(key or certificate).expanduser()}
    if not _PEM.search(_read("client_cert", paths["client_cert"])):
        raise OptionError(f"client_cert: {certificate} holds no PEM certificate; `openssl pkcs12` converts a .p12")
    if b"PRIVATE KEY-----" not in _read("client_key", paths["client_key"]):
        raise OptionError(f"client_key: {key or certificate} holds no PEM private key")

    def encrypted() -> NoReturn:
        raise OptionError(f"client_key: the key in {key or certificate} has a passphrase; `openssl pkey` removes it")

    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_cert_chain(paths["client_cert"], paths["client_key"], encrypted)
    except ssl.SSLError:
        raise OptionError(f"client_key: {key or certificate} does not hold the key of {certificate}") from None
    return {pycurl.SSLCERT: os.fsencode(paths["client_cert"]), pycurl.SSLKEY: os.fsencode(paths["client_key"])}


def certificate_expiry(curl: pycurl.Curl) -> float | None:
    """Known after a transfer that made a full handshake."""
    chain = curl.getinfo_raw(pycurl.INFO_CERTINFO)
    with suppress(LookupError, ValueError):
        return ssl.cert_time_to_seconds(dict(chain[0])[b"Expire date"].decode())
    return None


def _file_options(path: Path) -> CurlOptions:
    content = _read("ca_file", path)
    certificates = _certificates(content)
    if not certificates:
        raise OptionError(f"ca_file: {path} holds no certificate")
    as_libcurl_reads = path.is_file() and len(certificates) == len(_PEM.findall(content))
    return {pycurl.CAINFO: os.fsencode(path)} if as_libcurl_reads else {pycurl.CAINFO_BLOB: b"\n".join(certificates)}


def _folder_options(folder: Path) -> CurlOptions:
    """CAPATH would see only files that `openssl rehash` has named."""
    try:
        bundle = _bundle(sorted(folder.iterdir()))
    except OSError as error:
        raise OptionError(f"ca_dir: cannot read {folder}: {error.strerror}") from None
    if not bundle:
        raise OptionError(f"ca_dir: {folder} holds no certificate")
    return {pycurl.CAINFO_BLOB: bundle}


def _environment_options() -> CurlOptions:
    """Every bundle that is named counts, since a system image often sets some variables and its user another."""
    files, folders = set(), set()
    for name in (*_BUNDLE_VARIABLES, "SSL_CERT_DIR"):
        for path in map(Path, filter(None, os.environ.get(name, "").split(os.pathsep))):
            if path.is_dir():
                folders.add(path)
            elif path.is_file():
                files.add(path)
            else:
                logger.warning("%s names %s, which does not exist", name, path)
    if files:
        one = len(files) == 1
        options = {pycurl.CAINFO: os.fsencode(min(files))} if one else {pycurl.CAINFO_BLOB: _bundle(sorted(files))}
    else:
        options = _system_options() if folders else {}
    # The system's folder holds the same authorities as the bundle in it.
    if folders := folders - {path.parent for path in files if str(path) in _SYSTEM_BUNDLES}:
        options[pycurl.CAPATH] = os.fsencode(os.pathsep.join(map(str, sorted(folders))))
    return options


def _system_options() -> CurlOptions:
    import certifi

    bundles = (ssl.get_default_verify_paths().openssl_cafile, *_SYSTEM_BUNDLES)
    options: CurlOptions = {pycurl.CAINFO: os.fsencode(next(filter(os.path.isfile, bundles), None) or certifi.where())}
    if sys.platform in ("win32", "darwin"):
        options[pycurl.SSL_OPTIONS] = pycurl.SSLOPT_NATIVE_CA
    return options


def _read(option: str, path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise OptionError(f"{option}: cannot read {path}: {error.strerror}") from None


def _bundle(paths: Iterable[Path]) -> bytes:
    certificates: list[bytes] = []
    for path in paths:
        with suppress(OSError):
            certificates += _certificates(path.read_bytes()) if path.is_file() else ()
    return b"\n".join(dict.fromkeys(certificates))


def _certificates(content: bytes) -> list[bytes]:
    """The certificates in a file, as PEM. It holds PEM, amid any text and in UTF-8 or UTF-16, or else DER."""
    if blocks := _PEM.findall(content.replace(b"\0", b"")):
        return blocks
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=content)
    except (ssl.SSLError, ValueError):
        return []
    return [ssl.DER_cert_to_PEM_cert(content).encode()]
