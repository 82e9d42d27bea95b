"""The sitemap samples of crawler-commons."""

from crawlkit.parsing.sitemaps import read_sitemap

ENTRIES = {
    "atom.xml": 2,
    "pagemaps-sitemap.xml": 2,
    "sitemap-images.xml": 1,
    "sitemap-links.xml": 3,
    "sitemap-mobile.xml": 3,
    "sitemap-news.xml": 2,
    "sitemap-videos-tvshow.xml": 1,
    "sitemap-videos.xml": 3,
    "sitemap-with-bom.txt": 2,
    "sitemap.badns.xml": 2,
    "sitemap.index.xml": 15,
    "sitemap.ns.xml": 2,
    "sitemap.txt": 2,
    "sitemap.txt.gz": 5,
    "xmlSitemap.gz": 5,
}


def test_every_sample_is_read(shared):
    files = [file for file in (shared / "conformance/sitemaps/samples").rglob("*") if file.is_file()]
    read = {file.name: list(read_sitemap(file.read_bytes())) for file in files}
    assert {name: len(entries) for name, entries in read.items()} == ENTRIES
    for name, entries in read.items():
        assert all(entry.loc.startswith("http") and "amp;" not in entry.loc for entry in entries), name
        assert {entry.is_sitemap for entry in entries} == {name == "sitemap.index.xml"}, name
    assert [entry.loc for entry in read["xmlSitemap.gz"]] == [entry.loc for entry in read["sitemap.txt.gz"]]
