import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawlkit import urls
from crawlkit.urls.link import Link
from crawlkit.urls.resolver import LinkResolver

BASE = "http://h.test/a/b/page?x=1"


@pytest.mark.parametrize(
    ("reference", "url"),
    [
        ("c", "http://h.test/a/b/c"),
        ("", BASE),
        ("?", "http://h.test/a/b/page?"),
        ("..\\up\\", "http://h.test/a/up/"),
        ("%2e%2E/x", "http://h.test/a/x"),
        ("\n /tab\tbed ", "http://h.test/tabbed"),
        ("/%7euser/%2f/%c3%a9", "http://h.test/~user/%2F/%C3%A9"),
        ("/q?z=1&a[]=x|y&z=0", "http://h.test/q?z=1&a[]=x|y&z=0"),
        ("/100%", "http://h.test/100%"),
        ("/%%34%31", "http://h.test/%%34%31"),
        ("HTTPS://User:secret@H.test:443/@me", "https://h.test/@me"),
        ("//straße.test:80", "http://xn--strae-oqa.test/"),
        ("/A//b/", "http://h.test/A//b/"),
    ],
)
def test_identity(reference, url):
    assert urls.identity(reference, BASE) == url


@pytest.mark.parametrize(
    ("codec", "url"),
    [
        ("utf-8", "http://h.test/%C3%A9?%C3%A9=%E2%98%83"),
        ("cp1252", "http://h.test/%C3%A9?%E9=%26%239731%3B"),
    ],
)
def test_only_the_query_takes_the_charset_of_the_page(codec, url):
    assert urls.resolve("/é?é=☃#é", BASE, codec) == (url, "%C3%A9")


@pytest.mark.parametrize("reference", ["mailto:a@h.test", " JAVASCRIPT:go()", "file:///etc/hosts", "ftp://[broken"])
def test_other_schemes_are_not_malformed(reference):
    with pytest.raises(urls.OtherSchemeError):
        urls.resolve(reference, BASE)


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.com", "https://example.com/"),
        ("example.com:8443/a#b", "https://example.com:8443/a"),
        ("localhost:8000", "http://localhost:8000/"),
        ("192.0.2.7/x", "http://192.0.2.7/x"),
        ("[::1]:81", "http://[::1]:81/"),
    ],
)
def test_a_typed_url_gets_its_scheme(typed, url):
    assert urls.start_url(typed) == url


PIECES = [
    "a",
    "b.html",
    "/",
    "//",
    "..",
    ".",
    "#",
    "#f",
    "?",
    "q=é",
    " ",
    "%7e",
    "%",
    "http:",
    "http://",
    "\\",
    "h.test",
    ":",
]
references = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
bases = st.sampled_from([BASE, "http://h.test/a/b/other", "http://h.test/", "https://h.test/a/b/", "ftp://h.test/a/"])


@given(references)
def test_the_normal_form_is_its_own_normal_form(reference):
    url = urls.identity(reference, BASE)
    assert url is None or urls.identity(url) == url


@settings(max_examples=200)
@given(st.lists(st.tuples(bases, st.lists(references, max_size=8)), max_size=4))
def test_the_caching_resolver_agrees_with_the_parser(pages):
    resolver = LinkResolver()
    everything = [reference for _, on_page in pages for reference in on_page]
    for base, _ in pages:
        expected = []
        for reference in everything:
            try:
                expected.append((*urls.resolve(reference, base), False))
            except urls.OtherSchemeError:
                pass
            except ValueError:
                expected.append((reference, "", True))
        links = resolver.resolve([Link(each, written=each) for each in everything], base, base, "utf-8")
        assert [(link.url, link.fragment, link.malformed) for link in links] == expected
