"""A file that a crawl reads is never overwritten or removed."""

import pytest

import crawlkit
from tests.support import runs
from tests.support.site import links

LIST = "/a\n"


@pytest.fixture
def site(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return serve({"/": links("/a", "/gone"), "/a": ""})


@pytest.mark.parametrize(
    ("option", "name", "content", "more"),
    [
        ("urls_file", "out/redirects.csv", LIST, {}),
        ("urls_file", "out/previous.db", LIST, {}),
        ("urls_file", "out/sitemap.xml", LIST, {}),
        ("urls_file", "www/map7.xml.gz", None, {"sitemap": "www/map.xml.gz"}),
        ("urls_file", "out/sitemaps/b.test/sitemap.xml", LIST, {}),
        ("urls_file", "log/info.csv", LIST, {"logs": "info", "log_dir": "log", "log_rewrite": True}),
        ("profile", "out/summary.json", "retries = 0", {}),
        ("ignore_file", "empty.txt", "", {"external_cache": "empty.txt", "check_external": True}),
        ("baseline", "out/findings.jsonl", "broken /gone", {}),
    ],
)
def test_an_output_that_needs_the_path_is_refused(site, quick_crawl, tmp_path, option, name, content, more):
    file = tmp_path / name
    file.parent.mkdir(parents=True, exist_ok=True)
    if content is None:
        quick_crawl(site, sitemap=file, out="earlier")
    else:
        file.write_text(content)
    before, hits = file.read_bytes(), len(site.hits)
    with pytest.raises(crawlkit.OptionError, match=f"{option}: the crawl reads"):
        quick_crawl(site, **{option: name}, **more)
    assert (file.read_bytes(), len(site.hits)) == (before, hits)
    assert not (tmp_path / "out/crawl.db").exists()


def test_links_to_the_file_and_to_the_folder_are_seen_through(site, crawl, tmp_path):
    (tmp_path / "redirects.csv").write_text(LIST)
    (tmp_path / "list.csv").symlink_to("redirects.csv")
    (tmp_path / "out").symlink_to(".")
    run = crawl(site, urls_file=tmp_path / "list.csv")
    assert (run.code, site.hits, (tmp_path / "redirects.csv").read_text()) == (2, [], LIST)


def test_a_feed_is_an_output_too(site, quick_crawl, tmp_path):
    (tmp_path / "pages.csv").write_text(LIST)
    with pytest.raises(crawlkit.OptionError, match="another feed"):
        quick_crawl(site, urls_file="pages.csv", settings={"FEEDS": {"pages.csv": {"format": "csv"}}})


def test_the_pipelines_refuse_in_another_project(site, tmp_path):
    (tmp_path / "graph.json").write_text("/gone\n")
    (tmp_path / "mine.py").write_text(
        f"import scrapy\nclass Mine(scrapy.Spider):\n    name, start_urls = 'mine', ['{site.url}']\n"
    )
    settings = ['ADDONS={"crawlkit.Addon": 500}', "CRAWLKIT_OUT=.", "CRAWLKIT_IGNORE_FILE=graph.json"]
    settings += ["TELNETCONSOLE_ENABLED=0", "REMOTE_CONTROL_ENABLED=0"]
    process = runs.start([*runs.SCRAPY, "runspider", "mine.py", *(f"--set={each}" for each in settings)], cwd=tmp_path)
    assert "ignore_file: the crawl reads graph.json" in process.communicate(timeout=180)[0]
    assert (site.hits, (tmp_path / "graph.json").read_text()) == ([], "/gone\n")


def test_a_log_is_read_until_the_series_is_full(site, quick_crawl):
    quick_crawl(site, logs="error_reply")
    options = {"urls_file": "out/logs/error_reply.csv", "urls_columns": "url", "logs": "error_reply", "log_keep": 2}
    assert quick_crawl(site, **options).code == 0
    with pytest.raises(crawlkit.OptionError, match="another log_dir"):
        quick_crawl(site, **options)


def test_an_export_that_a_crawl_reads_is_not_cleared_away(site, quick_crawl, cli):
    out = quick_crawl(site).out
    cli("report", out, "--format", "baseline,junit")
    assert quick_crawl(site, baseline="out/baseline.txt", fail_on="broken").code == 0
    quick_crawl(site)
    assert (out / "baseline.txt").exists() and not (out / "junit.xml").exists()


def test_an_export_spares_the_crawls_list_but_may_renew_its_baseline(site, quick_crawl, cli, tmp_path):
    (tmp_path / "urls.csv").write_text(LIST)
    (tmp_path / "known.txt").write_text("")
    quick_crawl(site, urls_file="urls.csv", baseline="known.txt", out=".")
    assert cli("report", ".", "--format", "csv").code == 2
    assert cli("report", ".", "--format", "markdown", "--output", "known.txt").code == 2
    assert (tmp_path / "urls.csv").read_text() == LIST and not (tmp_path / "findings.csv").exists()
    assert cli("report", ".", "--format", "baseline", "--output", "known.txt").code == 0
    assert "/gone" in (tmp_path / "known.txt").read_text()


def test_a_resumed_crawl_refuses_too(site, quick_crawl, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/sitemap.xml").write_text(LIST)
    quick_crawl(site, urls_file="out/sitemap.xml", sitemap=False, max_pages=1)
    with pytest.raises(crawlkit.OptionError, match="urls_file: the crawl reads"):
        quick_crawl(resume=True, sitemap=True)
