"""The floor: fetch URLs that are already known, and parse nothing.

python fetch_loop.py URLS_FILE CONCURRENCY
"""

import asyncio
import sys
from collections.abc import Iterator
from pathlib import Path

import aiohttp


async def fetch(session: aiohttp.ClientSession, urls: Iterator[str]) -> None:
    for url in urls:
        async with session.get(url, allow_redirects=False) as response:
            await response.read()


async def main(urls: Iterator[str], concurrency: int) -> None:
    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(fetch(session, urls) for _ in range(concurrency)))


if __name__ == "__main__":
    asyncio.run(main(iter(Path(sys.argv[1]).read_text().splitlines()), int(sys.argv[2])))
