"""A session that ends in the middle of a crawl."""

import pytest

from tests.signed_in.club import FORM, Club, is_whole
from tests.support.site import Reply, links, redirect

SIGN_OUT = '<a href="/logout">Leave</a>'
REFUSALS = {
    "redirect": lambda hit: redirect("/login", 302),
    "elsewhere": lambda hit: redirect("/door", 302),
    "403": lambda hit: Reply("No", 403),
    "404": lambda hit: Reply("Not found", 404),
    "form": lambda hit: FORM,
    "refresh": lambda hit: '<meta http-equiv="refresh" content="0; url=/login">',
}


@pytest.mark.parametrize("refusal", REFUSALS)
def test_it_stops_and_resumes_with_fresh_cookies(serve, quick_crawl, refusal):
    club = Club(serve, refusal=REFUSALS[refusal])
    club.expires_at = [12]
    run = quick_crawl(club, cookies="sid=given")
    assert (run.code, run.summary["finish_reason"], run.findings) == (3, "session_lost", [])
    assert run.summary["pending"] > 5
    assert quick_crawl(club, cookies="sid=given", resume=True).code == 3
    club.sessions.add("sid=fresh")
    assert is_whole(quick_crawl(club, cookies="sid=fresh", resume=True), club)


def test_pages_that_turn_into_a_visitors_are_asked_again(serve, quick_crawl):
    club = Club(serve, menu=SIGN_OUT, refusal=lambda hit: "Only members see the links")
    club.expires_at = [12]
    assert is_whole(quick_crawl(club, **club.login), club)
    assert club.sign_ins == 2


def test_public_pages_with_no_sign_of_the_session_are_asked_again(serve, quick_crawl):
    club = Club(serve, size=1)
    club.page = lambda hit: {"/": links("/in/a"), "/in/a": links("/bye"), "/news": links("/in/b", "/in/c")}.get(
        hit.target, "A page"
    )
    club.ends_session["/bye"] = links("/news")
    club.refusal = lambda hit: redirect("/login", 302) if "/in/" in hit.target else links("/in/a", "/in/b")
    run = quick_crawl(club, **club.login)
    assert run.code == 0 and {club.site / "in/b", club.site / "in/c"} <= set(run.sitemap)


@pytest.mark.parametrize("answer", [redirect("/login", 302), Reply("Goodbye")], ids=["redirect", "page"])
def test_with_login_the_link_that_ended_it_is_avoided(serve, quick_crawl, answer):
    club = Club(serve, menu=links("/bye"))
    club.ends_session["/bye"] = answer
    run = quick_crawl(club, **club.login)
    assert is_whole(run, club) and club.site / "login" not in run.resources
    assert club.site.counts["/bye"] <= 2 and club.sign_ins <= 3


def test_two_links_that_ended_it_stand_for_their_like(serve, quick_crawl):
    club = Club(serve, menu=links("/bye?from={0}"))
    club.ends_session = {f"/bye?from={number}": redirect("/login", 302) for number in range(30)}
    run = quick_crawl(club, concurrency=2, **club.login)
    assert is_whole(run, club) and run.summary["unchecked_counts"] == {"action": 30}
    assert club.sign_ins < 8


def test_without_login_resume_learns_which_link_ended_it(serve, quick_crawl):
    club = Club(serve, menu=links("/bye"))
    club.ends_session["/bye"] = redirect("/login", 302)
    assert quick_crawl(club, cookies="sid=given").code == 3
    club.sessions |= {"sid=second", "sid=third"}
    run = quick_crawl(club, cookies="sid=second", resume=True)
    assert run.code == 3 and f"{club.url}/bye ends the session, so it is skipped as an action" in run.summary["notices"]
    assert is_whole(quick_crawl(club, cookies="sid=third", resume=True), club)


def test_a_session_that_never_lasts_is_given_up(serve, quick_crawl):
    club = Club(serve)
    club.page = lambda hit: links("/p1") if hit.target == "/" else club.sessions.clear() or redirect("/login", 302)
    assert quick_crawl(club, **club.login).summary["unchecked_counts"] == {"action": 1}
    club = Club(serve)
    club.expires_at = range(6, 1000, 3)
    assert quick_crawl(club, **club.login).code == 3
    assert club.sign_ins <= 7


def test_pages_that_the_account_may_not_see_are_no_lost_session(serve, quick_crawl):
    site = serve({"/": links("/admin", "/old"), "/admin": Reply("No", 403), "/old": redirect("/login"), "/login": FORM})
    run = quick_crawl(site, cookies="sid=given")
    assert (run.code, run.found("unverified"), run.found("redirect")) == (0, [site / "admin"], [site / "old"])
    assert site.counts["/admin"] == 1 and "redirect to a sign-in page" in run.summary["notices"][0]


@pytest.mark.parametrize("path", ["/login?next=/", "/door"])
def test_a_start_url_that_leads_to_a_sign_in_service(serve, quick_crawl, path):
    service = serve({path: FORM + links("/help")}, host="127.0.0.2")
    club = Club(serve, refusal=lambda hit: redirect(service / path, 302))
    run = quick_crawl(club, cookies="sid=stale")
    assert (run.code, run.summary["finish_reason"]) == (3, "sign_in_failed")
    assert "/help" not in service.requested and not run.summary["notices"]
    assert is_whole(quick_crawl(club, cookies="sid=given", resume=True), club)
