"""One site with every fault that the audit looks for, each beside a near miss that must pass."""

import json
import random
import sqlite3
from contextlib import closing

import pytest

import crawlkit
from crawlkit.checks.kinds import KINDS
from tests.support.runs import Run
from tests.support.site import Reply, Site, links, redirect

SECURE = {"Content-Security-Policy": "default-src 'self'", "X-Content-Type-Options": "nosniff"}
NOINDEX = '<meta name="robots" content="noindex">'
VIEWPORT = '<meta name="viewport" content="width=device-width">'


def prose(seed, words=210):
    rng = random.Random(seed)
    return " ".join(f"w{rng.randrange(5000)}" for _ in range(words))


def page(name, body="", head="", headers=None, wait=0, **parts):
    """A sound page, but for the parts given."""
    parts = {
        "lang": 'lang="en"',
        "title": f"The page {name}",
        "description": f"About {name}",
        "viewport": VIEWPORT,
        "h1": "<h1>Heading</h1>",
        "text": prose(name),
    } | parts
    html = """<!doctype html><html {lang}><head><title>{title}</title>{viewport}
        <meta name="description" content="{description}">{head}</head>
        <body>{h1}<p>{text}</p>\n{body}</body></html>"""
    return Reply(html.format(head=head, body=body, **parts), headers=headers or {}, wait=wait)


def canonical(*hrefs):
    return "".join(f'<link rel="canonical" href="{href}">' for href in hrefs)


def versions(**hrefs):
    return "".join(f'<link rel="alternate" hreflang="{k.replace("_", "-")}" href="{v}">' for k, v in hrefs.items())


def json_ld(text):
    return f'<script type="application/ld+json">{text}</script>'


def menu(*hrefs):
    return f"<nav>{links(*hrefs)}</nav>"


PAGES = {
    "/ok": {},
    "/hidden": {"head": NOINDEX, "body": links("/via-hidden") + "<img src=/small.png>", "text": "", "h1": ""},
    "/chain": {"head": canonical("/middle")},
    "/middle": {"head": canonical("/ok")},
    "/loop-a": {"head": canonical("/loop-b")},
    "/loop-b": {"head": canonical("/loop-a")},
    "/two": {"head": canonical("/two", "/ok")},
    "/twice": {"head": canonical("/twice", "twice")},
    "/tag-and-header": {"head": canonical("/ok"), "headers": {"Link": "</twice>; rel=canonical"}},
    "/in-body": {"body": canonical("/in-body")},
    "/to-forbidden": {"head": canonical("/private/canonical")},
    "/foreign": {"head": canonical("http://staging.test/foreign")},
    "/blocked": {
        "head": '<link rel="stylesheet" href="/private/a.css"><link rel="icon" href="/private/a.ico">',
        "body": '<script src="/private/a.js"></script><img src="/private/a.png" alt="">' + links("/private/page"),
    },
    "/unlisted": {},
    "/en": {"head": versions(en="SITE/en", zh_Hant_TW="SITE/zh", x_default="SITE/en", es="http://other.test/")},
    "/zh": {
        "headers": {"Link": '<SITE/en>; rel="alternate"; hreflang="en", <SITE/zh>; rel=alternate; hreflang=zh-hant-tw'}
    },
    "/one-way": {"head": versions(fr="SITE/one-way", en="SITE/en")},
    "/not-itself": {"head": versions(en="http://other.test/")},
    "/bad-region": {"head": versions(en_UK="SITE/bad-region")},
    "/bad-language": {"headers": {"Link": "<SITE/bad-language>; rel=alternate; hreflang=jp"}},
    "/to-noindex": {"head": versions(de="SITE/to-noindex", en="SITE/hidden")},
    "/map-nl": {},
    "/map-sv": {},
    "/map-one-way": {},
    "/title-61": {"title": "é" * 61},
    "/title-60": {"title": "é" * 60},
    "/title-10": {"title": "é" * 10},
    "/title-9": {"title": "é" * 9},
    "/no-description": {"description": " "},
    "/same-a": {"description": "Same"},
    "/same-b": {"description": "Same"},
    "/same-as-hidden": {"description": "About /hidden"},
    "/no-h1": {"h1": "<h1> </h1><h2>Heading</h2>"},
    "/logo-h1": {"h1": '<h1><img src="/small.png" alt="Acme"></h1>'},
    "/no-lang": {"lang": 'lang=""'},
    "/no-viewport": {"viewport": ""},
    "/no-alt": {"body": '<img src="/small.png">'},
    "/spared-alt": {"body": '<img src=/small.png alt=""><img src=/small.png role=none><noscript><img></noscript>'},
    "/copy-a": {"text": prose("copy", 400)},
    "/copy-b": {"text": prose("copy", 392) + " with another ending", "body": f"<footer>{prose(1)}</footer>"},
    "/copy-c": {"text": prose("copy", 400).upper()},
    "/copy-canonical": {"text": prose("/ok"), "head": canonical("/ok")},
    "/copy-three-quarters": {"text": f"{prose('copy', 300)} {prose(2, 100)}"},
    "/words-199": {"text": prose(199, 198), "body": f"<nav>{prose(3)}</nav><script>{prose(4)}</script>"},
    "/words-200": {"text": prose(200, 199)},
    "/json-broken": {"head": json_ld('{"@type": "Product",}')},
    "/json-untyped": {"head": json_ld('{"@graph": [{"@type": "Product"}, {"name": "x"}]}')},
    "/json-sound": {"head": json_ld('{"@context": "https://schema.org", "@graph": [{"@type": ["A", "B"]}]}')},
    "/two-titles": {"head": "<title>Another</title>"},
    "/icon-title": {"body": "<svg><title>An icon</title></svg>"},
    "/scripted": {"body": "<a onclick=\"location.href='/ok'\">Go</a>"},
    "/button": {"body": '<a href="javascript:print()">Print</a>'},
    "/large": {"body": f"<!--{'x' * 2_000_000}-->"},
    "/redirects": {"body": links("/one-hop", "/two-hops", "/found", "/see-other")},
    "/tracking": {"body": links("/ok?utm_source=x", "/ok?autumn=1", "http://other.test/?utm_source=x")},
    "/local": {"body": links("http://localhost:1/", "http://192.168.1.9/", "http://localhost.test/")},
    "/empty-link": {"body": '<a href="/ok"><i class="icon"></i></a>'},
    "/named-links": {
        "body": """<a href=/ok aria-label=Go></a><a href=/ok><img src=/small.png alt=Go></a><a id=here></a>
            <a href=/ok><svg><title>Go</title></svg></a><a href=/ok aria-hidden=true></a>"""
    },
    "/nofollow": {"body": '<a rel="nofollow" href="/via-nofollow">x</a><a rel="nofollow" href="/ok">x</a>'},
    "/depth-1": {"body": links("/depth-2")},
    "/images": {"body": '<img src="/big.png" alt="a"><img src="/limit.png" alt="b">' + links("/download.png")},
    "/slow": {"wait": 1.6},
}
NOT_IN_THE_MENU = {
    "/via-hidden": {},
    "/via-nofollow": {},
    **{f"/depth-{depth}": {"body": links(f"/depth-{depth + 1}")} for depth in (2, 3, 4)},
    "/depth-5": {},
}
MAP_VERSIONS = {
    "/map-nl": {"nl": "/map-nl", "sv": "/map-sv"},
    "/map-sv": {"nl": "/map-nl", "sv": "/map-sv"},
    "/map-one-way": {"da": "/map-one-way", "sv": "/map-sv"},
}
EXPECTED = {
    "site_noindex": "",
    "bad_canonical": "/chain /loop-a /loop-b /two /tag-and-header /in-body /to-forbidden",
    "foreign_canonical": "/foreign",
    "blocked_by_robots": "/private/a.css /private/a.js /private/page",
    "missing_from_sitemap": "/unlisted",
    "bad_hreflang": "/one-way /not-itself /bad-region /bad-language /to-noindex /map-one-way",
    "conflicting_tags": "/two-titles",
    "hidden_menu_page": "",
    "uncrawlable_link": "/scripted",
    "large_page": "/large",
    "title_length": "/title-61 /title-9",
    "missing_description": "/no-description",
    "duplicate_description": "/same-a /same-b",
    "missing_h1": "/no-h1",
    "missing_lang": "/no-lang",
    "missing_viewport": "/no-viewport",
    "missing_alt": "/no-alt",
    "duplicate_content": "/copy-a /copy-b /copy-c",
    "thin_content": "/words-199",
    "bad_structured_data": "/json-broken /json-untyped",
    "redirect_chain": "/two-hops",
    "temporary_redirect": "/found",
    "tracking_link": "/ok?utm_source=x",
    "local_link": "http://localhost:1/ http://192.168.1.9/",
    "empty_link": "/empty-link",
    "weakly_linked": "/via-hidden /via-nofollow",
    "deep_page": "/depth-5",
    "large_image": "/big.png",
    "slow_page": "/slow",
    "missing_security_header": "",
    "expiring_certificate": "",
}


def sitemap(site):
    entries = (
        f"<url><loc>{site / path}</loc>"
        + "".join(
            f'<xhtml:link rel="alternate" hreflang="{code}" href="{site / target}"/>'
            for code, target in MAP_VERSIONS.get(path, {}).items()
        )
        + "</url>"
        for path in ["/", *PAGES, *NOT_IN_THE_MENU]
        if path != "/unlisted"
    )
    return f"<urlset>{''.join(entries)}</urlset>"


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    site = Site({})
    for path, parts in (PAGES | NOT_IN_THE_MENU).items():
        site.pages[path] = page(path, **json.loads(json.dumps(parts).replace("SITE", site.url)))
    site.pages |= {
        "/": page("/", menu(*PAGES), headers=SECURE),
        "/robots.txt": "User-agent: *\nDisallow: /private/",
        "/sitemap.xml": sitemap(site),
        "/ok?*": page("query", head=canonical("/ok")),
        "/one-hop": redirect("/ok"),
        "/two-hops": redirect("/one-hop", 308),
        "/found": redirect("/ok", 302),
        "/see-other": redirect("/ok", 303),
        "/small.png": "png",
        "/limit.png": "x" * 500_000,
        "/big.png": "x" * 500_001,
        "/download.png": "x" * 500_001,
    }
    out = tmp_path_factory.mktemp("audit")
    options = {"checks": "indexing,content,links,delivery", "check_limits": {"slow_page": 1500}}
    try:
        result = crawlkit.crawl(site.url, out=out, sitemap_sources=site / "sitemap.xml", **options)
    finally:
        site.close()
    return site, Run(out, result.exit_code)


def test_every_kind_of_the_audit_is_tried():
    assert EXPECTED.keys() == {kind for kind, check in KINDS.items() if check.group not in (None, "changes")}


def test_a_page_is_slow_by_its_recorded_time(audit):
    """On a busy machine, other pages than the one that waits may be slow too."""
    site, run = audit
    with closing(sqlite3.connect(run.out / "crawl.db")) as database:
        times = dict(database.execute("SELECT url, seconds FROM resources JOIN pages USING (url)"))
    assert site / "slow" in run.found("slow_page")
    assert set(run.found("slow_page")) == {url for url, seconds in times.items() if seconds > 1.5}


@pytest.mark.parametrize("kind", [kind for kind in EXPECTED if kind != "slow_page"])
def test_the_faults_are_found_and_the_near_misses_pass(audit, kind):
    site, run = audit
    assert {url.removeprefix(site.url) for url in run.found(kind)} == set(EXPECTED[kind].split())


@pytest.mark.parametrize(
    ("kind", "path", "message"),
    [
        ("bad_canonical", "/chain", "its canonical URL is /middle: canonical to /ok"),
        ("bad_canonical", "/loop-a", "its canonical URL is /loop-b: that names this page in turn, in a loop"),
        ("bad_canonical", "/two", "it names two canonical URLs, /two and /ok"),
        ("bad_hreflang", "/one-way", "/en does not name it back"),
        ("bad_hreflang", "/not-itself", "it does not name itself"),
        ("bad_hreflang", "/bad-region", "'en-UK' is not a valid hreflang code"),
        ("bad_hreflang", "/to-noindex", "/hidden is not indexable: marked noindex"),
        ("duplicate_content", "/copy-c", "its main text is about 100% the same as that of /copy-a"),
        ("thin_content", "/words-199", "the main text has 199 words"),
        ("redirect_chain", "/two-hops", "2 hops: /two-hops -> /one-hop -> /ok"),
    ],
)
def test_messages(audit, kind, path, message):
    site, run = audit
    [finding] = [each for each in run.findings if (each["kind"], each["url"]) == (kind, site / path)]
    assert finding["message"].replace(site.url, "") == message


@pytest.mark.parametrize(
    ("kind", "place"),
    [
        ("missing_alt", ("/no-alt", "img", 4)),
        ("empty_link", ("/empty-link", "a", 4)),
        ("large_image", ("/images", "img", 4)),
        ("tracking_link", ("/tracking", "a", 4)),
    ],
)
def test_a_finding_names_the_line_to_edit(audit, kind, place):
    site, run = audit
    [found_on] = [each["found_on"] for each in run.findings if each["kind"] == kind]
    assert [(each["url"].removeprefix(site.url), each["tag"], each["line"]) for each in found_on] == [place]
