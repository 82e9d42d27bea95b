from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
from crawlkit.urls.link import LOADED


@Check(
    title="Large images",
    severity="warning",
    place="link",
    meaning="A page loads a very large image",
    reason="It slows the page, most of all on a phone",
    advice="Scale the image down, or save it as WebP or AVIF",
    group="delivery",
    rank=21,
    limit=500000,
    unit="bytes",
)
def large_image(context: CheckContext) -> Iterator[Problem]:
    """A page loads an image whose `Content-Length` is over this. `url` is the image."""
    query = """SELECT id, url, internal, max(coalesce(content_length, 0), size) AS bytes
               FROM answer CROSS JOIN url ON id = url_id
               WHERE status = 200 AND content_type GLOB 'image/*' AND bytes > ?"""
    large = {url_id: rest for url_id, *rest in context.query(query, context.limits["large_image"])}
    ends = {way: url_id for url_id in large for way in context.ways_to(url_id)}
    link_ids: dict[int, list[int]] = {}
    for link_id, target, _, flags in context.reader.links_to(ends):
        if flags & LOADED:
            link_ids.setdefault(ends[target], []).append(link_id)
    for url_id, loading in link_ids.items():
        url, internal, size = large[url_id]
        yield Problem(url, f"the image has {size / 1000:,.0f} kB", internal, link_ids=loading)
