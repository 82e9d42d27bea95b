"""The checks that follow Google's documents: language versions, canonicals, Googlebot's rules, tags and menus."""

import gzip

import pytest

import crawlkit
from crawlkit.options import resolve
from crawlkit.options.checks import facts_to_read
from tests.support.files import write_tree
from tests.support.runs import Run
from tests.support.site import Reply, links, redirect

SITE = "https://a.test"
NOINDEX = '<meta name="robots" content="noindex">'


def messages(run, kind, site=SITE):
    found = (finding for finding in run.findings if finding["kind"] == kind)
    return {finding["url"].removeprefix(site): finding["message"].replace(site, "") for finding in found}


@pytest.fixture
def crawl_files(cli, tmp_path):
    def crawl(files, *flags):
        folder = write_tree(tmp_path / "site", files)
        result = cli("crawl", SITE, "--folder", folder, "--out", tmp_path / "out", "--checks", "all", *flags)
        return Run(tmp_path / "out", result.code, result.err)

    return crawl


def version(code, href):
    return f'<link rel="alternate" hreflang="{code}" href="{href}">'


def test_language_versions(crawl_files):
    entry = f'<url><loc>{SITE}/mapped</loc><xhtml:link rel="alternate" hreflang="en" href="/mapped"/></url>'
    files = {
        "index.html": links("relative", "body", "region", "default", "dead-default", "moved"),
        "relative.html": version("en", f"{SITE}/relative") + version("de", "//a.test/de"),
        "de.html": version("en", f"{SITE}/relative") + version("de", f"{SITE}/de"),
        "body.html": "<p>" + version("en", f"{SITE}/body") + version("fr", f"{SITE}/fr"),
        "fr.html": version("en", f"{SITE}/body") + version("fr", f"{SITE}/fr"),
        "region.html": version("es-419", f"{SITE}/region"),
        "default.html": version("en", f"{SITE}/default") + version("X-Default", f"{SITE}/choose"),
        "dead-default.html": version("en", f"{SITE}/dead-default") + version("x-default", f"{SITE}/nowhere"),
        "moved.html": version("en", f"{SITE}/moved") + version("it", f"{SITE}/choose"),
        "mapped.html": "Listed",
        "sitemap.xml": f"<urlset>{entry}</urlset>",
        "_redirects": "/choose /default 302\n/nowhere /lost 302",
    }
    run = crawl_files(files, "--sitemap-sources", f"{SITE}/sitemap.xml")
    assert messages(run, "bad_hreflang") == {
        "/relative": "'//a.test/de' is not a full URL",
        "/body": "an hreflang tag stands outside the head",
        "/region": "'es-419' is not a valid hreflang code",
        "/dead-default": "/nowhere redirects to /lost: HTTP 404 Not Found",
        "/moved": "/choose is not indexable: HTTP 302 Found",
        "/mapped": "'/mapped' is not a full URL",
    }
    assert {f"{SITE}/de", f"{SITE}/fr"} <= set(run.sitemap)


def test_a_canonical_that_names_a_version_is_ignored(serve, quick_crawl):
    ignored = '<link rel="canonical" hreflang="de" href="/de">'
    site = serve(
        {
            "/": links("/tag", "/both", "/header"),
            "/tag": ignored,
            "/both": ignored + '<link rel="canonical" href="/both">',
            "/header": Reply("Text", headers={"Link": "</de>; rel=canonical; hreflang=de"}),
            "/de": "Text",
        }
    )
    run = quick_crawl(site, checks="bad_canonical")
    assert len(run.sitemap) == 5
    assert messages(run, "bad_canonical", site.url) == {
        "/tag": "its canonical tag has the attribute hreflang, so search engines ignore it"
    }


ROBOTS = "User-agent: *\nDisallow: /ours\n\nUser-agent: Googlebot\nDisallow: /a\nAllow: /about\nDisallow: /app.js\n"
PAGES = {
    "index.html": links("/a", "/about", "/ours", "/copy") + '<script src="/app.js"></script>',
    "a.html": links("/behind"),
    "copy.html": '<link rel="canonical" href="/a">',
    "app.js": "",
    "robots.txt": ROBOTS,
} | dict.fromkeys(["about.html", "ours.html", "behind.html"], "Text")


def test_what_only_googlebot_may_not_read_on_a_live_site(serve, quick_crawl):
    site = serve({"/" + name.removesuffix(".html").removesuffix("index"): text for name, text in PAGES.items()})
    run = quick_crawl(site, checks="indexing")
    assert messages(run, "blocked_by_robots", site.url) == dict.fromkeys(
        ["/a", "/app.js"], "robots.txt forbids it to Googlebot"
    )
    assert run.found("bad_canonical") == [site / "copy"]
    assert run.sitemap == [site / "", site / "about", site / "behind"]
    assert "left out of the sitemap: 1 URL that robots.txt forbids to Googlebot" in run.summary["notices"]


def test_the_robots_file_of_a_folder_in_both_ways(crawl_files, tmp_path):
    by_loop = crawl_files(PAGES)
    crawlkit.crawl(SITE, folder=tmp_path / "site", out=tmp_path / "scrapy", checks="all")
    for run in (by_loop, Run(tmp_path / "scrapy", 0)):
        assert run.found("blocked_by_robots") == [f"{SITE}/a", f"{SITE}/app.js"]
        assert [url.removeprefix(SITE) for url in run.sitemap] == ["/", "/about", "/behind", "/ours"]


def test_no_robots_sets_a_folders_file_aside(crawl_files):
    run = crawl_files(PAGES, "--no-robots")
    assert run.found("blocked_by_robots") == [] and f"{SITE}/a" in run.sitemap


def test_conflicting_tags(serve, quick_crawl):
    description = '<meta name="description" content="{}">'
    pages = {
        "/descriptions": description.format("A") + description.format("B"),
        "/header": Reply('<meta name="robots" content="all">', headers={"X-Robots-Tag": "nofollow"}),
        "/metas": '<meta name="robots" content="index"><meta name="googlebot" content="none">',
        "/other-bot": Reply('<meta name="robots" content="index">', headers={"X-Robots-Tag": "otherbot: noindex"}),
        "/agreed": NOINDEX + '<meta name="robots" content="follow"><title>A</title><title>B</title>',
    }
    site = serve({"/": links(*pages)} | pages)
    assert messages(quick_crawl(site, checks="conflicting_tags"), "conflicting_tags", site.url) == {
        "/descriptions": "it has 2 descriptions: 'A', 'B'",
        "/header": "its robots directives say both follow and nofollow: 'all', 'nofollow'",
        "/metas": "its robots directives say both index and noindex: 'index', 'none'",
    }


@pytest.mark.parametrize("tag", ["nav", "header", "div"])
def test_hidden_pages_in_the_menu(crawl_files, tag):
    heads = {
        "index": '<link rel="canonical" href="/">',
        "hidden": NOINDEX,
        "closed": '<meta name="robots" content="nofollow">',
        "copy": '<link rel="canonical" href="/">',
        "privacy": NOINDEX,
        "mentioned": NOINDEX,
    }
    menu = f"<{tag}>{links('index.html', 'old', 'closed', 'copy')}</{tag}><footer>{links('privacy')}</footer>"
    files = {f"{name}.html": head + menu for name, head in heads.items()} | {"_redirects": "/old /hidden"}
    files["copy.html"] += f"<{tag}>{links('mentioned')}</{tag}>"
    assert messages(crawl_files(files), "hidden_menu_page") == {
        "/hidden": "it is in the site's menu, but is noindex",
        "/closed": "it is in the site's menu, but is nofollow",
        "/copy": "it is in the site's menu, but is canonical to /",
    }


def test_a_page_is_large_by_its_uncompressed_size(serve, quick_crawl):
    packed = Reply(gzip.compress(b"<p>" + b"x " * 3000), headers={"Content-Encoding": "gzip"})
    site = serve({"/": links("/old"), "/old": redirect("/packed"), "/packed": packed})
    run = quick_crawl(site, checks="large_page", check_limits="large_page=5kB")
    assert messages(run, "large_page", site.url) == {"/packed": "it has 6 kB of HTML"}


def test_nothing_is_read_for_a_kind_that_is_off():
    own = {"search_tags", "scripted_links"}
    assert not own & facts_to_read(resolve({"url": SITE, "checks": "content,bad_hreflang,empty_link,large_page"}))
    assert own <= facts_to_read(resolve({"url": SITE, "checks": "indexing,links"}))
