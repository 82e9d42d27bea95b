"""With credentials, nothing that looks as if it changes something is requested."""

import pytest

from crawlkit.auth.action_signs import acts, pattern_of
from tests.support.site import Reply, links, redirect

ACTING = """/logout /Account/LogOff /users/sign_out /logout.php /logout.html /index.php?title=Special:UserLogout
/index.php?route=account/logout /?task=user.logout /?logout /abmelden /logout;jsessionid=1 /%6Cogout /posts/3/delete
/posts/delete/3/ /Delete.aspx?id=3 /delete_user.php /deletePost/3 /comment-delete?id=a /orders/3/cancel /vote?id=3
/a?do=Remove /a?action=trashcomment /a?action=bulk-approve /a?cmd=reset /a?x=1;y=delete /a?delete=3 /?add-to-cart=7
/a?remove_item=x /a?_wpnonce=5f2c1d9e0a /a?csrfToken=abcdef12 /a?sesskey=abcdef12 /inbox/mark-all-read
/a?0123456789abcdef0123456789abcdef=1 /#/posts/3/delete /#!logout
/post.php?post=3&action=edit /post-new.php /?action=markpatrolled"""
READING = """/ /guide/delete-a-file /blog/why-we-removed-logout-buttons /help/how-to-log-out /wiki/Delete_key
/sql/delete.html /icons/delete.png /js/logout.js?v=3 /questions/123/delete-file /archive/ /2024/archive /archive?page=2
/docs/reset /deleted-items /?q=how+to+delete /?action=view&post=3 /?post_status=draft /?page_token=abcdef12
/?author=annabel /?token= /auth?client_id=a&redirect_uri=b&nonce=abcdef12 /#/guide/deleting /posts/3/edit
/edit.php /whats-new /?mode=markdown /font.ttf?0123456789abcdef0123456789abcdef /js/editor.json"""


@pytest.mark.parametrize(("targets", "expected"), [(ACTING, True), (READING, False)], ids=["acting", "reading"])
def test_the_rule(targets, expected):
    assert [target for target in targets.split() if acts("http://site.test" + target) != expected] == []


def test_a_pattern_shows_the_action_and_no_token():
    url = "http://site.test/posts/31/edit.php?action=trash&post=31&_wpnonce=5f2c1d9e0a"
    assert pattern_of(url) == "/posts/*/edit.php?action=trash&post=*&_wpnonce=*"


MARKUP = """<a href="/m1" data-method="delete">x</a> <a href="/m2" data-turbo-method="POST">x</a>
<a href="/m3" hx-delete="/m3">x</a> <a href="/m4" onclick="form.submit(); return false">x</a>
<a href="/c1" data-confirm="Sure?">x</a> <a href="/c2" onclick="return confirm('Sure?')">x</a> <a href="/c2">x</a>
<a href="/t1">Sign out</a> <a href="/t2?id=3">Delete</a> <img src="/pixel?action=delete">
<a href="/posts/3" data-method="delete" data-confirm="Sure?">Destroy</a> <a href="/posts/3">Show</a>
<a href="/get" data-method="get">x</a> <a href="/guide/deleting">Delete</a>"""
PAGES = {
    "/": MARKUP + links("/logout", "/moved", "/allowed/delete", "/later"),
    "/moved": redirect("/posts/4/delete"),
    "/later": links("/c1"),
    "/sitemap.xml": "<sitemapindex><sitemap><loc>/signout</loc></sitemap><sitemap><loc>/s.xml</loc></sitemap>"
    "</sitemapindex>",
    "/s.xml": lambda hit: f"<urlset><url><loc>http://{hit.headers['Host']}/posts/5/delete</loc></url></urlset>",
    "/*": Reply("A page"),
}
SAFE = ["/", "/allowed/delete", "/get", "/guide/deleting", "/later", "/moved", "/posts/3", "/s.xml", "/sitemap.xml"]


def test_links_redirects_entries_and_assets_are_skipped(serve, quick_crawl):
    site = serve(PAGES)
    run = quick_crawl(
        site, auth="ann:pw", visit="/**?*", allow_actions="/allowed/", sitemap_sources=site / "sitemap.xml"
    )
    assert sorted(set(site.requested)) == SAFE
    assert (run.code, run.summary["unchecked_counts"]) == (0, {"action": 12})
    [notice] = run.summary["notices"]
    assert "/posts/*/delete (2)" in notice and "allow_actions" in notice


@pytest.mark.parametrize("options", [{}, {"headers": {"Accept-Language": "de"}}])
def test_without_credentials_every_link_is_followed(serve, quick_crawl, options):
    site = serve(PAGES)
    quick_crawl(site, **options)
    assert {"/logout", "/m1", "/c1", "/t1", "/posts/4/delete"} <= set(site.requested)


def test_no_middleware_is_needed(serve, crawl):
    site = serve({"/": links("/logout", "/a") + '<a href="/m" data-method="delete">x</a>', "/*": "A page"})
    names = ("UniquenessMiddleware", "RelativityMiddleware", "FilterGroupMiddleware")
    settings = {
        "SPIDER_MIDDLEWARES": {f"crawlkit.spidermiddlewares.{name}": None for name in names},
        "DOWNLOADER_MIDDLEWARES": {"crawlkit.downloadermiddlewares.credentials.CredentialsMiddleware": None},
    }
    crawl(site, auth="ann:pw", read_only=True, settings=settings)
    assert set(site.requested) == {"/", "/a"}


def test_a_confirmation_is_remembered_on_resume(serve, quick_crawl):
    site = serve({"/": '<a href="/c" data-confirm="Sure?">x</a>' + links("/a"), "/a": links("/c")})
    assert quick_crawl(site, auth="ann:pw").code == 3
    assert quick_crawl(site, auth="ann:pw", read_only=True, resume=True).summary["unchecked_counts"] == {"action": 1}
    assert "/c" not in site.requested


def test_only_a_url_that_was_typed_is_exempt(serve, quick_crawl, tmp_path):
    site = serve({"/*": "A page"})
    (file := tmp_path / "urls.txt").write_text(f"{site.url}/a\n{site.url}/logout\n")
    run = quick_crawl(site / "?token=abcdef", urls_file=file, cookies="sid=1")
    assert (site.requested, run.summary["unchecked_counts"]) == (["/?token=abcdef", "/a"], {"action": 1})
