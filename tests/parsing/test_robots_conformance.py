"""The robots.txt samples of crawler-commons, which include the examples of RFC 9309."""

import pytest

from crawlkit.parsing.robots import RobotsRules

SIMPLE = "rfc9309-example-simple-robots.txt"
MERGING = "rfc9309-example-rule-group-merging.txt"
LONGEST = "rfc9309-example-longest-match-robots.txt"


@pytest.fixture
def samples(shared):
    return shared / "conformance/robots/samples"


def test_every_sample_is_read(samples):
    files = list(samples.iterdir())
    assert files
    for file in files:
        rules = RobotsRules.parse(file.read_bytes(), "crawlkit")
        assert rules.allows("http://site.test/robots.txt"), file.name
        assert all(sitemap.endswith((".xml", ".gz")) for sitemap in rules.sitemaps), file.name


@pytest.mark.parametrize(
    ("name", "agent", "allowed", "forbidden"),
    [
        (SIMPLE, "crawlkit", "/ /publications/a.gif", "/a.gif /example/page.html"),
        (SIMPLE, "foobot", "/example/page.html /example/allowed.gif", "/ /publications/"),
        (SIMPLE, "barbot", "/example/ /a.gif", "/example/page.html"),
        (SIMPLE, "bazbot", "/example/ /a.gif", "/example/page.html"),
        (SIMPLE, "quxbot", "/example/page.html /a.gif", ""),
        (LONGEST, "foobot", "/example/page/", "/example/page/disallowed.gif"),
        (MERGING, "ExampleBot", "/", "/foo /bar /baz"),
        (MERGING, "crawlkit", "/baz", "/foo /bar"),
        (MERGING, "BazBot", "/foo /bar", "/baz"),
        ("crawl-delay-group-merging.txt", "mybot", "/", "/private/"),
        ("extensions-group-merging.txt", "mybot", "/", "/private/ /login/"),
        ("format-errors-robots.txt", "bot1", "/", "/whitespace-before-colon/ /no-colon/"),
        ("merge-rules.txt", "wget", "/foo/bar", "/tmp/bar"),
        ("precedence-of-rules.txt", "wget", "/foo /index.html", "/ /bar"),
        ("robots-with-utf8-bom.txt", "crawlkit", "/", "/profile /a/output/print"),
        ("robots-with-utf16le-bom.txt", "crawlkit", "/", "/profile /a/output/print"),
        ("robots-with-utf16be-bom.txt", "crawlkit", "/", "/profile /a/output/print"),
    ],
)
def test_verdicts(samples, name, agent, allowed, forbidden):
    rules = RobotsRules.parse((samples / name).read_bytes(), agent)
    paths = f"{allowed} {forbidden}".split()
    assert [path for path in paths if rules.allows("http://site.test" + path)] == allowed.split()


@pytest.mark.parametrize(("agent", "delay"), [("mybot", 10), ("yourbot", None), ("crawlkit", 30)])
def test_crawl_delay(samples, agent, delay):
    body = (samples / "crawl-delay-group-merging.txt").read_bytes()
    assert RobotsRules.parse(body, agent).crawl_delay == delay
