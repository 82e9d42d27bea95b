"""`external_cache`, `accept`, `host_headers` and `check_external_anchors`, against other sites on loopback."""

import pytest

import crawlkit
from crawlkit.auth.credentials import Credentials
from crawlkit.options import resolve
from tests.support.site import Reply, links, redirect

PROSE = "<p>" + "Plenty of text that the server sent. " * 10


@pytest.fixture
def check(quick_crawl, tmp_path):
    return lambda site, **options: quick_crawl(site, check_external=True, external_cache=tmp_path / "cache", **options)


def test_a_warm_cache_spares_every_good_link_and_changes_no_result(serve, check):
    good = serve(
        {"/": "home", "/old": redirect("/new#top"), "/new": "new", "/a.pdf": "pdf", "/busy": Reply(status=429)}
    )
    bad = serve({"/moved": redirect("/gone")})
    site = serve({"/": links(good / "", good / "old", good / "a.pdf", good / "busy", bad / "moved")})
    cold = check(site, accept="/busy 429")
    findings, graph = [(f["kind"], f["url"], f["found_on"]) for f in cold.findings], cold.graph
    assert (cold.summary["external_cached"], good.requested.count("/busy")) == (0, 1)

    good.hits.clear()
    warm = check(site, accept="/busy 429")
    assert (good.hits, bad.requested) == ([], ["/gone", "/gone", "/moved", "/moved"])
    assert [(f["kind"], f["url"], f["found_on"]) for f in warm.findings] == findings
    assert (warm.graph, warm.summary["external_cached"]) == (graph, 5)

    assert check(site, retries=0).found("unverified") == [good / "busy"]
    assert good.requested == ["/busy"]


def test_an_answer_is_not_used_past_its_age_or_by_a_stricter_crawl(serve, check, tmp_path):
    other = serve({"/": "home"})
    site = serve({"/": links(other.url)})
    check(site, verify_tls=False)
    check(site)
    written = (tmp_path / "cache").read_bytes()
    check(site)
    assert (other.requested, (tmp_path / "cache").read_bytes()) == (["/", "/"], written)  # using it does not renew it
    other.pages.clear()
    assert check(site, external_cache_age="0.001s").found("broken") == [other / ""]
    assert check(site).found("broken") == [other / ""]


def test_a_host_that_always_gives_an_accepted_429_does_not_slow_the_crawl(serve, quick_crawl):
    other = serve({"/": "home", "/in/*": Reply(status=429)})
    site = serve({"/": links(other.url, *(other / f"in/{number}" for number in range(30)))})
    run = quick_crawl(site, check_external=True, accept="/in/ 429", max_seconds=60)
    assert (run.code, run.findings, len(other.requested)) == (0, [], 31)


def test_external_anchors(serve, quick_crawl):
    script = "<script src=/app.js></script>"
    pages = {
        "/plain": "<h2 id=there>A</h2><a name=old></a>" + links("/never"),
        "/bare": "no ids",
        "/counted": f"{script}<h1 id=there>A</h1><h2>Named by script</h2>",
        "/repo": f'{script}<a id="user-content-install"></a>{PROSE}',
        "/blob": r'<script type="application/json">{"html": "<a id=\"user-content-usage\">"}</script>' + script,
        "/app": f"<h1 id=logo>App</h1><div id=root></div>{script}{PROSE}",
        "/loading": f"<title>Docs</title><div>Loading…</div>{script}",
        "/stub": '<meta http-equiv=refresh content="0; url=/plain">',
        "/long": "<p>" + "x" * 20_000 + "<h2 id=late>",
        "/a.pdf": "pdf",
        "/moved": redirect("/plain"),
    }
    other = serve(pages)
    fine = "plain#there plain#old plain#gid=0 counted#named-by-script repo#Install repo#L10-L20 repo#issuecomment-12"
    fine += " blob#usage app#any loading#any stub#any long#late a.pdf#page2 moved#there"
    missing = ["bare#nope", "blob#nope", "counted#nope", "moved#nope", "plain#nope", "repo#instal"]
    site = serve({"/": links(*(other / link for link in [*fine.split(), *missing]))})
    run = quick_crawl(site, check_external_anchors=True, max_bytes=10_000, fail_on="missing_anchor:internal")
    assert run.found("missing_anchor") == [other / link for link in missing]
    assert (run.code, set(run.summary["finding_counts"])) == (0, {"missing_anchor", "redirect"})
    assert other.requested == sorted(pages)
    assert quick_crawl(site, check_external=True).found("missing_anchor") == []


def test_a_cached_page_is_read_again_only_for_a_fragment_that_it_has_not_shown(serve, check):
    other = serve({"/": "<h1 id=a>A</h1>", "/app": "<div id=app></div><script>go()</script>"})
    site = serve({"/": links(other / "#a", other / "app#x", "/later"), "/later": ""})
    for _ in range(2):
        assert check(site, check_external_anchors=True).findings == []
    assert other.requested == ["/", "/app"]

    other.pages["/"] += "<h2 id=b>B</h2>"
    site.pages["/later"] = links(other / "#b", other / "#c")
    for _ in range(2):
        assert check(site, check_external_anchors=True).found("missing_anchor") == [other / "#c"]
    assert other.requested == ["/", "/", "/", "/app"]


def test_a_link_that_is_exempt_wherever_it_stands_is_not_requested(serve, quick_crawl):
    other = serve({})
    site = serve({"/": f"<p data-proofer-ignore>{links(other / 'share', other / 'both')}</p>{links(other / 'both')}"})
    run = quick_crawl(site, check_external=True)
    assert (other.requested, run.found("broken"), run.skipped) == (["/both"], [other / "both"], {other / "share"})


def test_a_hosts_headers_reach_it_alone_and_no_file(serve, quick_crawl):
    third = serve({"/": "end"})
    other = serve({"/": redirect(third.url)})
    site = serve({"/": links(other.url)})
    host = other.url.removeprefix("http://")
    rules = [f"{host} X-Token: env:TOKEN", f"{host} User-Agent: mine"]
    run = quick_crawl(site, check_external=True, host_headers=rules, headers="X-Own: 1", env={"TOKEN": "s3cret"})
    sent = [{name: hit.headers.get_all(name) for name in ("X-Token", "User-Agent", "X-Own")} for hit in other.page_hits]
    assert sent == [{"X-Token": ["s3cret"], "User-Agent": ["mine"], "X-Own": None}]
    assert third.requested == ["/"] and not [hit for hit in site.hits + third.hits if "X-Token" in hit.headers]
    assert not [path for path in run.out.iterdir() if b"s3cret" in path.read_bytes()]
    with pytest.raises(crawlkit.OptionError, match="host_headers: the crawl was started with it"):
        quick_crawl(site, resume=True, headers="X-Own: 1")


@pytest.mark.parametrize(
    ("start", "host", "reached"),
    [
        ("https://a.test", "B.test", ["https://b.test/"]),
        ("http://localhost", "b.test", ["https://b.test/"]),
        ("http://a.test", "b.test", ["https://b.test/", "http://b.test/"]),
        ("http://a.test", "https://b.test/", ["https://b.test/"]),
        ("https://a.test", "http://b.test", ["https://b.test/", "http://b.test/"]),
        ("https://a.test", "b.test:8080", ["http://b.test:8080/"]),
    ],
)
def test_where_a_hosts_headers_go(start, host, reached):
    options = resolve({"url": start, "host_headers": f"{host} X-Token: t"})
    credentials = Credentials(options.url, {}, None, {}, options.host_headers)
    asked = ["https://b.test/", "http://b.test/", "http://b.test:8080/", "https://www.b.test/", *options.url]
    assert [url for url in asked if credentials.apply(url, [])] == reached


@pytest.mark.parametrize(
    "rule",
    [
        "Authorization: s3cret",
        "Authorization: Bearer s3cret:x",
        "b.test s3cret",
        "*.b.test X: s3cret",
        "b.test/path X: s3cret",
        "me:s3cret@b.test X: 1",
        {"b.test": "s3cret"},
    ],
)
def test_a_bad_rule_is_refused_without_its_value(rule):
    with pytest.raises(crawlkit.OptionError, match=r"^host_headers: ") as refusal:
        resolve({"url": "a.test", "host_headers": rule})
    assert "s3cret" not in str(refusal.value)
