"""`DOWNLOAD_SLOTS` and `download_slot` keep their meaning under the add-on."""

import json
import threading

import pytest

from tests.support import runs
from tests.support.site import Reply

SPIDER = """
import scrapy

class Mine(scrapy.Spider):
    name = "mine"

    async def start(self):
        for number in range(6):
            meta = {{"download_slot": f"slot{{number % 3}}"}} if {own_slots} else {{}}
            yield scrapy.Request(f"{url}/{{number}}", meta=meta)

    def parse(self, response):
        pass
"""


@pytest.mark.parametrize(("slots", "own_slots"), [({"127.0.0.1": {"concurrency": 3}}, False), ({}, True)])
@pytest.mark.slow
def test_three_requests_go_together_though_a_host_gets_one(serve, tmp_path, slots, own_slots):
    together = threading.Barrier(3, timeout=20)
    site = serve({"/*": lambda hit: Reply(str(together.wait()), wait=0.02)})
    (tmp_path / "mine.py").write_text(SPIDER.format(url=site.url, own_slots=own_slots))
    settings = {"ADDONS": {"crawlkit.Addon": 500}, "DOWNLOAD_SLOTS": slots, "CONCURRENT_REQUESTS_PER_DOMAIN": 1}
    settings |= {"TELNETCONSOLE_ENABLED": 0, "REMOTE_CONTROL_ENABLED": 0}
    flags = [f"--set={name}={json.dumps(value)}" for name, value in settings.items()]
    runs.run([*runs.SCRAPY, "runspider", "mine.py", *flags], cwd=tmp_path)
    assert (len(site.requested), max(hit.in_flight for hit in site.hits), together.broken) == (6, 3, False)
