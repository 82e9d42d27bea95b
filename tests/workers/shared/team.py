"""The processes of one shared crawl, and a site with a little of everything for them to map."""

import base64
import random
import re
from threading import Event

from tests.support import runs
from tests.support.site import Reply, links, redirect

PAGES = 120


class Team:
    def __init__(self, redis, out):
        self.redis, self.out = redis, out
        self.options = {"redis_url": redis.url, "crawl_id": "test"}
        self._processes = []

    def start(self, env=None, **options):
        self._processes.append(runs.start(runs.scrapy_command(self.options | options), env))
        return self._processes[-1]

    def lead(self, site, **options):
        return self.start(url=site.url, out=self.out, **options)

    def workers(self, *names, **options):
        """Workers that are ready for a lead. Each signs its requests, with a header that only it has."""
        started = [self.start(headers={"From": name}, **options) for name in names]
        for worker in started:
            line = worker.stdout.readline()
            assert "waiting for a lead" in line or "joined the crawl" in line, line + worker.stdout.read()
        return started

    def joined(self):
        """How many workers serve the lead's queue of fetches."""
        client = self.redis.client
        return sum(count for _, count in client.pubsub_numsub(*client.pubsub_channels("crawlkit:test:*:fetch")))

    def once_joined(self, body="", workers=1):
        """A robots.txt that holds the crawl back until the lead has counted the workers."""

        def answer(hit):
            runs.wait_until(lambda: self.joined() >= workers)
            return Reply(body, wait=0.4)

        return {"/robots.txt": answer}

    def all_that_redis_saw(self):
        """What a persistent Redis has written, followed by what the base64 in it stands for."""
        self.redis.stop()
        written = b"".join(path.read_bytes() for path in self.redis.folder.rglob("*.aof"))
        strings = re.findall(rb'(?<=")[\w-]{4,}=*(?=\\")', written)
        return written + b" ".join(base64.urlsafe_b64decode(each) for each in strings if len(each) % 4 == 0)

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()
            process.stdout.close()


def count_of(jobs, worker):
    """From a worker's last line."""
    return int(re.search(rf"the crawl has ended;.* {jobs}=(\d+)", runs.finish(worker).output)[1])


def sender(hit):
    return hit.headers.get("From", "lead")


def senders(site):
    return set(map(sender, site.page_hits))


def star(size, page="", **reply):
    """The home page is slow enough for the waiting workers to join, and for the lead to count them."""
    return {"/": Reply(links(*(f"/p{number}" for number in range(size))), wait=0.6), "/p*": Reply(page, **reply)}


def varied_site():
    rng = random.Random(1)
    pages = {
        "/": links("/p0", "/old", "/gone", "/untyped", "/latin", "/file.pdf", "/dropped", "http://[bad", "/p1#nowhere")
        + '<link rel="stylesheet" href="/site.css"><a href="mailto:a@example.com">Write</a>',
        "/old": redirect("/p2"),
        "/untyped": Reply("<html><title>Sniffed</title>" + links("/from-untyped"), type=""),
        "/latin": Reply("<title>Café</title><a href='/q?é'>é</a>".encode("latin-1"), type="text/html; charset=latin1"),
        "/file.pdf": Reply("%PDF", headers={"Last-Modified": "Tue, 01 Sep 2020 10:00:00 GMT"}),
        "/dropped": Reply(fault="cut"),
        "/site.css": "body { background: url(/paper.png) }",
    }
    for number in range(PAGES):
        targets = [*range(3 * number + 1, min(3 * number + 4, PAGES)), *rng.sample(range(PAGES), 3)]
        body = f"<title>Page {number}</title><h1>{number}.5</h1><b>" + links(*(f"/p{target}" for target in targets))
        pages[f"/p{number}"] = Reply(body, wait=rng.uniform(0.01, 0.05))
    return pages


class Gate:
    """After `after` requests, holds an answer for each of the named, and then all answers, until `open` is set."""

    def __init__(self, site, *names, after=30):
        self._awaited, self.open = set(names), Event()
        usual = site.answer

        def answer(hit, turn):
            if len(site.hits) > after and (sender(hit) in self._awaited or not self._awaited):
                self._awaited.discard(sender(hit))
                self.open.wait(60)
            return usual(hit, turn)

        site.answer = answer

    def wait_until_shut(self):
        runs.wait_until(lambda: not self._awaited)
