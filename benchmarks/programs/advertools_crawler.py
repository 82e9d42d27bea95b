"""advertools' SEO crawler, which writes each page's fields and links as a line of JSON.

python advertools_crawler.py URL CONCURRENCY OUTPUT
"""

import sys
from urllib.parse import urlsplit

import advertools


def main(url: str, concurrency: int, output: str) -> None:
    advertools.crawl(
        url,
        output,
        follow_links=True,
        allowed_domains=[urlsplit(url).hostname],  # its default keeps the port, and then no link matches
        custom_settings={
            "CONCURRENT_REQUESTS": concurrency,
            "CONCURRENT_REQUESTS_PER_DOMAIN": concurrency,
            "LOG_LEVEL": "WARNING",
        },
    )


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3])
