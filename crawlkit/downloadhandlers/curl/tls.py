"""libcurl's options for whom to trust, and for the certificate that we show."""

import logging
import os
import re
import ssl
import sys
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NoReturn

import pycurl

from crawlkit.errors import OptionError
from crawlkit.text.files import read_text

logger = logging.getLogger(__name__)

# Windows's own TLS, which pycurl's wheels use there. Libraries that are built in but idle are listed in brackets.
_HAS_SCHANNEL = "Schannel" in pycurl.version.split()
_PKCS12_PASSWORD = b"crawlkit"
_PEM_END = re.compile(rb"-----END (TRUSTED )?CERTIFICATE-----")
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
    """Give the options for whom to trust. `ca_file` or `ca_dir` replaces the default authorities, as in curl.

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
    if _HAS_SCHANNEL:
        options = _for_schannel(options)
    return options | {_FOR_PROXY[option]: value for option, value in options.items()}


def client_certificate_options(certificate: str | Path, key: str | Path | None) -> CurlOptions:
    """Give the options that show a certificate. The key may be in the certificate's file.

    They are checked here, or every request would fail on them.
    """
    certificate_path = Path(certificate).expanduser()
    key_path = Path(key or certificate).expanduser()
    if not _PEM_END.search(_read("client_cert", certificate_path)):
        raise OptionError(f"client_cert: {certificate} holds no PEM certificate; `openssl pkcs12` converts a .p12")
    if b"PRIVATE KEY-----" not in _read("client_key", key_path):
        raise OptionError(f"client_key: {key or certificate} holds no PEM private key")

    def encrypted() -> NoReturn:
        raise OptionError(f"client_key: the key in {key or certificate} has a passphrase; `openssl pkey` removes it")

    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_cert_chain(certificate_path, key_path, encrypted)
    except ssl.SSLError:
        raise OptionError(f"client_key: {key or certificate} does not hold the key of {certificate}") from None
    if _HAS_SCHANNEL:
        packed = _as_pkcs12(certificate_path, key_path)
        return {pycurl.SSLCERT_BLOB: packed, pycurl.SSLCERTTYPE: "P12", pycurl.KEYPASSWD: _PKCS12_PASSWORD}
    return {pycurl.SSLCERT: os.fsencode(certificate_path), pycurl.SSLKEY: os.fsencode(key_path)}


def certificate_expiry(curl: pycurl.Curl) -> float | None:
    """Give the time when the server's certificate expires. It is known after a full handshake."""
    chain = curl.getinfo_raw(pycurl.INFO_CERTINFO)
    with suppress(LookupError, ValueError):
        fields = dict(chain[0])
        if _HAS_SCHANNEL:
            return datetime.fromisoformat(fields[b"Expire Date"].decode().replace(" GMT", "Z")).timestamp()
        return ssl.cert_time_to_seconds(fields[b"Expire date"].decode())
    return None


def _for_schannel(options: CurlOptions) -> CurlOptions:
    """Restate the options for Schannel, which takes no folder of authorities, and refuses even an empty CAPATH."""
    options = options.copy()
    if folders := options.pop(pycurl.CAPATH):
        paths = [path for folder in os.fsdecode(folders).split(os.pathsep) for path in sorted(Path(folder).glob("*"))]
        if file := options.pop(pycurl.CAINFO):
            paths.append(Path(os.fsdecode(file)))
        if bundle := _bundle(paths):
            options[pycurl.CAINFO_BLOB] = options.get(pycurl.CAINFO_BLOB, b"") + b"\n" + bundle
    # It would contact the authority's hosts, and refuse a certificate that names none. OpenSSL does neither.
    return options | {pycurl.SSL_OPTIONS: pycurl.SSLOPT_NO_REVOKE}


def _as_pkcs12(certificate_path: Path, key_path: Path) -> bytes:
    """Pack a certificate, its chain and its key into the one form that Schannel reads."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.serialization import pkcs12

    certificate, *chain = x509.load_pem_x509_certificates(certificate_path.read_bytes())
    key: Any = serialization.load_pem_private_key(key_path.read_bytes(), None)
    # Older versions of Windows read no other encryption. The bytes never leave this process.
    encryption = (
        serialization.PrivateFormat.PKCS12.encryption_builder()
        .key_cert_algorithm(pkcs12.PBES.PBESv1SHA1And3KeyTripleDESCBC)
        .hmac_hash(hashes.SHA1())
        .build(_PKCS12_PASSWORD)
    )
    return pkcs12.serialize_key_and_certificates(None, key, certificate, chain, encryption)


def _file_options(path: Path) -> CurlOptions:
    content = _read("ca_file", path)
    if _PEM_END.search(content):  # libcurl reads it as it is, but cannot open a pipe again
        return {pycurl.CAINFO: os.fsencode(path)} if path.is_file() else {pycurl.CAINFO_BLOB: content}
    bundle = _bundle([path])
    if not bundle:
        raise OptionError(f"ca_file: {path} holds no certificate")
    return {pycurl.CAINFO_BLOB: bundle}


def _folder_options(folder: Path) -> CurlOptions:
    """Trust every certificate in a folder. CAPATH would see only files that `openssl rehash` has named."""
    try:
        bundle = _bundle(sorted(folder.iterdir()))
    except OSError as error:
        raise OptionError(f"ca_dir: cannot read {folder}: {error.strerror}") from None
    if not bundle:
        raise OptionError(f"ca_dir: {folder} holds no certificate")
    return {pycurl.CAINFO_BLOB: bundle}


def _environment_options() -> CurlOptions:
    """Trust every bundle that a variable names, since a system image often sets some and its user another."""
    files: set[Path] = set()
    folders: set[Path] = set()
    for name in (*_BUNDLE_VARIABLES, "SSL_CERT_DIR"):
        for path in map(Path, filter(None, os.environ.get(name, "").split(os.pathsep))):
            if path.is_dir():
                folders.add(path)
            elif path.is_file():
                files.add(path)
            else:
                logger.warning("%s names %s, which does not exist", name, path)
    options: CurlOptions = {}
    if len(files) == 1:
        options = {pycurl.CAINFO: os.fsencode(min(files))}
    elif files:
        options = {pycurl.CAINFO_BLOB: _bundle(sorted(files))}
    elif folders:
        options = _system_options()
    # The system's folder holds the same authorities as the bundle in it.
    folders -= {path.parent for path in files if str(path) in _SYSTEM_BUNDLES}
    if folders:
        options[pycurl.CAPATH] = os.fsencode(os.pathsep.join(map(str, sorted(folders))))
    return options


def _system_options() -> CurlOptions:
    if _HAS_SCHANNEL:
        return {}  # Windows's own store, with an employer's authorities. Any file would take its place
    import certifi

    bundles = (ssl.get_default_verify_paths().openssl_cafile, *_SYSTEM_BUNDLES)
    options: CurlOptions = {pycurl.CAINFO: os.fsencode(next(filter(os.path.isfile, bundles), None) or certifi.where())}
    if sys.platform in ("win32", "darwin"):
        # macOS would ask the authority's hosts about revocation, and the event loop would stand still meanwhile.
        options[pycurl.SSL_OPTIONS] = pycurl.SSLOPT_NATIVE_CA | pycurl.SSLOPT_NO_REVOKE
    return options


def _read(option: str, path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise OptionError(f"{option}: cannot read {path}: {error.strerror}") from None


def _bundle(paths: Iterable[Path]) -> bytes:
    """Join the files that hold certificates into one PEM text, which libcurl parses."""
    texts = []
    for path in filter(Path.is_file, paths):
        with suppress(OSError, ValueError):  # it is unreadable, or neither DER nor text
            texts.append(_as_text(path).encode())
    return b"\n".join(text for text in dict.fromkeys(texts) if _PEM_END.search(text))


def _as_text(path: Path) -> str:
    """Read a file, as PEM if it is DER. libcurl takes authorities in PEM only."""
    content = path.read_bytes()
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=content)
    except ssl.SSLError:
        return read_text(path)
    return ssl.DER_cert_to_PEM_cert(content)
