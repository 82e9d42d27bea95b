"""The redirects that a move needs: each old page that no longer answers, and the new page that has its text."""

from collections.abc import Iterator
from itertools import groupby
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote

from crawlkit import urls
from crawlkit.exporters import redirect_rules
from crawlkit.exporters.escaping import CsvWriter
from crawlkit.exporters.redirect_rules import Rule
from crawlkit.exporters.source import StoredCrawl
from crawlkit.gate.gate import why_unfinished
from crawlkit.history.moves import Fate, Moves
from crawlkit.store.scratch import ScratchTable
from crawlkit.text import counted, printable
from crawlkit.urls.routes import is_route

_SERVERS = {
    "nginx": (redirect_rules.nginx, "# Include this file in the site's server block."),
    "apache": (
        redirect_rules.apache,
        "# Put this in the site's virtual host or its top .htaccess, before other rules.\nRewriteEngine On",
    ),
    "netlify": (redirect_rules.netlify, "# Put this in the site's _redirects, before other rules."),
}


class NeededRedirect(NamedTuple):
    """A row of the CSV file."""

    old_url: str
    new_url: str | None
    evidence: str


class RedirectMap:
    """Writes the map as a table or as a server's rules, and then says what is left to do."""

    def __init__(self, old: StoredCrawl, new: StoredCrawl, moves: Moves) -> None:
        self._old = old
        self._new = new
        self._moves = moves
        self._origins = moves.earlier.origins
        self._pages = 0
        self._paired = 0
        self._unseen = 0
        self._notices: list[str] = []

    def write(self, format_name: str, file: BinaryIO) -> None:
        """Write it as `csv`, `nginx`, `apache` or `netlify`."""
        if format_name == "csv":
            writer = CsvWriter(file)
            writer.writerow(NeededRedirect._fields)
            writer.writerows(self._rows())
        else:
            file.writelines(f"{line}\n".encode() for line in self._lines(format_name))

    def notices(self) -> Iterator[str]:
        """Say how much of the move was written, and what limits that."""
        left = self._pages - self._paired
        yield f"{counted(self._pages, 'old page')} to redirect: {self._paired:,} paired, {left:,} left to you"
        for name, crawl in (("old", self._old), ("new", self._new)):
            if why_unfinished(crawl) or crawl.results.pending_count():
                yield f"the {name} crawl did not reach every page, so the redirects may be wrong or too few"
        if self._unseen:
            yield (
                f"the new crawl did not request {counted(self._unseen, 'old page')}, which may still answer; "
                "it does with --baseline OLD --checks removed_page"
            )
        if left and not (self._old.options.content and self._new.options.content):
            yield "edited pages are paired best if both crawls have --content"
        for before, after in self._origins.pairs:
            yield f"URLs on {before} and {after} are compared by path, and a server's rules name neither"
        yield from self._notices

    def _rows(self) -> Iterator[NeededRedirect]:
        for old_url in self._moves.old_pages():
            url = self._origins.url_now(old_url)
            landing = self._moves.landing(url)
            if landing.fate in (Fate.STAYED, Fate.MOVED):
                continue
            match = self._moves.match(url)
            self._pages += 1
            self._paired += match.url is not None
            self._unseen += landing.fate is Fate.UNSEEN
            yield NeededRedirect(old_url, match.url, f"{match.evidence} (the old URL {landing.outcome})")

    def _lines(self, server: str) -> Iterator[str]:
        """Yield the rules, with a comment in place of each that the user must write."""
        write_rule, head = _SERVERS[server]
        yield head
        home = urls.origin(self._old.home_url)
        by_path = self._urls_by_path()
        for origin, rows in groupby(self._rows(), lambda row: urls.origin(row.old_url)):
            if origin != home:
                self._notices.append(f"the rules for {origin} are comments, to be copied to that site's server")
            for row in rows:
                source = row.old_url.removeprefix(origin)
                try:
                    text = write_rule(self._rule(row, by_path))
                except ValueError as error:
                    self._paired -= row.new_url is not None
                    yield printable(f"# {source} needs a rule of your own: {error}.")
                    continue
                if origin == home:
                    yield text
                else:
                    yield from (f"# On {origin}: {line}" for line in text.splitlines())

    def _rule(self, row: NeededRedirect, by_path: ScratchTable) -> Rule:
        """Make a row's rule. Raises `ValueError`, with the reason, if it can have none."""
        if row.new_url is None:
            raise ValueError(row.evidence)
        if is_route(row.old_url):
            raise ValueError(f"no server sees a route after #; its text is at {row.new_url}")
        url = self._origins.url_now(row.old_url)
        origin = urls.origin(url)
        is_local = row.new_url.startswith(f"{origin}/") and not row.new_url.startswith(f"{origin}//")
        target = row.new_url.removeprefix(origin) if is_local else row.new_url
        # A server answers a folder's URL by way of its index file, so a rule for that file's path would loop.
        is_exact = urls.without_index(url) != url or len(by_path.all(unquote(url))) > 1
        return Rule(url.removeprefix(origin), target, is_exact)

    def _urls_by_path(self) -> ScratchTable:
        """Index the old and the new pages by their decoded path, which is all that most rules see."""
        live = (url for (url,) in self._new.database.execute("SELECT url FROM resources WHERE status_code = 200"))
        old = map(self._origins.url_now, self._moves.old_pages())
        return ScratchTable((unquote(url.partition("?")[0]), True) for each in (old, live) for url in each)
