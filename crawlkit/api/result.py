"""What a crawl found."""

import weakref
from functools import cached_property
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any

import orjson

from crawlkit import urls
from crawlkit.api.findings import Finding, finding_from
from crawlkit.core.ending import open_source
from crawlkit.exporters import graph, jsonl, summary
from crawlkit.exporters.source import StoredCrawl
from crawlkit.sitemap import writer as sitemap


class Result:
    """The fields of summary.json, the findings and the graph. The large ones are read on first use.

    It keeps a temporary copy of crawl.db, so a later crawl into the same folder does not change it.
    """

    base_url: str
    domain_regex: str | None
    max_depth: int
    urls_per_depth: dict[str, int]
    interrupted: bool
    finish_reason: str
    failure: str | None
    pending: int
    exit_code: int
    finding_counts: dict[str, int]
    ignored_counts: dict[str, int]
    started_at: str
    finished_at: str
    skipped_counts: dict[str, int]
    unchecked_counts: dict[str, int]
    external_cached: int
    external_robots_skipped: int
    robots_hosts: dict[str, int]
    other_scheme_links: int
    notices: list[str]

    def __init__(self, source: StoredCrawl) -> None:
        self._source = StoredCrawl(source.database.snapshot(), source.options)
        weakref.finalize(self, self._source.database.close)
        self.out: Path = source.folder
        vars(self).update(summary.facts(source))

    def __repr__(self) -> str:
        return f"<Result of {self.base_url}: {sum(self.urls_per_depth.values())} URLs, {self.finding_counts}>"

    @cached_property
    def tasks(self) -> list[dict[str, Any]]:
        return summary.tasks(self._source.masked)

    @cached_property
    def unique_urls(self) -> dict[str, int]:
        return dict(summary.unique_urls(self._source))

    @cached_property
    def error_urls(self) -> dict[str, str]:
        return dict(summary.error_urls(self._source))

    @cached_property
    def skipped_urls(self) -> dict[str, list[str]]:
        return dict(summary.skipped_urls(self._source))

    @cached_property
    def findings(self) -> list[Finding]:
        """What findings.jsonl holds."""
        jsonl.write_findings(self._source, lines := BytesIO())
        rows = map(orjson.loads, lines.getvalue().splitlines())
        return list(map(finding_from, rows))

    @cached_property
    def graph(self) -> dict[str, Any]:
        """What graph.json holds."""
        return {**graph.counts(self._source), "resources": list(graph.resources(self._source))}

    def was_indexed(self, url: str) -> bool:
        """Tell whether the URL, in any of its spellings, is among `unique_urls`. A path is taken from `base_url`."""
        normal = urls.identity(str(url), self.base_url or None)
        return bool(self._source.database.value("SELECT 1 FROM resources WHERE url = ?", normal))

    def write_sitemap(self, path: str | PathLike[str]) -> list[Path]:
        """Write the sitemap there, split if need be, and return the files."""
        return sitemap.write_to(self._source, Path(path))


def load(out: str | PathLike[str]) -> Result:
    """Return the result of the crawl in an output folder, or in a `crawl.db` or `previous.db` file."""
    source = open_source(Path(out))
    with source.database:
        return Result(source)
