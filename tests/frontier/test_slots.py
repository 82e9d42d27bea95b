"""How many of a host's URLs are under way."""

import pytest

from crawlkit.frontier.queue import UrlQueue
from crawlkit.frontier.slots import Slots
from crawlkit.store.batch import Batch
from crawlkit.store.opening import create_database
from crawlkit.store.queued_url import QueuedUrl


@pytest.fixture
def queue(tmp_path):
    with create_database(tmp_path / "crawl.db", {}) as database:
        queue = UrlQueue(Batch(database))
        for name in "abcde":
            queue.push(QueuedUrl(f"http://site.test/{name}"))
        yield queue


def test_a_slot_is_lent_only_while_its_response_waits(queue):
    slots = Slots(queue, 2)
    first, second = iter(slots.take, None)
    with slots.lent(first):
        assert [queued.url for queued in iter(slots.take, None)] == ["http://site.test/c"]
    slots.release(second)
    assert slots.take() is None


def test_a_crawl_that_takes_one_url_at_a_time_lends_no_slot(queue):
    slots = Slots(queue, 1)
    with slots.lent(slots.take()):
        assert slots.take() is None
