"""Credentials, and a host's health, with several workers."""

from base64 import b64encode

import pytest

from crawlkit.errors import OptionError
from tests.auth.club import Club
from tests.frontier.test_health import WEATHERS, Tree
from tests.support.site import Reply, links
from tests.workers.shared.team import count_of, sender, senders, star

KEPT = pytest.mark.parametrize("redis", [{"persistent": True, "password": "redis-secret"}], indirect=True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"login": {"user": "me", "password": "secret"}}, "login"),
        ({"cookies_file": "cookies.txt"}, "cookies_file"),
        ({"auth": "me:secret", "on_page": print}, "needs each page's body"),
        ({"cookies": {"sid": "secret"}, "link_transformers": [lambda found: found]}, "needs each page's body"),
    ],
)
def test_a_crawl_that_would_put_signed_in_pages_in_redis_is_refused(
    serve, team, quick_crawl, tmp_path, monkeypatch, options, cause
):
    site = serve({"/": ""})
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\tsecret\n")
    if "login" in options:
        options = options | {"login_url": site / "login"}
    with pytest.raises(OptionError, match=f"redis_url: a crawl with .*{cause}.* cannot be shared") as raised:
        quick_crawl(site, out=team.out, read_only=True, **options, **team.options)
    assert raised.value.exit_code == 2
    assert (site.hits, team.redis.client.keys(), team.out.exists()) == ([], [], False)


@KEPT
def test_no_credential_reaches_redis_and_no_body_that_was_fetched_with_one(serve, team, quick_crawl):
    text = "<p>for members only"
    pages = {
        "/": Reply(links(*(f"/{kind}{n}" for kind in ("p", "untyped", "renew") for n in range(6))) + text),
        "/p*": Reply(text + "<input type=password>", wait=0.05),
        "/untyped*": Reply("<html>" + text, type=""),
        "/renew*": Reply(text, headers={"Set-Cookie": "sid=cookie-secret; Path=/"}),
    }
    proxy = serve({f"http://site.invalid{path}": reply for path, reply in (pages | team.once_joined()).items()})
    login = {"auth": "user:auth-secret", "cookies": {"sid": "cookie-secret"}}
    logins = {name: f"{name}:proxy-secret" for name in ("lead", "a")}
    through = {name: {"http_proxy": proxy.url.replace("//", f"//{pair}@")} for name, pair in logins.items()}
    [worker] = team.workers("a", env=through["a"], **login)
    options = {"headers": {"X-Key": "header-secret"}, "read_only": True, **login, **team.options}
    run = quick_crawl("http://site.invalid/", env=through["lead"], **options)

    assert (run.code, len(run.resources)) == (0, 19)
    assert count_of("fetched", worker) > 3
    for hit in proxy.hits:
        assert hit.headers["Authorization"] == "Basic " + b64encode(b"user:auth-secret").decode()
        assert hit.headers["Proxy-Authorization"] == "Basic " + b64encode(logins[sender(hit)].encode()).decode()
        assert hit.headers["Cookie"] == "sid=cookie-secret"
    written = team.all_that_redis_saw()
    assert b"http://site.invalid/p" in written and b"text/html" in written
    for secret in ("secret", "members", "Basic ", "uthorization", proxy.url.removeprefix("http://")):
        assert secret.encode() not in written


@KEPT
@pytest.mark.parametrize("header", ["X-Key", "Cookie"])
def test_a_key_that_a_setting_adds_keeps_its_requests_with_the_lead(serve, team, quick_crawl, header):
    site = serve(star(4) | team.once_joined())
    team.workers("a")
    settings = {"DEFAULT_REQUEST_HEADERS": {header: "key=secret"}}
    assert len(quick_crawl(site, settings=settings, **team.options).resources) == 5
    assert senders(site) == {"lead"}
    assert b"secret" not in team.all_that_redis_saw()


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
    site = serve(tree.pages | team.once_joined())
    team.workers("a")
    run = quick_crawl(site, fail_on="all", **team.options)
    assert (run.code, tree.is_whole(run)) == (0, True)
    assert "a" in senders(site)
