"""Crawlee's fastest set-up that reads HTML: parsel, its default HTTP client, and a queue in memory.

python crawlee_crawler.py URL CONCURRENCY
"""

import asyncio
import sys

from crawlee import ConcurrencySettings
from crawlee.configuration import Configuration
from crawlee.crawlers import ParselCrawler, ParselCrawlingContext
from crawlee.storage_clients import MemoryStorageClient


async def follow(context: ParselCrawlingContext) -> None:
    await context.enqueue_links()


async def main(url: str, concurrency: int) -> None:
    crawler = ParselCrawler(
        request_handler=follow,
        # Left to itself, the pool starts small and shrinks when the CPU is busy.
        concurrency_settings=ConcurrencySettings(
            min_concurrency=concurrency, desired_concurrency=concurrency, max_concurrency=concurrency
        ),
        configuration=Configuration(log_level="WARNING"),
        storage_client=MemoryStorageClient(),
        use_session_pool=False,
    )
    await crawler.run([url])


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2])))
