"""Signals, `kill -9`, time limits and full disks, and resuming after each."""

import random
import resource
import signal

import pytest

from crawlkit.errors import StorageError
from crawlkit.store.batch import Batch
from crawlkit.store.opening import open_database
from tests.support import runs
from tests.support.outputs import notices, query, results
from tests.support.random_site import RandomSite
from tests.support.site import Reply, links

OUTPUTS = {"graph.json", "summary.json", "findings.jsonl", "pages.jsonl", "redirects.csv", "report.html"}


def start(out, **options):
    return runs.start(runs.scrapy_command({"out": out, **options}))


@pytest.mark.slow
def test_ten_kills_end_in_the_result_of_an_unbroken_crawl(serve, quick_crawl, crawl, tmp_path):
    site, out, rng = serve(RandomSite.make(3, size=900).pages()), tmp_path / "out", random.Random(5)
    options = {"max_depth": 9, "max_redirects": 2, "sitemap_sources": "robots"}
    unbroken = quick_crawl(site, out=tmp_path / "unbroken", **options)
    total = len(site.page_hits)

    def after_some_requests():
        goal = len(site.hits) + rng.randint(total // 20, total // 8)
        return lambda: len(site.hits) >= goal

    moments = [
        lambda: (out / ".crawlkit.lock").exists,
        lambda: (out / "crawl.db").exists,
        *[after_some_requests] * 7,
        lambda: (out / "findings.jsonl").exists,  # the first of the outputs
    ]
    stored = set()
    for moment in moments:
        site.hits.clear()
        has_come, process = moment(), start(out, url=site.url, resume=True, concurrency=2, **options)
        runs.wait_until(lambda: has_come() or process.poll() is not None)  # noqa: B023
        process.kill()
        killed = runs.finish(process, out)
        assert stored.isdisjoint(site.requested)
        if (out / "crawl.db").exists():
            finished = query(killed, "SELECT url FROM resources EXCEPT SELECT url FROM queue")  # else it is asked again
            stored = {url.removeprefix(site.url) for (url,) in finished}
    assert total > 300
    assert results(crawl(resume=True)) == results(unbroken)


@pytest.mark.parametrize(
    ("sent", "obstacle"),
    [(signal.SIGINT, Reply(wait=300)), (signal.SIGTERM, Reply(status=429, headers={"Retry-After": 300}))],
    ids=["ctrl-c-on-a-stalled-server", "sigterm-on-a-paused-host"],
)
@pytest.mark.slow
def test_a_signal_writes_every_output_and_the_crawl_resumes(serve, quick_crawl, tmp_path, sent, obstacle):
    site = serve({"/": links("/tide", "/moon"), "/tide": [obstacle, links("/sand")], "/moon": "", "/sand": ""})
    process = start(tmp_path / "out", url=site.url, timeout=300)
    runs.wait_until(lambda: site.counts["/tide"])
    process.send_signal(sent)
    run = runs.finish(process, tmp_path / "out", timeout=30)
    assert run.code == 3
    assert {path.name for path in run.out.iterdir()} >= OUTPUTS
    assert run.summary["interrupted"]
    assert run.summary["pending"] >= 1
    assert run.findings == []
    assert "resume=true" in run.output

    resumed = quick_crawl(resume=True)
    assert site.counts["/"] == 1
    assert results(resumed) == results(quick_crawl(site, out=tmp_path / "unbroken"))


@pytest.mark.parametrize(("sent", "sign"), [(signal.SIGINT, ".crawlkit.lock"), (signal.SIGTERM, "crawl.db")])
def test_a_signal_during_start_up(serve, quick_crawl, tmp_path, sent, sign):
    site, out = serve({"/": Reply(wait=300)}), tmp_path / "out"
    process = start(out, url=site.url, timeout=300)
    runs.wait_until((out / sign).exists)
    process.send_signal(sent)
    run = runs.finish(process, out, timeout=30)
    assert (run.code, run.summary["interrupted"], run.summary["pending"]) == (3, True, 1)
    site.pages["/"] = "awake"
    assert quick_crawl(resume=True).code == 0


def test_max_seconds_stops_as_an_interrupt_does(serve, quick_crawl):
    site = serve({"/": links("/slow"), "/slow": Reply(wait=300)})
    run = quick_crawl(site, max_seconds=1)
    assert (run.code, run.summary["interrupted"], run.summary["finish_reason"]) == (3, True, "max_seconds")
    site.pages["/slow"] = "at last"
    assert len(quick_crawl(resume=True, max_seconds=0).resources) == 2


def test_resuming_a_crawl_that_was_killed_before_its_starts_were_stored(serve, quick_crawl, tmp_path):
    site = serve({"/": "", "/listed": ""})
    (tmp_path / "more.txt").write_text(site / "listed")
    run = quick_crawl(site, urls_file=tmp_path / "more.txt")
    with open_database(run.out) as database:
        database.execute("DELETE FROM start")
        database.set(state="running")
    assert list(quick_crawl(resume=True).resources) == [site / "", site / "listed"]


def test_resuming_where_no_start_url_answered_tries_again(serve, quick_crawl):
    site = serve({"/": [Reply(status=404), "back"]})
    assert quick_crawl(site).code == 3
    assert quick_crawl(resume=True).code == 0


def test_resuming_a_finished_crawl_requests_nothing_and_says_so(serve, quick_crawl):
    site = serve({"/": links("/a", "/b"), "/*": ""})
    quick_crawl(site)
    assert "had finished" in notices(quick_crawl(resume=True))
    assert site.requested == ["/", "/a", "/b"]


def crawl_with_files_of_at_most(size, out, **options):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    command = runs.scrapy_command({"out": out, **options})
    return runs.finish(runs.start(command, {"PYTHONDONTWRITEBYTECODE": "1"}, preexec_fn=limit), out)


def assert_one_clear_line(run, name):
    errors = [line for line in run.output.splitlines() if "error" in line.lower()]
    assert (run.code, len(errors)) == (3, 1), run.output
    assert f"cannot write {run.out / name}" in errors[0]


@pytest.mark.parametrize(("size", "requests"), [(1000, False), (500_000, True)], ids=["at-the-start", "midway"])
@pytest.mark.slow
def test_a_full_disk_while_crawling(serve, quick_crawl, tmp_path, size, requests):
    pages = {f"/{n}": links(*(f"mailto:{n}", f"/{n + 1}", f"http://far.test/{n}/{'x' * 3000}")) for n in range(150)}
    site = serve(pages)
    assert_one_clear_line(crawl_with_files_of_at_most(size, tmp_path / "out", url=site / "0"), "crawl.db")
    assert bool(site.hits) == requests
    resumed = quick_crawl(site / "0", resume=True)
    assert results(resumed) == results(quick_crawl(site / "0", out=tmp_path / "roomy"))


@pytest.mark.slow
def test_a_full_disk_while_writing_the_outputs(serve, quick_crawl, tmp_path):
    menu = [f"/{n}/{'x' * 300}" for n in range(70)]
    site = serve({"/*": links(*menu)})
    assert_one_clear_line(crawl_with_files_of_at_most(2_500_000, tmp_path / "out", url=site.url), "graph.json")
    assert not list((tmp_path / "out").glob("*graph*"))
    site.hits.clear()
    resumed = quick_crawl(resume=True)
    assert (resumed.code, len(resumed.resources), site.page_hits) == (0, 71, [])


def test_a_full_disk_while_the_frontier_is_read_back(serve, quick_crawl, monkeypatch, caplog):
    site, commit = serve({"/": links("/a", "/b", "/c", "/d"), "/*": ""}), Batch.commit

    def full(batch):
        if site.counts["/"]:
            raise StorageError("cannot write crawl.db: the disk is full")
        commit(batch)

    with monkeypatch.context() as patch:
        patch.setattr("crawlkit.frontier.queue.HEAD", 1)
        patch.setattr(Batch, "commit", full)
        with pytest.raises(StorageError):
            quick_crawl(site, max_seconds=20)
    assert [record for record in caplog.records if record.exc_info] == []
    assert len(quick_crawl(resume=True).resources) == 5
