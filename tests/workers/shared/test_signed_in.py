"""Signing in, and a host's health, with several workers."""

import pytest

from tests.auth.club import Club, is_whole
from tests.frontier.test_health import WEATHERS, Tree
from tests.support.site import Reply
from tests.workers.shared.team import count_of, senders

KEPT = pytest.mark.parametrize("redis", [{"persistent": True}], indirect=True)


@KEPT
def test_workers_read_the_pages_of_a_session_that_is_lost_and_never_see_its_cookie(serve, team, quick_crawl):
    club = Club(serve, menu='<a href="/logout">Log out</a><a href="/post/1" data-method="delete">Away</a>')
    club.expires_at, club.refusal, page = [15], lambda hit: '<a href="/login">Log in</a>', club.page

    def renewing(hit):
        """Every page sets the cookie again, and one shows it."""
        cookie, body = hit.headers["Cookie"], page(hit)
        if isinstance(body, Reply):
            return body
        return Reply(body + cookie * (hit.target == "/p7"), headers={"Set-Cookie": cookie}, wait=0.05)

    club.page = renewing
    [worker] = team.workers("a")
    run = quick_crawl(club, **club.login, **team.options)
    assert is_whole(run, club)
    assert club.sign_ins == 2
    assert not {"/logout", "/post/1"} & set(club.site.requested)
    assert count_of("read", worker) > 5
    written = team.all_that_redis_saw()
    assert b"<h1>Page" in written
    assert b"secret" not in written and b"s3cret" not in written


def test_a_session_that_ends_under_a_worker_stops_the_crawl(serve, team, quick_crawl):
    club = Club(serve, size=60, menu='<a href="/logout">Log out</a>')
    club.expires_at, club.refusal, page = [30], lambda hit: '<a href="/login">Log in</a>', club.page
    club.page = lambda hit: Reply(body, wait=0.1) if isinstance(body := page(hit), str) else body
    team.workers("a", cookies={"sid": "given"})
    run = quick_crawl(club, cookies={"sid": "given"}, read_only=True, **team.options)
    assert (run.code, run.summary["finish_reason"]) == (3, "session_lost")
    assert "a" in senders(club.site)
    assert club.site / "login" not in {*run.resources, *run.skipped}  # no visitor's page was stored


@pytest.mark.parametrize("weather", ["reset", pytest.param("503", marks=pytest.mark.slow)])
def test_what_workers_failed_to_fetch_in_an_outage_is_requested_again(serve, team, quick_crawl, weather):
    tree = Tree(60).spell(20, WEATHERS[weather], 0.8)
    site = serve(tree.pages | {"/robots.txt": Reply(wait=0.5)})
    team.workers("a")
    run = quick_crawl(site, fail_on="all", **team.options)
    assert (run.code, tree.is_whole(run)) == (0, True)
    assert "a" in senders(site)
