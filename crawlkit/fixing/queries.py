"""The tables that tie findings to source files, and the queries that filling and reading them take."""

from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import orjson

from crawlkit.checks.check import Remedy
from crawlkit.checks.kinds import kinds_of
from crawlkit.store.database import Database, dumps
from crawlkit.store.results import Source
from crawlkit.store.topology import Topology
from crawlkit.text import without_surrogates


class PageLink(NamedTuple):
    """A link as a built page has it."""

    id: int
    url: str | None  # None: malformed
    fragment: str
    written: str
    text: str
    flags: int
    line: int | None = None


class LinkFault(NamedTuple):
    """A finding at a link, of a kind that another address in the link would put right."""

    finding_id: int
    fix: Remedy  # as its check declares
    url: str
    suggestion: str | None
    confidence: int  # a `Confidence`
    is_internal: bool


class Story(NamedTuple):
    """What Git shows about a link's target."""

    text: str
    suggestion: str | None  # the URL that it has now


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
    """Reads a crawl's links and their faults, and stores their sources and edits."""

    def __init__(self, topology: Topology) -> None:
        self._topology = topology
        self._database = topology.database
        self._execute = topology.database.execute

    @cached_property
    def faults_by_link(self) -> dict[int, list[LinkFault]]:
        """Every link that is a place of some finding, with those of its findings that are mendable."""
        query = """SELECT DISTINCT link_id, id, kind, url, suggestion, confidence, internal
                   FROM referrer JOIN finding ON id = finding_id WHERE source_id > 0 ORDER BY id"""
        faults: dict[int, list[LinkFault]] = {}
        fixes = _fixes(self._database)
        for link_id, finding_id, kind, url, suggestion, confidence, internal in self._execute(query):
            mendable = faults.setdefault(link_id, [])
            if kind in fixes:
                mendable.append(LinkFault(finding_id, fixes[kind], url, suggestion, confidence, bool(internal)))
        return faults

    def pages(self) -> list[str]:
        query = """SELECT url FROM answer JOIN url ON id = url_id
                   WHERE internal AND (is_html OR (content_type = 'text/css' AND status = 200))"""
        return [url for (url,) in self._execute(query)]

    def soft_404s(self) -> set[str]:
        return {url for (url,) in self._execute("SELECT url FROM finding WHERE kind = 'soft_404'")}

    def links(self) -> Iterator[PageLink]:
        query = "SELECT link.id, url, fragment, written, text, flags FROM link LEFT JOIN url ON url.id = target_id"
        return (PageLink(*row) for row in self._execute(query))

    def links_by_page(self, links: Mapping[int, PageLink], wanted: Set[int]) -> Iterator[tuple[str, list[PageLink]]]:
        """Yield each page that has one of `wanted`, with those of `links` that it has."""
        for page in self._topology.pages():
            if not wanted.isdisjoint(page.link_ids):
                placed = zip(page.link_ids, orjson.loads(page.lines), strict=True)
                yield page.source, [links[id]._replace(line=line) for id, line in placed if id in links]

    def written_on(self, page: str) -> set[str]:
        link_ids = dumps(self._topology.link_ids_on(self._topology.id_of(page)))
        query = "SELECT written FROM link WHERE id IN (SELECT value FROM json_each(?))"
        return {written for (written,) in self._execute(query, (link_ids,))}

    def permanent_redirects(self) -> Iterator[tuple[int, int]]:
        """Yield the id of each URL that has moved for good, and that of its target."""
        return self._execute("SELECT url_id, redirect_id FROM answer WHERE status IN (301, 308) AND redirect_id")

    def has_anchor(self, name: str) -> bool:
        """Tell whether any page has the anchor."""
        query = "SELECT 1 FROM anchor_list, json_each(names) WHERE value = ?"
        return bool(self._database.value(query, name))

    def suggest(self, finding_id: int, url: str) -> None:
        """Give a finding a suggestion, unless it has one."""
        self._execute(
            """UPDATE finding SET suggestion = :url, message = message || '; did you mean ' || :url || '?'
               WHERE id = :id AND suggestion ISNULL""",
            {"url": url, "id": finding_id},
        )

    def explain(self, stories: Mapping[int, Mapping[Source, Story]]) -> None:
        """Put what Git shows in the place of each finding's own suggestion, which rests on a like name.

        A finding whose links have different stories, as those to the sections of one page may, has them at its places.
        """
        query = """UPDATE finding SET suggestion = :url,
                       message = replace(message, printf('; did you mean %s?', suggestion), '') || :story
                   WHERE id = :id"""
        at_places: dict[str, str] = {}
        for finding_id, of_links in stories.items():
            texts = {source: without_surrogates(f"; {story.text}") for source, story in of_links.items()}
            shared = _only(set(texts.values()))
            suggestion = _only({story.suggestion for story in of_links.values()})
            self._execute(query, {"story": shared or "", "url": suggestion, "id": finding_id})
            if not shared:
                at_places |= {f"{source}:{source.column}": text for source, text in texts.items()}
        self._database.set(git_stories=at_places)

    def store_notes(self, notes: Iterable[str], is_outside_git: bool) -> None:
        """Store what else Git shows, or why it cannot. Having no repository matters only to those who want edits."""
        notes = list(map(without_surrogates, notes))
        for note in notes:
            self._database.add_notice(note)
        if is_outside_git:
            notes.append("the files are in no Git repository, so links are not followed through renames")
        self._database.set(git_notes=notes)

    def store(self, sources: Mapping[tuple[str, int, int | None], Source], edits: Iterable[Edit]) -> None:
        """Replace the stored sources and edits. `sources` is by page, link id and line."""
        query = "SELECT finding_id, position, url, link_id, line FROM referrer JOIN url ON id = source_id"
        rows = []
        for finding_id, position, page, link_id, line in self._execute(query):
            if source := sources.get((page, link_id, line)):
                rows.append((finding_id, position, *_columns(source)))
        self._database.replace_rows("referrer_source", rows)
        self._database.replace_rows("edit", [(*_columns(edit.source), *edit[1:]) for edit in edits])
        self._database.set(working_folder=str(Path.cwd().resolve()))


def stored_edits(database: Database) -> list[Edit]:
    """Return the edits by file, and then by position."""
    rows = database.execute("SELECT * FROM edit ORDER BY file, start")
    return [Edit(Source(*row[:3]), *row[3:]) for row in rows]


def without_source(database: Database) -> Iterator[tuple[str, str, int]]:
    """Yield kind and URL of the mendable findings that have places with no known source, and how many."""
    query = """SELECT kind, url, count(*) FROM finding JOIN referrer ON id = finding_id
               LEFT JOIN referrer_source USING (finding_id, position)
               WHERE file ISNULL AND kind IN (SELECT value FROM json_each(?)) GROUP BY id"""
    return database.execute(query, (dumps(list(_fixes(database))),))


def _fixes(database: Database) -> dict[str, Remedy]:
    """Map each kind that can be mended to how its check says that is done."""
    return {kind: check.fix for kind, check in kinds_of(database).items() if check.fix}


def _columns(source: Source) -> tuple[str, int, int]:
    return source.file, source.line, source.column


def _only(values: Set[str | None]) -> str | None:
    return next(iter(values)) if len(values) == 1 else None
