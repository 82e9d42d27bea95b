"""`login` and `cookies_file`."""

import json
import time

import pytest

from crawlkit import OptionError
from crawlkit.auth.cookies_file import read_cookies_file
from tests.auth.club import PASSWORD, Club, is_whole
from tests.support.site import Reply, links, redirect


def holds_a_secret(folder):
    written = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert b"/p29" in written
    return b"s3cret" in written or b"sid=secret" in written


def test_another_handler_signs_in_and_no_secret_is_written(serve, crawl, tmp_path):
    club = Club(serve)
    settings = {"LOG_LEVEL": "DEBUG", "LOG_FILE": tmp_path / "log", "COOKIES_DEBUG": True}
    settings |= {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": tmp_path / "cache"}
    settings |= {"DOWNLOAD_HANDLERS": {"http": "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"}}
    options = club.login | {"login": "user=ann\npass=env:PW"}
    run = crawl(club, logs="all", settings=settings, env={"PW": PASSWORD}, **options)
    assert is_whole(run, club) and club.sign_ins == 1
    assert not holds_a_secret(tmp_path) and "s3cret" not in run.output


def test_resume_signs_in_again_and_other_sites_get_no_cookie(serve, quick_crawl):
    other = serve({"/": "Another port is another site"})
    club = Club(serve, menu=links(other.url))
    club.expires_at = [15]
    form = club.site.pages["/login"]
    club.site.pages["/login"] = [form, form, Reply(status=404)]
    assert quick_crawl(club, check_external=True, **club.login).summary["finish_reason"] == "session_lost"
    club.site.pages["/login"] = form
    with pytest.raises(OptionError, match=r"login: .* give it again"):
        quick_crawl(club, resume=True)
    assert is_whole(quick_crawl(club, resume=True, login=club.login["login"]), club)
    assert other.page_hits and not any(hit.headers["Cookie"] for hit in other.hits)


POST = '<form method="post"><input name="user"><input type="password" name="pass"></form>'


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([POST], "the form came back"),
        ([POST, Reply("No", 401)], "the site answered HTTP 401"),
        ([POST, Reply(status=503)], "the site answered HTTP 503"),
        ([POST, "Wrong password"], "the site set no cookie"),
        ([POST, redirect("/login/code", 302, **{"Set-Cookie": "a=1"})], "second step"),
        ([POST.replace('"pass"', '"pwd"')], "its forms have: user, pwd"),
        ([POST.replace("post", "get")], "is not sent by POST"),
        (["<script></script>"], "has no form"),
        ([Reply(status=404)], "answered HTTP 404"),
        ([Reply(fault="drop")], "gave no answer"),
    ],
)
def test_a_failure_comes_before_any_crawl(serve, quick_crawl, answers, message):
    site = serve({"/login": answers, "/login/code": "Enter the code", "/": "Home"})
    run = quick_crawl(site, login_url=site / "login", login={"user": "ann", "pass": PASSWORD})
    assert run.code == 3 and "/" not in site.requested
    assert sum(hit.method == "POST" for hit in site.hits) <= 1
    assert message in run.summary["failure"]


def test_login_needs_its_url(serve, quick_crawl):
    with pytest.raises(OptionError, match="login_url"):
        quick_crawl(serve({}), login="user=ann")


def test_cookies_file_renews_its_session_through_single_sign_on(serve, quick_crawl, tmp_path):
    def sign_on(hit):
        club.sessions.add("sid=renewed")
        return redirect(club.site / "back", 302) if hit.headers["Cookie"] == "sso=1" else "Who are you?"

    service = serve({"/login": sign_on, "/linked": "A page"}, host="127.0.0.2")
    club = Club(serve, menu=links(service / "linked"), refusal=lambda hit: redirect(service / "login", 302))
    club.site.pages["/back"] = redirect("/", 302, **{"Set-Cookie": "sid=renewed"})
    club.expires_at = [15]
    cookies = [
        {"name": "sid", "value": "old", "domain": "127.0.0.1"},
        {"name": "sso", "value": "1", "domain": "127.0.0.2"},
    ]
    (file := tmp_path / "state.json").write_text(json.dumps({"cookies": cookies, "origins": []}))
    assert is_whole(quick_crawl(club, cookies_file=file, read_only=True, check_external=True), club)
    assert [hit.headers["Cookie"] for hit in service.hits if hit.target == "/linked"] == [None]


def test_cookies_file_with_nothing_for_the_site(serve, quick_crawl, tmp_path):
    club, file = Club(serve), tmp_path / "cookies.txt"
    file.write_text(
        f"127.0.0.1\tFALSE\t/\tFALSE\t{time.time() - 9:.0f}\tsid\tgiven\n.a.test\tTRUE\t/\tFALSE\t0\ta\tb\n"
    )
    assert (quick_crawl(club, cookies_file=file).code, club.site.hits) == (3, [])
    file.write_text("#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\tgiven\n")
    assert is_whole(quick_crawl(club, cookies_file=file, read_only=True), club)


NETSCAPE = (
    "# Netscape HTTP Cookie File\n\n#HttpOnly_.a.test\tTRUE\t/\tTRUE\t0\tsid\tx y\nb.test\tFALSE\t/p\tFALSE\t5\te\t\n"
)
ENTRIES = [
    {"name": "sid", "value": "x y", "domain": ".a.test", "path": "/", "expires": 0, "secure": True},
    {"name": "e", "value": "", "domain": "b.test", "path": "/p", "expirationDate": 5},
]


@pytest.mark.parametrize(
    "content",
    [
        NETSCAPE.encode(),
        NETSCAPE.replace("\n", "\r\n").encode("utf-16"),
        NETSCAPE.replace("\t", "    ").lower().encode("utf-8-sig"),
        json.dumps({"cookies": ENTRIES}).encode(),
        json.dumps(ENTRIES).encode("utf-8-sig"),
    ],
)
def test_cookie_files_as_they_are_saved(tmp_path, content):
    (file := tmp_path / "cookies").write_bytes(content)
    assert [tuple(vars(cookie).values()) for cookie in read_cookies_file(file)] == [
        ("sid", "x y", "a.test", True, "/", True, 0),
        ("e", "", "b.test", False, "/p", False, 5),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no cookie"),
        ("\nsid=s3cret", "line 2 .* is no cookie"),
        ('{"cookies": [{"value": "s3cret"', "not valid JSON"),
        ('{"cookies": [{"value": "s3cret"}]}', 'cookie 1 .* needs a "name"'),
        ('[{"name": "a", "value": "s3cret\\n", "domain": "a"}]', "control character"),
    ],
)
def test_a_bad_cookie_file_is_named_and_not_quoted(serve, quick_crawl, tmp_path, content, message):
    (file := tmp_path / "cookies").write_text(content)
    with pytest.raises(OptionError, match=f"cookies_file: .*{message}") as error:
        quick_crawl(serve({}), cookies_file=file)
    assert "s3cret" not in str(error.value)
