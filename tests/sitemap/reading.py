"""Reading back what a crawl published, without crawlkit's own reader."""

import gzip
from xml.etree import ElementTree

from tests.support.site import links


def flat_site(count):
    """A home page and `count` pages that it links to."""
    return {"/": links(*(f"/p/{number}" for number in range(count))), "/p/*": "page"}


def content(path):
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def entries(path):
    """Each loc, with its other tags in order."""
    root = ElementTree.fromstring(content(path))
    return [(loc.text, [(tag.tag.partition("}")[2], tag.text) for tag in tags]) for loc, *tags in root]


def locs(path):
    return [loc for loc, _ in entries(path)]


def listed(path):
    """The URLs of a sitemap, or of an index's parts."""
    if b"<sitemapindex" not in content(path):
        return locs(path)
    return [url for part in locs(path) for url in locs(path.with_name(part.rpartition("/")[2]))]


def names(folder):
    """The sitemap files in a folder and below it, drafts included."""
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.xml*"))


def snapshot(folder):
    return {name: (folder / name).read_bytes() for name in names(folder)}


def notices(run):
    return "\n".join(run.summary["notices"])
