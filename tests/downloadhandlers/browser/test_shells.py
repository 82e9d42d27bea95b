"""Pages that show nothing without their scripts."""

import pytest

from crawlkit.parsing.reader import Reader, Received
from crawlkit.parsing.tags import TagSet
from tests.downloadhandlers.browser.pages import notices
from tests.support.site import links

SHELL = '<title>App</title><div id="app"></div><script>build()</script><footer><a href="/legal">Legal</a></footer>'


@pytest.mark.parametrize(
    ("body", "is_shell"),
    [
        ("<body><noscript>Turn scripts on, or <a href=/help>ask</a>.</noscript><div id=page></div>", True),
        ("<a href=#main>Skip</a><h1>Shop</h1><div id=root><img src=logo.svg></div><a href=/legal>Legal</a>", True),
        ("<nav><a href=/a>A</a></nav><my-app>Wird geladen …</my-app>", True),
        ("<app-root><p>Loading the shop</app-root>", True),
        ("<h1>My app</h1><div id=main></div>", True),
        ("<div id=q-app><img src=spinner.gif></div>", True),
        ("<nav><a href=/a>A</a></nav><main></main>", True),
        ("<header><h1>Ann Lee</h1><nav><a href=/work>Work</a></nav></header>", False),
        ("<main><h1>Acme loading docks</h1><p>We build ramps and doors.</main>", False),
        ("<div id=__next><h1>About us</h1></div>", False),
        ("<div id=app></div><p>" + "An article with a widget beside it. " * 9, False),
        ("<h1>Coming soon</h1>", False),
        ("<a href=/shop><img src=door.png></a>", False),
        ("<iframe src=/player></iframe>", False),
    ],
)
def test_what_a_shell_is(body, is_shell):
    def scan(markup):
        return Reader(TagSet.parse(["all"])).scan(
            Received("http://site.test/", 200, {b"Content-Type": [b"text/html"]}, markup)
        )

    assert scan(f"{body}<script src=/app.js></script>".encode()).document.is_shell == is_shell
    assert not scan(body.encode()).document.is_shell


def test_a_site_that_starts_with_a_shell_does_not_pass(serve, quick_crawl, capsys):
    site = serve({"/": SHELL, "/legal": "The terms"})
    run = quick_crawl(site, quiet=False)
    assert (run.code, run.found("unverified")) == (0, [site / ""])
    assert notices(run) == [f"{site / ''} shows nothing without scripts; --render runs them"]
    assert "No broken links" not in capsys.readouterr().out
    assert quick_crawl(site, profile="ci").code == 1
    assert quick_crawl(site, profile="ci", follow=False).code == 0


def test_a_shell_is_only_counted_until_most_pages_are_shells(serve, quick_crawl):
    site = serve({"/": links("/legal", "/app/a#part"), "/legal": "The terms", "/app/*": SHELL})
    run = quick_crawl(site, profile="ci")
    assert (run.code, run.findings, run.summary["unchecked_counts"]) == (0, [], {"needs_scripts": 1})
    assert site / "app/a" in run.sitemap
    site.pages["/"] += links("/app/b", "/app/c")
    run = quick_crawl(site, profile="ci")
    assert (run.code, run.found("unverified")) == (1, [site / f"app/{name}" for name in "abc"])


def test_a_site_whose_scripts_were_not_loaded_does_not_pass_rendered(serve, render):
    site = serve({"/": '<div id="app"></div><script src="http://cdn.test/app.js"></script>'})
    run = render(site, profile="ci", timeout=60)
    assert (run.code, run.found("unverified")) == (1, [site / ""])
    assert "--check-external" in run.findings[0]["message"]
