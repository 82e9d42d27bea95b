"""Pages read in a pool of processes. benchmarks/ has the times."""

import os
import re
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, product
from pathlib import Path

import pytest

import crawlkit
from crawlkit.workers import gauge
from tests.support import runs
from tests.support.files import read_tree, write_tree
from tests.support.site import Reply, links

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it finds the processes in /proc")

OUTPUTS = ("graph.json", "findings.jsonl", "pages.jsonl", "redirects.csv", "sitemap.xml", "content.jsonl")
OPTIONS = {"url": "https://site.test/", "profile": "audit", "check_external": False, "check_html": True}
OPTIONS |= {"extract": {"number": "int:h1"}, "drop_params": "utm_*", "content": True}


def pool_of(parent):
    """The ids of a process's children that read pages."""
    tasks = Path(f"/proc/{parent}/task").glob("*/children")
    children = [int(child) for task in tasks for child in task.read_text().split()]
    return [child for child in children if b"LokyProcess" in Path(f"/proc/{child}/cmdline").read_bytes()]


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def counting(stats):
    """Settings that put a crawl's stats in the dict."""

    class Keeper:
        @classmethod
        def from_crawler(cls, crawler):
            stats["all"] = crawler.stats.get_stats()
            return cls()

    return {"EXTENSIONS": {Keeper: 0}}


def crawl_folder(folder, out, **options):
    stats = {}
    result = crawlkit.crawl(folder=folder, out=out, settings=counting(stats), **OPTIONS | options)
    return (result.exit_code, read_tree(out, OUTPUTS)), stats["all"].get("crawlkit/pool/pages", 0)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("site")
    pages = {
        f"d{n % 3}/{n}.html": f'<title>Café {n}</title><h1 id="top{n}">{n}</h1><b><i></b><img src="../{n % 2}.png">\n'
        + links(f"../d{(n + 1) % 3}/{n + 1}.html?utm_source=x#top{n + 1}", "#gone", "mailto:a@b.test", "http://[")
        for n in range(40)
    }
    pages["index.html"] = links(*pages, "large.html", "odd.css")
    pages["large.html"] = "<p>" + "word " * 300_000 + links("after-the-pipe.html")
    write_tree(root, pages | {"0.png": "png", "odd.css": 'a { background: url("\\d800.png") }'})
    return root


@pytest.fixture(scope="module")
def alone(folder, tmp_path_factory):
    outputs, pooled = crawl_folder(folder, tmp_path_factory.mktemp("alone"), workers=1)
    assert pooled == 0
    return outputs


def test_a_pool_gives_the_same_outputs_in_any_thread(folder, alone, tmp_path):
    with ThreadPoolExecutor(1) as thread:
        outputs, pooled = thread.submit(crawl_folder, folder, tmp_path, workers=3).result()
    assert outputs == alone
    assert pooled > 10
    assert pool_of(os.getpid()) == []


def test_a_crawl_with_enough_ahead_of_it_starts_a_pool_by_itself(folder, alone, tmp_path, monkeypatch):
    for name in ("_SAMPLE_SECONDS", "_LEAST_SHARE", "_LEAST_SECONDS_AHEAD"):
        monkeypatch.setattr(gauge, name, 0)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})
    outputs, pooled = crawl_folder(folder, tmp_path / "auto")
    assert outputs == alone
    assert pooled > 0
    for name, options in {"limit": {"max_pages": 9}, "code": {"link_transformers": [lambda found: found]}}.items():
        assert crawl_folder(folder, tmp_path / name, **options)[1] == 0


@pytest.mark.parametrize(
    ("reading", "between", "ahead", "pays"),
    [
        pytest.param(0.005, 0.001, 500, True, id="large pages"),
        pytest.param(0.005, 0.001, 20, False, id="nearly done"),
        pytest.param(0.005, 0.05, 500, False, id="slow site"),
        pytest.param(0.0001, 0.001, 50_000, False, id="small pages"),
    ],
)
def test_a_pool_is_started_only_where_it_gains(reading, between, ahead, pays):
    clock = [0.0]
    meter = gauge.PoolGauge(lambda: ahead, lambda: clock[0])
    verdicts = []
    for _ in range(2000):
        clock[0] += reading + between
        verdicts.append(meter.note_page(reading))
    assert any(verdicts) == pays


def test_the_pages_of_a_killed_process_are_read_all_the_same(folder, alone, tmp_path):
    seen = []

    def kill_once(page):
        seen.append(page)
        if len(seen) == 3:
            os.kill(pool_of(os.getpid())[0], signal.SIGKILL)

    outputs, pooled = crawl_folder(folder, tmp_path, workers=2, on_page=kill_once)
    assert outputs == alone
    assert 0 < pooled < 30


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGKILL])
def test_a_crawl_that_is_stopped_leaves_no_process_and_resumes(serve, tmp_path, quick_crawl, sign):
    frozen = threading.Event()
    pages = {"/a": lambda _: frozen.wait(60) and links("/b"), "/slow": [Reply(wait=600), ""], "/b": ""}
    site = serve({"/": links("/a", "/slow"), **pages})
    process = runs.start(runs.scrapy_command({"url": site.url, "out": tmp_path / "out", "workers": 2}))
    runs.wait_until(lambda: site.counts["/a"] and site.counts["/slow"])
    (child,) = pool_of(process.pid)
    if sign == signal.SIGINT:  # a page that the pool never gives back does not hold the crawl up
        os.kill(child, signal.SIGSTOP)
    frozen.set()
    runs.wait_until(lambda: site.in_flight == 1)
    process.send_signal(sign)
    run = runs.finish(process)  # its output ends only when every process that shares it has
    assert run.code == (3 if sign == signal.SIGINT else -sign)
    assert "Traceback" not in run.output
    runs.wait_until(lambda: not is_running(child))
    assert quick_crawl(site, resume=True).sitemap == [site / path for path in ("", "a", "b", "slow")]


class SlowPoolSite:
    """A start page and 676 others. The pool stands still for a while, from the tenth request on."""

    def __init__(self, maintenance=()):
        self.paths = [f"/{first}{second}" for first, second in product("abcdefghijklmnopqrstuvwxyz", repeat=2)]
        self.maintenance, self.numbers, self.number = maintenance, count(1), 0
        self.requests_meanwhile = None

    def answer(self, hit):
        self.number = number = next(self.numbers)
        if number == 10:
            (child,) = pool_of(os.getpid())
            os.kill(child, signal.SIGSTOP)
            threading.Thread(target=self.go_on, args=[child]).start()
        if number in self.maintenance:
            return "<title>Closed</title>Back soon"
        return links(*self.paths) if hit.target == "/" else f"<title>All about {hit.target[1:]}</title>"

    def go_on(self, child):
        runs.wait_until(lambda: self.number > 100)
        time.sleep(1.5)
        self.requests_meanwhile = self.number
        os.kill(child, signal.SIGCONT)


def test_requests_run_only_so_far_ahead_of_a_slow_pool(serve, quick_crawl):
    pages = SlowPoolSite()
    run = quick_crawl(serve({"/*": pages.answer}), workers=2, check_soft_404=False)
    assert 100 < pages.requests_meanwhile < 250
    assert len(run.sitemap) == 677


def test_later_pages_do_not_vouch_for_maintenance_pages_that_are_still_in_the_pool(serve, quick_crawl):
    pages = SlowPoolSite(maintenance=range(11, 19))
    run = quick_crawl(serve({"/*": pages.answer}), workers=2, concurrency=4, check_soft_404=False)
    assert [page["url"] for page in run.lines("pages.jsonl") if page["title"] == "Closed"] == []
    assert len(run.sitemap) == 677


def test_workers_says_why_it_has_no_effect(serve, tmp_path, capsys):
    site = serve({"/": ""})
    crawlkit.crawl(site.url, out=tmp_path, workers=2, link_transformers=[lambda found: found], quiet=False)
    assert "workers has no effect: link_extractors, link_transformers" in capsys.readouterr().err


def test_a_crawl_loads_no_library_that_it_does_not_use(serve, tmp_path):
    site = serve({"/": links("/a"), "/a": "A page"})
    command = [sys.executable, "-m", "crawlkit", "crawl", site.url, "--out", tmp_path, "--workers", "2"]
    imports = re.findall(r"\| +([\w.]+)$", runs.run(command, env={"PYTHONPROFILEIMPORTTIME": "1"}).output, re.MULTILINE)
    assert [imports.count(name) for name in ("turbohtml", "scrapy", "pydantic")] == [2, 1, 1]  # the pool needs one
    unused = {"numpy", "yaml", "xlsxwriter", "markdown_it", "pathspec", "rapidfuzz", "pycountry", "redis", "playwright"}
    assert not unused.intersection(imports)


PROGRAM = """
import sys
from crawlkit.core.notices import Notices
from crawlkit.options import Options
from crawlkit.parsing.document import unpack
from crawlkit.parsing.reader import Reader, Received
from crawlkit.workers.job import read_batch
from crawlkit.workers.pool import Pool

print("main")
pool = Pool(Notices(None))
pool.start(1, "crawlkit.workers.job")
pages = [Received("http://a.test/", 200, {}, b"<html><a href=/%d>" % number) for number in range(2)]
for packed in pool.submit(read_batch, Reader.of(Options()), pages).result():
    print(unpack(packed).links[0].url)
pool.close()
print({"scrapy", "twisted"} & set(sys.modules))
"""


def test_the_pool_needs_no_scrapy_and_runs_nothing_of_the_program_or_the_working_folder(tmp_path):
    write_tree(tmp_path, {"program.py": PROGRAM, "work/signal.py": "print('a file of the working folder')"})
    run = runs.run([sys.executable, tmp_path / "program.py"], cwd=tmp_path / "work")
    assert run.output.split() == ["main", "http://a.test/0", "http://a.test/1", "set()"]
