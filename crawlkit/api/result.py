"""What a crawl found."""

import weakref
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from crawlkit.core import urls
from crawlkit.reports import graph, sitemap, summary
from crawlkit.reports.outputs import open_source
from crawlkit.reports.source import Source
from crawlkit.store.results import Finding


class Result:
    """The fields of summary.json, the findings and the graph. The large ones are read on first use.

    It keeps a temporary copy of crawl.db, so a later crawl into the same folder does not change it.
    """

    def __init__(self, source: Source) -> None:
        self._source = Source(source.database.snapshot(), source.options)
        weakref.finalize(self, self._source.database.close)
        facts = summary.facts(source)
        self.out: Path = source.folder
        self.base_url: str = facts["base_url"]
        self.domain_regex: str | None = facts["domain_regex"]
        self.max_depth: int = facts["max_depth"]
        self.urls_per_depth: dict[int | str, int] = {
            int(depth) if depth.isdigit() else depth: count for depth, count in facts["urls_per_depth"].items()
        }
        self.interrupted: bool = facts["interrupted"]
        self.finish_reason: str = facts["finish_reason"]
        self.pending: int = facts["pending"]
        self.exit_code: int = facts["exit_code"]
        self.finding_counts: dict[str, int] = facts["finding_counts"]
        self.started_at: str = facts["started_at"]
        self.finished_at: str = facts["finished_at"]
        self.skipped_counts: dict[str, int] = facts["skipped_counts"]
        self.external_robots_skipped: int = facts["external_robots_skipped"]
        self.other_scheme_links: int = facts["other_scheme_links"]
        self.notices: list[str] = facts["notices"]

    def __repr__(self) -> str:
        return f"<Result of {self.base_url}: {sum(self.urls_per_depth.values())} URLs, {self.finding_counts}>"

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
        return list(self._source.results.findings())

    @cached_property
    def graph(self) -> dict[str, Any]:
        """What graph.json holds."""
        return {**graph.counts(self._source), "resources": list(graph.resources(self._source))}

    def was_indexed(self, url: str) -> bool:
        """Whether the URL, in any of its spellings, is among `unique_urls`. A path is taken from `base_url`."""
        normal = urls.identity(url, self.base_url or None)
        return normal is not None and self._source.results.status_of(normal) is not None

    def write_sitemap(self, path: str | PathLike[str]) -> list[Path]:
        """Write the sitemap there, split if need be, and return the files."""
        return sitemap.write_to(self._source, Path(path))


def load(out: str | PathLike[str]) -> Result:
    """The result of the crawl in an output folder, or in a `crawl.db` or `previous.db` file."""
    source = open_source(Path(out))
    with source.database:
        return Result(source)
