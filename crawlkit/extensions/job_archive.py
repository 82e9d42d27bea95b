"""On scrapyd, a job's outputs as one zip file beside its log, which scrapyd serves and in time removes."""

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawlkit.engine.site_crawl import SiteComponent
from crawlkit.exporters.files import atomic
from crawlkit.exporters.source import StoredCrawl


class JobArchive(SiteComponent):
    """Zips the outputs once they are written."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        record = self._crawl
        log = crawler.settings.get("LOG_FILE")
        if not (record.plan.job and log):
            raise NotConfigured
        self._path = Path(log).with_suffix(".zip")
        record.on_written.append(self._write)

    def _write(self, crawl: StoredCrawl, paths: list[Path]) -> None:
        folder = crawl.folder.absolute()
        is_one_file = crawl.database.stop_writing()
        with atomic(self._path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for path in map(Path.absolute, [*paths, crawl.database.path] if is_one_file else paths):
                archive.write(path, path.relative_to(folder) if path.is_relative_to(folder) else path.name)
