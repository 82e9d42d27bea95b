"""What the lead tells the workers about the crawl, and what each of them must bring itself."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import orjson

from crawlkit import __version__, urls
from crawlkit.errors import CrawlkitError, OptionError
from crawlkit.options import DECLARED, Options
from crawlkit.parsing.reader import Reader

# The options that a worker takes from its own command line. The rest are the lead's to decide.
OWN_OPTIONS = [name for name, option in DECLARED.items() if option.in_worker in ("own", "required", "either")]
_NOT_SENT = {name for name, option in DECLARED.items() if option.in_worker in ("own", "required", "none")}


@dataclass
class Briefing:
    """A crawl's options without its credentials, and the name of the queues that its jobs are in."""

    version: str
    options: dict[str, Any]
    origins: list[str]  # of the start URLs, which is where credentials may go
    credentials: list[str]  # the names of those that the lead was given
    facts: list[str]  # to read. They depend on the checks, which only the lead has
    round: str = ""

    @classmethod
    def of(cls, options: Options, starts: list[str]) -> Self:
        origins = list(dict.fromkeys(urls.origin(url) + "/" for url in starts))
        given = [name for name, option in DECLARED.items() if option.in_worker == "required" and getattr(options, name)]
        return cls(__version__, _for_workers(options.stored()), origins, given, sorted(Reader.of(options).facts))

    def encode(self) -> bytes:
        return orjson.dumps(self)

    @classmethod
    def decode(cls, encoded: bytes) -> Self:
        """Raises `OptionError` if another version of crawlkit wrote it."""
        try:
            message = orjson.loads(encoded)
            version = message["version"]
            if version == __version__:
                return cls(**message)
        except (ValueError, TypeError, KeyError):
            raise CrawlkitError("the crawl's key in Redis holds something that crawlkit did not write") from None
        raise OptionError(f"the crawl is led by crawlkit {version} and this is {__version__}; they must be the same")

    def options_for(self, own: Options) -> Options:
        """Join the crawl's options with a worker's. One that would get other responses than the lead is refused."""
        for name in self.credentials:
            if not getattr(own, name, None):
                raise OptionError(f"{name}: the crawl needs it, and it is never put in Redis; give it to this worker")
        options = Options.from_stored(_for_workers(self.options))
        values = {name: getattr(own, name) for name in OWN_OPTIONS}
        for name, option in DECLARED.items():
            if option.in_worker == "either" and not (getattr(own, name) or getattr(own, option.paired_with or name)):
                values[name] = _leads_file(options, name)
        return options.with_values(**values, private_hosts=False)  # each job has the lead's decision

    def reader_for(self, options: Options) -> Reader:
        return replace(Reader.of(options), facts=frozenset(self.facts))


def _for_workers(stored: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in stored.items() if name not in _NOT_SENT}


def _leads_file(options: Options, name: str) -> str | None:
    """The lead's path for an option, which must be on this machine too."""
    path: str | None = getattr(options, name)
    is_needed = not (name == "ca_dir" and options.ca_file)
    if path and is_needed and not Path(path).exists():
        raise OptionError(f"{name}: the lead uses {path}, which is not on this machine; give a copy of it")
    return path
