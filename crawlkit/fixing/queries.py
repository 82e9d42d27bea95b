"""The tables that tie findings to source files, and the queries that filling and reading them take."""

from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import orjson

from crawlkit.store.database import Database
from crawlkit.store.results import Source
from crawlkit.store.topology import Topology

# The kinds that another address in the link would put right.
MENDABLE_KINDS = ("bad_url", "broken", "missing_anchor", "redirect", "soft_404")


class PageLink(NamedTuple):
    id: int
    url: str | None  # None: malformed
    fragment: str
    written: str
    text: str
    line: int | None = None


class LinkFault(NamedTuple):
    finding_id: int
    kind: str
    url: str
    suggestion: str | None
    confidence: int  # a `Confidence`


class Edit(NamedTuple):
    """A faulty link in a source file, with its replacement if it has one."""

    source: Source
    digest: str  # of the file, as the crawl saw it
    start: int  # in characters
    old: bytes
    new: str | None
    reason: str | None  # why it has no replacement, or why its replacement is only a guess

    @property
    def is_guess(self) -> bool:
        return self.new is not None and self.reason is not None


class SourceQueries:
    def __init__(self, topology: Topology) -> None:
        self._topology, self._database = topology, topology.database
        self._execute = topology.database.execute

    @cached_property
    def faults_by_link(self) -> dict[int, list[LinkFault]]:
        """Every link that is a place of some finding, with those of its findings that are mendable."""
        query = """SELECT DISTINCT link_id, id, kind, url, suggestion, confidence
                   FROM referrer JOIN finding ON id = finding_id WHERE source_id > 0 ORDER BY id"""
        faults: dict[int, list[LinkFault]] = {}
        for link_id, *columns in self._execute(query):
            fault = LinkFault(*columns)
            faults.setdefault(link_id, []).extend([fault] if fault.kind in MENDABLE_KINDS else [])
        return faults

    def pages(self) -> list[str]:
        query = """SELECT url FROM answer JOIN url ON id = url_id
                   WHERE internal AND (is_html OR (content_type = 'text/css' AND status = 200))"""
        return [url for (url,) in self._execute(query)]

    def soft_404s(self) -> set[str]:
        return {url for (url,) in self._execute("SELECT url FROM finding WHERE kind = 'soft_404'")}

    def links(self) -> Iterator[PageLink]:
        query = "SELECT link.id, url, fragment, written, text FROM link LEFT JOIN url ON url.id = target_id"
        return (PageLink(*row) for row in self._execute(query))

    def links_by_page(self, links: Mapping[int, PageLink], wanted: Set[int]) -> Iterator[tuple[str, list[PageLink]]]:
        """Each page that has one of `wanted`, with those of `links` that it has."""
        for page in self._topology.pages():
            if not wanted.isdisjoint(page.link_ids):
                placed = zip(page.link_ids, orjson.loads(page.lines), strict=True)
                yield page.source, [links[id]._replace(line=line) for id, line in placed if id in links]

    def written_on(self, page: str) -> set[str]:
        link_ids = orjson.dumps(self._topology.link_ids_on(self._topology.id_of(page))).decode()
        query = "SELECT written FROM link WHERE id IN (SELECT value FROM json_each(?))"
        return {written for (written,) in self._execute(query, (link_ids,))}

    def permanent_redirects(self) -> Iterator[tuple[int, int]]:
        """The id of each URL that has moved for good, and that of its target."""
        return self._execute("SELECT url_id, redirect_id FROM answer WHERE status IN (301, 308) AND redirect_id")

    def has_anchor(self, name: str) -> bool:
        """Whether any page has it."""
        query = "SELECT 1 FROM anchor_list, json_each(names) WHERE value = ?"
        return bool(self._database.value(query, name))

    def suggest(self, finding_id: int, url: str) -> None:
        self._execute(
            """UPDATE finding SET suggestion = :url, message = message || '; did you mean ' || :url || '?'
               WHERE id = :id AND suggestion ISNULL""",
            {"url": url, "id": finding_id},
        )

    def store(self, sources: Mapping[tuple[str, int, int | None], Source], edits: Iterable[Edit]) -> None:
        """`sources` is by page, link id and line."""
        query = "SELECT finding_id, position, url, link_id, line FROM referrer JOIN url ON id = source_id"
        found = ((row[:2], sources.get(row[2:])) for row in self._execute(query))
        self._database.replace_rows("referrer_source", [(*key, *_columns(source)) for key, source in found if source])
        self._database.replace_rows("edit", [(*_columns(edit.source), *edit[1:]) for edit in edits])
        self._database.set(working_folder=str(Path.cwd().resolve()))


def stored_edits(database: Database) -> list[Edit]:
    """By file, and then by position."""
    rows = database.execute("SELECT * FROM edit ORDER BY file, start")
    return [Edit(Source(*row[:3]), *row[3:]) for row in rows]


def without_source(database: Database) -> Iterator[tuple[str, str, int]]:
    """Kind and URL of the mendable findings that have places with no known source, and how many."""
    query = """SELECT kind, url, count(*) FROM finding JOIN referrer ON id = finding_id
               LEFT JOIN referrer_source USING (finding_id, position)
               WHERE file ISNULL AND kind IN (SELECT value FROM json_each(?)) GROUP BY id"""
    return database.execute(query, (orjson.dumps(MENDABLE_KINDS).decode(),))


def _columns(source: Source) -> tuple[str, int, int]:
    return source.file, source.line, source.column
