"""A stop does not wait for a large page. benchmarks/large_page.py has the times."""

import asyncio
import threading
from itertools import count

import pytest

from crawlkit.engine.reading import LARGE_PAGE
from crawlkit.parsing.long_work import in_a_thread, steps
from tests.support.site import links


def test_work_in_a_thread_ends_when_its_task_is_cancelled():
    ended = threading.Event()

    def endless():
        try:
            for _ in count():
                list(steps(10, 1))
        finally:
            ended.set()

    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(in_a_thread(endless), 0.05))
    assert ended.wait(30)


@pytest.mark.parametrize("stage", ["link_transformers", "link_filters"], ids=["reading", "queueing"])
def test_a_large_page_that_a_stop_cuts_into_is_read_again_on_resume(serve, quick_crawl, stage):
    site = serve({"/": links("/a", *(f"http://other.test/{n}" for n in range(4100))) + " " * LARGE_PAGE, "/a": ""})

    async def outlast_the_crawl(given):
        await asyncio.sleep(3 if site.counts["/"] == 1 else 0)
        return given

    stopped = quick_crawl(site, max_seconds=2, **{stage: [outlast_the_crawl]})
    assert (stopped.code, stopped.resources) == (3, {})
    assert stopped.summary["skipped_counts"].get("external", 0) < 4100
    resumed = quick_crawl(site, resume=True, max_seconds=0, **{stage: [outlast_the_crawl]})
    assert (resumed.code, resumed.sitemap) == (0, [site / "", site / "a"])
    assert resumed.summary["skipped_counts"] == {"external": 4100}
