"""What the lead tells the workers about the crawl, and what each of them must bring itself."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import orjson

from crawlkit import __version__, urls
from crawlkit.errors import OptionError
from crawlkit.options import Options
from crawlkit.options.fields import DECLARED, EXTENSIONS
from crawlkit.parsing.reader import Reader
from crawlkit.workers.shared.messages import decoding

_SESSION = ("login", "login_url", "cookies_file")  # the lead sends every request that has the session's cookies
CREDENTIALS = (*(name for name, option in DECLARED.items() if option.secret and name not in _SESSION), "proxy")
# Files that a worker is given, or else finds where the lead has them. Those of a pair come from one of the two.
_FILES = (("ca_file", "ca_dir"), ("client_cert", "client_key"))
# The options that a worker takes from its own command line. The rest are the lead's to decide.
OWN_OPTIONS = (*CREDENTIALS, "redis_url", "crawl_id", "bind", "browser", *_FILES[0], *_FILES[1])
_LEAD_ONLY = {*_SESSION, "folder", "redis_url", "bind", "proxy", "browser", "checks"}
_LEAD_ONLY |= {name for name, option in DECLARED.items() if option.group == EXTENSIONS}


@dataclass
class Briefing:
    version: str
    term: str  # names this lead, and its queue
    options: dict[str, Any]
    origins: list[str]  # of the start URLs, which is where credentials may go
    credentials: list[str]  # the names of those that the lead was given
    # These depend on options that only the lead has.
    facts: list[str]
    reads_actions: bool
    reads_signatures: bool
    reads_session_signs: bool

    @classmethod
    def of(cls, options: Options, starts: Iterable[str]) -> Self:
        origins = list(dict.fromkeys(urls.origin(url) + "/" for url in starts))
        given = [name for name in CREDENTIALS if getattr(options, name)]
        scanner = Reader(options).scanner
        reading = sorted(scanner.facts), scanner.actions, scanner.signs, options.has_site_credentials
        return cls(__version__, secrets.token_hex(8), _shared(options.stored()), origins, given, *reading)

    def encode(self) -> bytes:
        return orjson.dumps(self)

    @classmethod
    def decode(cls, encoded: bytes) -> Self:
        with decoding():
            message = orjson.loads(encoded)
            if (version := message["version"]) == __version__:
                return cls(**message)
        raise OptionError(f"the crawl is led by crawlkit {version} and this is {__version__}; they must be the same")

    def options_for(self, own: Options) -> Options:
        """A worker that would get other answers from the site than the lead gets is refused."""
        for name in self.credentials:
            if not getattr(own, name, None):
                raise OptionError(f"{name}: the crawl needs it, and it is never put in Redis; give it to this worker")
        options = Options.from_stored(_shared(self.options))
        values = {name: getattr(own, name) for name in OWN_OPTIONS}
        for name in [name for pair in _FILES if not any(map(values.get, pair)) for name in pair]:
            path = values[name] = getattr(options, name)
            if path and not (Path(path).exists() or (name == "ca_dir" and options.ca_file)):
                raise OptionError(f"{name}: the lead uses {path}, which is not on this machine; give a copy of it")
        return options.with_values(**values, private_hosts=False)  # each job has the lead's decision

    def reader_for(self, options: Options) -> Reader:
        reader = Reader(options)
        reader.pages.scanner = replace(
            reader.scanner, facts=frozenset(self.facts), actions=self.reads_actions, signs=self.reads_signatures
        )
        return reader


def _shared(stored: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in stored.items() if name not in _LEAD_ONLY}
