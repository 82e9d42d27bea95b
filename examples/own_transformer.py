"""A link transformer: crawl as if the server ignored the case of paths."""

from pathlib import Path

import crawlkit


def lower_case(links: list[crawlkit.Link]) -> list[crawlkit.Link]:
    for link in links:
        link.url = link.url.lower()
    return links


result = crawlkit.crawl(folder=Path(__file__).parent / "site", link_transformers=lower_case)
print("still failing:", *result.error_urls)
