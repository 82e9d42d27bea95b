"""Finds very large images that pages load."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem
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
    query = """SELECT id, url, max(coalesce(content_length, 0), size) AS bytes
               FROM answer CROSS JOIN url ON id = url_id
               WHERE status = 200 AND content_type GLOB 'image/*' AND bytes > ?"""
    large = {}  # the id of each way to a large image -> its URL and size
    for url_id, url, size in context.query(query, context.limits["large_image"]):
        large.update(dict.fromkeys(context.ways_to(url_id), (url, size)))
    for link_id, target, _, flags in context.links_to(large):
        if flags & LOADED:
            url, size = large[target]
            yield Problem(url, f"the image has {size / 1000:,.0f} kB", link_ids=[link_id])
