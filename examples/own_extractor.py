"""A link extractor of your own: here, to check that every guide has its printable copy."""

from pathlib import Path

from scrapy.http import Response

import crawlkit


def printable_copy(response: Response) -> list[str]:
    is_guide = "/guides/" in response.url and response.url.endswith(".html")
    return [response.url.removesuffix(".html") + ".pdf"] if is_guide else []


result = crawlkit.crawl(folder=Path(__file__).parent / "site", link_extractors=printable_copy)
for url in result.error_urls:
    if url.endswith(".pdf"):
        print("missing:", url)
