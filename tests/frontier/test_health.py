"""A host that is away, or turns us away, for a while: its pages are not to blame."""

import random
import threading
import time
import uuid
from dataclasses import dataclass

import pytest

import crawlkit
from crawlkit.frontier.watch import host
from tests.auth.club import Club
from tests.support import runs
from tests.support.applications.application import prose
from tests.support.outputs import query
from tests.support.site import Reply, links, redirect

WEATHERS = {
    "reset": Reply(fault="reset"),
    "500": Reply(status=500),
    "502": Reply(status=502),
    "503": Reply(status=503),
    "403": Reply(status=403),
    "406": Reply(status=406),
    "challenge": Reply(status=202, headers={"x-amzn-waf-action": "challenge"}),
    "404": Reply(status=404),
    "maintenance": Reply("<title>Back soon</title><link rel=stylesheet href=/pause.css>We are upgrading the site."),
    "pause": redirect("/pause.html", 302),
}


OWN_REQUESTS = """
from crawlkit.spiders import SiteSpider

class Mine(SiteSpider):
    name = "mine"

    def parse_start_url(self, response):
        yield from (response.follow(f"/{number}", self.row) for number in range(1, 31))

    def row(self, response):
        yield {"url": response.url}
"""


@dataclass
class Tree:
    """A sound site of `size` pages, each linking to `width` more, that gives `trouble` while that is set."""

    size: int
    width: int = 6
    trouble: Reply | None = None
    answered: int = 0

    def __post_init__(self):
        self.pages, self.plans = {"/*": self.answer, "/robots.txt": self.answer}, {}

    def spell(self, after, trouble, seconds=None):
        self.plans[after] = trouble, seconds
        return self

    def answer(self, hit):
        if plan := self.plans.pop(self.answered, None):
            self.trouble = plan[0]
            if plan[1]:
                threading.Timer(plan[1], setattr, [self, "trouble", None]).start()
        if self.trouble or hit.target == "/robots.txt":
            return self.trouble or ""
        self.answered += 1
        first = int(hit.target[1:] or 0) * self.width + 1
        children = (f"/{number}" for number in range(first, min(first + self.width, self.size)))
        return prose(hit.target, 8) + links("/", *children)

    def is_whole(self, run):
        return [resource["status_code"] for resource in run.resources.values()] == [200] * self.size


@pytest.mark.parametrize("weather", WEATHERS)
def test_what_failed_in_an_outage_is_requested_again(serve, quick_crawl, weather):
    tree = Tree(60).spell(20, WEATHERS[weather], 0.8)
    run = quick_crawl(serve(tree.pages), fail_on="all")
    assert (run.code, tree.is_whole(run), len(run.sitemap)) == (0, True, 60)


@pytest.mark.parametrize("weather", ["reset", "502", "403"])
def test_an_outage_with_one_url_left_is_noticed_too(serve, quick_crawl, weather):
    tree = Tree(5, width=1).spell(3, WEATHERS[weather], 0.6)
    site = serve(tree.pages)
    run = quick_crawl(site)
    assert tree.is_whole(run)
    assert f"{site.url} was away for a while; what failed meanwhile was requested again" in run.summary["notices"]


@pytest.mark.parametrize("weather", ["reset", "503", "403", "maintenance"])
def test_a_host_that_stays_away_stops_the_crawl_and_its_resume(serve, quick_crawl, weather):
    tree = Tree(60).spell(20, WEATHERS[weather])
    site = serve(tree.pages)
    for options in ({"url": site}, {"resume": True}):
        run = quick_crawl(**options, outage_wait=0.2)
        assert (run.code, run.summary["finish_reason"], run.findings) == (3, "outage", [])
        assert run.summary["pending"] >= 20
    assert any("stopped answering" in notice and "0.2 s" in notice for notice in run.summary["notices"])
    assert len(site.hits) < 80
    tree.trouble = None
    assert tree.is_whole(quick_crawl(resume=True))


def test_the_reason_for_stopping_is_printed_even_when_quiet(serve, crawl):
    run = crawl(serve(Tree(60).spell(20, WEATHERS["403"]).pages), outage_wait=0, quiet=True)
    assert (run.code, "stopped answering (HTTP 403 Forbidden)" in run.output) == (3, True)


@pytest.mark.parametrize(
    ("status", "kind", "tries"),
    [(500, "broken", 3), (403, "unverified", 1), (503, "broken", 3), (429, "unverified", 3)],
)
@pytest.mark.parametrize("count", [1, 7])
def test_pages_that_really_fail_are_reported_after_the_usual_tries(serve, quick_crawl, status, kind, tries, count):
    failing = [f"/staff/{number}" for number in range(count)]
    site = serve({"/": links(*failing, "/fine"), "/fine": "", "/staff/*": Reply(status=status)})
    run = quick_crawl(site)
    assert (run.code, run.found(kind)) == (0, [site / path for path in failing])
    assert {site.counts[path] for path in failing} == {tries}
    assert 0 < len(site.probes) < len(site.requested)


def test_a_url_that_takes_the_host_down_each_time_is_named(serve, quick_crawl):
    down_until = [0.0]

    def answer(hit):
        if hit.target == "/crash":
            down_until[0] = time.monotonic() + 0.15
        return Reply(fault="reset") if time.monotonic() < down_until[0] else links("/crash")

    site = serve({"/*": answer, "/robots.txt": answer})
    run = quick_crawl(site, retries=0)
    assert (run.code, run.summary["pending"]) == (3, 1)
    assert any(f"each time that {site / 'crash'} was requested" in notice for notice in run.summary["notices"])


@pytest.mark.parametrize(
    "pages",
    [
        {"/*": Reply(status=429, headers={"Retry-After": 300})},
        {"/robots.txt": Reply(status=503, headers={"Retry-After": 300})},
        {"/0": "", "/*": Reply(status=503)},
    ],
    ids=["from the start", "its robots.txt", "after one answer"],
)
def test_another_site_that_keeps_refusing_is_given_up(serve, quick_crawl, monkeypatch, pages):
    monkeypatch.setattr(host, "PATIENCE_WITH_OTHER_SITES", 0.6)
    other = serve(pages, host="127.0.0.2")
    site = serve({"/": links(*(other / str(number) for number in range(40)))})
    run = quick_crawl(site, check_external=True, max_seconds=30)
    assert (run.code, run.found("broken")) == (0, [])
    assert len(run.found("unverified")) == 40 - ("/0" in pages) and len(other.hits) < 30


def test_a_sitemap_that_fails_in_an_outage_is_read_afterwards(serve, quick_crawl):
    tree = Tree(2).spell(1, WEATHERS["502"], 0.5)
    site = serve(tree.pages)
    site.pages["/sitemap.xml"] = lambda hit: tree.answer(hit) if tree.trouble or tree.plans else f"{site / '7'}\n"
    run = quick_crawl(site, sitemap_sources="hierarchical")
    assert (run.found("sitemap_error"), run.found("orphan")) == ([], [site / "7"])


def test_a_host_that_has_lost_its_pages_is_not_back(serve, quick_crawl):
    """As when a proxy has dropped the route of an application that is starting."""
    tree = Tree(60).spell(20, WEATHERS["502"], 1.6)

    def answer(hit):
        return Reply(status=404) if tree.trouble and site.counts[hit.target] > 1 and hit.target in good else sound(hit)

    def sound(hit):
        if not isinstance(reply := tree.answer(hit), Reply):
            good.add(hit.target)
        return reply

    good, site = set(), serve({"/*": answer})
    assert tree.is_whole(quick_crawl(site))


def test_files_that_are_still_served_do_not_hide_an_outage(serve, quick_crawl):
    tree = Tree(1).spell(1, WEATHERS["502"], 1.0)
    home = "".join(f'<a href="/{number}">x</a><img src="/i/{number}.png">' for number in range(1, 30))
    site = serve({"/": lambda hit: tree.answer(hit) and (tree.trouble or home), "/*": tree.answer, "/i/*": ""})
    assert quick_crawl(site, concurrency=1, retries=0).found("broken") == []


def test_the_site_is_not_given_up_for_its_links_out_of_scope(serve, quick_crawl):
    def home(hit):
        return WEATHERS["502"] if hit.is_probe else links(*(f"/shop/{number}" for number in range(40)), "/docs/a")

    site = serve({"/docs/": home, "/*": WEATHERS["502"]})
    run = quick_crawl(site / "docs/", stay_under=True, check_external=True, concurrency=1, outage_wait=0.2)
    assert (run.code, run.findings) == (3, [])


def test_a_robots_txt_that_is_not_obeyed_may_fail(serve, quick_crawl):
    site = serve({"/": links("/a"), "/a": "", "/robots.txt": Reply(status=500)})
    run = quick_crawl(site, robots=False, sitemap_sources="robots", outage_wait=0.2)
    assert (run.code, len(run.sitemap)) == (0, 2)


def test_retry_after_does_not_stretch_outage_wait(serve, quick_crawl):
    tree = Tree(60).spell(20, WEATHERS["502"])
    site = serve(tree.pages)
    quick_crawl(site, outage_wait=0)
    tree.trouble = Reply(status=503, headers={"Retry-After": 600})
    run = quick_crawl(resume=True, outage_wait=0.5, max_seconds=10)
    assert (run.code, run.summary["finish_reason"]) == (3, "outage")


def test_an_outage_of_the_last_few_pages_is_noticed_though_robots_txt_is_served(serve, quick_crawl):
    tree = Tree(4).spell(1, WEATHERS["502"], 0.8)
    assert tree.is_whole(quick_crawl(serve({"/*": tree.answer})))


def test_a_host_that_is_first_met_in_an_outage_is_crawled_afterwards(serve, quick_crawl):
    down_until = [0.0]

    def answer(hit):
        if time.monotonic() < down_until[0]:
            return WEATHERS["502"]
        if hit.target == "http://site.test/" and not down_until[0]:
            down_until[0] = time.monotonic() + 0.8
        return links("http://blog.site.test/")

    site = serve({f"http://{name}site.test/{path}": answer for name in ("", "blog.") for path in ("", "robots.txt")})
    run = quick_crawl("http://site.test/", env=site.proxy, subdomains=True)
    assert sorted(run.resources) == ["http://blog.site.test/", "http://site.test/"]


@pytest.mark.slow
def test_a_page_that_a_throttling_host_refuses_on_its_own_gets_more_tries(serve, quick_crawl):
    busy = Reply(status=503)
    pages = {f"/{number}": [busy, links(f"/{number + 1}")] for number in range(5)}
    site = serve(pages | {"/": links("/0"), "/5": links("/b", "/c"), "/b": [busy] * 4 + ["B"], "/c": busy})
    run = quick_crawl(site)
    assert (run.found("broken"), site.counts["/c"]) == ([site / "c"], 9)


def test_a_host_that_has_been_away_gets_more_tries_unless_the_page_is_at_fault(serve, quick_crawl):
    tree = Tree(2).spell(1, WEATHERS["502"], 0.5)
    unlucky = {"/unlucky": [WEATHERS["502"]] * 3 + ["Fine"], "/faulty": WEATHERS["500"]}
    site = serve(tree.pages | unlucky | {"/1": lambda hit: tree.answer(hit) and (tree.trouble or links(*unlucky))})
    assert (quick_crawl(site).found("broken"), site.counts["/faulty"]) == ([site / "faulty"], 3)


@pytest.mark.parametrize("through", ["itself", "another URL"])
def test_a_cookie_that_other_requests_keep_changing_makes_no_loop(serve, quick_crawl, through):
    articles = [f"/{language}/{number}" for number in range(5) for language in ("en", "es", "pt")]

    def answer(hit):
        path = hit.target.removeprefix("/set")
        cookie = "lang=" + path.split("/")[1]
        if hit.target == path and cookie in (hit.headers["Cookie"] or ""):
            return Reply(wait=0.01)
        if hit.target == path and through != "itself":
            return redirect("/set" + path, 302)
        return redirect(path, 302, **{"Set-Cookie": f"{cookie}; Path=/"})

    run = quick_crawl(serve({"/": links(*articles), "/*": answer}))
    assert (run.found("broken"), len(run.sitemap)) == ([], 16)


def test_a_maintenance_page_that_shows_numbers_and_the_url_reaches_no_callback(serve, tmp_path):
    def answer(hit):
        reply = tree.answer(hit)
        return f"Sorry, {hit.target} is closed. Request z{uuid.uuid4()}" if reply is tree.trouble else reply

    tree, texts = Tree(60).spell(20, Reply(), 0.8), []
    result = crawlkit.crawl(
        serve({"/*": answer}).url, out=tmp_path, on_page=lambda page: texts.append(page.body.decode())
    )
    assert (result.exit_code, len(texts)) == (0, 60) and not any("Sorry" in text for text in texts)


def test_what_only_a_withdrawn_maintenance_page_linked_to_is_no_part_of_the_site(serve, quick_crawl):
    def answer(hit):
        return Reply(status=404) if "-" in hit.target and not tree.trouble else tree.answer(hit)

    closed = Reply("Back soon" + "".join(f"<a href=/pause-{letter}>News</a>" for letter in "abcdef"))
    tree = Tree(8, width=1).spell(4, closed, 1.5)  # in a chain, no later answer can speak against it
    site = serve({"/*": answer})
    run = quick_crawl(site, checks="all", content=True)
    assert "/pause-a" in site.requested
    assert (tree.is_whole(run), run.found("broken"), run.summary["pending"]) == (True, [], 0)
    assert "pause-" not in str(run.summary)


def test_the_requests_that_callbacks_make_wait_out_an_outage(serve, tmp_path):
    tree = Tree(1).spell(6, WEATHERS["403"], 1.5)
    site = serve({"/*": lambda hit: tree.trouble or tree.answer(hit)})
    (tmp_path / "mine.py").write_text(OWN_REQUESTS)
    command = [*runs.SCRAPY, "runspider", "mine.py", "-a", f"url={site.url}", "-a", "out=out", "-o", "items.jsonl"]
    runs.run(command, cwd=tmp_path)
    assert len(runs.Run(tmp_path, 0).lines("items.jsonl")) == 30


def test_pages_that_are_really_alike_cost_two_probes(serve, quick_crawl):
    site = serve({"/": "Wares" + links(*(f"/{number}" for number in range(100))), "/*": lambda hit: hit.target})
    assert len(quick_crawl(site).sitemap) == len(site.requested) == 101
    assert len(site.probes) == 2


def test_a_sound_site_is_not_probed(serve, quick_crawl):
    site = serve(Tree(60).pages | {"/58": Reply(status=404), "/59": redirect("/1")})
    assert (quick_crawl(site).found("broken"), site.probes) == ([site / "58"], [])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_any_weather_ends_in_the_known_graph_or_in_exit_3(serve, tmp_path, seed):
    rng, tree = random.Random(seed), Tree(150, width=random.Random(seed).choice([2, 6]))
    for after in rng.sample(range(10, 140), 4):
        tree.spell(after, rng.choice(list(WEATHERS.values())), rng.choice([0.5, 0.8, 2.5]))
    club, out = Club(serve), tmp_path / "out"
    club.page, club.site.pages["/robots.txt"] = tree.answer, tree.answer
    options = {"url": club.url, "out": out, "resume": True, "retry_delay": 0.02, "outage_wait": 1.5}
    if seed % 2:
        club.expires_at = sorted(rng.sample(range(10, 200), 3))
        options |= club.login
    else:
        club.refusal = tree.answer
    for kill_after in sorted(rng.sample(range(5, 140), 2)):
        process = runs.start(runs.scrapy_command(options))
        runs.wait_until(lambda: tree.answered >= kill_after or process.poll() is not None)  # noqa: B023
        process.kill()
        process.communicate()
    for _ in range(20):
        if crawlkit.crawl(**options).exit_code != 3:
            break
    run = runs.Run(out, 0)
    assert tree.is_whole(run) and run.summary["exit_code"] == 0
    assert query(run, "SELECT count(*) FROM urls WHERE fate != 'fetched'") == [(0,)]
