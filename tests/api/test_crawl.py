import asyncio
import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import pytest

import crawlkit
from tests.support import runs
from tests.support.site import Reply


@pytest.mark.slow
def test_three_times_in_a_script_that_is_left_as_it_was(script, site):
    program = """
        import asyncio, logging, signal, sys, threading
        import crawlkit

        def state():
            loggers = [logging.getLogger(name) for name in ("", "scrapy", "crawlkit")]
            handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
            reactor = "twisted.internet.reactor" in sys.modules
            return [(one.level, one.handlers[:]) for one in loggers], handlers, reactor, threading.active_count()

        signal.signal(signal.SIGTERM, lambda *_: None)
        before = state()
        for depth in range(3):
            seen = []
            result = crawlkit.crawl(sys.argv[1], max_depth=depth, on_page=lambda page: seen.append(page.url))
            assert sorted(seen) == list(result.unique_urls)
            print(len(seen))
        assert state() == before
    """
    assert runs.finish(script(program, site.url)).output == "1\n4\n4\n"


@pytest.mark.parametrize("reactor", ["asyncioreactor", "default"])
@pytest.mark.slow
def test_beside_a_twisted_reactor_and_scrapys_logging(script, site, reactor):
    program = f"""
        import logging, sys
        from scrapy.utils.log import configure_logging
        from twisted.internet import {reactor}
        import crawlkit

        {reactor}.install()
        configure_logging({{"LOG_LEVEL": "ERROR"}})
        before = logging.root.handlers[:]
        print([len(crawlkit.crawl(sys.argv[1]).unique_urls) for _ in range(2)], logging.root.handlers == before)
    """
    assert runs.finish(script(program, site.url)).output == "[4, 4] True\n"


def test_from_two_threads_at_once_with_the_default_folder(site):
    both = threading.Barrier(2, timeout=30)

    def crawl(_):
        return crawlkit.crawl(site.url, on_page=lambda page: page.depth or both.wait())

    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(crawl, range(2))
    assert not both.broken
    assert first.graph == second.graph and first.graph["resource_count"] == 4
    assert {first.out.name, second.out.name} == {f"127.0.0.1_{site.server_port}{end}" for end in ("", "-2")}


def test_inside_a_running_loop(site):
    async def cell():
        with pytest.raises(crawlkit.OptionError):
            crawlkit.crawl(site.url, max_depth="deep")
        return crawlkit.crawl(site.url)

    assert len(asyncio.run(cell()).unique_urls) == 4


def test_acrawl_shares_the_callers_loop_and_leaves_no_task(site):
    loops = set()

    async def note(_):
        loops.add(asyncio.get_running_loop())

    async def main():
        results = await asyncio.gather(*(crawlkit.acrawl(site.url, on_page=note, on_link=note) for _ in range(2)))
        assert [len(result.unique_urls) for result in results] == [4, 4]
        assert loops == {asyncio.get_running_loop()}
        await asyncio.sleep(0.01)
        assert asyncio.all_tasks() == {asyncio.current_task()}

    asyncio.run(main())


def test_cancelling_acrawl_keeps_what_was_found_and_it_resumes(site):
    site.pages["/b"] = [Reply(wait=600), ""]

    async def main():
        task = asyncio.create_task(crawlkit.acrawl(site.url, out="out"))
        await asyncio.to_thread(runs.wait_until, lambda: site.counts["/b"])
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(main())
    kept = crawlkit.load("out")
    assert (kept.interrupted, kept.finish_reason, kept.was_indexed("/")) == (True, "cancelled", True)
    assert len(crawlkit.crawl(out="out", resume=True).unique_urls) == 4


@pytest.mark.parametrize("steps", [0, 1, 2, 3, 5, 8])
def test_cancelling_at_the_very_start_frees_the_folder(site, steps, caplog):
    async def main():
        task = asyncio.create_task(crawlkit.acrawl(site.url, out="out"))
        for _ in range(steps):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
        assert task.cancelled()
        return await crawlkit.acrawl(site.url, out="out")

    assert asyncio.run(main()).exit_code == 0
    assert not caplog.records


@pytest.mark.parametrize(
    "where", ["crawl()", "loop = asyncio.new_event_loop(); loop.run_until_complete(cell()); loop.close()"]
)
@pytest.mark.slow
def test_ctrl_c_writes_the_outputs_and_then_raises(script, site, where):
    site.pages["/b"] = Reply(wait=600)
    program = f"""
        import asyncio, signal, sys
        import crawlkit

        def crawl():
            try:
                crawlkit.crawl(sys.argv[1], out="out")
            except KeyboardInterrupt:
                print(crawlkit.load("out").finish_reason)

        async def cell():
            crawl()

        signal.signal(signal.SIGINT, signal.default_int_handler)
        {where}
    """
    process = script(program, site.url)
    runs.wait_until(lambda: site.counts["/b"])
    process.send_signal(signal.SIGINT)
    run = runs.finish(process, Path("out"))
    assert run.output == "cancelled\n"
    assert run.summary["interrupted"] and site / "" in run.resources


def test_exiting_from_a_callback_writes_the_outputs(script, site):
    program = """
        import sys, crawlkit
        crawlkit.crawl(sys.argv[1], out="out", on_page=lambda page: page.depth and sys.exit(7))
    """
    run = runs.finish(script(program, site.url), Path("out"))
    assert (run.code, run.output, run.summary["interrupted"]) == (7, "", True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_dept": 1}, "unknown option 'max_dept'; did you mean 'max_depth'"),
        ({"max_depth": "deep"}, "max_depth: "),
        ({"url": None}, "url: a start URL is required"),
        ({"url": "ftp://localhost/"}, "url: "),
        ({"on_page": "show"}, "on_page: 'show' cannot be called"),
        ({"on_link": [print, 3]}, "on_link: 3 cannot be called"),
        ({"link_filters": "no.such.thing"}, "link_filters: cannot load 'no.such.thing'"),
        ({"link_transformers": "os.sep"}, "link_transformers: '/' cannot be called"),
        ({"on_link": lambda: None}, "on_link: <lambda> must take"),
        ({"link_filters": lambda a, b, c: True}, "link_filters: <lambda> must take"),
    ],
)
def test_bad_options_raise_before_anything_happens(site, options, message, tmp_path):
    with pytest.raises(crawlkit.OptionError, match=message):
        crawlkit.crawl(**{"url": site.url} | options)
    assert not site.hits and not list(tmp_path.iterdir())


def test_a_site_that_fails_is_a_result(serve):
    result = crawlkit.crawl(serve({}).url)
    assert (result.exit_code, list(result.error_urls.values())) == (3, ["HTTP 404 Not Found"])


def test_an_on_page_that_raises_is_logged_and_named_in_the_result(site, caplog):
    result = crawlkit.crawl(site.url, on_page=lambda page: 1 / 0)
    assert len(result.unique_urls) == 4
    assert result.notices == [f"on_page raised on 4 pages, first on {site / ''} with ZeroDivisionError"]
    assert caplog.text.count("ZeroDivisionError") == 4


def test_paths_may_be_path_objects(tmp_path):
    Path("public").mkdir()
    Path("public/index.html").write_text("<title>Home</title>")
    Path("urls.txt").write_text("http://localhost/\n")
    Path("mine.toml").write_text("max_depth = 5\n")
    crawlkit.crawl(folder=Path("public"), out=Path("old"))
    paths = {
        "urls_file": "urls.txt",
        "profile": "mine.toml",
        "baseline": "old",
        "sitemap": "map.xml",
        "log_dir": "logs",
    }
    result = crawlkit.crawl(folder=Path("public"), logs="info", **{name: Path(path) for name, path in paths.items()})
    assert (result.exit_code, result.max_depth) == (0, 5)
    assert Path("map.xml").exists() and Path("logs/info.csv").exists()


def test_the_result_is_what_the_files_hold(site):
    run = runs.Run(Path("out"), 0)
    for result in (crawlkit.crawl(site.url, out="out"), crawlkit.load("out"), crawlkit.load(Path("out/crawl.db"))):
        assert {name: getattr(result, name) for name in run.summary} == run.summary
        assert (result.graph, result.findings) == (run.graph, run.findings)
    broken = result.findings[0]
    assert (broken.kind, broken["kind"], broken.found_on[0].url) == ("broken", "broken", site / "")
    assert json.loads(json.dumps(broken)) == broken and not hasattr(broken, "colour")


def test_was_indexed_and_write_sitemap(site):
    result = crawlkit.crawl(site.url)
    assert all(map(result.was_indexed, [site.url, site / "%61#x", "/b", site / "gone"]))
    assert not any(map(result.was_indexed, [site / "A", "http://other.test/", "http://[", "mailto:a@b"]))
    assert result.write_sitemap("public/map.xml") == [Path("public/map.xml")]
    listed = [element.text for element in ElementTree.parse("public/map.xml").findall(".//{*}loc")]
    assert listed == [site / path for path in ("", "a", "b")]


def test_a_result_outlives_later_crawls_into_its_folder(site):
    first = crawlkit.crawl(site.url, out="out")
    crawlkit.crawl(site.url, out="out", max_depth=0)
    assert len(first.unique_urls) == len(crawlkit.load("out/previous.db").unique_urls) == 4


def test_loading_what_is_no_crawl():
    with pytest.raises(crawlkit.OptionError, match="there is no crawl here"):
        crawlkit.load("nowhere")
