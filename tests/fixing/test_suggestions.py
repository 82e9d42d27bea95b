import pytest

from crawlkit.links.slips import names_a_local_file, with_scheme_corrected
from crawlkit.links.suggest import near_anchor, suggest

SITE = "https://a.test"


@pytest.mark.parametrize(
    ("dead", "live", "meant"),
    [
        ("/start/", ["/p/start/"], ("/p/start/", True)),
        ("/Start", ["/p/start/", "/p/start/index.html"], ("/p/start/", True)),
        ("/p/p/start/", ["/p/start/"], ("/p/start/", True)),
        ("/", ["/p/"], ("/p/", True)),
        ("/p/Guide/", ["/p/guide/", "/p/guides/"], ("/p/guide/", True)),
        ("/p/guids/", ["/p/guide/", "/p/guides/"], ("/p/guide/", False)),
        ("/p/logo.gif", ["/p/logo.png", "/p/logo.svg"], ("/p/logo.png", False)),
        ("/p/install/", ["/p/install.sh"], ("/p/install.sh", False)),
    ],
)
def test_urls(dead, live, meant):
    found = suggest([SITE + dead], [SITE + path for path in live], SITE + "/p/")[SITE + dead]
    assert (found.url.removeprefix(SITE), found.certain) == meant


@pytest.mark.parametrize(
    ("fragment", "anchors", "meant"),
    [
        ("instal", ["install", "usage"], ("install", True)),
        ("First%20Steps", ["first-steps", "first-step"], ("first-steps", True)),
        ("option", ["options", "opinion", "optionz"], ("options", False)),
        ("step-2", ["step-1", "step-3"], None),
        ("usage-1", ["usage"], None),
        ("faq", ["far"], None),
    ],
)
def test_anchors(fragment, anchors, meant):
    assert near_anchor(fragment, anchors) == meant


def test_an_anchor_that_moved_has_one_new_home(project):
    links = "".join(f'<a href="a.html#{name}">x</a>' for name in ("moved", "everywhere", "fn1"))
    ids = '<p id="everywhere">'
    pages = {"index.html": links + ids, "a.html": "", "b/index.html": f'<p id="moved"><p id="fn1">{ids}'}
    pages["a.html"] = '<a href="b/">b</a><a href="b/index.html">b</a>'
    result = project({f"public/{name}": text for name, text in pages.items()}, sources=[])
    suggestions = {finding.url.partition("#")[2]: finding.suggestion for finding in result.findings}
    assert suggestions == {"moved": "https://site.test/b/#moved", "everywhere": None, "fn1": None}


def test_slips():
    for scheme, meant in {"htps": "https", "hTTp s": None, "htttp": "http", "ttps": "https", "htp": "http"}.items():
        assert with_scheme_corrected(f"{scheme}://a.test/") == (meant and f"{meant}://a.test/")
    for scheme in ("ftp", "ftps", "sftp", "smtp", "rtsp", "nntp", "ssh", "git", "irc", "ws", "hg", "http", "https"):
        assert not with_scheme_corrected(f"{scheme}://a.test/") and not names_a_local_file(f"{scheme}://a.test/")
    assert all(map(names_a_local_file, ["FILE:///a", " file:a", "C:\\Users\\a.pdf", "d:/a"]))
