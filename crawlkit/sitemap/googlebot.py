"""What robots.txt forbids to Googlebot, whose rules need not be the crawl's own. They are kept in crawl.db."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from crawlkit import urls
from crawlkit.store.database import Database
from crawlkit.store.reader import CrawlReader
from crawlkit.urls.outcomes import Reason

if TYPE_CHECKING:
    from crawlkit.core.crawl import Crawl
    from crawlkit.frontier.robots_files import RobotsFiles
    from crawlkit.inputs.host import FileHost
    from crawlkit.parsing.robots import RobotsRules

_KEY = "googlebot_rules"


class GooglebotRecorder:
    """Stores Googlebot's rules for each origin of the site, unless they are those that the crawl obeys."""

    def __init__(self, crawl: "Crawl", robots_files: "RobotsFiles", host: "FileHost | None") -> None:
        self._crawl = crawl
        self._robots_files = robots_files
        self._host = host
        self._seen: set[str] = set()
        self._rules = crawl.database.get(_KEY, {})

    def note(self, url: str) -> None:
        """Take in a page of the site that has been read."""
        origin = urls.origin(url)
        if origin in self._seen:
            return
        self._seen.add(origin)
        rules = self._rules_of(origin)
        if rules is not None:
            self._rules[origin] = rules
            self._crawl.writer.remember(_KEY, self._rules)

    def _rules_of(self, origin: str) -> list[tuple[str, str]] | None:
        options = self._crawl.options
        if options.robots:
            robots = self._robots_files.known(origin)
            return robots.rules.for_googlebot if robots and robots.rules else None
        # A folder's own file does not hold up its crawl, but it will hold up Googlebot.
        is_wanted = self._crawl.input.is_built and "robots" not in options.given
        if is_wanted and self._host and (file := self._host.file_for(f"{origin}/robots.txt")):
            from crawlkit.parsing.robots import googlebot_rules

            with suppress(OSError):
                return googlebot_rules(file.read_bytes()) or None
        return None


class GooglebotRules:
    """The rules that `GooglebotRecorder` has stored."""

    def __init__(self, database: Database) -> None:
        self._rules: dict[str, RobotsRules] = {}
        for origin, rules in database.get(_KEY, {}).items():
            from crawlkit.parsing import robots

            self._rules[origin] = robots.RobotsRules(map(tuple, rules))

    def __bool__(self) -> bool:
        return bool(self._rules)

    def cover(self, url: str) -> bool:
        """Tell whether Googlebot has other rules for a URL than the crawl had."""
        return urls.origin(url) in self._rules

    def forbid(self, url: str) -> bool:
        rules = self._rules.get(urls.origin(url)) if self._rules else None
        return bool(rules and not rules.allows(url))


def forbidden_ids(database: Database) -> Iterator[int]:
    """Yield the ids of what a rule in robots.txt forbids to Googlebot. A failure to serve that file is no rule."""
    failed = set(database.get("robots_failed", ()))
    googlebot = GooglebotRules(database)
    for url_id, url in CrawlReader(database).skipped(Reason.ROBOTS):
        if urls.origin(url) not in failed and not googlebot.cover(url):
            yield url_id
    if googlebot:
        yield from (url_id for url_id, url in database.execute("SELECT id, url FROM url") if googlebot.forbid(url))
