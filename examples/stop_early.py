"""Search a site page by page. Leaving the loop stops the crawl."""

import asyncio
from pathlib import Path

import crawlkit


async def main() -> None:
    async for page in crawlkit.pages(folder=Path(__file__).parent / "site"):
        if page.document.xpath("//p[contains(., 'rattle')]"):
            print("found on", page.url)
            break


asyncio.run(main())
