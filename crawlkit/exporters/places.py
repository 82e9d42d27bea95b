"""Where to mend a finding: in the source file if that is known, else in the file in `folder`, else at a URL."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from crawlkit.exporters.source import StoredCrawl
from crawlkit.gate.gate import Gate
from crawlkit.inputs.project_files import from_here
from crawlkit.options.files import REPOSITORY_URL
from crawlkit.store.results import Finding, Referrer

_CACHED_FILES = 4096
_IN_THE_REPOSITORY = rf"{re.escape(REPOSITORY_URL)}(\S*)"
_ESCAPED_LETTERS = "(?:%[89A-F][0-9A-F])+"


class EditPlace(NamedTuple):
    """One place at which a finding is mended."""

    page: str
    file: Path | None
    line: int | None  # in the file if there is one, and otherwise in the page
    message: str = ""
    is_known: bool = False  # the baseline has it
    column: int | None = None
    written: str | None = None  # the link, if the place is one

    def describe(self, finding: Finding) -> str:
        """Say what is wrong here. A file that `crawlkit check` has checked goes by its path."""
        return with_paths(f"{finding.url}: {self.message}")

    def __str__(self) -> str:
        if self.file:
            return f"{self.file.as_posix()}:{self.line}" if self.line else self.file.as_posix()
        return f"{self.page} line {self.line}" if self.line else self.page


class EditPlaces:
    """Finds the places of a crawl's findings, and the files that they are in."""

    def __init__(self, source: StoredCrawl) -> None:
        self._source = source
        self._host = source.input.host_if_there(source.base_url)
        self._stories: dict[str, str] = source.database.get("git_stories", {})  # by file, line and column
        self.root = from_here(self._host.root) if self._host else None
        self.file_for = lru_cache(_CACHED_FILES)(self._file_for)
        if not self._host and not source.input.is_live:
            source.notices.append(f"{source.options.folder} is no longer there, so findings name URLs and not files")

    def name(self, url: str, line: int | None = None) -> str:
        """Name a page, or a line of it, by its file if it has one."""
        return str(EditPlace(url, self.file_for(url), line))

    def of_link(self, link: Referrer) -> str:
        """Name the place of a link."""
        return str(link.source or self.name(link.url, link.line))

    def of_finding(self, gate: Gate, finding_id: int, finding: Finding) -> Iterator[EditPlace]:
        """Yield a finding's places: at least one, and those that the baseline lacks first."""
        is_known = gate.is_known(finding.kind, finding.is_new)
        if finding.kind == "bad_html":
            for line, message in self._markup_errors(finding.url):
                yield EditPlace(finding.url, self.file_for(finding.url), line, message, is_known)
        elif gate.kinds[finding.kind].place != "link" or not finding.found_on_count:
            yield EditPlace(finding.url, self.file_for(finding.url), None, finding.message, is_known)
        else:
            yield from self._of_links(gate, finding_id, finding)

    def _of_links(self, gate: Gate, finding_id: int, finding: Finding) -> Iterator[EditPlace]:
        seen = set()
        for is_new in (True, False):
            is_known = gate.is_known(finding.kind, is_new)
            for link in self._source.results.referrers(finding_id, is_new):
                origin = link.source
                story = self._stories.get(f"{origin}:{origin.column}", "") if origin else ""
                message = f"{finding.message}{story} ({link_words(link)})"
                if not origin:
                    yield EditPlace(link.url, self.file_for(link.url), link.line, message, is_known, None, link.written)
                elif origin not in seen:  # a template's link is on many pages, but is mended once
                    seen.add(origin)
                    yield EditPlace(
                        link.url, Path(origin.file), origin.line, message, is_known, origin.column, link.written
                    )

    def _markup_errors(self, url: str) -> list[tuple[int, str]]:
        query = """SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]')
                   FROM url JOIN answer ON url_id = url.id JOIN json_each(markup_errors) WHERE url = ?"""
        return self._source.database.execute(query, (url,)).fetchall()

    def _file_for(self, url: str) -> Path | None:
        file = self._host.file_for(url) if self._host else None
        return from_here(file) if file else None


def link_place(link: Referrer) -> str:
    """Name the place of a link without looking in the folder."""
    return str(link.source or EditPlace(link.url, None, link.line))


def link_words(link: Referrer) -> str:
    """Say how to recognise a link in its page."""
    return f'{link.tag} "{link.text}"' if link.text else link.tag


def with_paths(text: str, about: str = "") -> str:
    """Reword a message about a file of `crawlkit check`: a path for each URL, and letters in their own script.

    Any other message stays as it is. `about` is the URL that it concerns, if the text does not have that.
    """
    if REPOSITORY_URL not in text + about:
        return text
    text = re.sub(_IN_THE_REPOSITORY, lambda url: unquote(url[1]) or ".", text)
    text = re.sub(_ESCAPED_LETTERS, lambda escapes: unquote(escapes[0]), text)
    return text.replace("HTTP 404 Not Found", "no such file")
