"""What crawlkit writes is valid against the sitemaps.org schemas."""

import pytest
from lxml import etree

from tests.sitemap.reading import content, listed, names
from tests.support.site import Reply, links

DATES = ["Fri, 31 May 2024 16:00:00 GMT", "Sun Nov  6 08:49:37 1994", "1 Jan 2020 00:00 +2300", "soon"]
TAGS = ["priority 1 default", "priority ,5 dated", "changefreq Weekly default", "lastmod 2024-01-31 3$"]


@pytest.mark.parametrize(
    "options",
    [{}, {"sitemap_max_urls": 50, "sitemap_gzip": True, "sitemap_name": "our [é] & map", "sitemap_tags": TAGS}],
    ids=["plain", "split"],
)
def test_every_file_is_valid(shared, serve, quick_crawl, options):
    characters = [f"&#{code};" for code in (*range(0x20, 0x7F), 0xE9, 0x1F600)]
    hrefs = [f"/p/{place}{character}z" for character in characters for place in ("a", "?a")]
    pages = {f"/dated/{n}": Reply(headers={"Last-Modified": date}) for n, date in enumerate(DATES)}
    site = serve(pages | {"/": links(*hrefs, *pages, "/p/" + "[" * 700), "/p/*": "page"})
    out = quick_crawl(site, **options).out

    schemas = {
        root: etree.XMLSchema(file=str(shared / "conformance/sitemaps" / name))
        for root, name in [("urlset", "sitemap.xsd"), ("sitemapindex", "siteindex.xsd")]
    }
    for name in names(out):
        document = etree.fromstring(content(out / name))
        schemas[etree.QName(document).localname].assertValid(document)
    assert len(names(out)) == (5 if options else 1)
    if not options:
        assert len(set(listed(out / "sitemap.xml"))) > 180
