import pytest

from crawlkit.errors import CrawlkitError


def test_an_old_sqlite_is_named_before_anything_is_requested(serve, quick_crawl, monkeypatch):
    site = serve({"/": ""})
    earlier = quick_crawl(site)
    before, site.hits = {path: path.read_bytes() for path in earlier.out.iterdir() if path.is_file()}, []
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr("sqlite3.sqlite_version", "3.34.1")
    with pytest.raises(CrawlkitError, match=r"needs SQLite 3\.35 or later, and this Python has 3\.34\.1"):
        quick_crawl(site)
    assert (site.hits, {path: path.read_bytes() for path in before}) == ([], before)
