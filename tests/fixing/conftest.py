import pytest

import crawlkit
from tests.support.files import write_tree


@pytest.fixture
def project(tmp_path, monkeypatch):
    """`project(files, **options)` writes the files, and crawls `public` from their folder into `out`."""

    def crawl(files, url="https://site.test/", **options):
        monkeypatch.chdir(write_tree(tmp_path / "project", files))
        defaults = {"folder": "public", "sources": ["."], "out": "out", "report": False, "graph": False}
        return crawlkit.crawl(url, **defaults | options)

    return crawl
