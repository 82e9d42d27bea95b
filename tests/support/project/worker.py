"""Runs one crawl for each line of JSON on stdin, as `scrapy crawl` would in this folder, and answers with a line.

One process serves every test, which saves Scrapy's start-up each time.
"""

import asyncio
import json
import logging
import sys
from logging.handlers import BufferingHandler

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import CrawlerRunner
from scrapy.utils.project import get_project_settings
from scrapy.utils.reactor import install_reactor


async def crawl(spider, settings, arguments):
    project = get_project_settings()
    project.setdict(settings, "project")
    runner, items, log = CrawlerRunner(project), [], BufferingHandler(sys.maxsize)
    crawler = runner.create_crawler(spider)

    def keep(item):
        items.append(ItemAdapter(item).asdict() if ItemAdapter.is_item(item) else vars(item))

    crawler.signals.connect(keep, signals.item_scraped)
    log.setLevel(logging.WARNING)
    logging.root.handlers = [log]
    try:
        await runner.crawl(crawler, **arguments).asFuture(asyncio.get_running_loop())
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}
    return {"items": items, "stats": crawler.stats.get_stats(), "log": list(map(log.format, log.buffer))}


async def serve(reactor, answers):
    try:
        while line := await asyncio.to_thread(sys.stdin.readline):
            print(json.dumps(await crawl(*json.loads(line)), default=str), file=answers, flush=True)
    finally:
        reactor.stop()


def main():
    answers, sys.stdout = sys.stdout, sys.stderr
    install_reactor(get_project_settings()["TWISTED_REACTOR"])
    from twisted.internet import reactor

    tasks = []
    reactor.callLater(0, lambda: tasks.append(asyncio.ensure_future(serve(reactor, answers))))
    reactor.run()


if __name__ == "__main__":
    main()
