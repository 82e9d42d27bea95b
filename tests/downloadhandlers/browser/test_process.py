"""The browser as a process: finding it, losing it, and leaving none behind."""

import asyncio
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import crawlkit
from crawlkit.errors import CrawlkitError, OptionError
from tests.downloadhandlers.browser.pages import scripted, targets
from tests.support import runs
from tests.support.site import Reply

pytestmark = pytest.mark.slow

linux = pytest.mark.skipif(sys.platform != "linux", reason="looks for processes in /proc")


def status(process):
    """Its state, parent and process group."""
    return (process / "stat").read_text().rpartition(")")[2].split()[:3]


@pytest.fixture
def browser(chromium, tmp_path):
    """Chromium behind a script that notes each start. Playwright gives every start a process group of its own."""

    class Browser:
        path, log = tmp_path / "browser", tmp_path / "pids"

        @property
        def starts(self):
            return list(map(int, self.log.read_text().split()))

        @property
        def running(self):
            found = []
            for process in Path("/proc").glob("[0-9]*"):
                with suppress(OSError):
                    state, _, group = status(process)
                    if int(group) in self.starts and state != "Z":
                        found.append(process)
            return found

    Browser.path.write_text(f'#!/bin/sh\necho $$ >> "{Browser.log}"\nexec "{chromium}" "$@"\n')
    Browser.path.chmod(0o755)
    return Browser()


def listening_sockets(processes):
    rows = [row.split() for table in Path("/proc/net").glob("tcp*") for row in table.read_text().splitlines()[1:]]
    listening, held = {f"socket:[{row[9]}]" for row in rows if row[3] == "0A"}, set()
    for descriptor in (descriptor for process in processes for descriptor in process.glob("fd/*")):
        with suppress(OSError):
            held.add(str(descriptor.readlink()))
    return listening & held


@linux
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_leaves_no_browser_and_the_crawl_resumes(stop, serve, browser, quick_crawl, tmp_path):
    pages = {"/": [scripted("fetch('/never'); setTimeout(() => { for (;;); }, 50)"), scripted("add('/found')")]}
    site = serve(pages | {"/never": Reply(wait=600)})
    out = tmp_path / "out"
    flags = ["--render", "--browser", browser.path, "--timeout", "600", "--out", out]
    process = runs.start([*runs.CRAWLKIT, "crawl", site.url, *flags], start_new_session=True)
    try:
        runs.wait_until(lambda: site.counts["/never"])
        assert browser.running
        assert listening_sockets([Path("/proc/self")])  # the site's, which shows that the check can see one
        assert not listening_sockets([*browser.running, Path(f"/proc/{process.pid}")])
    finally:
        os.killpg(process.pid, stop)  # as a terminal or systemd does
        stopped = runs.finish(process, out, timeout=60)

    assert (stopped.code, stopped.summary["interrupted"], stopped.summary["pending"]) == (3, True, 1)
    assert "ERROR" not in stopped.output
    runs.wait_until(lambda: not browser.running, timeout=10)
    resumed = quick_crawl(resume=True)
    assert (resumed.code, targets(resumed, site)) == (0, {"/found"})


@linux
@pytest.mark.parametrize("victim", ["browser", "driver"])
def test_a_browser_that_dies_is_started_again(victim, serve, browser, tmp_path):
    def kill(_):
        (pid,) = browser.starts
        os.kill(pid if victim == "browser" else int(status(Path(f"/proc/{pid}"))[1]), signal.SIGKILL)
        return Reply(wait=600)

    page = scripted("fetch('/data').then((answer) => answer.text()).then(add)")
    site = serve({"/": page, "/data": [kill, "/found"], "/found": "ok"})

    # On asyncio's own loop, which `crawl` does not use.
    result = asyncio.run(crawlkit.acrawl(site.url, render=True, browser=browser.path, out=tmp_path / "out"))

    assert list(result.unique_urls) == [site / "", site / "found"]
    assert (len(browser.starts), site.counts["/"]) == (2, 1)
    runs.wait_until(lambda: not browser.running, timeout=10)


def test_a_browser_that_does_not_start_ends_the_crawl_with_one_line(serve, render, browser):
    browser.path.write_text("#!/bin/sh\nexit 1\n")
    with pytest.raises(CrawlkitError, match=r"^render: .*browser did not start: .*\Z"):
        render(serve({"/": scripted("")}), browser=browser.path)


def test_without_a_browser_one_line_says_what_to_install(serve, render, tmp_path):
    site = serve({})
    with pytest.raises(OptionError, match=r"nowhere.* is not a program"):
        render(site, browser=tmp_path / "nowhere")
    if sys.platform == "linux":
        with pytest.raises(OptionError, match="apt install chromium"):
            render(site, env={"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)})
    assert not site.hits
    assert not (tmp_path / "out").exists()


def test_without_the_extra_one_line_says_what_to_install(serve, quick_crawl, monkeypatch):
    monkeypatch.setitem(sys.modules, "scrapy_playwright", None)
    with pytest.raises(OptionError, match="pip install scrapy-playwright"):
        quick_crawl(serve({}), render=True)
