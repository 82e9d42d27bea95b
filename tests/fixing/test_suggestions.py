import pytest

from crawlkit.checks.near_misses import Confidence, near_anchor, suggest
from crawlkit.urls.mistyped import names_a_local_file, with_scheme_corrected

SITE = "https://a.test"
NONE, GUESS, CERTAIN = Confidence


@pytest.mark.parametrize(
    ("dead", "live", "confidence"),
    [
        ("/start/", ["/p/start/"], CERTAIN),
        ("/Start", ["/p/start/", "/p/start/index.html"], CERTAIN),
        ("/p/p/start/", ["/p/start/"], CERTAIN),
        ("/", ["/p/"], CERTAIN),
        ("/p/Guide/", ["/p/guide/", "/p/guides/"], CERTAIN),
        ("/p/logo.gif", ["/p/logo.png"], CERTAIN),
        ("/p/use.md", ["/p/use.mdx"], CERTAIN),
        ("/p/a_b/First%20Steps.md", ["/p/a-b/firststeps/"], CERTAIN),
        ("/p/a%2520b", ["/p/a%20b"], CERTAIN),
        ("/p/a+b", ["/p/a%20b"], CERTAIN),
        ("/p/a%5Cb%2Fc", ["/p/a/b/c"], CERTAIN),
        ("/p/CAFE%CC%81", ["/p/caf%C3%A9"], CERTAIN),
        ("/p/mssql.md", ["/p/mysql.md"], GUESS),
        ("/strat/", ["/p/start/"], GUESS),
        ("/p/install/", ["/p/install.sh"], GUESS),
        ("/p/guids/", ["/p/guide/", "/p/guides/"], NONE),
        ("/p/logo.gif", ["/p/logo.png", "/p/logo.svg"], NONE),
        ("/p/A-b", ["/p/a-b", "/p/a_b"], NONE),
    ],
)
def test_urls(dead, live, confidence):
    found = suggest([SITE + dead], [SITE + path for path in live], SITE + "/p/")
    assert found == {SITE + dead: (SITE + live[0], confidence)}


@pytest.mark.parametrize(("dead", "live"), [("/c++/", "/c/"), ("/c%23/", "/c/"), ("/v1.10/", "/v11.0/")])
def test_signs_that_carry_meaning_are_no_punctuation(dead, live):
    assert suggest([SITE + dead], [SITE + live]) == {}


def test_a_step_down_to_http_is_a_guess():
    assert suggest([SITE + "/A"], ["http://a.test/a"])[SITE + "/A"].confidence == GUESS


@pytest.mark.parametrize(
    ("fragment", "anchors", "meant"),
    [
        ("First%20Steps", ["first-steps", "first-step"], ("first-steps", CERTAIN)),
        ("what's-new?", ["whats-new"], ("whats-new", CERTAIN)),
        ("features", ["-features"], ("-features", CERTAIN)),
        ("instal", ["install", "usage"], ("install", GUESS)),
        ("installation", ["uninstallation"], ("uninstallation", GUESS)),
        ("option", ["options", "opinion", "optionz"], ("options", NONE)),
        ("Set-up", ["set-up", "setup"], ("set-up", NONE)),
        ("step-2", ["step-1", "step-3"], None),
        ("usage-1", ["usage"], None),
        ("faq", ["far"], None),
        ("c++", ["c"], None),
        ("काम", ["कम"], None),
    ],
)
def test_anchors(fragment, anchors, meant):
    assert near_anchor(fragment, anchors) == meant


def test_an_anchor_is_looked_for_in_another_page_only_if_the_baseline_shows_it_moving(project):
    def suggestions(a, b, **options):
        home = "".join(f'<a href="a.html#{name}">x</a>' for name in ("moved", "never-there", "translated", "twice"))
        pages = {"index.html": home, "a.html": '<a href="b/">b</a><a href="b/index.html">b</a>', "b/index.html": ""}
        pages["a.html"] += "".join(f'<p id="{name}">' for name in a)
        pages["b/index.html"] += "".join(f'<p id="{name}">' for name in b)
        pages["index.html"] += '<p id="twice">' * ("twice" in b)
        result = project({f"public/{name}": text for name, text in pages.items()}, sources=[], **options)
        return {finding.url.partition("#")[2]: finding.suggestion for finding in result.findings if finding.suggestion}

    suggestions(["moved", "translated", "twice"], ["translated"], out="before")
    after = [], ["moved", "never-there", "translated", "twice"]
    assert suggestions(*after) == {}
    assert suggestions(*after, baseline="before") == {"moved": "https://site.test/b/#moved"}


def test_slips():
    for scheme, meant in {"htps": "https", "hTTp s": None, "htttp": "http", "ttps": "https", "htp": "http"}.items():
        assert with_scheme_corrected(f"{scheme}://a.test/") == (meant and f"{meant}://a.test/")
    for scheme in ("ftp", "ftps", "sftp", "smtp", "rtsp", "nntp", "ssh", "git", "irc", "ws", "hg", "http", "https"):
        assert not with_scheme_corrected(f"{scheme}://a.test/") and not names_a_local_file(f"{scheme}://a.test/")
    assert all(map(names_a_local_file, ["FILE:///a", " file:a", "C:\\Users\\a.pdf", "d:/a"]))
