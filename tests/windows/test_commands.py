"""The commands, each in a process of its own."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support import runs
from tests.support.certificates import make_certificate
from tests.support.files import read_tree, write_tree
from tests.support.site import Reply, links, redirect
from tests.windows import system

pytestmark = pytest.mark.slow

OUTPUTS = ("graph.json", "findings.jsonl", "pages.jsonl", "redirects.csv", "sitemap.xml")
PAGES = {
    "/": '<title>目次</title><link rel="stylesheet" href="a.css">\r\n'
    + links("docs/", "old", "日本語", "gone", "docs/#nowhere", "private", "https://elsewhere.test/"),
    "/robots.txt": "User-agent: *\r\nDisallow: /private\r\n",
    "/a.css": "a {background: url(a.png)}",
    "/a.png": "png",
    "/docs/": "<p>" + "word " * 100_000 + links("..", "..\\old"),
    "/old": redirect("/docs/"),
    "/%E6%97%A5%E6%9C%AC%E8%AA%9E": Reply(links("/").encode("shift_jis"), type="text/html; charset=shift_jis"),
}


def crawlkit(*words, env=None):
    return runs.run([*runs.CRAWLKIT, *map(str, words)], Path("out"), env, cwd=Path.cwd())


def outputs_of(run, site_url="http://localhost", names=OUTPUTS):
    return {name: text.replace(site_url, "SITE") for name, text in read_tree(run.out, names).items()}


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_crawl_is_the_same_as_on_linux(serve, here, same_as_on_linux, scheme):
    authority = make_certificate(here, ["authority.test"])
    site = serve(
        PAGES, certificate=make_certificate(here, ["localhost"], issuer=authority) if scheme == "https" else None
    )
    url = site.url.replace("127.0.0.1", "localhost")

    run = crawlkit("crawl", url, "--out", "out", "--fail-on", "broken", "--ca-file", authority[0])

    assert run.code == 1, run.output
    assert run.found("broken") == [f"{url}/gone"]
    assert site.requested == sorted({*PAGES, "/gone"} - {"/robots.txt"})
    assert (run.out / "report.html").stat().st_size > 10_000
    same_as_on_linux(outputs_of(run, url, ("graph.json", "findings.jsonl", "redirects.csv", "sitemap.xml")))


def test_a_folder_and_its_exports_are_the_same_as_on_linux(here, same_as_on_linux):
    pages = {f"d/{number}.html": links(f"{number + 1}.html", "/") for number in range(30)}
    pages["index.html"] = links("d/0.html", "D/0.html", "d%5C0.html", "nul", "d/0.html.", "日本%20語.html", "_a.html")
    write_tree(here / "public", pages | {"日本 語.html": "<title>頁</title>", "_a.html": "", "Z.html": ""})
    command = ["crawl", "--folder", Path(".", "public"), "--out", "out", "--profile", "audit", "--workers"]

    alone = outputs_of(crawlkit(*command, 1))
    run = crawlkit(*command, 2)  # over the files of the first, with a pool

    assert outputs_of(run) == alone
    dead = {url.removeprefix("http://localhost/") for url in run.found("broken")}
    assert dead == {"D/0.html", "d%5C0.html", "nul", "d/0.html.", "d/30.html"}
    (run.out / "report.html").unlink()
    assert crawlkit("report", "out").code == 0
    assert "頁" in (run.out / "pages.jsonl").read_text("utf-8") and (run.out / "report.html").exists()
    assert crawlkit("report", "out", "--format", "xlsx").code == 0
    assert crawlkit("diff", Path("out", "previous.db"), "out").code == 0
    same_as_on_linux(alone)


def test_ctrl_c_writes_the_outputs_and_resume_goes_on(serve, here):
    site = serve({"/": links("a", "slow"), "/a": "", "/slow": [Reply(wait=200), links("b")], "/b": ""})
    command = [*runs.CRAWLKIT, "crawl", site.url, "--out", "out", "--workers", "2", "--timeout", "200"]
    process = system.start_in_a_terminal(command, here)
    runs.wait_until(lambda: "/slow" in site.requested or process.poll() is not None, timeout=150)

    second = crawlkit("crawl", site.url, "--out", "out")
    system.press_ctrl_c(process)
    stopped = runs.finish(process, here / "out", timeout=60)

    assert second.code == 2 and "in use by another crawl" in second.output
    assert (stopped.code, stopped.summary["finish_reason"]) == (3, "shutdown"), stopped.output
    resumed = runs.run(runs.scrapy_command({"out": here / "out", "resume": True}), here / "out")
    assert resumed.code == 0, resumed.output
    assert site.requested == ["/", "/a", "/b", "/slow", "/slow"]
    assert sorted(resumed.sitemap) == [site / path for path in ("", "a", "b", "slow")]


@pytest.mark.parametrize(("encoding", "shown"), [("", "案内".encode()), ("cp1252", rb"\u6848\u5185")])
def test_check_prints_any_text_into_a_pipe(here, encoding, shown):
    write_tree(here, {"docs/案内.md": "# 案内\r\n\r\n[日本語](gone.md)\r\n"})
    command = [*runs.CRAWLKIT, "check", str(Path("docs", "案内.md"))]

    done = subprocess.run(command, capture_output=True, env=runs.environment({"PYTHONIOENCODING": encoding}))

    assert done.returncode == 1 and b"Traceback" not in done.stderr, done.stderr
    assert done.stdout.startswith(b"docs/" + shown + b".md:3:"), done.stdout


def test_check_fix_keeps_crlf_and_writes_no_backslash(here):
    before = "\ufeff# 案内\r\n\r\n[one](Setup.md) and [two](../api/INDEX.md#top)\r\n"
    write_tree(here, {"docs/guide/a.md": before, "docs/guide/setup.md": "", "docs/api/index.md": "# Top\r\n"})

    shown = crawlkit("check", f".{os.sep}docs{os.sep}", "--diff")
    fixed = crawlkit("check", r"DOCS\Guide\*.MD" if system.IS_WINDOWS else "docs/guide/a.md", "--fix")

    assert (shown.code, fixed.code) == (1, 0), shown.output + fixed.output
    assert "+++ b/docs/guide/a.md" in shown.output
    after = before.replace("Setup", "setup").replace("INDEX", "index")
    assert (here / "docs/guide/a.md").read_bytes() == after.encode()
    assert sorted(path.name for path in (here / "docs/guide").iterdir()) == ["a.md", "setup.md"]


@pytest.mark.skipif(not system.IS_WINDOWS, reason="other systems replace a file that is open")
def test_an_output_that_is_open_elsewhere_is_named_and_can_be_written_later(here, cli):
    write_tree(here, {"public/index.html": "", "out/redirects.csv": "old"})

    with (here / "out/redirects.csv").open():
        code, _, errors = cli("crawl", "--folder", "public", "--out", "out")

    assert code == 3 and "redirects.csv" in errors and "is it open in another program?" in errors
    assert cli("report", "out")[0] == 0
    assert (here / "out/redirects.csv").read_text() != "old"
