"""A session that ends in the middle of a crawl."""

import pytest

from tests.auth.club import FORM, Club, is_whole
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
    run = quick_crawl(club, cookies="sid=given", read_only=True, outage_wait=0.2)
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
    pages = {"/": links("/in/a"), "/in/a": links("/news"), "/news": links("/in/b", "/in/c")}

    def page(hit):
        if hit.target == "/in/a" and club.sign_ins == 1:
            club.sessions.clear()
        return pages.get(hit.target, "A page")

    club.page = page
    club.refusal = lambda hit: redirect("/login", 302) if "/in/" in hit.target else links("/in/a", "/in/b")
    run = quick_crawl(club, **club.login)
    assert run.code == 0 and {club.site / "in/b", club.site / "in/c"} <= set(run.sitemap)


def test_a_page_that_ends_the_session_costs_one_sign_in(serve, quick_crawl):
    club = Club(serve, menu=links("/bye"))
    club.ends_session["/bye"] = Reply("Goodbye")
    assert is_whole(quick_crawl(club, concurrency=1, **club.login), club)
    assert club.sign_ins == 2


def test_a_link_that_ends_the_session_each_time_is_named(serve, quick_crawl):
    club = Club(serve, menu=links("/bye"))
    club.ends_session["/bye"] = redirect("/login", 302)
    run = quick_crawl(club, concurrency=1, **club.login)
    assert (run.code, run.findings) == (3, []) and club.sign_ins <= 6
    assert f"each time that {club.site / 'bye'} was requested" in run.summary["failure"]


def test_a_maintenance_page_is_waited_out_and_the_session_that_it_ended_is_renewed(serve, quick_crawl):
    club = Club(serve, menu=SIGN_OUT)
    pages, usual = club.site.pages, dict(club.site.pages)

    def upgrading(hit):
        if len(club.site.probes) >= 4:
            club.sessions.clear()
            pages.update(usual)
        return "We will be back shortly"

    pages["/p9"] = lambda hit: pages.update(dict.fromkeys(usual, upgrading)) or (pages.pop("/p9") and upgrading(hit))
    assert is_whole(quick_crawl(club, **club.login), club)
    assert club.sign_ins == 2


def test_pages_that_the_account_may_not_see_are_no_lost_session(serve, quick_crawl):
    site = serve({"/": links("/admin", "/old"), "/admin": Reply("No", 403), "/old": redirect("/login"), "/login": FORM})
    run = quick_crawl(site, cookies="sid=given", read_only=True, outage_wait=0.2)
    assert (run.code, run.found("unverified"), run.found("redirect")) == (0, [site / "admin"], [site / "old"])
    assert site.counts["/admin"] == 1 and "redirect to a sign-in page" in run.summary["notices"][0]


@pytest.mark.parametrize("path", ["/login?next=/", "/door"])
def test_a_start_url_that_leads_to_a_sign_in_service(serve, quick_crawl, path):
    service = serve({path: FORM + links("/help")}, host="127.0.0.2")
    club = Club(serve, refusal=lambda hit: redirect(service / path, 302))
    run = quick_crawl(club, cookies="sid=stale", read_only=True)
    assert (run.code, run.summary["finish_reason"]) == (3, "sign_in_failed")
    assert "/help" not in service.requested and not run.summary["notices"]
    assert is_whole(quick_crawl(club, cookies="sid=given", resume=True), club)
