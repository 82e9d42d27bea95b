"""`scrapy crawl site`: its middlewares, its exit codes, and what it prints."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest
from scrapy.settings import Settings

from crawlkit.engine.crawl import console_for
from crawlkit.terminal.console import Tally
from tests.support import runs
from tests.support.site import Reply, links


def without(name):
    package, setting = (
        ("downloadermiddlewares", "DOWNLOADER_MIDDLEWARES")
        if name in ("Robots", "Retry", "Delay")
        else ("spidermiddlewares", "SPIDER_MIDDLEWARES")
    )
    return {setting: {f"crawlkit.{package}.{name}Middleware": None}}


@pytest.mark.parametrize(
    ("name", "change"),
    [
        (None, {}),
        ("Robots", {"http://mill.test/secret": 1}),
        ("Retry", {"http://mill.test/shaky": 1}),
        ("Relativity", {"http://far.test/": 1}),
        ("Uniqueness", {"http://mill.test/twice": 2}),
        ("FilterGroup", {"http://mill.test/a.zip": 1}),
    ],
)
@pytest.mark.slow
def test_switching_a_middleware_off(serve, crawl, name, change):
    site = serve(
        {
            "http://mill.test/": links("/secret", "/shaky", "/twice", "/once", "/a.zip", "http://far.test/"),
            "http://mill.test/robots.txt": "User-agent: *\nDisallow: /secret",
            "http://mill.test/shaky": [Reply(status=500), ""],
            "http://mill.test/once": links("/twice"),
            "http://*": "",
        }
    )
    run = crawl("http://mill.test/", env=site.proxy, filters="ext exclude zip", settings=name and without(name))
    usual = {f"http://mill.test/{path}": count for path, count in {"": 1, "shaky": 2, "twice": 1, "once": 1}.items()}
    assert (run.code, {url: site.counts[url] for url in site.requested}) == (0, usual | change)


def test_switching_the_delay_off(serve, crawl):
    site = serve({"/": links("/a"), "/a": ""})
    assert crawl(site, delay=300, max_seconds=30, settings=without("Delay")).code == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"url": None}, "url"),
        ({"url": "http://[mill"}, "http://[mill"),
        ({"max_deep": 2}, "max_depth"),
        ({"domain_regex": "(mill"}, "domain_regex"),
        ({"out": __file__ + "/out"}, "out: cannot write"),
    ],
)
def test_bad_usage_is_one_line_and_exit_2(serve, crawl, tmp_path, options, words):
    site = serve({})
    run = crawl(**{"url": site} | options)
    assert (run.code, len(run.output.splitlines()), site.hits, list(tmp_path.iterdir())) == (2, 1, [], [])
    assert words in run.output


@pytest.mark.parametrize(
    ("options", "code"),
    [({}, 0), ({"fail_on": "broken"}, 1), ({"fail_on": "redirect"}, 0), ({"fail_on": "broken", "ignore": "go.e"}, 0)],
)
def test_fail_on(serve, quick_crawl, options, code):
    run = quick_crawl(serve({"/": links("/gone")}), **options)
    assert run.code == run.summary["exit_code"] == code


@pytest.mark.parametrize(
    ("pages", "why"), [({}, "404"), ({"/robots.txt": "User-agent: *\nDisallow: /"}, "forbidden by robots.txt")]
)
@pytest.mark.slow
def test_a_crawl_that_did_not_happen_says_why(serve, crawl, pages, why):
    run = crawl(serve(pages))
    assert run.code == 3
    assert re.search(f"error: no start URL gave a 2xx: .*{why}", run.output)


RUDE = '<a href="/gone">Tea \x1b[2J\x9b31m\u202e [bold]</a>\n<a href="http://[\x1b]0;title\x07">x</a>'


@pytest.mark.parametrize(
    ("level", "line"),
    [("WARNING", "12 URLs done, 1 failed, 3 to go"), ("DEBUG", 'fringe=3 found=5 (new=2, rejected=3) source="/a"')],
)
def test_progress_without_a_terminal(monkeypatch, capsys, level, line):
    now = 0.0
    monkeypatch.setattr("crawlkit.terminal.console.monotonic", lambda: now)
    console = console_for(Settings({"LOG_LEVEL": level}))
    for now in (11.0, 12.0):  # noqa: B007
        console.progress(Tally(done=12, failed=1, source="/a", found=5, new=2), fringe=3)
    assert capsys.readouterr().err == line + "\n"


def test_the_closing_summary(serve, crawl):
    site = serve({"/": RUDE})
    run = crawl(site, fail_on="broken")
    assert run.code == 1
    assert "fringe=" not in run.output
    for words in ("2 URLs in", "broken: 1", f"{site / 'gone'}  ", f'on {site / ""}, line 1 "Tea', "graph.json"):
        assert words in run.output
    assert not re.search("[\x1b\x9b\x07\u202e]", run.output)
    assert len(run.output.splitlines()) < 24  # it fits a small terminal


def test_a_terminal_gets_a_live_display(serve, tmp_path):
    site = serve({"/": RUDE, "/gone": Reply(status=404, wait=1), "/robots.txt": "User-agent: *\nCrawl-delay: 0.1"})
    screen, terminal = pty.openpty()
    command = runs.scrapy_command({"url": site.url, "out": tmp_path / "out"})
    with runs.start(command, {"TERM": "xterm"}, stdin=subprocess.DEVNULL, stdout=terminal) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while piece := os.read(screen, 4096):
                shown += piece
    os.close(screen)
    text = shown.decode()
    assert process.returncode == 0
    assert ("1 done" in text, "Crawl-delay" in text, "fringe=" in text) == (True, True, False)
    assert text.rindex("\x1b[?25l") < text.rindex("\x1b[?25h") < text.index("broken: 1")  # the cursor is back
    assert not re.search("\x1b\\[2J|\x1b]|[\x9b\x07]", text)


def test_with_a_baseline_the_summary_names_the_new_place_first(serve, quick_crawl, crawl):
    site = serve({"/": links("/a", "/b", "/c", "/z"), "/gone": Reply(status=404), "/z": "", "/*": links("/gone")})
    quick_crawl(site)
    site.pages["/z"] = links("/gone")
    run = crawl(site, baseline="previous", fail_on="broken")
    assert (run.code, re.findall(r"^    on (\S+),", run.output, re.M)) == (1, [site / "z", site / "a", site / "b"])


def test_a_second_profile_argument_keeps_the_gate(serve, tmp_path):
    site = serve({"/": links("/dead", "/old")})
    (tmp_path / "mine.toml").write_text('ignore = ["/old"]')
    command = runs.scrapy_command({"url": site.url, "out": tmp_path, "profile": "ci"})
    run = runs.run([*command, "-a", f"profile={tmp_path / 'mine.toml'}"], tmp_path)
    assert (run.code, run.found("broken")) == (1, [site / "dead"])
