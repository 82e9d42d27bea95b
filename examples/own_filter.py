"""A link filter of your own. What it rejects is recorded under its name."""

from pathlib import Path

import crawlkit


def no_guides(link: crawlkit.Link) -> bool:
    return "/guides" not in link.url


result = crawlkit.crawl(folder=Path(__file__).parent / "site", link_filters=no_guides)
print(result.skipped_counts)
