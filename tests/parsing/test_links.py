"""Which links a page holds, as a browser would find them."""

import pytest

from crawlkit.parsing import trees
from crawlkit.parsing.reader import Reader, Received
from crawlkit.parsing.tags import TagSet
from crawlkit.urls.link import ASSET, CLICKABLE, EXEMPT, IN_ASIDE, IN_FOOTER, IN_HEADER, IN_NAV, LOADED

PAGE = "http://h.test/dir/page"


def scan(body, tags="all", content_type="text/html", headers=None, **more):
    fields = {b"Content-Type": [content_type.encode()]} if content_type else {}
    fields |= {name.title().encode(): [value.encode()] for name, value in (headers or {}).items()}
    reader = Reader(TagSet.parse(tags.split(",")), **more)
    return reader.scan(Received(PAGE, 200, fields, body.encode() if isinstance(body, str) else body))


def written(*args, **more):
    return [link.written for link in scan(*args, **more).document.links]


@pytest.mark.parametrize(
    ("html", "links"),
    [
        ("<A HREF=one>x</A><map><area href='two'></map><a name=none>", ["one", "two"]),
        ('<a href="">self</a><a href>self</a><img src=""><script src=" "></script><link href="">', ["", ""]),
        ("<frameset><frame src=left longdesc=about></frameset>", ["left", "about"]),
        ("<head><noscript><link rel=stylesheet href=n.css><img src=pixel></noscript></head>", ["n.css", "pixel"]),
        ("<template><a href=no></a></template><!-- <a href=no> --><script>'<a href=no>'</script>", []),
        ("<textarea><a href=no></textarea><xmp><a href=no></xmp><title><a href=no></title>", []),
        ("<iframe srcdoc='<a href=in>x</a><a href=#own>y</a><img src=pic>'></iframe>", ["in", "pic"]),
        (
            '<svg><a xlink:href="old"/><image href="pic"/><use href="set.svg#i"/><use href="#i"/></svg>',
            ["old", "pic", "set.svg#i"],
        ),
        ('<img srcset="a,1.png 1x,b.png (x, y) 2x , c.png,, d.png">', ["a,1.png", "b.png", "c.png", "d.png"]),
        ('<link rel=preload imagesrcset="s.png 1x, l.png 2x">', ["s.png", "l.png"]),
        ("<link rel='dns-prefetch' href=//no><link rel='preconnect stylesheet' href=yes>", ["yes"]),
        ("<link rel=alternate hreflang=fr href=fr><meta property=og:image content=og.png>", ["fr", "og.png"]),
        ("<q cite=who></q><body background=bg.gif><video src=v poster=p></video>", ["bg.gif", "who", "v", "p"]),
        ("<form action=no><button formaction=no></button></form><a href=yes ping=no></a><img data-src=no>", ["yes"]),
        ("<p style='background:URL(a.png);fill:url(#gradient)'><a href=b style='cursor:url(c)'>", ["a.png", "b", "c"]),
        ("<style>@import 'a.css'; /* url(no) */ p{background:image-set('b.png' 1x)}</style>", ["a.css", "b.png"]),
        ("<meta http-equiv=REFRESH content='2,URL = \"to\" trailing'>", ["to"]),
        ("<meta http-equiv=refresh content='5'><meta http-equiv=refresh content='soon; url=no'>", []),
        ("<a href='?a=1&copy=2&amp;b=3'>", ["?a=1&copy=2&b=3"]),
        ("<p>cut off in <meta", []),
    ],
)
def test_all_tags(html, links):
    assert written(html) == links


@pytest.mark.parametrize(
    ("tags", "links"),
    [
        ("links", ["canon", "page", "frame"]),
        ("img:data-src", ["lazy"]),
        ("links,form:action,a:ping", ["canon", "page", "p1", "p2", "frame", "send"]),
        ("*:src", ["frame", "pic"]),
    ],
)
def test_tag_sets_mix(tags, links):
    html = """<link rel=canonical href=canon><link rel=stylesheet href=css><a href=page ping="p1 p2"></a>
              <iframe src=frame></iframe><img src=pic data-src=lazy><form action=send></form>"""
    assert written(html, tags) == links


@pytest.mark.parametrize(
    ("css", "links"),
    [
        ('@import url("a.css") supports(background: url(no)); @IMPORT "b.css" print;', ["a.css", "b.css"]),
        ("@namespace svg url(http://www.w3.org/2000/svg); @supports (mask: url(no)) { p { mask: url(m) } }", ["m"]),
        ('@font-face { src: local("No"), url(f.woff2) format("woff2") } p::after { content: "url(no)" }', ["f.woff2"]),
        (
            'p { background: -webkit-image-set(url(a) 1x, "b" type("image/png")); cursor: url(c\\ d) }',
            ["a", "b", "c d"],
        ),
        ("p { background: url() } " + "{" * 5000 + "url(deep)", ["deep"]),
        ("p { background: url(/half\\d800 pair) }", ["/half\ufffdpair"]),
        (f"p {{ z-index: {'9' * 5000}; background: url(a) }}", ["a"]),
    ],
    ids=range(7),
)
def test_stylesheets(css, links):
    assert written(css, content_type="text/css") == links
    assert written(css, "links", content_type="text/css") == []


def test_xhtml_may_close_any_element_in_its_start_tag():
    xhtml = '<html><head><script src="s.js"/><title/></head><body><![CDATA[<a href="no">]]><a href="yes"/></body>'
    assert written(xhtml, content_type="application/xhtml+xml") == ["s.js", "yes"]


@pytest.mark.parametrize(("body", "links"), [("\n<!DOCTYPE html><a href=x>", ["x"]), ("see <a href=x>", [])])
def test_a_body_with_no_type_is_sniffed(body, links):
    assert written(body, content_type=None) == links


def test_only_what_a_person_can_follow_is_clickable_and_only_what_a_browser_fetches_is_loaded():
    html = "<link rel=icon href=i><link rel=author href=w><a href=a></a><iframe src=f></iframe><del cite=c></del>"
    flags = {link.written: link.flags for link in scan(html).document.links}
    assert flags == {"i": LOADED | ASSET, "w": 0, "a": CLICKABLE, "f": CLICKABLE | LOADED, "c": 0}


def test_text_falls_back_on_what_a_screen_reader_would_say():
    html = f"""<a href=1>  two
        <b>words</b></a> <a href=2><img alt="Logo"></a> <a href=3 aria-label=Close></a> <a href=4>{"x" * 300}</a>"""
    assert [link.text for link in scan(html, "links").document.links] == ["two words", "Logo", "Close", "x" * 200]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_link_has_its_own_line(newline):
    lines = [
        '<!-- <a href="/x"> --><script>show(\'<a href="/x">\')</script>',
        '<a data-href="/x" id="/x">the word href</a>',
        "<a href='/x'>3</a>",
        '<A HREF = "/x">4</A> <a href="/q?a=1&amp;b=é">4</a>',
        "<a class=long",
        "   href=/x>6</a>",
        "<style>p { color: red }",
        'q { background: url(/x) }</style><a href="&#47;x">8</a>',
        '<table><tr><td><a href="/cell">9</a></td></tr>',
        '<a href="/misplaced">10</a></table>',
        '<img srcset="/s 1x, /l 2x">',
    ]
    found = [(link.written, link.line) for link in scan(newline.join(lines)).document.links]
    assert sorted(found, key=lambda pair: pair[1]) == [
        *[("/x", 3), ("/x", 4), ("/q?a=1&b=é", 4), ("/x", 6), ("/x", 8), ("/x", 8)],
        *[("/cell", 9), ("/misplaced", 10), ("/s", 11), ("/l", 11)],
    ]


def test_a_column_is_where_the_attribute_or_the_css_url_begins():
    html = 'é<a href=a>x</a><img alt="" src=b><style>p{top:url(c)}\nq{top:url(d)}</style><iframe srcdoc="<a href=e>">'
    assert [(link.line, link.column) for link in scan(html).document.links] == [
        (1, 5),
        (1, 29),
        (1, 48),
        (2, 7),
        (2, 30),
    ]
    assert scan("p{top:url(a)}", content_type="text/css").document.links[0].column == 7


@pytest.mark.parametrize("padding", [0, 600_000], ids=["small", "large"])
def test_declarative_shadow_roots_hold_links_but_no_anchors(padding):
    html = f"""<p>{"é" * padding}<div id=host><template shadowrootmode=open><title>No</title><a href=open id=in>x</a>
        <template id=inner><a href=no></a></template></template></div>
        <x-y><template shadowrootmode="CLOSED"><a href=closed>y</a></template></x-y>
        <template id=inert shadowrootmode=other><p><template shadowrootmode=open><a href=no></template></template>"""
    document = scan(html, facts={"anchors"}).document
    assert [(link.written, link.line) for link in document.links] == [("open", 1), ("closed", 3)]
    assert (document.title, document.anchors) == (None, ["host", "inert"])


def test_a_link_knows_the_regions_that_it_is_in():
    html = """<header><nav><nav><a href=menu></a></nav></nav></header><div role=complementary><a href=side></a></div>
        <article><footer><a href=byline></a></footer></article><footer><a href=legal rel=license></a></footer>
        <a href=own data-proofer-ignore></a><div data-crawlkit-ignore><p><a href=within></a></div>"""
    assert {link.written: link.flags & ~CLICKABLE for link in scan(html).document.links} == {
        "menu": IN_HEADER | IN_NAV,
        "side": IN_ASIDE,
        "byline": 0,
        "legal": IN_FOOTER,
        "own": EXEMPT,
        "within": EXEMPT,
    }


def test_markup_that_would_take_the_parser_too_long_is_refused(monkeypatch):
    monkeypatch.setattr(trees, "_SPARE_SECONDS", 0)
    with pytest.raises(ValueError, match="too many unclosed elements"):
        scan("".join(f"<font color={number}><a href=x>y</a>" for number in range(100_000)))


@pytest.mark.parametrize("opener", ["<div>", "<ul><li>", "<div><b></b>"])
def test_links_are_found_however_deep_the_markup(opener):
    html = f"<title>T</title><a href=top id=one></a>{opener * 30_000}<!-- <a href=no> -->\n<a href=end id=last>x"
    document = scan(html, facts={"anchors"}).document
    assert [(link.written, link.line) for link in document.links] == [("top", 1), ("end", 2)]
    assert (document.title, document.anchors) == ("T", ["one", "last"])


@pytest.mark.parametrize(
    ("html", "options", "base"),
    [
        ("<base target=_top><base href=one/><base href=two/>", {}, "http://h.test/dir/one/"),
        ("<base href=one/><base href=two/>", {"last_base": True}, "http://h.test/dir/two/"),
        ("<base href='http://[x'>", {}, PAGE),
        ("<base href='javascript:0'>", {}, PAGE),
        ("<base href=no/><html data-root=/r/>", {"base_tag": ("html", "data-root")}, "http://h.test/r/"),
        ("<base href=t/>", {"base_headers": (b"Content-Base", b"Content-Location")}, "http://h.test/l/b/t/"),
        ("", {"base_headers": (b"Content-Location",)}, "http://h.test/l/x"),
    ],
)
def test_the_base(html, options, base):
    assert scan(html, headers={"Content-Base": "b/", "Content-Location": "/l/x"}, **options).base == base


def test_links_in_headers_ignore_the_base_element():
    headers = {"Refresh": "0; url=next", "Link": '<a,b>; rel=preload; title="x, <no>", <true>; REL="Canonical"'}
    document = scan("<base href=/elsewhere/>", "links", headers=headers).document
    assert [link.url for link in document.links] == ["http://h.test/dir/true", "http://h.test/dir/next"]
    assert document.canonical == "http://h.test/dir/true"


@pytest.mark.parametrize(
    ("meta", "header", "noindex", "nofollow"),
    [
        ("<meta name=Robots content='NONE'>", "", True, True),
        ("<meta name=crawlkit content='noindex nofollow'>", "", True, True),
        ("<meta name=otherbot content=noindex>", "", False, False),
        ("<meta name=robots content='max-image-preview: none, max-snippet:0'>", "", False, False),
        ("", "otherbot: noindex, nofollow", False, False),
        ("<meta name=Googlebot content='noindex, nofollow'>", "", True, False),
        ("<meta name=googlebot-news content=noindex>", "", False, False),
        ("", "bingbot: none", True, False),
        ("", "otherbot: noindex, CrawlKit: nofollow", False, True),
        ("", "unavailable_after: Fri, 25 Jun 2010 15:00:00 PST, noindex", True, False),
    ],
)
def test_robots_directives(meta, header, noindex, nofollow):
    document = scan(f"{meta}<a href=x>", headers={"X-Robots-Tag": header}).document
    assert (document.noindex, document.links[0].nofollow) == (noindex, nofollow)


def test_facts_about_the_page():
    html = "<svg><title>Icon</title></svg><title> A\n title </title><meta name=Description content=d>"
    html += "<h1>a <i>b</i></h1><h1>c"
    document = scan(html).document
    assert (document.title, document.description, document.h1) == ("A title", "d", "a b")
