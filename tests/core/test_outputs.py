"""Running the writers of a crawl's outputs."""

import json

import pytest

from crawlkit.core.ending import open_source
from crawlkit.core.outputs import ALL_WRITERS, rewrite_outputs, write_graph, write_outputs, write_summary
from crawlkit.errors import StorageError


@pytest.fixture
def stored(serve, quick_crawl):
    crawl = open_source(quick_crawl(serve({"/": "Home"})).out)
    with crawl.database:
        yield crawl


def test_the_writers_run_in_their_order_and_are_remembered(stored):
    expected = [stored.folder / "graph.json", stored.folder / "summary.json"]
    assert write_outputs(stored, [write_summary, write_graph]) == expected
    assert not (stored.folder / "findings.jsonl").exists()
    assert rewrite_outputs(stored) == expected


def test_a_writer_that_fails_does_not_stop_the_others(stored):
    (stored.folder / "graph.json").unlink()
    (stored.folder / "graph.json").mkdir()
    with pytest.raises(StorageError, match=r"graph\.json"):
        write_outputs(stored, ALL_WRITERS)
    assert json.loads((stored.folder / "summary.json").read_text())["exit_code"] == 3
    assert (stored.folder / "findings.jsonl").exists()
