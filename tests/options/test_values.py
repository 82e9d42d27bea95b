import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawlkit.errors import OptionError
from crawlkit.options import Options, resolve
from crawlkit.options.fields import ACCEPTED, DECLARED
from crawlkit.options.vocabulary import LOGS


def read(name, value):
    return getattr(resolve({name: value}, need_url=False), name)


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("follow", " OFF ", False),
        ("subdomains", "Yes", True),
        ("subdomains", 1, True),
        ("max_depth", "-1", -1),
        ("max_pages", "10.0", 10),
        ("delay", ".5", 0.5),
        ("max_bytes", "10MB", 10_000_000),
        ("max_bytes", "1.5 kib", 1536),
        ("max_bytes", 100, 100),
        ("sitemap_max_urls", 1_000_000, 50_000),
        ("sitemap_max_mb", "80", 50),
        ("private_hosts", "Auto", None),
        ("private_hosts", "no", False),
        ("sitemap", "false", False),
        ("sitemap", Path("public/map.xml"), "public/map.xml"),
        ("sitemap_name", "map.xml", "map"),
        ("sitemap_url", "example.com/maps", "https://example.com/maps/"),
        ("out", "~/crawl", str(Path.home() / "crawl")),
        ("delay_scope", "LANE", "lane"),
        ("csv_separator", "tab", "\t"),
        ("csv_separator", "\t", "\t"),
        (
            "url",
            "Example.com localhost:8000\n[::1]",
            ("https://example.com/", "http://localhost:8000/", "http://[::1]/"),
        ),
        ("url", "[::1]:81", ("http://[::1]:81/",)),
        ("url", "https://a.test/1,2#top", ("https://a.test/1,2",)),
        ("url", "a.test, b.test", ("https://a.test/", "https://b.test/")),
        ("url", '["http://a.test", "http://a.test/"]', ("http://a.test/",)),
        ("url", ["http://intranet/a b"], ("http://intranet/a%20b",)),
        ("url", "a.test/@name", ("https://a.test/@name",)),
        ("tags", "All, form:action", ("all", "form:action")),
        ("drop_params", '["utm_*", "sid"]', ("utm_*", "sid")),
        ("drop_params", "[a-z]id,ref", ("[a-z]id", "ref")),
        ("fail_on", "none", ()),
        ("fail_on", "broken,Unverified:internal", ("broken", "unverified:internal")),
        ("fail_on", "all", ("all",)),
        ("logs", "all", LOGS),
        ("ignore", "[a-z]+,x{1,2}", ("[a-z]+,x{1,2}",)),
        ("ignore", "[12]", ("[12]",)),
        ("ignore", "[]", ()),
        ("ignore", "/a/\r\n\r\n/b c/", ("/a/", "/b c/")),
        ("ignore", re.compile("old", re.I), ("(?i)old",)),
        ("filters", "regexp exclude a{1,2}\nget skip x", ("regexp exclude a{1,2}", "get skip x")),
        ("sitemap_sources", "robots,Hierarchical", ("robots", "hierarchical")),
        ("sitemap_sources", "robots,http://a.test/1,2.xml", ("robots", "http://a.test/1,2.xml")),
        ("sitemap_sources", "a.test/m.xml,robots", ("https://a.test/m.xml", "robots")),
        ("sitemap_sources", "none", ()),
        ("extract", '{"price": "float:.price"}', {"price": "float:.price"}),
        ("extract", "title=h1\nlogo=img[alt=x]@src", {"title": "h1", "logo": "img[alt=x]@src"}),
        ("headers", "X-A: 1\nReferer: https://a.test/", {"X-A": "1", "Referer": "https://a.test/"}),
        ("headers", '{"X-A": 1}', {"X-A": "1"}),
        ("cookies", "a=b; c=d==", {"a": "b", "c": "d=="}),
        ("auth", ("me", "a:b"), "me:a:b"),
        ("link_filters", "my.links.keep, my.links:other", ("my.links.keep", "my.links:other")),
        ("link_handlers", print, (print,)),
        ("link_handlers", [print, "my.note"], (print, "my.note")),
    ],
)
def test_forms(name, value, expected):
    assert read(name, value) == expected


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("follow", "flase", "did you mean 'false'"),
        ("max_depth", "-2", "did you mean -1"),
        ("max_depth", "two", "'two' is not a whole number"),
        ("max_depth", True, "True is not a whole number"),
        ("concurrency", 0, "did you mean 1"),
        ("delay", "-1", "0 or more"),
        ("delay", "nan", "not a number"),
        ("timeout", float("inf"), "not a number"),
        ("timeout", 0, "above 0"),
        ("max_bytes", "10 furlongs", "no known unit"),
        ("url", "ftp://a.test/", "only http and https"),
        ("url", "mailto:me@a.test", "only http and https"),
        ("url", "http://", "not a valid URL"),
        ("url", "not a url", "not a valid URL"),
        ("url", "http//a.test", "not a valid URL"),
        ("url", "https://a.test,https://b.test", "not a valid URL"),
        ("fail_on", "brokn", "did you mean 'broken'"),
        ("fail_on", "broken:inside", "did you mean 'internal'"),
        ("tags", "link", "did you mean 'links'"),
        ("domain_regex", "(", "bad regex '('"),
        ("ignore", r'["\d+"]', "bad JSON"),
        ("filters", "regex exclude x", "did you mean 'regexp'"),
        ("sitemap_tags", "priority 2 default", "0.0 to 1.0"),
        ("sitemap_sources", "robot", "did you mean 'robots'"),
        ("sitemap_sources", "sitemap.xml", "not a whole URL"),
        ("sitemap_name", "../map", "without a folder"),
        ("robots_agent", "mybot/1.0", "did you mean 'mybot'"),
        ("user_agent", "a\nb", "line break"),
        ("extract", {"url": "h1"}, "cannot name a field"),
        ("extract", {"title": "h1["}, "'title'"),
        ("link_filters", "keep", "not an import path"),
        ("csv_separator", ";;", "one character"),
    ],
)
def test_bad_values(name, value, said, refusal):
    message = refusal(read, name, value)
    assert message.startswith(f"{name}: ")
    assert said in message


def test_every_default_is_a_valid_value():
    defaults = {name: option.default for name, option in DECLARED.items()}
    assert replace(resolve(defaults, need_url=False), given=frozenset()) == Options()


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text('[]{}"\\:,=@/ \na1.-é'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=100)
@given(_JSON)
def test_any_value_is_read_or_refused_cleanly(value):
    for name in ACCEPTED:
        with suppress(OptionError):
            resolve({name: value}, need_url=False).stored()


@pytest.mark.parametrize(("text", "days"), [(30, 30), ("0", 0), ("7d", 7), ("12H", 0.5), ("2 weeks", 14), ("0.5", 0.5)])
def test_an_age_is_in_days(text, days):
    assert resolve({"url": "a.test", "external_cache": "cache", "external_cache_age": text}).external_cache_age == days


@pytest.mark.parametrize("text", ["", "-1d", "1 month", "d", "inf"])
def test_a_bad_age(text, refusal):
    assert "is not a time such as 7d" in refusal(resolve, {"external_cache_age": text})
