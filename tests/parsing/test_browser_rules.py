"""What a browser or a search engine does with a link, as far as the page itself decides it."""

import pytest

from crawlkit.parsing.reader import Reader, Received
from crawlkit.parsing.tags import TagSet
from crawlkit.urls.anchors import is_missing
from crawlkit.urls.link import ASSET, CLICKABLE, NO_REFERRER, REFRESH
from crawlkit.urls.scope import Scope
from tests.parsing.test_links import scan, written

UPGRADE = "default-src *; Upgrade-Insecure-Requests"


def flagged(flag, *args, **more):
    return [link.written for link in scan(*args, **more).document.links if link.flags & flag]


def test_what_no_visitor_loads_is_no_link():
    html = """<link rel=pingback href=no><link rel=shortlink href=no><link rel=webmention href=no>
        <link rel=EditURI href=no><link rel="https://api.w.org/" href=no><link rel=alternate href=feed>
        <a rel=shortlink href=short>x</a><a href="/cdn-cgi/l/email-protection#1078">mail</a>"""
    assert written(html) == ["feed", "short"]


def test_only_images_scripts_and_stylesheets_are_assets():
    html = """<link rel=stylesheet href=css><link rel=preload as=font href=font><link rel=prefetch href=page>
        <script src=js></script><script type=text/template src=page></script><img src=img><iframe src=page></iframe>
        <object data=page></object><video><source type=video/youtube src=page></video><p style="top:url(bg)">"""
    assert flagged(ASSET, html) == ["css", "font", "js", "img", "bg"]


def test_an_import_map_names_modules():
    html = """<script type=importmap>{"imports": {"a": "./a.js", "lib/": "/lib/", "b": "bare", "c": null},
        "scopes": {"/s/": {"a": "https://cdn.test/a.js"}}, "integrity": {"/no.js": "sha384-x"}}</script>"""
    found = [(link.written, link.line, link.column) for link in scan(html).document.links]
    assert found == [("./a.js", 1, 43), ("https://cdn.test/a.js", 2, 34)]
    assert written(html, "links") == []


@pytest.mark.parametrize("text", ["", "[1]", '{"imports": 1, "scopes": {"a": []}}', "[" * 5000], ids=range(4))
def test_a_bad_import_map_names_none(text):
    assert written(f"<script type=importmap>{text}</script>") == []


@pytest.mark.parametrize(
    ("html", "header", "target"),
    [
        ("<meta http-equiv=refresh content='0.5;url=to'>", None, "to"),
        ("<meta http-equiv=refresh content='0;url=meta'>", "00; header", "header"),
        ("<meta http-equiv=refresh content='0;url=meta'>", "30", None),
        ("<meta http-equiv=refresh content='1;url=to'>", None, None),
        ("<meta http-equiv=refresh content=9><meta http-equiv=refresh content='0;url=to'>", None, None),
        ("<noscript><meta http-equiv=refresh content='0;url=/no-js'></noscript>", None, None),
        ("<iframe srcdoc=\"<meta http-equiv=refresh content='0;url=to'>\"></iframe>", None, None),
        ("<meta http-equiv=refresh content='0;url=page#here'>", None, None),
        ("<meta http-equiv=refresh content='0;url=app://open'>", None, None),
    ],
)
def test_an_instant_refresh_is_one_that_takes_every_visitor_elsewhere(html, header, target):
    document = scan(html, headers=header and {"Refresh": header}).document
    targets = [link.written for link in document.links if link.flags & REFRESH]
    assert (targets if document.refreshes else None) == (target and [target])


def test_translations_and_next_pages_count_as_clickable():
    html = "<link rel=alternate hreflang=fr href=fr><link rel=next href=2><link rel=alternate href=feed>"
    headers = {"Link": '<de>; rel="alternate"; hreflang="de", <s.css>; rel=preload'}
    assert flagged(CLICKABLE, html, "links", headers=headers) == ["fr", "2", "de"]


def test_a_canonical_in_the_body_is_ignored():
    document = scan("<title>T</title><p>Text<link rel=canonical href=/other>", "links").document
    assert (document.canonical, document.links) == (None, [])


@pytest.mark.parametrize(
    ("page", "meta", "header", "expected"),
    [
        ("https://h.test/", "", UPGRADE, ["https://cdn.test/i", "https://h.test/a#x", "http://other.test/", "r"]),
        (
            "http://h.test/",
            UPGRADE,
            "",
            ["https://cdn.test/i", "https://h.test/a#x", "http://other.test/", "https://h.test/r"],
        ),
        ("http://localhost/", UPGRADE, "", ["https://cdn.test/i", "http://h.test/a#x", "http://other.test/", "r"]),
        (
            "https://h.test/",
            "",
            "img-src /upgrade-insecure-requests",
            ["http://cdn.test/i", "http://h.test/a#x", "http://other.test/", "r"],
        ),
    ],
)
def test_upgrade_insecure_requests(page, meta, header, expected):
    html = f"""<meta http-equiv=Content-Security-Policy content="{meta}"><img src=http://cdn.test/i>
        <a href=http://h.test/a#x></a><a href=http://other.test/></a><img src=r>"""
    headers = {b"Content-Type": [b"text/html"], b"Content-Security-Policy": [header.encode()]}
    links = Reader(TagSet.parse(["all"])).scan(Received(page, 200, headers, html.encode())).document.links
    assert [link.url for link in links] == expected


def test_a_nonce_in_the_policy_does_not_make_a_page_look_changed():
    digests = [
        Reader(TagSet()).header_digest({b"Content-Security-Policy": [policy]})
        for policy in (b"script-src 'nonce-1'", b"script-src 'nonce-2'", UPGRADE.encode())
    ]
    assert digests[0] == digests[1] != digests[2]


def test_a_page_or_a_link_may_hide_the_referrer():
    html = "<a href=a></a><a href=b rel=noreferrer></a><img src=c referrerpolicy=no-referrer>"
    assert flagged(NO_REFERRER, html) == ["b", "c"]
    assert flagged(NO_REFERRER, f"<meta name=referrer content=no-referrer>{html}") == ["a", "b", "c"]
    assert flagged(NO_REFERRER, html, headers={"Referrer-Policy": "same-origin"}) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("fragment", "missing"),
    [
        *[(fragment, False) for fragment in ("L1-L3", "L1-3", "L1C5-L3C2", "7-9")],
        *[(fragment, True) for fragment in ("L1-L4", "L4", "L1-", "step-1-3", "7-8")],
    ],
)
def test_a_range_of_lines_needs_both_its_ends(fragment, missing):
    assert is_missing(fragment, {"L1", "L3", "7", "9", "step-1", "step-3"}) is missing


@pytest.mark.parametrize(
    ("start", "end", "inside"),
    [
        ("/docs", None, ["/docs", "/docs?q", "/docs/a"]),
        ("/docs", "/docs/", ["/docs/a"]),
        ("/v1.2", None, []),
        ("/docs.html", None, ["/docs", "/docs?q", "/docs/a", "/docs-old", "/"]),
        ("/", "/docs", ["/docs", "/docs?q", "/docs/a", "/docs-old", "/"]),
    ],
)
def test_stay_under_takes_a_typed_section_for_a_folder(start, end, inside):
    site = "http://h.test"
    scope = Scope([site + start], stay_under=True, moved=end and {site + start: site + end})
    assert [path for path in ("/docs", "/docs?q", "/docs/a", "/docs-old", "/") if site + path in scope] == inside
