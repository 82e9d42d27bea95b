import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlkit.parsing.robots import MAX_CHARACTERS, RobotsRules, product_token

SITE = "http://site.test"


def parse(text):
    return RobotsRules.parse(text if isinstance(text, bytes) else text.encode(), "crawlkit")


@pytest.mark.parametrize(
    ("text", "applies"),
    [
        ("User-agent: CrawlKit\nDisallow: /a", True),
        ("User-agent: CrawlKit/1.0\nDisallow: /a", True),
        ("User-agent: crawl\nUser-agent: kit\nDisallow: /a", False),
        ("User-agent: crawlkit-images\nUser-agent: crawlkit2\nDisallow: /a", False),
        ("User-agent: *bot\nDisallow: /a", False),
        ("User-agent:\nDisallow: /a", False),
        ("Disallow: /a\nUser-agent: *", False),
        ("User-agent: *\nDisallow: /a\nUser-agent: crawlkit", False),
        ("User-agent: crawlkit\nDisallow:\nUser-agent: *\nDisallow: /a", False),
        ("User-agent: crawlkit\nAllow: /b\nUser-agent: x\nUser-agent: crawlkit\nDisallow: /a", True),
        ("User-agent: crawlkit\n\n# note\nUser-agent: x\n\nDisallow: /a", True),
        ("User-agent: crawlkit\nSitemap: /s.xml\nUser-agent: x\nDisallow: /a", True),
        ("User-agent: crawlkit\nUnknown: 1\nUser-agent: x\nDisallow: /a", True),
        ("User-agent: crawlkit\nCrawl-delay: 1\nUser-agent: x\nDisallow: /a", True),
        ("User-agent: *\rDisallow: /a\r", True),
        ("User-agent: *\n# note\u2028Disallow: /a\x0cDisallow: /a\x85Disallow: /a", False),
        (" useragent *\n\tDISALOW : /a # note", True),
        ("User-agent: *\r\nDisallow: /a".encode("utf-8-sig"), True),
        ("User-agent: *\r\nDisallow: /a".encode("utf-16"), True),
        (b"# \xff\xc3\nUser-agent: *\nDisallow: /a", True),
    ],
)
def test_groups_rfc_9309_sections_2_2_1_and_2_2_4(text, applies):
    assert parse(text).allows(SITE + "/a") is not applies


@pytest.mark.parametrize(
    ("rules", "path", "allowed"),
    [
        ("Disallow: /", "/robots.txt", True),
        ("Disallow: /", "/a/robots.txt", False),
        ("Disallow: /", "", False),
        ("Disallow: /a", "/A", True),
        ("Disallow: /a", "//a", True),
        ("Disallow: a", "/a", True),
        ("Disallow: /a\nAllow: /a", "/a", True),
        ("Disallow: /d/\nAllow: /d/index.html", "/d/", False),
        ("Disallow: /d/\nAllow: /d/index.html", "/d/index.html", True),
        ("Disallow: /*?\nAllow: /faq", "/faq?x", True),
        ("Disallow: /*?", "/a?", False),
        ("Disallow: /*?", "/what%3F", True),
        ("Disallow: /\nAllow: /$", "/", True),
        ("Disallow: /\nAllow: /$", "/$", False),
        ("Disallow: *.gif$", "/a.gif", False),
        ("Disallow: *.gif$", "/a.gif?x", True),
        ("Disallow: /a$b", "/a$b", False),
        ("Disallow: /file-%2A.html", "/file-*.html", False),
        ("Disallow: /file-%2A.html", "/file-a.html", True),
        ("Disallow: /foo-%24", "/foo-$", False),
        ("Disallow: /foo/ツ", "/foo/%E3%83%84", False),
        ("Disallow: /foo/%e3%83%84", "/foo/ツ", False),
        ("Disallow: /foo/%62%61%7A", "/foo/baz", False),
        ("Disallow: /foo?baz=https://foo.bar", "/foo?baz=https%3A%2F%2Ffoo.bar", False),
        ("Disallow: /*a%2Fb", "/?to=a%2Fb", False),
        ("Disallow: /a%2fb", "/a%2Fb", False),
        ("Disallow: /a%2Fb", "/a/b", True),
        ("Disallow: /a%23b", "/a%23b", False),
        ("Disallow: /a%23b", "/ab", True),
        ("Disallow: /a b", "/a%20b", False),
        ("Disallow: /caf%E9", "/caf%E8", True),
        ("Disallow: /caf\udce9", "/caf%E9", False),
        ("Disallow: /" + "*a" * 40 + "b", "/" + "a" * 100, True),
    ],
)
def test_matching_rfc_9309_sections_2_2_2_and_2_2_3(rules, path, allowed):
    body = f"User-agent: *\n{rules}".encode(errors="surrogateescape")
    assert parse(body).allows(SITE + path) is allowed


@given(
    st.lists(st.tuples(st.booleans(), st.text("ab/?*", max_size=4), st.sampled_from(["", "$"])), max_size=6),
    st.text("ab/?", max_size=5),
)
def test_the_longest_match_wins_and_allow_wins_a_tie(rules, path):
    text = "".join(f"{'Allow' if allow else 'Disallow'}: /{stem}{end}\n" for allow, stem, end in rules)
    matches = [
        (len(stem + end), allow)
        for allow, stem, end in rules
        if re.match(".*".join(map(re.escape, stem.split("*"))) + end, path)
    ]
    assert parse("User-agent: *\n" + text).allows(f"{SITE}/{path}") is max(matches, default=(0, True))[1]


@pytest.mark.parametrize(
    ("text", "delay"),
    [
        ("User-agent: *\nDisallow:\nCrawl-delay: 0.6", 0.6),
        ("User-agent: *\nCrawl-delay: 3\nUser-agent: *\nCrawl-delay: 2", 3),
        ("User-agent: crawlkit\nCrawl-delay: 1\nUser-agent: x\nCrawl-delay: 99", 1),
        ("User-agent: *\nCrawl-delay: 9\nUser-agent: crawlkit\nAllow: /", None),
        *[(f"User-agent: *\nCrawl-delay: {bad}", None) for bad in ("", "-1", "nan", "inf", "soon")],
    ],
)
def test_crawl_delay(text, delay):
    assert parse(text).crawl_delay == delay


def test_sitemaps_are_as_written_and_in_order():
    text = b"Sitemap: /B.xml\nUser-agent: x\nSITEMAP:http://a.test/\xe9 # note\nsitemap: /B.xml\nSitemap:"
    assert parse(text).sitemaps == ["/B.xml", "http://a.test/%E9"]


def test_a_rule_that_the_size_limit_cuts_is_dropped_rfc_9309_section_2_5():
    text = "User-agent: *\nDisallow: /a\n#".ljust(MAX_CHARACTERS - len("\nDisallow: /")) + "\nDisallow: /b"
    assert [parse(text).allows(SITE + path) for path in ("/a", "/c")] == [False, True]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("# note\r\nUser-agent: x\r\nAllow: /\r\n\r\nUser-agent: *\r\nDisallow: /", 5),
        ("User-agent: *\nAllow: /\nUser-agent: crawlkit\nDisallow: /\nUser-agent: crawlkit", 3),
        ("User-agent: x\nDisallow: /", None),
    ],
)
def test_the_line_where_the_group_begins(text, line):
    assert parse(text).group_line == line


def test_allow_all():
    rules = RobotsRules.allow_all()
    assert (rules.allows(SITE + "/a"), rules.crawl_delay, rules.sitemaps) == (True, None, [])


@given(st.binary(), st.text(st.characters()))
def test_any_bytes_and_any_url_get_an_answer(junk, path):
    rules = parse(b"User-agent: *\nDisallow: /\nDisallow: " + junk)
    assert not rules.allows(f"{SITE}/x{path}")


@pytest.mark.parametrize(
    ("user_agent", "token"),
    [
        ("crawlkit/1.0 (+https://site.test)", "crawlkit"),
        ("Mozilla/5.0 (compatible; Foobot/2.1; +https://site.test)", "Foobot"),
        ("Mozilla/5.0 (X11; Linux x86_64) Firefox/130.0", "Mozilla"),
        ("my-bot_2 (compatible; Other)", "my-bot_2"),
        ("", ""),
    ],
)
def test_product_token(user_agent, token):
    assert product_token(user_agent) == token
