"""Every summary says how much was not checked, and why."""

from io import BytesIO

from junitparser import JUnitXml

from crawlkit.core.ending import open_source
from crawlkit.exporters import junit, markdown
from crawlkit.terminal.summary import closing_lines
from crawlkit.urls.outcomes import Reason
from tests.support.site import Reply, links, redirect


def written(exporter, source):
    exporter.write(source, file := BytesIO())
    return file.getvalue()


def test_a_crawl_cut_short_says_so_everywhere(serve, quick_crawl):
    home = links("/closed", "/a", "/b", "/c", "/private", "http://other.test/")
    site = serve({"/": home, "/closed": Reply(status=403), "/robots.txt": "User-agent: *\nDisallow: /x", "/*": ""})
    run = quick_crawl(site, max_pages=3, ignore="closed", link_filters=[lambda link: "private" not in link.url])
    assert run.summary["unchecked_counts"] == {"max_pages": 2, "<lambda>": 1, Reason.EXTERNAL: 1, "unverified": 1}
    sentence = (
        "5 URLs not checked: 2 left at max_pages, 1 rejected by {}, 1 on other sites, 1 requested but not verified"
    )
    source = open_source(run.out)
    with source.database:
        terminal = list(closing_lines(source, [], 1, colour=False))
        report, tests = written(markdown, source).decode(), JUnitXml.fromstring(written(junit, source))
    assert sentence.format("<lambda>") in terminal
    assert "No findings in the part that was crawled" in terminal
    assert f"No findings to fix so far. 3 URLs requested. {sentence.format('`<lambda>`')}." in report
    (finishes,) = next(iter(tests))
    assert [result.message for result in finishes.result] == [sentence.format("<lambda>")]


def closing(run):
    source = open_source(run.out)
    with source.database:
        return list(closing_lines(source, [], 1, colour=False))


def test_a_crawl_that_saw_only_the_sign_in_page_is_not_called_clean(serve, quick_crawl):
    site = serve({"/": redirect("/login?next=/", 302), "/login*": "<input type=password>"})
    run = quick_crawl(site)
    assert (run.code, run.summary["notices"]) == (
        0,
        [f"{site / ''} redirects to a sign-in page; give login or cookies_file to crawl what is behind it"],
    )
    assert "No findings in the part that was crawled" in closing(run)
    assert quick_crawl(site / "login").summary["notices"] == []
    refused = quick_crawl(site, cookies={"session": "stale"}, sitemap=False)
    assert (refused.code, refused.summary["notices"]) == (3, [])


def test_the_terminal_tells_known_findings_from_new_ones_that_it_leaves_out(serve, quick_crawl):
    site = serve({"/": links("/old", "/older")})
    quick_crawl(site)
    assert "  2 known from the baseline" in closing(quick_crawl(site, baseline="previous"))
    site.pages["/"] += links(*(f"/new{number}" for number in range(18)))
    lines = closing(quick_crawl(site, baseline="previous"))
    assert "  and 3 more in findings.jsonl\n  and 2 known from the baseline" in "\n".join(lines)


def test_the_hosts_whose_robots_txt_forbade_links_are_named(serve, quick_crawl):
    one, two = (serve({"/robots.txt": "User-agent: *\nDisallow: /"}) for _ in range(2))
    run = quick_crawl(serve({"/": links(one / "a", two / "a", two / "b")}), check_external=True)
    first, second = (other.url.removeprefix("http://") for other in (two, one))
    assert run.summary["robots_hosts"] == {first: 2, second: 1}
    assert f"3 URLs not checked: 3 forbidden by robots.txt ({first}, {second})" in closing(run)
    source = open_source(run.out)
    with source.database:
        assert f"robots.txt (`{first}`, `{second}`)" in written(markdown, source).decode()
